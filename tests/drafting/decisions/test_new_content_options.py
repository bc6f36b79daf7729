"""Options for tracked changes, empty table rows, arrows, new sections and excluded words."""

import pytest

from pytest_rea.errors import ReaError
from tests.drafting.answered_drafts import answer_decisions, build_document, get_choice
from tests.drafting.office_builders import build_flat_file, build_paragraph
from tests.readings.files import docx, relations, zipped

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def build_revised_document(*runs: str) -> bytes:
    """Return a paragraph of `runs`. The prefix - is for a deletion, + for an insertion, and * for a bold one."""
    templates = {
        "-": "<del><r><delText>{}</delText></r></del>",
        "+": "<ins><r><t>{}</t></r></ins>",
        "*": "<ins><r><rPr><b/></rPr><t>{}</t></r></ins>",
    }
    elements = [templates[run[0]].format(run[1:]) if run[0] in templates else f"<r><t>{run}</t></r>" for run in runs]
    return docx(f"<p>{''.join(elements)}</p>".replace("<t>", '<t xml:space="preserve">'))


def test_tracked_changes_are_compared_by_accepted_and_rejected_text(drafted):
    start, end = "The rent is due in ", " days at noon."
    seed, recorded = build_revised_document(f"{start}7{end}"), build_revised_document(start, "-7", "+9", end)
    task = drafted("Track the change from 7 to 9 days.", seed, recorded, "a.docx")
    right = [(start, "+9", "-7", end), (start[:-1], "- 7 days", "+ 9 days", " at noon.")]
    retyped = (f"-{start}7{end}", f"+{start}9{end}")
    wrong = [(start, "+9", end), (start, "-7", "9", end), (start, "-7", "*9", end), (start, "-7", "+8", end), retyped]
    task.separates(*([build_revised_document(*runs) for runs in attempts] for attempts in (right, wrong)))
    answer_decisions(task, boundaries="any").separates([build_revised_document(*retyped)], [seed])


def test_a_tracked_deletion_of_a_space_must_be_tracked(drafted):
    seed, end = build_revised_document("Pay  now."), build_revised_document("Pay ", "- ", "now.")
    task = drafted("Remove the second space, with tracking.", seed, end, "a.docx")
    wrong = [build_revised_document("Pay now."), build_revised_document("Pay ", "-now.", "+now.")]
    task.separates([build_revised_document("Pay", "- ", " now.")], wrong)


def test_a_new_table_may_have_a_minimum_of_empty_rows(drafted):
    header, empty = ["Item", "Cost"], ["", ""]

    def build_table(*rows):
        return build_document("Expenses", list(rows), "Thanks.")

    seed = build_document("Expenses", "Thanks.")
    task = drafted("Add a table for Item and Cost.", seed, build_table(header, *[empty] * 3), "a.docx")
    right = [build_table(header, *[empty] * count) for count in (2, 5)]
    wrong = [build_table(header, empty), build_table(empty, header, empty, empty)]
    wrong.append(build_table(header, empty, empty, ["", "4"]))
    task.separates(wrong=right)
    answer_decisions(task, empty_rows="at-least:2").separates(right, wrong)
    with pytest.raises(ReaError, match="from 1 to the recorded 3"):
        get_choice(task, "empty-rows").decision.get_option("at-least:4")


def build_arrow_deck(kind: str = "", line_ends: str = "", transform: str = "", height: int = 0) -> bytes:
    shape = (
        f'<sp><spPr><xfrm {transform}><off x="1270000" y="1270000"/><ext cx="1270000" cy="{height}"/></xfrm>'
        f'<prstGeom prst="{kind}"/><ln><solidFill><srgbClr val="000000"/></solidFill>{line_ends}</ln></spPr></sp>'
    )
    presentation = f'<presentation xmlns:r="{RELATIONSHIPS}"><sldIdLst><sldId r:id="slide"/></sldIdLst>'
    return zipped(
        {
            "ppt/presentation.xml": f'{presentation}<sldSz cx="9144000" cy="6858000"/></presentation>',
            "ppt/_rels/presentation.xml.rels": relations(slide="s.xml"),
            "ppt/s.xml": f"<sld><cSld><spTree>{shape if kind else ''}</spTree></cSld></sld>",
        }
    )


def test_an_arrow_is_compared_by_its_direction(drafted):
    start, end, flip = '<headEnd type="arrow"/>', '<tailEnd type="triangle"/>', 'flipH="1"'
    task = drafted("Add an arrow.", build_arrow_deck(), build_arrow_deck("line", end), "a.pptx")
    right = [build_arrow_deck("straightConnector1", start, flip)]
    wrong = [build_arrow_deck("line", ends) for ends in ("", start, start + end, '<tailEnd type="oval"/>')]
    wrong += [build_arrow_deck("line", end, flip), build_arrow_deck("rightArrow", "", flip, 254000)]
    block_arrow = build_arrow_deck("rightArrow", height=254000)
    task.separates(right, [*wrong, block_arrow])
    answer_decisions(task, kind="any-arrow").separates([*right, block_arrow], wrong)


def build_sections(*texts: str) -> bytes:
    """Return a document in which each of `texts` that ends with a question mark is a heading."""
    heading = '<pPr><outlineLvl val="1"/></pPr>'
    return docx("".join(f"<p>{heading * text.endswith('?')}<r><t>{text}</t></r></p>" for text in texts))


def test_a_new_section_with_free_wording_may_be_at_any_section_boundary(drafted):
    old, new = ("Help", "When?", "At noon.", "Where?", "In the hall."), ("Parking?", "It is free.")
    task = drafted("Add a section on parking.", build_sections(*old), build_sections(*old, *new), "a.docx")
    wordings = {"parking/wording": "any-text:1", "it-is-free/wording": "contains:free,!not|never"}
    answered = answer_decisions(task, position="anywhere", **wordings)
    attempts = [build_sections(*old[:index], "Cars?", "Free of charge.", *old[index:]) for index in range(6)]
    separated = build_sections(*old[:3], new[0], *old[3:], new[1])
    answered.separates(attempts[1::2], [*attempts[::2], separated, build_sections(*old, new[0], "It is not free.")])
    answer_decisions(task, **wordings).separates(attempts[5:], attempts[:5])
    for option_id in ("contains:free,!it", "contains:!not"):
        with pytest.raises(ReaError, match="excluded"):
            get_choice(task, "it-is-free/wording").decision.get_option(option_id)


@pytest.mark.parametrize(("other_footer", "expected"), [("", "any"), ("Archive", "exact")])
def test_a_footer_is_a_copy_only_if_the_seed_has_one(drafted, other_footer, expected):
    def build_file(text):
        footer = f"<style:footer>{build_paragraph(text)}</style:footer>" if text else ""
        return build_flat_file("text", build_paragraph("The roof leaks."), master_content=footer)

    seed = {"Documents/a.fodt": build_file(""), "Documents/b.fodt": build_file(other_footer)}
    task = drafted("Copy the word Archive to the footer.", seed, seed | {"Documents/a.fodt": build_file("Archive")})
    assert get_choice(task, "new-footer/style").option.id == expected
