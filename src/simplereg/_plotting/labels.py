"""Axis labels and legend entries that are drawn as typed, under mathtext, TeX or neither."""

from typing import Any

_TEX_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "#$%&_{}"}
    | {character: f"${character}$" for character in "<>|"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"$\sim$", "-": "-{}"}  # TeX joins "--".
    | {"σ": r"$\sigma$", "√": r"$\surd$", "×": r"$\times$"}
)


def label_axis(axis: Any, name: str | None, suffix: str = "") -> None:
    """Label an unlabeled `axis` with `name`. Append `suffix`, unless the label contains it."""
    if name and not axis.get_label_text():
        _set_literal_text(axis.label, name)
        # Wrap a long name at the figure's edge. matplotlib's wrapping ignores parse_math=False.
        axis.set_label_text(axis.get_label_text(), wrap=axis.label.get_parse_math())
    label, suffix = axis.get_label_text(), _escape_text(suffix, axis.label)
    if suffix not in label:
        axis.set_label_text(f"{label} ({suffix})" if label else suffix)


def set_legend_label(artist: Any, label: str) -> None:
    """Label `artist`, escaped so that a later `ax.legend()` also draws `label` as typed."""
    from matplotlib.text import Text

    escaped = _escape_text(label, Text())  # A new Text follows rcParams, as a legend does.
    # A legend omits labels that start with an underscore.
    artist.set_label("\N{ZERO WIDTH SPACE}" + escaped if escaped.startswith("_") else escaped)
    artist.simplereg_labels = {artist.get_label(): label}


def get_legend_label(artist: Any) -> Any:
    """Return the label given to `set_legend_label`, or None if the user labeled `artist`."""
    return getattr(artist, "simplereg_labels", {}).get(artist.get_label())


def get_twin_axes(ax: Any) -> list[Any]:
    """Return `ax` and the Axes that `twinx` or `twiny` laid over it, from the lowest layer up."""
    siblings = {*ax.get_shared_x_axes().get_siblings(ax), *ax.get_shared_y_axes().get_siblings(ax)}
    # Compare grid cells where there are any, because a layout engine moves Axes when it draws.
    positions = {other: other.get_subplotspec() or other.bbox.bounds for other in siblings}
    twins = [other for other in ax.figure.axes if positions.get(other) == positions[ax]]
    return sorted(twins, key=lambda twin: twin.get_zorder()) or [ax]  # An inset is not listed.


def draw_legend(ax: Any) -> None:
    """Draw one legend for `ax` and its twins. If it covers data, extend the y axis upward."""
    twins = get_twin_axes(ax)
    artists = []
    for twin in twins:
        twin.autoscale_view()
        artists += twin.get_legend_handles_labels()[0]
        if twin.get_legend():
            twin.get_legend().remove()
    # Automatic placement sees the data of only one Axes.
    location = "best" if len(twins) == 1 else "upper left"
    legend = twins[-1].legend(handles=artists, loc=location, fontsize="small")
    for artist, text in zip(artists, legend.get_texts(), strict=True):
        label = get_legend_label(artist)
        if label:
            _set_literal_text(text, label)

    box = legend.get_window_extent()
    for twin in twins:
        vertices = (line.get_transform().transform(line.get_xydata()) for line in twin.lines)
        if any(map(box.count_contains, vertices)):
            upper_limit = twin.transData.inverted().transform((box.x0, twin.bbox.y1 + box.height))
            twin.update_datalim([upper_limit], updatex=False)
            twin.autoscale_view()


def _set_literal_text(artist: Any, text: str) -> None:
    # LaTeX rejects most non-ASCII text. Otherwise keep usetex, which a user's later text inherits.
    artist.set_usetex(artist.get_usetex() and text.translate(_TEX_ESCAPES).isascii())
    artist.set_text(_escape_text(text, artist))


def _escape_text(text: str, artist: Any) -> str:
    """Escape `text` for the markup that the Text `artist` parses."""
    if artist.get_usetex():
        return text.translate(_TEX_ESCAPES)
    return text.replace("$", r"\$") if artist.get_parse_math() else text
