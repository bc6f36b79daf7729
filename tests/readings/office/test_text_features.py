"""Features of documents and slides that the saved fixture files do not use."""

import pytest

from pytest_rea.views.limits import Unreadable
from tests.readings import files
from tests.readings.files import DATA, docx, entries_of, flat, zipped

DRAWING_NAMESPACE = 'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'


def read_first_block(data):
    return files.read(data, reading="document/3")["paragraphs"][0]


def read_edited_title(old, new):
    """Return the first shape of talk.pptx after replacing `old` by `new` in its first slide."""
    entries = entries_of(DATA / "first/talk.pptx")
    slide = entries["ppt/slides/slide1.xml"].decode()
    assert old in slide
    entries["ppt/slides/slide1.xml"] = slide.replace(old, new, 1)
    return files.read(zipped(entries), "talk.pptx", "slides/3")["slides"][0]["shapes"][0]


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ('<shd val="solid" color="FF0000" fill="00FF00"/>', {"fill": "#ff0000"}),
        ('<shd val="pct50"/><tabs><tab val="right" pos="1440"/></tabs>', {"tabs": ["72pt right"], "fill": "#7f7f7f"}),
        ('<shd val="nil" fill="00FF00"/><jc val="both"/>', {"alignment": "justify"}),
        ('<framePr w="2000" x="200" xAlign="right"/>', {"frame": {"xAlign": "right", "x": "10", "w": "100"}}),
    ],
)
def test_docx_paragraph_format(properties, expected):
    assert read_first_block(docx(f"<p><pPr>{properties}</pPr></p>"))["format"] == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            '<r><fldChar><ffData><ddList><result val="1"/><listEntry val="A"/><listEntry val="B"/></ddList></ffData>'
            "</fldChar></r>",
            {"field": "list", "choices": ["A", "B"], "chosen": "B"},
        ),
        (
            '<r><fldChar><ffData><checkBox><default val="1"/></checkBox></ffData></fldChar></r>',
            {"field": "checkbox", "checked": True},
        ),
        ('<sdt><sdtPr><checkbox><checked val="0"/></checkbox></sdtPr></sdt>', {"field": "checkbox", "checked": False}),
    ],
)
def test_docx_form_fields(content, expected):
    assert read_first_block(docx(f"<p>{content}</p>"))["fields"] == [expected]


def test_docx_bookmark_before_a_paragraph_belongs_to_it():
    data = docx('<bookmarkStart name="start"/><bookmarkStart name="_Toc1"/><p/>')
    assert read_first_block(data)["bookmarks"] == [{"name": "start"}]


def test_docx_deleted_row_is_listed_as_a_change():
    cell = "<tc><p><r><t>{}</t></r></p></tc>"
    rows = f"<tr>{cell.format('kept')}</tr><tr><trPr><del/></trPr>{cell.format('a')}{cell.format('b')}</tr>"
    table = read_first_block(docx(f"<tbl>{rows}</tbl>"))
    assert ([row["label"] for row in table["rows"]], table["changes"]) == (["kept"], [{"deleted": "a\tb"}])


def test_docx_fields_nested_above_the_limit_are_rejected():
    with pytest.raises(Unreadable, match="nested more than 20 deep"):
        read_first_block(docx("<p>" + '<r><fldChar fldCharType="begin"/></r>' * 21 + "</p>"))


def test_a_very_long_paragraph_uses_offsets():
    repetition = (
        f'<r><t xml:space="preserve">{"a" * 20} </t></r><r><rPr><b/></rPr><t>b</t></r><bookmarkStart name="n"/>'
    )
    paragraph = read_first_block(docx(f"<p>{repetition * 700}</p>"))
    assert paragraph["phrases"][1] == {"text": "b", "bold": True, "offset": 43}
    assert paragraph["bookmarks"][1] == {"name": "n", "offset": 44}


def test_odt_text_decorations():
    style = (
        '<style:style style:name="A" style:family="paragraph"><style:text-properties fo:text-transform="lowercase" '
        'style:text-underline-style="wave" style:text-line-through-style="solid" '
        'style:text-line-through-type="double"/></style:style>'
    )
    paragraph = read_first_block(flat("text", '<text:p text:style-name="A">x</text:p>', style))
    assert paragraph["look"] == {"underline": "wave", "strike": "double", "caps": "lowercase"}


def test_odt_cross_reference_is_a_field_and_a_cached_label_is_omitted():
    body = "<text:p><text:number>1.</text:number>See <text:bookmark-ref>Kilns</text:bookmark-ref></text:p>"
    paragraph = read_first_block(flat("text", body))
    assert (paragraph["text"], paragraph["phrases"]) == ("See Kilns", [{"text": "Kilns", "field": "reference"}])


def test_odt_drop_down_has_its_selection():
    parameters = [("Dropdown_ListEntry", "A"), ("Dropdown_ListEntry", "B"), ("Dropdown_Selected", "1")]
    content = "".join(f'<param name="{name}" value="{value}"/>' for name, value in parameters)
    paragraph = read_first_block(flat("text", f"<text:p><fieldmark>{content}</fieldmark></text:p>"))
    assert paragraph["fields"] == [{"field": "list", "choices": ["A", "B"], "chosen": "B"}]


def test_odt_drawing_anchored_to_a_page_is_a_block():
    body = f'<draw:rect {DRAWING_NAMESPACE} text:anchor-type="page" text:anchor-page-number="2"/>'
    expected = {"shape": "rect", "wrap": "above and below", "page": 2}
    assert read_first_block(flat("text", body)) == {"text": "", "objects": [expected]}


def test_odt_linked_frame_keeps_its_anchoring():
    body = f'<text:p><draw:a {DRAWING_NAMESPACE} href="x"><draw:frame text:anchor-type="char"/></draw:a></text:p>'
    expected = {"shape": "frame", "link": "x", "wrap": "above and below"}
    assert read_first_block(flat("text", body))["objects"] == [expected]


def test_abw_table_of_contents_fields_and_links():
    body = '<toc/><p><a href="x">Page <field type="page_number"/></a></p>'
    index, paragraph = files.read(f"<abiword><section>{body}</section></abiword>", reading="document/3")["paragraphs"]
    assert index == {"index": "contents"}
    assert paragraph["phrases"] == [{"text": "Page {page}", "link": "x"}]


def test_pptx_numbered_paragraph():
    title = read_edited_title("<a:p>", '<a:p><a:pPr><a:buAutoNum type="alphaLcParenR" startAt="3"/></a:pPr>')
    assert {"list": "lowerLetter", "level": 1, "marker": "%1)", "start": 3}.items() <= title["format"].items()


def test_pptx_link_without_a_target_reads_as_its_action():
    title = read_edited_title("<a:r>", '<a:r><a:rPr><a:hlinkClick action="ppaction://noaction"/></a:rPr>')
    assert title["phrases"] == [{"text": title["text"], "link": "ppaction://noaction"}]
