"""A long PDF's pages are compared by digest, which must change with everything that their appearance depends on."""

import io
import json
import zlib

import pypdfium2
import pytest

from pytest_rea import draft, open_case
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.reading_keys import format_reading_key
from pytest_rea.grading.values import to_plain
from pytest_rea.readings import subprocess_reader
from pytest_rea.readings.media.pdf import document, lazy_pages, pages
from pytest_rea.readings.media.pdf.page_digests import compute_page_digests
from pytest_rea.readings.media.pdf.saved_copy import SavedCopy
from pytest_rea.readings.media.regions.options import parse_options
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.limits import Unreadable

CONTENT = "BT /F 18 Tf 40 350 Td (Pay by June) Tj ET /Alpha gs /Logo Do /OC /Layer BDC 9 9 9 9 re f EMC"
BLANK_PAGE_COUNT = pages.MAX_PAGES_IN_FULL_DETAIL
FIRST_BLANK_NUMBER = 11
FILE = "long.pdf"
OPTIONS = {"detail": True, "allows_shift": True}
READING_KEY = format_reading_key("pdf/2", OPTIONS)
UNCHANGED = {"id": "rest", "kind": "unchanged", "file": FILE, "reading": "pdf/2", "reading_options": OPTIONS}
LEGIBLE = {"id": "legible", "kind": "legible", "file": FILE, "reading": "legibility"}
HIDE_TEXT = ("BT /F", "BT 3 Tr /F")
DRAW_ANNOTATION = ("/Annots[", "/Annots[<</Subtype/Square/F 4/IC[0 0 0]/Rect[30 330 200 380]>>")


def build_pdf(*replacements, blank_page_count=0):
    """Return a PDF whose first page has CONTENT, after each of `replacements` is applied to its source."""
    kids = " ".join(f"{FIRST_BLANK_NUMBER + index} 0 R" for index in range(blank_page_count))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[8 0 R]>>>>",
        f"<</Type/Pages/Count {1 + blank_page_count}/Kids[3 0 R {kids}]/MediaBox[0 0 300 400]/Resources 5 0 R>>",
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Annots[8 0 R]>>",
        f"<<>>stream\n{CONTENT}\nendstream",
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/Spare<</BaseFont/Symbol>>>>"
        "/ExtGState<</Alpha<</ca 0.9>>>>/XObject<</Logo 6 0 R/Dot 7 0 R>>/Properties<</Layer 9 0 R>>>>",
        "<</Subtype/Form/BBox[0 0 99 99]>>stream\n90 0 0 90 0 0 cm /Dot Do\nendstream",
        "<</Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceRGB>>stream\nAAz\nendstream",
        "<</Subtype/Widget/FT/Tx/T(name)/V(Ada)/Rect[40 250 200 270]/P 3 0 R>>",
        "<</Type/OCG/Name(Layer)>>",
        "<</Type/OCG/Name(Layer)>>",
        *["<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 9]>>"] * blank_page_count,
    ]
    body = "".join(f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1))
    for old, new in replacements:
        assert old in body
        body = body.replace(old, new)
    return f"%PDF-1.7\n{body}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\n%%EOF\n".encode("latin-1")


def compute_first_digest(data):
    pdf = pypdfium2.PdfDocument(data)
    return compute_page_digests(SavedCopy(pdf), len(pdf))[0]


def hide_layer(number):
    return "/AcroForm", f"/OCProperties<</OCGs[9 0 R 10 0 R]/D<</OFF[{number} 0 R]>>>>/AcroForm"


@pytest.mark.parametrize(
    ("shared", "edit"),
    [
        ([], ("Pay by", "Pay in")),
        ([], ("Helvetica", "Courier")),
        ([], ("ca 0.9", "ca 0.1")),
        ([], ("AAz", "zAA")),
        ([], ("300 400]", "300 400]/Rotate 90")),
        ([], ("/Contents", "/CropBox[0 0 99 99]/Contents")),
        ([], ("/Properties", "/ColorSpace<</DefaultRGB/DeviceGray>>/Properties")),
        ([], hide_layer(9)),
        ([hide_layer(10)], ("/OFF[10", "/OFF[9")),
        ([("/Logo Do", "/L#6fgo Do")], ("AAz", "zAA")),
        ([("/Logo Do", "(Logo) Do")], ("AAz", "zAA")),
    ],
)
def test_digest_changes_with_what_the_page_uses(shared, edit):
    before, after = compute_first_digest(build_pdf(*shared)), compute_first_digest(build_pdf(*shared, edit))
    assert before
    assert after
    assert before != after


@pytest.mark.parametrize(
    "edit",
    [
        ("Symbol", "Courier"),
        ("/Contents 4 0 R", "/Contents 4 0 R/StructParents 3"),
        (
            f"<<>>stream\n{CONTENT}",
            f"<</Filter/FlateDecode>>stream\n{zlib.compress(CONTENT.encode(), 0).decode('latin-1')}",
        ),
    ],
    ids=["unused font", "structure", "compression"],
)
def test_digest_ignores_how_the_page_is_stored(edit):
    assert compute_first_digest(build_pdf(edit)) == compute_first_digest(build_pdf()) is not None


def test_copied_page_keeps_its_digest():
    own_resources = ("/Contents", "/MediaBox[0 0 300 400]/Resources 5 0 R/Contents")
    data = build_pdf(("/MediaBox[0 0 300 400]/Resources 5 0 R", ""), own_resources)
    copy, stream = pypdfium2.PdfDocument.new(), io.BytesIO()
    copy.import_pages(pypdfium2.PdfDocument(data))
    copy.save(stream)
    assert compute_first_digest(stream.getvalue()) == compute_first_digest(data) is not None


@pytest.mark.parametrize("edit", [("/Type/Pages", ""), ("/BBox", "/Resources 5 0 R/BBox")], ids=["tree", "cycle"])
def test_irregular_page_has_no_digest(edit):
    assert compute_first_digest(build_pdf(edit)) is None


@pytest.fixture
def rendered_indexes(monkeypatch):
    """Run the PDF readers in this process without a cache, and return the indexes of the pages that they render."""
    indexes = set()

    def read_in_process(module_name, data, options):
        indexes.update(index for index, _ in options.get("pages", ()))
        return subprocess_reader.parse_response(
            json.dumps(subprocess_reader.build_response(module_name, data, options))
        )

    monkeypatch.setenv("REA_DISABLE_CACHE", "1")
    monkeypatch.setattr(lazy_pages, "read_in_subprocess", read_in_process)
    return indexes


def build_state(*replacements):
    return FileViews(MemoryFiles({FILE: build_pdf(*replacements, blank_page_count=BLANK_PAGE_COUNT)}))


def move_first_page(new_index):
    """Return the replacements that move the first page to `new_index`."""
    previous = f"{FIRST_BLANK_NUMBER + new_index - 1} 0 R "
    return ("/Kids[3 0 R ", "/Kids["), (previous, f"{previous}3 0 R ")


@pytest.mark.parametrize(
    ("edits", "expected_text", "expected_indexes"),
    [
        ([("Symbol", "Courier")], None, set()),
        ([("(Ada)", "(Bo)")], "Bo", {0}),
        ([("AAz", "zAA")], "page 1 likeness changed", {0}),
        ([("/Alpha gs", "/Alpha  gs")], None, {0}),
        ([DRAW_ANNOTATION], "page 1 likeness changed", {0}),
        ([HIDE_TEXT], "hidden_text", {0}),
        (move_first_page(3), "moved", {0, 3}),
    ],
    ids=["unused font", "field value", "image", "rewritten", "drawn annotation", "hidden text", "moved"],
)
def test_comparison_renders_only_changed_pages(edits, expected_text, expected_indexes, rendered_indexes):
    verdict = evaluate(UNCHANGED, build_state(*edits), Baseline(build_state()))
    assert verdict.passed == (expected_text is None)
    assert (expected_text or "") in verdict.found
    assert rendered_indexes == expected_indexes


def test_pages_that_look_alike_may_be_swapped_though_their_digests_differ(rendered_indexes):
    other_digest = ("11 0 obj\n<<", "11 0 obj\n<</TrimBox[0 0 9 9]")
    attempt = build_state(other_digest, ("11 0 R 12 0 R", "12 0 R 11 0 R"), ("AAz", "ABz"))
    check = UNCHANGED | {"near": {"/pages/*/likeness": 16, "/pages/*/detail": 10}}
    assert evaluate(check, attempt, Baseline(build_state(other_digest))).passed
    assert {1, 2} <= rendered_indexes


@pytest.mark.parametrize(
    ("recorded_edits", "edits", "outcome", "expected_indexes"),
    [
        ([], [HIDE_TEXT], "failed", {0}),
        ([HIDE_TEXT], [HIDE_TEXT, ("(Ada)", "(Bo)")], "passed", set()),
        ([HIDE_TEXT], [HIDE_TEXT, *move_first_page(3)], "passed", set()),
        ([HIDE_TEXT], [HIDE_TEXT, ("AAz", "zAA")], "passed", {0}),
    ],
    ids=["newly hidden", "same page", "moved page", "changed page"],
)
def test_legibility_renders_only_changed_pages(recorded_edits, edits, outcome, expected_indexes, rendered_indexes):
    baseline = Baseline(build_state(), end=build_state(*recorded_edits))
    assert evaluate(LEGIBLE, build_state(*edits), baseline).outcome == outcome
    assert rendered_indexes == expected_indexes


def test_serialized_reading_equals_that_of_rendering_every_page():
    entry = build_state(HIDE_TEXT)[FILE]
    readings = serialize_entry(entry, [READING_KEY], with_view=False)["readings"]
    with document.open_document(entry.data) as pdf, document.open_form(pdf) as form:
        expected = document.read_rendered_pages(pdf, form, parse_options(OPTIONS))
    assert json.dumps(readings[READING_KEY]["view"]) == json.dumps(expected)
    assert list(expected["pages"][0])[4:] == ["text", "hidden_text", "fields", "likeness", "detail"]


def test_whole_legibility_lists_hidden_words(rendered_indexes):
    view = to_plain(build_state(HIDE_TEXT)[FILE].readings["legibility"]["view"])
    assert [item["content"] for item in view["items"]] == ["Pay", "by", "June"]


def test_failed_rendering_is_undecided(rendered_indexes, monkeypatch):
    def refuse_page(*arguments):
        raise Unreadable("it is damaged")

    monkeypatch.setattr(pages.PageReader, "compute_renderings", refuse_page)
    attempt = build_state(("AAz", "zAA"))
    verdict = evaluate(UNCHANGED, attempt, Baseline(build_state()))
    assert verdict.outcome == "undecided"
    assert verdict.found == "the pages of long.pdf cannot be rendered: it is damaged"
    assert serialize_entry(attempt[FILE], [READING_KEY], False)["readings"][READING_KEY]["error"] == verdict.found


def test_draft_renders_only_the_edited_page(rendered_indexes, tmp_path):
    for name, edits in {"seed": [], "end": [("AAz", "zAA")]}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / FILE).write_bytes(build_pdf(*edits, blank_page_count=BLANK_PAGE_COUNT))
    checks = draft(open_case(tmp_path), "logo", "Make the logo red.").task["checks"]
    assert any(check["kind"] == "matches_end" for check in checks)
    assert rendered_indexes == {0}
