"""What must hold of every recorded edit, and what the real applications' files are known to need."""

import json
from functools import cache

import pytest

from pytest_rea.describe.description import describe
from pytest_rea.tasks.case import open_case
from tests.describe.drafting import EXAMPLES, assert_sound, checks, guards
from tests.examples import SMALL_EXAMPLES


@cache
def draft(name):
    return describe(open_case(EXAMPLES / name))


@pytest.mark.parametrize("name", [folder.name for folder in SMALL_EXAMPLES])
def test_every_example_has_a_sound_draft_that_repeats(name):
    case = open_case(EXAMPLES / name)
    assert_sound(case, draft(name))
    assert json.dumps(describe(case)) == json.dumps(draft(name))


@pytest.mark.parametrize(
    ("name", "kind", "ending", "value"),
    [
        ("abiword-change-time", "text_equals", "/p[@xid=11]", "The team meeting starts at 3:30 in room 4."),
        ("gnumeric-change-price", "value_equals", "/gnm:Cell[@Col=2][@Row=5]", 2.49),
        ("inkscape-headline", "text_equals", "/text[@id=headline]", "Summer Bake Sale"),
        ("musescore-title", "text_equals", "/VBox", "10TitleWaltz for a Snowy SundayComposerRenée Halvorsen"),
        ("mypaint-rename-layer", "value_equals", "/layer[@src=data~1layer-04.png]/@name", "Sun"),
        ("osmo-add-contact", "text_contains", "/contacts_records", "Marisol"),
        ("tellico-add-book", "text_equals", "/entry[@id=11]/title", "Maps of Small Rivers"),
        (
            "scribus-supper-time",
            "value_equals",
            "[@ANNAME=SupperDate]/StoryText/ITEXT/@CH",
            "Supper: Friday 9 October at 7:30 pm",
        ),
    ],
)
def test_the_first_check_is_the_edit(name, kind, ending, value):
    first = checks(draft(name))[0]
    assert (first[0], first[1][-len(ending) :], first[2]) == (kind, ending, value)


def test_an_emptied_formula_and_stamped_dates_are_not_checked():
    assert len(checks(draft("gnumeric-change-price"))) == 1
    assert [check[1].rpartition("/")[2] for check in checks(draft("tellico-add-book"))] == [
        "title",
        "authors",
        "publisher",
        "pub_year",
    ]


def test_a_transaction_says_what_its_numbers_stand_for():
    [file] = [file for file in draft("homebank-add-transaction")["files"] if file["role"] == "document"]
    found = {reference["attribute"]: reference["element"] for reference in file["values"][0]["refers_to"]}
    assert "Groceries" in found["category"]
    assert found["payee"] == '<pay key="2" name="Greenway Market"/>'
    assert {"@amount", "@category", "@payee"} <= {
        check[1].rpartition("/")[2] for check in checks(draft("homebank-add-transaction"))
    }


def test_an_inserted_task_is_one_task_added_and_guarded_by_work():
    planner = draft("planner-insert-task")
    assert [check for check in checks(planner) if "task" in check[1]] == [
        ("value_equals", "/tasks/task[@name=Install water butt]/name", "task")
    ]
    assert [guard[1].rpartition("/")[2] for guard in guards(planner)] == ["@work", "@work"]


def test_a_rewritten_drawing_still_shows_its_circles():
    assert ("line_count", "CIRCLE", 9) in checks(draft("librecad-four-holes"))


def test_an_action_item_is_guarded_by_the_others():
    [(_, lines)] = guards(draft("zim-add-action"))
    assert [line[:4] for line in lines] == ["[ ] "] * 4


def test_a_database_is_compared_with_its_log():
    assert checks(draft("sqlitebrowser-wal-deposit")) == [("row_present", "tools", {"id": 3, "deposit": 22.5})]


def test_a_sheet_is_checked_by_its_name():
    assert any(
        check[1].endswith("table:table[@table:name=Tour Costs]") for check in checks(draft("calc-ods-insert-row"))
    )
