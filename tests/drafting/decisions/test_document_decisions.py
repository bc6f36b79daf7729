"""Decisions about the comments, headers and empty paragraphs of a text document."""

import pytest

from tests.drafting.answered_drafts import answer_decisions, build_document
from tests.drafting.office_builders import build_flat_file, build_paragraph

FILE = "Documents/roof.fodt"
RUNS = ("Scaffolding costs ", "£", "4,300", " and slates cost ", "£900", ".")
FIRST, LAST = "The roof leaks.", "Work starts in May."


def add_comment(start=0, stop=0, text="Please check this figure."):
    runs = list(RUNS)
    if stop:
        runs.insert(stop, '<office:annotation-end office:name="c"/>')
        runs.insert(start, f'<office:annotation office:name="c"><text:p>{text}</text:p></office:annotation>')
    return build_flat_file("text", build_paragraph("".join(runs)))


def test_a_comment_must_cover_the_recorded_words(drafted):
    task = drafted("Add a comment on the £4,300.", add_comment(), add_comment(1, 3), FILE)
    task.separates([add_comment(2, 3)], [add_comment(0, 3), add_comment(4, 5)])
    answered = answer_decisions(task, anchor="covers", wording="contains:check|verif")
    wrong = [add_comment(4, 5), add_comment(1, 3, "A fair price.")]
    answered.separates([add_comment(0, 3, "Can you verify it?")], wrong)
    answer_decisions(task, anchor="paragraph").separates([add_comment(4, 5)], [add_comment()])


def add_header(text=None, alignment="start"):
    stops = '<style:tab-stop style:position="300pt" style:type="center"/>'
    stops += '<style:tab-stop style:position="600pt" style:type="right"/>'
    style = (
        f'<style:style style:name="h" style:family="paragraph"><style:paragraph-properties fo:text-align="{alignment}">'
        f"<style:tab-stops>{stops}</style:tab-stops></style:paragraph-properties></style:style>"
    )
    content = (text or "").replace("\t", "<text:tab/>").replace(" ", "<text:s/>")
    header = f"<style:header>{build_paragraph(content, 'h')}</style:header>" if text else ""
    document = build_flat_file("text", build_paragraph(FIRST), master_content=header)
    return document.replace("</office:automatic-styles>", f"{style}</office:automatic-styles>")


@pytest.mark.parametrize("recorded", [("Draft", "end"), ("\t\tDraft",)])
def test_a_header_may_be_aligned_by_tabs(drafted, recorded):
    right = [add_header("Draft", "end"), add_header("\t\tDraft")]
    elsewhere = [add_header("Draft"), add_header("\tDraft"), add_header("Draft", "center")]
    task = drafted("Put Draft in the header, on the right.", add_header(), add_header(*recorded), FILE)
    task.separates(right, [*elsewhere, add_header("    Draft"), add_header("\t\tDaft")])
    drafted("Put Draft in the header.", add_header(), add_header(*recorded), FILE).separates(elsewhere, [add_header()])


@pytest.mark.parametrize("recorded_count", [0, 1, 2])
def test_an_empty_last_paragraph_is_optional(drafted, recorded_count):
    end = build_document(FIRST, "Call us.", LAST, *[""] * recorded_count)
    task = drafted('Add "Call us." after the first paragraph.', build_document(FIRST, LAST), end, "a.docx")
    right = [build_document(FIRST, "Call us.", LAST), build_document(FIRST, "Call us.", LAST, "")]
    task.separates(right, [build_document("", FIRST, "Call us.", LAST), build_document(FIRST, "Call us.", LAST, "x")])


def test_a_requested_empty_paragraph_is_required(drafted):
    seed = build_document(FIRST)
    task = drafted('Add "Call us." and an empty paragraph.', seed, build_document(FIRST, "Call us.", ""), "a.docx")
    task.separates(wrong=[build_document(FIRST, "Call us.")])


@pytest.mark.parametrize("option_id", ["any-text:1", "contains:{page}"])
def test_a_free_footer_keeps_its_page_number(drafted, option_id):
    def add_footer(content):
        footer = f"<style:footer>{build_paragraph(content)}</style:footer>" if content else ""
        return build_flat_file("text", build_paragraph(FIRST), master_content=footer)

    number = "<text:page-number>1</text:page-number>"
    task = drafted("Add page numbers to the footer.", add_footer(""), add_footer(f"Page {number}"), FILE)
    answer_decisions(task, wording=option_id).separates([add_footer(number)], [add_footer("Page 1")])
