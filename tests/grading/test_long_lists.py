"""A long XML list is searched and compared in its markup. That must never change a verdict."""

import gc
from random import Random

import pytest

from pytest_rea.changes.value_changes import find_changes_between
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.documents import Document
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.query.selectors import parse_selector, select
from pytest_rea.grading.values import ElementList, descendants, normalize_space, to_plain, whole_text
from tests.grading.support import outcome, served, state_of

TEXTS = ["a", "ab", "b a", " \n", "é", "&amp;", "&lt;b", "&#13;", '"', "]", "2024-01-02T03:04:05"]
BREAKS = ["<!--x-->", "<!--<p >-->", "<![CDATA[b<p>]]>", "<?pi ?>"]
NAMESPACES = ['xmlns:n="urn:n"', 'xmlns:m="urn:n"', 'xmlns="urn:d"']


def element(random, depth=0):
    tag = random.choice(["p", "p", "n:p", "pq", "span"])
    value = "".join(random.choices(TEXTS, k=2)).replace('"', "&quot;")
    attribute = random.choice(["", "", f' k="{value}"', f" {random.choice(NAMESPACES)}", ' xml:space="preserve"'])
    pieces = [
        element(random, depth + 1)
        if depth < 2 and random.random() < 0.5
        else random.choice(BREAKS if random.random() < 0.1 else TEXTS)
        for _ in range(random.randrange(4))
    ]
    return f"<{tag}{attribute}>{''.join(pieces)}</{tag}>"


def document(members):
    return f'<p xmlns:n="urn:n">{" ".join(members)}</p>'


def selector_for(random, root):
    """Conditions on what the document really holds, so that many match."""
    node = random.choice([node for node in descendants(root) if type(node) is not str])
    text, attribute = normalize_space(whole_text(node)), node["attributes"].get("k", "a")
    conditions = [f"[>*={text}]", f"[>text()={text}]", f"[>text()*={text[1:4]}]", f"[>*/*={text}]", f"[@k={attribute}]"]
    conditions += [f"[name={node['name']}]", f"[>*@k*={attribute[1:]}]", "[#2]", "[.=a]"]
    return parse_selector(random.choice(["", "[**]"]) + "".join(random.sample(conditions, random.randint(1, 2))))


@pytest.fixture
def _every_list_is_long(monkeypatch):
    monkeypatch.setattr("pytest_rea.views.xml.MIN_MEMBERS", 1)


@pytest.mark.usefixtures("_every_list_is_long")
def test_a_selector_finds_what_it_finds_in_a_plain_list():
    random, matched = Random(1), 0
    for _ in range(150):
        root = state_of({"f": document([element(random) for _ in range(5)])})["f"]["view"]["root"]
        assert isinstance(root["children"], ElementList)
        plain = to_plain(root)
        for selector in filter(None, (selector_for(random, plain) for _ in range(25))):
            found = select(selector, plain["children"], True)
            assert to_plain(select(selector, root["children"], True)) == to_plain(found), (plain, selector.text)
            matched += bool(found)
    assert matched > 1000


@pytest.mark.usefixtures("_every_list_is_long")
def test_a_guard_gives_the_outcome_that_it_gives_on_plain_lists():
    random, outcomes = Random(2), set()
    for _ in range(300):
        before = [element(random) for _ in range(4)]
        after = before.copy()
        after[random.randrange(4)] = random.choice([element(random), "", before[0] + before[1], "<!--x-->" + before[0]])
        seed, end = state_of({"f": document(before)}), state_of({"f": document(after)})
        exemptions = random.choice([{}, {"ignore": ["/**/[name=p]", "/**/[name=pq]"]}, {"unordered": ["/**/*"]}])
        check = {"kind": "unchanged", "file": "f", **exemptions}
        found = evaluate(check, end, Baseline(seed)).outcome
        assert found == evaluate(check, served(end), Baseline(served(seed))).outcome, (before, after, check)
        outcomes.add(found)
    assert outcomes == {"passed", "failed"}


def test_one_selector_follows_each_value_that_is_looked_up():
    rows = "".join(f'<row id="{number}" next="{number + 1}"/>' for number in range(600))
    state = state_of({"f": f"<table>{rows}</table>"})
    for start in (3, 4):
        check = {"kind": "value_equals", "file": "f", "pointer": "/root/children/[@id={n}]/attributes/next"}
        check |= {"let": {"n": f"/root/children/{start}/attributes/next"}, "value": str(start + 2)}
        assert evaluate(check, state).passed


def test_text_between_the_members_of_a_long_list_is_kept():
    content = "<table>" + "<row/>" * 600 + "<!--x-->end</table>"
    assert outcome(content, "value_equals", pointer="/root/children/600", value="end") == "passed"


def test_a_selector_builds_only_the_members_that_may_match_and_leaves_no_cycle():
    rows = "".join(f"<row><cell>item {number}</cell></row>" for number in range(2000))
    state = state_of({"f": f"<book><table>{rows}</table></book>"})
    pointer = "/root/children/0/children/[name=row][>cell=item 1999]"
    assert evaluate({"kind": "text_equals", "file": "f", "pointer": pointer, "value": "item 1999"}, state).passed
    members = state["f"]["view"]["root"]["children"][0]["children"]
    assert 0 < sum(member is not None for member in members.built) < 10
    gc.collect()
    del state, members
    assert gc.collect() == 0


@pytest.mark.parametrize(("last", "expected"), [("a", "passed"), ("b", "failed")])
def test_a_guard_sees_one_letter_deep_in_a_large_element(last, expected):
    page = "<book{}><table>" + "<row>some words that fill a row</row>" * 2000 + "<row>{}</row></table></book>"
    seed, end = state_of({"f": page.format("", "a")}), state_of({"f": page.format(' zoom="2"', last)})
    check = {"kind": "unchanged", "file": "f", "ignore": ["/root/attributes/zoom"]}
    assert evaluate(check, end, Baseline(seed)).outcome == expected


def test_a_list_changed_in_place_may_have_an_untouched_member_in_its_middle():
    def rows(total):
        members = [{"name": f"n{at}", "a": at, "b": -at, "total": 0 if at == 150 else total} for at in range(300)]
        return Document("json", members, False)

    changed = [fact.location.trail for fact in find_changes_between(rows(0), rows(1))]
    assert sorted(changed) == [(at, "total") for at in range(300) if at != 150]
