"""Decisions about the wording, the spelling and the colour of what an edit wrote, in each format."""

import json

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from pytest_rea.decisions.discovery.text_locations import MAX_EXCLUDED_SIBLINGS
from pytest_rea.errors import ReaError
from tests.drafting.answered_drafts import answer_decisions, build_document, build_workbook, get_choice
from tests.legibility.builders import build_deck

FIRST, LAST = "The fair was held on the green in June.", "Thanks go to all who helped on the day."
RECORDED = "We raised 420 pounds for the new roof of the hall."
STOCK = [("Item", "Count"), ("Oats", 3), ("Rice", 12)]


def join_texts(texts, template):
    return "".join(template.format(text) for text in texts)


TEXT_BUILDERS = {
    "txt": lambda texts: join_texts(texts, "{}\n"),
    "md": lambda texts: "# Fair\n" + join_texts(texts, "\n{}\n"),
    "html": lambda texts: f"<!doctype html><body>{join_texts(texts, '<p>{}</p>')}</body>",
    "docx": lambda texts: build_document(*texts),
    "xlsx": lambda texts: build_workbook(Notes=[(text or None,) for text in texts]),
    "json": lambda texts: json.dumps({"notes": [{"text": text} for text in texts]}),
    "xml": lambda texts: f"<notes>{join_texts(texts, '<note>{}</note>')}</notes>",
}


@pytest.mark.parametrize("suffix", TEXT_BUILDERS)
@pytest.mark.parametrize("seed_texts", [[FIRST, LAST], [FIRST, "Takings: to follow", LAST]], ids=["new", "rewritten"])
def test_an_answer_frees_the_wording_of_a_sentence(drafted, suffix, seed_texts):
    def build_file(*texts):
        return TEXT_BUILDERS[suffix]([FIRST, *texts, LAST])

    seed, other = TEXT_BUILDERS[suffix](seed_texts), "In all, the stalls took 420 pounds."
    task = drafted("Add a short summary sentence.", seed, build_file(RECORDED), f"Documents/fair.{suffix}")
    task.separates(wrong=[build_file(other)])
    wrong = [seed, build_file(""), build_file("420"), build_file(FIRST), build_file(other, other)]
    wrong.append(TEXT_BUILDERS[suffix]([FIRST, other, "Thanks go to nobody who helped on the day."]))
    answer_decisions(task, wording="any-text:5").separates([build_file(other)], wrong)
    answer_decisions(task, wording="contains:420").separates(
        [build_file(other)], [build_file(other.replace("42", "5"))]
    )


def add_chart(title):
    def edit(sheet):
        chart = BarChart()
        chart.title = title
        chart.add_data(Reference(sheet, 2, 1, 2, 3), titles_from_data=True)
        sheet.add_chart(chart, "F2")

    return edit


def add_comment(text):
    return lambda sheet: setattr(sheet["B2"], "comment", Comment(text, "Ann") if text else None)


@pytest.mark.parametrize("add_text", [add_chart, add_comment])
def test_a_free_title_or_comment_is_still_required(drafted, add_text):
    seed, end = build_workbook(Stock=STOCK), build_workbook(add_text("Low on oats"), Stock=STOCK)
    task = answer_decisions(drafted("Add a suitable one.", seed, end, "Documents/a.xlsx"), wording="any-text")
    task.separates([build_workbook(add_text("Reorder"), Stock=STOCK)], [build_workbook(add_text(None), Stock=STOCK)])


def test_a_free_setting_must_differ_from_the_seed(drafted):
    template = "[Site]\ntitle={}\nport=80\n"
    task = drafted("Give the site a better title.", *map(template.format, ["My page", "Oak Lane Bakery"]), "a.ini")
    wrong = [template.format("my  page"), template.format(""), "[Site]\nport=80\n"]
    answer_decisions(task, wording="any-text:2").separates([template.format("Fresh Bread")], wrong)


@pytest.mark.parametrize(
    ("option_id", "message"),
    [("any-text:0", "not a positive word count"), ("any-text:40", "has 11 words"), ("contains:tax", "not contain")],
)
def test_an_argument_that_the_recording_fails_is_refused(drafted, option_id, message):
    task = drafted("Add a summary.", f"{FIRST}\n", f"{FIRST}\n{RECORDED}\n", "Documents/fair.txt")
    with pytest.raises(ReaError, match=message):
        get_choice(task, "wording").decision.get_option(option_id)


def test_a_default_name_is_free_unless_the_prompt_states_it(drafted):
    def add_table(name):
        return build_workbook(lambda sheet: sheet.add_table(Table(displayName=name, ref="A1:B3")), Stock=STOCK)

    seed = build_workbook(Stock=STOCK)
    drafted("Make the stock a table.", seed, add_table("Table1"), "a.xlsx").separates([add_table("Stock")], [seed])
    drafted("Make the table Table1.", seed, add_table("Table1"), "a.xlsx").separates(wrong=[add_table("Stock")])


def test_an_answer_frees_the_case_of_a_new_cell(drafted):
    def add_item(name):
        return build_workbook(Stock=[*STOCK, (name, 1)])

    task = drafted("Add 1 Oat milk.", build_workbook(Stock=STOCK), add_item("Oat milk"), "Documents/a.xlsx")
    task.separates(wrong=[add_item("oat milk")])
    answer_decisions(task, wording="any-case").separates([add_item("oat milk")], [add_item("goat milk")])


@pytest.mark.parametrize("suffix", ["docx", "md", "txt"])
def test_case_and_full_stop_are_free_unless_the_prompt_spells_the_text(drafted, suffix):
    def build_file(*texts):
        return TEXT_BUILDERS[suffix]([FIRST, *texts])

    files = build_file(), build_file("Bring a chair."), f"Documents/fair.{suffix}"
    respelled = build_file("bring a chair")
    drafted("Add bring a chair at the end.", *files).separates([respelled], [build_file("Bring a chair?")])
    drafted('Add "Bring a chair." at the end.', *files).separates(wrong=[respelled])
    drafted("Add bring a chair at the end, with a capital.", *files).separates(wrong=[respelled])


@pytest.mark.parametrize("suffix", TEXT_BUILDERS)
def test_a_free_sentence_keeps_the_text_that_it_extends(drafted, suffix):
    def build_file(text):
        return TEXT_BUILDERS[suffix]([text, LAST])

    task = drafted("Add the takings.", build_file(FIRST), build_file(f"{FIRST} {RECORDED}"), f"Documents/a.{suffix}")
    other = "The stalls took 420 pounds."
    wrong = [other, f"{other} {FIRST}", f"{FIRST} 420", f"{FIRST} The stalls took a lot.", f"{FIRST[4:]} {other}"]
    answered = answer_decisions(task, wording="contains:420,rais|took")
    answered.separates([build_file(f"{FIRST} {other}")], map(build_file, [*wrong, f"{FIRST} We spent 420 pounds."]))


def test_a_line_added_to_a_note_may_come_first(drafted):
    def build_file(notes):
        return json.dumps({"title": "Fair", "notes": notes})

    task = drafted("Note the takings.", build_file(FIRST), build_file(f"{FIRST}\n{RECORDED}"), "Documents/a.json")
    other = "The stalls took 420 pounds."
    answer_decisions(task, wording="contains:420").separates([build_file(f"{other}\n{FIRST}")], [build_file(other)])


@pytest.mark.parametrize("suffix", ["docx", "md", "txt", "html"])
@pytest.mark.parametrize("count", [4, 80])
def test_a_free_text_may_have_a_free_index(drafted, suffix, count):
    def build_file(index, *texts):
        rules = [f"Rule {number} applies to stall {number}." for number in range(count)]
        return TEXT_BUILDERS[suffix]([*rules[:index], *texts, *rules[index:]])

    task = drafted("Add the takings.", build_file(0), build_file(count, RECORDED), f"Documents/a.{suffix}")
    other = "The stalls took 420 pounds."
    wrong = [build_file(count, "The stalls took a lot."), build_file(0)]
    answer_decisions(task, wording="contains:420").separates([build_file(count, other)], [*wrong, build_file(1, other)])
    if count <= MAX_EXCLUDED_SIBLINGS:
        answered = answer_decisions(task, wording="contains:420", position="anywhere")
        answered.separates([build_file(count, other), build_file(1, other)], wrong)


def test_a_replaced_word_has_no_wording_decision(drafted):
    seed, end = (build_document(f"{word} conduct", f"{word} copy", FIRST) for word in ("Client", "Member"))
    task = drafted("Replace Client by Member.", seed, end, "Documents/a.docx")
    assert not [choice for choice in task.choices if choice.decision.id.endswith("/wording")]


def fill_cell(colour):
    return build_workbook(lambda sheet: setattr(sheet["B2"], "fill", PatternFill("solid", colour)), Stock=STOCK)


def test_a_highlight_has_any_visible_colour_unless_the_prompt_names_one(drafted):
    seed, end = build_workbook(Stock=STOCK), fill_cell("FFFF00")
    drafted("Highlight B2.", seed, end, "a.xlsx").separates([fill_cell("FFC0CB")], [fill_cell("FFFFFF"), seed])
    drafted("Highlight B2 in yellow.", seed, end, "a.xlsx").separates([fill_cell("FFFF99")], [fill_cell("FFC0CB")])


def test_an_answer_frees_the_shade_that_a_prompt_holds(drafted):
    task = drafted("Fill B2 red. All values stay the same.", build_workbook(Stock=STOCK), fill_cell("FF0000"), "a.xlsx")
    task.separates(wrong=[fill_cell("FF4040")])
    answer_decisions(task, colour="family").separates([fill_cell("FF4040")], [fill_cell("00FF00")])


def test_bold_text_may_have_either_tag_unless_the_prompt_names_one(drafted):
    def build_page(tag):
        word = f"<{tag}>Friday</{tag}>" if tag else "Friday"
        return f"<!doctype html><body><p>Closed on {word} only.</p><p><b>Call</b> us.</p></body>"

    task = drafted("Make Friday bold.", build_page(""), build_page("b"), "Documents/a.html")
    task.separates([build_page("strong")], [build_page("em"), build_page("span")])
    task = drafted("Put Friday in a strong element.", build_page(""), build_page("strong"), "Documents/a.html")
    task.separates(wrong=[build_page("b")])


def test_a_free_caption_is_found_wherever_its_box_is(drafted):
    def build_slide(*captions):
        shapes = [("Harvest fair", (50, 30, 400, 60), None, "#000000", 30)]
        shapes += [(text, (50, top, 500, 40), None, "#000000", 18) for text, top in captions]
        return build_deck(*shapes)

    task = drafted("Add a short caption.", build_slide(), build_slide((RECORDED, 300)), "Documents/talk.fodp")
    wrong = [build_slide(("", 300)), build_slide((FIRST, 300), (LAST, 400))]
    answer_decisions(task, wording="any-text:5").separates([build_slide((FIRST, 400))], wrong)


def test_the_name_of_a_range_is_free_unless_the_prompt_speaks_of_it(drafted):
    def define_name(name, cells="$B$2:$B$3"):
        definition = DefinedName(name, attr_text=f"Stock!{cells}")
        return build_workbook(lambda sheet: sheet.parent.defined_names.add(definition), Stock=STOCK)

    task = drafted("Give the counts a name.", build_workbook(Stock=STOCK), define_name("Tally"), "Documents/a.xlsx")
    task.separates(wrong=[define_name("Amounts")])
    answer_decisions(task, name="any").separates([define_name("Amounts")], [define_name("Tally", "$B$2")])
