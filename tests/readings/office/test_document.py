import pytest

from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, RELATIONS, content, differences, docx, flat, read_as, relations, zipped

BOTH = pytest.mark.parametrize("name", ["handbook.docx", "handbook.odt"])
BREAK = '<r><br type="page"/></r>'


def read_document(data):
    return read_as("document/3", "file", data.encode() if isinstance(data, str) else data)


def read_fixture(name, directory="first"):
    return read_document(content(DATA / directory / name))


def find_paragraph(name, prefix):
    return next(block for block in read_fixture(name)["paragraphs"] if block.get("text", "").startswith(prefix))


def build_run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def build_docx(body, **parts):
    """Return a docx file with `body`. `parts` has the content of each further part, by relation kind."""
    return zipped(
        {
            "word/document.xml": f'<document xmlns:r="{RELATIONS}"><body>{body}</body></document>',
            "word/_rels/document.xml.rels": relations(**{kind: f"{kind}.xml" for kind in parts}),
            **{f"word/{kind}.xml": f"<{kind}>{inner}</{kind}>" for kind, inner in parts.items()},
        }
    )


@pytest.mark.parametrize("name", ["handbook.docx", "handbook.odt", "rules.docx", "rules.odt", "rules.abw"])
def test_a_file_reads_alike_after_it_is_saved_again(name):
    assert differences(read_fixture(name), read_fixture(name, "resaved")) == []
    assert read_fixture(name)["file_format"] == name.partition(".")[2]


@pytest.mark.parametrize("name", ["rules.docx", "rules.odt", "rules.abw"])
def test_every_format_has_the_effective_style(name):
    heading, warning = read_fixture(name)["paragraphs"][:2]
    assert heading["look"] == {"bold": True, "colour": "#365f91", "font": "Calibri", "size": 14}
    assert warning["phrases"][0] == {"text": "do not open", "bold": True}
    assert read_fixture(name)["header"]["text"] == "Studio"


@BOTH
def test_a_table_of_contents_is_one_block_without_page_numbers(name):
    entries = [{"text": "Kilns", "level": 1}, {"text": "Prices", "level": 1}]
    assert read_fixture(name)["paragraphs"][0] == {"index": "contents", "entries": entries}


@BOTH
def test_anchored_items_name_the_preceding_word(name):
    found = find_paragraph(name, "Fire")
    assert [(note["text"], note["after"]) for note in found["notes"]] == [("Ask first.", "slowly.")]
    assert found["bookmarks"] == [{"name": "wait", "after": "Then"}]
    assert found["comments"] == [{"text": "How long?", "author": "Maud", "after": "cones."}]
    assert found["phrases"][0]["link"] == "https://example.org/cones"


@BOTH
def test_pending_changes_and_form_fields(name):
    changed = find_paragraph(name, "Notice")
    assert changed["phrases"] == [{"text": "six weeks", "inserted": True}]
    assert changed["changes"] == [{"deleted": "one month", "after": "is"}]
    assert find_paragraph(name, "Trained")["fields"] == [{"field": "checkbox", "checked": True}]


@BOTH
def test_only_a_break_in_a_lists_count_is_stated(name):
    first, second = (find_paragraph(name, text)["format"] for text in ("Load", "Close"))
    assert (first["list"], first["marker"], first["start"]) == ("lowerLetter", "%1)", 3)
    assert "start" not in second


@BOTH
def test_a_picture_has_a_size_and_a_position(name):
    (picture,) = find_paragraph(name, "Plan")["images"]
    expected = {"width": 54, "height": 72, "x": 200, "x_from": "page", "y": 10, "wrap": "around", "flip": "horizontal"}
    assert expected.items() < picture.items()
    assert list(picture["crop"]) == ["left"]


@BOTH
def test_a_section_states_only_what_changes(name):
    section = find_paragraph(name, "Prices")["section"]
    assert (list(section), section["page"]["landscape"], section["header"]["text"]) == (
        ["page", "header"],
        True,
        "Tables",
    )
    assert read_fixture(name)["footer"] == {"text": "Page {page}", "look": {"font": "DejaVu Serif", "size": 12}}


@BOTH
def test_a_table_has_widths_lines_and_blank_cells(name):
    table = read_fixture(name)["paragraphs"][-2]
    assert (table["widths"], table["alignment"], table["border"]) == ([100, 200], "center", "0.5pt solid #000000")
    assert table["rows"][0]["repeats"]
    blank, price = table["rows"][1]["cells"]
    assert blank == {"text": ""}
    assert (price["text"], price["fill"], price["borders"]) == ("3.10", "#ffff00", {"bottom": "2pt solid #ff0000"})


def test_a_style_and_direct_formatting_read_alike():
    font, styled = '<rFonts ascii="Georgia"/>', '<p><pPr><pStyle val="H"/></pPr>{}</p>'
    by_style = build_docx(styled.format(build_run("Kilns")), styles=f'<style styleId="H"><rPr>{font}</rPr></style>')
    by_hand = build_docx(styled.format(build_run("Ki", font) + build_run("lns", font)), styles='<style styleId="H"/>')
    assert read_document(by_style) == read_document(by_hand)
    assert read_document(by_style)["paragraphs"][0]["look"]["font"] == "Georgia"


def test_resizing_one_word_is_one_difference():
    before, after = (
        docx(f"<p>{build_run('Fire it ')}{build_run('now', properties)}</p>") for properties in ("", '<sz val="40"/>')
    )
    assert differences(read_document(before), read_document(after)) == ["/paragraphs/0/phrases"]


def test_asian_text_has_its_own_font():
    (found,) = read_document(docx(f"""<p>{build_run("Kiln 窯", '<rFonts ascii="Arial" eastAsia="Meiryo"/>')}</p>"""))[
        "paragraphs"
    ]
    assert (found["look"]["font"], found["phrases"]) == ("Arial", [{"text": "窯", "font": "Meiryo"}])


@pytest.mark.parametrize(
    "body",
    [
        f"<p>{build_run('A')}{BREAK}</p><p>{build_run('B')}</p>",
        f"<p>{build_run('A')}</p><p>{BREAK}</p><p>{build_run('B')}</p>",
        f"<p>{build_run('A')}</p><p/><p>{BREAK}{build_run('B')}</p>",
        f"<p><pPr><sectPr/></pPr>{build_run('A')}</p><p>{build_run('B')}</p>",
    ],
)
def test_the_ways_to_break_a_page_read_alike(body):
    assert read_document(docx(body)) == read_document(
        docx(f"<p>{build_run('A')}</p><p><pPr><pageBreakBefore/></pPr>{build_run('B')}</p>")
    )


def test_a_blank_page_is_seen():
    one, two = (
        read_document(docx(f"<p>{build_run('A')}</p>{f'<p>{BREAK}</p>' * count}<p>{build_run('B')}</p>"))
        for count in (1, 2)
    )
    assert len(two["paragraphs"]) == len(one["paragraphs"]) + 1


def test_the_ways_to_store_a_page_number_read_alike():
    steps = ['<fldChar fldCharType="begin"/>', "<instrText> PAGE </instrText>", '<fldChar fldCharType="separate"/>']
    long = "".join(f"<r>{step}</r>" for step in [*steps, "<t>7</t>", '<fldChar fldCharType="end"/>'])
    assert read_document(docx(f"<p>{long}</p>")) == read_document(
        docx(f'<p><fldSimple instr="PAGE">{build_run("2")}</fldSimple></p>')
    )


def test_an_equation_keeps_its_structure():
    body = f"<p>{build_run('Find ')}<oMath><sSup><e>{build_run(7)}</e><sup>{build_run(3)}</sup></sSup></oMath></p>"
    assert read_document(docx(body))["paragraphs"][0]["objects"] == [{"equation": "{7}^{3}", "after": "Find"}]


def test_a_symbol_keeps_its_font():
    (found,) = read_document(docx('<p><r><sym font="Wingdings" char="F0FC"/></r></p>'))["paragraphs"]
    assert (found["text"], found["look"]["font"]) == ("\uf0fc", "Wingdings")


def test_a_table_style_gives_cells_their_effective_style():
    head = '<tblStylePr type="firstRow"><rPr><b/></rPr><tcPr><shd fill="FFFF00"/></tcPr></tblStylePr>'
    style = f'<style styleId="T"><tblPr><tblBorders><insideH val="single" sz="8"/></tblBorders></tblPr>{head}</style>'
    rows = f"<tr><tc><p>{build_run('a')}</p></tc></tr>" * 2
    (table,) = read_document(build_docx(f'<tbl><tblPr><tblStyle val="T"/></tblPr>{rows}</tbl>', styles=style))[
        "paragraphs"
    ]
    first, second = (row["cells"][0] for row in table["rows"])
    assert (first["look"]["bold"], first["fill"], "bold" in second["look"]) == (True, "#ffff00", False)
    assert first["borders"]["bottom"] == second["borders"]["top"] == "1pt solid #000000"


def test_strict_units_read_as_transitional_units():
    body = '<p><pPr><ind start="{}"/></pPr><r><rPr><sz val="{}"/></rPr><t>a</t></r></p><sectPr><pgSz w="{}"/></sectPr>'
    strict, transitional = (docx(body.format(*sizes)) for sizes in (("36pt", "14pt", "8.5in"), (720, 28, 12240)))
    assert read_document(strict) == read_document(transitional)


def test_a_part_that_is_not_understood_is_still_noticed():
    one, other = (read_document(build_docx("<p/>", aFChunk=text)) for text in ("Kept", "Lost"))
    assert differences(one, other) == ["/unread/aFChunk/0"]


def test_a_list_without_a_style_has_bullets():
    (item,) = read_document(
        flat("text", "<text:list><text:list-item><text:p>Map</text:p></text:list-item></text:list>")
    )["paragraphs"]
    assert item["format"] == {"list": "bullet", "level": 1}


def test_repeated_rows_past_the_limit_are_refused():
    row = '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    with pytest.raises(Unreadable, match="more than 2,000,000 cells"):
        read_document(flat("text", f"<table:table>{row}</table:table>"))


def test_a_list_may_be_defined_by_a_list_style():
    level = '<lvl ilvl="0"><start val="4"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>'
    numbering = (
        f'<abstractNum abstractNumId="1"><styleLink val="Steps"/>{level}</abstractNum>'
        '<abstractNum abstractNumId="2"><numStyleLink val="Steps"/></abstractNum>'
        '<num numId="5"><abstractNumId val="2"/></num>'
    )
    (item,) = read_document(build_docx('<p><pPr><numPr><numId val="5"/></numPr></pPr></p>', numbering=numbering))[
        "paragraphs"
    ]
    assert item["format"] == {"list": "decimal", "level": 1, "start": 4}


def test_ink_is_noticed_although_it_is_stored_as_custom_xml():
    ink = '<inline><graphic><graphicData><contentPart r:id="customXml"/></graphicData></graphic></inline>'
    one, other = (
        read_document(build_docx(f"<p><r><drawing>{ink}</drawing></r></p>", customXml=trace))
        for trace in ("1 2", "1 3")
    )
    assert differences(one, other) == ["/paragraphs/0/objects/0/content"]
