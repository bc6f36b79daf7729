import gzip
import os
import threading
from pathlib import Path

import pytest

from pytest_rea.desktop import home_snapshots
from pytest_rea.desktop.recording.initial_state import start_from_directory
from pytest_rea.desktop.recording.packages import get_program
from pytest_rea.desktop.recording.role_detection import find_documents, find_state_paths, is_named_in
from pytest_rea.desktop.seeding import follow_home, seed_home
from pytest_rea.errors import ReaError


@pytest.mark.parametrize(
    ("argument", "followed"),
    [
        ("/home/ada/a b.txt", "/new home/a b.txt"),
        ("/home/ada", "/new home"),
        ("--profile=/home/ada/.p", "--profile=/new home/.p"),
        ("DATA_DIR=/home/ada/data", "DATA_DIR=/new home/data"),
        ("file:///home/ada/a%20b.txt", "file:///new%20home/a%20b.txt"),
        ("file:/home/%61da/a", "file:/new%20home/a"),
        ("-env:UserInstallation=file:///home/ada/p", "-env:UserInstallation=file:///new%20home/p"),
        *(
            (same, same)
            for same in (
                "",
                "--profile=",
                "-I/home/ada",
                "/home/adam/a",
                "/srv/home/ada",
                "see /home/ada",
                "Documents/a",
            )
        ),
    ],
)
def test_arguments_follow_the_home_and_the_program_does_not(argument, followed):
    assert follow_home(["/home/ada/app", argument], ["/home/ada/", None], "/new home") == ["/home/ada/app", followed]


def test_a_seed_names_its_new_home(tmp_path):
    files = {"a/recent": b"/home/user/a /home/ada/b user@localhost", "b.gz": gzip.compress(b"file:///home/user/c")}
    seed_home(tmp_path, files, ["/home/ada"])
    assert (tmp_path / "a/recent").read_text() == f"{tmp_path}/a {tmp_path}/b user@localhost"
    assert gzip.decompress((tmp_path / "b.gz").read_bytes()).decode() == f"file://{tmp_path}/c"


def test_a_seed_stays_in_its_home(tmp_path):
    for path in ("../outside", f"{tmp_path}/outside"):
        with pytest.raises(ReaError, match="not a path under the home"):
            seed_home(tmp_path / "home", {path: b""})
    assert not (tmp_path / "outside").exists()


def test_a_home_is_read_without_caches_links_or_pipes(tmp_path):
    kept = ["Documents/cache/plan.txt", ".config/app/cache", ".config/app/geocache/log", ".config/app/settings"]
    caches = [".cache/a", ".config/app/GPUCache/a", ".config/app/Code Cache/a", ".app/cache/a", ".app/shader_cache/a"]
    seed_home(tmp_path, dict.fromkeys(kept + caches, b"x"))
    (tmp_path / "link").symlink_to(tmp_path / "Documents")
    os.mkfifo(tmp_path / "pipe")
    assert home_snapshots.read_home(tmp_path) == dict.fromkeys(kept, b"x")


def test_a_huge_home_is_refused_unread(tmp_path):
    with (tmp_path / "film").open("wb") as film:
        film.truncate(home_snapshots.MAX_BYTES + 1)
    with pytest.raises(ReaError, match="at most 20,000 files and 512 MiB"):
        home_snapshots.read_home(tmp_path)


def test_a_snapshot_waits_for_a_late_save(tmp_path):
    (tmp_path / "a").write_text("half")
    threading.Timer(0.1, (tmp_path / "a").write_text, ["whole"]).start()
    assert home_snapshots.settled_snapshot(tmp_path, 1) == ({"a": b"whole"}, True)


def test_a_snapshot_says_when_it_gave_up(tmp_path):
    (tmp_path / "a").write_text("half")
    assert home_snapshots.settled_snapshot(tmp_path, 5, limit_seconds=0.2) == ({"a": b"half"}, False)


@pytest.mark.parametrize(
    ("title", "path", "named"),
    [
        ("*todo.txt - Editor", "Documents/todo.txt", True),
        ("Editor - [/h/Documents/plan]", "Documents/plan", True),
        ("~/a - Editor", "a", True),
        ("a - Editor", "a", False),
        ("my-todo.txt", "todo.txt", False),
        ("todo.txt~", "todo.txt", False),
        ("notes.py - /srv/plan - Editor", "plan", False),
        ("plan/a.txt", "plan", False),
    ],
)
def test_a_title_names_a_file_only_whole(title, path, named):
    assert is_named_in(title, path, "/h") is named


def test_documents_come_from_titles_arguments_and_what_the_work_wrote():
    changed = {"Notes/page.txt", "Notes/page.txt~", "Notes/.index", "new/copy.txt", "export.pdf"}
    known = changed | {"Notes/other.txt", "a b.txt", "c.txt", "d.txt", "old/copy.txt"}
    command = ["app", "Notes/", "file:///h/a%20b.txt", "--open=./c.txt", "/h/d.txt"]
    found = find_documents(known, changed, command, ["copy.txt - App"], "/h")
    assert found == {"Notes/page.txt", "a b.txt", "c.txt", "d.txt", "new/copy.txt", "export.pdf"}


def test_state_paths_are_the_hidden_places_that_only_the_application_uses():
    own = [".config/app/a/b", ".config/apprc", ".local/share/app/db", ".app-3/rc"]
    others = [".config/apprc.lock", ".config/dconf/user", ".local/share/recently-used.xbel", ".plan", "Documents/.a"]
    found = find_state_paths(own + others, {".plan"}, [*own, *others, ".config/apprc"])
    assert found == [".app-3", ".config/app", ".config/apprc", ".local/share/app"]


def test_env_is_not_taken_for_the_application():
    assert get_program(["env", "LANG=C", "gnumeric", "a.gnumeric"]) == "gnumeric"


@pytest.mark.parametrize(
    ("typed", "given"),
    [
        ("mine/Documents/a.txt", "Documents/a.txt"),
        ("./mine/Documents/", "Documents"),
        ("--open=mine/Documents/a.txt", "--open=Documents/a.txt"),
        ("Documents/a.txt", "Documents/a.txt"),
        ("mine", "mine"),
    ],
)
def test_a_path_that_the_shell_completed_leads_to_the_copy(tmp_path, monkeypatch, typed, given):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine/Documents").mkdir(parents=True)
    (tmp_path / "mine/Documents/a.txt").write_text("eggs\n")
    assert start_from_directory(["editor", typed], Path("mine"), print).command == ["editor", given]
