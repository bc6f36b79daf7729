"""Small files to read."""

import gzip
import io
import zipfile
from pathlib import Path

from pytest_rea import readings
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.formats import Source
from pytest_rea.views.limits import WHOLE

DATA = Path(__file__).parents[1] / "data" / "readings"
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *[(name, name) for name in ("office", "table", "text", "style")],
        ("fo", "xsl-fo-compatible"),
    ]
)
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def content(path):
    data = path.read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def readings_for(name, data):
    return readings.list_suitable_readings(OpenFile(Source(name, data, WHOLE)))


def read_as(reading, name, data):
    return readings.read_file(reading, OpenFile(Source(name, data, WHOLE)))


def read(data, name="file", reading=None):
    if isinstance(data, Path):
        data, name = content(data), data.name
    data = data.encode() if isinstance(data, str) else data
    return read_as(reading or readings_for(name, data)[0], name, data)


def zipped(entries):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return stream.getvalue()


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def flat(kind, body, automatic="", named=""):
    return (
        f'<office:document {ODF} office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:styles>{named}</office:styles><office:automatic-styles>{automatic}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def relations(**targets):
    listed = "".join(f'<Relationship Id="{k}" Type="{RELATIONS}/{k}" Target="{to}"/>' for k, to in targets.items())
    return f"<Relationships>{listed}</Relationships>"


def xlsx(rows, strings=""):
    return zipped(
        {
            "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets>'
            '<sheet name="S" r:id="worksheet"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relations(worksheet="/xl/s.xml", sharedStrings="strings.xml"),
            "xl/s.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/strings.xml": f"<sst>{strings}</sst>",
        }
    )


def docx(body):
    return zipped({"word/document.xml": f"<document><body>{body}</body></document>"})


def differences(old, new, pointer=""):
    """Where two readings differ. Lists of unequal length differ as a whole."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [at for key in old | new for at in differences(old.get(key), new.get(key), f"{pointer}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [at for n, pair in enumerate(zip(old, new, strict=True)) for at in differences(*pair, f"{pointer}/{n}")]
    return [] if old == new else [pointer]
