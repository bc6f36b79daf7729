"""Charts in xlsx, docx and pptx."""

from collections.abc import Callable

from lxml import etree

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import Budget, number
from pytest_rea.readings.office.charts.chart import (
    LINE_KINDS,
    MAX_POINTS,
    MIN_FONT_SIZE,
    MIN_PLOT_FRACTION,
    OPEN_PALETTE,
    ROUND_KINDS,
    Axis,
    Chart,
    Data,
    Series,
    TrendLine,
    build_axis,
    build_chart,
    build_series,
    build_trend_line,
    list_detailed_trend_lines,
    normalize_label_position,
)
from pytest_rea.readings.office.charts.ranges import from_excel
from pytest_rea.views.limits import Unreadable

# The colour of a `solidFill` element, by the theme in force.
Paint = Callable[[Node | None], str | None]

LEGEND_SIDES = {"r": "right", "l": "left", "t": "top", "b": "bottom", "tr": "right"}
LABELS = {"showVal": "value", "showPercent": "percent", "showCatName": "category", "showSerName": "series"}
LABEL_POSITIONS = {
    **{"ctr": "center", "inEnd": "inside-end", "inBase": "inside-base", "outEnd": "outside-end", "bestFit": "best-fit"},
    **{"t": "above", "b": "below", "l": "left", "r": "right"},
}
TRENDS = {"exp": "exponential", "log": "logarithmic", "poly": "polynomial", "movingAvg": "moving-average"}
STACKINGS: dict[str, bool | str] = {"stacked": True, "percentStacked": "percent"}
BOUNDS = {"minimum": "scaling/min", "maximum": "scaling/max", "step": "majorUnit"}
ACCENTS = 6


def setting(node: Node | None, path: str, default: str = "") -> str:
    return attributes(node, path).get("val", default)


def switch(node: Node | None, path: str) -> bool:
    return find(node, path) is not None and is_on(setting(node, path, "1"))


def read_plot_kind(plot: Node) -> str:
    kind = local(plot.tag).removesuffix("Chart").removesuffix("3D")
    if kind == "bar":
        return "bar" if setting(plot, "barDir") == "bar" else "column"
    return "pie" if kind == "ofPie" else kind


def read_label_text(labels: Node | None) -> str:
    """Return what a `dLbls` or `dLbl` element shows, such as `value percent`."""
    if switch(labels, "delete"):
        return ""
    return " ".join(word for tag, word in LABELS.items() if switch(labels, tag))


def has_label_settings(label: Node) -> bool:
    """Whether a `dLbl` says what it shows. One that only moves the label inherits that from its series."""
    return switch(label, "delete") or any(find(label, tag) is not None for tag in LABELS)


def read_trend_line(node: Node) -> TrendLine:
    kind = setting(node, "trendlineType", "linear")
    return build_trend_line(
        TRENDS.get(kind, kind),
        degree=int(setting(node, "order", "2")),
        period=int(setting(node, "period", "2")),
        forward=number(setting(node, "forward", "0")),
        backward=number(setting(node, "backward", "0")),
        # Programs display both unless the file says otherwise.
        shows_equation=is_on(setting(node, "dispEq", "1")),
        shows_r_squared=is_on(setting(node, "dispRSqr", "1")),
    )


def is_invisible(series: Node, kind: str) -> bool:
    if kind in LINE_KINDS:
        has_no_marker = setting(series, "marker/symbol") == "none"
        return kind != "stock" and has_no_marker and find(series, "spPr/ln/noFill") is not None
    has_paint = find(series, "spPr/ln/solidFill") is not None or find(series, "dPt/spPr/solidFill") is not None
    return find(series, "spPr/noFill") is not None and not has_paint


class Reader:
    def __init__(self, root: Node, paint: Paint, in_workbook: bool) -> None:
        self.root = root
        self.chart = find(root, "chart")
        self.plots = [node for node in find_all(self.chart, "plotArea/*") if local(node.tag).endswith("Chart")]
        self.paint = paint
        self.in_workbook = in_workbook
        self.budget = Budget()

    def points(self, container: Node | None) -> list[str | float | None]:
        # Of categories in several levels, the innermost comes first.
        level = find(container, ".//lvl")
        points = find_all(container if level is None else level, ".//pt")
        are_numbers = find(container, "numRef") is not None or find(container, "numLit") is not None
        found: dict[int, str | float] = {}
        for point in points:
            if text := all_text(point, "v"):
                found[int(point.get("idx", 0))] = as_number(text) if are_numbers else text
        count = max(found, default=-1) + 1
        if count > MAX_POINTS:
            raise Unreadable(f"a chart's series has more than {MAX_POINTS:,} points")
        self.budget.spend(count)
        return [found.get(index) for index in range(count)]

    def data(self, series: Node, *names: str) -> Data:
        container = next((found for name in names if (found := find(series, name)) is not None), None)
        if self.in_workbook and (formula := all_text(container, "*/f")):
            return from_excel(formula)
        return self.points(container)

    def cached_text(self, owner: Node | None) -> str:
        return all_text(owner, "tx/v") or " ".join(map(all_text, find_all(owner, "tx/strRef//v")))

    def text(self, owner: Node | None) -> str:
        """A title or a series' name, whether typed or taken from a cell."""
        if self.in_workbook and (formula := all_text(owner, "tx/strRef/f")):
            return formula.strip('"') if formula.startswith('"') else from_excel(formula)
        lines = (
            "".join("\n" if local(piece.tag) == "br" else all_text(piece) for piece in line.iter("{*}t", "{*}br"))
            for line in find_all(owner, "tx/rich/p")
        )
        return "\n".join(lines).strip() or self.cached_text(owner)

    def title(self) -> str:
        """A title without text of its own shows the name of the only series."""
        node = find(self.chart, "title")
        if text := self.text(node):
            return text
        series = [found for plot in self.plots for found in find_all(plot, "ser")]
        automatic = self.cached_text(series[0]) if len(series) == 1 else ""
        if node is not None:
            return automatic or "Chart Title"
        return "" if is_on(setting(self.chart, "autoTitleDeleted", "1")) else automatic

    def chosen_colour(self, owner: Node, path: str, *places: int) -> str | None:
        """None for a colour that an application gives by itself to the series or point in one of these places."""
        rgb = self.paint(find(owner, path))
        for place in places:
            accent = etree.Element("solidFill")
            etree.SubElement(accent, "schemeClr", val=f"accent{place % ACCENTS + 1}")
            if rgb in (self.paint(accent), OPEN_PALETTE[place % len(OPEN_PALETTE)]):
                return None
        return rgb

    def series(self, node: Node, plot: Node, is_secondary: bool) -> Series:
        kind = read_plot_kind(plot)
        is_stroked = kind in LINE_KINDS and find(node, "spPr/ln/solidFill") is not None
        fill = "spPr/ln/solidFill" if is_stroked else "spPr/solidFill"
        point_colours = {}
        for point in find_all(node, "dPt"):
            place = int(setting(point, "idx", "0"))
            rgb = self.chosen_colour(point, "spPr/solidFill", place)
            if rgb and (kind in ROUND_KINDS or rgb != self.paint(find(node, fill))):
                point_colours[str(place + 1)] = rgb
        labels = find(node if find(node, "dLbls") is not None else plot, "dLbls")
        label_text = read_label_text(labels)
        point_labels = {
            str(int(setting(label, "idx", "0")) + 1): read_label_text(label) or "none"
            for label in find_all(node, "dLbls/dLbl")
            if read_label_text(label) != label_text and has_label_settings(label)
        }
        position = LABEL_POSITIONS.get(setting(labels, "dLblPos"), "")
        is_stacked = setting(plot, "grouping") in STACKINGS
        trend_lines = [read_trend_line(line) for line in find_all(node, "trendline")]
        places = int(setting(node, "idx", "0")), int(setting(node, "order", "0"))
        return build_series(
            name=self.text(node),
            values=self.data(node, "val", "yVal"),
            categories=self.data(node, "cat", "xVal"),
            sizes=self.data(node, "bubbleSize"),
            kind=kind,
            secondary_axis=is_secondary,
            colour=kind not in ROUND_KINDS and self.chosen_colour(node, fill, *places),
            point_colours=point_colours,
            labels=label_text,
            label_position=label_text and normalize_label_position(position, kind, is_stacked),
            point_labels=point_labels,
            trend=trend_lines and trend_lines[0]["kind"],
            trend_lines=list_detailed_trend_lines(trend_lines),
            invisible=is_invisible(node, kind),
            error_bars=find(node, "errBars") is not None,
            smooth=switch(node, "smooth"),
        )

    def axis(self, node: Node) -> Axis:
        title = find(node, "title")
        return build_axis(
            {name: number(bound) for name, path in BOUNDS.items() if (bound := setting(node, path))},
            title=title is not None and (self.text(title) or "Axis Title"),
            logarithmic=find(node, "scaling/logBase") is not None,
            reversed=setting(node, "scaling/orientation") == "maxMin",
            hidden=switch(node, "delete"),
            no_labels=setting(node, "tickLblPos") == "none" and not switch(node, "delete"),
            gridlines=find(node, "majorGridlines") is not None,
        )

    def has_tiny_plot(self) -> bool:
        layout = find(self.chart, "plotArea/layout/manualLayout")
        return any(number(setting(layout, side, "1")) < MIN_PLOT_FRACTION for side in ("w", "h"))

    def has_tiny_text(self) -> bool:
        styles = [*find_all(self.root, ".//defRPr"), *find_all(self.root, ".//rPr")]
        return any(0 < int(style.get("sz", 0)) < MIN_FONT_SIZE * 100 for style in styles)

    def read(self) -> Chart:
        by_id = {setting(node, "axId"): node for node in find_all(self.chart, "plotArea/*") if node not in self.plots}
        axes: dict[str, Axis] = {}
        series, primary = [], None
        for plot in self.plots:
            ids = [node.get("val", "") for node in find_all(plot, "axId")]
            primary = primary or ids
            is_secondary = ids[:2] != primary[:2]
            for name, key in zip(("x2", "y2") if is_secondary else "xyz", ids, strict=False):
                if key in by_id:
                    axes[name] = self.axis(by_id[key])
            in_order = sorted(find_all(plot, "ser"), key=lambda node: int(setting(node, "order", "0")))
            series += [self.series(node, plot, is_secondary) for node in in_order]
        if axes.get("x2") == {"hidden": True}:
            del axes["x2"]
        legend = find(self.chart, "legend")
        return build_chart(
            [read_plot_kind(plot) for plot in self.plots],
            series,
            axes,
            title=self.title(),
            stacked=self.plots and STACKINGS.get(setting(self.plots[0], "grouping")),
            three_d=any("3D" in local(plot.tag) for plot in self.plots),
            legend=legend is not None and LEGEND_SIDES.get(setting(legend, "legendPos", "r")),
            tiny_plot=self.has_tiny_plot(),
            tiny_text=self.has_tiny_text(),
        )


def as_number(text: str) -> str | float:
    try:
        return number(text)
    except ValueError:
        return text


def read_chart(root: Node, paint: Paint, in_workbook: bool = False) -> Chart:
    """`root` is the chart part's. In a workbook a series names its cells; elsewhere it holds the data that it shows."""
    return Reader(root, paint, in_workbook).read()
