"""Decisions about the position and the size of the objects that an edit added, moved or resized."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.boxes.anchors import build_anchor_decision
from pytest_rea.decisions.discovery.boxes.grouping import group_objects
from pytest_rea.decisions.discovery.boxes.objects import find_objects
from pytest_rea.decisions.discovery.boxes.positions import build_line_decision, build_position_decision
from pytest_rea.decisions.discovery.boxes.sizes import build_placeholder_decision, build_size_decision
from pytest_rea.decisions.discovery.boxes.svg_objects import discover_svg_styles, find_svg_objects
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.questions import Decision


def discover_boxes(edit: Edit) -> Iterator[Decision]:
    """Yield a position and a size decision for each group of like objects, and the style of new SVG shapes."""
    for group in group_objects(edit, [*find_objects(edit), *find_svg_objects(edit)]):
        first = group.objects[0]
        if first.noun == "line":
            yield build_line_decision(group)
        elif first.noun == "placeholder" and group.is_new:
            yield build_placeholder_decision(group)
        else:
            if not first.is_anchored:
                yield build_position_decision(group)
            elif group.is_new:
                yield build_anchor_decision(group)
            if first.size_patterns and (group.is_new or first.is_resized):
                yield build_size_decision(group)
    yield from discover_svg_styles(edit)
