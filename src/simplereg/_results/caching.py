"""Read-only properties that are computed on first access, and stored in the instance's `_cache`.

`functools.cached_property` appears in `help()` as a method, and on Python 3.11 it holds one lock
for all instances. Here, concurrent readers at worst repeat the computation.
"""

from functools import wraps
from typing import TYPE_CHECKING

from .._output_containers import make_row_getter

if TYPE_CHECKING:
    from builtins import property as cached_property
    from builtins import property as per_row_property
else:

    def cached_property(method):
        name = method.__name__

        @wraps(method)
        def get_value(self):
            cache = self._cache
            if name not in cache:
                cache[name] = method(self)
            return cache[name]

        return property(get_value)

    def per_row_property(method):
        """Compute a container once, and return a view or a copy of it on each read."""
        name = method.__name__

        @wraps(method)
        def get_rows(self):
            getter = self._cache.get(name)
            if getter is None:
                getter = self._cache[name] = make_row_getter(method(self))
            return getter()

        return property(get_rows)


__all__ = ["cached_property", "per_row_property"]
