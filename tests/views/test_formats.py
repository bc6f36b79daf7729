import gzip
import os

import pytest

from pytest_rea.views.limits import REA
from tests.grading.support import database, entry_of, zipped


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a", "", "text"),
        ("a.json", "", "text"),
        ("a.json", "null", "json"),
        ("a.txt", "12", "text"),
        ("a", ' \n{"a": 1}', "json"),
        ("a", '\ufeff{"a": 1}', "json"),
        ("a", '{"a": 1}'.encode("utf-16"), "json"),
        ("a", '{"a": NaN}', "text"),
        ("a.json", "[group]\nkey=value", "keyfile"),
        ("a.xml", "[group]\nkey=value", "text"),
        ("a", "[group]", "keyfile"),
        ("a", "key=value", "text"),
        ("a", "[ ] milk\n[x] eggs", "text"),
        ("a", "[group]\nloose words", "text"),
        ("a", "[group]\n=value", "text"),
        ("a.mm", "<map/>", "xml"),
        ("a", "<!DOCTYPE map><map/>", "xml"),
        ("a", '<?xml version="1.0" encoding="UTF-16"?><a/>'.encode("utf-16"), "xml"),
        ("a", '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'.encode("latin-1"), "xml"),
        ("a.SVG", "<svg>", "text"),
        ("a", "<b>bold</b> and more", "text"),
        ("a", "a\0b", "binary"),
        ("a", "a" * 8192 + "\0", "text"),
        ("a", b"caf\xe9", "binary"),
        ("a", "text".encode("utf-16"), "text"),
        ("a", "text".encode("utf-32"), "binary"),
        ("a", b"GVariant\0\0\0\0", "dconf"),
        ("a.txt", zipped({"a": "a"}), "zip"),
        ("a", zipped({}), "zip"),
        ("a.xml", database("CREATE TABLE t (a)"), "sqlite"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_formats_are_told_apart(name, content, expected):
    assert entry_of(content, name)["format"] == expected


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("", []),
        ("\n", [""]),
        ("a\n\n", ["a", ""]),
        ("a\r\nb", ["a", "b"]),
        ("\ufeffa\n", ["a"]),
        ("a\rb\fc\u2028d\x85e\n", ["a\rb\fc\u2028d\x85e"]),
    ],
)
def test_lines(content, lines):
    assert entry_of(content)["view"] == {"lines": lines, "line_count": len(lines), "truncated": False}


def test_key_file():
    text = 'top=1\r\n # note\n; note\n[a b]\n key = "x = y" \nname[de]=\\n\n\n[empty]\n[a b]\nlast=1\nlast=\n'
    groups = {"": {"top": "1"}, "a b": {"key": '"x = y" ', "name[de]": "\\n", "last": ""}, "empty": {}}
    assert entry_of(text)["view"] == {"groups": groups}


def test_the_last_duplicate_json_key_wins():
    assert entry_of('{"a": 1, "a": 2}')["view"] == {"a": 2}


@pytest.mark.parametrize("number", ["9007199254740993", "0.12345678901234567890", "-0"])
def test_only_reas_limits_refuse_a_number_that_a_double_alters(number):
    assert "error" not in entry_of(f"[{number}]")
    assert "does not fit a double" in entry_of(f"[{number}]", limits=REA)["error"]


@pytest.mark.parametrize("number", ["1e999", "1" * 5000], ids=["large", "long"])
def test_a_json_number_past_comparing_is_a_view_error(number):
    assert "to compare" in entry_of(f"[{number}]")["error"]


def test_json_depth():
    assert "error" not in entry_of("[" * 500 + "]" * 500)
    assert "nested more than 500 deep" in entry_of("[" * 501 + "]" * 501)["error"]


def test_gzip_is_the_document_inside_it():
    entry = entry_of(gzip.compress(b"1") + gzip.compress(b"2"), "a.json")
    assert (entry["format"], entry["view"], entry["compression"]) == ("json", 12, "gzip")
    assert entry_of(gzip.compress(zipped({"a": "a"})))["view"]["entry_count"] == 1
    assert entry_of(gzip.compress(gzip.compress(b"a")))["format"] == "binary"
    inner = entry_of(gzip.compress(database("CREATE TABLE t (a)")))
    assert (inner["format"], inner["error"]) == ("sqlite", "a database inside a gzip file is not read")


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data[:-8] + b"\0" * 8])
def test_a_damaged_gzip_stream_has_no_format(damage):
    entry = entry_of(damage(gzip.compress(b"text")))
    assert entry["format"] is None
    assert "damaged" in entry["error"]


def test_reas_limits():
    assert entry_of("a\n" * 5000, limits=REA)["truncated"] is False
    cut = entry_of("a\n" * 5001, limits=REA)["view"]
    assert (len(cut["lines"]), cut["line_count"], cut["truncated"]) == (5000, 5001, True)
    assert "4 MiB" in entry_of(f'["{"a" * (4 << 20)}"]', limits=REA)["error"]
    assert "4 MiB" in entry_of(f"[a]\nb={'c' * (4 << 20)}", limits=REA)["error"]
    assert "100 times" in entry_of(gzip.compress(b"a" * 100_000), limits=REA)["error"]
    assert "error" not in entry_of(gzip.compress(b"a" * 100_000))
    assert "error" not in entry_of(gzip.compress(os.urandom(100)), limits=REA)
