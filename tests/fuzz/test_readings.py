"""Whatever an agent leaves in a file, each reading gives plain JSON or says why it cannot."""

import io
import json
import re
import struct
from itertools import product
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from pytest_rea.grading.values import to_plain
from pytest_rea.views.limits import Unreadable
from tests.fuzz.mutations import ROUNDS, spoiled
from tests.readings.files import DATA, content, entries_of, read, read_as, readings_for, relations, xlsx, zipped

LETTER = (
    "From: Ann <ann@example.org>\nSubject: =?utf-8?q?Caf=C3=A9?=\nDate: Mon, 02 Mar 2026 10:00:00 +0100\n"
    'Content-Type: multipart/mixed; boundary="b"\n\n--b\nContent-Type: text/plain; charset="utf-8"\n\nHello\n'
    '--b\nContent-Disposition: attachment; filename="a.txt"\nContent-Transfer-Encoding: base64\n\nYQ==\n--b--\n'
)
TEXTS = {
    "a.ini": "# unit\n[Service] ; main\nRestart=always\nExec=a \\\n  b\nskip\n[Install]\nName: web\nName: 2\n",
    "a.jsonc": '// top\n{"a": [1, 2.5e3, "x//y",], /* why */ "b": {"c": null},}\n',
    "a.jsonl": '{"a": 1}\n{"a": [true, "x"]}\n',
    "a.toml": '# top\na = 0x1f\nb = """x\n#y"""\n[[c.d]]\ne = 2026-03-02 # when\n',
    "a.yaml": "# top\na: &a {b: 0x1f}\nc:\n  <<: *a\n  d: !secret 'e' # why\n  f: |\n    g\n---\n- 1.5\n",
    "prefs.js": '// top\nuser_pref("a.b", "x\\u00e9");\nuser_pref(\'c\', -3, sticky);\n',
    "a.csv": 'sep=;\nItem;Price;Total\n"Tea; green";2,5;=B2*2\n',
    "a.xml": '<?pi x?><!-- top --><a xmlns="urn:a" xmlns:n="urn:n:v2"><b n:k="1" style="c:d">e</b> <b>f</b></a>',
    "a.ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART;TZID=Europe/Lisbon:20260409T133000\nDURATION:PT1H\n"
    "RRULE:FREQ=WEEKLY;COUNT=3\nCATEGORIES:a\\,b,c\nBEGIN:VALARM\nTRIGGER:-PT5M\nEND:VALARM\nEND:VEVENT\nEND:VCALENDAR\n",
    "a.vcf": 'BEGIN:VCARD\nN:Hale;Maud;;;\nitem1.TEL;TYPE="work,voice";PREF=1:12\nitem1.X-ABLabel:Desk\nEND:VCARD\n',
    "a.dxf": "0\nSECTION\n2\nENTITIES\n0\nCIRCLE\n8\nCut\n10\n1.5\n20\n2\n40\n3\n0\nENDSEC\n0\nEOF\n",
    "a.mbox": f"From ann@example.org Mon Mar  2 10:00:00 2026\nX-Mozilla-Status: 0001\n{LETTER}",
}
FILES = {
    "bookmarks.html": DATA / "bookmarks.html",
    "day.xcf": DATA / "xcf/day-indexed.xcf",
    "user": Path(DATA.parent, "recordings/work/settings/seed/.config/dconf/user"),
}
SAMPLES = {name: text.encode() for name, text in TEXTS.items()} | {name: content(file) for name, file in FILES.items()}
FORMAT_PIECES = [*'0#?.,;/%@"\\_*[]$- Eedmyhs', "[Red]", "[$€-407]", "[>=1]", "[h]", "AM/PM", "General", "9" * 12]
FORMULA_PIECES = [*"()[]{},;:!'\"$#@.%+ ", "A1", "$B$2", "XFD1048577", "1:3", "A:A", "SUM(", "S!", "T[a]", "1E+30"]


def read_or_refuse(reading, name, data):
    try:
        json.dumps(to_plain(read_as(reading, name, data)), allow_nan=False)
    except Unreadable:
        return "refused"
    return "read"


def texts_of(pieces):
    escaped = [piece.replace('"', "&quot;") for piece in pieces]
    return st.lists(st.sampled_from(escaped), max_size=10).map("".join)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_spoiled_file_is_read_or_refused(name):
    random, readings = Random(7), readings_for(name, SAMPLES[name])
    outcomes = [
        read_or_refuse(random.choice(readings), name, spoiled(SAMPLES[name], random)) for _ in range(25 * ROUNDS)
    ]
    assert "read" in outcomes


def create_tagged_picture(format_name):
    exif = Image.Exif()
    exif.update({Base.Artist: "Ann", Base.Orientation: 6, Base.XResolution: 300.0, Base.ResolutionUnit: 2})
    exif.get_ifd(IFD.GPSInfo).update({GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (53.0, 48.0, 0.0)})
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2026:03:02 10:00:00"
    stream = io.BytesIO()
    Image.new("RGB", (4, 4)).save(stream, format_name, exif=exif.tobytes(), icc_profile=b"profile", dpi=(300, 300))
    return stream.getvalue()


@pytest.mark.parametrize(("format_name", "byte_order"), [("TIFF", "<"), ("JPEG", ">")])
def test_a_picture_with_a_tag_of_any_type_is_read_or_refused(format_name, byte_order):
    data = create_tagged_picture(format_name)
    field_types = [struct.pack(f"{byte_order}H", field_type) for field_type in range(1, 13)]
    counts = [struct.pack(f"{byte_order}I", count) for count in (1, 2)]
    # In a TIFF directory entry, a type is followed by a small count.
    count_pattern = rb"[^\0]\0\0\0" if byte_order == "<" else rb"\0\0\0[^\0]"
    pattern = b"(?=(?:" + b"|".join(map(re.escape, field_types)) + b")" + count_pattern + b")"
    outcomes = set()
    for entry in re.finditer(pattern, data):
        for field_type, count in product(field_types, counts):
            mutated = data[: entry.start()] + field_type + count + data[entry.start() + 6 :]
            outcomes.add(read_or_refuse("image/3", "picture", mutated))
    assert outcomes == {"read", "refused"}


@settings(max_examples=50 * ROUNDS)
@given(texts_of(FORMAT_PIECES), texts_of(FORMULA_PIECES), st.sampled_from(["0", "-1.5", "60", "46083.75", "1e300"]))
def test_any_number_format_and_formula_leave_a_workbook_readable(code, formula, value):
    entries = entries_of(io.BytesIO(xlsx(f'<row r="1"><c r="A1" s="0"><f>{formula}</f><v>{value}</v></c></row>')))
    entries["xl/_rels/workbook.xml.rels"] = relations(worksheet="s.xml", styles="styles.xml")
    entries["xl/styles.xml"] = (
        f'<styleSheet><numFmts><numFmt numFmtId="164" formatCode="{code}"/></numFmts>'
        '<cellXfs><xf numFmtId="164" applyNumberFormat="1"/></cellXfs></styleSheet>'
    )
    assert read_or_refuse("spreadsheet/3", "a.xlsx", zipped(entries)) == "read"


@pytest.mark.parametrize("name", ["a.ini", "a.jsonc", "a.jsonl", "a.yaml", "prefs.js"])
@pytest.mark.parametrize("line_end", [b"\r", b"\r\n"], ids=["CR", "CRLF"])
def test_any_line_end_ends_a_comment(name, line_end):
    reading = readings_for(name, SAMPLES[name])[0]
    assert read(SAMPLES[name].replace(b"\n", line_end), name, reading) == read(SAMPLES[name], name)


@pytest.mark.parametrize("name", ["a.toml", "a.yaml"])
def test_a_hexadecimal_number_too_long_to_spell_is_refused(name):
    assert read_or_refuse("data", name, SAMPLES[name].replace(b"0x1f", b"0x" + b"f" * 5000)) == "refused"


def test_spaces_after_a_cards_last_line_do_not_count():
    assert read(TEXTS["a.vcf"].removesuffix("\n") + "  \n") == read(TEXTS["a.vcf"])


def test_an_entity_on_two_layers_is_refused():
    assert read_or_refuse("drawing", "a.dxf", SAMPLES["a.dxf"].replace(b"8\nCut\n", b"8\nCut\n8\nFold\n")) == "refused"
