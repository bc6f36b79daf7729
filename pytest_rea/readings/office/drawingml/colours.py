"""Colours in a drawing: named by the theme, then lightened, darkened or saturated."""

import colorsys

from pytest_rea.readings.markup import Node, attributes, find, find_all, local
from pytest_rea.readings.normalization import colour, see_through
from pytest_rea.readings.office.ooxml import Part, share, theme_colours

DEFAULT_NAMES = {"tx1": "dk1", "tx2": "dk2", "bg1": "lt1", "bg2": "lt2"}
PRESETS = {"black": "000000", "white": "ffffff", "red": "ff0000", "blue": "0000ff", "yellow": "ffff00"}
# Shades and tints mix light, not stored values. The curve, and the rounding down, are those of LibreOffice.
GAMMA = 2.3


def adjusted(rgb: str, steps: list[Node]) -> str:
    channels = [byte / 255 for byte in bytes.fromhex(rgb[1:])]
    for step in steps:
        kind, amount = local(step.tag), max(share(step.get("val")), 0)
        if kind in ("shade", "tint"):
            white = max(1 - amount, 0) if kind == "tint" else 0
            mixed = (min(channel**GAMMA * amount + white, 1) ** (1 / GAMMA) for channel in channels)
            channels = [int(channel * 255) / 255 for channel in mixed]
        elif kind in ("lumMod", "lumOff", "satMod"):
            hue, light, saturation = colorsys.rgb_to_hls(*channels)
            light = {"lumMod": light * amount, "lumOff": light + amount}.get(kind, light)
            saturation *= amount if kind == "satMod" else 1
            channels = [max(part, 0) for part in colorsys.hls_to_rgb(hue, min(light, 1), min(saturation, 1))]
    return "#" + bytes(round(channel * 255) for channel in channels).hex()


def read_opacity(node: Node) -> float:
    """Return the opacity, from 0 to 1, that the alpha transforms of the colour element `node` result in."""
    opacity = 1.0
    for step in node:
        amount = share(step.get("val")) if local(step.tag).startswith("alpha") else 0
        results = {"alpha": amount, "alphaMod": opacity * amount, "alphaOff": opacity + amount}
        opacity = min(max(results.get(local(step.tag), opacity), 0), 1)
    return opacity


class Palette:
    def __init__(self, master: Part) -> None:
        self.theme = master.related("theme")
        theme = self.theme.root if self.theme else None
        self.colours = theme_colours(theme)
        self.names = DEFAULT_NAMES | attributes(master.root, "clrMap")

    def named(self, node: Node) -> str | None:
        name = node.get("val", "")
        return colour(node.get("lastClr", name)) or self.colours.get(self.names.get(name, name))

    def paint(self, fill: Node | None) -> str | None:
        if (node := find(fill, "*")) is None:
            return None
        rgb = self.named(node)
        return rgb and adjusted(rgb, find_all(node, "*"))

    def resolve(self, container: Node | None, given: str | None = None) -> str | None:
        """As `paint`, for every way to spell a colour, and with how transparent it is. `given` is a style's `phClr`."""
        if (
            node := next((child for child in find_all(container, "*") if local(child.tag).endswith("Clr")), None)
        ) is None:
            return None
        name, steps = node.get("val", ""), find_all(node, "*")
        if local(node.tag) == "scrgbClr":
            light = (min(max(share(node.get(channel)), 0), 1) for channel in "rgb")
            base: str | None = bytes(int(part ** (1 / GAMMA) * 255) for part in light).hex()
        else:
            base = (given or "")[:7] if name == "phClr" else PRESETS.get(name) or self.named(node)
        if not (spelled := colour(base)):
            return None if name == "phClr" else " ".join(attributes(node).values())
        rgb = adjusted(spelled, steps)
        clear = round(100 - 100 * read_opacity(node))
        return see_through(rgb, clear)

    def font(self, name: str) -> str | None:
        """A typeface, which may stand for one of the theme's, as `+mj-lt` does."""
        if not name.startswith("+"):
            return name
        kind = "major" if name.startswith("+mj") else "minor"
        script = {"ea": "ea", "cs": "cs"}.get(name[-2:], "latin")
        theme = self.theme.root if self.theme else None
        return attributes(theme, f"themeElements/fontScheme/{kind}Font/{script}").get("typeface")
