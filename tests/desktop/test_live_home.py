import os

import pytest

from pytest_rea import FolderFiles, Host
from pytest_rea.desktop.home_copies import copy_home
from pytest_rea.views.files import NotAFile
from pytest_rea.views.limits import FILE_BYTES, Unreadable
from tests.bundles.support import write_files
from tests.desktop.homes import open_live_home

INNER_HOME = "/home/ada"


@pytest.fixture
def home(tmp_path):
    write_files(tmp_path / "end", {"todo.txt": "the answer"})
    return write_files(tmp_path / "home", {"Documents/todo.txt": "own"})


@pytest.fixture
def files(home):
    with open_live_home(home, INNER_HOME) as files:
        yield files


@pytest.fixture
def save_copy(files, tmp_path):
    def save():
        copy_home(files, Host(INNER_HOME, "ada", "studio-7"), tmp_path / "saved")
        return FolderFiles(tmp_path / "saved")

    return save


@pytest.mark.parametrize("target", ["todo.txt", "../Documents/todo.txt", "/home/ada/Documents/todo.txt"])
def test_a_link_inside_the_home_is_followed(home, files, save_copy, target):
    (home / "Documents/link").symlink_to(target)
    assert files.read("Documents/link") == save_copy().read("Documents/link") == b"own"


@pytest.mark.parametrize(
    "target", ["../end/todo.txt", "ROOT/end/todo.txt", "ROOT/saved/Documents/todo.txt", "/", "link"]
)
def test_no_other_link_is_followed(home, files, save_copy, target):
    (home / "link").symlink_to(target.replace("ROOT", str(home.parent)))
    for reader in files, save_copy():
        assert "link" in reader.paths()
        with pytest.raises(NotAFile):
            reader.read("link")


def test_a_directory_that_becomes_a_link_during_the_read_is_not_followed(home, files, monkeypatch):
    resolve = files.resolve

    def resolve_and_swap(path):
        names = resolve(path)
        (home / "Documents").rename(home / "old")
        (home / "Documents").symlink_to("../end")
        return names

    monkeypatch.setattr(files, "resolve", resolve_and_swap)
    assert files.read("Documents/todo.txt") is None


def test_a_pipe_and_a_huge_file_are_refused_without_being_read(home, files, save_copy):
    os.mkfifo(home / "pipe")
    (home / "huge").touch()
    os.truncate(home / "huge", 1 << 40)
    for reader in files, save_copy():
        for path in "pipe", "huge":
            with pytest.raises(Unreadable):
                reader.read(path)


def test_many_sparse_files_do_not_expand_without_limit(home, files):
    for index in range(5):
        (home / str(index)).touch()
        os.truncate(home / str(index), FILE_BYTES)
    assert [len(files.read(str(index))) for index in range(4)] == [FILE_BYTES] * 4
    with pytest.raises(Unreadable, match="sparse and linked files exceed the limit of 256 MiB"):
        files.read("4")


def test_a_tree_that_is_too_deep_is_listed_as_unreadable(home, files, save_copy):
    write_files(home, {"d/" * 150 + "file": ""})
    deepest = "/".join("d" * 101)
    assert files.paths() == ["Documents/todo.txt", deepest]
    for reader in files, save_copy():
        with pytest.raises(NotAFile):
            reader.read(deepest)
