import pytest

from tests.describe.drafting import checks, draft_of, guards, notes, values


def named(first, second):
    """How the first of two like elements is named, when it gains an attribute."""
    draft = draft_of(f"<r><e {first}/><e {second}/></r>", f'<r><e {first} new="1"/><e {second}/></r>')
    return values(draft)[0][1].removesuffix("/@new")


def test_a_tag_is_enough_where_it_names_one_member():
    assert values(draft_of('<r><e id="1" v="a"/><f/></r>', '<r><e id="1" v="b"/><f/></r>')) == [
        ("changed", "/e/@v", None)
    ]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ('label="a" id="1" name="x"', 'label="b" id="2" name="y"', "/e[@name=x]"),
        ('xid="3" id="1" name="x"', 'xid="4" id="2" name="x"', "/e[@id=1]"),
        ('label="a" xid="3"', 'label="b" xid="4"', "/e[@xid=3]"),
        ('label="a" xml:id="k"', 'label="b" xml:id="l"', "/e[@xml:id=k]"),
        ('n="1" fill="red" ANNAME="A"', 'n="2" fill="blue" ANNAME="B"', "/e[@ANNAME=A]"),
        ('n="1" fill="red"', 'n="2" fill="blue"', "/e[@fill=red]"),
        ('XPOS="1" big="123456" n="12345"', 'XPOS="2" big="123457" n="2"', "/e[@n=12345]"),
        ('XPOS="1.5"', 'XPOS="2.5"', "/e[@XPOS=1.5]"),
        ('selected="true" ItemID="2090242648"', 'ItemID="2090241000"', "/e[@ItemID=2090242648]"),
        ('selected="true"', 'selected="false"', "/e[@selected=true]"),
        ('v="a][b" n="1"', 'v="c" n="2"', "/e[@n=1]"),
        ('v="a/b~c"', 'v="c"', "/e[@v=a~1b~0c]"),
        ('name="x" label="a"', 'name="x" label="b"', "/0"),
    ],
)
def test_attributes_are_tried_in_their_ranked_order(first, second, expected):
    assert named(first, second) == expected


def grid(text):
    cells = (
        f'<c Row="{r}" Col="{c}" XPOS="{r}.{c}">{text if (r, c) == (2, 3) else "x"}</c>' for r in (1, 2) for c in (3, 4)
    )
    return f"<r>{''.join(cells)}</r>"


def test_two_attributes_together_come_before_a_coordinate():
    assert checks(draft_of(grid("a"), grid("b"))) == [("text_equals", "/c[@Col=3][@Row=2]", "b")]


def test_a_pair_counts_members_that_would_be_named_otherwise():
    others = '<e label="own" a="1" b="1"/><e a="1" b="2"/><e a="2" b="1"/>'
    draft = draft_of(f'<r><e a="1" b="1">x</e>{others}</r>', f'<r><e a="1" b="1">y</e>{others}</r>')
    assert values(draft) == [("changed", "/0/0", "by_position")]


def test_a_selector_must_name_the_member_alone_at_both_ends():
    draft = draft_of(
        '<r><e fill="red" n="1" v="1.5"/></r>', '<r><e fill="red" n="1" v="2.5"/><e fill="red" n="2" v="1.5"/></r>'
    )
    assert ("changed", "/e[@n=1]/@v", None) in values(draft)


LAYERS = '<r><layer name="Sky" src="data/a.png" {}/><layer name="{}" src="data/b.png" {}/></r>'


def test_a_rename_is_named_by_another_attribute_whatever_is_selected():
    draft = draft_of(LAYERS.format('selected="true"', "Untitled", ""), LAYERS.format("", "Sun", 'selected="true"'))
    assert checks(draft) == [
        ("value_equals", "/layer[@src=data~1b.png]/@name", "Sun"),
        ("value_absent", "/layer[@name=Untitled]"),
    ]


@pytest.mark.parametrize(
    "after",
    [
        '<r><e name="A" src="a"/><e name="C" src="b" more="1"/></r>',
        '<r><e name="A" src="a"/><e name="C" src="b"><child/></e></r>',
        '<r><e name="C" src="b"/><e name="A" src="a"/></r>',
    ],
)
def test_an_element_that_changed_otherwise_or_stands_elsewhere_is_no_rename(after):
    draft = draft_of('<r><e name="A" src="a"/><e name="B" src="b"/></r>', after)
    assert sorted(values(draft)) == [("added", "/e[@name=C]", None), ("removed", "/e[@name=B]", None)]


def test_a_renumbered_id_gets_no_check_on_its_old_name():
    page = '<r><e id="id1" src="a"/><e id="{}" src="b"/></r>'
    draft = draft_of(page.format("id2"), page.format("id7"))
    assert values(draft) == [("changed", "/e[@src=b]/@id", "renumbered")]
    assert checks(draft) == [("value_equals", "/e[@src=b]/@id", "id7")]


def tasks(*names, first=1, after=""):
    listed = (
        f'<task id="{n}" label="{name}" work="{len(name)}" type="normal"/>' for n, name in enumerate(names, first)
    )
    return f"<r><tasks>{''.join(listed)}</tasks>{after}</r>"


@pytest.mark.parametrize("first", [0, 1])
def test_ids_numbered_by_position_name_nothing(first):
    short, long = (
        tasks("dig", "water", "harvest", first=first),
        tasks("dig", "plant it", "water", "harvest", first=first),
    )
    shifted = [("changed", f"/tasks/task[@label={name}]/@id", "renumbered") for name in ("water", "harvest")]
    assert values(draft_of(short, long)) == [("added", "/tasks/task[@label=plant it]", None), *shifted]
    assert checks(draft_of(long, short)) == [("value_absent", "/tasks/task[@label=plant it]")]


def test_references_that_follow_renumbered_ids_are_noise():
    uses = '<uses><use task-id="{}" by="x"/><use task-id="{}" by="x"/></uses>'
    draft = draft_of(
        tasks("a", "b", "c", after=uses.format(2, 3)), tasks("a", "new", "b", "c", after=uses.format(3, 4))
    )
    assert [value for value in values(draft) if value[2] != "renumbered"] == [
        ("added", "/tasks/task[@label=new]", None)
    ]


def test_swapped_values_and_appended_ids_leave_the_ids_identity():
    assert {value[1] for value in values(draft_of(tasks("ab", "cd"), tasks("cd", "ab")))} == {
        "/tasks/task[@id=1]/@label",
        "/tasks/task[@id=2]/@label",
    }
    assert values(draft_of(tasks("a", "b"), tasks("a", "b", "c"))) == [("added", "/tasks/task[@id=3]", None)]
    assert ("added", "/tasks/task[@id=3]", None) in values(draft_of(tasks("ab", "cd"), tasks("cd", "ab", "e")))


def test_a_generated_id_does_not_name_a_new_element():
    new = '<e id="7c2e2fe6-0055-11f2-89b6-f75ece99a21b" label="new"/>'
    assert checks(draft_of('<r><e id="1"/></r>', f'<r><e id="1"/>{new}</r>')) == [
        ("value_equals", "/e[@label=new]/name", "e")
    ]


def test_what_only_position_reaches_gets_a_note_and_no_check():
    draft = draft_of('<r><g><e v="1"/></g><g><e v="2"/></g></r>', '<r><g><e v="1"/></g><g><e v="3"/></g></r>')
    assert values(draft) == [("changed", "/1/e/@v", "by_position")]
    assert checks(draft) == guards(draft) == []
    assert notes(draft)["by_position"]["elements"] == ["g"]


def test_a_change_of_order_alone_is_told_by_position():
    draft = draft_of('<r><e id="a"/><e id="b"/><e id="c"/></r>', '<r><e id="c"/><e id="a"/><e id="b"/></r>')
    assert draft["files"][0]["change"]["changed"] == ["/root/children/0"]
    assert values(draft) == [("changed", "/0", "by_position")]
    assert checks(draft) == []
    assert "order" in notes(draft)["by_position"]["message"]


@pytest.mark.parametrize(
    "row",
    [
        "<row><c>{}</c></row>",
        '\n <t:row xmlns:t="t">{}</t:row>',
        "<row><row>{}</row></row>",
        "<row>{}</row><!-- <row> -->",
        "<row>{}</row>,",
    ],
)
def test_a_long_list_without_ids_shows_just_its_edits(row):
    texts = [f"row number {n}" for n in range(700)]
    edited = [*texts[:200], "row number two hundred", *texts[201:], "last"]
    draft = draft_of(*("<r>" + "".join(map(row.format, rows)) + "</r>" for rows in (texts, edited)))
    listed = [value for value in draft["files"][0]["values"] if value["after"] != ","]
    assert [(value["kind"], value["before"]) for value in listed] == [("changed", "row number 200"), ("added", None)]


@pytest.mark.parametrize("length", [10, 700])
def test_a_member_of_a_long_list_is_named_by_what_no_other_of_its_tag_holds(length):
    rows = "".join(f'<e label="tea {n}" shelf="top"/>' for n in range(length))
    page = f'<r>{rows}<f label="tea"/><e shelf="top" label="tea" v="{{}}"/></r>'
    assert values(draft_of(page.format("a"), page.format("b"))) == [("changed", "/e[@label=tea]/@v", None)]
