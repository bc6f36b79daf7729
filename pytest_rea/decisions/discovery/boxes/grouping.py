"""Groups like objects, so that one decision covers all the captions or all the moved boxes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_rea.decisions.discovery.boxes.objects import BoxObject
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.geometry import GEOMETRY

# More objects of one kind than this share their decisions.
MAX_SEPARATE_GROUPS = 3
MAX_SHOWN_LOCATIONS = 3
SUBJECTS = {"picture": Aspect.PICTURE, "table": Aspect.TABLE, "chart": Aspect.CHART}


class Requirement(NamedTuple):
    """The conditions that one object must meet in the geometry reading, and the `let` that they use."""

    conditions: str
    lookups: Mapping[str, Any] = {}


@dataclass
class ObjectGroup:
    edit: Edit
    objects: list[BoxObject]
    # What distinguishes the group from the others with its noun.
    label: str = ""

    @property
    def is_new(self) -> bool:
        return self.objects[0].earlier_shape is None

    @property
    def subject(self) -> Aspect | None:
        return SUBJECTS.get(self.objects[0].noun)

    def build_id(self, aspect: str) -> str:
        return self.edit.build_id(f"{'new ' * self.is_new}{self.objects[0].noun} {self.label}", aspect)

    def describe_objects(self) -> str:
        """Return a phrase such as `the new text box "Photo: Wick Lane…" (slide 3, shape 3)`."""
        first = self.objects[0]
        labels = {each.label for each in self.objects}
        label = f' "{first.label}"' if first.label and len(labels) == 1 else ""
        locations = [each.location_text for each in self.objects if each.location_text]
        shown = "; ".join(locations[:MAX_SHOWN_LOCATIONS]) + "; …" * (len(locations) > MAX_SHOWN_LOCATIONS)
        change = "new" if self.is_new else "resized" if first.is_resized else "moved"
        return f"{'each' if self.objects[1:] else 'the'} {change} {first.noun}{label}" + f" ({shown})" * bool(shown)

    def build_exemptions(self, patterns: Iterable[str]) -> list[Exemption]:
        return [Exemption("value", pattern, in_the_rest=not self.is_new) for pattern in dict.fromkeys(patterns)]

    def build_checks(self, aspect: str, requirements: Sequence[Requirement]) -> list[dict[str, Any]]:
        """Return checks that each object meets its member of `requirements`. Equal ones share a check."""
        checks: dict[str, dict[str, Any]] = {}
        for each, (conditions, lookups) in zip(self.objects, requirements, strict=True):
            key = f"{conditions}{lookups}"
            if conditions and key not in checks:
                fields = {"reading": GEOMETRY} | ({"let": dict(lookups)} if lookups else {})
                name = f"{aspect} of {each.label or each.noun}"
                checks[key] = self.edit.build_check(name, "every", **fields, scope=[], meets=conditions)
            if conditions and each.pointer not in checks[key]["scope"]:
                checks[key]["scope"].append(each.pointer)
        return list(checks.values())


def group_objects(edit: Edit, objects: Iterable[BoxObject]) -> Iterator[ObjectGroup]:
    """Yield the groups of `objects`. A few new ones of one kind are separate if their texts or their pages differ."""
    objects_by_kind: defaultdict[tuple[Any, ...], list[BoxObject]] = defaultdict(list)
    for each in objects:
        objects_by_kind[each.noun, each.earlier_shape is None, each.is_resized, each.is_anchored].append(each)
    for (noun, is_new, *_), members in objects_by_kind.items():
        members_by_label: defaultdict[str, list[BoxObject]] = defaultdict(list)
        for each in members:
            # Pictures on one page have different positions, and those on several pages often have the same.
            shares_page = sum(other.location.trail[:-1] == each.location.trail[:-1] for other in members) > 1
            number = str(members.index(each) + 1) if shares_page else ""
            members_by_label[each.label or number].append(each)
        if not is_new or noun == "placeholder" or not 1 < len(members_by_label) <= MAX_SEPARATE_GROUPS:
            yield ObjectGroup(edit, members)
        else:
            yield from (ObjectGroup(edit, labelled, label) for label, labelled in members_by_label.items())
