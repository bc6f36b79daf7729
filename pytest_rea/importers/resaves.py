"""Finds the gold files from which no fair task can be drafted until the seed has a re-save.

LibreOffice converts some values of another program's presentation by more than a draft tolerates. If the gold file
still has them, the guard would fail every answer that LibreOffice saves. An import starts no application.
"""

from typing import NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.grading.documents import Document


class UnstableValueCounts(NamedTuple):
    # Pictures that are cut to a shape, which become shapes with a picture as their fill.
    shaped_pictures: int
    # Font sizes with more than one decimal, which are rounded.
    font_sizes: int


def count_unstable_values(document: Document) -> UnstableValueCounts:
    picture_count = size_count = 0
    for location in Location(document.view).walk():
        if location.trail[:1] != ("slides",) or location.parent is None:
            continue
        if location.key == "image" and location.parent.value.get("shape", "image") != "image":
            picture_count += 1
        if location.key == "size" and isinstance(location.value, float) and round(location.value, 1) != location.value:
            size_count += 1
    return UnstableValueCounts(picture_count, size_count)


def list_files_needing_resave(classification: CaptureClassification) -> list[str]:
    """Return the edited files whose gold keeps most of the seed's unstable values of some kind."""
    files = []
    for file, document in classification.documents.items():
        seed, end = document.versions.seed, document.versions.end
        if seed and isinstance(end.view, dict) and "slides" in end.view:
            counts = zip(count_unstable_values(seed), count_unstable_values(end), strict=True)
            if any(2 * end_count > seed_count > 0 for seed_count, end_count in counts):
                files.append(file)
    return files
