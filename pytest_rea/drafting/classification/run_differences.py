"""The differences between a file's recorded end and its second run, and which of them only show what varies."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location, looks_generated
from pytest_rea.changes.noise import value_patterns
from pytest_rea.changes.noise.key_names import has_word, is_id_name, table
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange, find_changes_between
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.accidents import build_change_pattern
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.drafting.classification.heuristics import ODD_SECONDS, Finding
from pytest_rea.drafting.classification.ids import IdGroup
from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.values import as_decimal

# A time, a UUID, a number of 9 digits or more, or a word of 8 characters or more that mixes letters and digits.
GENERATED_TOKEN = re.compile(
    rf"{value_patterns.STAMP.pattern}|(?i:{value_patterns.UUID.pattern})|(?<![\d.])\d{{9,}}(?:\.\d+)?"
    r"|\b(?=[A-Za-z\d]*?(?:\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]))[A-Za-z\d]{8,200}\b",
    re.ASCII,
)
MAX_DIFFERENCES = 1000
MAX_TEXT_LENGTH = 5000
# A shorter value occurs in the typed text by chance.
MIN_TYPED_LENGTH = 2
# In an application's state, two different numbers this large are durations or sizes, and no choice in a dialog.
MIN_MEASUREMENT = 1000
# What a counter or a text holds before its first use.
INITIAL_VALUES = ("0", "")
LOG_TIME_WORDS = table("time timestamp")
# Another reason to take a value for generated. A difference between the runs then confirms it.
SUSPECT_REASONS = (ExemptionReason.MADE_UP, ExemptionReason.RESAVE)


def mask_generated_tokens(text: str) -> str:
    """Return `text` with `*` for each time, random id or long number."""
    return GENERATED_TOKEN.sub("*", text)


def is_in_text(value_text: str, typed_text: str) -> bool:
    """Return whether `typed_text` has `value_text` as a whole word or phrase."""
    if len(value_text) < MIN_TYPED_LENGTH or value_text not in typed_text:
        return False
    return re.search(rf"(?<!\w){re.escape(value_text)}(?!\w)", typed_text) is not None


def is_regenerated(old_value: Any, new_value: Any, field: str, typed_text: str) -> bool:
    """Return whether two values of `field` differ only in parts that an application generates, and nobody typed."""
    old_text, new_text = str(old_value), str(new_value)
    if max(len(old_text), len(new_text)) > MAX_TEXT_LENGTH:
        return False
    if is_in_text(old_text, typed_text):
        return False
    if is_id_name(field) and looks_generated(old_value) and looks_generated(new_value):
        return True
    if mask_generated_tokens(old_text) != mask_generated_tokens(new_text):
        return False
    for tokens in zip(GENERATED_TOKEN.finditer(old_text), GENERATED_TOKEN.finditer(new_text), strict=True):
        old_token, new_token = tokens[0][0], tokens[1][0]
        # People enter times to the minute.
        is_entered_time = value_patterns.is_stamp(old_token) and not ODD_SECONDS.search(f"{old_token} {new_token}")
        if old_token != new_token and (is_entered_time or old_token in typed_text):
            return False
    return True


def is_within(trail: KeyPath, trails: Collection[KeyPath]) -> bool:
    return any(trail[:depth] in trails for depth in range(len(trail) + 1))


@dataclass
class RunDifferences:
    """Compares `versions.end` with `replayed`, the same file in the second run."""

    versions: Versions
    replayed: Document
    # The options of every comparison, which exempt what the reading declares.
    options: dict[str, Any]
    # The text of the solution's `type` steps.
    typed_text: str
    # Whether the file is the application's state, and not a document.
    is_state: bool

    def compare_documents(self, before: Document, after: Document) -> list[ValueChange]:
        return find_changes_between(before, after, self.versions.hosts, **self.options)

    @cached_property
    def differences(self) -> list[ValueChange]:
        """The changes from the end to the second run."""
        return self.compare_documents(self.versions.end, self.replayed)

    def collect_written_trails(self, document: Document) -> set[KeyPath]:
        """Return the trails in `document` of the values that the seed lacks, or has otherwise."""
        if self.versions.seed is None:
            return {()}
        changes = self.compare_documents(self.versions.seed, document)
        return {change.after.trail for change in changes if change.after and change.kind != "moved"}

    @cached_property
    def recorded_trails(self) -> set[KeyPath]:
        return self.collect_written_trails(self.versions.end)

    @cached_property
    def replayed_trails(self) -> set[KeyPath]:
        return self.collect_written_trails(self.replayed)

    def is_written_by_both(self, difference: ValueChange) -> bool:
        """Return whether each run wrote its own value. A step that missed leaves the seed's value instead."""
        if difference.kind != "changed" or not difference.before or not difference.after:
            return False
        is_recorded = is_within(difference.before.trail, self.recorded_trails)
        return is_recorded and is_within(difference.after.trail, self.replayed_trails)

    def is_generated(self, difference: ValueChange) -> bool:
        """Return whether `difference` is between two times or two generated ids."""
        location = difference.location
        # The digest of an archive's entry stands for its content.
        if difference.kind != "changed" or not location.is_leaf or (location.parent and location.parent.is_entry):
            return False
        old_value, new_value = difference.values
        return is_regenerated(old_value, new_value, location.field, self.typed_text)

    def is_bookkeeping(self, difference: ValueChange) -> bool:
        """Return whether `difference` in an application's state is one that no click on a preference makes."""
        location = difference.location
        if difference.kind == "moved":
            return False
        if difference.kind == "changed":
            is_typed = is_in_text(str(difference.values[0]), self.typed_text)
            numbers = map(as_decimal, difference.values)
            are_measurements = all(number is not None and abs(number) >= MIN_MEASUREMENT for number in numbers)
            is_measured = are_measurements and not is_typed and self.is_written_by_both(difference)
            return is_measured or self.is_generated(difference)
        # One run lasted long enough to add it.
        texts = [str(leaf.value) for leaf in islice(location.leaves(), MAX_DIFFERENCES)]
        if any(is_in_text(text, self.typed_text) for text in texts):
            return False
        if self.is_log(location):
            return True
        return all(text in INITIAL_VALUES or mask_generated_tokens(text) == "*" for text in texts)

    def is_log(self, member: Location) -> bool:
        """Return whether `member` is in a log: each run added to its list, and it has a time and no other text."""
        if not member.is_member or member.is_leaf:
            return False
        leaves = list(islice(member.leaves(), MAX_DIFFERENCES))
        texts = [leaf.value for leaf in leaves if isinstance(leaf.value, str) and as_decimal(leaf.value) is None]
        if any(mask_generated_tokens(text) != "*" for text in texts):
            return False
        if any(is_in_text(str(leaf.value), self.typed_text) for leaf in leaves):
            return False
        list_trail = member.trail[:-1]
        return any(has_word(leaf.field, LOG_TIME_WORDS) for leaf in leaves) and all(
            any(trail[: len(list_trail)] == list_trail[: len(trail)] for trail in trails)
            for trails in (self.recorded_trails, self.replayed_trails)
        )

    def varies(self, difference: ValueChange, suspected: Coverage) -> bool:
        """Return whether `difference` shows what varies between runs, and not that a step missed."""
        if difference.before and self.is_written_by_both(difference):
            is_typed = is_in_text(str(difference.before.value), self.typed_text)
            if self.is_generated(difference) or (suspected.covers(difference.before) and not is_typed):
                return True
        return self.is_state and self.is_bookkeeping(difference)

    @cached_property
    def repeated_leaves(self) -> list[Location]:
        """The values that both runs wrote alike. The edit is among them."""
        differing_trails = {each.before.trail for each in self.differences if each.before and each.kind != "moved"}
        root = Location(self.versions.end.view)
        leaves = (leaf for trail in sorted(self.recorded_trails, key=str) for leaf in root.at(*trail).leaves())
        return list(islice((leaf for leaf in leaves if not is_within(leaf.trail, differing_trails)), MAX_DIFFERENCES))

    @cached_property
    def selectors(self) -> SelectorGenerator:
        """A generator of selectors that rely on no value that differs between the runs."""
        patterns = {each.location.pattern for each in self.differences if each.kind == "changed"}
        return SelectorGenerator(self.versions.end.traits, lambda leaf: leaf.pattern not in patterns, lambda _: False)

    def build_exemption(self, difference: ValueChange) -> Exemption:
        """Return an exemption for `difference` and its like, or for it alone if its like may be the user's data."""
        location = difference.before or difference.location
        exemption = Exemption("value", location.pattern, ExemptionReason.SECOND_RUN)
        if not location.is_member and not any(step.is_record for step in location.ancestors):
            return exemption
        if self.is_state and location.owner and self.is_log(location.owner):
            # A longer run has more entries.
            return exemption._replace(pattern=location.owner.pattern)
        is_new = self.versions.seed is None or is_within(location.trail[:-1], self.recorded_trails)
        covers_edit = any(map(Coverage([location.pattern]).covers, self.repeated_leaves))
        if self.is_state and (not covers_edit or difference.kind != "changed"):
            return exemption
        if is_new and not covers_edit:
            # What a new record was stamped with says nothing of the records that were there.
            return exemption._replace(in_the_rest=False)
        return exemption._replace(pattern=build_change_pattern(difference, self.selectors))

    def add_findings(self, findings: list[Finding], families: Iterable[IdGroup]) -> list[Finding]:
        """Return `findings` with one for each value that varies, whose reason any other for its pattern takes.

        Args:
            findings: What the rest of the evidence shows or suggests.
            families: The file's groups of ids, which must stay consistent with their references.
        """
        id_patterns = {pattern: each.id_pattern for each in families for pattern in (each.id_pattern, *each.references)}
        suspected_patterns = [each.exemption.pattern for each in findings if each.exemption.reason in SUSPECT_REASONS]
        suspected = Coverage([*suspected_patterns, *self.versions.end.traits.results])
        new_findings = []
        for difference in self.differences[:MAX_DIFFERENCES]:
            if not self.varies(difference, suspected):
                continue
            if id_pattern := id_patterns.get(difference.location.pattern):
                exemption = Exemption("id", id_pattern, ExemptionReason.SECOND_RUN, in_the_rest=False)
            else:
                exemption = self.build_exemption(difference)
            new_findings.append(Finding(exemption, difference.before, is_evident=True))
        keys = {(each.exemption.kind, each.exemption.pattern) for each in new_findings}
        for finding in findings:
            exemption = finding.exemption
            if (exemption.kind, exemption.pattern) in keys:
                finding = finding._replace(exemption=exemption._replace(reason=ExemptionReason.SECOND_RUN))
                finding = finding._replace(is_evident=True)
            new_findings.append(finding)
        return new_findings
