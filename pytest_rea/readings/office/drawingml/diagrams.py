"""SmartArt: its outline of texts and the design chosen for it. The shapes follow from those."""

from pytest_rea.readings.markup import Node, attributes, find, find_all
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.ooxml import Part, drawn_text

DESIGN = {"diagram": "loTypeId", "diagram_style": "qsTypeId", "diagram_colours": "csTypeId"}
# The rules for the design that the data names.
DESIGN_PARTS = frozenset({"diagramLayout", "diagramQuickStyle", "diagramColors", "diagramDrawing"})


def list_text_lines(bodies: list[Node]) -> list[str]:
    return [text for body in bodies for text in drawn_text(body).split("\n") if text]


def diagram(part: Part, relations: Node) -> Json:
    data = part.follow(attributes(relations)["dm"])
    points = {node.get("modelId"): node for node in find_all(data.root, "ptLst/pt")}
    below: dict[str | None, list[str | None]] = {}
    for link in sorted(find_all(data.root, "cxnLst/cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            below.setdefault(link.get("srcId"), []).append(link.get("destId"))

    def item(point: Node) -> Json:
        shape_properties = find(point, "spPr")
        style_digest = shape_properties is not None and len(shape_properties) and data.digest_element(shape_properties)
        return {"text": drawn_text(find(point, "t"))} | present(look=style_digest, items=items(point))

    def items(point: Node | None) -> list[Json]:
        # Each point is taken once, so a cycle ends.
        keys = [] if point is None else below.pop(point.get("modelId"), [])
        return [item(points.pop(key)) for key in keys if key in points]

    top = next((node for node in points.values() if node.get("type") == "doc"), None)
    design = {key: attributes(top, "prSet").get(name, "").rpartition("/")[2] for key, name in DESIGN.items()}
    outline = items(top)
    outline += [item(node) for node in list(points.values()) if node.get("type", "node") in ("node", "asst")]
    drawn = attributes(data.root, ".//dataModelExt").get("relId", "")
    shown = find_all(part.follow(drawn).root, ".//txBody") if drawn in part.relations else []
    # Programs that cannot lay a diagram out show the stored shapes, whose text need not be the outline's.
    known = set(list_text_lines(find_all(data.root, "ptLst/pt/t")))
    strays = [text for text in list_text_lines(shown) if text not in known]
    return {"shape": "diagram"} | present(**design, items=outline, other_texts=strays)
