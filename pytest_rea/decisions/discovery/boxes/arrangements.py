"""The option for objects that an edit aligned with each other, which accepts a row or a column at any coordinate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from pytest_rea.decisions.arguments import parse_names
from pytest_rea.decisions.discovery.boxes.grouping import ObjectGroup, Requirement
from pytest_rea.decisions.discovery.boxes.objects import BoxObject, Neighbour, get_label, get_visible_key
from pytest_rea.decisions.discovery.boxes.relations import (
    EDGE_TOLERANCE,
    Relation,
    build_visibility_conditions,
    get_rectangle,
    list_movement_relations,
    measure_distance,
)
from pytest_rea.decisions.questions import Option, Parameter, Part
from pytest_rea.readings.normalization import Json

ANY_EDGE, EVEN_GAPS = "any-edge", "even-gaps"
# How much two gaps may differ, in percent of the page's longer side.
GAP_TOLERANCE = 1


class Axis(NamedTuple):
    noun: str
    name: str
    # The relation of each member to the next one.
    order_relation: str
    # The edges that the members may share.
    edges: Sequence[str]


AXES = (
    Axis("row", "x", "left_of", ("top", "centre-y", "bottom")),
    Axis("column", "y", "above", ("left", "centre-x", "right")),
)


def have_relation(shapes: Sequence[Json], conditions: str) -> bool:
    """Return whether each of `shapes` meets `conditions`, in which `{members}` stands for the boxes of all."""
    relation = Relation("", conditions, operands={"members": [shape["box"] for shape in shapes]})
    return all(map(relation.holds_for, shapes))


def build_edge_condition(edge: str) -> str:
    return f"[box aligned_{edge.replace('-', '_')} {{members}} within {EDGE_TOLERANCE}%]"


@dataclass
class Arrangement:
    """The moved objects of `group` and the unmoved `references`, as one row or column."""

    group: ObjectGroup
    axis: Axis
    references: list[Neighbour]

    @cached_property
    def members(self) -> list[BoxObject]:
        """The objects in their order along the axis."""
        members = list(self.group.objects)
        for other in self.references:
            fields: dict[str, Any] = {"pointer": other.pointer, "position_patterns": other.position_patterns}
            label = get_label(other.shape) or other.name
            members.append(replace(members[0], label=label, shape=other.shape, earlier_shape=other.shape, **fields))
        return sorted(members, key=lambda each: getattr(get_rectangle(each.shape), f"centre_{self.axis.name}"))

    @property
    def shapes(self) -> list[Json]:
        return [each.shape for each in self.members]

    @property
    def earlier_shapes(self) -> list[Json]:
        return [each.earlier_shape or each.shape for each in self.members]

    @property
    def gap_condition(self) -> str:
        return f"[box evenly_spaced_{self.axis.name} {{members}} within {GAP_TOLERANCE}%]"

    @cached_property
    def shared_edges(self) -> list[str]:
        return [edge for edge in self.axis.edges if have_relation(self.shapes, build_edge_condition(edge))]

    @cached_property
    def movement_relations(self) -> list[dict[str, Relation]]:
        """For each member, the relations that keep one of its coordinates from before the edit, by name."""
        pairs = zip(self.members, self.earlier_shapes, strict=True)
        relation_lists = (list_movement_relations(each, earlier_shape) for each, earlier_shape in pairs)
        return [{each.name: each for each in found if each.name.startswith("not-")} for found in relation_lists]

    @property
    def unmoved_names(self) -> list[str]:
        first, *others = self.movement_relations
        return [name for name in first if all(name in other for other in others)]

    def list_names(self) -> list[str]:
        """Return the relations that an answer may list."""
        has_even_gaps = have_relation(self.shapes, self.gap_condition)
        return [ANY_EDGE, *self.shared_edges, *[EVEN_GAPS] * has_even_gaps, *self.unmoved_names]

    def list_order_relations(self, shapes: Sequence[Json]) -> list[Relation]:
        """Return the relation of each member but the last to the next one, whose box is taken from `shapes`."""
        conditions = f"[box {self.axis.order_relation} {{next}} within {EDGE_TOLERANCE}%]"
        return [
            Relation("", conditions, lookups={"next": f"{each.pointer}/box"}, operands={"next": shape["box"]})
            for each, shape in zip(self.members[1:], shapes[1:], strict=True)
        ]

    def is_in_order(self, shapes: Sequence[Json]) -> bool:
        pairs = zip(self.list_order_relations(shapes), shapes, strict=False)
        return all(relation.holds_for(shape) for relation, shape in pairs)

    def build_member_requirements(self, kept_names: Sequence[str]) -> Iterator[Requirement]:
        """Yield, for each member, that it is on the page, in order and clear of the other objects."""
        others = [other for other in self.group.objects[0].neighbours if other.shape not in self.shapes]
        order_relations = [*self.list_order_relations(self.shapes), Relation("", "")]
        for each, order, movements in zip(self.members, order_relations, self.movement_relations, strict=True):
            conditions, lookups = build_visibility_conditions(each) + order.conditions, dict(order.lookups)
            conditions += "".join(movements[name].conditions for name in kept_names if name in movements)
            if separate := [other for other in others if measure_distance(each.shape, other.shape) >= 0]:
                lookups["others"] = {"all": [f"{other.pointer}/{get_visible_key(other.shape)}" for other in separate]}
                conditions += f"[{get_visible_key(each.shape)} outside {{others}}]"
            yield Requirement(conditions, lookups)

    def list_alternatives(self, kept_names: Sequence[str]) -> dict[str, str]:
        """Return, by edge, the conditions of which all members must meet one."""
        gap_condition = self.gap_condition * (EVEN_GAPS in kept_names)
        edges = [edge for edge in self.shared_edges if edge in kept_names]
        if edges or len(self.shared_edges) == len(self.axis.edges):
            # Objects that share all three edges have one size, so one edge implies the others.
            edges = edges or self.shared_edges[:1]
            return {edges[0]: "".join(map(build_edge_condition, edges)) + gap_condition}
        return {edge: build_edge_condition(edge) + gap_condition for edge in self.axis.edges}

    def build_option(self, argument: str) -> Option:
        names = self.list_names()
        kept_names = parse_names(argument, names)
        alternatives = self.list_alternatives(kept_names)
        if any(have_relation(self.earlier_shapes, conditions) for conditions in alternatives.values()):
            raise ValueError("the seed already has all of those relations, so add one that it lacks")
        group = replace(self.group, objects=self.members)
        lookups = {"members": {"all": [f"{each.pointer}/box" for each in self.members]}}
        checks = []
        for edge, conditions in alternatives.items():
            checks += group.build_checks(f"common {edge}", [Requirement(conditions, lookups)] * len(self.members))
        if len(checks) > 1:
            checks = [{"id": f"aligned-{self.axis.noun}", "kind": "any_of", "checks": checks}]
        checks += group.build_checks("position", list(self.build_member_requirements(kept_names)))
        return Option(
            f"aligned:{argument}",
            self.describe_option(kept_names),
            group.build_exemptions(pattern for each in self.members for pattern in each.position_patterns),
            checks=checks,
            parameter=Parameter("RELATION,RELATION...", self.build_option, list(map(Part, names))),
        )

    def describe_option(self, kept_names: Sequence[str]) -> str:
        edges = " and ".join(edge for edge in self.shared_edges if edge in kept_names) or " or ".join(self.axis.edges)
        text = f"The {len(self.members)} objects share their {edges}, in a {self.axis.noun} anywhere on the page"
        text += "".join(
            f", {name.replace('-', ' ')}" for name in kept_names if name not in (ANY_EDGE, *self.axis.edges)
        )
        text += ". Another order or an overlap fails."
        if self.references:
            names = ", ".join(other.name for other in self.references)
            text += f" What the recording left in place ({names}) may move too."
        return text

    def build_recorded_option(self) -> Option:
        """Return the option with any common edge, the unchanged coordinates, and even gaps if the edit made them."""
        has_new_gaps = EVEN_GAPS in self.list_names() and not have_relation(self.earlier_shapes, self.gap_condition)
        return self.build_option(",".join([ANY_EDGE, *[EVEN_GAPS] * has_new_gaps, *self.unmoved_names]))


def find_arrangement(group: ObjectGroup) -> Arrangement | None:
    """Return the row or the column that the moved objects of `group` form with like objects on their page."""
    first = group.objects[0]
    if any(left.location.trail[:-1] != right.location.trail[:-1] for left, right in pairwise(group.objects)):
        return None
    moved_shapes = [each.shape for each in group.objects]
    like_objects = [
        other
        for other in first.neighbours
        if other.noun == first.noun and other.shape not in moved_shapes and not other.is_new
    ]
    for axis in AXES:
        references = [other for other in like_objects if Arrangement(group, axis, [other]).shared_edges]
        arrangement = Arrangement(group, axis, references)
        if arrangement.members[1:] and arrangement.shared_edges and arrangement.is_in_order(arrangement.shapes):
            return arrangement
    return None
