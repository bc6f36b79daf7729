"""What a chart reads as, in any format. A key that holds its default is left out."""

from typing import Any, TypedDict, cast

from pytest_rea.readings.normalization import present

# In a workbook, a range such as `Sales!B2:B9`: the chart's own copy only follows those cells. Elsewhere, the data.
Data = str | list[str | float | None]

MAX_POINTS = 1_048_576
# The least share of the chart's width and height that a legible plot area has, and the least font size in points.
MIN_PLOT_FRACTION = 0.08
MIN_FONT_SIZE = 4
# What LibreOffice gives the series of a new chart, in order.
OPEN_PALETTE = (
    *("#004586", "#ff420e", "#ffd320", "#579d1c", "#7e0021", "#83caff"),
    *("#314004", "#aecf00", "#4b1f6f", "#ff950e", "#c5000b", "#0084d1"),
)
# Their series are drawn with a stroke rather than a fill.
LINE_KINDS = ("line", "scatter", "radar", "stock")
ROUND_KINDS = ("pie", "doughnut")


class TrendLine(TypedDict, total=False):
    # linear, exponential, logarithmic, power, polynomial or moving-average.
    kind: str
    # Of a polynomial, and of a moving average.
    degree: int
    period: int
    # How far the line is extrapolated, in units of the x axis.
    forward: float
    backward: float
    shows_equation: bool
    shows_r_squared: bool


class Series(TypedDict, total=False):
    name: str
    values: Data
    # Only where they are not the chart's. In a scatter or bubble chart, the x values.
    categories: Data
    sizes: Data
    # Only in a chart of several kinds.
    kind: str
    secondary_axis: bool
    # Only colours that somebody chose. Points count from 1.
    colour: str
    point_colours: dict[str, str]
    # Some of: value, percent, category, series.
    labels: str
    # Such as `center`, `inside-end` or `above`, unless it is the default for the kind of chart.
    label_position: str
    # What single points' labels show where that differs from `labels`, or `none`.
    point_labels: dict[str, str]
    # The kind of the first trend line.
    trend: str
    # Only where `trend` does not describe them fully.
    trend_lines: list[TrendLine]
    # It has no fill, line or marker.
    invisible: bool
    error_bars: bool
    smooth: bool


class Axis(TypedDict, total=False):
    title: str
    minimum: float
    maximum: float
    step: float
    logarithmic: bool
    reversed: bool
    hidden: bool
    no_labels: bool
    gridlines: bool


class Chart(TypedDict, total=False):
    # column, bar, line, area, pie, doughnut, scatter, bubble, radar, stock or surface; several are joined by `+`.
    chart: str
    title: str
    subtitle: str
    # True, or "percent".
    stacked: bool | str
    three_d: bool
    legend: str
    categories: Data
    series: list[Series]
    # Under x, y, z, x2 and y2. The categories are on x, whichever way the bars point.
    axes: dict[str, Axis]
    # Whether the plot area, or some text, is too small to read.
    tiny_plot: bool
    tiny_text: bool


def build_series(**fields: Any) -> Series:
    return cast(Series, present(**fields))


def build_trend_line(kind: str, degree: int, period: int, **fields: Any) -> TrendLine:
    """Programs store a `degree` and a `period` for kinds of line that do not use them."""
    details = present(degree=kind == "polynomial" and degree, period=kind == "moving-average" and period, **fields)
    return cast(TrendLine, {"kind": kind} | details)


def list_detailed_trend_lines(trend_lines: list[TrendLine]) -> list[TrendLine]:
    """Return `trend_lines`, or none if there is only one and it has nothing but its kind."""
    is_plain = len(trend_lines) == 1 and trend_lines[0].keys() == {"kind"}
    return [] if is_plain else trend_lines


def normalize_label_position(position: str, kind: str, is_stacked: bool) -> str:
    """Return `position`, or "" if it is the default for a series of `kind` or cannot be chosen for one."""
    if kind in ("column", "bar"):
        default = "center" if is_stacked else "outside-end"
    elif kind == "pie":
        default = "best-fit"
    elif kind in ("line", "scatter", "bubble", "stock"):
        default = "right"
    else:
        return ""
    return "" if position == default else position


def build_axis(bounds: dict[str, float], **fields: Any) -> Axis:
    """`bounds` are apart because a minimum of 0 is not the default."""
    return cast(Axis, present(**fields) | bounds)


def build_chart(kinds: list[str], series: list[Series], axes: dict[str, Axis], **fields: Any) -> Chart:
    """Says once what all the series share."""
    kinds = sorted(set(kinds))
    categories = series[0].get("categories") if series else None
    for one in series:
        if one.get("categories") == categories:
            one.pop("categories", None)
        if len(kinds) == 1:
            one.pop("kind", None)
    shown = {} if set(kinds) <= set(ROUND_KINDS) else present(**dict(sorted(axes.items())))
    details = present(**fields, categories=categories, series=series, axes=shown)
    return cast(Chart, {"chart": "+".join(kinds)} | details)
