"""Charts in Gnumeric workbooks."""

from pytest_rea.readings.markup import Node, all_text, find_all
from pytest_rea.readings.normalization import colour, number
from pytest_rea.readings.office.charts.chart import Axis, Chart, Series, build_axis, build_chart, build_series
from pytest_rea.readings.office.charts.ranges import from_excel

KINDS = {"barcol": "column", "xy": "scatter", "ring": "doughnut", "radararea": "radar", "minmax": "stock"}
STACKINGS: dict[str, bool | str] = {"stacked": True, "as_percentage": "percent"}
BOUNDS = {"minimum": "0", "maximum": "1", "step": "2"}


def in_role(container: Node | None, role: str) -> list[Node]:
    return [node for node in find_all(container, "GogObject") if node.get("role") == role]


def settings(node: Node) -> dict[str | None, str]:
    return {setting.get("name"): setting.text or "" for setting in find_all(node, "property")}


def dimensions(node: Node) -> dict[str | None, str]:
    """Typed text without its quotes, and ranges in their one spelling."""
    texts = {found.get("id"): all_text(found) for found in find_all(node, "data/dimension")}
    return {key: from_excel(text) if "!" in text and text[0] != '"' else text.strip('"') for key, text in texts.items()}


def label(container: Node | None, role: str) -> str:
    return "\n".join(dimensions(node).get("0", "") for node in in_role(container, role))


def read_plot_kind(plot: Node) -> str:
    if settings(plot).get("horizontal") == "TRUE":
        return "bar"
    kind = plot.get("type", "").removeprefix("Gog").removesuffix("Plot").lower()
    return KINDS.get(kind, kind)


def series(node: Node, kind: str) -> Series:
    data = dimensions(node)
    paints = [
        found.get("back") for found in find_all(node, "property/fill/pattern") if found.get("auto-back") == "false"
    ]
    paints += [found.get("color") for found in find_all(node, "property/line") if found.get("auto-color") == "false"]
    channels = (paints[0] or "").split(":")[:3] if paints else []
    return build_series(
        name=data.get("-1"),
        values=data.get("1"),
        categories=data.get("0"),
        sizes=data.get("2"),
        kind=kind,
        colour=colour("".join(channel.zfill(2) for channel in channels)),
        labels=in_role(node, "Data labels") and "value",
        trend=" ".join(curve.get("type", "") for curve in in_role(node, "Regression curve")),
    )


def axis(node: Node) -> Axis:
    own, data = settings(node), dimensions(node)
    return build_axis(
        {name: number(data[key]) for name, key in BOUNDS.items() if data.get(key, "").lstrip("-")[:1].isdigit()},
        title=label(node, "Label"),
        logarithmic=own.get("map-name") == "Log",
        reversed=own.get("invert-axis") == "TRUE",
        hidden=own.get("invisible") == "TRUE",
        gridlines=bool(in_role(node, "MajorGrid")),
    )


def read_chart(graph: Node) -> Chart:
    """`graph` is the `GogObject` of a sheet's graph. Should it hold several charts, they read as one."""
    charts = in_role(graph, "Chart")
    plots = [plot for chart in charts for plot in in_role(chart, "Plot")]
    axes = {
        name + ("2" if place else ""): axis(node)
        for chart in charts
        for name in "xy"
        for place, node in enumerate(in_role(chart, f"{name.upper()}-Axis"))
    }
    legends = [settings(node).get("compass", "right") for chart in charts for node in in_role(chart, "Legend")]
    return build_chart(
        [read_plot_kind(plot) for plot in plots],
        [series(node, read_plot_kind(plot)) for plot in plots for node in in_role(plot, "Series")],
        axes,
        title="\n".join(filter(None, (label(container, "Title") for container in (graph, *charts)))),
        stacked=plots and STACKINGS.get(settings(plots[0]).get("type", "")),
        legend=legends and legends[0],
    )
