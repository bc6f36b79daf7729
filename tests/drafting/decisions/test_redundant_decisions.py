"""No decision asks about a change that the recording did not make, or about one change twice."""

import pytest

import pytest_rea
from tests.drafting.review.captures import build_document, write_capture

REPORTS = {"q1.txt": "First quarter revenue: 41200\n", "q2.txt": "Second quarter revenue: 43900\n"}


def list_decision_kinds(case, prompt):
    return [choice.decision.kind for choice in pytest_rea.draft(case, "edit", prompt).choices]


@pytest.mark.parametrize("kept_files", [{}, REPORTS], ids=["moved", "copied"])
def test_the_text_of_a_moved_or_copied_file_has_no_wording_decision(tmp_path, kept_files):
    end = kept_files | {f"archive/{name}": text for name, text in REPORTS.items()}
    assert "text" not in list_decision_kinds(write_capture(tmp_path, REPORTS, end), "Archive the reports.")


def test_a_replacement_in_a_formatted_phrase_is_one_change(tmp_path):
    def build_letter(name):
        runs = f"<r><t>The account of_</t></r><r><rPr><b/></rPr><t>{name}</t></r><r><t>, which is renewed.</t></r>"
        return {"a.docx": build_document(f"Dear {name},", f"<p>{runs}</p>", "Regards")}

    case = write_capture(tmp_path, build_letter("Helen Marsh"), build_letter("Judith Okoro"))
    assert "accident" not in list_decision_kinds(case, 'Replace "Helen Marsh" with "Judith Okoro".')


def build_styled_paragraph(text, space_after=140, size=24):
    properties = f'<pPr><spacing before="{space_after}" after="{space_after}"/></pPr>'
    font = f'<rPr><rFonts ascii="Liberation Serif"/><sz val="{size}"/></rPr>'
    return f"<p>{properties}<r>{font}<t>{text}</t></r></p>"


def test_a_restyled_paragraph_pairs_with_itself(tmp_path):
    texts = ["Next steps are below.", "Next steps", "Staff move in May.", "Thanks"]
    first, plain, last, closing = map(build_styled_paragraph, texts)
    seed = build_document(first, plain, last)
    end = build_document(first, build_styled_paragraph("Next steps", space_after=200, size=36), last, closing)
    text = pytest_rea.diff(write_capture(tmp_path, {"a.docx": seed}, {"a.docx": end})).as_text()
    assert 'added "Thanks"' in text
    assert "moved" not in text
    assert 'added "Next steps"' not in text
