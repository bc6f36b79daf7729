import io

import pypdfium2
import pytest

from pytest_rea.readings import subprocess_reader
from pytest_rea.readings.self_tests import run_self_test
from pytest_rea.views.limits import Unreadable
from tests.readings.files import read_as
from tests.readings.media_files import guard

DRAWING = "BT /F 18 Tf 40 350 Td (Plot  form) Tj 0 -40 Td (Pay by June) Tj ET 0 0.5 0 rg 40 40 90 60 re f"
OBJECTS = [
    "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[6 0 R 7 0 R]>>/Outlines<</First 10 0 R>>"
    "/Names<</EmbeddedFiles<</Names[(rules.txt)<</F(rules.txt)/EF<</F 11 0 R>>>>]>>"
    "/JavaScript<</Names[(start)<</S/JavaScript/JS(this.getField\\('name'\\).value='Run')>>]>>>>>>",
    "<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]/MediaBox[0 0 300 400]>>",
    "<</Type/Page/Parent 2 0 R/Contents 5 0 R/Annots[6 0 R 7 0 R 8 0 R 9 0 R 12 0 R 13 0 R]"
    "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
    "<</Type/Page/Parent 2 0 R/Rotate 90>>",
    f"<<>>stream\n{DRAWING}\nendstream",
    "<</Subtype/Widget/FT/Tx/T(name)/V(Ada)/Ff 0/Rect[40 250 200 270]>>",
    "<</Subtype/Widget/FT/Btn/T(water)/V/Yes/AS/Yes/Rect[40 220 55 235]/AP<</N<</Yes 11 0 R/Off 11 0 R>>>>>>",
    "<</Subtype/Highlight/C[1 1 0]/Rect[99 305 141 326]/QuadPoints[99 326 141 326 99 305 141 305]>>",
    "<</Subtype/Link/Rect[40 345 120 365]/A<</S/URI/URI(mailto:plots)>>>>",
    "<</Title(Plan)/Dest[4 0 R/Fit]>>",
    "<<>>stream\nNo fires\nendstream",
    "<</Subtype/Text/Contents(Ask Bo)/Rect[250 350 270 370]>>",
    "<</Subtype/Ink/F 4/C[1 0 0]/BS<</W 4>>/Rect[150 40 280 140]/InkList[[150 40 280 140]]>>",
    "<</Title(Plots)/Producer(One)>>",
]
BODY = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(OBJECTS, 1))
FORM = f"%PDF-1.7\n{BODY}trailer\n<</Size 15/Root 1 0 R/Info 14 0 R>>\n%%EOF\n".encode()


def test_a_pdf_is_read_and_its_script_is_not_run():
    reading = read_as("pdf/2", "form.pdf", FORM)
    first, second = reading["pages"]
    assert (first["heading"], first["text"]) == ("Plot form", "Plot form Pay by June")
    assert (second["width"], second["height"], second["rotation"]) == (400, 300, 90)
    assert {field["name"]: field["value"] for field in first["fields"]} == {"name": "Ada", "water": True}
    highlight, link, note, _ = first["annotations"]
    assert (highlight["marked"], highlight["colour"]) == ("June", "#ffff00")
    assert (link["target"], note["text"]) == ("mailto:plots", "Ask Bo")
    assert reading["outline"] == [{"title": "Plan", "level": 1, "page": 2}]


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (b"Pay by", b"Pay in", "page 1 text"),
        (b"0 0.5 0 rg", b"0.5 0 0 rg", "page 1 likeness"),
        (b"/Rotate 90", b"/Rotate 270", "page 2 rotation"),
        (b"(Ada)", b"(Bo)", "the field name on page 1 value"),
        (b"/Ff 0", b"/Ff 1", "read_only"),
        (b"/V/Yes/AS/Yes", b"/V/Off/AS/Off", "the field water"),
        (b"C[1 1 0]", b"C[0 1 0]", "the highlight annotation on page 1 colour"),
        (b"[[150 40 280 140]]", b"[[150 140 280 40]]", "page 1 likeness"),
        (b"Dest[4", b"Dest[3", "the bookmark Plan"),
        (b"No fires", b"No tyres", "/attachments"),
        (b"'Run'", b"'Ran'", "/scripts"),
        (b"(Plots)", b"(Plats)", "/tags"),
    ],
)
def test_a_guard_sees(old, new, found):
    assert found in guard("pdf/2", FORM, FORM.replace(old, new)).found


def test_another_producer_is_invisible():
    rewritten = io.BytesIO()
    other = FORM.replace(b"(One)", b"(Two)").replace(b"(Pay by June) Tj", b"[(Pay by) 8 ( June)] TJ")
    # PDFium saves only what the catalogue leads to.
    other = other.replace(b"/Type/Catalog", b"/Type/Catalog/Kept 14 0 R")
    with pypdfium2.PdfDocument(other) as document:
        document.save(rewritten)
    assert guard("pdf/2", FORM, rewritten.getvalue()).passed


def test_a_damaged_pdf_is_unreadable():
    with pytest.raises(Unreadable, match="it is damaged"):
        read_as("pdf/2", "form.pdf", b"%PDF-1.7\nnothing")


def test_a_slow_decoder_is_stopped(monkeypatch):
    # The self-test caches its success, so it is not subject to the short timeout.
    run_self_test("pdf/2")
    monkeypatch.setattr(subprocess_reader, "MAX_SECONDS", 0.01)
    # Only the CPU timer can stop it, and not the limit on wall time.
    monkeypatch.setattr(subprocess_reader, "WALL_TIME_FACTOR", 100_000)
    with pytest.raises(Unreadable, match="s to decode"):
        read_as("pdf/2", "form.pdf", FORM + b"% not read before")


def test_a_missing_extra_is_named_and_never_passes(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pypdfium2'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    verdict = guard("pdf/2", FORM + b"% one", FORM + b"% another")
    assert verdict.outcome == "undecided"
    assert verdict.found.endswith("cannot be read: it needs an extra: pip install 'pytest-rea[pdf]'")
