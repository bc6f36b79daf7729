"""The tools that create seeds, and that read, write and delete files."""

import json
import posixpath
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from pytest_rea.captures.discovery import (
    ATTEMPT_LABELS,
    PARAMETERS_FILE,
    is_capture,
)
from pytest_rea.captures.roles import is_home_path
from pytest_rea.desktop.home_snapshots import read_home, write_home
from pytest_rea.desktop.recording.seed_commands import run_seed_script
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import (
    SEEDS_DIRECTORY,
    confine_directory,
    confine_output,
    confine_path,
    move_to_trash,
    validate_seed_names,
)
from pytest_rea.mcp.tool_base import SANDBOX, Tool, ToolCall, ToolResult
from pytest_rea.readings.inspection import inspect
from pytest_rea.variants.template_files import TEMPLATE_DIRECTORY
from pytest_rea.writing import as_bytes

MAX_TEXT_LENGTH = 20_000
MAX_IMAGE_BYTES = 3 << 20
MAX_FILE_BYTES = 64 << 20
MAX_LISTED_FILE_COUNT = 40
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def is_seed_directory(path: Path) -> bool:
    """Return whether `path` is seeds/NAME, in the server's directory or in a task, or a task's template/seed."""
    if path.parts[-2:] == (TEMPLATE_DIRECTORY, "seed"):
        return is_capture(path.parent.parent)
    return path.parent.name == SEEDS_DIRECTORY and (len(path.parts) == 2 or is_capture(path.parent.parent))


def read_regular_file(file: Path) -> bytes:
    if not file.is_file():
        raise ReaError(f"{file}: no such file; read_file lists a directory")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise ReaError(f"{file} is larger than {MAX_FILE_BYTES >> 20} MiB")
    return file.read_bytes()


class CreateSeed(Tool):
    """Create a directory of the files that a task starts from. The arguments are applied in the order listed.

    For an office document, write CSV, HTML or flat ODF in `files`, and convert it in `script`, for example:
    cd Documents; soffice --headless --convert-to xlsx sales.csv; rm sales.csv
    cd Documents; soffice --headless --infilter='HTML (StarWriter)' --convert-to docx memo.html; rm memo.html
    """

    directory: str
    """seeds/NAME, or for a family TASK/seeds/NAME or TASK/template/seed, as generate_variants describes."""
    from_desktop: bool = False
    """Start from the documents that are now saved in the open desktop's home."""
    copies: dict[str, str] = Field(default_factory=dict)
    """Files or directories of the server's directory, by their path in the home: {"Documents/a.pdf": "data/a.pdf"}."""
    files: dict[str, str] = Field(default_factory=dict)
    """Texts by their path in the home: {"Documents/todo.txt": "buy eggs\\n"}."""
    script: str | None = None
    """Run by bash in the home, in the sandbox. The visible files that it leaves are kept."""
    replace: bool = False
    """Replace an existing directory, which is moved to the trash."""

    def collect_files(self, call: ToolCall) -> dict[str, bytes]:
        files = {}
        if self.from_desktop:
            with call.state.desktop_lock:
                files = call.state.get_desktop().recorder.read_documents()
        for home_path, source in self.copies.items():
            if confine_path(source).is_dir():
                contents = read_home(confine_directory(source))
                files |= {posixpath.normpath(f"{home_path or '.'}/{path}"): data for path, data in contents.items()}
            else:
                files[home_path] = read_regular_file(confine_path(source))
        files |= {path: as_bytes(text) for path, text in self.files.items()}
        for path in files:
            if not is_home_path(path):
                raise ReaError(f"{path!r} is not a path under the home, such as Documents/todo.txt")
        return run_seed_script(files, self.script, SANDBOX) if self.script else files

    def run(self, call: ToolCall) -> ToolResult:
        directory = confine_output(self.directory)
        if not is_seed_directory(directory):
            raise ReaError(f"directory must be {SEEDS_DIRECTORY}/NAME or TASK/{SEEDS_DIRECTORY}/NAME, not {directory}")
        if directory.exists() and not self.replace:
            raise ReaError(f"{directory} exists; choose another name, or give replace=true")
        files = self.collect_files(call)
        if not files:
            raise ReaError("the seed has no files; give files, copies, script or from_desktop")
        validate_seed_names(files)
        notices = [move_to_trash(directory)] if directory.exists() else []
        write_home(directory, files)
        lines = [f"{path} ({len(files[path])} bytes)" for path in sorted(files)[:MAX_LISTED_FILE_COUNT]]
        next_step = f'open_desktop with seed="{directory}"' if len(directory.parts) == 2 else "generate_variants"
        return [
            *notices,
            "\n  ".join([f"Created {directory}; file count {len(files)}:", *lines]),
            f"Next: {next_step}.",
        ]


class ReadFile(Tool):
    """List a directory, or show a text, a PNG, or a document as the JSON that checks read."""

    is_read_only: ClassVar[bool] = True
    path: str
    pointer: str | None = None
    """A JSON pointer to one part of a document, such as /sheets/0."""
    offset: Annotated[int, Field(ge=0)] = 0
    """The index of the first character to show."""

    def read_document(self, file: Path) -> str:
        reading = next(iter(inspect(file).get("readings", ())), None)
        return json.dumps(inspect(file, self.pointer, reading=reading), ensure_ascii=False, separators=(",", ":"))

    def run(self, call: ToolCall) -> ToolResult:
        path = confine_path(self.path)
        if path.is_dir():
            text = "\n".join(sorted(child.name + "/" * child.is_dir(follow_symlinks=False) for child in path.iterdir()))
        else:
            data = read_regular_file(path)
            if self.pointer is None and data.startswith(PNG_SIGNATURE) and len(data) <= MAX_IMAGE_BYTES:
                return [data]
            if self.pointer is None and b"\0" not in data:
                text = data.decode(errors="backslashreplace")
            else:
                with call.state.reader_lock:
                    text = self.read_document(path)
        end = self.offset + MAX_TEXT_LENGTH
        notices = (
            [f"Truncated: there are {len(text)} characters. Continue with offset={end}."] if end < len(text) else []
        )
        return [text[self.offset : end] or "(empty)", *notices]


class DeletePath(Tool):
    """Move a task, an attempt (TASK/wrong/NAME), seeds/NAME, TASK/template or TASK/parameters.csv to the trash."""

    path: str

    def run(self, call: ToolCall) -> ToolResult:
        path = confine_path(self.path)
        if not path.exists():
            raise ReaError(f"{self.path}: no such file or directory")
        is_attempt = path.parent.name in ATTEMPT_LABELS and is_capture(path.parent.parent)
        is_family_file = path.name in (PARAMETERS_FILE, TEMPLATE_DIRECTORY) and is_capture(path.parent)
        is_task = bool(path.parts) and is_capture(path)
        if not (is_attempt or is_family_file or is_task or is_seed_directory(path)):
            raise ReaError(f"{self.path} is not a task, an attempt, seeds/NAME, template/ or {PARAMETERS_FILE}")
        with call.state.reader_lock:
            return [move_to_trash(path)]
