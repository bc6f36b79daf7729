"""Checks on the edited regions of pictures, PDFs, sounds and videos that are too many to be drafted one by one."""

from posixpath import basename
from typing import Any

from pytest_rea.changes.media_sources import MEDIA_READINGS, list_media_sources
from pytest_rea.decisions.discovery.edit import build_slug
from pytest_rea.drafting.checks.content_options import choose_options
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.grading.detail_grids import NEAR_DETAIL

MAX_FILES_WITH_REGIONS = 50
REGION_PATTERNS = {"image/3": "/regions", "pdf/2": "/pages/*/regions", "media/2": "/*/*/regions"}


def build_bulk_region_checks(classification: CaptureClassification) -> list[dict[str, Any]]:
    """Return a check for each small edit that the check on its directory, which compares likenesses, would miss."""
    case = classification.case
    written = [change for change in classification.bulk_changes if change.kind != "removed" and not change.origin]
    entries = [case.end[change.path] for change in written]
    checks = []
    for entry in [entry for entry in entries if entry.best_reading in MEDIA_READINGS][:MAX_FILES_WITH_REGIONS]:
        reading = str(entry.best_reading)
        if "error" in entry.readings[reading]:
            continue
        options = choose_options(entry, list_media_sources(case, entry.path), [])
        if options.get("regions"):
            pattern = REGION_PATTERNS[reading]
            checks.append(
                {
                    "id": build_slug(basename(entry.path), "regions"),
                    "kind": "matches_end",
                    "file": entry.path,
                    "reading": reading,
                    "reading_options": {"regions": options["regions"]},
                    "scope": [pattern],
                    "near": {f"{pattern}/*": NEAR_DETAIL},
                }
            )
    return checks
