"""A drawn object: what it holds, where it stands and how it is painted."""

import base64
import math
import re
from collections.abc import Callable

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, local
from pytest_rea.readings.normalization import BLACK, Json, colour, digest, exact_points, number, present, see_through
from pytest_rea.readings.office.charts.odf import read_chart
from pytest_rea.readings.office.digests import xml_digest
from pytest_rea.readings.office.ooxml import share
from pytest_rea.readings.office.opendocument.package import SIDES, Package, Properties, Styles
from pytest_rea.readings.office.opendocument.text_styles import read_borders, read_padding, read_vertical_direction
from pytest_rea.readings.office.table_grid import format_padding

# Pictures are read where something uses them, and an object's styles only repeat what its content says.
INVISIBLE_PARTS = ("Pictures/*", "*/styles.xml")
TRANSFORM_STEP = re.compile(r"(\w+) ?\(([^)]*)\)")
POSITION = ("x", "y", "width", "height", "x1", "y1", "x2", "y2")
FILTERS = {
    "color-mode": "standard",
    "luminance": "0%",
    "contrast": "0%",
    "image-opacity": "100%",
    "color-inversion": "false",
    "red": "0%",
    "green": "0%",
    "blue": "0%",
    "gamma": "100%",
}
# In points. The default style of a drawing has less padding than this.
MAX_PICTURE_PADDING = 8
ANCHORS = {"middle": "center", "bottom": "bottom"}
CONTROL_STATE = ("label", "current-state", "current-selected", "current-value", "value")
# Reads the text or the table in an element, given the properties of its shape.
Content = Callable[[Node, Properties], Json]


def is_drawn(node: Node) -> bool:
    return ":drawing:" in str(node.tag) or ":dr3d:" in str(node.tag)


def place(own: dict[str, str]) -> Json:
    """A turned shape stands where it would with its middle in the same place, and turns clockwise."""
    found = {key: exact_points(own[key]) for key in POSITION if key in own}
    steps = {
        step: amounts.replace(",", " ").split() for step, amounts in TRANSFORM_STEP.findall(own.get("transform", ""))
    }
    angle = float(steps.get("rotate", ["0"])[0])
    if "translate" in steps:
        left, top = map(exact_points, [*steps["translate"], "0"][:2])
        across, down = found.get("width", 0) / 2, found.get("height", 0) / 2
        found["x"] = left + across * math.cos(angle) + down * math.sin(angle) - across
        found["y"] = top - across * math.sin(angle) + down * math.cos(angle) - down
    if "scale" in steps:
        factors = [float(factor) for factor in steps["scale"] * 2]
        found |= {
            key: found[key] * factor for key, factor in zip(("width", "height"), factors, strict=False) if key in found
        }
    skew = round(math.degrees(float(steps.get("skewX", ["0"])[0])))
    return {key: round(value) for key, value in found.items()} | present(
        rotation=round(-math.degrees(angle)) % 360, skew=skew, matrix=" ".join(steps.get("matrix", ()))
    )


def shadow(properties: Properties) -> list[str]:
    spelled = properties.get("graphic/shadow", "none")
    if spelled in ("none", "hidden"):
        return []
    if spelled == "visible":
        spelled = " ".join(properties.get(f"graphic/shadow-{key}", "0") for key in ("color", "offset-x", "offset-y"))
    words = (colour(word) or f"{round(exact_points(word))}pt" for word in spelled.split())
    return [" ".join(["shadow", *words])]


def read_edge_effects(properties: Properties) -> list[str]:
    """Return the glow and the soft edge of a shape that has `properties`."""
    effects = []
    if radius := round(exact_points(properties.get("graphic/glow-radius"))):
        effects.append(f"glow {colour(properties.get('graphic/glow-color')) or BLACK} {radius}pt")
    if radius := round(exact_points(properties.get("graphic/softedge-radius"))):
        effects.append(f"soft edge {radius}pt")
    return effects


def box_settings(properties: Properties) -> Json:
    """How text sits in a shape."""
    columns = int(properties.get("graphic/columns") or 1)
    return present(
        vertical=ANCHORS.get(properties.get("graphic/textarea-vertical-align", "")),
        columns=columns > 1 and columns,
        direction=read_vertical_direction(properties, "graphic") or read_vertical_direction(properties, "paragraph"),
        stretches_text=properties.get("graphic/fit-to-size") in ("true", "all"),
        text_animation=properties.get("graphic/animation", "none").removeprefix("none"),
        padding=format_padding(read_padding(properties, "graphic"), 7.2, 3.6),
    )


class Shapes:
    def __init__(self, package: Package, styles: Styles, content: Content) -> None:
        self.package = package
        self.styles = styles
        self.content = content

    def properties(self, node: Node) -> Properties:
        name = attributes(node).get("style-name", "")
        return self.styles.resolved(
            "graphic" if self.styles.node("presentation", name) is None else "presentation", name
        )

    def picture(self, node: Node | None) -> str:
        if link := attributes(node).get("href"):
            return self.package.picture(link.removeprefix("./"))
        return digest(base64.b64decode(all_text(node, "binary-data")))

    def fill(self, properties: Properties, group: str = "graphic") -> str | None:
        """Return the fill in a property `group` with its transparency, or None if it is absent or invisible."""
        paint = self.read_opaque_fill(properties, group)
        if f"{group}/fill" not in properties:
            return paint
        opacity = properties.get(f"{group}/opacity", "100")
        # A transparency gradient counts with its more opaque end.
        ends = attributes(self.styles.node("opacity", properties.get(f"{group}/opacity-name", "")))
        opacities = [ends.get("start", opacity), ends.get("end", opacity)]
        return see_through(paint, 100 - round(max(float(value.removesuffix("%")) for value in opacities)))

    def read_opaque_fill(self, properties: Properties, group: str) -> str | None:
        def named(kind: str) -> Node | None:
            return self.styles.node(kind, properties.get(f"{group}/fill-{kind.removeprefix('fill-')}-name", ""))

        kind = properties.get(f"{group}/fill")
        if kind == "solid":
            return colour(properties.get(f"{group}/fill-color"))
        if kind == "gradient":
            own = attributes(named("gradient"))
            return " ".join(["gradient", *(own.get(key, "") for key in ("style", "angle", "start-color", "end-color"))])
        if kind == "hatch":
            own = attributes(named("hatch"))
            return " ".join(["pattern", *(own.get(key, "") for key in ("style", "rotation", "color"))])
        if kind == "bitmap":
            kind = "tiled picture" if properties.get(f"{group}/repeat", "repeat") == "repeat" else "picture"
            return f"{kind} {self.picture(named('fill-image'))}"
        return None if kind else colour(properties.get(f"{group}/background-color"))

    def read_effective_style(self, properties: Properties, tag: str) -> Json:
        def get(name: str, default: str = "") -> str:
            return properties.get(f"graphic/{name}", default)

        def arrow(end: str) -> str:
            return get(f"marker-{end}").replace("_20_", " ").rstrip(" 0123456789")

        found = present(
            fill=tag not in ("line", "connector", "polyline") and self.fill(properties),
            borders=read_borders(properties, "graphic"),
            effects=shadow(properties) + read_edge_effects(properties),
        )
        if get("stroke", "none") == "none":
            return found
        stroke_opacity = share(get("stroke-opacity", "1"), whole=1)
        return found | present(
            line=see_through(colour(get("stroke-color")), round(100 - 100 * stroke_opacity)),
            line_width=number(round(exact_points(get("stroke-width")) * 4) / 4),
            dash=get("stroke") == "dash",
            line_start=arrow("start"),
            line_end=arrow("end"),
        )

    def image(self, node: Node, properties: Properties) -> Json:
        cuts = re.findall(r"[-\d.]+[a-z]*", properties.get("graphic/clip", ""))
        mirror = properties.get("graphic/mirror", "none")
        padding = read_padding(properties, "graphic")
        return {"image": self.picture(node)} | present(
            crop=present(**{side: round(exact_points(cut)) for side, cut in zip(SIDES, cuts, strict=False)}),
            # Padding shrinks a picture within its frame.
            padding=max(padding.values(), default=0) > MAX_PICTURE_PADDING and format_padding(padding, 0, 0),
            flip=mirror != "none" and mirror,
            filters=[
                f"{name} {own}"
                for name, default in FILTERS.items()
                if (own := properties.get(f"graphic/{name}", default)) != default
            ],
        )

    def embedded(self, node: Node) -> Json:
        link = attributes(node).get("href")
        root = self.package.embedded(link) if link else node
        if chart := read_chart(root):
            return {"shape": "chart", **chart}
        if (formula := find(root, ".//annotation")) is not None:
            return {"equation": " ".join(all_text(formula).split())}
        body = find(root, ".//body")
        return {"shape": "object", "content": link if root is None else xml_digest(root if body is None else body)}

    def control(self, node: Node) -> Json:
        field = self.package.controls.get(attributes(node).get("control"))
        own = attributes(field)
        choices = [attributes(choice) for choice in find_all(field, "option") + find_all(field, "item")]
        return {"shape": "field"} | present(
            field=field is not None and local(field.tag),
            **{key.replace("-", "_"): own.get(key) for key in CONTROL_STATE},
            choices=[choice.get("label", "") for choice in choices],
            chosen=[choice.get("label", "") for choice in choices if choice.get("current-selected") == "true"],
        )

    def held(self, node: Node, properties: Properties) -> Json:
        """What a frame holds. The picture beside anything else is only its preview."""
        if (inner := find(node, "table")) is not None:
            return {"shape": "table"} | self.content(inner, properties)
        if (inner := find(node, "text-box")) is not None:
            return {"shape": "text"} | self.content(inner, properties)
        if (inner := find(node, "object")) is not None:
            return self.embedded(inner)
        for tag in ("object-ole", "plugin", "floating-frame"):
            if (inner := find(node, tag)) is not None:
                return {"shape": "object", "content": self.picture(inner)}
        if (inner := find(node, "image")) is not None:
            return self.image(inner, properties) | self.content(inner, properties)
        return {"shape": "frame"}

    def figure(self, node: Node, properties: Properties) -> Json:
        own, geometry = attributes(node), attributes(node, "enhanced-geometry")
        kind = geometry.get("type", local(node.tag)).removeprefix("ooxml-")
        is_free = kind in ("non-primitive", "custom-shape")
        flips = [way for way in ("horizontal", "vertical") if geometry.get(f"mirror-{way}") == "true"]
        drawn = geometry.get("enhanced-path") if is_free else own.get("points") or own.get("d")
        return (
            {"shape": kind}
            | self.content(node, properties)
            | present(
                outline=kind != "connector" and drawn and digest(drawn.encode()),
                handles=[round(float(handle)) for handle in geometry.get("modifiers", "").split()],
                flip=" ".join(flips),
            )
        )

    def shape(self, node: Node) -> Json:
        own, tag, properties = attributes(node), local(node.tag), self.properties(node)
        members = [self.shape(child) for child in node if tag in ("a", "g") and is_drawn(child)]
        if tag == "a" and len(members) == 1:
            return members[0] | present(link=own.get("href"))
        if tag in ("a", "g"):
            found: Json = {"shape": "group", "shapes": members}
        elif tag == "control":
            found = self.control(node)
        elif tag == "scene":
            found = {
                "shape": "object",
                "content": xml_digest(node, lambda name, value: None if "style-name" in name else value),
            }
        else:
            found = self.held(node, properties) if tag == "frame" else self.figure(node, properties)
            if found.get("shape") != "table":
                found |= self.read_effective_style(properties, tag)
        found |= place(own) | (box_settings(properties) if "text" in found else {})
        grows = properties.get("graphic/auto-grow-height", "true" if found.get("shape") == "text" else "false")
        if "rows" in found or (grows == "true" and found.get("text") and "image" not in found):
            # Its height follows its text.
            found.pop("height", None)
            least = attributes(node, "text-box").get("min-height") or properties.get("graphic/min-height")
            found |= present(least_height=round(exact_points(least)))
        action = attributes(node, "event-listeners/event-listener")
        return found | present(
            description=all_text(node, "desc") or all_text(node, "title"),
            link=action.get("href") or action.get("action"),
            hidden=own.get("display") in ("none", "printer"),
        )
