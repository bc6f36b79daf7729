"""The text, phrases and effective style of paragraphs, in each document format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rea.views.limits import Unreadable
from tests.readings import files
from tests.readings.files import DATA, docx, flat

BOLD = '<style:text-properties fo:font-weight="bold"/>'


def read_paragraphs(data):
    return files.read(data, reading="document/3")["paragraphs"]


def build_run(text, is_bold=False):
    return f"<r><rPr>{'<b/>' * is_bold}</rPr><t xml:space='preserve'>{text}</t></r>"


def read_docx_runs(*runs):
    (paragraph,) = read_paragraphs(docx(f"<p>{''.join(runs)}</p>"))
    return paragraph


@pytest.mark.parametrize("name", ["rules.docx", "rules.odt", "rules.abw"])
def test_every_format_reads_the_same_text(name):
    heading, warning, item, _, centred, table = read_paragraphs(DATA / "first" / name)[:6]
    assert (heading["text"], heading["style"], heading["format"]["heading"]) == ("Kiln rules", "Heading 1", 1)
    assert warning["text"] == "Please do not open the lid\tnow\nor  later hot"
    assert warning["phrases"] == [
        {"text": "do not open", "bold": True},
        {"text": " hot", "underline": True, "colour": "#ff0000", "size": 14},
    ]
    assert [comment["text"] for comment in warning["comments"]] == ["How hot?"]
    assert item["text"] == "Gloves"
    assert "list" in item["format"]
    assert {"alignment": "center", "indent": 36, "line_spacing": 1.5}.items() <= centred["format"].items()
    assert (table["table"], table["rows"][1]["label"]) == ("Language", "Polish")
    assert table["rows"][1]["cells"][1]["text"] == "865"
    assert table["rows"][2]["cells"][1]["merged"] == {"columns": 2}


@pytest.mark.parametrize("name", ["rules.docx", "rules.odt"])
def test_inline_pictures_and_page_breaks(name):
    *_, picture, last = read_paragraphs(DATA / "first" / name)
    assert [(image["width"], image["height"]) for image in picture["images"]] == [(72, 36)]
    assert last["format"]["page_break"] is True


@given(st.lists(st.tuples(st.text("ab ", max_size=4), st.booleans()), max_size=6))
def test_splitting_runs_does_not_change_the_reading(runs):
    whole_runs = [build_run(text, is_bold) for text, is_bold in runs]
    split_runs = [build_run(letter, is_bold) + build_run("", not is_bold) for text, is_bold in runs for letter in text]
    assert read_docx_runs(*split_runs) == read_docx_runs(*whole_runs)


def test_bold_on_a_space_is_ignored():
    runs = [build_run("so"), build_run(" do", True), build_run(" "), build_run("not ", True), build_run("go")]
    paragraph = read_docx_runs(*runs)
    assert (paragraph["text"], paragraph["phrases"]) == ("so do not go", [{"text": "do not", "bold": True}])


def test_a_repeated_phrase_has_an_occurrence_number():
    paragraph = read_docx_runs(build_run("lid and "), build_run("lid", True))
    assert paragraph["phrases"] == [{"text": "lid", "bold": True, "occurrence": 2}]


DOCX_CHANGES = docx(
    "<p><pPr><rPr><del/></rPr></pPr><r><t>a</t></r><del><r><delText>x</delText></r></del></p>"
    "<p><moveFrom><r><t>y</t></r></moveFrom><ins><r><t>b</t></r></ins></p>"
)
ODT_CHANGES = flat(
    "text",
    '<text:tracked-changes><text:changed-region text:id="1">'
    "<text:deletion><text:p>x</text:p><text:p>y</text:p></text:deletion></text:changed-region>"
    '<text:changed-region text:id="2"><text:insertion/></text:changed-region></text:tracked-changes>'
    '<text:p>a<text:change text:change-id="1"/>'
    '<text:change-start text:change-id="2"/>b<text:change-end text:change-id="2"/></text:p>',
)
ABW_CHANGES = '<abiword><section><p>a<c revision="-1">x\ny</c><c revision="1">b</c></p></section></abiword>'


@pytest.mark.parametrize("data", [DOCX_CHANGES, ODT_CHANGES, ABW_CHANGES], ids=["docx", "odt", "abw"])
def test_tracked_changes_are_applied_to_the_text_and_listed(data):
    (paragraph,) = read_paragraphs(data)
    assert paragraph["text"] == "ab"
    assert paragraph["phrases"] == [{"text": "b", "inserted": True}]
    assert paragraph["changes"] == [{"deleted": "x\ny", "after": "a"}]


def test_fields_read_as_a_placeholder_or_their_result():
    def build_field(instruction, result):
        begin, separate, end = (f'<r><fldChar fldCharType="{step}"/></r>' for step in ("begin", "separate", "end"))
        return f"{begin}<r><instrText>{instruction}</instrText></r>{separate}{build_run(result)}{end}"

    link = build_field(r'HYPERLINK "https://example.org/" \l "top" \o "tooltip"', "site")
    paragraph = read_docx_runs(build_field(" PAGE ", "7"), link)
    assert paragraph["text"] == "{page}site"
    assert paragraph["phrases"] == [{"text": "site", "link": "https://example.org/#top"}]


def test_a_bold_paragraph_reads_as_a_bold_span():
    styles = "".join(
        f'<style:style style:name="A" style:family="{family}">{BOLD}</style:style>' for family in ("paragraph", "text")
    )
    body = '<text:p text:style-name="A">x</text:p><text:p><text:span text:style-name="A">x</text:span></text:p>'
    expected = {"text": "x", "style": "Default Paragraph Style", "look": {"bold": True}}
    assert read_paragraphs(flat("text", body, styles)) == [expected, expected]


@pytest.mark.parametrize(("properties", "expected"), [("", {}), (BOLD, {"look": {"bold": True}})])
def test_a_named_style_determines_the_effective_style(properties, expected):
    named = f'<style:style style:name="My_20_Own" style:family="paragraph">{properties}</style:style>'
    paragraphs = read_paragraphs(flat("text", '<text:p text:style-name="My_20_Own">x</text:p>', named=named))
    assert paragraphs == [{"text": "x", "style": "My Own"} | expected]


def test_white_space_is_collapsed_and_note_numbers_are_omitted():
    note_body = "<text:note-body><text:p>n</text:p></text:note-body>"
    note = f"<text:note><text:note-citation>1</text:note-citation>{note_body}</text:note>"
    body = f'<text:p>\n a \n<text:span> b</text:span><text:s text:c="2"/>c{note}</text:p>'
    (paragraph,) = read_paragraphs(flat("text", body))
    assert (paragraph["text"], paragraph["notes"]) == ("a b  c", [{"text": "n", "after": "c"}])


def test_a_space_count_above_the_limit_is_rejected():
    with pytest.raises(Unreadable, match="expands to more than"):
        read_paragraphs(flat("text", '<text:p><text:s text:c="99999999999"/></text:p>'))
