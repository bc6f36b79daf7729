"""Charts in OpenDocument files."""

import re

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Budget, colour, exact_points, number
from pytest_rea.readings.office.charts.chart import (
    LINE_KINDS,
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
from pytest_rea.readings.office.charts.ranges import from_open_document

KINDS = {"circle": "pie", "ring": "doughnut", "filled-radar": "radar"}
LEGEND_SIDES = {"end": "right", "start": "left", "top-end": "right"}
LABEL_POSITIONS = {
    **{"center": "center", "inside": "inside-end", "near-origin": "inside-base", "outside": "outside-end"},
    **{"avoid-overlap": "best-fit", "top": "above", "bottom": "below", "left": "left", "right": "right"},
}
BOUNDS = {"minimum": "minimum", "maximum": "maximum", "step": "interval-major"}
OWN_CELLS = re.compile(r"\.\$?([A-Z]{1,3})\$?(\d+)")
Value = str | float | None


def lines(node: Node | None) -> str:
    return "\n".join(map(all_text, find_all(node, "p"))).strip()


def cell_value(cell: Node) -> Value:
    stored = attributes(cell).get("value")
    if stored is None:
        return lines(cell) or None
    return None if stored.lower() == "nan" else number(stored)


def read_label_text(style: dict[str, str]) -> str:
    """Return what the labels of a series or a point with `style` show, such as `value percent`."""
    numbers = style.get("data-label-number", "")
    shown = {
        "value": "value" in numbers,
        "percent": "percentage" in numbers,
        "category": is_on(style.get("data-label-text")),
        "series": is_on(style.get("data-label-series")),
    }
    return " ".join(word for word, is_shown in shown.items() if is_shown)


class Reader:
    def __init__(self, root: Node, in_workbook: bool) -> None:
        self.chart = find(root, ".//body/chart/chart")
        self.in_workbook = in_workbook
        self.styles = {
            attributes(style).get("name"): {key: value for group in style for key, value in attributes(group).items()}
            for style in find_all(root, ".//automatic-styles/style")
        }
        self.area = self.style(find(self.chart, "plot-area"))
        rows = find_all(self.chart, "table//table-row")
        self.table = [[cell_value(cell) for cell in find_all(row, "table-cell")] for row in rows]
        self.budget = Budget()

    def style(self, node: Node | None) -> dict[str, str]:
        return self.styles.get(attributes(node).get("style-name"), {})

    def data(self, address: str | None) -> Data:
        if not address:
            return []
        if self.in_workbook and not address.startswith("local-table."):
            return from_open_document(address)
        corners = [(int(row), column_number(letters)) for letters, row in OWN_CELLS.findall(address)]
        if not corners:
            return from_open_document(address)
        if not address.startswith("local-table."):
            return self.read_cached_data(address)
        (top, left), (bottom, right) = corners[0], corners[-1]
        values = [value for row in self.table[top - 1 : bottom] for value in row[left - 1 : right]]
        self.budget.spend(len(values))
        return values

    def read_cached_data(self, address: str) -> Data:
        """Data from a table of the document. The chart's own table marks where its copy starts."""
        for row, line in enumerate(find_all(self.chart, "table//table-row")):
            for column, cell in enumerate(find_all(line, "table-cell")):
                self.budget.spend(1)
                if all_text(cell, "g/desc") == address:
                    return [below[column] for below in self.table[row : None if row else 1] if column < len(below)]
        return from_open_document(address)

    def kind(self, node: Node | None) -> str:
        kind = (attributes(self.chart) | attributes(node)).get("class", "").rpartition(":")[2]
        if attributes(self.chart).get("class") == "chart:ring":
            return "doughnut"
        if kind == "bar":
            return "bar" if is_on(self.area.get("vertical")) else "column"
        return KINDS.get(kind, kind)

    def series(self, node: Node, place: int) -> Series:
        own, style, kind = attributes(node), self.style(node), self.kind(node)
        name = self.data(own.get("label-cell-address"))
        values = self.data(own.get("values-cell-range-address"))
        domains = [self.data(attributes(domain).get("cell-range-address")) for domain in find_all(node, "domain")]
        sizes: Data = []
        if kind == "bubble" and domains:
            sizes, values = values, domains.pop(0)
        shared = attributes(self.chart, "plot-area/axis/categories") or attributes(self.chart, "plot-area//domain")
        rgb = colour(style.get("stroke-color" if kind in LINE_KINDS else "fill-color"))
        label_text = read_label_text(style)
        position = LABEL_POSITIONS.get(style.get("label-position", ""), "")
        is_stacked = is_on(self.area.get("stacked")) or is_on(self.area.get("percentage"))
        trend_lines = [self.read_trend_line(curve) for curve in find_all(node, "regression-curve")]
        return build_series(
            name=own.get("label-string", "").strip('"') or format_name(name),
            values=values,
            categories=domains[0] if domains else self.data(shared.get("cell-range-address")),
            sizes=sizes,
            kind=kind,
            secondary_axis=own.get("attached-axis", "").startswith("secondary"),
            colour=kind not in ROUND_KINDS and chosen(rgb, place),
            point_colours=self.point_colours(node, None if kind in ROUND_KINDS else rgb),
            labels=label_text,
            label_position=label_text and normalize_label_position(position, kind, is_stacked),
            point_labels=self.read_point_labels(node),
            trend=trend_lines and trend_lines[0]["kind"],
            trend_lines=list_detailed_trend_lines(trend_lines),
            invisible=self.is_invisible(node, kind),
            error_bars=find(node, "error-indicator") is not None,
            smooth=kind in LINE_KINDS and self.area.get("interpolation", "").endswith("spline"),
        )

    def read_trend_line(self, curve: Node) -> TrendLine:
        style, equation = self.style(curve), attributes(curve, "equation")
        return build_trend_line(
            style.get("regression-type", "linear"),
            degree=int(style.get("regression-max-degree", 2)),
            period=int(style.get("regression-period", 2)),
            forward=number(style.get("regression-extrapolate-forward", 0)),
            backward=number(style.get("regression-extrapolate-backward", 0)),
            shows_equation=is_on(equation.get("display-equation")),
            shows_r_squared=is_on(equation.get("display-r-square")),
        )

    def is_invisible(self, series: Node, kind: str) -> bool:
        style = self.style(series)
        if kind in LINE_KINDS:
            symbol = (self.area | style).get("symbol-type", "none")
            return kind != "stock" and style.get("stroke") == "none" and symbol == "none"
        has_filled_point = any(self.style(point).get("fill") == "solid" for point in find_all(series, "data-point"))
        return style.get("fill") == "none" and style.get("stroke") != "solid" and not has_filled_point

    def read_point_labels(self, series: Node) -> dict[str, str]:
        series_style = self.style(series)
        labels: dict[str, str] = {}
        first = 1
        for point in find_all(series, "data-point"):
            count = int(attributes(point).get("repeated", 1))
            label_text = read_label_text(series_style | self.style(point))
            if label_text != read_label_text(series_style):
                self.budget.spend(count)
                labels |= dict.fromkeys(map(str, range(first, first + count)), label_text or "none")
            first += count
        return labels

    def point_colours(self, series: Node, default: str | None) -> dict[str, str]:
        colours, place = {}, 0
        for point in find_all(series, "data-point"):
            rgb = chosen(colour(self.style(point).get("fill-color")), place)
            if rgb and rgb != default:
                colours[str(place + 1)] = rgb
            place += int(attributes(point).get("repeated", 1))
        return colours

    def axis(self, node: Node) -> Axis:
        style = self.style(node)
        return build_axis(
            {name: number(style[key]) for name, key in BOUNDS.items() if key in style},
            title=lines(find(node, "title")),
            logarithmic=is_on(style.get("logarithmic")),
            reversed=is_on(style.get("reverse-direction")),
            hidden=style.get("visible") == "false",
            no_labels=style.get("display-label") == "false" and style.get("visible") != "false",
            gridlines=any(attributes(grid).get("class", "major") == "major" for grid in find_all(node, "grid")),
        )

    def has_tiny_plot(self) -> bool:
        frame, plot = attributes(self.chart), attributes(self.chart, "plot-area")
        sides = [side for side in ("width", "height") if side in frame and side in plot]
        return any(exact_points(plot[side]) < MIN_PLOT_FRACTION * exact_points(frame[side]) for side in sides)

    def has_tiny_text(self) -> bool:
        sizes = [style.get("font-size", "") for style in self.styles.values()]
        return any(0 < exact_points(size) < MIN_FONT_SIZE for size in sizes if size.endswith("pt"))

    def read(self) -> Chart:
        axes = {}
        for node in find_all(self.chart, "plot-area/axis"):
            own = attributes(node)
            suffix = "2" if own.get("name", "").startswith("secondary") else ""
            axes[own.get("dimension", "") + suffix] = self.axis(node)
        if axes.get("x2") == {"hidden": True}:
            del axes["x2"]
        nodes = find_all(self.chart, "plot-area/series")
        legend = find(self.chart, "legend")
        side = attributes(legend).get("legend-position", "end")
        return build_chart(
            [self.kind(node) for node in nodes] or [self.kind(None)],
            [self.series(node, place) for place, node in enumerate(nodes)],
            axes,
            title=lines(find(self.chart, "title")),
            subtitle=lines(find(self.chart, "subtitle")),
            stacked="percent" if is_on(self.area.get("percentage")) else is_on(self.area.get("stacked")),
            three_d=is_on(self.area.get("three-dimensional")),
            legend=legend is not None and LEGEND_SIDES.get(side, side),
            tiny_plot=self.has_tiny_plot(),
            tiny_text=self.has_tiny_text(),
        )


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def format_name(name: Data) -> str:
    return name if isinstance(name, str) else " ".join(str(part) for part in name if part is not None)


def chosen(rgb: str | None, place: int) -> str | None:
    return None if rgb == OPEN_PALETTE[place % len(OPEN_PALETTE)] else rgb


def read_chart(root: Node | None, in_workbook: bool = False) -> Chart | None:
    """`root` is an embedded object's content, or the element that holds it in a flat file. None if it is no chart."""
    if root is None or find(root, ".//body/chart/chart") is None:
        return None
    return Reader(root, in_workbook).read()
