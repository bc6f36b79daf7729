"""The `archive` reading: what a zip or a tar unpacks to, whichever program packed it and in whatever order."""

import bz2
import io
import lzma
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NotRequired, TypedDict

from pytest_rea.readings.data.archive import COMPRESSION_BY_PREFIX
from pytest_rea.readings.data.archive.contents import read_member
from pytest_rea.readings.normalization import Json, digest
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.archive import ENCRYPTED, MAX_ENTRIES, Archive
from pytest_rea.views.formats import ZIP_MAGIC
from pytest_rea.views.limits import WHOLE, Unreadable, refuse_past

UTF_8_NAME = 0x800
# The two default umasks give these modes, so they are not explicit.
ORDINARY_MODES = (0o644, 0o664)
SAME_MODES = {0o775: 0o755}
# Zip libraries give this to a member that never was a file, and it survives unpacking and packing again.
SYNTHETIC_ZIP_MODE = 0o600


class Member(TypedDict):
    name: str
    size: NotRequired[int]
    content: NotRequired[str]
    mode: NotRequired[str]
    link: NotRequired[str]
    # An empty one. Others show in their members' names, and packers list them or not as they please.
    folder: NotRequired[bool]
    # A pipe or a device.
    special: NotRequired[bool]
    encrypted: NotRequired[bool]


class Listing(TypedDict):
    format: str
    compression: NotRequired[str]
    comment: NotRequired[str]
    members: list[Member]
    # By name, the members that the `members` option reads. They have no `content` in `members`.
    contents: NotRequired[dict[str, Json]]


def normalize_name(name: str) -> str:
    """Return `name` with its accents composed, and without `./` and a trailing slash."""
    return unicodedata.normalize("NFC", str(PurePosixPath(name)))


def build_file_member(name: str, data: bytes, mode: int | None) -> Member:
    member = Member(name=name, size=len(data), content=digest(data))
    if mode is not None and mode not in ORDINARY_MODES:
        member["mode"] = f"{SAME_MODES.get(mode, mode):03o}"
    return member


def decode_zip_name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & UTF_8_NAME:
        # Some packers write UTF-8 without saying so.
        with suppress(UnicodeError):
            return normalize_name(info.filename.encode("cp437").decode())
    return normalize_name(info.filename)


def get_explicit_zip_mode(stored: int) -> int | None:
    """Return the mode in `stored`, or None if it has no file type and so is the packer's default."""
    mode = stat.S_IMODE(stored)
    return mode if stat.S_ISREG(stored) and mode != SYNTHETIC_ZIP_MODE else None


def iterate_zip_members(archive: Archive, file_data: dict[str, bytes]) -> Iterator[Member]:
    """Yield each member, and store each file's content in `file_data`."""
    for info in archive.zip.infolist():
        name, mode = decode_zip_name(info), info.external_attr >> 16
        if info.filename.endswith("/"):
            yield Member(name=name, folder=True)
        elif info.flag_bits & ENCRYPTED:
            yield Member(name=name, content=f"unknown, {info.file_size} bytes", encrypted=True)
        elif stat.S_ISLNK(mode):
            yield Member(name=name, link=archive.read(info).decode(errors="replace"))
        elif info in archive.refusals:
            raise Unreadable(f"its member {name}: {archive.refusals[info]}")
        else:
            file_data[name] = archive.read(info)
            yield build_file_member(name, file_data[name], get_explicit_zip_mode(mode))


def iterate_tar_members(data: bytes, file_data: dict[str, bytes]) -> Iterator[Member]:
    """Yield each member, and store each file's content in `file_data`."""
    files: dict[str, Member] = {}
    unpacked = 0
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8", errors="backslashreplace") as tar:
        for count, info in enumerate(tar):
            if count == MAX_ENTRIES:
                raise Unreadable(f"the archive has more than {MAX_ENTRIES:,} entries")
            if info.size < 0:
                raise tarfile.ReadError("a member has a negative size")
            name = normalize_name(info.name)
            if info.isdir():
                yield Member(name=name, folder=True)
            elif info.issym():
                yield Member(name=name, link=info.linkname)
            elif info.islnk():
                file_data[name] = file_data[normalize_name(info.linkname)]
                yield files[normalize_name(info.linkname)] | {"name": name}
            elif stream := tar.extractfile(info):
                # A sparse member is larger than the archive that holds it.
                unpacked += info.size
                refuse_past(WHOLE.archive_bytes, unpacked, "its unpacked size")
                file_data[name] = stream.read()
                files[name] = build_file_member(name, file_data[name], stat.S_IMODE(info.mode))
                yield files[name]
            else:
                yield Member(name=name, special=True)


def decompress_data(data: bytes, compression: str) -> bytes:
    opener = bz2.BZ2File if compression == "bzip2" else lzma.LZMAFile
    with opener(io.BytesIO(data)) as stream:
        unpacked = stream.read(WHOLE.unpacked_bytes + 1)
    refuse_past(WHOLE.unpacked_bytes, len(unpacked), "its unpacked size")
    return unpacked


def normalize_members(members: list[Member]) -> list[Member]:
    """Return `members` sorted by name, without non-empty directories."""
    filled = {"."}
    for member in members:
        directory = member["name"].rpartition("/")[0]
        while directory and directory not in filled:
            filled.add(directory)
            directory = directory.rpartition("/")[0]
    kept = (member for member in members if not ("folder" in member and member["name"] in filled))
    return sorted(kept, key=lambda member: member["name"])


def read_zip(data: bytes, file_data: dict[str, bytes]) -> Listing:
    archive = Archive(data, WHOLE)
    listing = Listing(format="zip", members=normalize_members(list(iterate_zip_members(archive, file_data))))
    if archive.zip.comment:
        listing["comment"] = archive.zip.comment.decode(errors="replace")
    return listing


def read_listing(file: OpenFile, file_data: dict[str, bytes]) -> Listing:
    inner = next((name for opening, name in COMPRESSION_BY_PREFIX.items() if file.data.startswith(opening)), None)
    if file.data.startswith(ZIP_MAGIC):
        listing = read_zip(file.data, file_data)
    else:
        try:
            data = decompress_data(file.data, inner) if inner else file.data
            listing = Listing(format="tar", members=normalize_members(list(iterate_tar_members(data, file_data))))
        except (tarfile.TarError, lzma.LZMAError, OSError, EOFError) as error:
            raise Unreadable(f"the tar archive is damaged: {error}") from None
    if layers := [name for name in (inner, file.source.inside) if name]:
        listing["compression"] = ", then ".join(layers)
    return listing


def unpack_members(file: OpenFile) -> dict[str, bytes]:
    """Return the content of each regular file in the archive `file`, by name."""
    file_data: dict[str, bytes] = {}
    read_listing(file, file_data)
    return file_data


def read_archive(file: OpenFile) -> Listing:
    file_data: dict[str, bytes] = {}
    listing = read_listing(file, file_data)
    requested = {normalize_name(name): fields for name, fields in file.options.get("members", {}).items()}
    for member in listing["members"]:
        name = member["name"]
        if name in requested and "size" in member:
            del member["content"]
            listing.setdefault("contents", {})[name] = read_member(name, file_data[name], requested[name])
    return listing
