"""Files that are absent, have no view, or are cut."""

import gzip

import pytest

from pytest_rea.views.limits import REA, WHOLE
from tests.grading.support import database, judge, outcome, zipped

# Each kind that reads a view, with its outcome on an absent file.
VIEW_CHECKS = [
    ("lines_present", {"lines": ["a"]}, "failed"),
    ("lines_absent", {"lines": ["a"]}, "passed"),
    ("line_count", {"exact": "a", "equals": 0}, "passed"),
    ("line_count", {"contains": "a", "at_least": 1}, "failed"),
    ("value_equals", {"pointer": "/a", "value": None}, "failed"),
    ("value_absent", {"pointer": "/a/[b=c]/d"}, "passed"),
    ("text_equals", {"pointer": "/root", "value": ""}, "failed"),
    ("text_contains", {"pointer": "/root", "value": "a"}, "failed"),
    ("row_present", {"table": "t", "where": {"a": 1}}, "failed"),
    ("row_absent", {"table": "t", "where": {"a": 1}}, "passed"),
    ("row_count", {"table": "t", "equals": 0}, "passed"),
    ("member_count", {"pointer": "", "equals": 0}, "failed"),
    ("in_order", {"lines": ["a", "b"]}, "failed"),
]
BINARY = b"\x89PNG\0\0"
DAMAGED = gzip.compress(b"a\n" * 100)[:-12]
SMALL = WHOLE._replace(lines=2, xml_nodes=6, rows=2, tables=2, entries=3)
CUT_XML = '<r><p id="1">12</p><p id="2">three<b>four</b></p><p id="3"/></r>'
CUT_DATABASE = database("""
    CREATE TABLE long (a); INSERT INTO long VALUES (1), (2), (3);
    CREATE TABLE short (a); INSERT INTO short VALUES (1), (2);
""")
MANY_TABLES = database("CREATE TABLE a (x); CREATE TABLE b (x); CREATE TABLE c (x)")


@pytest.mark.parametrize(("kind", "fields", "on_absent"), VIEW_CHECKS)
def test_absent_binary_and_unreadable_files(kind, fields, on_absent):
    assert outcome(None, kind, **fields) == on_absent
    assert outcome(BINARY, kind, **fields) == "failed"
    assert outcome(DAMAGED, kind, **fields) == "undecided"
    assert outcome(b"GVariant\0\0\0\0", kind, **fields) != "passed"


@pytest.mark.parametrize("content", [None, "", BINARY, DAMAGED])
def test_presence_needs_no_view(content):
    assert judge(content, "file_present").passed == (content is not None)
    assert judge(content, "file_absent").passed == (content is None)


@pytest.mark.parametrize("content", ["<a/>", "{}", "[group]\nkey=value", zipped({"a": "a"})], ids=range(4))
def test_another_format_fails_even_a_check_of_absence(content):
    assert outcome(content, "lines_absent", lines=["x"]) == "failed"
    assert outcome(content, "line_count", exact="x", equals=0) == "failed"
    assert outcome(content, "row_absent", table="t", where={"a": 1}) == "failed"
    assert outcome(content, "row_count", table="t", equals=0) == "failed"


@pytest.mark.parametrize("damaged", ["<r><p>", ""])
def test_damaging_a_document_does_not_remove_a_value_from_it(damaged):
    assert outcome(damaged, "value_absent", pointer="/root/children/[name=p]") == "failed"


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("lines_present", {"lines": ["b"]}, "passed"),
        ("lines_present", {"lines": ["c"]}, "undecided"),
        ("lines_absent", {"lines": ["z"]}, "undecided"),
        ("lines_absent", {"lines": ["a"]}, "failed"),
        ("line_count", {"exact": "a", "equals": 1}, "undecided"),
        ("line_count", {"exact": "a", "at_least": 1}, "undecided"),
        ("in_order", {"lines": ["a", "b"]}, "undecided"),
    ],
)
def test_cut_text(kind, fields, expected):
    assert outcome("a\nb\nc\n", kind, SMALL, **fields) == expected


@pytest.mark.parametrize(
    ("kind", "pointer", "fields", "expected"),
    [
        ("value_equals", "/root/children/0/attributes/id", {"value": "1"}, "passed"),
        ("value_equals", "/root/children/0/attributes/id", {"value": "2"}, "failed"),
        ("value_equals", "/root/children/[@id=1]/name", {"value": "p"}, "undecided"),
        ("value_equals", "/root/children/2/name", {"value": "p"}, "undecided"),
        ("value_equals", "/root/children/0/children", {"value": ["12"]}, "undecided"),
        ("value_equals", "/root/children/0", {"value": 12, "tolerance": 0}, "undecided"),
        ("value_equals", "/root/children/0/children/0", {"value": 12, "tolerance": 0}, "passed"),
        ("value_absent", "/root/children/9", {}, "undecided"),
        ("value_absent", "/root/children/[@id=9]", {}, "undecided"),
        ("value_absent", "/root/children/0", {}, "failed"),
        ("text_contains", "/root/children/1", {"value": "three"}, "undecided"),
        ("text_equals", "/root/children/1/children/0", {"value": "three"}, "passed"),
        ("text_equals", "/root/children/1/attributes/id", {"value": "3"}, "failed"),
        ("member_count", "/root/children", {"at_least": 1}, "undecided"),
    ],
)
def test_cut_xml(kind, pointer, fields, expected):
    assert outcome(CUT_XML, kind, SMALL, pointer=pointer, **fields) == expected
    archive = zipped({"cut.xml": CUT_XML})
    assert outcome(archive, kind, SMALL, pointer=f"/entries/[name=cut.xml]/view{pointer}", **fields) == expected


@pytest.mark.parametrize(
    ("content", "kind", "fields", "expected"),
    [
        (CUT_DATABASE, "row_present", {"table": "long", "where": {"a": 2}}, "passed"),
        (CUT_DATABASE, "row_present", {"table": "long", "where": {"a": 3}}, "undecided"),
        (CUT_DATABASE, "row_absent", {"table": "long", "where": {"a": 9}}, "undecided"),
        (CUT_DATABASE, "row_absent", {"table": "long", "where": {"a": 1}}, "failed"),
        (CUT_DATABASE, "row_count", {"table": "long", "at_least": 1}, "undecided"),
        (CUT_DATABASE, "row_count", {"table": "short", "equals": 2}, "passed"),
        (CUT_DATABASE, "row_count", {"table": "gone", "equals": 0}, "passed"),
        (CUT_DATABASE, "value_absent", {"pointer": "/tables/short/rows/5"}, "undecided"),
        (CUT_DATABASE, "member_count", {"pointer": "/tables/long", "reading": "records/2", "equals": 2}, "undecided"),
        (MANY_TABLES, "row_count", {"table": "c", "equals": 0}, "undecided"),
        (MANY_TABLES, "row_count", {"table": "a", "equals": 0}, "passed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_cut_database(content, kind, fields, expected):
    assert outcome(content, kind, SMALL, **fields) == expected


@pytest.mark.parametrize(
    ("kind", "pointer", "fields", "expected"),
    [
        ("value_absent", "/entries/[name=z]", {}, "undecided"),
        ("value_absent", "/entries/3", {}, "undecided"),
        ("value_equals", "/entries/[name=a]/name", {"value": "a"}, "undecided"),
        ("value_equals", "/entries/0/view", {"value": {"k": 1}}, "passed"),
        ("value_absent", "/entries/0/view/other", {}, "passed"),
        ("value_equals", "/entry_count", {"value": 4}, "passed"),
    ],
)
def test_cut_listing(kind, pointer, fields, expected):
    assert outcome(zipped(dict.fromkeys("abcd", '{"k": 1}')), kind, SMALL, pointer=pointer, **fields) == expected


@pytest.mark.parametrize(
    ("kind", "pointer", "fields", "expected"),
    [
        ("value_equals", "null.json]/view", {"value": None}, "passed"),
        ("value_equals", "picture]/view", {"value": None}, "failed"),
        ("value_absent", "picture]/view/a", {}, "failed"),
        ("value_equals", "picture]/format", {"value": "binary"}, "passed"),
        ("value_equals", "picture]/size", {"value": len(BINARY)}, "passed"),
        ("value_absent", "inner.zip]/view/entries/9", {}, "undecided"),
        ("value_equals", "inner.db]/view", {"value": None}, "undecided"),
        ("value_equals", "inner.db]/format", {"value": "sqlite"}, "passed"),
        ("value_absent", "whole.xml]/view/root/children/[name=p]", {}, "passed"),
        ("value_absent", "gone]", {}, "passed"),
        ("value_absent", "gone]/view/a", {}, "failed"),
    ],
)
def test_an_entry_is_judged_by_itself(kind, pointer, fields, expected):
    entries = {"null.json": "null", "picture": BINARY, "inner.zip": zipped({"a": "a"}), "inner.db": MANY_TABLES}
    archive = zipped(entries | {"whole.xml": "<r/>", "cut.xml": CUT_XML})
    limits = WHOLE._replace(xml_nodes=6)
    assert outcome(archive, kind, limits, pointer=f"/entries/[name={pointer}", **fields) == expected


def test_a_json_key_named_truncated_is_data():
    assert outcome({"truncated": True}, "value_absent", pointer="/a") == "passed"


def test_views_are_whole_unless_reas_limits_are_asked_for():
    text = "line\n" * 5000 + "last\n"
    assert outcome(text, "lines_present", WHOLE, lines=["last"]) == "passed"
    verdict = judge(text, "lines_present", REA, lines=["last"])
    assert verdict.outcome == "undecided"
    assert "undecided: the view holds only part of the file" in verdict.description


def test_a_descendant_selector_in_a_scope_may_match_inside_an_archive_entry():
    archive = zipped({"a.xml": '<a><p k="b"/></a>'})
    assert outcome(archive, "every", scope=["/entries/[**][@k=b]/view/*"], meets="[k=b]") == "failed"
