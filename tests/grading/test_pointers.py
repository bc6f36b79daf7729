import pytest

from pytest_rea.grading.documents import open_document
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer, resolve
from pytest_rea.grading.values import to_plain
from pytest_rea.grading.verdicts import Failure
from tests.grading.support import database, entry_of, judge, outcome, state_of, zipped

NOTHING, FAILS = "names nothing", "fails every check"
DATA = {
    "a/b": 1,
    "m~n": 2,
    "~1": 3,
    "": 4,
    "[k=v]": 5,
    "words": ["red", "green", 7],
    "people": [
        {"id": 1, "name": "Ann", "at": {"city": "Oslo"}, "@type": "x", "tags": ["new"], "size": "37.850000000000001"},
        {"id": 2, "name": "Bo=b/c", "at": {"city": "Rome"}, "Item#": "7"},
        {"id": 3, "name": "Ann", "at": {"city": "Lima"}},
    ],
    "by_uid": {"9f": {"title": "one"}, "c2": {"title": "two", "kids": [{"title": "three"}]}},
}
BOOK = """<book>
  <record n="1"><first>Ann</first><last> van  Dam </last><link to="x"/></record>
  <record n="2"><first>Ann</first><last>Lee<at>2026-01-02T03:04:05</at></last><home><city>Oslo</city></home></record>
  <group><record n="3"><first>Cy</first></record><note name="record">call <b>Cy</b></note></group>
</book>"""
LEDGER = """<bank><pay key="7" name="Grocer"/><pay key="8" name="Baker"/><pay key="9" name=""/>
<ope payee="8" amount="3.5" memo="Baker"/><ope payee="7" amount="12"/></bank>"""


def named(content, pointer):
    try:
        place = resolve(open_document(state_of({"file": content}), "file"), pointer)
    except Failure:
        return FAILS
    return NOTHING if place.stopped else to_plain(place.value)


@pytest.mark.parametrize(
    ("pointer", "expected"),
    [
        ("/a~1b", 1),
        ("/m~0n", 2),
        ("/~01", 3),
        ("/", 4),
        ("/[k=v]", 5),
        ("/by_uid/[title=one]", NOTHING),
        ("words", FAILS),
        ("/m~n", FAILS),
        ("/words/0", "red"),
        *((f"/words/{index}", NOTHING) for index in ("01", "3", "-", "-1", "+1", "1.0", "١", "9" * 5000)),
        ("/words/0/0", NOTHING),
        ("/gone/deeper", NOTHING),
        ("/people/[name=Bo=b~1c]/id", 2),
        ("/people/[name=Ann]", FAILS),
        ("/people/[name=Cy]", NOTHING),
        ("/people/[name=Cy]/id", FAILS),
        ("/people/[id=1]", NOTHING),
        *((f"/people/{bad}", FAILS) for bad in ("[]", "[name]", "[=a]", "[@=a]", "[a=b][]", "[#0]", "[>a~1=b]")),
        ("/people/[>a~1b~1c~1d=e]", NOTHING),
        ("/people/[name=Ann][>at~1city=Lima]/id", 3),
        ("/people/[>@type=x]/id", 1),
        ("/people/[>tags~1*=new]/id", 1),
        ("/people/[name*=o=b]/id", 2),
        ("/people/[id#=2.0]/id", 2),
        ("/people/[size#=37.85]/id", 1),
        ("/people/[size#=37.851]", NOTHING),
        ("/people/[Item#=7]/id", 2),
        ("/people/[name=Ann][#2]/id", 3),
        ("/people/[#2][name=Ann]", NOTHING),
        ("/people/[#-1]/id", 3),
        ("/people/[#4]", NOTHING),
        ("/words/[.=green]", "green"),
        ("/words/[.*=ee]", "green"),
        ("/words/[.#=7]", 7),
        ("/words/[.=7]", NOTHING),
        ("/by_uid/[*][title=two]/kids/0/title", "three"),
        ("/by_uid/[*][title=three]", NOTHING),
        ("/by_uid/[*]", FAILS),
        ("/[**][title=three]", {"title": "three"}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_pointers_into_data(pointer, expected):
    assert named(DATA, pointer) == expected


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("[name=record][@n=2]", "2"),
        ("[name=record]", FAILS),
        ("[@n=3]", FAILS),
        ("[>first=Ann]", FAILS),
        ("[>first=Ann][>last=van Dam]", "1"),
        ("[>last= van  Dam ]", FAILS),
        ("[>last=Lee]", "2"),
        ("[>last~1at=2026-01-02T03:04:05]", "2"),
        ("[>home~1city=Oslo]", "2"),
        ("[>*~1city=Oslo]", "2"),
        ("[>link@to=x]", "1"),
        ("[>text()=Ann van Dam]", "1"),
        ("[>text()*=Lee2026]", "2"),
        ("[name=record][#-1]", "2"),
        ("[@n#=1.0]", "1"),
        ("[**][name=record][>first=Cy]", "3"),
        ("[**][name=record][#3]", "3"),
    ],
)
def test_selectors_in_xml(selector, expected):
    pointer = f"/root/children/{selector}/attributes/n"
    assert named(BOOK, pointer) == expected
    assert named(zipped({"book.xml": BOOK}), f"/entries/[name=book.xml]/view{pointer}") == expected


def test_a_deep_search_may_start_at_an_element():
    assert outcome(BOOK, "text_equals", pointer="/root/[**][name=record][>first=Cy]", value="Cy") == "passed"
    assert outcome(BOOK, "member_count", pointer="/root", matching="[**][name=record]", equals=3) == "passed"


def test_a_deep_search_does_not_pass_over_an_entry_that_cannot_be_read():
    archive = zipped({"inner.zip": zipped({"book.xml": BOOK})})
    assert "first name an entry" in judge(archive, "value_absent", pointer="/entries/[**][name=record]").found
    assert outcome(archive, "member_count", pointer="/entries", matching="[**][name=record]", equals=0) == "failed"


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        ([1, 2], {"pointer": "", "equals": 2}, "passed"),
        ([1, 2], {"pointer": "", "at_least": 3}, "failed"),
        ({"a": 1}, {"pointer": "", "equals": 1}, "failed"),
        ({"a": "x"}, {"pointer": "/a", "at_least": 0}, "failed"),
        ({"a": []}, {"pointer": "/b", "equals": 0}, "failed"),
        ("<p>a<b/>c</p>", {"pointer": "/root/children", "equals": 3}, "passed"),
        (DATA, {"pointer": "/people", "matching": "[name=Ann]", "equals": 2}, "passed"),
        (DATA, {"pointer": "/people", "matching": "[name=Ann]", "at_most": 1}, "failed"),
        (DATA, {"pointer": "/people", "matching": "[>at/city=Rome]", "equals": 1}, "passed"),
        (DATA, {"pointer": "/people", "matching": "[name=Cy]", "equals": 0}, "passed"),
        (DATA, {"pointer": "/by_uid", "matching": "[*]", "equals": 2}, "passed"),
        (DATA, {"pointer": "/by_uid", "matching": "[title=none]", "equals": 0}, "failed"),
    ],
)
def test_member_count(content, fields, expected):
    assert outcome(content, "member_count", **fields) == expected


@pytest.mark.parametrize(
    ("lines", "in_order", "adjacent"),
    [
        ("ab", "passed", "passed"),
        ("ac", "passed", "failed"),
        ("bc", "passed", "passed"),
        ("cb", "failed", "failed"),
        ("cad", "passed", "passed"),
        ("abd", "passed", "failed"),
        ("aa", "passed", "failed"),
        ("bb", "failed", "failed"),
        ("az", "failed", "failed"),
    ],
)
def test_lines_in_order(lines, in_order, adjacent):
    text = "a\nb\n \nc\na\nd\n"
    assert outcome(text, "in_order", lines=list(lines)) == in_order
    assert outcome(text, "in_order", lines=list(lines), adjacent=True) == adjacent


@pytest.mark.parametrize(
    ("ids", "in_order", "adjacent"),
    [
        ("ab", "passed", "passed"),
        ("ba", "failed", "failed"),
        ("ac", "passed", "failed"),
        ("bcd", "passed", "passed"),
        ("dc", "failed", "failed"),
        ("ce", "passed", "failed"),
        ("sa", "failed", "failed"),
    ],
)
def test_members_in_order_at_any_depth(ids, in_order, adjacent):
    xml = '<r><s id="s"><p id="a"/><p id="b"/><p id="c"/></s><s><p id="d"/></s><p id="e"/></r>'
    fields = {"pointer": "/root/children", "members": [f"[**][@id={member}]" for member in ids]}
    assert outcome(xml, "in_order", **fields) == in_order
    assert outcome(xml, "in_order", **fields, adjacent=True) == adjacent


def test_the_keys_of_an_object_have_no_order():
    members = ["[*][title=one]", "[*][title=two]"]
    assert "has no order" in judge(DATA, "in_order", pointer="/by_uid", members=members).found


def test_order_names_what_came_between():
    verdict = judge("a\nx\nb\n", "in_order", lines=["a", "b"], adjacent=True)
    assert verdict.found == 'that line "a" is followed by "x", not by line "b"'


@pytest.mark.parametrize(("payee", "expected"), [("Baker", "passed"), ("Grocer", "failed"), ("Nobody", "failed")])
def test_let_follows_a_reference(payee, expected):
    let = {"key": f"/root/children/[@name={payee}]/attributes/key"}
    amount = "/root/children/[name=ope][@payee={key}]/attributes/amount"
    assert outcome(LEDGER, "value_equals", let=let, pointer=amount, value="3.5") == expected
    reference = "/root/children/[@amount=3.5]/attributes/payee"
    assert outcome(LEDGER, "value_equals", let=let, pointer=reference, value="{key}") == expected
    assert outcome(LEDGER, "text_equals", let=let, pointer=reference, value="{key}") == expected


def test_a_failed_look_up_passes_nothing():
    let = {"key": "/root/children/[@name=Nobody]/attributes/key"}
    verdict = judge(LEDGER, "value_absent", let=let, pointer="/root/children/[@payee={key}]")
    assert verdict.outcome == "failed"
    assert "while looking up {key}" in verdict.found
    empty = {"name": "/root/children/[@key=9]/attributes/name"}
    assert outcome(LEDGER, "text_contains", let=empty, pointer="/root", value="{name}") == "failed"


def test_records_reading_joins_tables():
    notes = database("""
        CREATE TABLE node (id, name); INSERT INTO node VALUES (4, 'Garden'), (9, 'Roses'), (5, 'House');
        CREATE TABLE child (id, parent); INSERT INTO child VALUES (9, 4);
    """)
    for parent, expected in (("Garden", "passed"), ("House", "failed")):
        let = {"roses": "/tables/node/[name=Roses]/id", "parent": f"/tables/node/[name={parent}]/id"}
        fields = {
            "reading": "records/2",
            "let": let,
            "pointer": "/tables/child/[id={roses}]/parent",
            "value": "{parent}",
        }
        assert outcome(notes, "value_equals", **fields) == expected
    assert outcome("<a/>", "value_absent", reading="records/2", pointer="/tables/node") == "undecided"


@pytest.mark.parametrize(
    ("name", "value"), [("fill", "#f00"), ("font-family", "'a;b'"), ("mask", "url(data:x;y)"), ("opacity", "1")]
)
def test_elements_reading_splits_a_style_attribute(name, value):
    svg = """<svg><g><rect style="fill: #f00;font-family:'a;b'; mask:url(data:x;y);;opacity:0;opacity:1"/></g></svg>"""
    pointer = f"/root/children/[**][@style.fill=#f00]/attributes/style.{name}"
    assert outcome(svg, "value_equals", reading="elements", pointer=pointer, value=value) == "passed"
    assert outcome(svg, "value_equals", reading="elements", pointer=pointer, value="other") == "failed"


@pytest.mark.parametrize("step", ["/**/children", "/**", "/children/[**][name=a]"])
def test_a_pattern_with_many_any_depth_steps_names_each_value_once(step):
    nested = entry_of("<a>" * 40 + '<b word="w"/>' + "</a>" * 40)["view"]
    found = list(locate(nested, parse_pointer("/root" + step * 12 + "/**/word"), {}))
    assert [value for _, value in found] == ["w"]
