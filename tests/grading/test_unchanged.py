import json
import sqlite3
import zipfile
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.diff.pairing import align
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.host_names import Host
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.limits import REA, WHOLE


def home(files, limits):
    files = files if isinstance(files, dict) else {"f": files}
    data = {path: text.encode() if isinstance(text, str) else text for path, text in files.items() if text is not None}
    return FileViews(MemoryFiles(data), limits)


def judge(seed, attempt, hosts=(), limits=WHOLE, **options):
    """The verdict, which must be the same on lazy views and on the JSON that a bundle's server sends."""
    check = {"kind": "unchanged", "file": "f"} | {key.rstrip("_"): value for key, value in options.items()}
    lazy = home(seed, limits), home(attempt, limits)
    readings = [check["reading"]] if "reading" in check else []
    plain = [json.loads(json.dumps({path: serialize_entry(state[path], readings) for path in state})) for state in lazy]
    verdict, on_plain = (evaluate(check, now, Baseline(then, hosts)) for then, now in (lazy, plain))
    assert verdict.outcome == on_plain.outcome
    return verdict


def archive(**entries):
    output = BytesIO()
    with zipfile.ZipFile(output, "w") as zipped:
        for name, data in entries.items():
            zipped.writestr(name, data)
    return output.getvalue()


def database(*rows):
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE t (name, stock)")
    connection.executemany("INSERT INTO t VALUES (?, ?)", rows)
    connection.commit()
    data = connection.serialize()
    connection.close()
    return data


LIST = '<l><i n="a" v="1"/><i n="b" v="2"/><i n="c" v="3"/></l>'


@pytest.mark.parametrize(
    ("attempt", "said"),
    [
        (LIST.replace('<i n="b" v="2"/>', ""), '<i n="b" v="2"/> was lost from /root/children/[name=i][#2]'),
        (LIST.replace('v="3"', 'v="4"'), '[name=i][#3]/attributes/v changed from "3" to "4"'),
        (LIST.replace("</l>", '<i n="d"/></l>'), '<i n="d"/> was added'),
        ('<l><i n="c" v="3"/><i n="a" v="1"/><i n="b" v="2"/></l>', '<i n="c" v="3"/> was moved'),
        (LIST.replace(' v="1"', ""), '"1" was lost'),
        (LIST[:-3], "not well-formed XML"),
        ("", "a file that reads as text"),
        (None, "no such file"),
    ],
)
def test_damage_fails_and_is_named(attempt, said):
    verdict = judge(LIST, attempt)
    assert verdict.outcome == "failed"
    assert said in verdict.found


@pytest.mark.parametrize(
    ("seed", "attempt"),
    [
        ('<a x="1" y="2"/>', '<a y="2"\r\n x="1"></a>'),
        ('<a x="37.85" y="5"/>', '<a x="37.850000000000001" y="5.000"/>'),
        ("<p>at 3:30 sharp</p>", "<p>at <c>3</c>:<c>30</c> sharp</p>"),
        ('<p>a <c w="b">bold one</c></p>', '<p>a <c w="b">bold</c><c w="b"> one</c></p>'),
        ("<p>a&lt;b</p>", "<p>a<![CDATA[<]]><!-- note -->b</p>"),
        ('{"a": 1, "b": [2.0]}', '{"b": [2], "a": 1.0}'),
        ("[g]\na=1\nb=2\n", "\ufeff[g]\r\nb = 2\r\na = 1\r\n"),
        ("one\ntwo\n", "one\r\ntwo"),
        (archive(a="<a/>", b=b"\0"), archive(b=b"\0", a="<a></a>")),
        (database(("saw", 1), ("axe", 2)), database(("axe", 2), ("saw", 1))),
    ],
)
def test_another_spelling_of_the_same_content_passes(seed, attempt):
    assert judge(seed, attempt).passed


@pytest.mark.parametrize(
    ("seed", "attempt"),
    [
        ('<a zip="0123"/>', '<a zip="123"/>'),
        ('<a phone="+4420"/>', '<a phone="4420"/>'),
        ('<a n="12345678901234567890"/>', '<a n="12345678901234567891"/>'),
        ('<a n="12345678901.25"/>', '<a n="12345678901.26"/>'),
        ('<a n="-12345678901234567890"/>', '<a n="-12345678901234567891"/>'),
        ('<a colour="1e5000"/>', '<a colour="1e6000"/>'),
        ("<r><cell>1</cell><cell>23</cell></r>", "<r><cell>12</cell><cell>3</cell></r>"),
        ('<p>a <c w="b">bold</c></p>', "<p>a <c>bold</c></p>"),
        ('{"a": 1}', '{"a": true}'),
        ('{"a": 1}', '{"a": "1"}'),
        ('{"a": null}', "{}"),
        ("1.50\n", "1.5\n"),
        (b"\0\1", b"\0\2"),
        (archive(a=b"\0\1"), archive(a=b"\0\2")),
        (database(("saw", 1), ("saw", 1)), database(("saw", 1))),
    ],
)
def test_a_near_likeness_fails(seed, attempt):
    assert judge(seed, attempt).outcome == "failed"


def test_an_exemption_excuses_its_member_wherever_it_stands():
    exempt = {"except_": ["/root/children/[@n=d]"]}
    assert judge(LIST, LIST, **exempt).passed
    assert judge(LIST, LIST.replace("<l>", '<l><i n="d"/>'), **exempt).passed
    assert not judge(LIST, LIST.replace('<i n="a" v="1"/>', '<i n="d"/>'), **exempt).passed


def test_an_edit_made_twice_needs_its_exemption_twice():
    twice = LIST.replace("</l>", '<i n="d"/><i n="d"/></l>')
    assert "matches 0 in the seed and 2 here" in judge(LIST, twice, except_=["/root/children/[@n=d]"]).found
    assert judge(LIST, twice, except_=["/root/children/[@n=d]"] * 2).passed


def test_a_wide_exemption_still_excuses_only_one():
    exempt = {"except_": ["/root/children/[name=i]"]}
    assert judge(LIST, LIST.replace("</l>", '<i n="d"/></l>'), **exempt).passed
    assert not judge(LIST, LIST.replace('v="1"', 'v="9"').replace("</l>", '<i n="d"/></l>'), **exempt).passed


def test_a_rename_exempts_the_name_and_guards_the_rest():
    exempt = {"except_": ["/root/children/[@n=b]/attributes/n", "/root/children/[@n=z]/attributes/n"]}
    assert judge(LIST, LIST.replace('"b"', '"z"'), **exempt).passed
    assert not judge(LIST, LIST.replace('"b" v="2"', '"z" v="0"'), **exempt).passed


def test_lines_and_blank_lines():
    assert judge("a\nb\n", "a\nnew\nb\n", except_lines=["new"]).passed
    assert not judge("a\nb\n", "a\nnew\nnew\nb\n", except_lines=["new"]).passed
    assert judge("a\nb\n", "a\n\nb\n").found == 'that "" was added at line 2'
    assert judge("a\nb\n", "a\n \nb\n\n", ignore_blank_lines=True).passed


def test_patterns_reach_any_depth_and_any_spelling():
    seed, attempt = '<a><b><d zoom="1" x="1"/></b></a>', '<a isSelected="1"><b><d zoom="2" x="1"/></b></a>'
    assert judge(seed, attempt, ignore=["/**/attributes/zoom", "/**/attributes/*selected"]).passed
    assert judge(seed, attempt, ignore=["/root/children/[**][name=d]/attributes/zoom", "/root/attributes"]).passed
    assert not judge(seed, attempt.replace('x="1"', 'x="2"'), ignore=["/**/zoom", "/**/*selected"]).passed


def test_only_the_named_members_may_move():
    c_first, a_last = (
        '<i n="c" v="3"/><i n="a" v="1"/><i n="b" v="2"/>',
        '<i n="b" v="2"/><i n="c" v="3"/><i n="a" v="1"/>',
    )
    assert judge(LIST, f"<l>{c_first}</l>", unordered=["/root/children/[@n=c]"]).passed
    assert not judge(LIST, f"<l>{a_last}</l>", unordered=["/root/children/[@n=c]"]).passed
    assert not judge(LIST, f"<l>{c_first.replace('3', '4')}</l>", unordered=["/root/children/*"]).passed


def test_references_follow_renumbered_ids():
    seed = '<p><t id="1" n="dig"/><t id="2" n="sow"/><link to="2"/></p>'
    moved = '<p><t id="1" n="new"/><t id="2" n="dig"/><t id="3" n="sow"/><link to="{}"/></p>'
    options = {
        "except_": ["/root/children/[@n=new]"],
        "ids": [{"members": "/**/[name=t]", "id": "/attributes/id", "references": ["/**/attributes/to"]}],
    }
    assert judge(seed, moved.format(3), **options).passed
    for wrong_target in (1, 2, 9):
        assert not judge(seed, moved.format(wrong_target), **options).passed


def test_a_lookup_names_the_row_that_an_edit_brought():
    seed = '{"nodes": [{"id": 1, "n": "a"}], "tree": [{"of": 1}]}'
    attempt = '{"nodes": [{"id": 1, "n": "a"}, {"id": 7, "n": "b"}], "tree": [{"of": 1}, {"of": %d}]}'
    options = {"let": {"b": "/nodes/[n=b]/id"}, "except_": ["/nodes/[n=b]", "/tree/[of={b}]"]}
    assert judge(seed, attempt % 7, **options).passed
    assert not judge(seed, attempt % 8, **options).passed


def test_text_in_attributes_may_be_split():
    seed, split = '<s><T F="x" CH="ab"/></s>', '<s><T F="x" CH="a"/><T F="x" CH="b"/></s>'
    assert judge(seed, split, runs=["T@CH"]).passed
    assert judge(seed, split.replace('"b"', '"z"'), runs=["T@CH"], ignore=["/**/CH"]).passed
    assert not judge(seed, split.replace('F="x" CH="b"', 'F="y" CH="b"'), runs=["T@CH"]).passed


def test_homes_and_hosts_are_placeholders():
    seed = '<a p="/home/user/x" u="user@localhost" q="%2Fhome%2Fuser%2Fx"/>'
    attempt = '<a p="/tmp/run-7/x" u="ada@studio-7" q="%2Fhome%2Fada%2Fx"/>'
    assert judge(seed, attempt, [Host("/home/ada", "ada", "studio-7"), Host("/tmp/run-7")]).passed
    assert not judge(seed, attempt, [Host("/home/ada", "ada", "studio-7")]).passed


def test_other_documents_and_copies():
    seed = {"f": "a\n", "g": "b\n"}
    assert judge(seed, seed, also=["g"]).passed
    assert judge(seed, {"f": "a\n", "g": ""}, also=["g"]).found == 'in g: that "b" was lost from line 1'
    assert judge({"g": "b\n"}, {"f": "b\r\n"}, seed_file="g").passed
    assert judge({}, seed).outcome == "undecided"


def test_a_cut_view_decides_nothing():
    seed = "line\n" * 6000
    assert judge(seed, seed + "lost in the cut\n", limits=REA).outcome == "undecided"
    assert judge(archive(a=seed), archive(a=seed + "more\n"), limits=REA).outcome == "undecided"


def test_a_formula_replaced_by_its_value_shows_in_the_reading():
    ignore = ["/sheets/*/rows/*/cells/[*][formula*==]/value"]
    options = {"file": "f.csv", "reading": "spreadsheet/3", "ignore": ignore}
    assert not judge({"f.csv": "a,2,=B1*2\n"}, {"f.csv": "a,2,4\n"}, **options).passed


@given(st.lists(st.integers(0, 4), max_size=9), st.lists(st.integers(0, 4), max_size=9), st.booleans())
def test_the_verdict_is_equality_and_a_failure_says_what(before, after, in_any_order):
    seed, attempt = ("<l>" + "".join(f'<i n="{n}"><j/></i>' for n in side) + "</l>" for side in (before, after))
    verdict = judge(seed, attempt, unordered=["/root/children/*"] * in_any_order)
    assert verdict.passed == (sorted(before) == sorted(after) if in_any_order else before == after)
    assert verdict.passed or "<i n=" in verdict.found or "/attributes/n changed" in verdict.found


@given(st.lists(st.integers(0, 30), max_size=400), st.lists(st.integers(0, 30), max_size=400))
def test_alignment_pairs_equal_keys_in_order(before, after):
    pairs = align(before, after)
    assert all(before[i] == after[j] for i, j in pairs)
    assert [j for _, j in pairs] == sorted({j for _, j in pairs})
    assert len({i for i, _ in pairs}) == len(pairs)
    assert align(before, before) == [(i, i) for i in range(len(before))]


@pytest.mark.parametrize("member", [1, None, {"title": "x"}, {"name": "span"}, ["a"]])
def test_json_that_only_looks_like_an_element(member):
    def tree(last):
        return json.dumps({"name": "top", "attributes": {}, "children": [member, member, last]})

    assert judge(tree(2), tree(2) + "\n").passed
    assert judge(tree(2), tree(3)).outcome == "failed"


def test_deeply_nested_runs_are_compared_promptly():
    def nested(text):
        return "<p>" + '<span k="1">' * 40 + text + "</span>" * 40 + "</p>"

    assert judge(nested("ab"), nested("a<span>b</span>")).passed
    assert judge(nested("ab"), nested("ac")).outcome == "failed"


@pytest.mark.parametrize(("old", "new"), [("12345678901.23", "12345678901.24"), ("1e+999", "2e+999")])
def test_large_numbers_keep_their_digits(old, new):
    assert judge(f'<a v="{old}"/>', f'<a v="{new}"/>').outcome == "failed"
    assert judge('<a v="12345678901.23"/>', '<a v="12345678901.2300001"/>').passed


@pytest.mark.parametrize("option", ["except_", "ignore"])
def test_an_nth_at_any_depth_is_counted_over_the_whole_tree(option):
    sections = "<r><s><p>a</p><p>{}</p></s><s><p>c</p><p>{}</p></s></r>".format
    second = {option: ["/root/children/[**][name=p][#2]"]}
    assert judge(sections("b", "d"), sections("x", "d"), **second).passed
    assert judge(sections("b", "d"), sections("b", "x"), **second).outcome == "failed"
