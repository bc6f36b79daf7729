"""Unpacking zip archives and gzip streams within the limits."""

import gzip
import io
import struct
import zipfile
import zlib

from pytest_rea.views.limits import MIB, Limits, Unreadable, refuse_past

MAX_ENTRIES = 100_000
ENCRYPTED = 0x1
DECODING_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    RuntimeError,
)


def gunzip(data: bytes, limits: Limits) -> bytes:
    limit = min(limits.unpacked_bytes, limits.compression_ratio * len(data))
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except DECODING_ERRORS as error:
        raise Unreadable(f"its gzip stream is damaged: {error}") from None
    refuse_past(limits.unpacked_bytes, len(unpacked), "its unpacked size")
    if len(unpacked) > limit:
        raise Unreadable(f"it unpacks to over {limits.compression_ratio} times its size")
    return unpacked


class Archive:
    """A zip archive's files. Whether one may be read depends on the listing alone, not on what was read before."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        if data.count(b"PK\x01\x02") > MAX_ENTRIES:
            raise Unreadable(f"the archive has more than {MAX_ENTRIES:,} entries")
        try:
            self.zip = zipfile.ZipFile(io.BytesIO(data))
        except DECODING_ERRORS as error:
            raise Unreadable(f"the zip archive is damaged: {error}") from None
        self.limits = limits
        self.files = [info for info in self.zip.infolist() if not info.filename.endswith("/")]
        self.names = [info.filename for info in self.files]
        self.refusals: dict[zipfile.ZipInfo, str] = {}
        unpacked = 0
        for info in self.files:
            if refusal := self.refusal(info, unpacked):
                self.refusals[info] = refusal
            else:
                unpacked += info.file_size

    def refusal(self, info: zipfile.ZipInfo, unpacked: int) -> str | None:
        if info.flag_bits & ENCRYPTED:
            return "it is encrypted"
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return "it is neither stored nor deflated"
        if info.file_size > self.limits.unpacked_bytes:
            return f"its unpacked size is over the limit of {self.limits.unpacked_bytes // MIB} MiB"
        if info.file_size > self.limits.compression_ratio * max(info.compress_size, 1):
            return f"it unpacks to over {self.limits.compression_ratio} times its size"
        if unpacked + info.file_size > self.limits.archive_bytes:
            return f"the archive's unpacked size is over the limit of {self.limits.archive_bytes // MIB} MiB"
        return None

    def read(self, entry: str | zipfile.ZipInfo) -> bytes:
        info = self.zip.NameToInfo.get(entry) if isinstance(entry, str) else entry
        if info is None:
            raise Unreadable(f"the archive has no entry {entry}")
        if info in self.refusals:
            raise Unreadable(self.refusals[info])
        try:
            with self.zip.open(info) as stream:
                # A bounded read, since the listing may understate the size.
                data = stream.read(info.file_size + 1)
        except DECODING_ERRORS as error:
            raise Unreadable(f"it is damaged: {error}") from None
        if len(data) != info.file_size:
            raise Unreadable("it is damaged: its size is not the listed one")
        return data
