"""The labels of list items and numbered headings."""

from pytest_rea.readings.markup import Node, attributes, find_all, local
from pytest_rea.readings.normalization import BLACK, Json, colour, exact_points, present
from pytest_rea.readings.office.concealment import select_concealing_style
from pytest_rea.readings.office.numbering import Numbering, bullet
from pytest_rea.readings.office.opendocument.package import Properties, Styles
from pytest_rea.readings.office.opendocument.text_styles import compute_effective_style

NUMBER_FORMATS = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class Lists:
    def __init__(self, styles: Styles) -> None:
        self.styles = styles
        self.numbering = Numbering()
        # The list that each one continues, by its id; and the latest of each style.
        self.by_id: dict[str, Node] = {}
        self.by_style: dict[str, Node] = {}
        self.origins: dict[Node, Node] = {}

    def origin(self, paragraph: Node) -> Node | None:
        """The first of the lists whose count a paragraph shares."""
        outermost = None
        for container in paragraph.iterancestors():
            if local(container.tag) not in ("list", "list-item", "list-header"):
                break
            outermost = container
        if outermost is not None and outermost not in self.origins:
            own = attributes(outermost)
            style, origin = own.get("style-name", ""), outermost
            if own.get("continue-numbering") == "true":
                origin = self.by_style.get(style, origin)
            origin = self.by_id.get(own.get("continue-list", "none"), origin)
            self.origins[outermost] = self.by_style[style] = self.by_id[own.get("id", "")] = origin
        return None if outermost is None else self.origins[outermost]

    def definition(self, paragraph: Node, level: int, list_style: str) -> Node | None:
        own = attributes(paragraph)
        if level:
            style = self.styles.node("list-style", list_style)
        elif local(paragraph.tag) == "h" and own.get("is-list-header") != "true":
            style, level = self.styles.node("outline-style", ""), int(own.get("outline-level", 1))
        else:
            return None
        return next((node for node in find_all(style, "*") if attributes(node).get("level") == str(level)), None)

    def read_marker_look(self, definition: Node) -> Json:
        """Return the `marker_look` of the list level `definition`, if its character style conceals the label."""
        properties = self.styles.resolved("text", attributes(definition).get("style-name", ""))
        return present(marker_look=select_concealing_style(compute_effective_style(properties)))

    def label(self, paragraph: Node, definition: Node | None, layout: Json) -> Json:
        """Takes each paragraph in turn. Only the first of an item has a label."""
        own, item = attributes(definition), paragraph.getparent()
        is_item = item is not None and local(item.tag) == "list-item"
        if is_item and paragraph.getprevious() is not None:
            return {}
        if definition is None and is_item:
            return {"list": "bullet", "level": sum(1 for _ in paragraph.iterancestors("{*}list"))}
        if definition is None or own.get("num-format") == "":
            return self.numbering.start(layout, None)
        level = int(own["level"])
        if "num-format" not in own:
            marker = bullet(own.get("bullet-char", "picture"))
            marker_style = read_marker_style(definition) | self.read_marker_look(definition)
            return {"list": "bullet", "level": level} | present(marker=marker) | marker_style
        shown = range(max(level - int(own.get("display-levels", 1)), 0) + 1, min(level, 10) + 1)
        marker = own.get("num-prefix", "") + ".".join(f"%{depth}" for depth in shown) + own.get("num-suffix", "")
        found = {"list": NUMBER_FORMATS.get(own["num-format"], own["num-format"]), "level": level}
        found |= self.read_marker_look(definition)
        restart = attributes(item if is_item else paragraph).get("start-value")
        counted_with = None if "heading" in layout else self.origin(paragraph)
        place = self.numbering.count(
            counted_with, level, int(own.get("start-value", 1)), int(restart) if restart else None
        )
        return found | present(marker=marker != f"%{level}." and marker) | self.numbering.start(layout | found, place)


def read_marker_style(definition: Node) -> Json:
    own = attributes(definition, "text-properties")
    is_chosen = own.get("use-window-font-color") != "true"
    return present(marker_colour=is_chosen and colour(own.get("color"), unless=BLACK))


def indents(definition: Node | None) -> Properties:
    own = attributes(definition, "list-level-properties/list-level-label-alignment")
    if not own and (spaced := attributes(definition, "list-level-properties")):
        # The older way to say it, which presentations use.
        width = exact_points(spaced.get("min-label-width"))
        own = {"margin-left": f"{exact_points(spaced.get('space-before')) + width}pt", "text-indent": f"{-width}pt"}
    return {f"paragraph/{key}": own[key] for key in ("margin-left", "text-indent") if key in own}
