"""Checks on directories that were made or removed and on modes that were set, and the guard on the others."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import Any

from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.drafting.classification.capture import MAX_FILES_MOVED, CaptureClassification
from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME

ID_WORDS = {"folder_present": "folder", "folder_absent": "no folder", "file_mode": "mode of"}


def build_layout_checks(classification: CaptureClassification) -> Iterator[dict[str, Any]]:
    alike: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    for change in classification.layout_changes:
        alike[change.kind, change.mode].append(change.path)
    for (kind, mode), paths in alike.items():
        groups = [paths] if len(paths) > MAX_FILES_MOVED else [[path] for path in paths]
        for first, *others in groups:
            name = build_slug(ID_WORDS[kind], basename(first), f"and {len(others)} more" if others else "")
            subject = {"file": first, "mode": mode} if mode else {"folder": first}
            yield {"id": name, "kind": kind, **subject} | ({"also": others} if others else {})
    # Without either, the recording may have had directories and modes that the capture does not show.
    if classification.layout_changes or classification.case.capture.states_its_end:
        for root in (root for root in classification.roots if root not in classification.roles):
            yield {"id": f"guard-{build_slug('layout of', basename(root))}", "kind": "layout_unchanged", "folder": root}
        if classification.outside_files:
            yield {"id": "guard-layout-of-home", "kind": "layout_unchanged", "folder": VISIBLE_HOME}
