"""One file in one reading: its end, and how the other recorded states differ from that."""

from collections.abc import Iterable
from functools import cached_property

from pytest_rea.audit.grader import MutationGrader
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange, find_changes_between
from pytest_rea.grading.diff.comparisons import has_same_bytes, readable_document
from pytest_rea.grading.documents import Document, open_document
from pytest_rea.grading.evaluate import compares_with_the_capture, simple_checks
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.messages.location_text import where_is
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.reading_keys import get_reading_fields, get_reading_key, get_reading_name
from pytest_rea.grading.values import ARRAYS, OBJECTS
from pytest_rea.grading.verdicts import Check, Failure, State
from pytest_rea.readings import get_readings

BLIND_KINDS = ("file_present", "file_absent")


def is_within(trail: KeyPath, trails: set[KeyPath]) -> bool:
    return bool(trails) and any(trail[:depth] in trails for depth in range(len(trail) + 1))


def get_end_key_path(change: ValueChange) -> KeyPath:
    """Return the key path of `change` in the end. For a removed list member, that is the path of its list."""
    if change.after:
        return change.after.trail
    container, key = change.within[1].trail, change.location.key
    return (*container, key) if isinstance(key, str) else container


def reads_derived_reading(check: Check) -> bool:
    """Return whether `check` uses a derived reading, which is mutated only through its source reading."""
    return "reading" in check and get_readings()[check["reading"]].is_derived


def list_file_checks(judge: MutationGrader, file: str) -> list[Check]:
    """Return the checks that read the content of `file`, each as it applies to that file."""
    checks: list[Check] = []
    for check in judge.readers[file]:
        if check["kind"] == "any_of":
            # A part need not pass, so only its reading counts, and not what it compares.
            parts = [part for part in simple_checks(check) if part.get("file") == file]
            parts = [part for part in parts if part["kind"] not in BLIND_KINDS and not reads_derived_reading(part)]
            checks += [{"kind": "count", "file": file} | get_reading_fields(get_reading_key(part)) for part in parts]
        elif "folder" in check:
            checks.append({"kind": check["kind"], "file": file, "reading": judge.case.end[file].strict_reading})
        elif file in check.get("also", ()):
            checks.append({"kind": check["kind"], "file": file, "ignore": check.get("ignore", ())})
        elif check["kind"] not in BLIND_KINDS and not reads_derived_reading(check):
            checks.append(check)
    return checks


def list_drafted_readings(judge: MutationGrader, file: str) -> set[str | None]:
    """Return the readings in which the draft compares `file`, and so those that its options' patterns are for."""
    checks = [check for check in judge.decisions.checks if check["kind"] in ("matches_end", "unchanged")]
    checks = [check for check in checks if check.get("end_file", check.get("file")) == file]
    return {get_reading_key(check) for check in checks if not reads_derived_reading(check)}


def list_used_readings(judge: MutationGrader, file: str) -> list[str | None]:
    """Return the readings of `file` in use. The first is mutated: the best that is compared, or else the best."""
    checks, entry = list_file_checks(judge, file), judge.case.end[file]
    compared = {get_reading_key(check) for check in checks if compares_with_the_capture(check)}
    used = {get_reading_key(check) for check in checks}
    if not used or (not compared and used == {None} and entry["format"] in ("zip", "sqlite", "xml")):
        # Nobody could read a list of what is unchecked in such a file as it is stored.
        used.add(entry.best_reading)
    ranked: list[str | None] = []
    for name in get_readings():
        ranked += sorted(key for key in used if key and get_reading_name(key) == name)
    if None in used:
        ranked.append(None)
    return sorted(ranked, key=lambda reading: reading not in compared)


class AuditedFile:
    def __init__(self, judge: MutationGrader, file: str, reading: str | None, end: Document) -> None:
        self.judge = judge
        self.case = judge.case
        self.file = file
        self.reading = reading
        self.end = end
        self.traits = end.traits
        self.top = Location(end.view)
        self.checks = [check for check in list_file_checks(judge, file) if get_reading_key(check) == reading]
        self.seed_file = next((c["seed_file"] for c in list_file_checks(judge, file) if "seed_file" in c), file)
        self.is_text = end.format == "text"
        self.permissions = judge.build_permissions(file)

    def read_version(self, state: State, file: str) -> Document | None:
        if file in state and has_same_bytes(state[file], self.case.end[self.file]):
            return self.end
        return readable_document(state, file, self.reading, self.end.format)

    def compute_changes(self, before: Document | None, after: Document | None, *hosts: Host) -> list[ValueChange]:
        if before is None or after is None or before is after:
            return []
        hosts = (self.case.capture.host, *hosts)
        return find_changes_between(before, after, hosts, unordered=self.traits.unordered)

    @cached_property
    def seed(self) -> Document | None:
        return self.read_version(self.case.seed, self.seed_file)

    @cached_property
    def resaved(self) -> Document | None:
        return self.read_version(self.judge.resaved, self.seed_file)

    @cached_property
    def before(self) -> Document | None:
        """What the person started from. None for a new file."""
        return self.end if self.seed is self.end else self.resaved or self.seed

    @cached_property
    def changes(self) -> list[ValueChange]:
        return self.compute_changes(self.before, self.end)

    @cached_property
    def edited(self) -> set[KeyPath]:
        """Where the end has something new."""
        if self.before is None:
            return {()}
        return {change.location.trail for change in self.changes if change.kind in ("added", "changed")}

    @cached_property
    def saving(self) -> list[ValueChange]:
        """How the end differs from the seed where the person changed nothing."""
        if not self.resaved or not self.resaving:
            return []
        touched = set(map(get_end_key_path, self.changes))
        ways = {trail[:depth] for trail in touched for depth in range(len(trail) + 1)}
        changes = self.compute_changes(self.seed, self.end)
        trails = map(get_end_key_path, changes)
        return [f for f, at in zip(changes, trails, strict=True) if at not in ways and not is_within(at, self.edited)]

    @cached_property
    def resaving(self) -> list[ValueChange]:
        return self.compute_changes(self.seed, self.resaved)

    @cached_property
    def in_right_attempts(self) -> list[ValueChange]:
        """From the end to each right attempt."""
        versions = [(self.read_version(state, self.file), host) for state, host in self.judge.right_attempts]
        return [change for version, host in versions for change in self.compute_changes(self.end, version, host)]

    @cached_property
    def size(self) -> int:
        """How many values the end holds, to which the cost of a grading is in proportion."""
        count, pending = 0, [self.end.view]
        while pending:
            value = pending.pop()
            count += 1
            if isinstance(value, ARRAYS):
                pending += value
            elif isinstance(value, OBJECTS):
                pending += value.values()
        return count

    def format_location(self, location: Location) -> str:
        return where_is(location.ancestors, self.traits)


def open_subject(judge: MutationGrader, file: str, reading: str | None) -> AuditedFile | None:
    """Open `file` in `reading`, or return None if its view is missing or truncated."""
    try:
        end = open_document(judge.case.end, file, reading)
    except Failure:
        return None
    return AuditedFile(judge, file, reading, end) if end and not end.cut else None


def open_subjects(judge: MutationGrader, file: str, readings: Iterable[str | None]) -> list[AuditedFile]:
    return [subject for reading in readings if (subject := open_subject(judge, file, reading))]
