"""Every example's graded files, cut short, corrupted and swapped for another format."""

import gzip
from random import Random

import pytest

from pytest_rea.grading.evaluate import files_read
from pytest_rea.tasks.case import open_case
from tests.examples import SMALL_EXAMPLES
from tests.grading.support import database, state_of, zipped

OTHER_FORMATS = [
    b"",
    b"\0\xff",
    b"words\n",
    b"[group]\nkey=value\n",
    b'{"root": {"children": 1}, "entries": [1], "tables": []}',
    b"<other/>",
    zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": "<other/>"}),
    gzip.compress(b"<other/>"),
    database("CREATE TABLE other (a)"),
]


def corrupted(data, random):
    at = random.randrange(len(data) or 1)
    return data[:at] + random.randbytes(4) + data[at + 4 :]


@pytest.mark.parametrize("folder", SMALL_EXAMPLES, ids=lambda folder: folder.name)
def test_a_damaged_file_gets_a_verdict(folder):
    case, random = open_case(folder), Random(folder.name)
    end = {path: case.capture.end.read(path) for path in case.capture.end.paths()}
    read = {file for check in case.task.checks for file in files_read(check)}
    for path in (path for path in end if path in read or path.removesuffix("-wal") in read):
        data = end[path]
        for damaged in [data[: len(data) // 2], data[:-1], corrupted(data, random), corrupted(data, random)]:
            grade = case.grade_state(state_of(end | {path: damaged}, case.limits))
            assert all(verdict.found or verdict.passed for verdict in grade.verdicts.values())
            assert len(grade.explain()) < 3000 * len(case.task.checks)
        needs_content = any(path == c.get("file") and not c["kind"].startswith("file_") for c in case.task.checks)
        for other in OTHER_FORMATS if needs_content else ():
            assert not case.grade_state(state_of(end | {path: other}, case.limits)).passed, (path, other[:20])
