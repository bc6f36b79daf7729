"""Builds the checks and the guard of one document. A check covers each required value that the guard exempts."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from posixpath import basename, splitext
from typing import Any

from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.decisions.questions import Option
from pytest_rea.drafting.checks.line_checks import build_line_checks
from pytest_rea.drafting.checks.literal_checks import (
    LiteralChecks,
    NotLiteral,
    build_literal_checks,
    build_renamed_order_checks,
    list_name_keys,
)
from pytest_rea.drafting.checks.scopes import MAX_EDITS, Scope, build_limited_scopes, build_target, split_scope
from pytest_rea.drafting.classification.comparison_options import build_comparison_options
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.drafting.classification.exemption_options import may_overlap
from pytest_rea.grading.messages.location_text import where_is
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.reading_keys import get_reading_fields
from pytest_rea.tasks.capture_validation import value_refusals
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.check_proof import proven

Fields = dict[str, Any]
OPTION_ORDER = ("except", "except_lines", "ignore", "unordered", "ids")


class DocumentDraft:
    def __init__(self, case: Case, classification: DocumentClassification) -> None:
        self.case = case
        self.classification = classification
        self.versions = classification.versions
        self.reading_name = get_reading_fields(self.versions.reading).get("reading")
        self.stem = splitext(basename(self.versions.file))[0]

    @cached_property
    def guarded_id_options(self) -> list[Any]:
        """The guard's option `ids`, which has an entry for each family whose references it follows."""
        return list(build_comparison_options(self.classification, in_the_edit=False).get("ids", ()))

    def describe_scope(self, scope: Scope) -> str:
        traits, depth = self.versions.end.traits, len(scope.segments)
        ends = (scope.targets[0], scope.targets[-1])
        first, last = (where_is(target.change.location.ancestors[:depth], traits) for target in ends)
        where = first if first == last else f"{first} to {last}"
        return where if len(scope.targets) == 1 else f"{where} ({len(scope.targets)} changes)"

    def list_scope_patterns(self, scope: Scope) -> list[str]:
        """Return one pattern for `scope`, or one for each target if saving alone changes like values elsewhere."""
        selectors, resave_changes = self.classification.selectors, self.classification.resave_changes
        if len(scope.targets) <= MAX_EDITS and any(each.location.segments == scope.segments for each in resave_changes):
            return list(dict.fromkeys(Scope([each], scope.segments).build_pattern(selectors) for each in scope.targets))
        return [scope.build_pattern(selectors)]

    def build_scope_checks(self, scope: Scope) -> LiteralChecks:
        classification, first = self.classification, scope.targets[0].change.location
        patterns = self.list_scope_patterns(scope)
        for family in classification.families:
            if family.option not in self.guarded_id_options:
                continue
            # The guard cannot follow a reference to a member that it does not look at.
            if any(member.segments[: len(scope.segments)] == scope.segments for member in family.before.values()):
                patterns += family.references
        members = [new for _, new in scope.shared if new.is_member]
        label = classification.selectors.label_of(members[-1]) if members else None
        # The first cell of a new column is its heading.
        heading = [leaf.value for leaf in islice(first.leaves(), 1) if leaf.value in classification.literals.quotations]
        name = build_slug(label, *heading, *list_name_keys(first.ancestors[len(scope.segments) - 1]))
        result = LiteralChecks(exemptions=[("ignore", pattern) for pattern in patterns])
        result.add_check(name, "matches_end", about=self.describe_scope(scope), scope=patterns)
        return result

    def build_edit_checks(self, is_literal: bool) -> Iterator[LiteralChecks]:
        """Yield the checks for each edit. Raises `NotLiteral` if only a comparison of the whole file covers them."""
        classification = self.classification
        if self.versions.end.format == "text":
            if not is_literal or len(classification.required_changes) > MAX_EDITS:
                raise NotLiteral
            yield build_line_checks(classification, classification.required_changes)
            return
        exempt_keys = {parse_pointer(each.pattern)[-1] for each in classification.chosen_exemptions if each.pattern}
        formula_keys = exempt_keys & {parse_pointer(pattern)[-1] for pattern in self.versions.end.traits.workings}
        compared_scopes: list[Scope] = []
        changes = classification.required_changes
        scopes = build_limited_scopes(
            [build_target(change, formula_keys, self.versions.end.traits) for change in changes]
        )
        for whole in scopes:
            uncovered_targets = [
                target for target in whole.targets if not any(scope.covers(target) for scope in compared_scopes)
            ]
            if not uncovered_targets:
                continue
            rest = Scope(uncovered_targets, whole.segments)
            is_position_change = uncovered_targets[0].change.location.key in self.versions.end.traits.position_keys
            for scope in [rest] if is_position_change or len(scopes) > MAX_EDITS // 2 else split_scope(rest):
                result = self.try_literal_checks(scope) if is_literal and not is_position_change else None
                if result is None and not scope.segments:
                    raise NotLiteral
                if result is None:
                    compared_scopes.append(scope)
                yield result or self.build_scope_checks(scope)
        yield from build_renamed_order_checks(classification)

    def try_literal_checks(self, scope: Scope) -> LiteralChecks | None:
        try:
            result = build_literal_checks(self.classification, scope)
        except NotLiteral:
            return None
        is_refused = any(any(value_refusals(check, self.case.capture.host)) for check in result.checks)
        return None if is_refused else result

    def complete_check(self, check: Fields, owner: Option | None = None) -> Fields:
        """Return `check` with its file and its exemptions. `owner` is the option that it belongs to, if any."""
        start = {"id": check["id"], "kind": check["kind"], "file": self.versions.file}
        start |= get_reading_fields(self.versions.reading)
        is_edit = check["kind"] == "matches_end"
        options = build_comparison_options(self.classification, is_edit, owner) if is_edit or owner else {}
        # A member's label is made of all that it holds, in the scope or not.
        scope = None if "ids" in options else check.get("scope")
        # Unordered members are compared whole, though the scope names only a part of them.
        scope = scope and [*scope, *select_overlapping_patterns(options.get("unordered", ()), scope)]
        for option in {"ignore", "unordered"} & set(options):
            options[option] = [*check.get(option, ()), *select_overlapping_patterns(options[option], scope)]
        for option in {"loose", "near"} & set(options):
            options[option] = {
                pattern: options[option][pattern] for pattern in select_overlapping_patterns(options[option], scope)
            }
            options[option] |= check.get(option, {})
        options = {option: setting for option, setting in options.items() if setting}
        lookups = self.classification.selectors.lookups_in(check)
        return start | ({"let": lookups} if lookups else {}) | check | options

    def build_guard(self, exemptions: list[tuple[str, str]]) -> Fields:
        options = build_comparison_options(self.classification, in_the_edit=False)
        for option, entry in exemptions[::-1]:
            options[option] = [entry, *(other for other in options.get(option, ()) if other != entry)]
        ordered = {option: options[option] for option in OPTION_ORDER if option in options}
        return self.complete_check(
            {"id": f"guard-{build_slug('rest of', self.stem)}", "kind": "unchanged"} | ordered | options
        )

    def list_candidates(self) -> Iterator[list[Fields]]:
        """Yield alternative lists of checks, from the most readable to a comparison of the whole file."""
        if not self.classification.required_changes:
            yield [self.build_guard([])]
        for is_literal in (True, False) if self.versions.before and self.classification.required_changes else ():
            try:
                edits = list(self.build_edit_checks(is_literal))
            except NotLiteral:
                continue
            checks = [self.complete_check(check) for edit in edits for check in edit.checks]
            if self.classification.is_guarded:
                checks.append(self.build_guard([exemption for edit in edits for exemption in edit.exemptions]))
            yield checks
        yield [self.complete_check({"id": build_slug(basename(self.versions.file)), "kind": "matches_end"})]

    def add_exemptions(self, check: Any, owner: Option) -> Any:
        """Return `check` of the option `owner`, with the other exemptions in each comparison that it contains."""
        if isinstance(check, list):
            return [self.add_exemptions(each, owner) for each in check]
        if check["kind"] == "any_of":
            return check | {"checks": self.add_exemptions(check["checks"], owner)}
        is_comparison = check["kind"] in ("matches_end", "unchanged") and check.get("reading") == self.reading_name
        return self.complete_check(check, owner) if is_comparison else check

    def build_option_checks(self) -> Iterator[Fields]:
        choices = self.classification.choices
        replacements = {old: new for choice in choices for old, new in choice.option.replaced_patterns.items()}
        for choice in choices:
            for check in choice.option.checks:
                if proven_check := self.classification.chooser.prover.prove_check(
                    self.add_exemptions(replace_patterns(check, replacements), choice.option)
                ):
                    yield proven_check

    def build_checks(self) -> list[Fields]:
        for candidate in self.list_candidates():
            checks = []
            for check in candidate:
                if not (proven_check := proven(self.case, check)):
                    break
                checks.append(proven_check)
            else:
                return [*checks, *self.build_option_checks()]
        return []


def replace_patterns(check: Fields, replacements: dict[str, str]) -> Fields:
    """Return `check` with `replacements` applied to the patterns in its `scope` and its `let`."""
    check = dict(check)
    if replacements and "scope" in check:
        check["scope"] = [replacements.get(pattern, pattern) for pattern in check["scope"]]
    if replacements and "let" in check:
        check["let"] = {name: replacements.get(pattern, pattern) for name, pattern in check["let"].items()}
    return check


def select_overlapping_patterns(patterns: Iterable[str], scope: list[str] | None) -> list[str]:
    """Return the `patterns` that may overlap a pattern of `scope`, or all of them if `scope` is None."""
    if scope is None:
        return list(patterns)
    scopes = [parse_pointer(each) for each in scope]
    return [pattern for pattern in patterns if any(may_overlap(parse_pointer(pattern), each) for each in scopes)]
