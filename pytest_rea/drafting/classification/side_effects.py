"""Sorts the findings about one file into evident exemptions and guesses, and has the guesses answered."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_rea.changes.descriptions import describe_effect, describe_value
from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise import value_patterns
from pytest_rea.changes.noise.key_names import words
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.decisions.discovery.stored.kept_parts import get_literal, list_kept_names
from pytest_rea.decisions.discovery.stored.side_effects import (
    Guess,
    build_side_effects_decision,
    list_declared_guesses,
    merge_guesses,
)
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.decisions.literals import ISO_DATE, MIN_DISTINCTIVE_LENGTH
from pytest_rea.decisions.questions import Choice, Part
from pytest_rea.drafting.choices import Chooser
from pytest_rea.drafting.classification.heuristics import Finding
from pytest_rea.drafting.classification.run_differences import RunDifferences, mask_generated_tokens
from pytest_rea.drafting.classification.service_records import is_chosen_id, is_generated
from pytest_rea.drafting.classification.stored_evidence import StoredEvidence
from pytest_rea.drafting.classification.text_runs import build_runs_option
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.values import as_decimal

MARKUP_NAME = "inline-markup"
VALUE_LENGTH = 40
# A time to the minute, with its date.
MINUTE = re.compile(r"\d{4}-\d\d-\d\d[T ](\d\d):(\d\d)")
# A capitalised or non-ASCII word, or a text with two adjacent words that is no path. An identifier is neither.
DISPLAY_TEXT = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]+[.:!?]*|[^/]{0,200}[^\W\d_]{2} [^\W\d_]{2}[^/]*")


def narrow_findings(findings: list[Finding], pattern: str) -> Iterator[Finding]:
    """Yield `findings` so that none exempts all of `pattern`, a container that also holds a part of the edit."""
    for finding in findings:
        if finding.exemption.pattern != pattern or finding.exemption.kind != "value":
            yield finding
        elif finding.location and finding.location.is_leaf:
            yield finding._replace(exemption=finding.exemption._replace(pattern=finding.location.pattern))


@dataclass
class SideEffects:
    versions: Versions
    # None for a reading that is all content.
    evidence: StoredEvidence | None
    chooser: Chooser
    # The comparison of the end with the second run, if there is one.
    run_differences: RunDifferences | None = None

    @cached_property
    def changes_by_trail(self) -> dict[KeyPath, ValueChange]:
        return {change.location.trail: change for change in self.evidence.changes} if self.evidence else {}

    def find_change(self, location: Location) -> ValueChange | None:
        """Return the recorded change that is at `location` or contains it."""
        trails = (location.trail[:depth] for depth in range(len(location.trail), -1, -1))
        return next((self.changes_by_trail[trail] for trail in trails if trail in self.changes_by_trail), None)

    @cached_property
    def findings(self) -> list[Finding]:
        """Those of the evidence, and a guess for each other recorded change that one of their patterns covers."""
        findings = list(self.evidence.list_findings()) if self.evidence else []
        findings = [each for each in findings if not is_chosen_id(self.versions.file, each.location)]
        if self.run_differences:
            findings = self.run_differences.add_findings(findings, self.evidence.families if self.evidence else [])
        for index, each in enumerate(findings):
            # A size or a list of files is evidently the application's own only if the edit did not change it.
            if each.exemption.reason is ExemptionReason.OWN_STATE and each.location and self.find_change(each.location):
                findings[index] = each._replace(is_evident=False)
            if each.location and is_generated(self.versions.file, each.location.field, each.location.value):
                findings[index] = each._replace(is_evident=True)
        evident_trails = {each.location.trail for each in findings if each.is_evident and each.location}
        findings = [
            each._replace(is_evident=True) if each.location and each.location.trail in evident_trails else each
            for each in findings
        ]
        explained_trails = {each.location.trail for each in findings if each.location}
        exemptions = {each.exemption.pattern: each.exemption for each in findings if each.exemption.kind == "value"}
        for trail, change in self.changes_by_trail.items():
            location = change.location
            if trail in explained_trails or not location.is_leaf or change.kind == "moved":
                continue
            if location.entry and location.entry.trail in explained_trails:
                continue
            for step in location.ancestors:
                if step is not location and step.pattern in exemptions:
                    findings = list(narrow_findings(findings, step.pattern))
                    del exemptions[step.pattern]
                for pattern in exemptions.keys() & (step.pattern, f"{step.pattern}/attributes/*"):
                    is_resaved = self.evidence is not None and location.pattern in self.evidence.resaved_patterns
                    findings.append(Finding(exemptions[pattern], location, is_resaved and step is not location))
        return findings

    def build_part(self, finding: Finding) -> Part:
        """Return the part for `finding`, with what a prompt that asks for its value would have."""
        location, reason = finding.location, finding.exemption.reason
        part = Part(build_slug(finding.name or (location and location.field)), finding.aspects)
        if location is None or self.evidence is None:
            return part
        if location.is_entry:
            return part._replace(literals=[finding.name])
        is_changed = self.find_change(location) is not None
        text = str(location.value) if location.is_leaf and is_changed else ""
        if reason is ExemptionReason.MADE_UP:
            is_distinctive = len(text) > (1 if finding.exemption.kind == "id" else MIN_DISTINCTIVE_LENGTH)
            is_dated = ISO_DATE.search(text) and self.chooser.suggester.literals.states_date(text)
            return part._replace(literals=[text] * is_distinctive, is_default=bool(is_dated))
        around = self.evidence.heuristics.find_view_state_ancestor(location)
        field_names = [location.field, *([around.field] if around else [])]
        literals = [self.evidence.heuristics.get_path_name(location)] if text else []
        if text and (as_decimal(text) is not None or not around) and reason is not ExemptionReason.OWN_STATE:
            literals.append(get_literal(location))
        # In a document, a text of a record is content, whatever the element around the records is called.
        is_in_record = around is not None and any(step.is_record for step in location.ancestors[len(around.trail) :])
        is_edited_text = location.trail in self.changes_by_trail and isinstance(get_literal(location), str)
        # So is a text for people, whatever its key is called.
        is_text_content = is_in_record or DISPLAY_TEXT.fullmatch(text) is not None
        is_edited_text = is_edited_text or (bool(text) and not is_in_record)
        is_content = is_text_content and is_edited_text and not self.versions.is_own and location.entry is None
        return part._replace(literals=literals, field_names=field_names, quotable_texts=[text], is_default=is_content)

    def describe_finding(self, finding: Finding) -> str:
        location, traits = finding.location, self.versions.end.traits
        if finding.exemption.kind == "order":
            return "saving reorders them too"
        if finding.exemption.kind == "id":
            return "assigned by the application" + (f", such as {location.value}" if location else "")
        if location and location.is_entry:
            return "a part of the file"
        if location is None or (change := self.find_change(location)) is None:
            return ""
        if change.location.trail == location.trail:
            return describe_effect(change, traits, VALUE_LENGTH)
        return f"{change.kind} {describe_value(location, traits, VALUE_LENGTH)}"

    @cached_property
    def guesses(self) -> list[Guess]:
        findings_by_pattern = defaultdict(list)
        for finding in self.findings:
            findings_by_pattern[finding.exemption.pattern].append(finding)
        guesses = list(list_declared_guesses(self.versions))
        for findings in findings_by_pattern.values():
            # The name of a time or a counter is no reason to require it.
            if any(each.exemption.reason is ExemptionReason.MADE_UP for each in findings):
                findings[:] = [each for each in findings if each.exemption.reason is not ExemptionReason.OWN_STATE]
            described = [(each, self.describe_finding(each)) for each in findings if not each.is_evident]
            if any(each.is_evident for each in findings):
                described = [(each, description) for each, description in described if description]
            guesses += [Guess(self.build_part(each), [each.exemption], text) for each, text in described]
        if self.evidence and (tags := self.evidence.new_markup_tags):
            description = f"the elements {', '.join(tags)} inside the edited text"
            guesses.append(Guess(Part(MARKUP_NAME, field_names=tags), [], description))
        return merge_guesses(guesses)

    @cached_property
    def exemptions(self) -> list[Exemption]:
        """All that may be a side effect, whatever the answer is."""
        return list(dict.fromkeys(finding.exemption for finding in self.findings))

    @cached_property
    def choices(self) -> list[Choice]:
        """The choice about the guesses. A file that the edit did not change has none, and all of them are exempt."""
        is_edited = bool(self.changes_by_trail) or any(guess.description for guess in self.guesses)
        if not self.guesses or (self.evidence and not is_edited):
            return []
        return [self.chooser.choose_option(build_side_effects_decision(self.versions.file, self.guesses))]

    def is_stated(self, leaf: Location, reason: ExemptionReason) -> bool:
        """Return whether the prompt has the value of `leaf`, or every word of the name of a plain one."""
        literals, text = self.chooser.suggester.literals, str(leaf.value)
        if minute := MINUTE.search(text):
            return literals.states_date(text) and f"{int(minute[1])}:{minute[2]}" in literals.text
        is_observed = reason in (ExemptionReason.RESAVE, ExemptionReason.SECOND_RUN)
        if len(text) > (1 if is_observed else MIN_DISTINCTIVE_LENGTH) and literals.states(text):
            return True
        # No request can ask for a generated value by its name alone.
        is_regenerated = reason is ExemptionReason.SECOND_RUN and mask_generated_tokens(text) != text
        is_plain = reason is not ExemptionReason.MADE_UP and not is_regenerated and not value_patterns.holds_stamp(text)
        return is_plain and bool(leaf.field) and set(words(leaf.field)) <= set(literals.words)

    def list_stated_patterns(self) -> Iterator[str]:
        """Yield the patterns of the evident findings that are compared all the same, since the prompt has them."""
        for exemption, location, is_evident, *_ in self.findings:
            is_leaf = location is not None and location.is_leaf and exemption.reason is not ExemptionReason.PLUGIN
            is_observed = exemption.reason in (ExemptionReason.RESAVE, ExemptionReason.SECOND_RUN)
            is_renumbered = exemption.kind == "id" and is_observed
            if location and is_evident and is_leaf and not is_renumbered and self.is_stated(location, exemption.reason):
                yield exemption.pattern

    @cached_property
    def stated_patterns(self) -> set[str]:
        return set(self.list_stated_patterns())

    @cached_property
    def splittable_patterns(self) -> list[str]:
        """The paragraphs whose text any plain inline element may split."""
        if self.evidence is None:
            return []
        if self.evidence.new_markup_tags and list_kept_names(self.choices[0].option, [MARKUP_NAME]):
            return []
        return self.evidence.splittable_patterns

    @cached_property
    def runs_option(self) -> list[str]:
        paragraphs = list(self.evidence.paragraphs.values()) if self.evidence else []
        return build_runs_option(paragraphs, self.splittable_patterns)
