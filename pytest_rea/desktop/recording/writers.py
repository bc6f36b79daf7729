"""Writes what is recorded: a plain capture, one checkpoint at a time, or one attempt in an existing capture."""

import itertools
import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_rea.captures.browser_profiles import TABS_FILE, list_browser_files, remove_profile_internals
from pytest_rea.captures.capture import Capture
from pytest_rea.captures.discovery import (
    ATTEMPT_LABELS,
    CAPTURE_FILE,
    DATA_DIRECTORIES,
    DEFAULT_CHECKPOINTS,
    PLAIN_FORMAT,
)
from pytest_rea.captures.load import load_capture
from pytest_rea.captures.roles import DCONF_DATABASE, SHARED_DIRECTORIES, is_lock, is_under, outermost
from pytest_rea.desktop.home_snapshots import layout_around, read_home, write_home
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.recording import packages, role_detection
from pytest_rea.desktop.recording.initial_state import start_from_capture
from pytest_rea.desktop.recording.service_files import SERVICES_DIRECTORY, store_services
from pytest_rea.desktop.recording.session_fields import SessionFields
from pytest_rea.desktop.recording.settings_filter import select_settings_paths, select_settings_to_revert
from pytest_rea.desktop.seeding import follow_home, rewrite_home_file
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.x11.windows import main_window
from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.writing import is_vacant, write_whole

# No dots, so that a checkpoint is never named like a file of the capture.
DIRECTORY_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,62}", re.ASCII)
DIRECTORY_NAME_RULE = "up to 63 letters, digits, hyphens and underscores"


def rewrite_files(files: Mapping[str, bytes], host_rewriter: HostRewriter) -> dict[str, bytes]:
    return {path: rewrite_home_file(path, data, host_rewriter) for path, data in files.items()}


def without_locks(files: Mapping[str, bytes], own: Collection[str], state_paths: Sequence[str]) -> dict[str, bytes]:
    """Return `files` without lock files. The author's files, `own`, are kept regardless of their names."""
    directories = {*SHARED_DIRECTORIES, *state_paths}
    return {path: data for path, data in files.items() if path in own or not is_lock(path, files, directories)}


def require_free(directory: Path, advice: str) -> None:
    if not is_vacant(directory):
        raise ReaError(f"{directory} already exists, and is never overwritten. {advice}")


def find_differing_paths(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> set[str]:
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}


def find_layout_changes(before: Layout, after: Layout) -> set[str]:
    """Return the directories that were added or removed, and the files whose mode changed."""
    directories = set(before.folders) ^ set(after.folders)
    changed = [path for path, mode in after.get_file_modes().items() if before.modes.get(path, mode) != mode]
    return {*outermost(directories), *changed}


def write_manifest(directory: Path, manifest: Mapping[str, Any]) -> None:
    write_whole(directory / CAPTURE_FILE, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")


class CaptureWriter:
    """After each checkpoint the directory is a whole capture, so whatever happens next loses none."""

    def __init__(
        self,
        directory: Path,
        start: Launch,
        session: Session,
        alias: Host | None,
        documents: Sequence[str],
        state_paths: Sequence[str],
        session_fields: SessionFields,
    ) -> None:
        self.directory = directory
        self.session_fields = session_fields
        start = session_fields.adopt_setup_outputs(start, session)
        self.start = start
        self.home = session.inner_home
        self.outer_home = session.home
        actual = session.host
        self.host = alias or actual
        self.host_rewriter = HostRewriter([actual] if alias else [], self.host)
        self.command = follow_home(start.command, [SHIPPED_HOST.home, *start.old_homes], self.home)
        self.application = self._describe(session) if start.has_application else {}
        self.given_documents, self.given_state_paths = documents, state_paths
        self.titles: set[str] = set()
        self.checkpoints: list[str] = []
        self.empty_checkpoints: list[str] = []
        self.layouts: dict[str, Layout] = {}
        self.known: set[str] = set()
        self.changed: set[str] = set()
        self.written_at_launch: set[str] = set()
        self.given_files = {*start.files, *documents, *state_paths}
        self.latest: Mapping[str, bytes] = start.files
        self.write_delays: dict[str, float] = {}

    def _describe(self, session: Session) -> dict[str, Any]:
        program = packages.get_program(self.command)
        window = main_window(session)
        entry = packages.find_menu_entry(program, window)
        package = packages.find_package(program, window)
        window_class = window.window_class if window else None
        return {
            "title": entry.name if entry else window_class or Path(program).name,
            "package": package,
            "version": packages.read_package_version(package) if package else None,
            "command": follow_home(self.command, [self.home], self.host.home or self.home),
            "window_class": window_class,
            "window_title": self.host_rewriter(window.title) if window else None,
        }

    def find_name_problem(self, name: str) -> str | None:
        if not DIRECTORY_NAME.fullmatch(name):
            return f"A checkpoint's name is {DIRECTORY_NAME_RULE}."
        if name.lower() in {*DATA_DIRECTORIES, SERVICES_DIRECTORY, "interrupted"}:
            return f"The name {name} is reserved. To record the end, type stop."
        if name.lower() in map(str.lower, self.checkpoints):
            return f"There is a checkpoint named {name} already."
        return None

    def select_files_to_keep(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        files = remove_profile_internals(files, self.given_files)
        named = role_detection.find_documents(files, (), self.command, self.titles, self.home)
        return without_locks(files, self.given_files | named, role_detection.find_state_paths(files, named, files))

    def add(self, name: str, files: Mapping[str, bytes]) -> None:
        self.layouts[name] = layout_around(self.outer_home, files, self.start.stated.empty_folders)
        write_home(
            self.directory / name, rewrite_files(files, self.host_rewriter), DeclaredLayout.of(self.layouts[name])
        )
        (self.changed if self.checkpoints else self.written_at_launch).update(find_differing_paths(self.latest, files))
        self.known.update(files)
        self.latest = files
        self.checkpoints.append(name)
        if not files:
            self.empty_checkpoints.append(name)
        write_manifest(self.directory, self.build_manifest())

    def trim_settings(self, first_dialogs: set[str]) -> None:
        """Take back what the launch wrote, as far as the task can do without it."""
        documents = self.build_manifest()["documents"]
        # A draft compares a browser's files with the seed's.
        written = select_settings_paths(self.written_at_launch, documents) - set(list_browser_files(self.known))
        if not written:
            return
        if (
            (self.changed | self.list_layout_changes()) & set(documents)
            and not first_dialogs
            and not self.given_state_paths
        ):
            # The task is about documents, and the author's own files gave a start without dialogs.
            self.take_back(written)
            return
        untouched = written - self.changed - self.given_files
        untouched = {path for path in untouched if not is_under(path, self.given_state_paths)}
        start = start_from_capture(load_capture(self.directory), (), print, self.start.sandbox)
        self.take_back(select_settings_to_revert(start, written, untouched, first_dialogs))

    def take_back(self, paths: set[str]) -> None:
        """Revert `paths` to the author's version, or remove them, in each checkpoint with the launch's version."""
        given = {path: self.start.as_seeded(path, self.home) for path in paths & set(self.start.files)}
        given = rewrite_files(given, self.host_rewriter)
        seed = read_home(self.directory / self.checkpoints[0])
        for name in self.checkpoints if paths else ():
            files = read_home(self.directory / name)
            as_launched = {path for path in paths if files.get(path) == seed.get(path)}
            files = {path: data for path, data in files.items() if path not in as_launched}
            files |= {path: data for path, data in given.items() if path in as_launched}
            write_home(self.directory / name, files, DeclaredLayout.of(self.layouts[name]), replace=True)
        self.empty_checkpoints = [name for name in self.checkpoints if not read_home(self.directory / name)]
        write_manifest(self.directory, self.build_manifest())

    def list_layout_changes(self) -> set[str]:
        paths = {path for pair in itertools.pairwise(self.layouts.values()) for path in find_layout_changes(*pair)}
        return {
            path
            for path in paths
            if role_detection.is_visible(path) and not role_detection.is_by_product(path, self.known)
        }

    def build_manifest(self) -> dict[str, Any]:
        # What the launch made is the application's own, such as a log, unless the command names its directory.
        named = role_detection.named_paths(self.command, self.home)
        own = {path for path in self.written_at_launch - self.given_files if not is_under(path, named)}
        worked_on = self.changed if "." in named else self.changed - own
        found = role_detection.find_documents(self.known, worked_on, self.command, self.titles, self.home)
        # A directory that came with files is known by them.
        found |= {path for path in self.list_layout_changes() if not any(is_under(file, [path]) for file in found)}
        documents = {path for path in found if not is_under(path, self.given_state_paths)} | {*self.given_documents}
        written = (self.written_at_launch | self.changed) & self.known
        state_paths = role_detection.find_state_paths(written, documents, self.known)
        if DCONF_DATABASE in self.changed and not self.changed & documents:
            # The desktop shares it, so it is the task's only where no document holds the edit.
            state_paths.append(DCONF_DATABASE)
        manifest = {
            "format": PLAIN_FORMAT,
            "application": self.application,
            "host": self.host._asdict(),
            **self.session_fields.build_fields(self.start, self.application.get("package"), self.host),
            "documents": sorted(documents),
            "state_paths": outermost([*state_paths, *self.given_state_paths]),
        }
        if services := store_services(self.start, self.directory):
            manifest["services"] = services
        listed = [*manifest["documents"], *manifest["state_paths"], TABS_FILE]
        if write_delays := {path: delay for path, delay in self.write_delays.items() if is_under(path, listed)}:
            manifest["write_delays"] = write_delays
        if not self.application:
            del manifest["application"]
        if tuple(self.checkpoints) != DEFAULT_CHECKPOINTS:
            manifest["checkpoints"] = self.checkpoints
        if self.empty_checkpoints:
            manifest["empty_checkpoints"] = self.empty_checkpoints
        layouts = {name: DeclaredLayout.of(layout).as_json() for name, layout in self.layouts.items()}
        if any(layouts.values()) or self.has_lost_directory():
            manifest["layouts"] = layouts
        return manifest

    def has_lost_directory(self) -> bool:
        """Return whether a checkpoint lacks a directory of the previous one. The end must then declare its layout."""
        return any(set(old.folders) - set(new.folders) for old, new in itertools.pairwise(self.layouts.values()))

    def notes(self) -> list[str]:
        """Return the warnings that the author should read before drafting."""
        manifest = self.build_manifest()
        listed = [*manifest["documents"], *manifest["state_paths"]]
        notes = [
            f"{path} changed, but the application also writes it as it starts. If the task is about it, add it to "
            f'"documents" in {CAPTURE_FILE}.'
            for path in sorted(self.changed)
            if role_detection.is_visible(path)
            and not is_under(path, listed)
            and not role_detection.is_by_product(path, self.known)
        ][:5]
        if not notes and not any(
            is_under(path, [*listed, RESPONSE_FILE]) for path in self.changed | self.list_layout_changes()
        ):
            notes.append("No document or settings file changed. Was the edit saved?")
        return notes + [
            f"No checkpoint holds {given}."
            for given in (*self.given_documents, *self.given_state_paths)
            if not any(is_under(path, [given]) for path in self.known)
        ]


def get_attempt_directory(capture: Capture, attempt: str) -> Path:
    label, _, name = attempt.partition("/")
    if label not in ATTEMPT_LABELS or not DIRECTORY_NAME.fullmatch(name):
        raise ReaError(
            f"--as takes resaved, right/NAME or wrong/NAME, where NAME is {DIRECTORY_NAME_RULE}; got {attempt!r}"
        )
    require_free(capture.directory / attempt, "Choose another name, or remove it first")
    return capture.directory / attempt


def write_attempt(
    directory: Path, capture: Capture, session: Session, at_start: Mapping[str, bytes], files: Mapping[str, bytes]
) -> None:
    """Write `files` to `directory`, with the session's home path rewritten to the capture's."""
    documents = [path for path, role in capture.roles.items() if role == "document"]
    files = remove_profile_internals(files, capture.roles)
    untouched = [path for path in files if path not in capture.roles and at_start.get(path) == files[path]]
    needless = select_settings_paths(untouched, documents)
    kept = without_locks(files, {*documents, *capture.shipped_seed.paths()}, capture.owned_paths)
    kept = {path: data for path, data in kept.items() if path not in needless}
    host_rewriter = HostRewriter([Host(session.inner_home)], Host(capture.host.home or SHIPPED_HOST.home))
    stated = DeclaredLayout.of(layout_around(session.home, kept))
    write_layout(capture, directory.relative_to(capture.directory).as_posix(), stated)
    write_home(directory, rewrite_files(kept, host_rewriter), stated)


def write_layout(capture: Capture, attempt: str, stated: DeclaredLayout) -> None:
    """Store the layout of `attempt` in capture.json. Only a plain capture supports this."""
    file = capture.directory / CAPTURE_FILE
    if (stated.as_json() or attempt in capture.recording.stated) and file.is_file():
        manifest = json.loads(file.read_bytes())
        if manifest.get("format") == PLAIN_FORMAT:
            manifest.setdefault("layouts", {})[attempt] = stated.as_json()
            if not stated.as_json():
                del manifest["layouts"][attempt]
            write_manifest(capture.directory, manifest)
