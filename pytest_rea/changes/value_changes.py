"""The changes between two versions of a document."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, Literal

from pytest_rea.changes.locations import Location
from pytest_rea.grading.diff.comparisons import compare_documents, is_near_enough
from pytest_rea.grading.diff.differences import Comparison
from pytest_rea.grading.diff.filtered_views import Part
from pytest_rea.grading.documents import Document
from pytest_rea.grading.host_names import Host

Kind = Literal["added", "removed", "changed", "moved"]


@dataclass(eq=False, slots=True)
class ValueChange:
    """One change. What was added or removed is one change, however much it holds."""

    kind: Kind
    before: Location | None
    after: Location | None
    # The deepest pair of values that both versions have on the way here: the containers, or the changed value.
    within: tuple[Location, Location]

    @property
    def location(self) -> Location:
        """In the later version, if that has it."""
        location = self.after or self.before
        assert location
        return location

    @property
    def values(self) -> tuple[Any, Any]:
        return (self.before.value if self.before else None), (self.after.value if self.after else None)

    @property
    def pairs(self) -> list[tuple[Location, Location]]:
        """Both versions of each value on the way, from the top of the view down, as far as both have it."""
        old, new = (self.before, self.after) if self.before and self.after else self.within
        pairs = []
        while old.parent and new.parent:
            pairs.append((old, new))
            old, new = old.parent, new.parent
        return pairs[::-1]


def find_changes_in(comparison: Comparison) -> list[ValueChange]:
    # Facts that lie together share the way to them, and with it what has been worked out about that way.
    located: dict[int, tuple[Part, Location]] = {}

    def locate(part: Part) -> Location:
        found = located.get(id(part))
        if found is None:
            parent = locate(part.parent) if part.parent else None
            found = located[id(part)] = part, Location(part.value, part.key, parent)
        return found[1]

    differences = filterfalse(is_near_enough, comparison.all_differences())
    changes = [
        ValueChange(
            kind, locate(before) if before else None, locate(after) if after else None, (locate(old), locate(new))
        )
        for kind, before, after, (old, new) in differences
    ]
    # `locate` refers to itself, so without this only the garbage collector would free the parts.
    located.clear()
    return changes


def compare_as_stored(before: Document, after: Document, hosts: Sequence[Host], **options: Any) -> Comparison:
    """`options` are those of `unchanged`. Runs are not joined, so that each location is one that the file has."""
    return compare_documents({"runs": [], "exact_numerals": True} | options, before, after, hosts)


def find_changes_between(
    before: Document, after: Document, hosts: Sequence[Host] = (), **options: Any
) -> list[ValueChange]:
    return find_changes_in(compare_as_stored(before, after, hosts, **options))
