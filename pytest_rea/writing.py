"""Writing a file in one step, or not at all. `verify.py` carries this module, so it uses the standard library alone."""

import os
import secrets
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

UNFINISHED_PREFIX = ".rea-unfinished-"


def write_whole(file: Path, content: str | bytes) -> None:
    """A reader finds the old content or the new, whatever goes wrong. Text is written as UTF-8.

    A link stays, and the file that it names gets the content. A pipe or a device is written into.
    """
    data = as_bytes(content)
    try:
        if is_stream(file):
            with file.open("ab") as stream:
                stream.write(data)
        else:
            swap_in(Path(os.path.realpath(file)), data)
    except OSError as error:
        # The user knows the file by this name, and not by the unfinished copy's.
        raise OSError(error.errno, error.strerror, str(file)) from None


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write each file of `contents` with `write_whole`, in order. On any error or interrupt, restore those written."""
    previous: dict[Path, bytes | None] = {}
    try:
        for file, data in contents.items():
            previous[file] = file.read_bytes() if file.exists() else None
            write_whole(file, data)
    except BaseException:
        for file, old_data in reversed(previous.items()):
            if old_data is None:
                file.unlink(missing_ok=True)
            elif file.read_bytes() != old_data:
                write_whole(file, old_data)
        raise


def is_vacant(directory: Path) -> bool:
    """Return whether `directory` is absent or empty."""
    return not directory.exists() or (directory.is_dir() and not any(directory.iterdir()))


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def is_stream(file: Path) -> bool:
    # /dev/stdout may lead to a regular file, which the shell holds open.
    if file.is_symlink() and file.absolute().parts[1] in ("dev", "proc"):
        return True
    try:
        return not stat.S_ISREG(file.stat().st_mode)
    except FileNotFoundError:
        return False


def swap_in(file: Path, data: bytes) -> None:
    unfinished = file.with_name(UNFINISHED_PREFIX + secrets.token_hex(8))
    try:
        with unfinished.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, unfinished)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
