"""What an application writes of its own accord, told by its shape and by where the recording changed it."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import islice
from typing import Any

from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.changes.change import Change
from pytest_rea.changes.locations import ENTRY_DEPTH, Location, looks_generated
from pytest_rea.decisions.literals import MAX_VALUE_LENGTH, NAME_WORD
from pytest_rea.grading.values import TIMESTAMP, as_decimal
from pytest_rea.hooks import plugin_manager

UUID = re.compile(r"(?:urn:uuid:)?\{?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.I)
TIME = re.compile(rf"{TIMESTAMP.pattern}|\d{{8}}T\d{{6}}Z?|[1-3]\d{{9}}(?:\d{{3}}){{0,3}}(?:\.\d+)?")
DAY = re.compile(r"\d{4}-\d\d-\d\d")
ID_WORDS = {"id", "xid", "uid", "uuid", "guid", "key"}
STAMP_WORDS = {"created", "creation", "modified", "modification", "updated", "saved", "lastsave", "changed"}
STAMP_WORDS |= {"cdate", "mdate", "ctime", "mtime", "ts", "stamp", "timestamp", "dtstamp", "change", "entered"}
WINDOW_WORDS = {"window", "geometry", "zoom", "scroll", "cursor", "caret", "selection", "viewport", "namedview"}
WINDOW_WORDS |= {"recent", "sidebar", "splitter", "thumbnail", "thumbnails", "camera", "preview"}
# In a document, these are as likely to be about something on the page.
SETTINGS_WINDOW_WORDS = WINDOW_WORDS | {"position", "current", "last", "width", "height", "maximized", "dialog"}
# A stamp may be an element with a few parts.
MAX_PARTS_PER_STAMP, MAX_TIMESTAMP_PART_DEPTH = 10, 5


def find_plugin_noise_reason(subject: AuditedFile, location: Location, before: Any, after: Any) -> str | None:
    """Return the result of third-party `rea_noise` hooks. The built-in rules are not called."""
    manager = plugin_manager()
    rules = manager.hook.rea_noise.get_hookimpls()
    built_in = [rule.plugin for rule in rules if rule.plugin_name.startswith("pytest_rea.")]
    if len(built_in) == len(rules):
        return None
    entry = location.entry.value if location.entry else {}
    name = None if location.is_member or location.tag else str(location.key)
    way = location.ancestors[ENTRY_DEPTH if entry else 0 : -1 if name else None]
    named = [step for step in way if step.tag or (step.parent and step.names != step.parent.names)]
    change = Change(
        subject.file,
        entry.get("format") or subject.case.end[subject.file]["format"],
        tuple(step.tag or str(step.key) for step in named),
        name,
        before,
        after,
        tuple(step.property_name[1] for step in location.ancestors if step.property_name),
        entry.get("name"),
    )
    kind: str | None = manager.subset_hook_caller("rea_noise", built_in)(change=change)
    return kind


def split_name(name: str) -> list[str]:
    """Return the lowercase words of a field name: `CursorPositionX` gives cursor, position and x."""
    return [word.lower() for word in NAME_WORD.findall(name[:MAX_VALUE_LENGTH])]


def is_id_name(name: str) -> bool:
    return not ID_WORDS.isdisjoint(split_name(name)[-1:])


def is_stamp_name(name: str) -> bool:
    """Return whether `name` denotes a timestamp, ignoring a namespace prefix as in `ts:date`."""
    return not STAMP_WORDS.isdisjoint(split_name(name.rpartition(":")[2]))


def contains_timestamp(location: Location) -> bool:
    parts = list(islice(location.leaves(), MAX_PARTS_PER_STAMP + 1))
    if len(parts) > MAX_PARTS_PER_STAMP:
        return False
    return any(TIME.fullmatch(str(p.value)) or DAY.fullmatch(str(p.value)) or p.field == "year" for p in parts)


class GeneratedValues:
    def __init__(self, subject: AuditedFile) -> None:
        self.subject = subject
        self.literals = subject.judge.literals
        roles = subject.case.capture.roles
        self.is_own_file = roles.get(subject.file) == "application_state" or subject.file.startswith(".")

    @cached_property
    def earlier(self) -> defaultdict[str, Counter[str]]:
        """The values that each field had before the edit, by its pattern. Those of all ids are under "ids"."""
        values: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for leaf in Location(self.subject.before.view).leaves() if self.subject.before else ():
            values[leaf.pattern][str(leaf.value)] += 1
            if is_id_name(leaf.field):
                values["ids"][str(leaf.value)] += 1
        return values

    @cached_property
    def seen_to_change(self) -> set[tuple[str, ...]]:
        """The names on the way to each value that changed, and each start of those."""
        changes = [*self.subject.changes, *self.subject.resaving, *self.subject.in_right_attempts]
        ways = {inner.names for change in changes if change.kind != "moved" for inner in change.location.walk()}
        return {names[: depth + 1] for names in ways for depth in range(len(names))}

    def is_stamp(self, location: Location, is_new: bool) -> bool:
        if location.pattern in self.subject.traits.creation_times:
            # A message that was moved from another file keeps its date.
            return is_new and location.value not in self.subject.judge.text_sources.seed_texts
        if not any(map(is_stamp_name, location.names[-2:])):
            return False
        if self.literals.states(location.value) or self.literals.states_date(location.value):
            return False
        for outer in location.ancestors[-MAX_TIMESTAMP_PART_DEPTH:]:
            if outer.names and is_stamp_name(outer.names[-1]) and contains_timestamp(outer):
                return is_new or self.is_own_file or outer.names in self.seen_to_change
        return False

    def is_restamped_line(self, before: Any, after: Any) -> bool:
        """Return whether two lines differ only in a time that the prompt does not state."""
        if not isinstance(before, str) or not isinstance(after, str) or self.literals.states_date(after):
            return False
        stamp = TIMESTAMP.search(after)
        has_seconds = stamp is not None and stamp[0].count(":") > 1
        return has_seconds and before != after and TIMESTAMP.sub("", before) == TIMESTAMP.sub("", after)

    def is_own_path(self, leaf: Location) -> bool:
        """Return whether `leaf` is a path in the recording's home, in one of the application's own files."""
        home = self.subject.case.capture.host.home
        return bool(self.is_own_file and home and str(leaf.value).startswith(f"{home}/"))

    def is_made_up_id(self, leaf: Location, is_new: bool) -> bool:
        is_numbered = not self.subject.traits.is_all_content and is_id_name(leaf.field) and looks_generated(leaf.value)
        if not (is_numbered or UUID.fullmatch(str(leaf.value))) or self.literals.states(leaf.value):
            return False
        if not is_new:
            return leaf.pattern in self.renumbered or (is_numbered and self.is_unreferenced(leaf))
        # The id of something that was there before says which thing is meant, unless it is this record's own.
        return (is_numbered and len(split_name(leaf.field)) == 1) or str(leaf.value) not in self.earlier["ids"]

    def is_unreferenced(self, leaf: Location) -> bool:
        """Return whether `leaf` is a record's own id, which the edit left alone and no other value refers to."""
        return leaf.field == "id" and self.value_counts[str(leaf.value)] == 1

    @cached_property
    def value_counts(self) -> Counter[str]:
        return Counter(str(leaf.value) for leaf in self.subject.top.leaves())

    @cached_property
    def renumbered(self) -> set[str]:
        changes = [*self.subject.changes, *self.subject.resaving]
        return {change.location.pattern for change in changes if change.kind == "changed"}

    def is_window_state(self, location: Location) -> bool:
        hinting = SETTINGS_WINDOW_WORDS if self.is_own_file else WINDOW_WORDS
        for depth, name in enumerate(location.names):
            is_hinted = " " not in name and hinting.intersection(split_name(name)).difference(self.literals.words)
            if is_hinted and (self.is_own_file or location.names[: depth + 1] in self.seen_to_change):
                return True
        return False

    def is_stated(self, value: Any) -> bool:
        """Return whether the prompt has the number `value`, or the text `value` in the same letter case."""
        return self.literals.states(value) if as_decimal(value) is not None else self.literals.states_verbatim(value)

    def is_default(self, leaf: Location) -> bool:
        """Return whether older records share `leaf`, a value of a new record. Nearly all must share a number."""
        if self.is_stated(leaf.value) or self.literals.states(" ".join(split_name(leaf.field))):
            return False
        earlier = self.earlier[leaf.pattern]
        count = earlier[str(leaf.value)]
        if isinstance(leaf.value, str) and not looks_generated(leaf.value) and as_decimal(leaf.value) is None:
            return count * 2 > earlier.total()
        return count > 0 and count * 4 >= earlier.total() * 3
