"""The `archive` reading: the `format`, `compression` and `members` of a zip or tar archive.

Members are sorted by name, and have name, size, `content` (a digest), an unusual `mode`, `link`, or `folder` for an
empty directory.

The option `members` reads up to 50 members by their own readings, as in `{"cv.pdf": {"reading": "pdf/2"}}`. That member
is then at `/contents/cv.pdf/pdf`.

Not visible: order, times, owners, the compression level, directory modes, and the content of an encrypted member.

Limits: 100,000 members. A zip may unpack to 64 MiB a member and 256 MiB in all, and a compressed tar to 64 MiB.
"""

from typing import TYPE_CHECKING

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.archive.contents import build_archive_traits
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.formats import ZIP_MAGIC

if TYPE_CHECKING:
    from pydantic import BaseModel

TRAITS = Traits(places={"/members/*": "the member {1.name}"}, unordered=("/members/*",), derived=("/members/*/size",))
COMPRESSION_BY_PREFIX = {b"BZh": "bzip2", b"\xfd7zXZ\0": "xz"}
COMPRESSED_TAR_SUFFIXES = (".tar.bz2", ".tbz", ".tbz2", ".tar.xz", ".txz")
TAR_MAGIC, TAR_MAGIC_OFFSET = b"ustar", 257


def is_tar(file: OpenFile) -> bool:
    if file.data.startswith(tuple(COMPRESSION_BY_PREFIX)):
        return file.name.lower().endswith(COMPRESSED_TAR_SUFFIXES)
    return file.data.startswith((TAR_MAGIC + b"\0", TAR_MAGIC + b"  \0"), TAR_MAGIC_OFFSET)


def is_zip_or_tar(file: OpenFile) -> bool:
    return file.data.startswith(ZIP_MAGIC) or is_tar(file)


def is_archive(file: OpenFile) -> bool:
    """Return whether `file` is an archive.

    A zip with another suffix is a document, which its own view compares better.
    """
    if file.data.startswith(ZIP_MAGIC):
        return (file.name.lower().endswith(".zip") or "." not in file.name) and not file.kind
    return is_tar(file)


def read(file: OpenFile) -> object:
    from pytest_rea.readings.data.archive.members import read_archive

    return read_archive(file)


def get_options_model() -> type[BaseModel]:
    from pytest_rea.readings.data.archive.options_model import ArchiveOptionsModel

    return ArchiveOptionsModel


@hookimpl
def rea_readings() -> list[Reading]:
    traits = build_archive_traits(TRAITS)
    return [Reading("archive", is_archive, read, traits, can_read=is_zip_or_tar, options_model=get_options_model)]
