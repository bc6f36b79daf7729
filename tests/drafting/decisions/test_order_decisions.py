"""Decisions about the order of a list and the index of a new member, in each format."""

import json

import pytest

from pytest_rea.errors import ReaError
from pytest_rea.readings.media.pdf.tied_rows import restore_tie_order
from tests.drafting.answered_drafts import answer_decisions, build_document, build_workbook, get_choice

HEADER = ("Name", "Team", "Score")
PLAYERS = {
    "a": ("Pia", "Red", 30),
    "b": ("Abe", "Blue", 50),
    "c": ("Zoe", "Red", 50),
    "d": ("Max", "Blue", 10),
    "e": ("Eve", "Blue", 30),
    "f": ("Ted", "Red", 70),
}


def join_rows(rows, template):
    return "".join(template.format(*row) for row in rows)


TABLE_BUILDERS = {
    "csv": lambda rows: join_rows([HEADER, *rows], "{},{},{}\n"),
    "xlsx": lambda rows: build_workbook(Scores=[HEADER, *rows, ("Total", None, 240)]),
    "docx": lambda rows: build_document("Results", [HEADER, *rows], "Well played."),
    "md": lambda rows: "|Name|Team|Score|\n|-|-|-|\n" + join_rows(rows, "|{}|{}|{}|\n"),
    "html": lambda rows: (
        "<!doctype html><table><thead><tr><th>Name</th><th>Team</th><th>Score</th></tr></thead>"
        f"<tbody>{join_rows(rows, '<tr><td>{}</td><td>{}</td><td>{}</td></tr>')}</tbody></table>"
    ),
    "json": lambda rows: json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows]),
    "yaml": lambda rows: "players:\n" + join_rows(rows, "- {{Name: {}, Team: {}, Score: {}}}\n"),
    "xml": lambda rows: (
        "<league><season>4</season>"
        + join_rows(rows, '<player name="{}"><team>{}</team><score>{}</score></player>')
        + "</league>"
    ),
}


def build_table(suffix, keys):
    return TABLE_BUILDERS[suffix]([PLAYERS[key] for key in keys])


@pytest.mark.parametrize("suffix", TABLE_BUILDERS)
def test_ties_of_a_sort_may_be_in_any_order(drafted, suffix):
    seed, end = (build_table(suffix, keys) for keys in ("abcdef", "fbcaed"))
    task = drafted("Sort the players by score, highest first.", seed, end, f"Documents/league.{suffix}")
    assert get_choice(task, "order").option.id == "sorted:score-descending"
    wrong = [build_table(suffix, keys) for keys in ("daebcf", "fbaced", "fbbaed", "fbcae")]
    task.separates([build_table(suffix, "fcbead")], wrong)


@pytest.mark.parametrize("suffix", ["txt", "docx"])
def test_lines_that_tie_on_a_field_may_be_in_any_order(drafted, suffix):
    def build_lines(keys):
        lines = ["Results:", *(" - ".join(map(str, PLAYERS[key])) for key in keys)]
        return "\n".join(lines) if suffix == "txt" else build_document(*lines)

    task = drafted("Sort the lines by score.", build_lines("abcdef"), build_lines("fbcaed"), f"league.{suffix}")
    task.separates([build_lines("fcbead")], [build_lines(keys) for keys in ("fbaced", "dbcaef", "fbbaed")])


@pytest.mark.parametrize("has_total", [True, False])
def test_ties_on_a_new_formula_column_may_be_in_any_order(drafted, has_total):
    def build_sheet(keys):
        rows = [(*PLAYERS[key], f"=C{number}*2") for number, key in enumerate(keys, 2)]
        return build_workbook(Scores=[(*HEADER, "Double"), *rows, *[("Total", None, "=SUM(C2:C7)")] * has_total])

    seed = build_workbook(Scores=[HEADER, *PLAYERS.values()])
    task = drafted('Add a column "Double", and sort by it.', seed, build_sheet("fbcaed"), "Documents/league.xlsx")
    task.separates([build_sheet("fcbead")], [build_sheet(keys) for keys in ("abcdef", "fbaced", "fbbaed")])


def test_a_header_and_a_total_keep_their_rows(drafted):
    seed, end = (build_table("xlsx", keys) for keys in ("abcdef", "daebcf"))
    task = drafted("Sort the players by score.", seed, end, "Documents/league.xlsx")
    rows, total = [PLAYERS[key] for key in "daebcf"], ("Total", None, 240)
    tables = [[*rows, HEADER, total], [HEADER, total, *rows], [HEADER, *rows[:3], (), *rows[3:], total]]
    task.separates([build_table("xlsx", "deacbf")], [build_workbook(Scores=table) for table in tables])


def test_an_answer_frees_the_ties_that_a_prompt_in_another_language_holds(drafted):
    seed, end, swapped = (build_table("csv", keys) for keys in ("abcdef", "fbcaed", "fcbaed"))
    task = drafted("Sortiere nach Score, absteigend.", seed, end, "Documents/league.csv")
    task.separates(wrong=[swapped])
    answer_decisions(task, order="sorted:score-descending").separates([swapped], [seed])


def test_a_second_key_that_the_prompt_names_is_required(drafted):
    seed, end = (build_table("csv", keys) for keys in ("abcdef", "bedfca"))
    task = drafted("Sort by team, then by score from high to low.", seed, end, "Documents/league.csv")
    task.separates(wrong=[build_table("csv", "bdeacf")])


def test_ties_in_a_new_sorted_file_may_be_in_any_order(drafted):
    seed = {"Documents/all.csv": build_table("csv", "abcdef")}

    def add_ranking(keys):
        return seed | {"Documents/best.csv": build_table("csv", keys)}

    task = drafted("Save those above 10 as best.csv, sorted by score, highest first.", seed, add_ranking("fbcae"))
    task.separates([add_ranking("fcbea")], [add_ranking("abcef"), add_ranking("fbcaed")])


def test_the_rows_of_a_summary_may_be_in_any_order_unless_the_prompt_sorts_them(drafted):
    data = [("Team", "Score"), ("Red", 3), ("Blue", 5), ("Red", 4), ("Green", 1), ("Blue", 4)]
    red, blue, green, total = ("Red", 7), ("Blue", 9), ("Green", 1), ("All", 17)

    def add_summary(*rows):
        return build_workbook(Data=data, Teams=[("Team", "Sum"), *rows])

    prompt, end = (
        'Add a sheet "Teams" with the sum of each team, and a row "All".',
        add_summary(red, blue, green, total),
    )
    task = drafted(prompt, build_workbook(Data=data), end, "Documents/league.xlsx")
    wrong = [add_summary(red, total, blue, green), add_summary(red, ("Blue", 1), ("Green", 9), total)]
    task.separates([add_summary(blue, green, red, total)], wrong)
    task = drafted(f"{prompt} Keep the order of the data.", build_workbook(Data=data), end, "Documents/league.xlsx")
    task.separates(wrong=[add_summary(blue, green, red, total)])


def test_many_new_lines_in_any_order_stay_at_their_index(drafted):
    def build_text(letters):
        return "".join(f"- item {letter}\n" for letter in letters)

    task = drafted("Append a to e in any order.", build_text("xyz"), build_text("xyzabcde"), "Documents/list.txt")
    task.separates([build_text("xyzedcab")], [build_text(each) for each in ("xyazbcde", "yxzabcde", "xyzabcdd")])


def test_a_few_new_lines_in_any_order_stay_at_their_index(drafted):
    task = drafted("Add figs and nuts at the end, in any order.", "tea\njam\n", "tea\njam\nfigs\nnuts\n", "a.txt")
    task.separates(["tea\njam\nnuts\nfigs\n"], ["tea\nnuts\njam\nfigs\n"])


def test_a_new_line_stays_inside_its_section(drafted):
    seed = "Home\n- mop\n- dust\n\nErrands\n- milk\n- post\n\nWork\n- mail\n"
    task = drafted('Add "- bank" to Errands.', seed, seed.replace("post\n", "post\n- bank\n"), "Documents/todo.txt")
    wrong = [seed.replace(line, f"- bank\n{line}") for line in ("Work", "Errands", "- mail")]
    task.separates([seed.replace("- milk", "- bank\n- milk")], wrong)
    answer_decisions(task, position="anywhere").separates(wrong[2:], [seed])


def test_a_paragraph_keeps_its_index_until_an_answer_frees_it(drafted):
    paragraphs = ["Dear all,", "The hall is booked.", "Bring a dish.", "Doors open at six.", "Regards"]

    def insert_note(index):
        return build_document(*paragraphs[:index], "Parking is free.", *paragraphs[index:])

    task = drafted('Add "Parking is free."', build_document(*paragraphs), insert_note(3), "Documents/letter.docx")
    task.separates(wrong=[insert_note(2)])
    answered = answer_decisions(task, position="after:the-hall-is-booked,regards")
    answered.separates([insert_note(2), insert_note(4)], [insert_note(1), insert_note(5)])
    with pytest.raises(ReaError, match="'hall' is not one of dear-all, the-hall-is-booked"):
        get_choice(task, "position").decision.get_option("after:hall")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "docx", "md", "html", "json", "xml"])
def test_a_new_record_may_be_anywhere_among_the_others(drafted, suffix):
    seed, end = (build_table(suffix, keys) for keys in ("abcde", "abcdef"))
    task = drafted("Add Ted of Red with 70 anywhere.", seed, end, f"Documents/league.{suffix}")
    wrong = [build_table(suffix, keys) for keys in ("bafcde", "fabcdef", "abfcd")]
    task.separates([build_table(suffix, keys) for keys in ("fabcde", "abfcde")], wrong)


def test_a_free_row_stays_between_the_header_and_the_total(drafted):
    seed, end = (build_table("xlsx", keys) for keys in ("abcde", "abcdef"))
    task = drafted("Add Ted of Red with 70 anywhere.", seed, end, "Documents/league.xlsx")
    rows, ted, total = [PLAYERS[key] for key in "abcde"], PLAYERS["f"], ("Total", None, 240)
    tables = [[ted, HEADER, *rows, total], [HEADER, *rows, total, ted]]
    task.separates(wrong=[build_workbook(Scores=table) for table in tables])


def test_a_moved_member_must_pass_the_named_one(drafted):
    def build_list(keys):
        return build_table("json", keys)

    task = drafted("Move Ted anywhere before Zoe.", build_list("abcdef"), build_list("abfcde"), "Documents/a.json")
    task.separates([build_list("fabcde")], [build_list(keys) for keys in ("abcfde", "bafcde", "abfcdef")])


def test_an_answer_frees_the_index_of_a_sheet(drafted):
    end, first = build_workbook(Data=[HEADER], Notes=[]), build_workbook(Notes=[], Data=[HEADER])
    task = drafted('Add a sheet "Notes" with the newest first.', build_workbook(Data=[HEADER]), end, "a.xlsx")
    task.separates(wrong=[first])
    answer_decisions(task, position="anywhere").separates([first])


def test_only_the_rows_of_a_tie_may_change_order_in_the_text_of_a_pdf():
    ties = [["Abe 50", "Zoe 50"], ["Pia 30", "Eve 30"]]
    recorded = "Ted 70 Abe 50 Zoe 50 Pia 30 Page 2 Eve 30"
    assert restore_tie_order("Ted 70 Zoe 50 Abe 50 Eve 30 Page 2 Pia 30", ties) == recorded
    assert restore_tie_order("Ted 70 Abe 50 Pia 30 Zoe 50 Page 2 Eve 30", ties) != recorded
    assert restore_tie_order("Ted 70 Abe 50 Abe 50 Pia 30 Page 2 Eve 30", ties) != recorded


@pytest.mark.parametrize(
    ("suffix", "template", "item", "is_free"),
    [
        ("md", "{}", "- {}\n", True),
        ("md", "{}", "1. {}\n", False),
        ("html", "<!doctype html><ul>{}</ul>", "<li>{}</li>", True),
        ("html", "<!doctype html><ol>{}</ol>", "<li>{}</li>", False),
        ("html", "<!doctype html><body>{}</body>", "<p>{}</p>", False),
    ],
)
def test_a_numbered_item_or_a_paragraph_keeps_its_index_by_default(drafted, suffix, template, item, is_free):
    def build_list(*words):
        return template.format("".join(map(item.format, words)))

    task = drafted("Add Serve.", build_list("Mix", "Bake"), build_list("Mix", "Bake", "Serve"), f"a.{suffix}")
    assert task.grade(build_list("Serve", "Mix", "Bake")).passed == is_free
