"""Decisions about the style of new text, and about formatting that an edit gave to existing text."""

import pytest

from tests.drafting.answered_drafts import answer_decisions, get_choice
from tests.drafting.office_builders import build_paragraph, build_text_document

REPORT = "Documents/report.fodt"
HEADING, BODY = "Water use", "Rent is due on 1 March at the latest."
SEED = build_text_document(build_paragraph(HEADING, "plain14"), build_paragraph(BODY))


def append_paragraph(style):
    paragraphs = build_paragraph(HEADING, "plain14"), build_paragraph(BODY), build_paragraph("Pay at the shed.", style)
    return build_text_document(*paragraphs)


def restyle_heading(style, text=HEADING):
    return build_text_document(build_paragraph(text, style), build_paragraph(BODY))


@pytest.mark.parametrize(
    ("request_text", "recorded", "right", "wrong"),
    [
        ("at the end. Save it in the same folder", "plain12", ["serif14", "bold12"], ["white12", "plain3"]),
        ("at the end, in 12 pt", "plain12", ["serif12"], ["plain14"]),
        ("at the end, in heavy type", "bold12", ["bold14"], ["plain12"]),
        ("at the end, to match the text", "plain12", [], ["serif12", "bold12"]),
    ],
)
def test_new_paragraph_keeps_only_the_requested_style(drafted, request_text, recorded, right, wrong):
    task = drafted(f'Add "Pay at the shed." {request_text}.', SEED, append_paragraph(recorded), REPORT)
    task.separates(map(append_paragraph, right), map(append_paragraph, wrong))


def test_answer_keeps_parts_of_a_style(drafted):
    task = drafted('Add "Pay at the shed." at the end.', SEED, append_paragraph("serif12"), REPORT)
    assert "font: Georgia; font-size: 12" in get_choice(task, "new-paragraph/style").decision.question
    answered = answer_decisions(task, **{"new-paragraph/style": "keep:font"})
    answered.separates(right=[append_paragraph("serif18")], wrong=[append_paragraph("plain12")])


def test_copied_document_keeps_its_style(drafted):
    def save_copy(style):
        return {REPORT: SEED, "Documents/copy.fodt": restyle_heading(style, "Water use in May")}

    task = drafted('Write copy.fodt with the heading "Water use in May".', SEED, save_copy("plain14"), REPORT)
    task.separates(wrong=[save_copy("bold14"), save_copy("red14")])


@pytest.mark.parametrize(
    ("prompt", "recorded", "right", "wrong"),
    [
        ("Make the heading stand out.", "bold14", ["red14", "plain20", "bold24"], ["plain10", "bold10", "white14"]),
        ("Make the heading bold, so that it stands out.", "bold14", [], ["red14"]),
        ("Make the heading bigger.", "plain24", ["plain18"], ["plain12", "bold14"]),
        ("Make the heading smaller.", "plain10", ["plain12"], ["plain18", "plain3"]),
        ("Make the heading 4 points bigger.", "plain18", [], ["plain20"]),
    ],
)
def test_open_ended_restyling(drafted, prompt, recorded, right, wrong):
    task = drafted(prompt, SEED, restyle_heading(recorded), REPORT)
    task.separates(map(restyle_heading, right), [SEED, *map(restyle_heading, wrong)])


def test_font_size_within_a_tolerance_must_still_change(drafted):
    task = drafted("Make the heading about 18 pt.", SEED, restyle_heading("plain18"), REPORT)
    answered = answer_decisions(task, formatting="within:4pt")
    answered.separates(right=[restyle_heading("plain20")], wrong=[SEED, restyle_heading("plain24")])


def test_phrase_may_stand_out_in_any_way(drafted):
    def emphasise(phrase, style):
        body = BODY.replace(phrase, f'<text:span text:style-name="{style}">{phrase}</text:span>')
        return build_text_document(build_paragraph(HEADING, "plain14"), build_paragraph(body))

    task = drafted("Make the date stand out.", SEED, emphasise("1 March", "bold12"), REPORT)
    task.separates(
        [emphasise("1 March", "red12")], [SEED, emphasise("Rent", "bold12"), emphasise("1 March", "white12")]
    )


@pytest.mark.parametrize("is_typed", [True, False])
def test_capitals_may_be_typed_or_formatted(drafted, is_typed):
    typed, formatted = restyle_heading("plain14", HEADING.upper()), restyle_heading("caps14")
    end, other = (typed, formatted) if is_typed else (formatted, typed)
    task = drafted("Put the heading in capitals.", SEED, end, REPORT)
    task.separates([other], [SEED, restyle_heading("plain14", "WATER use"), restyle_heading("caps14", "Water")])
    answer_decisions(task, **{"capitals/method": "exact"}).separates(wrong=[other])


def test_new_footer_may_move_the_bottom_margin_a_little(drafted):
    def add_footer(style, margin):
        paragraphs = build_paragraph(HEADING, "plain14"), build_paragraph(BODY)
        return build_text_document(*paragraphs, footer=build_paragraph("Plot 7", style), bottom_margin=margin)

    task = drafted('Put "Plot 7" in the footer.', SEED, add_footer("plain12", 72), REPORT)
    task.separates(right=[add_footer("serif10", 90)], wrong=[add_footer("plain12", 150), add_footer("white12", 72)])


def test_many_new_paragraphs_leave_the_existing_ones_guarded(drafted):
    def append_lines(heading_style):
        lines = [build_paragraph(f"Plot {number} has paid.") for number in range(30)]
        return build_text_document(build_paragraph(HEADING, heading_style), build_paragraph(BODY), *lines)

    task = drafted("Add a line for each plot.", SEED, append_lines("plain14"), REPORT)
    task.separates(wrong=[append_lines("bold14"), append_lines("red14")])


def test_replacement_may_keep_the_capitals_of_the_old_word(drafted):
    def build_notice(heading, word="shed"):
        return build_text_document(build_paragraph(heading, "plain14"), build_paragraph(f"Lock the {word} at dusk."))

    seed, lowered, preserved = build_notice("Hut Rules", "hut"), build_notice("shed Rules"), build_notice("Shed Rules")
    prompt = 'Replace "hut" with "shed" in the notice.'
    task = drafted(prompt, seed, lowered, REPORT)
    task.separates(
        [preserved], [build_notice("SHED RULES"), build_notice("Hut Rules"), build_notice("Shed Rules", "Shed")]
    )
    careful_task = drafted(prompt, seed, preserved, REPORT)
    careful_task.separates(wrong=[lowered])
    answer_decisions(careful_task, **{"replacement/case": "any-case"}).separates([lowered], [build_notice("Hut Rules")])
