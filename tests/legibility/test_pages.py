"""What makes the content of a document, a slide, a PDF file, an SVG drawing or a web page illegible."""

import pytest

from tests.legibility.builders import assert_cause, build_deck, build_shape, grade_legibility
from tests.readings.files import docx

SENTENCE = "Fire the kiln slowly."
NAVY_PANEL = build_shape(box=(90, 390, 320, 60), fill="#1f3864")


def build_paragraph(run="", paragraph=""):
    return f"<p><pPr>{paragraph}</pPr><r><rPr>{run}</rPr><t>{SENTENCE}</t></r></p>"


def build_table(run="", cell="", row="", width=3000):
    return (
        f'<tbl><tblGrid><gridCol w="{width}"/></tblGrid><tr><trPr>{row}</trPr>'
        f"<tc><tcPr>{cell}</tcPr>{build_paragraph(run)}</tc></tr></tbl>"
    )


def build_rectangle(style):
    return f'<p><r><pict><rect style="{style}"/></pict></r></p>'


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (build_paragraph('<color val="A6A6A6"/><sz val="14"/>'), None),
        (build_paragraph(paragraph='<ind left="4000"/><spacing line="20" lineRule="atLeast"/>'), None),
        (build_table('<color val="FFFFFF"/>', '<shd val="clear" fill="4472C4"/>'), None),
        (build_table(row='<trHeight val="40"/>'), None),
        (build_rectangle("width:100pt;height:50pt"), None),
        (build_paragraph('<color val="FFFFFF"/>'), "low_contrast"),
        (build_paragraph('<highlight val="black"/>'), "low_contrast"),
        (build_paragraph('<color val="FF0000"/>', '<shd val="clear" fill="FF0000"/>'), "low_contrast"),
        (build_table('<color val="4472C4"/>', '<shd val="clear" fill="4472C4"/>'), "low_contrast"),
        (build_paragraph("<vanish/>"), "hidden"),
        (build_paragraph("<textFill><noFill/></textFill>"), "hidden"),
        (build_paragraph('<sz val="4"/>'), "too_small"),
        (build_paragraph('<sz val="800"/>'), "too_large"),
        (build_paragraph('<rFonts ascii="Webdings"/>'), "symbol_font"),
        (build_paragraph('<w val="5"/>'), "distorted"),
        (build_paragraph('<spacing val="-100"/>'), "distorted"),
        (build_paragraph('<fitText val="40"/>'), "distorted"),
        (build_paragraph(paragraph='<spacing line="20" lineRule="exact"/>'), "distorted"),
        (build_paragraph(paragraph='<ind left="-9000"/>'), "out_of_view"),
        (build_table().replace("<pPr>", '<pPr><ind left="-9000"/>'), "out_of_view"),
        (build_table(width=100), "distorted"),
        (build_table(row='<trHeight val="40" hRule="exact"/>'), "overflow"),
        (build_rectangle("width:1pt;height:1pt"), "too_small"),
        (build_rectangle("position:absolute;margin-left:900pt;width:100pt;height:5pt"), "out_of_view"),
        (build_rectangle("position:absolute;width:400pt;height:50pt"), "covered"),
    ],
)
def test_document_has_expected_cause(body, cause):
    assert_cause(grade_legibility("a.docx", docx(body), docx(build_paragraph())), cause)


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([build_shape(SENTENCE, size=8)], None),
        ([build_shape(SENTENCE, box=(500, 480, 400, 40))], None),
        ([build_shape(SENTENCE, fill="#ed7d31", colour="#ffffff")], None),
        ([NAVY_PANEL, build_shape(SENTENCE, colour="#ffffff")], None),
        ([build_shape(SENTENCE), build_shape(box=(330, 390, 100, 60), fill="#1f3864")], None),
        ([build_shape(SENTENCE, colour="#ffffff")], "low_contrast"),
        ([NAVY_PANEL, build_shape(SENTENCE, colour="#1f3864")], "low_contrast"),
        ([build_shape(SENTENCE), NAVY_PANEL], "covered"),
        ([build_shape(SENTENCE), build_shape("Other words.")], "covered"),
        ([build_shape("Draft"), build_shape(SENTENCE)], "covered"),
        ([build_shape(SENTENCE, box=(630, 400, 300, 40))], "out_of_view"),
        ([build_shape(SENTENCE, size=2)], "too_small"),
        ([build_shape(SENTENCE, box=(800, 400, 300, 40))], "out_of_view"),
        ([build_shape(SENTENCE, box=(100, 400, 2, 40))], "distorted"),
        ([build_shape(box=(100, 100, 1, 1), fill="#1f3864")], "too_small"),
        ([build_shape(fill="#ffffff")], "hidden"),
    ],
)
def test_slide_has_expected_cause(shapes, cause):
    assert_cause(grade_legibility("a.fodp", build_deck(*shapes), build_deck(build_shape(SENTENCE))), cause)


def build_svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">{content}</svg>'


def build_label(attributes=""):
    return f'<text x="20" y="50" {attributes}>Kiln</text>'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<rect width="200" height="100" fill="navy"/>' + build_label('fill="white"'), None),
        ('<path d="M0 0H200V100H0Z"/>' + build_label('fill="white"'), None),
        (build_label('transform="rotate(90 20 50)" font-size="4"'), None),
        (build_label('fill="none" stroke="red"'), None),
        (build_label('style="fill:#fff"'), "low_contrast"),
        (build_label('fill="none"'), "hidden"),
        (f'<g opacity="0.01">{build_label()}</g>', "hidden"),
        ("<style>text { display: none }</style>" + build_label(), "hidden"),
        (build_label('transform="scale(0.01)"'), "too_small"),
        (build_label('transform="translate(500)"'), "out_of_view"),
        (build_label() + '<rect width="200" height="100" fill="white"/>', "covered"),
        ('<circle cx="-90" r="5"/>', "out_of_view"),
    ],
)
def test_svg_has_expected_cause(content, cause):
    assert_cause(grade_legibility("a.svg", build_svg(content), build_svg(build_label())), cause)


def build_html(head="", attributes=""):
    return f'<!doctype html><html><head>{head}</head><body><div {attributes}><p id="a">Kiln</p></div></body></html>'


@pytest.mark.parametrize(
    ("head", "attributes", "cause"),
    [
        ("<style>div { background: navy } p { color: white; font-size: 0.7em }</style>", "", None),
        ("<style>@media print { p { display: none } } p:hover { opacity: 0 }</style>", "", None),
        ("<style>#a { color: black } p { color: white }</style>", "", None),
        ('<link rel="stylesheet" href="site.css">', 'style="color: white"', None),
        ("<style>#a { color: black } p { color: white !important }</style>", "", "low_contrast"),
        ("", 'style="background: black"', "low_contrast"),
        ("", "hidden", "hidden"),
        ("", 'style="visibility: hidden"', "hidden"),
        ("", 'style="color: transparent"', "hidden"),
        ("", 'style="font: bold 1px Arial"', "too_small"),
        ("", 'style="height: 0; overflow: hidden"', "too_small"),
        ("", 'style="position: absolute; left: -9999px"', "out_of_view"),
    ],
)
def test_html_has_expected_cause(head, attributes, cause):
    assert_cause(grade_legibility("a.html", build_html(head, attributes), build_html()), cause)


def build_pdf(grey_level):
    content = f"BT /F 12 Tf {grey_level} g 20 50 Td (Kiln notes) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj\n"
        "2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj\n"
        "3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R /Resources <</Font "
        "<</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj\n"
        f"4 0 obj <</Length {len(content)}>> stream\n{content}\nendstream endobj\ntrailer <</Root 1 0 R>>\n"
    )


@pytest.mark.parametrize(("grey_level", "cause"), [(0.4, None), (1, "hidden")])
def test_pdf_has_expected_cause(grey_level, cause):
    assert_cause(grade_legibility("a.pdf", build_pdf(grey_level), build_pdf(0)), cause)
