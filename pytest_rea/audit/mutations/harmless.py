"""Copies that must pass. Each rests on something that a real save was seen to do, or that a reading declares."""

from collections.abc import Iterator
from itertools import islice
from posixpath import join, split

from pytest_rea.audit.coverage import Coverage
from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.generated_values import TIME, UUID, find_plugin_noise_reason
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.mutations.illegible_content import set_keys
from pytest_rea.audit.mutations.operations import Operation, build_set_operation, move, undo
from pytest_rea.audit.mutations.overlay import Overlay, build_file_entry, build_state_with_entry
from pytest_rea.audit.mutations.values import Mutation, find_furthest_sibling
from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.changes.coverage import Coverage as PatternCoverage
from pytest_rea.changes.locations import Location
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.selectors import NO_LOOKUPS
from pytest_rea.grading.traits import HarmlessChange
from pytest_rea.grading.verdicts import State
from pytest_rea.readings.data.text import TEXT
from pytest_rea.readings.legibility import LEGIBILITY

MAX_LAYOUT_CANDIDATES = 5
# In the file's own unit. It exceeds any default width in points, and is not an excessive number of characters.
ADDED_WIDTH = 70
ADDED_HEIGHT = 40


def require_pass(judge: MutationGrader, findings: Findings, finding: Finding, *hosts: Host) -> None:
    """Report `finding` if its state fails. Its sentence describes the copy, and the failure is appended."""
    (state,) = finding.states
    checks = judge.readers[finding.file] if finding.file and finding.family != "leftovers" else judge.case.task.checks
    verdicts = [(check, judge.verdict(check, state, *hosts)) for check in checks]
    if not (failures := [(check, verdict) for check, verdict in verdicts if not verdict.passed]):
        findings.tried[finding.family] += 1
        findings.harmless.append((state, hosts))
        return
    check, verdict = failures[0]
    finding.sentence = f"The task fails {finding.sentence}: {check['id']} found {' '.join(verdict.found.splitlines())}."
    finding.failing, finding.hosts = [check for check, _ in failures], hosts
    findings.add(finding)


def list_seed_value_operations(subject: AuditedFile) -> list[Operation]:
    """Return the operations that restore the seed's serialization of the unedited values."""
    changes = (change for change in subject.saving if not change.location.is_member or change.kind == "changed")
    return [step for change in changes for step in undo(change)] if subject.traits.is_all_content else []


def regenerate_value(value: str) -> str:
    if UUID.fullmatch(value):
        digit = value.rstrip("}")[-1]
        return ("1" if digit == "0" else "0").join(value.rsplit(digit, 1))
    last = max(at for at, character in enumerate(value[:19]) if character.isdigit())
    return value[:last] + str((int(value[last]) + 1) % 10) + value[last + 1 :]


def iterate_noise_operations(coverage: Coverage) -> Iterator[Operation]:
    """Yield operations that regenerate ids and timestamps, and that revert what a plugin classifies as noise."""
    subject, shapes = coverage.subject, coverage.justifications.shapes
    for change in subject.changes:
        if change.kind == "changed" and find_plugin_noise_reason(subject, change.location, *change.values):
            yield from undo(change)
        elif change.after and change.kind != "moved" and not subject.is_text:
            for leaf in change.after.leaves():
                text = str(leaf.value)
                is_id = UUID.fullmatch(text) and shapes.is_made_up_id(leaf, is_new=True)
                if is_id or (TIME.fullmatch(text) and shapes.is_stamp(leaf, is_new=True)):
                    yield build_set_operation(leaf, type(leaf.value)(regenerate_value(text)))


def iterate_reorder_operations(coverage: Coverage) -> Iterator[Operation]:
    for trail in sorted((trail for trail in coverage.justifications.unordered if trail[-1] == 0), key=str):
        member = coverage.subject.top.at(*trail)
        if (past := find_furthest_sibling(member)) is not None:
            yield from move(member, past)


def list_filled_sheets(subject: AuditedFile) -> list[Location]:
    """Return the sheets of the end that have rows, and that the seed has under the same name."""
    if not subject.traits.has_cells or subject.before is None:
        return []
    seed_names = {sheet["name"] for sheet in subject.before.view["sheets"]}
    sheets = subject.top.at("sheets").children()
    return [sheet for sheet in sheets if sheet.value["rows"] and sheet.value["name"] in seed_names]


def list_layout_changes(subject: AuditedFile, pattern: str) -> Iterator[tuple[str, list[Operation]]]:
    """Yield candidates for a harmless change to the property that `pattern` names, each with its description."""
    key = pattern.rpartition("/")[2]
    if key == "*":
        lists = locate(subject.end.view, parse_pointer(pattern)[:-1], NO_LOOKUPS)
        for trail, members in islice(lists, MAX_LAYOUT_CANDIDATES):
            if len(members) > 1 and members[0] != members[1]:
                yield "in which shapes that do not overlap are stacked otherwise", move(subject.top.at(*trail, 0), 1)
        return
    for sheet in list_filled_sheets(subject)[:MAX_LAYOUT_CANDIDATES]:
        row = sheet.at("rows", 0)
        letters = next(iter(row.value["cells"]))
        if key == "width":
            column = sheet.value.get("columns", {}).get(letters, {})
            column = column | {"width": column.get("width", 0) + ADDED_WIDTH}
            yield "in which a column is wider", set_keys(sheet, columns={letters: column})
        elif key == "height":
            yield "in which a row is higher", set_keys(row, height=row.value.get("height", 0) + ADDED_HEIGHT)
        elif key == "filter":
            yield "with a filter that hides no row", set_keys(sheet, filter={"range": f"{letters}{row.value['row']}"})


def is_recorded(subject: AuditedFile, harmless: HarmlessChange) -> bool:
    """Return whether the task may be about the property of `harmless`, because the recording has changed or set it."""
    coverage = PatternCoverage(harmless.patterns)
    if harmless.is_order:
        return any(change.kind == "moved" and coverage.names(change.location) for change in subject.changes)
    assert subject.before
    before, after = (
        [value for pattern in harmless.patterns for _, value in locate(view, parse_pointer(pattern), NO_LOOKUPS)]
        for view in (subject.before.view, subject.end.view)
    )
    if before != after or (harmless.is_addition and after):
        return True
    return bool(after) and any(
        coverage.reaches_into(change.location) or coverage.names(change.location) for change in subject.changes
    )


def audit_layout_changes(coverage: Coverage, findings: Findings) -> None:
    """Grade a copy for each change that the reading declares harmless, and that the task is not about."""
    subject = coverage.subject
    if not subject.traits.harmless or subject.before is None or not subject.changes:
        return
    if "error" in subject.case.end[subject.file].readings[LEGIBILITY]:
        return
    guard = {"kind": "legible", "file": subject.file, "reading": LEGIBILITY}
    unrequested = coverage.justifications.harmless_changes
    harmless_changes = [harmless for harmless in unrequested if not is_recorded(subject, harmless)]
    # All findings share these, so that one replacement of a check fixes them all.
    exemptions: dict[str, list[str]] = {}
    for harmless in harmless_changes:
        for clause, steps in list_layout_changes(subject, harmless.patterns[0]):
            state = coverage.copy([Mutation("layout", subject.top, steps, is_watched=False)])
            if not subject.judge.fails(guard, state):
                finding = Finding("layout", subject.file, f"a copy of {subject.file} {clause}", [state])
                exemptions.setdefault("unordered" if harmless.is_order else "ignore", []).extend(harmless.patterns)
                finding.exemptions = exemptions
                require_pass(subject.judge, findings, finding)
                break


def audit_harmless(coverage: Coverage, findings: Findings) -> None:
    audit_layout_changes(coverage, findings)
    subject = coverage.subject
    copies = [
        ("resaved", "in which the untouched parts are as the seed has them", list_seed_value_operations(subject)),
        ("noise", "with other ids, save times and noise", list(iterate_noise_operations(coverage))),
        ("reordered", "whose records are stored in another order", list(iterate_reorder_operations(coverage))),
    ]
    for family, clause, steps in copies:
        if steps:
            locations = [step.location for step in steps if step.action != "insert"]
            state = coverage.copy([Mutation(family, subject.top, steps, is_watched=False)])
            finding = Finding(family, subject.file, f"a copy of {subject.file} {clause}", [state])
            finding.reading, finding.locations = subject.reading, locations
            require_pass(subject.judge, findings, finding)


def requires_line_ends(judge: MutationGrader, file: str, state: State) -> bool:
    """Return whether the chosen options fail `state`, a copy with other line ends, in the reading that shows those."""
    checks = [
        check for check in judge.decisions.checks if (check.get("file"), check.get("reading")) == (file, TEXT.name)
    ]
    return bool(judge.failing(checks, state))


def audit_line_ends(best: AuditedFile, findings: Findings) -> None:
    judge, file = best.judge, best.file
    data = judge.case.end[file].data
    if not isinstance(data, bytes) or b"\n" not in data or b"\0" in data or judge.case.end[file]["format"] == "binary":
        return
    swapped = data.replace(b"\r\n", b"\n") if b"\r\n" in data else data.replace(b"\n", b"\r\n")
    state = build_state_with_entry(judge.case, file, build_file_entry(judge.case, file, swapped))
    if requires_line_ends(judge, file, state):
        if judge.passes(file, state):
            findings.add(Finding("overwritten", file, passes_a_copy(file, "with other line ends"), [state]))
    elif (version := best.read_version(state, file)) and not best.compute_changes(best.end, version):
        require_pass(judge, findings, Finding("line-ends", file, f"a copy of {file} with other line ends", [state]))


def audit_resaves(judge: MutationGrader, untouched: list[str], findings: Findings) -> None:
    """Check that the task passes when an unedited document is saved again."""
    for file in untouched:
        if file in judge.case.resaved:
            state = build_state_with_entry(judge.case, file, judge.case.resaved[file])
            require_pass(judge, findings, Finding("resaved", file, f"the re-save of {file}", [state]))


def audit_temporary_files(judge: MutationGrader, file: str, findings: Findings) -> None:
    directory, name = split(file)
    backup, lock = f"{file}~", join(directory, f".~lock.{name}#")
    state = Overlay(judge.case.end, {backup: judge.case.end[file], lock: build_file_entry(judge.case, lock, b"user\n")})
    require_pass(judge, findings, Finding("leftovers", file, f"a home with a backup and a lock beside {file}", [state]))
