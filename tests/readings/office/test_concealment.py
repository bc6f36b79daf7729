"""Each way to conceal content in a document or a presentation appears in its reading."""

import pytest

from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from tests.readings import files
from tests.readings.files import DATA, docx, entries_of, flat, relations, zipped

RUN = "<r><t>Due</t></r>"
COMPATIBILITY = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
DRAWING = 'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'


def find_values(data, pattern, reading="document/3"):
    return [value for _, value in locate(files.read(data, reading=reading), parse_pointer(pattern), {})]


def build_run(properties, content="<t>Due</t>"):
    return f"<p><r><rPr>{properties}</rPr>{content}</r></p>"


def build_paragraph(properties):
    return f"<p><pPr>{properties}</pPr>{RUN}</p>"


def build_table(table="", row="", cell=""):
    return (
        f'<tbl><tblPr>{table}</tblPr><tblGrid><gridCol w="2000"/></tblGrid>'
        f"<tr><trPr>{row}</trPr><tc><tcPr>{cell}</tcPr><p>{RUN}</p></tc></tr></tbl>"
    )


@pytest.mark.parametrize(
    ("body", "pattern", "expected"),
    [
        (build_run("<textFill><noFill/></textFill>"), "/look/transparency", 100),
        (
            build_run(
                '<textFill><solidFill><srgbClr val="000000"><alpha val="95000"/></srgbClr></solidFill></textFill>'
            ),
            "/look/transparency",
            95,
        ),
        (build_run('<textFill><solidFill><srgbClr val="FFFFFF"/></solidFill></textFill>'), "/look/colour", "#ffffff"),
        (build_run('<shd val="solid" color="000000" fill="auto"/>'), "/look/highlight", "#000000"),
        (build_run('<sz val="0"/>'), "/look/size", 0.1),
        (build_run('<eastAsianLayout vert="true"/>'), "/look/effects", "rotated"),
        (build_run('<fitText val="4"/>'), "/look/fit_width", 1),
        (build_run("<vanish/>", "<pict><rect/></pict>"), "/objects/0/hidden", True),
        ('<p><r><pict><rect style="visibility:hidden"/></pict></r></p>', "/objects/0/hidden", True),
        ("<p><oMath><r><rPr><vanish/></rPr><t>x</t></r></oMath></p>", "/objects/0/look", {"hidden": True}),
        (
            build_paragraph('<spacing line="1" lineRule="exact"/>'),
            "/format",
            {"line_height": 0.5, "exact_line_height": True},
        ),
        (build_paragraph('<spacing line="20" lineRule="atLeast"/>'), "/format", {"line_height": 1}),
        (build_paragraph('<spacing line="1"/>'), "/format", {"line_spacing": 0.01}),
        (build_paragraph('<framePr h="20" hRule="exact"/>'), "/format/frame/h", "1"),
        (build_paragraph("<rPr><del/></rPr>"), "/text", "Due"),
        (build_table(row='<trHeight val="2" hRule="exact"/>'), "/rows/0/exact_height", True),
        (build_table(row="<hidden/>"), "/rows/0/hidden", True),
        (build_table(table='<tblpPr tblpX="30000"/>'), "/x", 1500),
        (build_table(table='<tblLayout type="fixed"/>', cell='<tcW w="10"/>'), "/rows/0/cells/0/width", 1),
        (
            '<p><fldSimple instr="TOC"><r><rPr><color val="FFFFFF"/><b/></rPr><t>Due</t></r></fldSimple></p>',
            "/entries/0/look",
            {"colour": "#ffffff"},
        ),
        (
            f'<p><mc:AlternateContent {COMPATIBILITY} xmlns:x="urn:unknown"><mc:Choice Requires="x">{RUN}</mc:Choice>'
            "<mc:Fallback><r><t>Shown</t></r></mc:Fallback></mc:AlternateContent></p>",
            "/text",
            "Shown",
        ),
    ],
)
def test_docx_block(body, pattern, expected):
    assert find_values(docx(body), f"/paragraphs/0{pattern}") == [expected]


def test_docx_header_distance_is_read_only_if_extreme():
    section = '<p/><sectPr><pgSz w="12000" h="16000"/><pgMar header="30000" footer="720"/></sectPr>'
    assert find_values(docx(section), "/page") == [{"width": 600, "height": 800, "header_distance": 1500}]


def test_docx_ignorable_element_in_an_unknown_namespace_has_no_text():
    root = f'<document {COMPATIBILITY} xmlns:x="urn:unknown" mc:Ignorable="x">'
    data = zipped({"word/document.xml": f"{root}<body><p><x:box>{RUN}</x:box></p></body></document>"})
    assert find_values(data, "/paragraphs/0/text") == [""]


@pytest.mark.parametrize(("attribute", "expected"), [("", "abc"), ('xml:space="preserve"', "a b c")])
def test_docx_spaces_at_the_ends_of_a_text_element_need_xml_space(attribute, expected):
    assert find_values(docx(f"<p><r><t>a</t><t {attribute}> b </t><t>c</t></r></p>"), "/paragraphs/0/text") == [
        expected
    ]


def test_part_names_are_case_insensitive():
    data = zipped(
        {
            "word/document.xml": f"<document><body><p>{RUN}</p></body></document>",
            "word/_rels/Document.xml.rels": relations(styles="/Word/STYLES.xml"),
            "word/styles.xml": "<styles><docDefaults><rPrDefault><rPr><b/></rPr></rPrDefault></docDefaults></styles>",
        }
    )
    assert find_values(data, "/paragraphs/0/look/bold") == [True]


def build_odf_style(family, attributes):
    group = "text" if family == "paragraph" and "line" not in attributes else family
    return (
        f'<style:style style:name="S" style:family="{family}"><style:text-properties fo:font-size="10pt"/>'
        f"<style:{group}-properties {attributes}/></style:style>"
    )


STYLED_PARAGRAPH = '<text:p text:style-name="S">Due</text:p>'
ODF_TABLE = (
    '<table:table table:style-name="S"><table:table-column {}/><table:table-row table:style-name="S">'
    "<table:table-cell>{}</table:table-cell></table:table-row></table:table>"
)
HIDDEN_SECTION = '<text:section text:display="none"><text:p>Due</text:p></text:section>'


@pytest.mark.parametrize(
    ("body", "style", "pattern", "expected"),
    [
        (STYLED_PARAGRAPH, ("paragraph", 'fo:color="#000000" opacity="0%"'), "/look/transparency", 100),
        (STYLED_PARAGRAPH, ("paragraph", 'style:use-window-font-color="true" opacity="0%"'), "/look", {"size": 10}),
        (STYLED_PARAGRAPH, ("paragraph", 'style:text-position="33% 5%"'), "/look/size", 0.5),
        (STYLED_PARAGRAPH, ("paragraph", 'style:text-position="9000% 58%"'), "/look/raised", 900),
        (STYLED_PARAGRAPH, ("paragraph", 'fo:line-height="0cm"'), "/format/exact_line_height", True),
        (STYLED_PARAGRAPH, ("paragraph", 'style:line-spacing="-9pt"'), "/format/leading", -9),
        (
            '<text:p>Due<text:hidden-paragraph text:condition="ooow:1" text:is-hidden="true"/></text:p>',
            None,
            "/format",
            {"hidden_if": "1", "hidden": True},
        ),
        (
            '<text:p><text:hidden-text text:is-hidden="true">Due</text:hidden-text></text:p>',
            None,
            "/look/hidden",
            True,
        ),
        (
            '<text:section text:display="condition" text:condition="1"><text:p>Due</text:p></text:section>',
            None,
            "/format/hidden_if",
            "1",
        ),
        (
            '<text:section text:style-name="S"><text:p>Due</text:p></text:section>',
            ("section", 'fo:background-color="#000000"'),
            "/format/fill",
            "#000000",
        ),
        (
            f"<text:table-of-content><text:index-body>{HIDDEN_SECTION}</text:index-body></text:table-of-content>",
            None,
            "/entries/0/format/hidden",
            True,
        ),
        (ODF_TABLE.format("", HIDDEN_SECTION), None, "/rows/0/cells/0/format/hidden", True),
        (ODF_TABLE.format('table:visibility="collapse"', ""), None, "/hidden_columns", [1]),
        (ODF_TABLE.format("", ""), ("table", 'fo:margin-top="600pt"'), "/space_before", 600),
        (STYLED_PARAGRAPH, ("paragraph", 'style:text-rotation-angle="90"'), "/look/effects", "rotated"),
        (ODF_TABLE.format("", ""), ("table", 'table:display="false"'), "/hidden", True),
        (ODF_TABLE.format("", ""), ("table-row", 'style:row-height="0.01cm"'), "/rows/0/exact_height", True),
        (
            f'<draw:a {DRAWING}><draw:frame text:anchor-type="page" width="9pt"/></draw:a>',
            None,
            "/objects/0/width",
            9,
        ),
    ],
)
def test_odt_block(body, style, pattern, expected):
    data = flat("text", body, build_odf_style(*style) if style else "")
    assert find_values(data, f"/paragraphs/0{pattern}") == [expected]


def test_odt_paragraph_may_have_a_gradient_behind_it():
    style = build_odf_style("graphic", 'fill="gradient" fill-gradient-name="G"').replace('"graphic"', '"paragraph"')
    gradient = '<gradient name="G" style="linear" angle="0" start-color="#000000" end-color="#111111"/>'
    data = flat("text", STYLED_PARAGRAPH, style, gradient)
    assert find_values(data, "/paragraphs/0/format/fill") == ["gradient linear 0 #000000 #111111"]


def test_odf_line_height_replaces_an_inherited_one_of_another_kind():
    parent = '<style:style style:name="P" style:family="paragraph"><style:paragraph-properties {}/></style:style>'
    child = build_odf_style("paragraph", 'style:line-height-at-least="20pt"').replace(
        '"S"', '"S" style:parent-style-name="P"'
    )
    data = flat("text", STYLED_PARAGRAPH, child, parent.format('fo:line-height="115%"'))
    assert find_values(data, "/paragraphs/0/format") == [{"line_height": 20}]


@pytest.mark.parametrize(
    ("section", "pattern", "expected"),
    [
        ('<section props="color:ffffff"><p>Due</p></section>', "/look/colour", "#ffffff"),
        ('<section><p props="line-height:0pt">Due</p></section>', "/format/exact_line_height", True),
        (
            '<section><frame props="position-to:page-above-text; xpos:1in; frame-page-xpos:20in"/></section>',
            "/objects/0/x",
            1440,
        ),
        (
            '<section><p><foot><p props="display:none">Due</p></foot></p></section>',
            "/notes/0/look",
            {"hidden": True},
        ),
    ],
)
def test_abw_block(section, pattern, expected):
    assert find_values(f"<abiword>{section}</abiword>", f"/paragraphs/0{pattern}") == [expected]


def build_pptx(shapes):
    entries = entries_of(DATA / "first/talk.pptx")
    entries["ppt/slides/slide1.xml"] = f"<sld><cSld><spTree>{shapes}</spTree></cSld></sld>"
    return zipped(entries)


def build_text_shape(body="<bodyPr/>", paragraph="", run="", placeholder=""):
    return (
        f"<sp><nvSpPr><nvPr>{placeholder}</nvPr></nvSpPr><txBody>{body}"
        f'<p><pPr>{paragraph}</pPr><r><rPr sz="2000">{run}</rPr><t>Due</t></r></p></txBody></sp>'
    )


@pytest.mark.parametrize(
    ("shape", "pattern", "expected"),
    [
        (build_text_shape(run="<noFill/>"), "/look/transparency", 100),
        (
            build_text_shape(run='<solidFill><srgbClr val="000000"><alphaMod val="0"/></srgbClr></solidFill>'),
            "/look/transparency",
            100,
        ),
        (build_text_shape(body='<bodyPr><normAutofit fontScale="10000"/></bodyPr>'), "/look/size", 2),
        (build_text_shape(body='<bodyPr><normAutofit fontScale="62500"/></bodyPr>'), "/look/size", 20),
        (build_text_shape(paragraph='<lnSpc><spcPts val="0"/></lnSpc>'), "/format/line_height", 0.5),
        (build_text_shape(paragraph='<lnSpc><spcPct val="0"/></lnSpc>'), "/format/line_spacing", 0.01),
        (
            build_text_shape(body='<bodyPr tIns="12700000" lIns="0" rIns="0" bIns="0"/>', placeholder="<ph/>"),
            "/padding",
            "1000pt 0pt 0pt 0pt",
        ),
        ('<sp useBgFill="1"/>', "/fill", "#ffffff"),
        ('<sp><spPr><scene3d><camera><rot lon="5400000"/></camera></scene3d></spPr></sp>', "/effects", ["edge-on"]),
        (
            '<grpSp><grpSpPr><solidFill><srgbClr val="112233"/></solidFill></grpSpPr>'
            "<sp><spPr><grpFill/></spPr></sp></grpSp>",
            "/shapes/0/fill",
            "#112233",
        ),
    ],
)
def test_pptx_shape(shape, pattern, expected):
    assert find_values(build_pptx(shape), f"/slides/0/shapes/0{pattern}", "slides/3") == [expected]


def build_odp(content):
    return flat("presentation", content).replace("<office:document ", f"<office:document {DRAWING} ")


def test_odp_unfilled_placeholder_has_no_text():
    frame = (
        '<draw:frame class="title" placeholder="true"><draw:text-box><text:p>Due</text:p></draw:text-box></draw:frame>'
    )
    assert find_values(build_odp(f"<draw:page>{frame}</draw:page>"), "/**/text", "slides/3") == []


@pytest.mark.parametrize(
    ("properties", "key", "expected"),
    [
        ('softedge-radius="90pt"', "effects", ["soft edge 90pt"]),
        ('glow-radius="90pt" glow-color="#ffffff"', "effects", ["glow #ffffff 90pt"]),
        ('fill="solid" fill-color="#102030" opacity="40%"', "fill", "#102030 60% transparent"),
        ('animation="scroll"', "text_animation", "scroll"),
        ('fit-to-size="true"', "stretches_text", True),
        ('writing-mode="tb-rl"', "direction", "tb-rl"),
    ],
)
def test_odp_shape(properties, key, expected):
    page = f'<draw:page {DRAWING}><draw:rect draw:style-name="S"><text:p>Due</text:p></draw:rect></draw:page>'
    data = flat("presentation", page, build_odf_style("graphic", properties))
    assert find_values(data, f"/slides/0/shapes/0/{key}", "slides/3") == [expected]


def test_odp_z_index_overrides_the_document_order():
    page = '<draw:page><draw:rect draw:z-index="1"/><draw:ellipse draw:z-index="0"/></draw:page>'
    assert find_values(build_odp(page), "/slides/0/shapes/*/shape", "slides/3") == ["ellipse", "rect"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('<settings show="S"><show name="S" pages="c,a"/></settings>', [[3, 1]]),
        ('<settings start-page="b"/>', [[2, 3]]),
        ('<settings><show name="S" pages="c,a"/></settings>', []),
    ],
)
def test_odp_slide_show_may_omit_slides(settings, expected):
    pages = "".join(f'<draw:page draw:name="{name}"/>' for name in "abc")
    assert find_values(build_odp(pages + settings), "/shown_slides", "slides/3") == expected


def test_pptx_slide_show_may_omit_slides():
    entries = entries_of(DATA / "first/talk.pptx")
    entries["ppt/presProps.xml"] = '<presentationPr><showPr><sldRg st="2" end="2"/></showPr></presentationPr>'
    assert find_values(zipped(entries), "/shown_slides", "slides/3") == [[2]]
