"""A file that belongs in the seed either ships or is listed as unseeded."""

import json

import pytest

from pytest_rea.bundles.export import export
from pytest_rea.bundles.seeds import gather_seed
from pytest_rea.captures.withheld_files import WithheldFiles
from pytest_rea.desktop.server.app import read_app
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import open_case
from tests.captures.support import (
    MILK,
    REA_CAPTURE,
    TODO,
    copy_rea_capture,
    load_with_files,
    manifest,
    write_case,
    write_files,
)

SAMPLE_FILES = {".config/Mousepad/settings.conf", "Documents/old-list.txt", TODO}


def load_with_aliases(directory, files, state=(), selected=(), change=lambda result: None):
    """The sample with more `files`, and with (typed, physical) pairs as state directories and selected paths."""

    def add_aliases(result):
        for typed, physical in state:
            result["application"]["state_directories"].append({"path": typed})
            result["state"]["state_directories"].append(physical)
        result["state"]["selected_paths"] += [{"path": typed, "physical": physical} for typed, physical in selected]
        result["state"]["content_roots"] += [physical for _, physical in (*state, *selected)]
        change(result)

    return load_with_files(directory, {path: path.encode() for path in files}, add_aliases)


def get_added_files(capture):
    seed = gather_seed(capture, WithheldFiles(capture, (), (), ()))
    assert seed.files.keys() >= SAMPLE_FILES
    return sorted(seed.files.keys() - SAMPLE_FILES), seed.unseeded


@pytest.mark.parametrize("kind", ["state", "selected"])
@pytest.mark.parametrize(
    ("typed", "physical", "expected"),
    [
        ("/home/ada/.notes", "/mnt/notes", ".notes/a"),
        ("/home/ada/.notes", "/home/ada/dotfiles/notes", ".notes/a"),
        ("/link/to/notes", "/home/ada/.notes", ".notes/a"),
        ("/home/ada/.notes/", "/mnt/notes/", ".notes/a"),
        ("//home//ada/./.notes//", "/mnt/notes", ".notes/a"),
        ("/home/ada/link/../.notes", "/home/ada/real/.notes", "real/.notes/a"),
        ("/home/ada/Documents/../.notes", "/mnt/notes", ".notes/a"),
        ("/home/ada/../ada/.notes", "/home/ada/.notes", ".notes/a"),
        (".notes", "/home/ada/.notes", ".notes/a"),
    ],
)
def test_a_file_under_an_alias_ships(tmp_path, kind, typed, physical, expected):
    capture = load_with_aliases(tmp_path, [f"{physical}/a"], **{kind: [(typed, physical)]})
    assert get_added_files(capture) == ([expected], {})


@pytest.mark.parametrize(
    ("home", "typed_home", "physical_home"),
    [
        ("/data/ada", "/home/ada", "/data/ada"),
        ("/home/ada", "/home/ada", "/data/ada"),
        ("/home//ada/", "/home/ada", "/home/ada"),
    ],
)
def test_a_home_behind_a_link(tmp_path, home, typed_home, physical_home):
    text = (REA_CAPTURE / "capture.json").read_text().replace("/home/ada", physical_home)

    def respell(result):
        result.update(json.loads(text)["normalized_result"])
        result["host"]["home"] = home
        result["application"]["argv"][1] = f"{typed_home}/{TODO}"
        for entry in (*result["application"]["state_directories"], *result["state"]["selected_paths"]):
            entry["path"] = entry["path"].replace(physical_home, typed_home)

    case = open_case(copy_rea_capture(tmp_path / "capture", respell))
    result = export(case, tmp_path / "bundle")
    assert (set(result.seed_files), result.unseeded_files) == (SAMPLE_FILES, [])
    assert read_app(tmp_path / "bundle/envs/mousepad").command == ["mousepad", f"/home/user/{TODO}"]


def test_the_innermost_state_directory_names_and_owns_a_file(tmp_path):
    state = [("/home/ada/.vendor", "/mnt/vendor"), ("/home/ada/.config/notes", "/mnt/vendor/notes")]
    state += [("/home/ada/.suite", "/home/ada/.suite"), ("/home/ada/.suite/app", "/home/ada/.suite/app")]
    capture = load_with_aliases(tmp_path, ["/mnt/vendor/a", "/mnt/vendor/notes/b", "/home/ada/.suite/app/c/d"], state)
    assert get_added_files(capture) == ([".config/notes/b", ".suite/app/c/d", ".vendor/a"], {})
    assert ".suite/app" in capture.owned_paths


@pytest.mark.parametrize(("name", "is_owned"), [(".treeline-3.1", True), (".TreeLine_3", True), (".treeline-x", False)])
def test_a_state_directory_may_have_a_version(tmp_path, name, is_owned):
    capture = load_with_aliases(tmp_path, [f"/home/ada/{name}/a/b"], [("/home/ada/.treeline", "/home/ada/.treeline")])
    assert (name in capture.owned_paths) == is_owned


def test_the_log_of_a_linked_database_ships_with_it(tmp_path):
    capture = load_with_aliases(tmp_path, ["/mnt/x.db", "/mnt/x.db-wal"], selected=[("/home/ada/a.db", "/mnt/x.db")])
    assert get_added_files(capture) == (["a.db", "a.db-wal"], {})


def test_a_file_outside_the_home_is_unseeded(tmp_path):
    def add_title(result):
        result["session"]["windows"][0]["titles"].append("plan.txt - Mousepad")

    files = ["/srv/notes/a", "/srv/plan.txt", "/srv/other"]
    capture = load_with_aliases(tmp_path, files, [("/srv/notes", "/srv/notes")], change=add_title)
    assert get_added_files(capture) == ([], dict.fromkeys(files[:2], "it is outside the home"))


def test_a_file_whose_home_path_is_taken_is_unseeded(tmp_path):
    capture = load_with_aliases(tmp_path, ["/home/ada/.notes/a", "/mnt/notes/a"], [("/home/ada/.notes", "/mnt/notes")])
    files, unseeded = get_added_files(capture)
    assert (files, list(unseeded)) == ([".notes/a"], ["/mnt/notes/a"])


def test_a_second_name_of_a_directory_is_unseeded(tmp_path):
    aliases = {"state": [("/home/ada/.notes", "/mnt/notes")], "selected": [("/home/ada/Notes", "/mnt/notes")]}
    files, unseeded = get_added_files(load_with_aliases(tmp_path, ["/mnt/notes/a"], **aliases))
    assert (files, list(unseeded)) == ([".notes/a"], ["Notes"])


def test_omitted_files_and_links_are_unseeded(tmp_path):
    def add_entries(result):
        omitted = ["Documents/film.mkv", ".local/share/mousepad/large", ".cache/mousepad/large"]
        result["state"]["omitted_content"] = [{"path": f"/home/ada/{path}", "reason": "too_large"} for path in omitted]
        links = ["Documents/link", ".config/Mousepad/SingletonLock", "Other/link"]
        result["state"]["baseline_non_files"] = [{"path": f"/home/ada/{path}", "type": "symlink"} for path in links]

    load_with_aliases(tmp_path / "capture", [], change=add_entries)
    case = open_case(tmp_path / "capture")
    result = export(case, tmp_path / "bundle")
    assert sorted(result.unseeded_files) == [".local/share/mousepad/large", "Documents/film.mkv", "Documents/link"]
    assert "Documents/film.mkv is not in the seed: the capture did not keep its bytes (too_large)" in result.limitations
    assert "too_large" in case.end["Documents/film.mkv"]["error"]


def test_links_in_a_plain_seed_ship_or_are_unseeded(tmp_path):
    application = {"package": "mousepad", "command": ["mousepad"], "window_class": "Mousepad"}
    capture = write_case(tmp_path / "capture", files={"capture.json": manifest(application=application)})
    write_files(tmp_path, {"outside/a": ""})
    targets = {"file": TODO, "inner": "Documents", "outer": tmp_path / "outside", "outer-file": tmp_path / "outside/a"}
    for checkpoint in ("seed", "end"):
        for name, target in (targets | {"dangling": "gone"}).items():
            (capture / checkpoint / name).symlink_to(target)
    result = export(open_case(capture), tmp_path / "bundle")
    assert result.seed_files == [TODO, "file"]
    assert sorted(result.unseeded_files) == ["dangling", "inner", "outer", "outer-file"]

    fields = manifest(application=application, documents=["inner/todo.txt"])
    write_case(capture, MILK | {"file": "inner/todo.txt"}, files={"capture.json": fields})
    with pytest.raises(Refused, match="inner cannot be shipped: it is a symbolic link"):
        export(open_case(capture), tmp_path / "refused")
