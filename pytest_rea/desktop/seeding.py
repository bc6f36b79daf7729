"""Writes a seed into a new home, with the paths in its files, its dconf keys and its command following it there."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from pytest_rea.captures.roles import DCONF_DATABASE, is_home_path
from pytest_rea.captures.scrub import rewrite_file
from pytest_rea.desktop.processes.programs import DesktopError, build_base_environment, run_program
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.views.dconf import dump
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout
from pytest_rea.views.limits import Unreadable

# What may come before a path: `--option=` or `NAME=`, then the start of a file URL.
ARGUMENT = re.compile(r"(--?\w[\w.:-]*=|[A-Za-z_]\w*=)?(file:(?://(?:localhost)?)?)?(/.*)", re.DOTALL)


def dump_dconf_keys(database: bytes) -> str:
    """Return the keys of the dconf `database`, in the format of `dconf dump`."""
    try:
        return dump(database)
    except Unreadable as error:
        raise DesktopError(f"the dconf database cannot be read: {error}") from None


def dconf_database(keys: str) -> bytes:
    """Compile `keys` into a dconf database. This is the inverse of `dump_dconf_keys`, and needs no session bus."""
    with tempfile.TemporaryDirectory(prefix="rea-") as scratch:
        directory = Path(scratch)
        (directory / "keys").mkdir()
        (directory / "keys/seed").write_text(keys, encoding="utf-8")
        run_program(["dconf", "compile", f"{directory}/user", f"{directory}/keys"], build_base_environment())
        return (directory / "user").read_bytes()


def rewrite_home_file(path: str, data: bytes, host_rewriter: HostRewriter) -> bytes:
    """Rewrite `data` as `rewrite_file` does, including the content of a dconf database."""
    if path != DCONF_DATABASE:
        return rewrite_file(path, data, host_rewriter)
    if not any(alias.encode() in data for alias in host_rewriter.spellings):
        return data
    return dconf_database(host_rewriter(dump_dconf_keys(data)))


def seed_home(
    home: Path,
    files: Mapping[str, bytes],
    old_homes: Iterable[str | None] = (),
    stated: DeclaredLayout = EMPTY_DECLARED_LAYOUT,
    inner_home: str | None = None,
) -> None:
    """Write `files` under `home`, which the application sees as `inner_home` if that is given.

    The shipped seed's `/home/user`, and each of `old_homes`, becomes the path that the application sees.
    """
    host_rewriter = HostRewriter([SHIPPED_HOST, *map(Host, old_homes)], Host(inner_home or str(home)))
    files = {path: data for path, data in files.items() if not is_evidence_path(path)}
    home.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        if not is_home_path(path):
            raise ReaError(f"the seed's file {path!r} is not a path under the home")
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_bytes(rewrite_home_file(path, data, host_rewriter))
    stated.apply_to(home, files)


def follow_home(command: Sequence[str], old_homes: Iterable[str | None], new_home: str) -> list[str]:
    """Return `command` with each path in one of `old_homes` rewritten to `new_home`."""
    homes = sorted({home.rstrip("/") for home in old_homes if home} - {""}, key=len, reverse=True)
    return [*command[:1], *(_follow(argument, homes, new_home) for argument in command[1:])]


def parse_argument_path(argument: str) -> str:
    """Return `argument` interpreted as a path: its value, or the path of its file URL."""
    if match := ARGUMENT.fullmatch(argument):
        return unquote(match[3]) if match[2] else match[3]
    return argument.partition("=")[2] if argument.startswith("-") else argument


def _follow(argument: str, old_homes: Sequence[str], new_home: str) -> str:
    if match := ARGUMENT.fullmatch(argument):
        name, scheme, path = match.groups("")
        for home in old_homes:
            segments = path.split("/")
            depth = home.count("/") + 1
            start = "/".join(segments[:depth])
            if (unquote(start) if scheme else start) == home:
                return name + scheme + "/".join([quote(new_home) if scheme else new_home, *segments[depth:]])
    return argument
