"""The decision about where an object may be on its page."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from pytest_rea.decisions.arguments import parse_subset
from pytest_rea.decisions.discovery.boxes.arrangements import find_arrangement
from pytest_rea.decisions.discovery.boxes.grouping import ObjectGroup, Requirement
from pytest_rea.decisions.discovery.boxes.lengths import POINTS, parse_length
from pytest_rea.decisions.discovery.boxes.objects import POSITION_FLAGS, BoxObject
from pytest_rea.decisions.discovery.boxes.relations import Relation, build_visibility_conditions, find_relations
from pytest_rea.decisions.discovery.new_items import GEOMETRY_KEYS, LINE_KEYS
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.normalization import Json

POSITION_ASPECTS = (
    Aspect.POSITION,
    Aspect.BESIDE,
    Aspect.INSIDE,
    Aspect.EDGE,
    Aspect.UNOBSCURED,
)
SPECIFIC_ASPECTS = (
    *(Aspect.BELOW, Aspect.ABOVE, Aspect.LEFT, Aspect.RIGHT, Aspect.TOP, Aspect.BOTTOM, Aspect.CENTRE, Aspect.CORNER),
    *POSITION_ASPECTS[1:],
)
RELATION_LEGEND = (
    "A side (the outer 45%), a third and the middle (the inner quarter) are where its centre is. "
    "Centred allows 2% of the page."
)
NEIGHBOUR_PREFIXES = ("below-", "above-", "left-of-", "right-of-", "on-")
# In steps of the scale: for objects that were arranged together, and for the ends of a line that was drawn by hand.
ARRANGED_TOLERANCE, LINE_TOLERANCE = 3, 20
# In steps of the scale. Clicking an object may drag it this far.
MAX_ACCIDENTAL_DISTANCE = 4
LAYOUT_KEYS = (*GEOMETRY_KEYS, *POSITION_FLAGS, "cx", "cy", "transform")


def build_corner_conditions(box: Json, distance: float) -> str:
    """Return the conditions that an object's top left corner is within `distance` of that of `box`, on each axis."""
    return "".join(f"[>box/{edge} near {box[edge]:g} within {distance:g}]" for edge in ("left", "top"))


def is_slightly_moved(each: BoxObject) -> bool:
    conditions = build_corner_conditions(each.box, MAX_ACCIDENTAL_DISTANCE * each.scale.step)
    return Relation("", conditions).holds_for(each.earlier_shape or each.shape)


class PositionOptions:
    """Builds the options for the position of the objects of `group`."""

    def __init__(self, group: ObjectGroup) -> None:
        self.group = group
        self.relations = [find_relations(each) for each in group.objects]
        # Such a move is the whole edit of the object, so an option must fail the seed.
        self.is_move = not group.is_new and not group.objects[0].is_resized

    @cached_property
    def names(self) -> list[str]:
        """The names of the relations that every object has."""
        return [name for name in self.relations[0] if all(name in relations for relations in self.relations)]

    def build_option(self, option_id: str, description: str, requirements: Sequence[Requirement]) -> Option:
        exemptions = self.group.build_exemptions(
            pattern for each in self.group.objects for pattern in each.position_patterns
        )
        return Option(option_id, description, exemptions, checks=self.group.build_checks("position", requirements))

    def build_within_option(self, argument: str) -> Option:
        distance = parse_length(argument)
        requirements = []
        for each in self.group.objects:
            conditions = build_corner_conditions(each.box, distance)
            if self.is_move and each.earlier_shape and Relation("", conditions).holds_for(each.earlier_shape):
                # The distance exceeds the recorded move.
                conditions = build_corner_conditions(each.box, each.scale.step / 2)
            requirements.append(Requirement(conditions))
        description = f"Its top left corner may be up to {argument} from the recorded one, on each axis."
        option = self.build_option(f"within:{argument}", description, requirements)
        return replace(option, parameter=Parameter("LENGTH", self.build_within_option))

    def build_optional_option(self) -> Option:
        """Return the option that accepts each object at its earlier position or at its recorded one."""
        checks = []
        for index, each in enumerate(self.group.objects, 1):
            alternatives = []
            for name, shape in (("earlier", each.earlier_shape or each.shape), ("recorded", each.shape)):
                requirement = Requirement(build_corner_conditions(shape["box"], each.scale.step))
                alternatives += replace(self.group, objects=[each]).build_checks(f"{name} position", [requirement])
            checks.append({"id": f"optional-move-{index}", "kind": "any_of", "checks": alternatives})
        description = "The request does not ask for this move. The earlier position and the recorded one both pass."
        option = self.build_option("optional", description, [Requirement("")] * len(self.group.objects))
        return replace(option, checks=checks)

    def build_part(self, name: str) -> Part:
        relations = [relations[name] for relations in self.relations]
        aspects = [aspect for relation in relations for aspect in relation.aspects]
        literals = [literal for relation in relations for literal in relation.literals]
        return Part(name, aspects, literals, any(relation.is_default for relation in relations))

    def build_requirement(self, each: BoxObject, relations: Sequence[Relation]) -> Requirement:
        earlier_shape = each.earlier_shape
        if self.is_move and earlier_shape and all(relation.holds_for(earlier_shape) for relation in relations):
            raise ValueError("the seed already has all of those relations, so add one that it lacks")
        conditions = "".join(relation.conditions for relation in relations) + build_visibility_conditions(each)
        return Requirement(conditions, {name: value for one in relations for name, value in one.lookups.items()})

    def build_keep_option(self, argument: str) -> Option:
        kept_names = parse_subset(argument, self.names)
        requirements = [
            self.build_requirement(each, [relations[name] for name in kept_names])
            for each, relations in zip(self.group.objects, self.relations, strict=True)
        ]
        description = f"Anywhere on the page with these relations: {', '.join(kept_names)}. {RELATION_LEGEND}"
        parameter = Parameter("RELATION,RELATION...", self.build_keep_option, list(map(self.build_part, self.names)))
        return replace(
            self.build_option(f"keep:{','.join(kept_names)}", description, requirements), parameter=parameter
        )

    def list_strongest_names(self) -> list[str]:
        """Return the relations for a prompt that mentions a position and names none."""
        parts = list(map(self.build_part, self.names))
        if self.group.is_new:
            names = [part.name for part in parts if part.name.startswith(NEIGHBOUR_PREFIXES) and part.aspects]
            if "no-overlap" in self.names:
                names.append("no-overlap")
            return names or self.names[:1]
        if "not-moved" in self.names:
            return ["not-moved"]
        return [part.name for part in parts if part.aspects or part.is_default] or self.names

    def build_anywhere_option(self) -> Option:
        requirements = [Requirement(build_visibility_conditions(each)) for each in self.group.objects]
        description = "Anywhere on the page where it is legible and hides little else."
        option = self.build_option("anywhere-visible", description, requirements)
        return replace(option, cues=(Aspect.ANYWHERE,), vetoes=SPECIFIC_ASPECTS)


def describe_position(group: ObjectGroup) -> str:
    first = group.objects[0]
    box, format_length = first.box, first.scale.format_length
    text = f"{format_length(box['left'])} from the left and {format_length(box['top'])} from the top"
    text += f" of a page of {format_length(box['page_width'])} by {format_length(box['page_height'])}"
    if first.earlier_shape:
        earlier_box = first.earlier_shape["box"]
        text += f", and was at {format_length(earlier_box['left'])} and {format_length(earlier_box['top'])}"
    return f"In the recording, {'the first' if group.objects[1:] else 'it'} is {text}."


def is_arrangement(group: ObjectGroup) -> bool:
    """Return whether the edit moved several objects on one page, whose order and gaps no relation describes."""
    pages = [each.location.trail[:-1] for each in group.objects]
    return not group.is_new and len(set(pages)) < len(pages)


def add_aligned_option(decision: Decision, group: ObjectGroup) -> Decision:
    """Return `decision` with the option `aligned`, if the edit aligned or distributed the objects of `group`."""
    arrangement = find_arrangement(group)
    # There is no such option if the seed has the same arrangement.
    with suppress(ValueError):
        if arrangement:
            # It is never suggested, since a request may designate the common coordinate in any words.
            return replace(decision, options=[*decision.options, arrangement.build_recorded_option()])
    return decision


def add_optional_option(decision: Decision, builder: PositionOptions) -> Decision:
    """Return `decision` with the option `optional`, if the edit changed more than positions."""
    if all(change.location.key in LAYOUT_KEYS for change in builder.group.edit.changes):
        return decision
    optional = builder.build_optional_option()
    if not all(map(is_slightly_moved, builder.group.objects)):
        return replace(decision, options=[*decision.options, optional])
    aspects = [Aspect.EDGE, Aspect.CENTRE, Aspect.LENGTH, Aspect.SPACING, Aspect.LOOK]
    # Beside a new object, a side or a direction in the prompt is about that object.
    segments = builder.group.objects[0].location.segments
    if not any(each.kind == "added" and each.location.segments == segments for each in builder.group.edit.changes):
        aspects += [*POSITION_ASPECTS, Aspect.ALIGNMENT]
    options = [decision.options[0], optional]
    return replace(decision, options=options, default=optional.id, aspects=aspects, when_mentioned="")


def build_position_decision(group: ObjectGroup) -> Decision:
    builder, scale = PositionOptions(group), group.objects[0].scale
    within = builder.build_within_option(scale.format_length(ARRANGED_TOLERANCE * scale.step))
    options = [Option("exact", "Only the recorded position passes.", cues=(Aspect.COPY,) * group.is_new), within]
    # Objects that were moved in different directions may share no relation that the seed lacks.
    with suppress(ValueError):
        options.append(builder.build_keep_option(",".join(builder.list_strongest_names())))
    default = when_mentioned = options[-1].id
    is_replacement = any(each.is_replacement for each in group.objects)
    # An option's cue has precedence over the parts of `keep`.
    if is_replacement or (builder.is_move and is_arrangement(group)):
        options[1] = replace(within, cues=tuple(Aspect))
    elif any(each.has_earlier_position for each in group.objects):
        options[1] = replace(within, cues=(Aspect.LOOK, Aspect.POSITION), vetoes=(Aspect.ANYWHERE, *SPECIFIC_ASPECTS))
    if not builder.is_move:
        options.append(builder.build_anywhere_option())
    if builder.is_move or is_replacement:
        default = within.id
    elif group.is_new:
        default_names = [name for name in builder.names if builder.build_part(name).is_default]
        default = f"keep:{','.join(default_names)}" if default_names else "anywhere-visible"
    decision = Decision(
        id=group.build_id("position"),
        kind="position",
        file=group.edit.versions.file,
        question=f"Where may {group.describe_objects()} be? {describe_position(group)}",
        options=options,
        default=default,
        aspects=POSITION_ASPECTS,
        when_mentioned=when_mentioned,
        subject=group.subject,
    )
    return add_optional_option(add_aligned_option(decision, group), builder) if builder.is_move else decision


def build_line_decision(group: ObjectGroup) -> Decision:
    """Return the decision about the ends of the lines of `group`, which determine their size and direction too."""

    def build_within_option(argument: str) -> Option:
        patterns = [f"{each.pointer}/{key}" for each in group.objects for key in LINE_KEYS]
        description = f"Each end may be up to {argument} from the recorded one, on each axis."
        near = dict.fromkeys(patterns, parse_length(argument))
        return Option(f"within:{argument}", description, near=near, parameter=Parameter("LENGTH", build_within_option))

    shape, box = group.objects[0].shape, group.objects[0].box
    x1, y1, x2, y2 = (POINTS.format_length(shape.get(key, 0)) for key in LINE_KEYS)
    lengths = [*(shape.get(key, 0) for key in LINE_KEYS), box["width"], box["height"]]
    return Decision(
        id=group.build_id("position"),
        kind="position",
        file=group.edit.versions.file,
        question=f"Where may {group.describe_objects()} be? The recording has it from ({x1}, {y1}) to ({x2}, {y2}).",
        options=[Option("exact", "Only the recorded ends pass."), build_within_option(f"{LINE_TOLERANCE}pt")],
        default="within" if group.is_new else "exact",
        literals=[measure for length in lengths for measure in POINTS.list_measures(length)],
    )
