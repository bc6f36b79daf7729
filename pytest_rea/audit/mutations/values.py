"""The wrong copies of one file: each change undone or botched, and damage to all the rest."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from pytest_rea.audit.compared_values import ComparedValues, list_compared_values
from pytest_rea.audit.mutations.near_misses import build_distant_value, list_distant_values, list_near_misses
from pytest_rea.audit.mutations.operations import Operation, build_set_operation, drop, insert, move, undo
from pytest_rea.audit.subjects import AuditedFile, is_within
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.messages.previews import preview, preview_apart
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.similarity import is_likeness

SAMPLED_VALUES = 12
MAX_BOUNDED_LEAVES = 12


class Mutation(NamedTuple):
    family: str
    # In the end or, for what the edit removed, in the earlier version.
    location: Location
    steps: list[Operation]
    # Whether a comparison with the capture looks at what the steps alter.
    is_watched: bool
    # The change of the recording that this is about.
    change: ValueChange | None = None
    # Probes of one value that cannot be in one copy have different numbers.
    variant: int = 0
    # The member with which this one was swapped.
    swapped_with: Location | None = None

    @property
    def is_move(self) -> bool:
        return self.swapped_with is not None or [step.action for step in self.steps] == ["drop", "insert"]

    @property
    def way(self) -> Hashable:
        """Probes of one way can be in one copy."""
        return self.variant, self.steps[-1].action, self.is_move, self.change is None

    def describe_mutation(self, subject: AuditedFile) -> str:
        """Return the clause that completes "a copy of FILE ..."."""
        step, name, shown = self.steps[-1], subject.format_location(self.location), preview(self.location.value, 70)
        if self.swapped_with:
            return f"in which {subject.format_location(self.swapped_with)} and {name} have changed places"
        if self.is_move:
            side = "further on" if int(step.key) > int(self.location.key) else "further back"
            return f"in which {shown} stands {side} than {name}"
        if step.action == "put" and isinstance(step.value, str) and is_likeness(step.value):
            return f"in which {name} is far from the recorded one"
        if step.action == "put":
            wrong, right = preview_apart(step.value, self.location.value)
            return f"in which {name} is {wrong}, not {right}"
        if step.action == "drop":
            return f"that lacks {shown} at {name}"
        return f"that {'still has' if self.family == 'undone' else 'has a second'} {shown} at {name}"


def is_member(subject: AuditedFile, location: Location) -> bool:
    """Return whether a user could delete or duplicate `location`, unlike a coordinate or a cell of a stored row."""
    if not location.is_leaf:
        return location.is_member
    return isinstance(location.key, int) and location.parent is not None and location.parent.key == "lines"


def find_furthest_sibling(member: Location) -> int | None:
    """Return the index of the furthest sibling of `member`, or None if moving past it changes nothing."""
    if not isinstance(member.key, int) or not member.parent:
        return None
    siblings = member.parent.value
    furthest = 0 if member.key * 2 >= len(siblings) else len(siblings) - 1
    return furthest if siblings[furthest] != member.value else None


class ValueMutations:
    def __init__(self, subject: AuditedFile) -> None:
        self.subject = subject
        self.literals = subject.judge.literals
        self.on_edit = list_compared_values(subject.checks, subject.end, "matches_end")
        self.on_removed = list_compared_values(subject.checks, subject.before, "matches_end")
        self.on_rest = [*list_compared_values(subject.checks, subject.end, "unchanged"), *self.on_edit]
        # In an application's own file, the order of records need not be one that anybody sees.
        self.shows_order = subject.is_text or subject.traits.is_all_content
        # A task that lacks a check of its draft may have lost the bound on a value that an option exempts.
        scopes = subject.permissions.scopes if subject.judge.list_answer_checks(subject.file) else []
        self.bounding_options = [scope.chosen for scope in scopes if scope.choice.option.checks]
        self.bounded_leaf_count = 0

    def __iter__(self) -> Iterator[Mutation]:
        yield from self.iterate_swaps()
        if self.subject.before is None:
            yield from self.iterate_new_value_mutations(self.subject.top, None)
            return
        for change in self.subject.changes:
            yield from self.iterate_change_mutations(change)
        yield from self.iterate_damage()

    def build_replacement(
        self, family: str, leaf: Location, value: Any, watching: list[ComparedValues], **fields: Any
    ) -> Mutation:
        is_watched = any(watch.compares_value(leaf, value) for watch in watching)
        return Mutation(family, leaf, [build_set_operation(leaf, value)], is_watched, **fields)

    def build_move(
        self, family: str, member: Location, past: int, watching: list[ComparedValues], **fields: Any
    ) -> Mutation:
        return Mutation(
            family, member, move(member, past), any(watch.compares_position(member) for watch in watching), **fields
        )

    def iterate_change_mutations(self, change: ValueChange) -> Iterator[Mutation]:
        location = change.location
        if change.kind == "moved":
            is_watched = any(watch.compares_position(location) for watch in self.on_edit)
        elif change.kind == "changed" and location.is_leaf:
            is_watched = any(watch.compares_value(location, change.values[0]) for watch in self.on_edit)
        else:
            is_watched = any(w.compares_presence(location) for w in (self.on_edit if change.after else self.on_removed))
        yield Mutation("undone", location, undo(change), is_watched, change)
        if change.kind in ("added", "changed"):
            yield from self.iterate_new_value_mutations(location, change)
        if (
            change.kind == "added"
            and is_member(self.subject, location)
            and location.parent
            and location.parent.is_array
        ):
            if location.is_entry:
                return
            yield Mutation("twice", location, [insert(change.within[1], location.key, location)], is_watched, change)
            for variant, past in enumerate(self.list_wrong_indexes(location) if self.can_move(location) else ()):
                yield self.build_move("neighbour", location, past, self.on_edit, change=change, variant=variant)

    def can_move(self, member: Location) -> bool:
        """Return whether `member` can be moved. A numbered row cannot, so it is swapped instead."""
        return member.is_leaf or not self.get_position(member)

    def get_position(self, member: Location) -> dict[str, Any]:
        return {key: member.value[key] for key in self.subject.traits.position_keys if key in member.value}

    def iterate_new_numbered_members(self) -> Iterator[tuple[Location, ValueChange | None]]:
        subject = self.subject
        added = [(change.location, change) for change in subject.changes if change.kind == "added"]
        for new, change in added if subject.before else [(subject.top, None)]:
            for location in new.walk(prune=lambda inner: bool(inner.parent and not self.can_move(inner.parent))):
                if not self.can_move(location):
                    yield location, change

    def iterate_swaps(self) -> Iterator[Mutation]:
        """Yield a swap of two distant new members for each list. The first of many may be a header."""
        lists: defaultdict[KeyPath, list[tuple[Location, ValueChange | None]]] = defaultdict(list)
        for member, change in self.iterate_new_numbered_members() if self.subject.traits.position_keys else ():
            lists[member.trail[:-1]].append((member, change))
        for members in lists.values():
            one, _ = members[1 if len(members) > 2 else 0]
            other, change = members[-1]
            steps = [
                build_set_operation(one, other.value | self.get_position(one)),
                build_set_operation(other, one.value | self.get_position(other)),
            ]
            if steps[0].value != one.value:
                yield Mutation("neighbour", other, steps, False, change, swapped_with=one)

    def list_wrong_indexes(self, member: Location) -> list[int]:
        assert member.parent
        position, siblings = int(member.key), member.parent.value
        indexes = [find_furthest_sibling(member)]
        if self.subject.permissions.has_decision_on_order(member):
            beside = [at for at in (position - 1, position + 1) if 0 <= at < len(siblings)]
            old = [at for at in beside if (*member.parent.trail, at) not in self.subject.edited]
            indexes += [index for index in old if siblings[index] != member.value and not is_blank(siblings[index])]
        return [index for index in dict.fromkeys(indexes) if index is not None]

    def list_other_values(self, leaf: Location, before: Any) -> list[Any]:
        values = list_near_misses(self.literals, leaf.value, before)
        if self.bounded_leaf_count < MAX_BOUNDED_LEAVES and any(
            each.exempts_value(leaf) for each in self.bounding_options
        ):
            self.bounded_leaf_count += 1
            values += list_distant_values(leaf.value)
        return values

    def iterate_new_value_mutations(self, new: Location, change: ValueChange | None) -> Iterator[Mutation]:
        before = change.values[0] if change else None
        for location in new.walk():
            if location.is_leaf and not location.names_a_property:
                for variant, miss in enumerate(self.list_other_values(location, before)):
                    yield self.build_replacement(
                        "near-miss", location, miss, self.on_rest, change=change, variant=variant
                    )
            if location is not new and is_member(self.subject, location):
                yield from self.iterate_member_mutations(
                    location, ("undone", "twice", "neighbour"), self.on_edit, change
                )

    def iterate_member_mutations(
        self,
        member: Location,
        families: tuple[str, str, str],
        watching: list[ComparedValues],
        change: ValueChange | None = None,
    ) -> Iterator[Mutation]:
        """Yield the removal of `member` and, for the first of a list, its duplication and move."""
        lost, repeated, moved = families
        is_watched = any(watch.compares_presence(member) for watch in watching)
        yield Mutation(lost, member, [drop(member)], is_watched, change)
        if member.key == 0 and member.parent and self.shows_order:
            yield Mutation(
                repeated, member, [insert(member.parent, len(member.parent.value), member)], is_watched, change
            )
            siblings, edited = member.parent.value, () if change else self.subject.edited
            others = (at for at in reversed(range(len(siblings))) if (*member.trail[:-1], at) not in edited)
            past = next((at for at in others if siblings[at] != member.value), None)
            # The ranges of empty cells are always listed from the top left.
            if past and self.can_move(member) and member.parent.key != "empty_cells":
                yield self.build_move(moved, member, past, watching, change=change)

    def iterate_damage_at(self, location: Location) -> Iterator[Mutation]:
        if location.is_leaf:
            yield self.build_replacement("overwritten", location, build_distant_value(location.value), self.on_rest)
        if is_member(self.subject, location):
            yield from self.iterate_member_mutations(location, ("deleted", "twice", "overwritten"), self.on_rest)

    def iterate_damage(self) -> Iterator[Mutation]:
        """Yield mutations of every value that no comparison covers, and of a sample of the others."""
        edited = self.subject.edited

        def is_settled(location: Location) -> bool:
            return location.trail in edited or any(watch.compares_subtree(location) for watch in self.on_rest)

        for location in self.subject.top.walk(prune=is_settled):
            if location.is_leaf and any(watch.get_marks(location) == set() for watch in self.on_rest):
                continue
            yield from (mutation for mutation in self.iterate_damage_at(location) if not mutation.is_watched)
        for location in self.sample_locations():
            if not is_within(location.trail, edited):
                yield from (mutation for mutation in self.iterate_damage_at(location) if mutation.is_watched)

    def sample_locations(self) -> list[Location]:
        found = {}
        for _ in range(SAMPLED_VALUES):
            location = self.subject.top
            while children := list(location.children()):
                location = self.subject.judge.random.choice(children)
                found[location.trail] = location
        return list(found.values())
