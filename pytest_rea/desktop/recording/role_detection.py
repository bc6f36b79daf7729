"""What a recording shows about an application: its documents, and where it keeps its state."""

import re
from collections.abc import Collection, Iterable, Sequence
from posixpath import basename, dirname, join, normpath, relpath

from pytest_rea.captures.roles import DESKTOP_SERVICES, SHARED_DIRECTORIES, TRASH, is_lock, is_under, outermost
from pytest_rea.desktop.seeding import parse_argument_path
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY
from pytest_rea.grading.temporary_files import is_backup, is_sidecar

# Libraries write these on behalf of any application.
NOT_STATE = (
    *DESKTOP_SERVICES,
    TRASH,
    EVIDENCE_DIRECTORY,
    *(f".config/{name}" for name in ("QtProject.conf", "enchant", "gtk-2.0", "ibus", "mimeapps.list")),
    *(".fontconfig", ".local/share/RecentDocuments", ".pki"),
)
NAME_CHARACTER = r"[\w.~-]"
MIN_NAME_LENGTH = 3


def is_named_in(title: str, path: str, home: str) -> bool:
    name = basename(path)
    if name not in title:
        return False
    path_patterns = [re.escape(f"{home}/{path}"), re.escape(f"~/{path}")]
    if len(name) >= MIN_NAME_LENGTH:
        # Without an extension, a name after a slash is more likely a directory's.
        path_patterns.append(re.escape(name) if "." in name[1:] else "(?<!/)" + re.escape(name))
    return bool(re.search(rf"(?<!{NAME_CHARACTER})(?:{'|'.join(path_patterns)})(?!{NAME_CHARACTER}|/)", title))


def is_by_product(path: str, known: Collection[str]) -> bool:
    return is_lock(path, known, SHARED_DIRECTORIES) or is_sidecar(path, known) or is_backup(path, known)


def is_visible(path: str) -> bool:
    return "/." not in f"/{path}"


def named_paths(command: Sequence[str], home: str, working_directory: str = "") -> list[str]:
    """Return each argument of `command`, interpreted as a path relative to `home`."""
    named = [path for argument in command[1:] if (path := parse_argument_path(argument))]
    return [relpath(path, home) if path.startswith("/") else normpath(join(working_directory, path)) for path in named]


def find_documents(
    known: Collection[str], changed: Collection[str], command: Sequence[str], titles: Iterable[str], home: str
) -> set[str]:
    """Return the files that `titles` or `command` name, and the visible ones in `changed`."""
    documents = {path for path in named_paths(command, home) if path in known}
    documents |= {path for path in changed if is_visible(path) and not is_by_product(path, known)}
    candidates = [path for path in known if not is_under(path, NOT_STATE)]
    for title in titles:
        matches = [path for path in candidates if is_named_in(title, path, home)]
        for name in {basename(path) for path in matches}:
            namesakes = [path for path in matches if basename(path) == name]
            # A title seldom says which of two namesakes is open.
            likely = [path for path in namesakes if path in documents or path in changed or f"/{path}" in title]
            documents.update(likely or namesakes)
    return documents


def find_state_paths(written: Iterable[str], documents: Collection[str], known: Collection[str]) -> list[str]:
    """Return the hidden roots of `written`. Only the application writes in a scratch home, so they are its state."""
    state_paths = []
    for path in written:
        if path.startswith(".") and path not in documents and not is_under(path, NOT_STATE):
            root = path
            while dirname(root) not in SHARED_DIRECTORIES:
                root = dirname(root)
            if root != path or not is_by_product(path, known):
                state_paths.append(root)
    return outermost(state_paths)
