"""The audit's own reasons to accept that a task leaves something free. Without one, it counts against the score."""

import re
from functools import cached_property
from typing import Any

from pytest_rea.audit.generated_values import GeneratedValues, find_plugin_noise_reason
from pytest_rea.audit.mutations.values import Mutation
from pytest_rea.audit.subjects import AuditedFile, is_within
from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.literals import MIN_DISTINCTIVE_LENGTH
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.selectors import NO_LOOKUPS, KeyPath
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.traits import HarmlessChange

MAX_ADDED_BY_SAVING = 20
FOLLOWS = "the reading says that it follows from other values"
HARMLESS = "changing it alters no content, and a legible check fails if it hides any"
RIGHT_ATTEMPTS = "right attempts differ there"
RESAVE = "saving with no edit changes it"


def classify_archive_entry(location: Location) -> str | None:
    """Return the name, without numbers, of the unstructured archive entry at `location`, or None."""
    entry = location.entry
    if entry is None or entry.value["format"] in ("xml", "json", "keyfile"):
        return None
    return re.sub(r"\d+", "", entry.value["name"])


class Justifications:
    def __init__(self, subject: AuditedFile) -> None:
        self.subject = subject
        self.literals = subject.judge.literals
        self.permissions = subject.permissions
        self.traits = subject.traits
        self.shapes = GeneratedValues(subject)
        # Whether the view keeps the application's own fields beside the content.
        self.is_stored = not subject.traits.is_all_content and not subject.is_text

    def list_named_paths(self, *patterns: str) -> set[KeyPath]:
        view = self.subject.end.view
        return {trail for pattern in patterns for trail, _ in locate(view, parse_pointer(pattern), NO_LOOKUPS)}

    @cached_property
    def following_patterns(self) -> list[str]:
        choices = [scope.choice for scope in self.permissions.scopes]
        if self.subject.judge.decisions.is_handwritten:
            # Its author may check the cause of a derived value, where a suggested option compares that value.
            choices = [choice for choice in choices if not choice.is_suggested]
        compared = {pattern for choice in choices for pattern in choice.option.compared_patterns}
        derived = [pattern for pattern in self.traits.derived if pattern not in compared]
        return [*derived, *self.traits.joined_texts, *self.traits.bookkeeping]

    @cached_property
    def following(self) -> set[KeyPath]:
        return self.list_named_paths(*self.following_patterns)

    @cached_property
    def following_anywhere(self) -> Coverage:
        """Also in the earlier version, where what the edit removed lies."""
        return Coverage(self.following_patterns)

    @cached_property
    def results(self) -> set[KeyPath]:
        return self.list_named_paths(*self.traits.results)

    @cached_property
    def workings(self) -> set[KeyPath]:
        if self.traits.workings:
            return self.list_named_paths(*self.traits.workings)
        # A reading that names only its results has their workings beside them, and an edit may shift those.
        containers = {trail[:-1] for trail in self.results}
        changed = (change.location.trail for change in self.subject.changes if change.kind == "changed")
        return {trail for trail in changed if trail[:-1] in containers} - self.results - self.following

    @cached_property
    def worked_anew(self) -> set[KeyPath]:
        """The containers of the edit's formulas. If the method is exempt, the result must be checked."""
        declared = self.workings if self.traits.workings else ()
        return {trail[:-1] for trail in declared if is_within(trail, self.subject.edited)}

    @cached_property
    def unordered(self) -> set[KeyPath]:
        return self.list_named_paths(*self.traits.unordered)

    @cached_property
    def nearness(self) -> dict[KeyPath, float]:
        return {trail: most for pattern, most in self.traits.near.items() for trail in self.list_named_paths(pattern)}

    @cached_property
    def saved_anew(self) -> set[KeyPath]:
        subject = self.subject
        trails = {change.after.trail for change in subject.saving if change.after and change.kind != "moved"}
        if self.is_stored:
            # What each save writes anew, such as a counter, differs from the re-save's too.
            rewritten = {change.after.trail for change in subject.resaving if change.after and change.kind != "moved"}
            again = (
                change for change in subject.changes if change.before and is_within(change.before.trail, rewritten)
            )
            trails |= {change.after.trail for change in again if change.after}
        return trails

    @cached_property
    def added_by_saving(self) -> list[Any]:
        """The members that a save with no edit adds. Each further save may add them again."""
        added = [change.location for change in self.subject.resaving if change.kind == "added"]
        return [location.value for location in added[:MAX_ADDED_BY_SAVING] if location.tag and self.is_stored]

    @cached_property
    def varying(self) -> set[KeyPath]:
        return {
            change.before.trail for change in self.subject.in_right_attempts if change.before and change.kind != "moved"
        }

    @cached_property
    def varying_fields(self) -> set[str]:
        """The fields of older records that a right attempt rewrites, and its notes on the properties of any."""
        changed = (
            change.before for change in self.subject.in_right_attempts if change.before and change.kind == "changed"
        )
        edited = self.subject.edited
        return {each.pattern for each in changed if each.noted_property or not is_within(each.trail, edited)}

    @cached_property
    def varying_lists(self) -> set[KeyPath]:
        return {change.within[0].trail for change in self.subject.in_right_attempts if change.kind == "moved"}

    @cached_property
    def shuffled_by_saving(self) -> set[tuple[str, ...]]:
        return {change.location.names[:-1] for change in self.subject.resaving if change.kind == "moved"}

    @cached_property
    def rebuilt_entries(self) -> set[str | None]:
        """The kinds of archive entry that come out otherwise from one save to the next."""
        changes = [*self.subject.resaving, *self.subject.in_right_attempts]
        return {classify_archive_entry(change.location) for change in changes if change.kind != "moved"} - {None}

    @cached_property
    def kept_by_some(self) -> set[tuple[KeyPath, str]]:
        """The fields that a right attempt has and the end lacks, each with its container."""
        added = (change for change in self.subject.in_right_attempts if change.kind == "added")
        return {(change.within[0].trail, change.location.pattern) for change in added if not change.location.is_record}

    @cached_property
    def writer_dependent(self) -> Coverage:
        return Coverage(self.traits.writer_dependent)

    @cached_property
    def side_effects(self) -> Coverage:
        return Coverage(pattern for template in self.traits.side_effects for pattern in template.patterns)

    @cached_property
    def harmless_changes(self) -> list[HarmlessChange]:
        """The changes that the reading declares harmless, without those that a chosen option forbids."""
        return [each for each in self.traits.harmless if not self.permissions.restricts_patterns(each.patterns)]

    def build_harmless_coverage(self, is_order: bool) -> Coverage:
        """Return the coverage of the harmless values or orders. It is empty unless a check compares their effect."""
        if not self.subject.judge.legibility_guards[self.subject.file]:
            return Coverage([])
        selected = [harmless for harmless in self.harmless_changes if harmless.is_order == is_order]
        return Coverage(pattern for harmless in selected if not harmless.is_addition for pattern in harmless.patterns)

    @cached_property
    def harmless_values(self) -> Coverage:
        return self.build_harmless_coverage(is_order=False)

    @cached_property
    def harmless_orders(self) -> Coverage:
        return self.build_harmless_coverage(is_order=True)

    def find_declared_reason(self, location: Location, is_new: bool) -> str | None:
        if not is_new and self.harmless_values.covers(location):
            return HARMLESS
        if not is_new and self.side_effects.covers(location) and not self.permissions.has_decision_on_value(location):
            return "the reading says that using the application changes it"
        if self.writer_dependent.covers(location):
            is_mentioned = is_new and (self.literals.states(location.value) or self.literals.states(location.key))
            return None if is_mentioned else "the reading says that it depends on the program that saves the file"
        return None

    def justify_by_evidence(self, location: Location, is_new: bool) -> str | None:
        trail = location.trail
        if is_within(trail, self.following) or location.key in self.traits.position_keys:
            return FOLLOWS
        if is_within(trail, self.results) and trail[:-1] not in self.worked_anew:
            return FOLLOWS
        is_working = is_new and is_within(trail, self.workings)
        if is_working and not self.literals.states(location.value) and not self.permissions.restricts_value(location):
            return "the task checks the result, and accepts any method, such as another formula, that gives it"
        if is_within(trail, self.saved_anew) or (location.is_member and location.value in self.added_by_saving):
            return RESAVE
        if is_within(trail, self.varying) or (self.is_stored and location.pattern in self.varying_fields):
            return RIGHT_ATTEMPTS
        if self.is_stored and classify_archive_entry(location) in self.rebuilt_entries:
            return "entries of its kind differ from one save to the next"
        return None

    def is_stated(self, location: Location) -> bool:
        """Return whether the prompt states the value of `location`. A very short value may be there by chance."""
        is_distinctive = location.is_leaf and len(str(location.value)) >= MIN_DISTINCTIVE_LENGTH
        return is_distinctive and self.literals.states(location.value)

    def justify_by_shape(self, location: Location, change: ValueChange | None, is_new: bool) -> str | None:
        is_the_change = change is not None and change.location is location
        before, after = change.values if change and is_the_change else (location.value, location.value)
        if kind := find_plugin_noise_reason(self.subject, location, before, after):
            return f"a plugin calls it {kind}"
        if self.subject.is_text:
            return "it looks like the time of a save" if self.shapes.is_restamped_line(before, after) else None
        if not is_new and location.is_leaf and self.shapes.is_own_path(location):
            return "it is a path that the application keeps for its own use"
        if self.shapes.is_stamp(location, is_new):
            return "it looks like the time of a save"
        if location.is_leaf and self.shapes.is_made_up_id(location, is_new):
            return "it looks like an id that the application made up"
        if self.is_stored and self.shapes.is_window_state(location) and not (is_new and self.is_stated(location)):
            return "it looks like the state of the window"
        is_in_a_new_record = change is not None and change.kind == "added" and change.location.is_record
        if is_in_a_new_record and location.is_leaf and self.shapes.is_default(location):
            return "the older records have the same value, and the prompt does not mention it"
        return None

    def justify_value(self, location: Location, change: ValueChange | None) -> str | None:
        is_new = change is not None or self.subject.before is None
        is_in_end = change is None or change.after is not None
        if is_in_end and (reason := self.justify_by_evidence(location, is_new)):
            return reason
        return self.find_declared_reason(location, is_new) or self.justify_by_shape(location, change, is_new)

    def justify_subtree(self, location: Location, change: ValueChange | None) -> str | None:
        """Return the justification for `location`. A container also has one if all its values do."""
        reason = self.justify_value(location, change)
        if reason or location.is_leaf:
            return reason
        if change and change.location is location and location.is_record:
            return None
        for leaf in location.leaves():
            if not (reason := self.justify_value(leaf, change)):
                return None
        return reason

    def justify_position(self, mutation: Mutation) -> str | None:
        member = mutation.location
        if member.trail in self.unordered:
            return "the reading says that nobody sees the order"
        is_recorded_move = mutation.change is not None and mutation.change.kind == "moved"
        if not is_recorded_move and self.harmless_orders.names(member):
            return HARMLESS
        if member.trail[:-1] in self.varying_lists:
            return RIGHT_ATTEMPTS
        if self.is_stored and member.names[:-1] in self.shuffled_by_saving:
            return RESAVE
        return self.justify_subtree(member, mutation.change)

    def find_justification(self, mutation: Mutation) -> str | None:
        location, change, step = mutation.location, mutation.change, mutation.steps[0]
        if step.action != "put" and is_blank(location.value) and not self.permissions.restricts_blank_lines:
            return "it is a blank line"
        if step.action == "drop" and location.is_array and not location.value:
            return "an empty list counts as a missing one"
        if mutation.is_move:
            return self.justify_position(mutation)
        if step.action == "put" and distance_between(location.value, step.value) <= self.nearness.get(
            location.trail, -1
        ):
            return "the reading says that it comes out a little different each time"
        if change and location.key in self.traits.position_keys and change.kind == "added":
            return None if self.literals.states(location.value) else FOLLOWS
        if change and change.kind == "removed":
            if (change.within[1].trail, location.pattern) in self.kept_by_some:
                return RIGHT_ATTEMPTS
            if self.following_anywhere.covers(location):
                return FOLLOWS
            if self.harmless_values.covers(location) and not self.list_named_paths(location.pattern):
                return HARMLESS
            if is_within(change.within[1].trail, self.saved_anew):
                return RESAVE
        return self.justify_subtree(location, change)
