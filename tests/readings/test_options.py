"""A check's `reading_options` reach the reader, under `rea grade` and in a bundle's verifier."""

import json

import pytest

from pytest_rea import ReaError, open_case
from pytest_rea.bundles.verifier import verifier_rows, verifier_source

PATH = "Documents/list.txt"
TARGET = {"file": PATH, "reading": "text", "reading_options": {"encoding": "windows-1250"}}
CHECKS = [
    {"id": "line", "kind": "lines_present", "lines": ["Šťastný"]} | TARGET,
    {"id": "guard-rest", "kind": "unchanged", "except_lines": ["Šťastný"]} | TARGET,
]


def open_capture(directory, checks):
    for checkpoint, text in (("seed", "café\n"), ("end", "café\nŠťastný\n")):
        file = directory / checkpoint / PATH
        file.parent.mkdir(parents=True)
        file.write_text(text, encoding="windows-1250")
    (directory / "task.json").write_text(json.dumps({"name": "add", "prompt": "Add a name.", "checks": checks}))
    return open_case(directory)


def test_the_encoding_applies_to_the_seed_and_the_end(tmp_path):
    assert open_capture(tmp_path, CHECKS).validate().problems == []


def test_the_verifier_requests_the_reading_with_its_options(tmp_path):
    case = open_capture(tmp_path, CHECKS)
    verifier = {"__name__": "verify"}
    exec(verifier_source(case, "editor"), verifier)
    for files, expected in ((case.capture.end, [True, True]), (case.seed.files, [False, True])):
        assert [row["result"] for row in verifier_rows(verifier, case, files, case.capture.host)] == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"reading": "text", "reading_options": {"encoding": "zlib"}}, "'zlib' is not a text encoding"),
        ({"reading": "text", "reading_options": {"encoding": 7}}, "7 is not a text encoding"),
        ({"reading": "text", "reading_options": {"region": 1}}, "the text reading has no option 'region'"),
        ({"reading_options": {"encoding": "utf-8"}}, "needs a reading"),
    ],
)
def test_an_invalid_option_is_named(tmp_path, fields, message):
    check = {"kind": "lines_present", "file": PATH, "lines": ["x"]} | fields
    with pytest.raises(ReaError, match=message):
        open_capture(tmp_path, [check]).grade(tmp_path / "end")
