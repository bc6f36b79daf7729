import gzip
import hashlib
import io
import zipfile

import pytest

from pytest_rea.grading.evaluate import evaluate
from pytest_rea.views.limits import REA, WHOLE
from tests.grading.support import entry_of, judge, state_of, zipped

LISTING = b"PK\x01\x02"


def entries_of(data, limits=WHOLE):
    return entry_of(data, limits=limits)["view"]["entries"]


def with_listed(data, offset, value):
    at = data.index(LISTING) + offset
    return data[:at] + value + data[at + len(value) :]


def test_files_are_listed_in_archive_order():
    view = entry_of(zipped({"z.json": "[1]", "folder/": "", "a.gz": gzip.compress(b"a"), "empty": ""}))["view"]
    digest = hashlib.sha256(b"[1]").hexdigest()
    first = {"name": "z.json", "size": 3, "sha256": digest, "format": "json", "view": [1], "view_error": None}
    assert view["entries"][0] == first
    assert [(entry["name"], entry["format"]) for entry in view["entries"][1:]] == [
        ("a.gz", "binary"),
        ("empty", "text"),
    ]
    assert view["entry_count"] == 3


def test_an_entry_is_unpacked_only_when_it_is_pointed_at():
    state = state_of({"a.zip": zipped({"a.xml": "<a/>", "b.xml": "<b/>"})})
    check = {"kind": "value_equals", "file": "a.zip", "pointer": "/entries/[name=b.xml]/view/root/name", "value": "b"}
    assert evaluate(check, state).passed
    assert ["data" in vars(entry) for entry in state["a.zip"]["view"]["entries"]] == [False, True]


def test_zip64(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 1)
        data = zipped({"a.json": "[1]", "b.json": "[2]"})
    assert b"PK\x06\x06" in data
    assert [entry["view"] for entry in entries_of(data)] == [[1], [2]]


def test_sizes_may_follow_the_data():
    class Stream(io.BytesIO):
        def seek(self, *arguments):
            raise OSError

    with zipfile.ZipFile(stream := Stream(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", "[1]")
    assert b"PK\x07\x08" in stream.getvalue()
    assert entries_of(stream.getvalue())[0]["view"] == [1]


def test_name_encodings():
    assert entries_of(zipped({"é.txt": ""}))[0]["name"] == "é.txt"
    assert entries_of(zipped({"X.txt": ""}).replace(b"X.txt", "é.txt".encode("cp437")))[0]["name"] == "é.txt"
    assert "damaged" in entry_of(zipped({"é.txt": ""}).replace("é".encode(), b"\xff\xff"))["error"]


def test_a_name_that_is_there_twice_names_neither():
    data = zipped([("a.json", "[1]"), ("a.json", "[2]")])
    assert [entry["view"] for entry in entries_of(data)] == [[1], [2]]
    assert "matches 2 members" in judge(data, "value_equals", pointer="/entries/[name=a.json]/view/0", value=2).found


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_listed(zipped({"a": "text"}), 8, b"\x01"), "encrypted"),
        (zipped({"a": "text"}, zipfile.ZIP_BZIP2), "neither stored nor deflated"),
        (zipped({"a": "text"}, zipfile.ZIP_STORED).replace(b"text", b"tent"), "damaged"),
        (with_listed(zipped({"a": "text"}), 24, b"\x02"), "damaged"),
        (with_listed(zipped({"a": "text"}), 24, b"\x09"), "damaged"),
        (with_listed(zipped({"a": "text"}), 24, b"\x01\0\0\x04"), "64 MiB"),
    ],
    ids=["encrypted", "bzip2", "checksum", "understated", "overstated", "large"],
)
def test_an_unread_entry_says_why(data, cause):
    [entry] = entries_of(data)
    assert (entry["sha256"], entry["format"], entry["view"]) == (None, None, None)
    assert cause in entry["view_error"]


def test_the_archives_limit_does_not_depend_on_what_is_read_first():
    limits = WHOLE._replace(archive_bytes=10)
    entries = state_of({"a": zipped({"a": "123456", "b": "123456", "c": "1234"})}, limits)["a"]["view"]["entries"]
    assert [bool(entry["view_error"]) for entry in reversed(entries)] == [False, True, False]


def test_reas_limits():
    assert "100 times" in entries_of(zipped({"a": "a" * 100_000}), REA)[0]["view_error"]
    assert entries_of(zipped({"a": "a" * 100_000}))[0]["view_error"] is None
    view = entry_of(zipped(dict.fromkeys(map(str, range(1001)), "")), limits=REA)["view"]
    assert (len(view["entries"]), view["entry_count"], view["truncated"]) == (1000, 1001, True)


def test_a_cut_archive_has_no_view():
    entry = entry_of(zipped({"a": "text"})[:-10])
    assert entry["format"] == "zip"
    assert "damaged" in entry["error"]
