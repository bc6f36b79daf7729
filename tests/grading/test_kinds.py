import gzip

import pytest

from tests.grading.support import database, judge, outcome, zipped

TODO = "call the plumber\nbuy milk\n\nbuy eggs\nbuy milk\n"
SHED = database("""
    CREATE TABLE tools (id INTEGER PRIMARY KEY, name TEXT, price REAL, lent INTEGER, photo BLOB);
    INSERT INTO tools VALUES (1, 'saw', 2.0, 1, NULL), (2, 'drill', 7.5, 0, x'00ff'), (3, 'saw', 3.5, 0, NULL);
""")
MEETING = """<!DOCTYPE doc SYSTEM "doc.dtd"><doc>
  <p id="time">Starts at <c>3</c>:<c>30</c> <c>sharp</c><![CDATA[!]]></p>
  <p id="wrapped"> one
\ttwo </p>
  <p id="hard">a\u00a0b</p>
  <story><ITEXT CH="Supper  at "/>ignored<run><ITEXT CH="7"/></run></story>
</doc>"""
TIME = "/root/children/[@id=time]"


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("file_present", {}, "passed"),
        ("file_absent", {}, "failed"),
        ("lines_present", {"lines": ["buy eggs", "call the plumber", ""]}, "passed"),
        ("lines_present", {"lines": ["buy eggs", "buy jam"]}, "failed"),
        ("lines_present", {"lines": ["buy"]}, "failed"),
        ("lines_present", {"lines": ["Buy milk"]}, "failed"),
        ("lines_present", {"lines": ["buy milk "]}, "failed"),
        ("lines_absent", {"lines": ["buy", "buy jam"]}, "passed"),
        ("lines_absent", {"lines": ["buy jam", "buy eggs"]}, "failed"),
        ("line_count", {"exact": "buy milk", "equals": 2}, "passed"),
        ("line_count", {"exact": "buy milk", "equals": 1}, "failed"),
        ("line_count", {"exact": "buy milk", "equals": 3}, "failed"),
        ("line_count", {"exact": "", "equals": 1}, "passed"),
        ("line_count", {"contains": "uy ", "at_least": 3}, "passed"),
        ("line_count", {"contains": "uy ", "at_least": 4}, "failed"),
        ("line_count", {"contains": "uy ", "at_most": 3}, "passed"),
        ("line_count", {"contains": "uy ", "at_most": 2}, "failed"),
        ("line_count", {"contains": "b.y", "equals": 0}, "passed"),
        ("line_count", {"contains": "Buy", "at_most": 0}, "passed"),
    ],
)
def test_line_checks(kind, fields, expected):
    assert outcome(TODO, kind, **fields) == expected
    assert outcome("\ufeff" + TODO.replace("\n", "\r\n"), kind, **fields) == expected


@pytest.mark.parametrize(
    ("found", "value", "expected"),
    [
        (1, 1.0, "passed"),
        (1, True, "failed"),
        (False, 0, "failed"),
        ([True], [1], "failed"),
        ("1", 1, "failed"),
        (None, None, "passed"),
        (None, False, "failed"),
        ({"a": 1, "b": [2]}, {"b": [2.0], "a": 1}, "passed"),
        ({"a": 1}, {"a": 1, "b": None}, "failed"),
        ([1, 2], [2, 1], "failed"),
        ([], {}, "failed"),
        ("", [], "failed"),
        (2**53 + 1, 2**53, "failed"),
    ],
)
def test_equality_is_json_equality(found, value, expected):
    assert outcome({"key": found}, "value_equals", pointer="/key", value=value) == expected


@pytest.mark.parametrize(
    ("found", "value", "tolerance", "expected"),
    [
        ("5.0000000000000000", 5, 0.01, "passed"),
        ("1.2500", 1.25, 0, "passed"),
        ("437.80000000000001", 437.8, 0, "passed"),
        ("437.80000000001", 437.8, 0, "failed"),
        ("9007199254740993", 2**53, 0, "failed"),
        (2.5, 2.4, 0.1, "passed"),
        (2.51, 2.4, 0.1, "failed"),
        (2.29, 2.4, 0.1, "failed"),
        *((numeral, 5, 0, "passed") for numeral in ("5.", "+5", ".5e1", "50E-1", " 5\n")),
        *((other, 5, 9, "failed") for other in ("5 kg", "5,0", "0x5", "0_5", "٥", "NaN", "Infinity", "", ".", [5])),
        ("1e999999999999999999999", 5, 1, "failed"),
        (True, 1, 0, "failed"),
        (None, 0, 1, "failed"),
        ({"name": "v", "attributes": {}, "children": ["5"]}, 5, 0, "failed"),
    ],
)
def test_tolerance(found, value, tolerance, expected):
    assert outcome({"key": found}, "value_equals", pointer="/key", value=value, tolerance=tolerance) == expected


@pytest.mark.parametrize("text", ["437.80", "437.80000000000001136868", "43<c>7</c>.<c>8</c>"])
def test_tolerance_reads_an_element_as_its_text(text):
    cell = f"<cell>{text}</cell>"
    assert outcome(cell, "value_equals", pointer="/root", value=437.8, tolerance=0) == "passed"
    assert outcome(cell, "value_equals", pointer="/root", value=437.9, tolerance=0.01) == "failed"
    archive = zipped({"a.xml": cell})
    assert outcome(archive, "value_equals", pointer="/entries/0/view/root", value=437.8, tolerance=0) == "passed"


@pytest.mark.parametrize(
    ("kind", "pointer", "value", "options", "expected"),
    [
        ("text_equals", TIME, "Starts at 3:30 sharp!", {}, "passed"),
        ("text_equals", TIME, "starts at 3:30 sharp!", {}, "failed"),
        ("text_equals", TIME, "3:30", {}, "failed"),
        ("text_contains", TIME, "3:30 sharp", {}, "passed"),
        ("text_contains", TIME, "13:30", {}, "failed"),
        ("text_equals", f"{TIME}/children/0", "Starts at ", {}, "passed"),
        ("text_equals", f"{TIME}/attributes/id", "time", {}, "passed"),
        ("text_equals", f"{TIME}/name", "p", {}, "failed"),
        ("text_contains", f"{TIME}/children", "3", {}, "failed"),
        ("text_contains", f"{TIME}/attributes", "time", {}, "failed"),
        ("text_equals", "/doctype/name", "doc", {}, "failed"),
        ("text_equals", "/root/children/[@id=wrapped]", "one two", {}, "failed"),
        ("text_equals", "/root/children/[@id=wrapped]", "one \r\n two\t", {"normalize_whitespace": True}, "passed"),
        ("text_equals", "/root/children/[@id=hard]", "a b", {"normalize_whitespace": True}, "failed"),
        ("text_equals", "/root/children/[name=story]", "Supper  at 7", {"text_attribute": "CH"}, "passed"),
        ("text_contains", "/root/children/[name=story]", "ignored", {"text_attribute": "CH"}, "failed"),
        ("text_contains", "/root", "r at 7", {"text_attribute": "CH", "normalize_whitespace": True}, "passed"),
        ("text_equals", f"{TIME}/attributes/id", "time", {"text_attribute": "id"}, "failed"),
    ],
)
def test_text_checks(kind, pointer, value, options, expected):
    assert outcome(MEETING, kind, pointer=pointer, value=value, **options) == expected
    assert outcome(gzip.compress(MEETING.encode()), kind, pointer=pointer, value=value, **options) == expected
    archive = zipped({"a/b.xml": MEETING})
    assert outcome(archive, kind, pointer=f"/entries/[name=a~1b.xml]/view{pointer}", value=value, **options) == expected


def test_text_checks_need_xml():
    shaped = {"root": {"name": "p", "attributes": {}, "children": ["hi"]}}
    archive = zipped({"a.json": shaped})
    assert outcome(shaped, "text_equals", pointer="/root", value="hi") == "failed"
    assert outcome(shaped, "text_equals", pointer="/root/children/0", value="hi") == "failed"
    assert outcome(archive, "text_equals", pointer="/entries/0/view/root", value="hi") == "failed"
    assert outcome(archive, "text_equals", pointer="/entries/0/name", value="a.json") == "failed"


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("row_present", {"where": {"name": "saw", "price": 2}}, "passed"),
        ("row_present", {"where": {"name": "saw", "price": 7.5}}, "failed"),
        ("row_present", {"where": {"lent": True}}, "failed"),
        ("row_present", {"where": {"id": "1"}}, "failed"),
        ("row_present", {"where": {"photo": None}}, "passed"),
        ("row_present", {"where": {"photo": {"blob_hex": "00ff"}}}, "passed"),
        ("row_present", {"where": {"colour": None}}, "failed"),
        ("row_absent", {"where": {"name": "axe"}}, "passed"),
        ("row_absent", {"where": {"name": "drill"}}, "failed"),
        ("row_absent", {"table": "gone", "where": {"name": "drill"}}, "passed"),
        ("row_count", {"equals": 3}, "passed"),
        ("row_count", {"at_most": 2}, "failed"),
        ("row_count", {"where": {"name": "saw"}, "equals": 2}, "passed"),
        ("row_count", {"where": {"name": "saw"}, "at_least": 3}, "failed"),
        ("row_count", {"table": "gone", "equals": 0}, "passed"),
    ],
)
def test_row_checks(kind, fields, expected):
    assert outcome(SHED, kind, **{"table": "tools"} | fields) == expected


@pytest.mark.parametrize(
    ("content", "kind", "fields", "found"),
    [
        (TODO, "lines_present", {"lines": ["buy egg"]}, 'the closest is line 4, "buy eggs"'),
        ("a\rb\r", "lines_present", {"lines": ["b"]}, "a carriage return alone ends no line"),
        (TODO, "lines_absent", {"lines": ["buy eggs"]}, '"buy eggs" at line 4'),
        (SHED, "row_present", {"table": "tools", "where": {"name": "drill", "price": 8}}, '"price":7.5'),
        (SHED, "row_present", {"table": "tool", "where": {"id": 1}}, 'the tables are "tools"'),
        (SHED, "row_present", {"table": "tools", "where": {"Name": 1}}, 'the columns are "id", "name"'),
        ({"a": "5"}, "value_equals", {"pointer": "/a", "value": 5}, "a string never equals a number"),
        ({"a": "five"}, "value_equals", {"pointer": "/a", "value": 5, "tolerance": 0}, "not a number"),
        ({"a": {"b": 1}}, "value_equals", {"pointer": "/a/c/d", "value": 1}, 'no "c" in /a, which has the keys "b"'),
        (MEETING, "text_equals", {"pointer": "/root/children/[@id=hard]", "value": "a b"}, r'"a\u00a0b"'),
        (MEETING, "text_equals", {"pointer": "/root/children/[name=p]", "value": ""}, "matches 3 members"),
        (MEETING, "text_equals", {"pointer": "/root/children/[name=p][@id=x]", "value": ""}, "[name=p] matches 3"),
        ({"a": "x" * 5000 + "b"}, "value_equals", {"pointer": "/a", "value": "x" * 5000 + "c"}, 'xxb"'),
        ("<doc><p></doc>", "value_equals", {"pointer": "/root/name", "value": "doc"}, "not well-formed XML"),
        ("é\n".encode("latin-1"), "lines_present", {"lines": ["é"]}, "another encoding than UTF-8"),
        ("café\n".encode("latin-1"), "lines_present", {"lines": ["café"]}, "another encoding than UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_failure_says_what_was_found(content, kind, fields, found):
    verdict = judge(content, kind, **fields)
    assert verdict.outcome == "failed"
    assert found in verdict.found
    assert len(verdict.description) < 1000


def test_a_description_is_one_sentence_of_expected_and_found():
    verdict = judge({"size": 3}, "value_equals", pointer="/size", value=5, tolerance=0.5)
    assert verdict.description == "file: expected 5 within 0.5 at /size; found 3"
