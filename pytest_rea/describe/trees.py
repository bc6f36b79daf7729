"""The suggestions for a tree's changes, best first, and the notes on what they leave out."""

from collections.abc import Iterator
from typing import Any

from pytest_rea.describe import spec_names
from pytest_rea.describe.additions import Additions
from pytest_rea.describe.elements import MAX_TEXT_LENGTH, is_record
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.notes import Note, file_note
from pytest_rea.describe.suggestions import Suggestion, value_absent, value_equals
from pytest_rea.describe.text_checks import TextChecks, is_run
from pytest_rea.describe.tree_changes import SpecChange
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import CONTAINERS

# Elements that were added or removed whole come after the text checks, and then the other values.
ORDER = {"changed": 1, "moved": 2, "added": 2, "removed": 3}


def old_name_is_gone(field: SpecLocation) -> Iterator[Suggestion]:
    """For an identifier that changed."""
    member = field.outer
    if member and member.same_tag and field.name in spec_names.IDENTIFIERS and isinstance(field.before, str):
        start = f"[name={member.name}][@" if member.is_an_element else "["
        yield value_absent(member.pointer_ending(f"{start}{field.name}={field.before}]"))


def removal_checks(removed: SpecLocation) -> Iterator[Suggestion]:
    if removed.selector or removed.kind != "member" or not (array := removed.outer):
        yield value_absent(removed.pointer_ending(removed.selector.text if removed.selector else removed.key))
        return
    # Another member may stand at its index now. The shorter array and its shifted members show the removal.
    yield value_absent(removed.pointer_ending(len(array.after)))
    for follower in array.after[removed.position : removed.position + 1]:
        if not isinstance(follower, CONTAINERS):
            yield from value_equals(SpecLocation(array, "key", str(removed.position), removed.before, follower))


def emptied_file_checks(before: Any) -> list[Suggestion]:
    """No check may point at a whole file, but what it held is gone."""
    if isinstance(before, dict):
        return [value_absent(spell_pointer([key])) for key in before]
    return [value_absent("/0")] if holds_members(before) else []


class TreeSuggestions:
    def __init__(self, file: str, changes: list[SpecChange]) -> None:
        self.file = file
        content = [change for change in changes if not change.noise]
        self.is_all_noise = bool(changes) and not content
        self.changes = content or [change for change in changes if change.noise != "timestamp"]
        self.texts = TextChecks(self.changes, [change for change in changes if change.noise] if content else [])
        self.additions = Additions(file)

    def __iter__(self) -> Iterator[Suggestion]:
        yield from self.texts
        for change in sorted(
            self.changes, key=lambda change: 0 if change.location.is_an_element else ORDER[change.kind]
        ):
            yield from self.suggestions_for(change)

    def suggestions_for(self, change: SpecChange) -> Iterator[Suggestion]:
        location, covered = change.location, change in self.texts.covered
        if location.is_an_element and change.kind == "added" and not (covered and is_run(location)):
            if not location.by_position:
                yield from self.additions.named_element(location, has_text_check=covered)
            elif not is_run(location) and is_record(location.after):
                yield from self.additions.unnamed_record(location)
        elif not (covered or location.by_position or location.is_digest or change.is_unnamed_move):
            yield from self.value_checks(change)

    def value_checks(self, change: SpecChange) -> Iterator[Suggestion]:
        location, outer, after = change.location, change.location.outer, change.location.after
        if location.kind == "text":
            # Where the whole text is as it was, runs were only split or joined.
            if after is not ABSENT and outer and self.texts.is_changed(outer):
                yield from value_equals(location)
        elif outer is None and change.kind == "changed" and not holds_members(after):
            yield from emptied_file_checks(location.before)
        elif change.kind == "removed":
            yield from removal_checks(location)
        elif change.kind == "moved":
            yield from self.additions.through_members(SpecLocation(outer, "key", str(location.key), ABSENT, after))
        elif change.kind == "changed" and not isinstance(after, CONTAINERS):
            yield from value_equals(location)
            if not change.noise:
                yield from old_name_is_gone(location)
        else:
            # An object or an array that replaced something of another type is as new as one that was added.
            added = SpecLocation(outer, location.kind, location.name, ABSENT, after, location.places)
            yield from self.additions.through_members(added)

    def notes(self) -> Iterator[Note]:
        content = [] if self.is_all_noise else self.changes
        locations = [change.location for change in content]
        if content and all(change.is_unnamed_move for change in content):
            yield file_note("order_only", self.file, elements=[moved.name for moved in locations if moved.name])
        elif content and (unnamed := self.list_unnamed_tags()):
            yield file_note("by_position", self.file, elements=unnamed)
        values = [location.pointer for location in locations if location.kind != "text" and is_too_long(location.after)]
        if pointers := [*self.texts.too_long.values(), *values]:
            yield file_note("long_text", self.file, pointers=pointers)
        if content and all(location.is_digest for location in locations):
            names = ", ".join(str(digest.entry_name) for digest in locations[:3])
            yield file_note("unreadable_view", self.file, f"only entries that no pointer reaches into changed: {names}")

    def list_unnamed_tags(self) -> list[str]:
        tags: dict[str, None] = {}
        for change in self.changes:
            # To search for a selector is slow, so it is avoided for a tag that is listed already.
            if not any(get_tag(step) not in tags and step.is_unnamed for step in change.location.outwards()):
                continue
            steps = [step for step in change.location.outwards() if step.is_unnamed]
            is_shown_in_its_paragraph = change in self.texts.covered and all(map(is_run, steps))
            if not is_shown_in_its_paragraph:
                tags |= dict.fromkeys(map(get_tag, steps))
        return list(tags)


def get_tag(location: SpecLocation) -> str:
    """Return the tag of an element, or for a member of an array the key that the array is under."""
    return location.name or "".join(location.tags[-1:])


def holds_members(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def is_too_long(value: Any) -> bool:
    return isinstance(value, str) and len(value) > MAX_TEXT_LENGTH
