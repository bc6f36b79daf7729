"""Checks on a revised reading are repaired where the revision broke them, and nowhere else."""

import pytest

from pytest_rea import grade, inspect, migrate, open_case
from pytest_rea.migrations.revisions import REVISIONS
from pytest_rea.readings import get_readings
from tests.captures.support import write_files
from tests.migrations.support import WORKBOOK, build_workbook, write_capture

COUNT = {"id": "count", "kind": "value_equals", "pointer": "Sheet!C2", "value": 10}
GUARD = {"id": "guard-rest", "kind": "unchanged", "except": ["Sheet!C2"]}


def open_workbook_case(directory, end, *checks):
    return open_case(write_capture(directory / "capture", WORKBOOK, "spreadsheet/2", build_workbook(), end, *checks))


def is_passing(case, directory, file, content):
    return case.grade(write_files(directory, {file: content})).passed


def test_each_revision_names_a_current_reading():
    assert {revision.replacement for revision in REVISIONS.values()} <= set(get_readings())
    assert not REVISIONS.keys() & set(get_readings())


def test_an_unaffected_task_changes_only_in_its_readings_name(tmp_path):
    case = open_workbook_case(tmp_path, build_workbook(10), COUNT, GUARD)
    assert case.task.checks == [check | {"file": WORKBOOK, "reading": "spreadsheet/3"} for check in (COUNT, GUARD)]
    assert migrate([tmp_path]).files
    assert not migrate([tmp_path]).files


def test_a_stored_guard_now_fails_hidden_columns(tmp_path):
    def hide_all_columns(sheet):
        dimension = sheet.column_dimensions["A"]
        dimension.min, dimension.max, dimension.hidden = 1, 16384, True

    case = open_workbook_case(tmp_path, build_workbook(10), COUNT, GUARD)
    assert not is_passing(case, tmp_path / "home", WORKBOOK, build_workbook(10, edit=hide_all_columns))


def test_a_check_is_graded_without_its_capture(tmp_path):
    capture = open_workbook_case(tmp_path, build_workbook(10), COUNT).capture.directory
    task_file = (capture / "task.json").rename(tmp_path / "count.json")
    assert [result.passed for result in grade([capture / "seed", capture / "end"], task_file)] == [False, True]
    assert inspect(capture / "end" / WORKBOOK, "Sheet!C2", reading="spreadsheet/2") == 10


@pytest.mark.parametrize(
    "mistake",
    [
        COUNT | {"value": 11},
        COUNT | {"pointer": "/sheets/0/rows/1/cells/C", "value": {"value": 11}},
        COUNT | {"pointer": "/sheets/0/rows/1/cells/C/text", "value": "10.0"},
        GUARD | {"except": []},
    ],
)
def test_an_authors_mistake_is_still_reported(tmp_path, mistake):
    def format_count(sheet):
        sheet["C2"].number_format = "0.00"

    case = open_workbook_case(tmp_path, build_workbook(10, edit=format_count), mistake)
    assert not case.grade_state(case.end).passed


def test_a_literal_survives_a_key_that_its_value_has_gained(tmp_path):
    def build_landscape(paper_size=None, orientation="landscape"):
        def set_page(sheet):
            sheet.page_setup.orientation, sheet.page_setup.paperSize = orientation, paper_size

        return build_workbook(edit=set_page)

    literal = {"id": "print", "kind": "value_equals", "pointer": "/sheets/0/print", "value": {"landscape": True}}
    case = open_workbook_case(tmp_path, build_landscape(), literal, GUARD | {"except": ["/sheets/0/print/landscape"]})
    assert case.validate().problems == []
    assert is_passing(case, tmp_path / "a4", WORKBOOK, build_landscape(paper_size=9))
    assert not is_passing(case, tmp_path / "portrait", WORKBOOK, build_landscape(orientation="portrait"))


@pytest.mark.parametrize("reading", ["spreadsheet", "spreadsheet/2"])
@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_delimited_text_keeps_the_encoding_that_was_assumed(tmp_path, reading, encoding):
    def encode_table(name, count):
        return f"Name,Shelf,Count\r\n{name},A,{count}\r\n".encode(encoding)

    file, checks = "Documents/stock.csv", (COUNT | {"pointer": "C2"}, GUARD | {"except": ["C2"]})
    seed, end = encode_table("Zoë", 4), encode_table("Zoë", 10)
    case = open_case(write_capture(tmp_path / "capture", file, reading, seed, end, *checks))
    assert case.validate().problems == []
    assert is_passing(case, tmp_path / "quoted", file, encode_table('"Zoë"', 10))
    assert not is_passing(case, tmp_path / "damaged", file, encode_table("Zoe", 10))


def test_a_moved_all_day_event_may_take_its_implied_end_along(tmp_path):
    def build_calendar(day):
        event = f"BEGIN:VEVENT\r\nUID:1\r\nSUMMARY:Fair\r\nDTSTART;VALUE=DATE:202703{day}\r\nEND:VEVENT\r\n"
        return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{event}END:VCALENDAR\r\n"

    pointer = "/items/[summary=Fair]/dtstart"
    checks = (COUNT | {"pointer": pointer, "value": "2027-03-12"}, GUARD | {"except": [pointer]})
    file = "Documents/home.ics"
    case = open_case(write_capture(tmp_path, file, "organizer/2", build_calendar(10), build_calendar(12), *checks))
    assert case.validate().problems == []


def test_a_literal_with_soft_line_breaks_still_matches_its_message(tmp_path):
    def build_message(amount):
        headers = "From: a@example.org\nSubject: Fee\nContent-Type: text/plain; format=flowed\n"
        return f"{headers}\nThe fee is \n{amount} pounds.\n"

    literal = COUNT | {"pointer": "/messages/0/text", "value": "The fee is \n240 pounds."}
    file = "Documents/fee.eml"
    case = open_case(write_capture(tmp_path / "capture", file, "mail", build_message(200), build_message(240), literal))
    assert case.validate().problems == []
    assert not is_passing(case, tmp_path / "home", file, build_message(204))
