"""The `value` decision for properties that no other decision exempts."""

import pytest

from pytest_rea.errors import ReaError
from tests.drafting.answered_drafts import answer_decisions, build_document, get_choice
from tests.readings.files import docx

SETTINGS_FILE, DOCUMENT_FILE = "Documents/editor.ini", "Documents/essay.docx"


def build_settings(font):
    return f"[editor]\nfont={font}\nwrap=true\n"


def test_number_inside_a_text_may_vary(drafted):
    task = drafted("Enlarge the font.", build_settings("Monospace 10"), build_settings("Monospace 14"), SETTINGS_FILE)
    task.separates(wrong=[build_settings("Monospace 13")])
    right = map(build_settings, ["Monospace 12", "Monospace 13.5"])
    wrong = map(build_settings, ["Monospace 8", "Monospace 17", "Serif 14", "Monospace Bold 14", "Monospace #"])
    answer_decisions(task, value="range:12..16").separates(right, wrong)


def test_short_text_may_have_listed_or_changed_values(drafted):
    task = drafted("Use another typeface.", build_settings("Courier"), build_settings("Hack"), SETTINGS_FILE)
    listed, unlisted = build_settings("Fira Code"), build_settings("Menlo")
    task.separates(wrong=[listed])
    answer_decisions(task, value="one-of:Hack|Fira%20Code").separates([listed], [unlisted])
    wrong = [build_settings("courier"), build_settings(""), "[editor]\nwrap=true\n"]
    answer_decisions(task, value="changed").separates([listed, unlisted], wrong)
    with pytest.raises(ReaError, match="before the edit"):
        get_choice(task, "value").decision.get_option("one-of:Hack|Courier")


def test_added_indent_may_vary(drafted):
    def build_essay(*indents):
        properties = [f'<pPr><ind left="{indent}"/></pPr>' if indent else "" for indent in indents]
        paragraphs = zip(properties, ["Introduction", "First quotation", "Second quotation"], strict=True)
        return docx("".join(f"<p>{markup}<r><t>{text}</t></r></p>" for markup, text in paragraphs))

    task = drafted("Indent the quotations.", build_essay(0, 0, 0), build_essay(0, 720, 720), DOCUMENT_FILE)
    answer_decisions(task, value="exact").separates(wrong=[build_essay(0, 500, 500)])
    wrong = [build_essay(0, 500, 0), build_essay(500, 500, 500), build_essay(0, 5000, 5000)]
    task.separates([build_essay(0, 500, 500)], wrong)
    answer_decisions(task, value="larger").separates([build_essay(0, 500, 500)], wrong)


def test_blank_lines_are_offered_after_a_deletion(drafted):
    seed, end = build_document("Question", "Answer", "Footer"), build_document("Question", "Footer")
    task = drafted("Delete the answer.", seed, end, DOCUMENT_FILE)
    attempt = build_document("Question", "", "Footer")
    task.separates(wrong=[attempt])
    answer_decisions(task, blank_lines="allowed").separates(
        [attempt], [build_document("Question", "", "Answer", "Footer")]
    )
