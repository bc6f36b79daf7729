"""Damage that a file's best reading shows, where the task reads the file in another way."""

import gzip
from collections import Counter, deque
from collections.abc import Hashable
from functools import partial

from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.justifications import Justifications
from pytest_rea.audit.mutations.file_parts import list_file_parts, list_parts_between_elements
from pytest_rea.audit.mutations.overlay import build_file_entry, build_state_with_entry
from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.messages.previews import preview, preview_apart
from pytest_rea.grading.values import OBJECTS
from pytest_rea.views.limits import Unreadable

MAX_COPIES = 400
# In values read. A file too large for a fair number of copies is not tried at all.
WORK, MIN_COPIES = 3_000_000, 20
MAX_PER_KIND = 2
MAX_FINDINGS = 3


def describe_loss(best: AuditedFile, loss: ValueChange) -> str:
    assert loss.before
    location_name = best.format_location(loss.before)
    if loss.after is None:
        return f"that lacks {preview(loss.before.value, 70)} at {location_name}"
    wrong, right = preview_apart(loss.after.value, loss.before.value)
    return f"in which {location_name} is {wrong}, not {right}"


def find_first_loss(justifications: Justifications, changes: list[ValueChange]) -> ValueChange | None:
    """Return the first of `changes` that removes or alters a value of the end without a justification."""
    losses = [(change, change.before) for change in changes if change.before and change.kind != "moved"]
    justified = {location for _, location in losses if justifications.justify_subtree(location, None)}
    # A reading may also list the key of a justified value, to state its position.
    keys = [location.key for location in justified]
    return next(
        (change for change, location in losses if location not in justified and location.value not in keys), None
    )


def audit_unread_changes(best: AuditedFile, audited: AuditedFile, findings: Findings) -> None:
    """Report recorded changes in a part of the file that the task's reading omits."""
    views = best.end.view, audited.end.view
    if not all(isinstance(view, OBJECTS) for view in views) or set(views[0]).isdisjoint(views[1]):
        return
    justifications = Justifications(best)
    for change in best.changes:
        is_unread = bool(change.location.trail) and change.location.trail[0] not in audited.end.view
        if is_unread and not justifications.justify_subtree(change.location, change):
            why = (
                f"the edit changed {best.format_location(change.location)}, which only its {best.reading} reading shows"
            )
            findings.add_untested(best.file, why, best.reading)
            return


def audit_unread(best: AuditedFile, audited: AuditedFile, findings: Findings) -> None:
    """Mutate the stored file from the root down, and descend into a part only if the task detects its loss."""
    case, file, justifications = best.case, best.file, Justifications(best)
    opened = case.end[file].opened
    assert not isinstance(opened, Unreadable)
    copies = min(WORK // best.size, MAX_COPIES)
    wrap = partial(gzip.compress, compresslevel=1) if opened.source.inside else bytes
    if audited.end.format == "xml":
        pending = deque(list_parts_between_elements(opened.data, wrap))
    elif not (pending := deque(list_file_parts(opened.data, wrap) if copies >= MIN_COPIES else ())):
        why = f"its {best.reading} reading shows more than the task's checks read, and no copy of it could be written"
        findings.add_untested(file, why, best.reading)
        return
    seen: Counter[Hashable] = Counter()
    found: dict[str, Finding] = {}
    while pending and copies and len(found) < MAX_FINDINGS:
        piece = pending.popleft()
        seen[piece.kind] += 1
        if seen[piece.kind] > MAX_PER_KIND:
            continue
        copies -= 1
        state = build_state_with_entry(case, file, build_file_entry(case, file, piece.mutated()))
        mutated = best.read_version(state, file)
        if mutated and mutated.view == best.end.view:
            continue
        if mutated is None or not best.judge.passes(file, state):
            pending += piece.inner()
            continue
        if loss := find_first_loss(justifications, best.compute_changes(best.end, mutated)):
            assert loss.before
            sentence = passes_a_copy(file, f"{describe_loss(best, loss)}, which its {best.reading} reading shows")
            location_name = best.format_location(loss.before)
            found.setdefault(
                location_name, Finding("unread", file, sentence, [state], [location_name], best.reading, [loss.before])
            )
    for finding in found.values():
        findings.add(finding)
    if not found:
        findings.tried["unread"] += 1
