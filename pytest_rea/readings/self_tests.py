"""Self-tests for the readers whose libraries report a damaged file and a wrong call with the same exceptions.

A `ValueError` from PyAV, or a crash in PDFium, does not show whether the file or the installation is at fault. So after
a failure the reader is given a small valid file. If it fails on that too, the reader is broken.
"""

import io
import struct
import zipfile
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module

from pytest_rea.readings.subprocess_reader import read_in_subprocess
from pytest_rea.views.faults import ReaderFault, describe_exception

PDF_SAMPLE = b"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 72 72]>> endobj
trailer <</Root 1 0 R>>
"""
# A formula without a result, under a number format. IronCalc both calculates and formats it.
GNUMERIC_SAMPLE = b"""<Workbook><Sheets><Sheet><Name>Sheet1</Name>
<Styles><StyleRegion startRow="0" startCol="0" endRow="0" endCol="1"><Style Format="0.00"/></StyleRegion></Styles>
<Cells><Cell Row="0" Col="0" ValueType="40">1.5</Cell><Cell Row="0" Col="1">=A1*2</Cell></Cells>
</Sheet></Sheets></Workbook>"""
ODT_CONTENT_SAMPLE = "<document-content><body><text><p>A</p></text></body></document-content>"
YAML_SAMPLE = "a: &anchor [1, text] # comment\nb: *anchor\n"


def build_riff_chunk(tag: bytes, *contents: bytes) -> bytes:
    content = b"".join(contents)
    return tag + struct.pack("<I", len(content)) + content


def build_avi_sample() -> bytes:
    """Return an AVI file with two black frames of 4 by 4 pixels and 0.2 s of silence, both uncompressed."""
    chunk = build_riff_chunk
    # Each `strh` has the stream's type, time scale, rate and sample size.
    video_header = chunk(b"strh", struct.pack("<4s16xII16xI8x", b"vids", 1, 10, 0))
    video_format = chunk(b"strf", struct.pack("<IiiHH24x", 40, 4, 4, 1, 24))
    audio_header = chunk(b"strh", struct.pack("<4s16xII16xI8x", b"auds", 1, 8000, 2))
    audio_format = chunk(b"strf", struct.pack("<HHIIHH", 1, 1, 8000, 16000, 2, 16))
    headers = chunk(
        b"LIST",
        b"hdrl",
        chunk(b"avih", bytes(56)),
        chunk(b"LIST", b"strl", video_header, video_format),
        chunk(b"LIST", b"strl", audio_header, audio_format),
    )
    frame = chunk(b"00db", bytes(4 * 4 * 3))
    packets = chunk(b"LIST", b"movi", frame, frame, chunk(b"01wb", bytes(3200)))
    return chunk(b"RIFF", b"AVI ", headers, packets)


def check_pyav() -> None:
    read_in_subprocess("media.audio_video.container", build_avi_sample())


def check_pdfium() -> None:
    read_in_subprocess("media.pdf.document", PDF_SAMPLE)


def check_pillow() -> None:
    """Read a picture in each format, since Pillow can be built without some codecs."""
    from PIL import Image

    from pytest_rea.readings.media.image import picture, pixels

    for format_name in pixels.FORMATS:
        stream = io.BytesIO()
        Image.new("RGB", (8, 8)).save(stream, format_name)
        picture.read(stream.getvalue())


def check_ironcalc() -> None:
    import_module(f"{__package__}.office.spreadsheet.gnumeric.workbook").read(GNUMERIC_SAMPLE)


def check_ruamel_yaml() -> None:
    import_module(f"{__package__}.data.structured.yaml").parse(YAML_SAMPLE)


def build_zip_sample(media_type: str, entry_name: str, xml: str) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", media_type)
        archive.writestr(entry_name, xml)
    return stream.getvalue()


def check_zipped_xml() -> None:
    """Read a small OpenDocument text. Every zipped format is unpacked and parsed by the same libraries."""
    sample = build_zip_sample("application/vnd.oasis.opendocument.text", "content.xml", ODT_CONTENT_SAMPLE)
    import_module(f"{__package__}.office.document.odt").read(sample)


SELF_TESTS: dict[str, Sequence[Callable[[], None]]] = {
    "data": [check_ruamel_yaml],
    "document/3": [check_zipped_xml],
    "image/3": [check_pillow],
    "layers/2": [check_pillow, check_zipped_xml],
    "media/2": [check_pyav],
    "pdf/2": [check_pdfium],
    "slides/3": [check_zipped_xml],
    "spreadsheet/3": [check_ironcalc, check_zipped_xml],
}


@cache
def run_self_test(reading_name: str) -> None:
    """Run the reading's self-test, if it has one, and raise `ReaderFault` if it fails. A success is cached."""
    try:
        for self_test in SELF_TESTS.get(reading_name, ()):
            self_test()
    except Exception as error:
        raise ReaderFault(f"it also fails on a valid sample file, with {describe_exception(error)}") from error
