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
    if (suffix := _escape_text(suffix, axis.label)) not in (label := axis.get_label_text()):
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


def draw_legend(ax: Any) -> None:
    """Draw the legend at the best location. If it covers data, extend the y axis upward."""
    ax.autoscale_view()
    legend = ax.legend(loc="best", fontsize="small")
    for artist, text in zip(ax.get_legend_handles_labels()[0], legend.get_texts(), strict=True):
        if label := get_legend_label(artist):
            _set_literal_text(text, label)
    box = legend.get_window_extent()
    vertices = (line.get_transform().transform(line.get_xydata()) for line in ax.lines)
    if any(map(box.count_contains, vertices)):
        upper_limit = ax.transData.inverted().transform((box.x0, ax.bbox.y1 + box.height))
        ax.update_datalim([upper_limit], updatex=False)
        ax.autoscale_view()


def _set_literal_text(artist: Any, text: str) -> None:
    # LaTeX rejects most non-ASCII text. Otherwise keep usetex, which a user's later text inherits.
    artist.set_usetex(artist.get_usetex() and text.translate(_TEX_ESCAPES).isascii())
    artist.set_text(_escape_text(text, artist))


def _escape_text(text: str, artist: Any) -> str:
    """Escape `text` for the markup that the Text `artist` parses."""
    if artist.get_usetex():
        return text.translate(_TEX_ESCAPES)
    return text.replace("$", r"\$") if artist.get_parse_math() else text
