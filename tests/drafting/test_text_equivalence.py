"""Drafts for documents and slides accept what a dialog, autocorrect or another program changes, and nothing more."""

import pytest

from pytest_rea.grading.similarity import distance_between
from tests.readings import files
from tests.readings.files import DATA, docx, entries_of, zipped

FILE = "Documents/d.docx"
LINK_STYLE = '<u val="single"/><color val="000080"/>'


def build_run(text, properties=""):
    return f'<r><rPr>{properties}</rPr><t xml:space="preserve">{text}</t></r>'


def build_paragraph(*runs, properties=""):
    return f"<p><pPr>{properties}</pPr>{''.join(run if '<' in run else build_run(run) for run in runs)}</p>"


def build_link(text, target, properties=LINK_STYLE):
    return f"<fldSimple instr='HYPERLINK \"{target}\"'>{build_run(text, properties)}</fldSimple>"


def build_cell(*runs):
    return f"<tbl><tr><tc>{build_paragraph('Contact')}</tc><tc>{build_paragraph(*runs)}</tc></tr></tbl>"


INTRODUCTION = build_paragraph("Welcome to the allotments.")


@pytest.mark.parametrize(
    ("address", "target"),
    [("plots@example.org", "mailto:plots@example.org"), ("www.Example.org", "http://www.example.org/")],
)
def test_a_typed_address_may_become_a_link_to_itself(drafted, address, target):
    def build_file(run):
        return docx(INTRODUCTION + build_paragraph("Ask at ", run, " today."))

    task = drafted(f'Add "Ask at {address} today." at the end.', docx(INTRODUCTION), build_file(address), FILE)
    task.separates(
        right=[build_file(build_link(address, target))],
        wrong=[
            build_file(build_link(address, f"{target}.example.net")),
            build_file(build_link(address, target, "<strike/>")),
            build_file(build_run(address, LINK_STYLE)),
        ],
    )


def test_an_address_that_fills_a_cell_may_become_a_link(drafted):
    address = "plots@example.org"
    task = drafted(f"Enter {address} as the contact.", docx(build_cell()), docx(build_cell(address)), FILE)
    task.separates(
        right=[docx(build_cell(build_link(address, f"mailto:{address}")))],
        wrong=[docx(build_cell(build_link(address, "mailto:other@example.org")))],
    )


def test_a_link_that_the_edit_adds_or_removes_is_checked(drafted):
    def build_file(first_is_link, second_is_link):
        runs = [
            build_link(address, f"mailto:{address}") if is_link else address
            for address, is_link in (("a@example.org", first_is_link), ("b@example.org", second_is_link))
        ]
        return docx("".join(build_paragraph(label, run) for label, run in zip(("Ann: ", "Bob: "), runs, strict=True)))

    task = drafted("Link Bob's address instead of Ann's.", build_file(True, False), build_file(False, True), FILE)
    task.separates(wrong=[build_file(True, True), build_file(False, False)])


@pytest.mark.parametrize(
    ("template", "recorded", "right", "wrong"),
    [
        ('<ind left="{}"/>', 1134, 1123, 1190),
        ('<spacing after="{}"/>', 80, 86, 100),
        ('<tabs><tab val="right" pos="{}"/></tabs>', 2268, 2261, 2325),
    ],
)
def test_a_length_may_be_rounded_by_a_dialog(drafted, template, recorded, right, wrong):
    def build_file(twips):
        return docx(INTRODUCTION + build_paragraph("Plot\tRent", properties=template.format(twips)))

    task = drafted("Adjust the second paragraph.", build_file(720), build_file(recorded), FILE)
    task.separates(right=[build_file(right)], wrong=[build_file(wrong)])


def test_a_margin_of_an_inch_is_not_one_of_two_and_a_half_centimetres(drafted):
    def build_file(twips):
        return docx(f'{INTRODUCTION}<sectPr><pgMar left="{twips}"/></sectPr>')

    task = drafted("Set the left margin to 2.5 cm.", build_file(1800), build_file(1417), FILE)
    task.separates(right=[build_file(1411)], wrong=[build_file(1440)])


@pytest.mark.parametrize("twips", [0, 5])
def test_letter_spacing_may_move_by_one_twip(drafted, twips):
    def build_file(spacing, text):
        return docx(build_paragraph(build_run("Minutes", f'<spacing val="{spacing}"/>')) + build_paragraph(text))

    task = drafted("Change Draft to Final.", build_file(twips, "Draft"), build_file(twips, "Final"), FILE)
    task.separates(right=[build_file(twips + 1, "Final")], wrong=[build_file(twips + 20, "Final")])


def test_a_bookmark_over_retyped_text_may_have_another_range(drafted):
    start, end = '<bookmarkStart id="1" name="rent"/>', '<bookmarkEnd id="1"/>'
    seed = docx(build_paragraph("Rent: ", start, "ten pounds", end))
    task = drafted("Make it nine pounds.", seed, docx(build_paragraph("Rent: ", start, "nine pounds", end)), FILE)
    task.separates(
        right=[docx(build_paragraph("Rent: ", start, end, "nine pounds"))],
        wrong=[docx(build_paragraph("Rent: nine pounds"))],
    )


def build_deck(text, line_width, stops=("2E5F99", "3C7AC7", "397BCA")):
    gradient = "".join(f'<gs pos="{index}"><srgbClr val="{rgb}"/></gs>' for index, rgb in enumerate(stops))
    line = f'<ln w="{round(line_width * 12_700)}"><solidFill><srgbClr val="000000"/></solidFill></ln>'
    shape = (
        f"<spPr><gradFill><gsLst>{gradient}</gsLst></gradFill>{line}</spPr><txBody><p><r><t>{text}</t></r></p></txBody>"
    )
    entries = entries_of(DATA / "first/talk.pptx")
    entries["ppt/slides/slide1.xml"] = f"<sld><cSld><spTree><sp>{shape}</sp></spTree></cSld></sld>"
    return {"Documents/d.pptx": zipped(entries)}


@pytest.mark.parametrize("is_end_converted", [False, True])
def test_without_a_resave_another_program_may_shift_lines_and_gradients(drafted, is_end_converted):
    ends = [build_deck("Final", 0.75), build_deck("Final", 0.5, ("2E5F99", "3C7AC7"))]
    task = drafted("Change Draft to Final.", build_deck("Draft", 0.75), ends[is_end_converted])
    task.separates(right=ends, wrong=[build_deck("Final", 3), build_deck("Final", 0.75, ("2E5F99", "FF0000"))])


def test_a_line_width_that_the_edit_sets_has_no_tolerance(drafted):
    task = drafted("Change Draft to Final, with a 1 pt line.", build_deck("Draft", 0.75), build_deck("Final", 1))
    task.separates(wrong=[build_deck("Final", 0.75)])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("72pt right", "72.5pt right", 0.5),
        ("72pt right", "72pt center", float("inf")),
        ("72pt", "72pt right", float("inf")),
        ("gradient 90 #000010 #000020", "gradient 90 #000010 #000020 #030020", 3),
        ("gradient 90 #000010", "gradient 91 #000010", float("inf")),
    ],
)
def test_distance_between_strings(first, second, expected):
    assert distance_between(first, second) == expected


def test_an_undefined_built_in_table_style_reads_as_its_formatting():
    style = (
        '<tblPr firstRow="1" bandRow="1"><tableStyleId>{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}</tableStyleId></tblPr>'
    )
    rows = "<tr><tc><txBody><p><r><t>x</t></r></p></txBody></tc></tr>" * 3
    frame = f"<graphicFrame><graphic><graphicData><tbl>{style}{rows}</tbl></graphicData></graphic></graphicFrame>"
    entries = entries_of(DATA / "first/talk.pptx")
    entries["ppt/slides/slide1.xml"] = f"<sld><cSld><spTree>{frame}</spTree></cSld></sld>"
    (table,) = files.read(zipped(entries), reading="slides/3")["slides"][0]["shapes"]
    cells = [row["cells"][0] for row in table["rows"]]
    assert "table_style" not in table
    assert cells[0]["look"]["colour"] == "#ffffff"
    assert len({cell["fill"] for cell in cells}) == 3


def build_styled_docx(heading_properties, run_properties):
    """Return a document with two headings. The arguments format their style and their runs."""
    style = f'<style styleId="H"><rPr><rFonts ascii="Cambria"/>{heading_properties}</rPr></style>'
    headings = [
        build_paragraph(build_run(text, run_properties), properties='<pStyle val="H"/>') for text in ("Plots", "Rent")
    ]
    return zipped(
        {
            "word/document.xml": f"<document><body>{INTRODUCTION.join(headings)}</body></document>",
            "word/_rels/document.xml.rels": files.relations(styles="styles.xml"),
            "word/styles.xml": f"<styles>{style}</styles>",
        }
    )


def test_a_style_and_direct_formatting_with_the_same_look_are_equivalent(drafted):
    task = drafted("Make the headings bold.", build_styled_docx("", ""), build_styled_docx("", "<b/>"), FILE)
    task.separates(
        right=[build_styled_docx("<b/>", ""), build_styled_docx("<b/>", '<b/><rFonts ascii="Cambria"/>')],
        wrong=[build_styled_docx("<b/>", '<b val="0"/>'), build_styled_docx("<b/>", '<rFonts ascii="Arial"/>')],
    )
