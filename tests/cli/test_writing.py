"""Every file that we keep is replaced in one step or not at all."""

import os
import subprocess
import sys

import pytest

from pytest_rea.writing import write_whole

WRITE = "import pathlib, sys; from pytest_rea.writing import write_whole; write_whole(pathlib.Path(sys.argv[1]), {})"


def test_a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else(tmp_path):
    file = tmp_path / "task.json"
    file.write_text("old")
    small_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    code = small_disk + WRITE.format("'x' * 200")
    done = subprocess.run([sys.executable, "-B", "-c", code, file], capture_output=True, text=True)
    assert f"File too large: '{file}'" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("task.json", "old")]


def test_a_replaced_file_keeps_its_mode_and_a_reader_keeps_the_old_content(tmp_path):
    file = tmp_path / ("n" * 255)
    file.write_text("old")
    file.chmod(0o640)
    with file.open() as reader:
        write_whole(file, "né")
        assert reader.read() == "old"
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == ("né".encode(), 0o640)


@pytest.mark.parametrize("target_exists", [True, False])
def test_a_link_stays_and_its_target_gets_the_content(tmp_path, target_exists):
    if target_exists:
        (tmp_path / "target").write_text("a longer old text")
    (tmp_path / "link").symlink_to("target")
    write_whole(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "new"


def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_whole(tmp_path / "pipe", "page")
        assert reader.read() == "page"
    assert (tmp_path / "pipe").is_fifo()


def test_standard_output_that_leads_to_a_file_keeps_what_it_held(tmp_path):
    (tmp_path / "log").write_text("before ")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", WRITE.format("'page'"), "/dev/stdout"], stdout=log, check=True)
        log.write(" after")
    assert (tmp_path / "log").read_text() == "before page after"


@pytest.mark.parametrize("name", ["folder", "missing/file", "loop"])
def test_what_cannot_be_written_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match=f"{name}'$"):
        write_whole(tmp_path / name, "text")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder", "loop"]
