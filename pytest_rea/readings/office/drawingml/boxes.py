"""Settings that a shape inherits, and how its text sits in it. Each list of nodes has the strongest last."""

from collections.abc import Sequence

from pytest_rea.readings.markup import Node, attributes, find, local
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, measure, share
from pytest_rea.readings.office.table_grid import format_padding

ANCHORS = {"ctr": "center", "b": "bottom"}
INSETS = {"top": ("tIns", "marT"), "right": ("rIns", "marR"), "bottom": ("bIns", "marB"), "left": ("lIns", "marL")}
# In points.
MAX_ORDINARY_PADDING = 36


def last(nodes: Sequence[Node | None]) -> Node | None:
    return next((node for node in reversed(nodes) if node is not None), None)


def merged(nodes: Sequence[Node | None]) -> dict[str, str]:
    return {name: value for node in nodes for name, value in attributes(node).items()}


def inherited(nodes: Sequence[Node | None], path: str) -> Node | None:
    return last([find(node, path) for node in nodes])


def box_settings(bodies: Sequence[Node | None]) -> Json:
    """From the `bodyPr` of a shape or the `tcPr` of a cell."""
    own = merged(bodies)
    gaps = {side: measure(own[name], EMU_IN_POINT) for side, names in INSETS.items() for name in names if name in own}
    return present(
        vertical=ANCHORS.get(own.get("anchor", "")),
        direction=own.get("vert", "horz") != "horz" and own["vert"],
        columns=own.get("numCol", "1") != "1" and int(own["numCol"]),
        padding=format_padding(gaps, 7.2, 3.6),
        warp=attributes(inherited(bodies, "prstTxWarp")).get("prst", "").replace("textNoShape", ""),
    )


def has_extreme_padding(bodies: Sequence[Node | None]) -> bool:
    """Return whether any inset of the `bodyPr` elements `bodies` exceeds MAX_ORDINARY_PADDING in either direction."""
    settings = merged(bodies)
    return any(abs(measure(settings.get(name), EMU_IN_POINT)) > MAX_ORDINARY_PADDING for name, _ in INSETS.values())


def find_autofit(bodies: Sequence[Node | None]) -> Node | None:
    """Return the element that says how the text and its shape fit each other."""
    return last([find(body, tag) for body in bodies for tag in ("noAutofit", "normAutofit", "spAutoFit")])


def read_font_scale(bodies: Sequence[Node | None]) -> float:
    """Return the factor by which the text has shrunk to fit its shape, or 1."""
    return share(attributes(find_autofit(bodies)).get("fontScale", "100%"))


def grows(bodies: Sequence[Node | None]) -> bool:
    """Whether the shape's height follows its text."""
    fit = find_autofit(bodies)
    return fit is not None and local(fit.tag) == "spAutoFit"
