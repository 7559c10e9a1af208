"""Read-only properties that are computed on first access, and stored in the instance's `_cache`.

`functools.cached_property` appears in `help()` as a method, and on Python 3.11 it holds one lock
for all instances. Here, concurrent readers at worst repeat the computation.
"""

from functools import wraps
from typing import TYPE_CHECKING

from .._validation.array_adapters import copy_as_read_only, is_pandas_series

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
        """Cache a container, and return views through which it cannot be changed."""
        name = method.__name__

        @wraps(method)
        def get_view(self):
            if name not in self._cache:
                self._cache[name] = copy_as_read_only(rows := method(self))
                # pandas copies a view on write only while its source is alive. An unshared Series
                # stays writable after a temporary result is gone, as in fit(x, y).residuals.
                if is_pandas_series(rows):
                    return rows
            return self._cache[name][:]

        return property(get_view)


__all__ = ["cached_property", "per_row_property"]
