"""What the card of a result shows, for the attempts of the example tasks."""

import shutil
from pathlib import Path

import lxml.html
import pytest

import pytest_rea
from pytest_rea.grading.verdicts import Verdict
from pytest_rea.trials.report.cards import build_cards, convert_grouping
from pytest_rea.trials.report.displays.failed_cells import FailedCheck, find_failed_cells
from pytest_rea.trials.report.groups import Grouping
from pytest_rea.trials.report.templating import format_percent, get_environment
from pytest_rea.trials.storage.results import load_results
from tests.trials.leaving import home_with, leave
from tests.trials.support import EXAMPLES

pytestmark = pytest.mark.usefixtures("milk")


def render_card(example, home):
    """Return the card of a trial that left `home`, which is a path or an attempt of `example`, as an HTML element."""
    capture = shutil.copytree(EXAMPLES / example, example, ignore=shutil.ignore_patterns("right", "wrong"))
    leave(capture, EXAMPLES / example / home)
    grouping = Grouping(pytest_rea.open_case(capture), load_results(Path("rea-trials")))
    (group,), (card,) = convert_grouping(grouping)["groups"], build_cards(grouping)
    macros = get_environment().get_template("results.html.jinja").module
    return lxml.html.fromstring(macros.card_part(group, card, "card", True, {}, "task", {}))


def get_text(element):
    return " ".join(element.text_content().split())


def list_rows(card, table_class):
    """Return the text of each cell, by row, of the first table of the comparison with the recorded end."""
    table = card.find_class("comparison")[0].find_class(table_class)[0]
    return [list(map(get_text, row)) for row in table.iter("tr")]


def list_failed_rows(card):
    return [int(get_text(cell)) for cell in card.xpath(".//th[contains(@class, 'failed')]")]


def test_an_erased_note_is_shown_at_its_slide():
    card = render_card("impress-rearrange", "wrong/collateral")
    rows = list_rows(card, "sequence")
    assert rows[0] == ["Recorded end", "This trial"]
    assert [row[1] for row in rows[2:6]] == ["Programme", "Reserve programme", "Travel", "Costs"]
    assert rows[4][2:] == ["slide 4", 'Travel slide 4 ("Travel"), notes: removed, was "Group ticket: stay together."']
    assert '(slide 6 ("Travel") notes of the seed)' in get_text(card.find_class("failure")[0])


def test_a_deleted_slide_and_a_new_one_are_not_shown_as_one_edited_slide():
    rows = list_rows(render_card("impress-rearrange", "wrong/resave"), "sequence")
    assert ["slide 3", "Reserve programme missing in the trial", "", ""] in rows
    assert ["", "", "slide 3", "Costs (old) extra"] in rows
    # Each side lists all of its slides in its own order.
    for side in (0, 2):
        assert [row[side] for row in rows[1:] if row[side]] == [f"slide {number}" for number in range(1, 8)]


def test_every_cell_that_fails_is_marked_and_comes_before_those_that_only_differ():
    card = render_card("calc-highlight-low-stock", "wrong/or-equal")
    failed_rows = list_failed_rows(card)
    assert (len(failed_rows), failed_rows[:4]) == (11, [14, 28, 37, 49])
    assert [int(row[0]) for row in list_rows(card, "grid")[2:]] == [1, *failed_rows]
    fills = [cell[0].get("style") for cell in card.xpath(".//td[contains(@class, 'failed')]")]
    assert fills == ["background: #ff0000; color: #000000"] * 11
    assert "21 more rows with a difference" in get_text(card)


def test_the_rows_that_are_out_of_order_lead_the_grid():
    card = render_card("calc-sort-league", "wrong/partial")
    assert list_failed_rows(card) == [2, 3]
    assert [row[0] for row in list_rows(card, "grid")[2:]] == ["1", "2", "3", "4"]


def test_a_cell_of_a_sorted_sheet_has_one_row_in_both_grids_and_a_labelled_address_in_the_seed():
    card = render_card("calc-sort-league", "wrong/collateral")
    rows = list_rows(card, "grid")
    assert rows[0] == ["Recorded end: Results", "This trial: Results"]
    assert [(row[0], row[3], row[7], row[10]) for row in rows if row[0] == "77"] == [("77", "Northgate", "77", "")]
    assert list_failed_rows(card) == [77]
    assert "Results!C77 (Results!C61 of the seed)" in get_text(card)


def test_rows_below_a_lost_row_are_paired_and_each_side_has_its_own_number():
    card = render_card("calc-ods-insert-row", "wrong/collateral")
    grid = next(table for table in card.find_class("grid") if "Tour Costs" in get_text(table))
    rows = [list(map(get_text, row)) for row in grid.iter("tr")]
    assert [row[-1] for row in rows if row[:2] == ["4", "Tram passes"]] == ["no such row"]
    (total,) = [row for row in rows if row[1] == "Total"]
    assert (total[0], total[len(total) // 2]) == ("13", "12")
    assert '{"' not in get_text(card)


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("that 1 was lost from Data (2)!C7 (Data (2)!C6 of the seed)", {"Data (2)": {7: {"C"}}}),
        ("that 1 was lost from Data row 4 of the seed", {}),
        ('Old Data!B3 has formula "=Data!E12"', {"Old Data": {3: {"B"}}}),
        ("nothing in Data!A2:B19", {}),
    ],
)
def test_only_the_addresses_of_the_trial_are_marked(found, expected):
    view = {"sheets": [{"name": name, "rows": []} for name in ("Data", "Data (2)", "Old Data")]}
    assert find_failed_cells("a.xlsx", view, [FailedCheck({}, Verdict("failed", "a.xlsx", "", found))]) == expected


def test_a_joined_line_is_not_taken_for_another_line_that_moved():
    card = render_card("add-milk", "wrong/same-line")
    assert [row for row in list_rows(card, "sequence")[1:] if "buy" in "".join(row)] == [
        ["line 2", "buy eggs missing in the trial", "", ""],
        ["", "", "line 2", "buy eggsbuy milk extra"],
        ["line 4", "buy milk missing in the trial", "", ""],
    ]
    difference = pytest_rea.diff(pytest_rea.open_case(EXAMPLES / "add-milk"), attempt="wrong/same-line")
    assert " moved" not in difference.as_text()


def test_a_phrase_with_another_format_is_marked_in_its_paragraph():
    card = render_card("writer-odt-bold-phrase", "wrong/collateral")
    assert [get_text(phrase) for phrase in card.xpath(".//del | .//ins")] == ["never in the sink"] * 2
    assert "no longer bold" in get_text(card.find_class("sequence")[0])


def test_an_answer_is_shown_beside_the_recorded_one():
    card = render_card("mousepad-largest-claim", "wrong/second-largest")
    assert list_rows(card, "sequence")[1:] == [
        ["status", "done", "status", "done"],
        ["answer", "Tomas Lindqvist", "answer", "Priya Raman"],
    ]


def test_a_list_that_is_cut_says_how_much_it_omits():
    lines = (EXAMPLES / "add-milk/end/Documents/todo.txt").read_text() + "".join(f"{n}\n" for n in range(1000))
    card = render_card("add-milk", home_with("home", {"Documents/todo.txt": lines}).resolve())
    shown_count = len(card.find_class("comparison")[0].find_class("added"))
    assert f"Not in this page: {1000 - shown_count} more differing rows." in get_text(card)


@pytest.mark.parametrize(("share", "text"), [(0.4089, "41%"), (0.999, "99%"), (0.001, "1%"), (1, "100%"), (0, "0%")])
def test_a_score_is_a_percentage_that_never_rounds_to_a_pass(share, text):
    assert format_percent(share) == text
