"""The conditions that REA's selectors lack."""

import pytest

from tests.grading.support import judge

ITEMS = [
    {
        "name": "a",
        "n": 5,
        "due": "2026-02-28",
        "on": True,
        "fill": "#C9211E",
        "low": 9,
        "in": [{"x": {"y": {"z": "q"}}}],
    },
    {"name": "b", "n": 10, "due": "2026-03-01T09:00", "on": False, "fill": "#00a933", "low": 10, "ink": "#808080"},
    {"name": "c", "n": "many", "on": "true"},
]


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("[n<10]", "a"),
        ("[n<=10]", "ab"),
        ("[n>5]", "b"),
        ("[n>=5][n<6]", "a"),
        ("[n<zzz]", ""),
        ("[due<2026-03-01]", "a"),
        ("[due>2026-03-01]", "b"),
        ("[n!=5]", "bc"),
        ("[name!=a]", "bc"),
        ("[n!*=an]", "ab"),
        ("[due^=2026-03]", "b"),
        ("[due$=28]", "a"),
        ("[due!^=02]", "abc"),
        ("[on#=true]", "a"),
        ("[on#=false]", "b"),
        ("[on!#=true]", "bc"),
        ("[on=true]", "c"),
        ("[fill~=red]", "a"),
        ("[fill!~=Red]", "bc"),
        ("[fill~=#ff0000]", ""),
        ("[ink~=Gray]", "b"),
        ("[n<{>low}]", "a"),
        ("[n={>low}]", "b"),
        ("[n!={>low}]", "ac"),
        ("[>in/*/x/y/z=q]", "a"),
        ("[>**/z=q]", "a"),
        ("[**=q]", "a"),
        ("[***=man]", "c"),
        ("[**#=10]", "b"),
    ],
)
def test_which_members_a_condition_keeps(selector, names):
    kept = [
        item["name"] for item in ITEMS if judge([item], "member_count", pointer="", matching=selector, equals=1).passed
    ]
    assert "".join(kept) == names


@pytest.mark.parametrize("key", ["done!", "a<", "a>", "a~", "a$"])
def test_a_key_that_really_ends_in_a_sign_keeps_its_meaning(key):
    members = [{key: "1", key[:-1]: "7"}, {key: "2"}, {key[:-1]: "1"}]
    assert judge(members, "value_equals", pointer=f"/[{key}=1]", value=members[0]).passed


@pytest.mark.parametrize("sign", "!<~^$")
@pytest.mark.parametrize("way", [">in/", "@"])
@pytest.mark.parametrize("operator", ["=", "*="])
def test_a_sign_alone_is_a_key(sign, way, operator):
    members = [{"in": {sign: text}, "attributes": {sign: text}} for text in "abc"]
    assert judge(members, "member_count", pointer="", matching=f"[{way}{sign}{operator}a]", equals=1).passed


def test_braces_that_name_no_field_are_text():
    assert judge([{"tag": "{@link}"}], "member_count", pointer="", matching="[tag={@link}]", equals=1).passed


@pytest.mark.parametrize("selector", ["[**=Total]", "[>**/c=Total]", "[>a/b/row/c=Total]", "[@w>{@h}]", "[>**@k>=2]"])
def test_an_element_is_found_by_what_it_holds(selector):
    others = '<t w="1" h="2"><c k="1">Sum</c></t>' * 2000
    text = f'<r>{others}<t id="it" w="10" h="9"><a><b><row><c k="2">Total</c></row></b></a></t></r>'
    assert judge(text, "member_count", pointer="/root/children", matching=selector, equals=1).passed
