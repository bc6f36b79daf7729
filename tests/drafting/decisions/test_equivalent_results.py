"""Options that accept another amount, method or stacking order still fail incorrect attempts."""

from base64 import b64encode

import pytest

from tests.drafting.answered_drafts import answer_decisions
from tests.drafting.office_builders import (
    build_frame,
    build_paragraph,
    build_picture,
    build_slide_deck,
    build_text_box,
    build_text_document,
)
from tests.readings.files import docx

REPORT, DECK = "Documents/report.fodt", "Documents/deck.fodp"
PHOTO = build_picture("photo", 60, 130, 300, 200)


def build_report(style="plain14", body="Rent is due."):
    return build_text_document(build_paragraph("Water use", style), build_paragraph(body))


def test_a_stated_limit_bounds_a_font_size(drafted):
    task = drafted("Make the heading bigger, at least 20 pt.", build_report(), build_report("plain24"), REPORT)
    task.separates([build_report("plain20")], [build_report("plain18"), build_report("plain30")])
    answer_decisions(task, formatting="range:20pt..99pt").separates(
        [build_report("plain30")], [build_report("plain18")]
    )


def test_two_stated_numbers_bound_a_setting(drafted):
    def build_settings(volume):
        return f"[player]\nvolume={volume}\n"

    task = drafted("Set the volume between 40 and 60.", build_settings(100), build_settings(50), "Documents/a.ini")
    task.separates(map(build_settings, (40, 60)), map(build_settings, (39, 61)))


@pytest.mark.parametrize("recorded", ["loop=no\n", ""])
def test_a_switch_may_be_off_or_absent(drafted, recorded):
    def build_settings(line):
        return f"[player]\nvolume=5\n{line}"

    task = drafted("Stop the looping.", build_settings("loop=yes\n"), build_settings(recorded), "Documents/a.ini")
    answered = answer_decisions(task, switch="off-or-absent")
    answered.separates(map(build_settings, ("loop=no\n", "")), map(build_settings, ("loop=yes\n", "loop=inf\n")))


@pytest.mark.parametrize(("amount", "is_free"), [("", True), (" of one inch", False)])
def test_a_hanging_indent_without_an_amount_is_free(drafted, amount, is_free):
    def build_entry(left, hanging):
        return docx(f'<p><pPr><ind left="{left}" hanging="{hanging}"/></pPr><r><t>Moths of Kent</t></r></p>')

    prompt = f"Give the entry a hanging indent{amount}."
    task = drafted(prompt, build_entry(0, 0), build_entry(1440, 1440), "Documents/a.docx")
    assert task.grade(build_entry(720, 720)).passed == is_free
    task.separates(wrong=[build_entry(1440, 720), build_entry(1440, 0), build_entry(20, 20)])


def test_a_stray_space_is_optional(drafted):
    def build_notice(heading, body):
        return docx("".join(f'<p><r><t xml:space="preserve">{text}</t></r></p>' for text in (heading, body)))

    seed, end = build_notice("May", "Rent is due. Pay."), build_notice("June", "Rent is due.  Pay.")
    task = drafted('Change the heading to "June".', seed, end, "Documents/a.docx")
    task.separates(
        [build_notice("June", "Rent is due. Pay.")],
        [build_notice("June", "Rent is due."), build_notice("May", "Rent is due.  Pay.")],
    )


def test_a_blank_last_line_of_the_recording_is_optional(drafted):
    task = drafted("Remove the eggs.", "milk\neggs\ntea\n", "milk\ntea\n\n", "Documents/a.txt")
    task.separates(["milk\ntea\n"], ["milk\n", "milk\n\ntea\n", "milk\neggs\ntea\n\n"])


def test_columns_may_belong_to_a_section(drafted):
    def add_section(count, heading_position):
        style = (
            '<style:style style:name="s" style:family="section"><style:section-properties>'
            f'<style:columns fo:column-count="{count}"/></style:section-properties></style:style>'
        )
        paragraphs = [build_paragraph("Water use", "plain14"), build_paragraph("Rent is due."), "</text:section>"]
        paragraphs.insert(heading_position, '<text:section text:style-name="s">')
        return build_text_document(*paragraphs).replace(
            "<office:automatic-styles>", f"<office:automatic-styles>{style}"
        )

    columns = '><style:columns fo:column-count="2"/></style:page-layout-properties></style:page-layout>'
    end = build_report().replace("/></style:page-layout>", columns)
    task = drafted("Set the text in two columns.", build_report(), end, REPORT)
    task.separates([add_section(2, 0)], [add_section(3, 0), add_section(2, 1)])


def test_only_overlapping_shapes_keep_their_stacking_order(drafted):
    banner, note = build_text_box("Sold out", 100, 200), build_text_box("Free entry", 450, 400)
    seed, end = build_slide_deck(note, banner, PHOTO), build_slide_deck(note, PHOTO, banner)
    task = drafted("Show the banner on top of the photo.", seed, end, DECK)
    task.separates([build_slide_deck(PHOTO, note, banner)], [build_slide_deck(banner, note, PHOTO)])


def test_a_slight_move_beside_a_new_object_is_optional(drafted):
    def build_deck(x, *shapes):
        return build_slide_deck(build_text_box("Free entry", x, 400), *shapes)

    task = drafted("Add the photo on the left.", build_deck(450), build_deck(453, PHOTO), DECK)
    task.separates([build_deck(450, PHOTO)], [build_deck(400, PHOTO)])


def test_a_replaced_picture_may_lose_its_description(drafted):
    def build_deck(name, description=""):
        image = f"<draw:image><office:binary-data>{b64encode(name).decode()}</office:binary-data></draw:image>"
        return build_slide_deck(build_frame(f"{image}<svg:desc>{description}</svg:desc>", (60, 130, 300, 200)))

    task = drafted("Swap the picture.", build_deck(b"old", "A hut"), build_deck(b"new", "A hut"), DECK)
    task.separates([build_deck(b"new")], [build_deck(b"other")])


def test_a_table_with_free_widths_stays_on_the_page(drafted):
    def build_table(width, *texts):
        grid = f'<gridCol w="{width}"/>' * len(texts)
        cells = "".join(f"<tc><p><r><t>{text}</t></r></p></tc>" for text in texts)
        page = '<sectPr><pgSz w="12000" h="16000"/><pgMar left="1000" right="1000" top="1000" bottom="1000"/></sectPr>'
        return docx(f"<tbl><tblGrid>{grid}</tblGrid><tr>{cells}</tr></tbl>{page}")

    texts = "Class", "Time", "Pool"
    task = drafted('Add a column "Pool".', build_table(4500, *texts[:2]), build_table(3000, *texts), "Documents/a.docx")
    task.separates([build_table(3200, *texts)], [build_table(4500, *texts)])


def test_a_message_may_have_html_and_display_names(drafted):
    def build_message(text, html="", recipient="meters@water.example"):
        parts = [("plain", text), *[("html", html)] * bool(html)]
        body = "".join(f"--b\nContent-Type: text/{kind}\n\n{content}\n" for kind, content in parts)
        return f"To: {recipient}\nSubject: Meter\nContent-Type: multipart/alternative; boundary=b\n\n{body}--b--\n"

    prompt = 'Write to meters@water.example with the subject "Meter", and give them the number 48213.'
    task = drafted(
        prompt,
        {"Documents/a.txt": "a"},
        {"Documents/a.txt": "a", "Documents/a.eml": build_message("The meter shows 48213.")},
        "",
    )
    answered = answer_decisions(task, **{"the-meter-shows-48213/wording": "contains:48213"})
    messages = [
        build_message("It is 48213.", "<p>It is 48213.</p>", "Water <meters@water.example>"),
        build_message("It is 48213.", "<p>It is 48231.</p>"),
        build_message("It is 48213.", recipient="Meters <bills@water.example>"),
    ]
    right, *wrong = ({"Documents/a.txt": "a", "Documents/a.eml": each} for each in messages)
    answered.separates([right], wrong)


def test_values_that_only_saving_changes_may_stay_beside_the_edit(drafted):
    def build_lines(heading_style, body_style, *first_paragraphs):
        headings = [build_paragraph(f"Plot {name}", heading_style) for name in "ABCDE"]
        return build_text_document(*first_paragraphs, *headings, build_paragraph("Rent is due.", body_style))

    title = build_paragraph("Plots")
    seed, resaved = build_lines("plain12", "plain12"), build_lines("plain12", "plain14")
    end = build_lines("plain18", "plain14", title)
    task = drafted('Add "Plots" first, and set the plots in 18 pt.', seed, end, REPORT, resaved=resaved)
    task.separates([build_lines("plain18", "plain12", title)], [build_lines("plain18", "plain18", title)])
