"""A replay is held to the recorded edit of a workbook, with computed results held to its formulas and rules."""

import pytest

import pytest_rea
from tests.variants.support import (
    BOOK,
    build_workbook,
    generate_one,
    open_variant,
    read_rows,
    write_family,
    write_files,
)

HEADER = ["Item", "Count", "Price"]
ROWS = [["Saw", 3, 12], ["Drill", 8, 40], ["Vice", 6, 25], ["Plane", 9, 31], ["File", 4, 7]]
OTHER_ROWS = [[f"Part {letter}", 20 - index, (index * 7) % 10 + 50] for index, letter in enumerate("abcdefgh")]


def write_workbook_family(directory, prompt, edit, steps, csv, checks=None, other_rows=OTHER_ROWS, **files):
    """`edit` takes the rows with their header, and returns them edited."""
    seed, end = ({BOOK: build_workbook(rows)} for rows in ([HEADER, *ROWS], edit([HEADER, *ROWS])))
    data = {"other.xlsx": build_workbook([HEADER, *other_rows])}
    return write_family(directory, prompt, seed, end, steps, csv, checks, data=data, **files)


def replay_with(application, edit):
    application.edit = lambda files, _: {BOOK: build_workbook(edit(read_rows(files[BOOK])))}


def set_cell(row_index, column_index, value):
    def edit(rows):
        rows = [list(row) for row in rows]
        rows[row_index][column_index] = value
        return rows

    return edit


def add_column(formula="=B{0}*C{0}", last_row=99):
    def edit(rows):
        body = [[*row, formula.format(number)] if number <= last_row else row for number, row in enumerate(rows[1:], 2)]
        return [[*rows[0], "Value"], *body]

    return edit


def add_total(last_row=None):
    return lambda rows: [*rows, ["Total", f"=SUM(B2:B{last_row or len(rows)})"]]


def sort_by(column_index):
    return lambda rows: [rows[0], *sorted(rows[1:], key=lambda row: row[column_index])]


OTHER_SEED = f"seed/{BOOK}\nseed/{BOOK}\ndata/other.xlsx\n"


@pytest.mark.parametrize(
    ("edit", "reason"), [(set_cell(2, 2, 19.5), None), (set_cell(3, 2, 19.5), "C3"), (set_cell(2, 2, "19.5"), "C3")]
)
def test_a_number_must_be_in_the_named_cell(tmp_path, application, edit, reason):
    csv = "item,price\nDrill,45\nLathe & co,19.50\n"
    write_workbook_family(tmp_path, "Set the price of Drill to 45.", set_cell(2, 2, 45), ["45\n"], csv)
    replay_with(application, edit)
    result = generate_one(tmp_path)
    if reason:
        assert reason in result.reason
    else:
        assert read_rows(open_variant(result).capture.seed.read(BOOK))[2] == ["Lathe & co", 8, 40]


@pytest.mark.parametrize(("edit", "status"), [(set_cell(4, 1, 77), "accepted"), (set_cell(2, 2, 77), "rejected")])
def test_an_address_can_be_a_parameter(tmp_path, application, edit, status):
    write_workbook_family(tmp_path, "Put 45 in C3.", set_cell(2, 2, 45), ["C3\n45\n"], "cell,value\nC3,45\nB5,77\n")
    replay_with(application, edit)
    result = generate_one(tmp_path)
    assert result.status == status, result.reason


@pytest.mark.parametrize(
    ("recorded", "replayed", "reason"),
    [
        (add_column(), add_column(), None),
        (add_column(), add_column(last_row=6), "D7"),
        (add_column(), add_column("=B{0}+C{0}"), "D2"),
        (add_total(), add_total(), None),
        (add_total(), add_total(last_row=6), "B10"),
    ],
)
def test_formulas_must_cover_the_rows_of_other_data(tmp_path, application, recorded, replayed, reason):
    write_workbook_family(tmp_path, "Add a formula for Value or Total.", recorded, ["=SUM"], OTHER_SEED)
    replay_with(application, replayed)
    result = generate_one(tmp_path)
    if reason:
        assert reason in result.reason
    else:
        open_variant(result)


def test_a_hand_written_result_follows_the_formula(tmp_path, application):
    checks = [{"kind": "value_equals", "file": BOOK, "reading": "spreadsheet/3", "pointer": "B7", "value": 30}]
    write_workbook_family(tmp_path, "Add a Total.", add_total(), ["Total"], OTHER_SEED, checks)
    replay_with(application, add_total())
    [check] = open_variant(generate_one(tmp_path)).task.checks
    assert (check["pointer"], check["value"]) == ("B10", sum(row[1] for row in OTHER_ROWS))


@pytest.mark.parametrize(
    ("edit", "status"),
    [(sort_by(2), "accepted"), (sort_by(1), "rejected"), (lambda rows: sort_by(2)(rows)[:-1], "rejected")],
)
def test_an_order_is_held_to_the_sorted_check(tmp_path, application, edit, status):
    check = {
        "kind": "sorted",
        "file": BOOK,
        "reading": "spreadsheet/3",
        "scope": ["2:6"],
        "by": [{"key": "/cells/C/value"}],
    }
    write_workbook_family(tmp_path, "Sort by Price.", sort_by(2), ["x"], OTHER_SEED, [check])
    replay_with(application, edit)
    result = generate_one(tmp_path)
    assert result.status == status, result.reason


def test_a_drafted_sort_suits_other_data(tmp_path, application):
    write_workbook_family(tmp_path, "Sort the rows by Price, lowest first.", sort_by(2), ["x"], OTHER_SEED)
    replay_with(application, sort_by(2))
    open_variant(generate_one(tmp_path))


def test_a_typed_total_is_not_copied_to_other_data(tmp_path, application):
    write_workbook_family(tmp_path, "Add a Total.", lambda rows: [*rows, ["Total", 30]], ["Total\t30"], OTHER_SEED)
    result = generate_one(tmp_path)
    assert (result.status, "types '30'" in result.reason) == ("refused", True)


@pytest.mark.parametrize("csv", [OTHER_SEED, "price\n7\n99\n"])
def test_a_row_that_the_prompt_does_not_name_is_not_taken_by_its_position(tmp_path, application, csv):
    write_workbook_family(tmp_path, "Delete the cheapest item.", lambda rows: rows[:-1], ["x"], csv)
    replay_with(application, lambda rows: rows[:-1])
    assert "nothing tells which items" in generate_one(tmp_path).reason


def test_a_threshold_that_the_seed_has_by_coincidence_is_rejected(tmp_path, application):
    write_workbook_family(tmp_path, "Delete each item under 8.", lambda rows: rows[:-1], ["x"], "limit\n8\n30\n")
    replay_with(application, lambda rows: rows[:-1])
    assert [result.status for result in pytest_rea.generate(tmp_path)] == ["rejected"]


def test_ties_that_only_other_data_has_may_be_in_any_order(tmp_path, application):
    rows = [["Awl", 1, 9], ["Bit", 2, 5], ["Clamp", 3, 9], ["Dowel", 4, 2]]
    prompt = "Sort the rows by Price, lowest first."
    write_workbook_family(tmp_path, prompt, sort_by(2), ["x"], OTHER_SEED, other_rows=rows)
    replay_with(application, sort_by(2))
    write_files(tmp_path / "attempt", {BOOK: build_workbook(sort_by(2)([HEADER, *reversed(rows)]))})
    assert open_variant(generate_one(tmp_path)).grade(tmp_path / "attempt").passed


def test_a_value_that_becomes_a_formula_is_rejected(tmp_path, application):
    write_workbook_family(tmp_path, "Mark Drill as sold.", set_cell(2, 1, "sold"), ["sold"], "mark\nsold\n=1+1\n")
    replay_with(application, set_cell(2, 1, "=1+1"))
    assert 'B3: expected "=1+1"' in generate_one(tmp_path).reason
