import bz2
import gzip
import io
import lzma
import stat
import tarfile
import zipfile

import pytest

from pytest_rea.views.limits import Unreadable
from tests.readings.files import read_as, readings_for, zipped
from tests.readings.media_files import guard

FILES = {"Letters/to Zoë.txt": b"Dear Zoe", "Letters/sent/bank.txt": b"Dear bank"}


def tarred(entries, tar_format=tarfile.PAX_FORMAT, **fields):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", format=tar_format) as tar:
        for name, content in entries.items():
            info = tarfile.TarInfo(name).replace(**fields)
            if isinstance(content, bytes):
                info.size = len(content)
                tar.addfile(info, io.BytesIO(content))
            else:
                info.type, info.linkname = content
                tar.addfile(info)
    return stream.getvalue()


def zip_entry(name, mode):
    info = zipfile.ZipInfo(name)
    info.external_attr = mode << 16
    return info


def members(data, name="a.tar"):
    return read_as("archive", name, data)["members"]


def test_any_packer_gives_the_same_members():
    otherwise = {
        ".": (tarfile.DIRTYPE, ""),
        "./Letters/sent": (tarfile.DIRTYPE, ""),
        "./Letters/sent/bank.txt": b"Dear bank",
        "./Letters/to Zoe\u0308.txt": b"Dear Zoe",
    }
    expected = members(zipped(FILES))
    assert [member["name"] for member in expected] == sorted(FILES)
    assert members(tarred(otherwise, tarfile.GNU_FORMAT, mode=0o664, mtime=5, uname="ada")) == expected
    assert members(bz2.compress(tarred(FILES)), "a.tar.bz2") == expected
    assert members(lzma.compress(tarred(FILES)), "a.txz") == expected


def test_modes_links_and_empty_folders_are_alike_in_zip_and_tar():
    in_zip = {zip_entry("run", stat.S_IFREG | 0o755): "#!", zip_entry("to", stat.S_IFLNK | 0o777): "run", "new/": ""}
    in_tar = {"run": b"#!", "to": (tarfile.SYMTYPE, "run"), "new": (tarfile.DIRTYPE, "")}
    new, run, link = members(zipped(in_zip))
    assert (new, run["mode"], link) == ({"name": "new", "folder": True}, "755", {"name": "to", "link": "run"})
    assert members(tarred(in_tar, mode=0o775)) == [new, run, link]


def test_a_mode_that_a_zip_library_made_up_is_none_after_repacking():
    def with_mode(mode):
        return members(zipped({zip_entry("a", mode): b"x"}), "a.zip")

    assert with_mode(0o600) == with_mode(stat.S_IFREG | 0o600) == with_mode(stat.S_IFREG | 0o644)
    assert with_mode(stat.S_IFREG | 0o700)[0]["mode"] == "700"


def test_a_hard_link_is_a_copy():
    assert members(tarred({"a": b"x", "b": (tarfile.LNKTYPE, "a")})) == members(tarred({"a": b"x", "b": b"x"}))


@pytest.mark.parametrize(
    ("altered", "found"),
    [
        (
            gzip.compress(tarred(FILES | {"Letters/sent/bank.txt": b"Dear tank"})),
            "member Letters/sent/bank.txt content",
        ),
        (gzip.compress(tarred(FILES | {"more": b""})), "was added"),
        (gzip.compress(tarred(FILES, mode=0o600)), '"600" was added'),
        (tarred(FILES), '"gzip" was lost'),
        (zipped(FILES), 'from "tar" to "zip"'),
    ],
    ids=["content", "member", "mode", "compression", "format"],
)
def test_a_guard_sees(altered, found):
    assert found in guard("archive", gzip.compress(tarred(FILES)), altered).found


@pytest.mark.parametrize("name", ["score.mscz", "part.FCStd", "book.epub", "books.tc"])
def test_an_applications_own_zip_is_no_archive(name):
    assert readings_for(name, zipped(FILES)) == []


def test_an_office_file_is_no_archive_under_any_name():
    assert "archive" not in readings_for("letter.zip", zipped({"word/document.xml": "<document/>"}))


def test_damage_and_vast_members_are_refused():
    with pytest.raises(Unreadable, match="damaged"):
        members(tarred({"a": bytes(2000)})[:1024])
    with pytest.raises(Unreadable, match="over the limit of 64 MiB"):
        members(bz2.compress(bytes(1 << 20)) * 65, "a.tar.bz2")
