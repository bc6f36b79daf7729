"""Respelling a home and a host inside a file, and leaving every other byte as it is."""

import codecs
import gzip
import io
import json
import re
import warnings
import zipfile
import zlib

from pytest_rea.grading.host_names import HostRewriter
from pytest_rea.views.archive import Archive, gunzip
from pytest_rea.views.formats import GZIP_MAGIC, ZIP_MAGIC, Source, view_of
from pytest_rea.views.limits import REA, WHOLE, Unreadable

JSON_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?')
XML_PIECE = re.compile(r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|(<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)|[^<]++""", re.DOTALL)
QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def rewrite_json(text: str, rewrite_hosts: HostRewriter) -> str:
    def rewrite_value(match: re.Match[str]) -> str:
        value = json.loads(match[1])
        is_key = match[2]
        return match[0] if is_key or rewrite_hosts(value) == value else json.dumps(rewrite_hosts(value))

    return JSON_STRING.sub(rewrite_value, text)


def rewrite_xml(text: str, rewrite_hosts: HostRewriter) -> str:
    def rewrite_piece(match: re.Match[str]) -> str:
        tag = match[1]
        return QUOTED.sub(lambda value: rewrite_hosts(value[0]), tag) if tag else rewrite_hosts(match[0])

    return XML_PIECE.sub(rewrite_piece, text)


def exceeds_rea_ratio(data: bytes, compressed: bytes) -> bool:
    """Whether REA's view limits would refuse to decompress `compressed` to `data`."""
    return len(data) > REA.compression_ratio * len(compressed)


def compress_gzip(data: bytes) -> bytes:
    """Return `data` as a gzip stream that is readable under either set of view limits."""
    compressed = gzip.compress(data, mtime=0)
    return gzip.compress(data, compresslevel=0, mtime=0) if exceeds_rea_ratio(data, compressed) else compressed


def rewrite_archive(data: bytes, rewrite_hosts: HostRewriter) -> bytes:
    archive = Archive(data, WHOLE)
    contents = {info: archive.read(info) for info in archive.zip.infolist()}
    respelled = {info: rewrite_text(info.filename, content, rewrite_hosts) for info, content in contents.items()}
    if respelled == contents:
        return data
    output = io.BytesIO()
    # zipfile warns of a name that the original already had twice.
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(output, "w") as rewritten:
        rewritten.comment = archive.zip.comment
        for info, content in respelled.items():
            # An old Zip64 field would contradict the sizes that are written now.
            info.extra = b""
            was_within_ratio = info.file_size <= REA.compression_ratio * info.compress_size
            if was_within_ratio and exceeds_rea_ratio(content, zlib.compress(content, wbits=-zlib.MAX_WBITS)):
                info.compress_type = zipfile.ZIP_STORED
            rewritten.writestr(info, content)
    return output.getvalue()


def rewrite_text(name: str, data: bytes, rewrite_hosts: HostRewriter) -> bytes:
    encoding = UTF_16.get(data[:2], "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError:
        return data
    # JSON may write a slash as \/ and any letter as \uXXXX.
    if rewrite_hosts(text) == text and "\\/" not in text and "\\u" not in text:
        return data
    entry = view_of(Source(name, data, WHOLE, inside="zip"))
    if entry["format"] in ("json", "xml") and "error" not in entry and text.lstrip("\ufeff \t\r\n")[:1] in '<{["':
        text = rewrite_json(text, rewrite_hosts) if entry["format"] == "json" else rewrite_xml(text, rewrite_hosts)
    elif entry["format"] in ("text", "keyfile") or encoding != "utf-8":
        text = rewrite_hosts(text)
    return text.encode(encoding, errors)


def rewrite_file(name: str, data: bytes, rewrite_hosts: HostRewriter) -> bytes:
    """Binary files, databases and containers that cannot be read whole stay as they are."""
    if not rewrite_hosts.spellings:
        return data
    try:
        document = gunzip(data, WHOLE) if data.startswith(GZIP_MAGIC) else data
        is_archive = document.startswith(ZIP_MAGIC)
        respelled = (
            rewrite_archive(document, rewrite_hosts) if is_archive else rewrite_text(name, document, rewrite_hosts)
        )
    except Unreadable:
        return data
    if respelled == document:
        return data
    return respelled if document is data else compress_gzip(respelled)
