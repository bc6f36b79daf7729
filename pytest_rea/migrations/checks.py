"""Migrates one check from a retired reading to the current one, with the recording as evidence.

The retired readers are gone, so nothing can compare the two readings of a file. What is known is that the check passed
on the recorded end. A candidate is therefore accepted only if it passes there too.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.evaluate import evaluate, own_files
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.scores import GUARD_PREFIX
from pytest_rea.grading.verdicts import Failure, State
from pytest_rea.migrations.candidates import is_affected, list_comparisons, list_translations
from pytest_rea.migrations.editions import Edition
from pytest_rea.migrations.fields import COMPARISON_KINDS, CheckFields, rewrite_fields
from pytest_rea.migrations.guards import GuardExtender, generalize_patterns
from pytest_rea.migrations.patterns import PatternRewriter
from pytest_rea.migrations.text_encodings import add_encoding
from pytest_rea.migrations.xml_names import map_xml_names
from pytest_rea.readings import get_readings


class Evidence(NamedTuple):
    """The recorded states of a task's capture, and its attempts that are labelled right."""

    baseline: Baseline
    list_right_attempts: Callable[[], Iterable[State]]


class CaptureRequired(Exception):
    """The check names values that the current reading stores differently, and there is no recording to consult."""


class MigratedCheck(NamedTuple):
    """A check on the current reading.

    Attributes:
        is_redundant: It told the seed from the end only by something that the current reading shows as equal in both.
        is_inferred: One of its selectors was changed to fit the recording.
    """

    fields: CheckFields
    is_redundant: bool = False
    is_inferred: bool = False


def migrate_check(check: CheckFields, edition: Edition, evidence: Evidence | None) -> MigratedCheck:
    """Return `check` for the reading that replaced `edition`.

    Raises:
        CaptureRequired: `evidence` is None, and renaming keys is not enough.
    """
    if evidence is None:
        return MigratedCheck(migrate_without_capture(check, edition))
    check = add_encoding(check, evidence.baseline)
    rewriter = build_rewriter(check, edition, evidence.baseline)
    if check["kind"] not in COMPARISON_KINDS:
        return choose_candidate(check, rewriter, evidence.baseline)
    comparison = add_comparison_options(rewrite_fields(check, rewriter), rewriter)
    if "also" in check:
        # `ignore` applies to the stored views of those files too.
        comparison["ignore"] = generalize_patterns([*comparison["ignore"], *check.get("ignore", ())])
    if check["kind"] == "unchanged":
        extender = GuardExtender(comparison, edition, evidence.baseline)
        extender.exempt_calculated_results()
        extender.exempt_differences(evidence.baseline.end)
    else:
        extender = GuardExtender(comparison, edition, Baseline(evidence.baseline.end, evidence.baseline.hosts))
    for attempt in evidence.list_right_attempts():
        extender.exempt_differences(attempt, unseen_only=True)
    return MigratedCheck(remove_empty_options(comparison))


def migrate_without_capture(check: CheckFields, edition: Edition) -> CheckFields:
    """Return `check` with its keys renamed. Raises `CaptureRequired` if that may change its verdicts."""
    rewriter = PatternRewriter(edition)
    rewritten = rewrite_fields(check, rewriter)
    if check["kind"] in COMPARISON_KINDS or is_affected(rewritten, rewriter):
        raise CaptureRequired
    return rewritten


def build_rewriter(check: CheckFields, edition: Edition, baseline: Baseline) -> PatternRewriter:
    """Return a rewriter that knows the check's file at the end and in the seed, in that order."""
    views = []
    xml_names: dict[str, str] = {}
    for state, file_field in ((baseline.end, "end_file"), (baseline.state, "seed_file")):
        files = [check[file_field]] if file_field in check else own_files(check, state)
        for file in files if check.get("any_file") else files[:1]:
            with suppress(Failure):
                document = open_document(state, file, get_reading_key(check | {"reading": edition.replacement}))
                if document is None:
                    continue
                views.append(document.view)
                if document.format == "xml":
                    xml_names |= map_xml_names(state[file]["view"]["root"], document.view["root"])
    return PatternRewriter(edition, views, xml_names)


def add_comparison_options(check: CheckFields, rewriter: PatternRewriter) -> CheckFields:
    """Extend a comparison's scope and exemptions to where the current reading keeps the same information."""
    edition = rewriter.edition
    ignored = list(check.get("ignore", ()))
    for pattern in [*check.get("except", ()), *check.get("ignore", ())]:
        ignored += rewriter.list_equivalents(pattern)
    ignored += [*edition.derived, *get_readings()[edition.replacement].traits.bookkeeping]
    extended = check | {"ignore": generalize_patterns(ignored)}
    extended["near"] = dict.fromkeys(edition.approximate, 1) | check.get("near", {})
    if "scope" in check:
        scope = list(check["scope"])
        for pattern in check["scope"]:
            relocated = next(rewriter.list_relocations(pattern), None)
            if relocated and (relocated.relation != "one_of" or not rewriter.find_values(pattern)):
                scope += relocated.targets
        extended["scope"] = generalize_patterns(scope)
    return extended


def remove_empty_options(check: CheckFields) -> CheckFields:
    return {field: value for field, value in check.items() if value or field not in ("ignore", "near")}


def choose_candidate(check: CheckFields, rewriter: PatternRewriter, baseline: Baseline) -> MigratedCheck:
    """Return the first candidate that passes on the end, and on the seed only if `check` is a guard.

    If none passes on the end, the result is the check with rewritten patterns, which validation will report.
    """
    literal = rewrite_fields(check, rewriter.build_renaming_rewriter())
    if not is_affected(literal, rewriter) and evaluate(literal, baseline.end, baseline).passed:
        return MigratedCheck(literal)
    is_guard = check.get("id", "").startswith(GUARD_PREFIX)
    fallback = None
    for candidate in list_candidates(check, literal, rewriter, baseline):
        if not evaluate(candidate.fields, baseline.end, baseline).passed:
            continue
        if evaluate(candidate.fields, baseline.state, baseline).passed == is_guard:
            return candidate
        fallback = fallback or candidate._replace(is_redundant=not is_guard)
    return fallback or MigratedCheck(literal)


def list_candidates(
    check: CheckFields, literal: CheckFields, rewriter: PatternRewriter, baseline: Baseline
) -> Iterator[MigratedCheck]:
    """Yield checks that may mean what `check` meant, from the most faithful to a comparison with the end.

    `literal` is `check` with only its keys renamed.
    """
    yield from map(MigratedCheck, list_translations(literal, rewriter))
    inferred_checks = [rewrite_fields(check, rewriter)]
    # A selector that still matches in the seed may no longer match at the end.
    inferred_from_end = rewrite_fields(check, rewriter.restrict_to_end())
    if inferred_from_end not in inferred_checks:
        inferred_checks.append(inferred_from_end)
    for inferred in inferred_checks:
        if inferred != literal:
            yield from (MigratedCheck(fields, is_inferred=True) for fields in list_translations(inferred, rewriter))
    for inferred in inferred_checks:
        yield from map(MigratedCheck, add_end_files(list_comparisons(inferred, rewriter), baseline))


def add_end_files(candidates: Iterable[CheckFields], baseline: Baseline) -> Iterator[CheckFields]:
    """Yield `candidates`. A comparison with `any_file` must name a file of the end, so it is yielded once for each."""
    for candidate in candidates:
        if candidate["kind"] == "matches_end" and candidate.get("any_file"):
            yield from (candidate | {"end_file": file} for file in own_files(candidate, baseline.end))
        else:
            yield candidate
