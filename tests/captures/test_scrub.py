import gzip
import io
import json
import zipfile

import pytest

from pytest_rea.captures.scrub import rewrite_file
from pytest_rea.grading.host_names import Host, HostRewriter
from tests.captures.support import HOST
from tests.grading.support import as_bytes, database, zipped

RESPELL = HostRewriter([Host(**HOST)])


def scrubbed(content):
    return rewrite_file("file", as_bytes(content), RESPELL)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("/home/ada", "/home/user"),
        ("file:///home/ada/a b:/home/ada", "file:///home/user/a b:/home/user"),
        ("%2Fhome%2Fada%2Fa %2fhome%2fada", "%2Fhome%2Fuser%2Fa %2fhome%2fuser"),
        ("ada@studio-7: ada%40studio-7", "user@localhost: user%40localhost"),
        ("on studio-7. nada@studio-7", "on localhost. nada@localhost"),
        ("smb%3A%2F%2Fstudio-7%2F", "smb%3A%2F%2Flocalhost%2F"),
        *((text, text) for text in ("ada", "/home/adam", "/home/ada.old", "/home/adaé", "/home/ada-2")),
        *((text, text) for text in ("studio-70", "my-studio-7", "studio-7.example", "a.studio-7")),
    ],
)
def test_text(before, after):
    assert scrubbed(f"\ufeff{before}\r\n") == f"\ufeff{after}\r\n".encode()
    assert scrubbed(before.encode("utf-16")) == after.encode("utf-16")
    assert gzip.decompress(scrubbed(gzip.compress(before.encode()))) == after.encode()


def test_a_home_that_needs_escaping_in_a_url():
    assert HostRewriter([Host("/home/zoë b")])("file:///home/zo%C3%AB%20b/a") == "file:///home/user/a"


def test_json_values_change_and_keys_do_not():
    text = r'{"/home/ada" : "\/home\/ada/é\ud800",  "n": ["\u0073tudio-7", 1.50]}'
    assert json.loads(scrubbed(text)) == {"/home/ada": "/home/user/é\ud800", "n": ["localhost", 1.5]}
    assert scrubbed(text).endswith(b"1.50]}")


def test_xml_content_changes_and_names_do_not():
    xml = "<studio-7 studio-7='{0}' b=\">\">{0}<!-- {0} --><![CDATA[<a {0}>]]></studio-7>"
    assert scrubbed(xml.format("studio-7")) == xml.format("localhost").encode()


def test_a_home_named_root_leaves_closing_tags_alone():
    assert rewrite_file("a", b"<root>/root/a</root>", HostRewriter([Host("/root")])) == b"<root>/home/user/a</root>"


@pytest.mark.filterwarnings("error")
def test_archive_entries_keep_their_order_and_compression():
    entries = [("mimetype", "x"), ("a/", ""), ("a.xml", "<a>/home/ada</a>"), ("raw", b"\0/home/ada"), ("raw", "")]
    archive = zipfile.ZipFile(io.BytesIO(scrubbed(zipped(entries, zipfile.ZIP_STORED))))
    assert archive.namelist() == [name for name, _ in entries]
    assert [archive.read(info) for info in archive.infolist()[2:4]] == [b"<a>/home/user</a>", b"\0/home/ada"]
    assert {info.compress_type for info in archive.infolist()} == {zipfile.ZIP_STORED}


@pytest.mark.parametrize(
    "data",
    [
        b"\0/home/ada",
        database("CREATE TABLE t AS SELECT '/home/ada'"),
        zipped({"a": "nothing to scrub"}),
        gzip.compress(b"nothing to scrub", 1),
        zipped({"a": "/home/ada"}, zipfile.ZIP_STORED)[:-9],
    ],
    ids=["binary", "database", "zip", "gzip", "damaged"],
)
def test_other_files_keep_their_bytes(data):
    assert scrubbed(data) == data
