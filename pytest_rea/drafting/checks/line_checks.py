"""Literal checks for a small edit to the lines of a text file."""

from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.completion_stamps import build_stamp_selector
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.decisions.discovery.stored.source_lines import build_unquoted_selector
from pytest_rea.drafting.checks.literal_checks import (
    MAX_LITERAL_LENGTH,
    LiteralChecks,
    NotLiteral,
    build_loose_option,
    list_adjacent_members,
    list_blank_line_exemptions,
    require_own_checks,
)
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.query.pointers import spell_pointer


def build_line_checks(classification: DocumentClassification, changes: list[ValueChange]) -> LiteralChecks:
    """Return the checks for changed lines. Raises `NotLiteral` unless each line is unique in the file."""
    old, new = (top.value for top in changes[0].pairs[0])
    result, loose = LiteralChecks(), build_loose_option(classification, changes[0].pairs[0][1])

    def require_unique_line(line: str) -> str:
        if old.count(line) > 1 or new.count(line) > 1 or is_blank(line) or len(line) > MAX_LITERAL_LENGTH:
            raise NotLiteral
        return line

    if added_lines := [
        require_unique_line(change.after.value) for change in changes if change.after and change.kind != "moved"
    ]:
        result.add_check(build_slug(added_lines[0]), "lines_present", lines=added_lines, **loose)
    if removed_lines := [
        require_unique_line(change.before.value) for change in changes if change.before and change.kind != "moved"
    ]:
        result.add_check(build_slug("no", removed_lines[0]), "lines_absent", lines=removed_lines)
    for change in (change for change in changes if change.after):
        require_own_checks(classification, change)
        result.exemptions += list_blank_line_exemptions(classification, change)
        if classification.is_covered(change.location, "order"):
            continue
        members = list_adjacent_members(change.location)
        lines = [member.value for member in members if not classification.is_covered(member, "value")]
        # One unique neighbour is enough to determine the position.
        lines = [line for line in lines if new.count(line) == 1]
        if len(lines) < min(len(members), 2):
            raise NotLiteral
        if change.kind == "moved":
            result.add_check(
                f"guard-{build_slug('one', lines[0])}",
                "line_count",
                exact=require_unique_line(change.location.value),
                equals=1,
            )
        if len(lines) > 1:
            name = build_slug("place of", change.location.value)
            result.add_check(name, "in_order", lines=lines, adjacent=True, **loose)
    touched = dict.fromkeys(line for change in changes for line in change.values if line is not None)
    for line in touched:
        is_loose = line in classification.selectors.loose_texts
        selector = build_stamp_selector(line) or classification.selectors.build_text_condition(".", line)
        if is_loose and "quotes" in loose.get("loose", ()):
            selector = build_unquoted_selector(line) or selector
        result.exemptions.append(("except", spell_pointer(["lines", selector])) if is_loose else ("except_lines", line))
    return result
