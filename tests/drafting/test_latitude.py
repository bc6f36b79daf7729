"""What a prompt leaves open passes in any form, and the same attempt fails once the prompt fixes it."""

from io import BytesIO

import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, PatternFill

from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from tests.recordings.score import with_task

ITEMS = [("Oats", 3, 2), ("Rice", 12, 4), ("Salt", 4, 1), ("Tea", 20, 5), ("Jam", 7, 3), ("Oil", 2, 6)]
ROWS = range(2, 2 + len(ITEMS))
RED = PatternFill("solid", start_color="FF0000", end_color="FF0000")


def book(*edits):
    workbook = Workbook()
    sheet = workbook.active
    for row in [("Item", "Stock", "Price"), *ITEMS]:
        sheet.append(row)
    sheet["A1"].font = Font(name="Calibri", size=11, bold=True)
    for edit in edits:
        edit(sheet)
    stream = BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def worth(formula=None, bold=False):
    def edit(sheet):
        sheet["D1"] = "Worth"
        sheet["D1"].font = Font(name="Calibri", size=11, bold=bold)
        for row, (_, stock, price) in zip(ROWS, ITEMS, strict=True):
            sheet[f"D{row}"] = formula.format(row=row, result=stock * price) if formula else stock * price

    return edit


def widened(column):
    return lambda sheet: setattr(sheet.column_dimensions[column], "width", 30)


def narrowed(sheet):
    sheet.column_dimensions["A"].width = 2


def shown_as(code):
    def edit(sheet):
        for row in ROWS:
            sheet[f"C{row}"].number_format = code

    return edit


def filled(sheet):
    for row in (2, 4, 7):
        sheet[f"B{row}"].fill = RED


def ruled(rule):
    return lambda sheet: sheet.conditional_formatting.add("B2:B7", rule)


def charted(at):
    def edit(sheet):
        chart = BarChart()
        chart.add_data(Reference(sheet, 2, 1, 2, 7), titles_from_data=True)
        sheet.add_chart(chart, at)

    return edit


def noted(position):
    return lambda sheet: sheet.parent.create_sheet("Notes", position)


def appended(*names):
    return lambda sheet: [sheet.append((name, 1, 1)) for name in names]


PRODUCT, LOOKED_UP = "=B{row}*C{row}", "=B{row}*VLOOKUP(A{row},A2:C7,3,FALSE)"
LOW = ruled(CellIsRule(operator="lessThan", formula=["5"], fill=RED))
LOW_BY_FORMULA = ruled(FormulaRule(formula=["$B2<5"], fill=RED))
WORTH = 'Add a column "Worth" with the value of each stock'
# The recorded edit, another one, a prompt that leaves the difference open, and one that fixes it.
LATITUDES = {
    "typed for a formula": ([worth(PRODUCT)], [worth()], f"{WORTH}.", f"{WORTH}, as a formula."),
    "a formula for typed": ([worth()], [worth(PRODUCT)], f"{WORTH}.", f"{WORTH}, and do not use a formula."),
    "a choice offered": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. I don't mind whether it is formulas or numbers.",
        f"{WORTH}. It has to update.",
    ),
    "following as a pointer": (
        [worth(PRODUCT)],
        [worth()],
        f"Could you help me with the following? {WORTH}.",
        f"{WORTH}, following any later change.",
    ),
    "rival ways": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. Use formulas or typed numbers.",
        f"{WORTH}. Use a formula that gives zero or the values multiplied.",
    ),
    "an offer within a demand": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. A formula or a constant, I don't mind which.",
        f"{WORTH}. Use a formula, I don't mind which.",
    ),
    "an offer on a condition": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. Formulas and constants are equally acceptable.",
        f"{WORTH}. I don't mind what you type as long as it is a formula.",
    ),
    "a result that sounds like an offer": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. A formula or a constant is OK.",
        f"{WORTH}. Use a formula that never shows Error or OK.",
    ),
    "kinds of formula": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. A formula with PRODUCT or a typed number is acceptable.",
        f"{WORTH}. A formula with PRODUCT or with * is acceptable.",
    ),
    "other inputs": (
        [worth(PRODUCT)],
        [worth(LOOKED_UP)],
        f"{WORTH}, as a formula.",
        f"{WORTH}, as a formula that refers to its own row.",
    ),
    "a question that is no offer": (
        [worth(PRODUCT)],
        [worth()],
        f"{WORTH}. Formulas or numbers are both fine.",
        f"{WORTH}. Use a formula, so that I see whether it grows or not.",
    ),
    "a borrowed look": ([worth(bold=True)], [worth()], f"{WORTH}.", f"{WORTH}, headed like the first."),
    "one part of a look": (
        [worth()],
        [worth(bold=True)],
        f"{WORTH}, and do not colour it.",
        f"{WORTH}, and do not make it bold.",
    ),
    "a fitted column": ([worth()], [worth(), widened("D")], f"{WORTH}.", f"{WORTH}, at the usual width."),
    "another code": (
        [shown_as("0.00")],
        [shown_as("#,##0.00")],
        "Show the prices with two decimals.",
        "Show the prices with two decimals and no separator.",
    ),
    "a rule for a fill": ([filled], [LOW], "Highlight the stocks under 5.", "Highlight the stocks under 5 by hand."),
    "either way to a look": (
        [filled],
        [LOW],
        "Highlight the stocks under 5. Either manual fills or conditional formatting may be used.",
        "Highlight the stocks under 5 with manual fills, and no conditional formatting.",
    ),
    "a fill for a rule": ([LOW], [filled], "Highlight the low stocks.", "Highlight the low stocks with a rule."),
    "another rule": (
        [LOW],
        [LOW_BY_FORMULA],
        "Add a conditional format for stocks under 5.",
        "Add a conditional format for stocks under 5, with no formula.",
    ),
    "a chart's place": (
        [charted("F2")],
        [charted("A12")],
        "Look at the top rows. Then add a chart of the stock.",
        "Add a chart of the stock beside the table.",
    ),
    "a chart over the cells": (
        [charted("F2")],
        [charted("B2")],
        "Add a chart of the stock.",
        "Add a chart of the stock where it doesn't cover the figures.",
    ),
    "a chart clear of the cells": (
        [charted("F2")],
        [charted("A12")],
        "Add a chart of the stock, without overlapping the table.",
        "Add a chart of the stock, covering F2:M20.",
    ),
    "rows that a condition picked": (
        [filled],
        [LOW],
        "Red background for the stocks under 5.",
        "Red background for the stocks under 5, as direct formatting.",
    ),
    "a place said first": (
        [charted("F2")],
        [charted("A12")],
        "The right half is empty. Add a chart of the stock.",
        "The right half is empty. Add a chart of the stock there.",
    ),
    "left as a verb": (
        [charted("F2")],
        [charted("A12")],
        "Add a chart of the stock, covering every item. The prices should be left out.",
        "Add a chart of the stock on the left as usual.",
    ),
    "a comparative": (
        [charted("F2")],
        [charted("A12")],
        "Add a chart of the stock.",
        "Add a wider chart of the stock.",
    ),
    "a unit on its number": ([charted("F2")], [charted("A12")], "Add the chart.", "Add the chart, 15cm across."),
    "a sheet's place": (
        [noted(1)],
        [noted(0)],
        'Add a sheet "Notes". The newest entries come first.',
        'Add a sheet "Notes" to the right of the other.',
    ),
    "a sheet asked for with no verb": (
        [noted(1)],
        [noted(0)],
        'The workbook has a new sheet "Notes".',
        'Die Mappe aus New York bekommt hinten ein Blatt "Notes".',
    ),
    "an order left to the agent": (
        [appended("Figs", "Nuts")],
        [appended("Nuts", "Figs")],
        "Add Figs and Nuts at the end. Their order does not matter.",
        "Add Figs and Nuts at the end. What to order is for later.",
    ),
    "the order of the work": (
        [appended("Figs", "Nuts")],
        [appended("Nuts", "Figs")],
        "Add Figs and Nuts at the end of my to-do tasks in any order.",
        "Add Figs and Nuts at the end, and save. Do the steps in whatever order you like.",
    ),
    "new rows' order": (
        [appended("Figs", "Nuts")],
        [appended("Nuts", "Figs")],
        "Add Figs and Nuts at the end, in any order.",
        "Add Figs and Nuts at the end, as any order form has them.",
    ),
}


@pytest.fixture
def drafted_book(drafted):
    return lambda prompt, edits: drafted(prompt, book(), book(*edits), "Documents/stock.xlsx")


def separate_with_answer(task, id_suffix, option, right=(), wrong=()):
    """Answer the decision of `task` whose id ends with `id_suffix`, and grade the attempts."""
    [decision_id] = [choice.decision.id for choice in task.choices if choice.decision.id.endswith(id_suffix)]
    answers = {decision_id: Answer(option, "author")}
    task.case = with_task(
        task.case, draft_with_account(task.case, "edit", task.task["prompt"], False, (), answers)[0].task
    )
    task.separates(right, wrong)


# The prompts whose wording suggests another answer, each with the end of a decision's id and the intended answer.
ANSWERS = {
    f"{WORTH}. Formulas and constants are equally acceptable.": ("formulas/method", "any"),
    f"{WORTH}. A formula with PRODUCT or a typed number is acceptable.": ("formulas/method", "any"),
    f"{WORTH}. Use formulas or typed numbers.": ("formulas/method", "any"),
    f"{WORTH}. A formula or a constant, I don't mind which.": ("formulas/method", "any"),
    f"{WORTH}. A formula or a constant is OK.": ("formulas/method", "any"),
    "Add a chart of the stock, covering every item. The prices should be left out.": ("position", "any"),
    "Add a chart of the stock covering all of columns F to M.": ("position", "exact"),
}


def separate(task, right=(), wrong=()):
    if answer := ANSWERS.get(task.task["prompt"]):
        separate_with_answer(task, *answer, right, wrong)
    else:
        task.separates(right, wrong)


@pytest.mark.parametrize("name", LATITUDES)
def test_the_prompt_decides(drafted_book, name):
    recorded, other, leaving_it_open, fixing_it = LATITUDES[name]
    separate(drafted_book(leaving_it_open, recorded), right=[book(*other)], wrong=[book()])
    separate(drafted_book(fixing_it, recorded), wrong=[book(*other)])


def test_latitude_ends_at_the_edit(drafted_book):
    def emboldened(sheet):
        sheet["B3"].font = Font(name="Calibri", size=11, bold=True)

    task = drafted_book(f"{WORTH}, as a formula.", [worth(PRODUCT)])
    wrong = [[worth("={result}")], [worth(PRODUCT), narrowed], [worth(PRODUCT), emboldened]]
    task.separates(right=[book(worth(PRODUCT), widened("A"))], wrong=[book(*edits) for edits in wrong])


def test_a_function_that_the_prompt_names_may_be_used_in_any_way(drafted_book):
    task = drafted_book(f"{WORTH}, with a vlookup formula for the price.", [worth(LOOKED_UP)])
    task.separates(right=[book(worth("=VLOOKUP(A{row},$A$1:$C$99,3,0)*B{row}"))], wrong=[book(worth(PRODUCT))])


def test_an_effect_is_exact(drafted_book):
    drafted_book("Show the prices with two decimals.", [shown_as("0.00")]).separates(wrong=[book(shown_as("0.0"))])
    up_to_seven = ruled(CellIsRule(operator="lessThan", formula=["8"], fill=RED))
    drafted_book("Add a conditional format for stocks under 5.", [LOW]).separates(wrong=[book(up_to_seven)])


def test_a_rule_that_shows_nothing_yet_is_held_as_it_is_written(drafted_book):
    under_one, under_zero = (ruled(CellIsRule(operator="lessThan", formula=[n], fill=RED)) for n in "10")
    drafted_book("Add a conditional format for stocks under 1.", [under_one]).separates(wrong=[book(under_zero)])


def test_a_rule_that_was_there_stays_guarded(drafted):
    def dear(sheet):
        sheet.conditional_formatting.add("C2:C7", CellIsRule(operator="greaterThan", formula=["99"], fill=RED))

    task = drafted("Highlight the stocks under 5.", book(dear), book(dear, filled), "Documents/stock.xlsx")
    task.separates(right=[book(dear, LOW)], wrong=[book(filled)])


def test_ties_that_the_recording_shuffled_are_held(drafted):
    def staff(names):
        rows = {"a": "a,North,1", "b": "b,South,5", "c": "c,North,7", "d": "d,South,9", "e": "e,North,3"}
        return "\n".join(["Name,Region,Annual pay", *map(rows.get, names)])

    task = drafted("Sort by Region and pay, both rising.", staff("abcde"), staff("aecbd"), "Documents/staff.csv")
    task.separates(wrong=[staff("acebd")])


def test_a_copy_keeps_what_its_source_had(drafted):
    source = {"Documents/stock.xlsx": book(worth(PRODUCT), charted("F2"))}

    def with_second(*edits):
        return source | {"Documents/next.xlsx": book(*edits, appended("Figs"))}

    task = drafted("Add Figs, and save it as next.xlsx.", source, with_second(worth(PRODUCT), charted("F2")))
    task.separates(wrong=[with_second(worth(), charted("F2")), with_second(worth(PRODUCT), charted("A12"))])


DEMANDS = {
    f"{WORTH}. It should recalculate when stock or price changes, and I don't care about the font.": "a choice offered",
    f"{WORTH}. Any formula is acceptable.": "a choice offered",
    f"{WORTH}. Use formulas or the numbers will go stale.": "a choice offered",
    f"{WORTH}. Enter plain numbers, with no formulas or calculated values.": "a formula for typed",
    "Add a bar or column chart of the stock beside the table (both are acceptable).": "a chart's place",
    "Add a chart of the stock covering all of columns F to M.": "a chart's place",
    "Add a chart of the stock, but don't put it over the figures.": "a chart over the cells",
    f"{WORTH}, and don't bold anything over the limit.": "one part of a look",
    "Add a chart of the stock to its right where it is empty.": "a chart's place",
    'I need a new sheet "Notes" as the rightmost tab.': "a sheet's place",
    'I need a new sheet "Notes" on the far right.': "a sheet's place",
    'The workbook should have "Sheet" followed by a new sheet "Notes".': "a sheet's place",
    "Add a chart of the stock, side-by-side with the table.": "a chart's place",
    f"{WORTH}. Use a formula so the totals are both fine after a restock.": "a choice offered",
    f"{WORTH}. The header should stand apart from the data.": "a borrowed look",
    "Add Figs and Nuts at the end, in whatever order they came.": "new rows' order",
    "These edits can be done in any order. Add Figs and Nuts at the end.": "new rows' order",
    "Add Figs and Nuts at the end, and save. The steps' order doesn't matter.": "new rows' order",
    "The items are in no particular order. Add Figs and Nuts at the end.": "new rows' order",
}


@pytest.mark.parametrize("prompt", DEMANDS)
def test_a_demand_that_sounds_like_an_offer_holds(drafted_book, prompt):
    recorded, other, *_ = LATITUDES[DEMANDS[prompt]]
    separate(drafted_book(prompt, recorded), wrong=[book(*other)])


def coloured(colour):
    return lambda sheet: setattr(sheet["A2"], "font", Font(name="Calibri", size=11, color=colour))


@pytest.mark.parametrize(
    ("name", "recorded", "right", "wrong"),
    [
        ("dark green", "1E6A39", ["006400", "127622"], ["00FF00", "90EE90", "00008B"]),
        ("pale blue", "ADD8E6", ["DDEBF7", "B4C7DC"], ["0000FF", "00008B", "90EE90"]),
        ("light gray", "D3D3D3", ["CCCCCC"], ["333333", "FFFFFF"]),
        # The recording is not of the tone that the prompt gives, so the draft cannot tell what is meant.
        ("dark red", "FF0000", [], ["EE0000"]),
    ],
)
def test_a_colour_with_a_tone_is_any_shade_of_that_tone(drafted_book, name, recorded, right, wrong):
    task = drafted_book(f"Please turn Oats {name}.", [coloured(recorded)])
    task.separates(right=[book(coloured(each)) for each in right], wrong=[book(coloured(each)) for each in wrong])


def test_a_named_colour_is_any_shade_unless_it_must_be_the_same(drafted_book):
    other = book(coloured("C9211E"))
    drafted_book("Can you turn Oats red? Keep the values.", [coloured("FF0000")]).separates(right=[other])
    drafted_book("Give Oats the same red as our logo.", [coloured("FF0000")]).separates(wrong=[other])


@pytest.mark.parametrize("prompt", ["Add oat milk to the list.", "The list needs oat milk.", "Add oat milk, please."])
def test_unquoted_words_are_loose_wherever_they_stand(drafted, prompt):
    task = drafted(prompt, "- tea\n", "- tea\n- oat milk\n", "Documents/list.txt")
    task.separates(right=["- tea\n- Oat milk\n"], wrong=["- tea\n- goat milk\n"])
    strict = drafted(f"{prompt} All lowercase.", "- tea\n", "- tea\n- oat milk\n", "Documents/list.txt")
    strict.separates(wrong=["- tea\n- Oat milk\n"])


def test_a_new_files_lines_in_any_order(drafted):
    seed = {"Documents/all.txt": "a\nb\nc\n"}
    task = drafted("Write the vowels to v.txt, in any order.", seed, seed | {"Documents/v.txt": "a\ne\n"})
    task.separates(right=[seed | {"Documents/v.txt": "e\na\n"}], wrong=[seed | {"Documents/v.txt": "e\ne\na\n"}])


def test_ties_are_open_in_an_order_that_no_sort_gives(drafted):
    def jobs(refs):
        urgency = dict(zip("123456", ["Later", "Soon", "Now", "Later", "Soon", "Now"], strict=True))
        return "Ref,Urgency\n" + "".join(f"{ref},{urgency[ref]}\n" for ref in refs)

    prompt = "Reorder the jobs with the most pressing at the top."
    task = drafted(prompt, jobs("123456"), jobs("362514"), "Documents/jobs.csv")
    task.separates(right=[jobs("635241")], wrong=[jobs("361425"), jobs("332514")])
    # Here something else has ordered the ties, and the draft cannot tell what.
    drafted(prompt, jobs("123456"), jobs("632514"), "Documents/jobs.csv").separates(wrong=[jobs("362514")])


def test_line_ends_count_where_the_prompt_speaks_of_them(drafted):
    task = drafted("Convert it to LF line endings.", "a\r\nb\r\n", "a\nb\n", "Documents/run.sh")
    task.separates(wrong=["a\nb\r\n", "a\n"])
