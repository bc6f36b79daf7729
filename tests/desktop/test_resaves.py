import gzip
import json
import shutil
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from pytest_rea.desktop.home_snapshots import read_home, write_home
from pytest_rea.desktop.recording.edit_detection import doubt_about, reads_as_end

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
TODO = "Documents/todo.txt"


def calibrate(*arguments):
    return CliRunner().invoke(main, ["calibrate", "--no-second-run", *map(str, arguments)], catch_exceptions=False)


def example(name, tmp_path):
    return shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns("resaved", "right", "wrong"))


@pytest.fixture
def bare(tmp_path):
    write_home(tmp_path / "bare/seed", {TODO: b"eggs\n", "Documents/other.txt": b"tea\n"})
    write_home(tmp_path / "bare/end", {TODO: b"eggs\nmilk\n", "Documents/other.txt": b"tea\n"})
    return tmp_path / "bare"


@pytest.mark.desktop
@pytest.mark.parametrize(
    ("name", "document", "way"),
    [
        ("abiword-change-time", "Documents/open-day.abw", "Save"),
        ("planner-insert-task", "Documents/garden.planner", "Save As"),
    ],
)
def test_the_recorded_application_saves_the_seed(desktop, require_programs, scratch, tmp_path, name, document, way):
    require_programs(name.partition("-")[0])
    capture = example(name, tmp_path)
    result = calibrate(capture)
    assert (result.exit_code, result.stderr) == (0, f"Saved {document} by {way}.\n")
    assert list(read_home(capture / "resaved")) == [document]
    scratch.assert_tidy()


@pytest.mark.desktop
def test_a_resave_shows_the_window_and_replaces_another_only_when_asked(desktop, require_programs, tmp_path):
    require_programs("gnumeric")
    capture = example("gnumeric-change-price", tmp_path)
    write_home(capture / "resaved", {"old": b""})
    assert "--replace" in calibrate(capture).stdout
    assert list(read_home(capture / "resaved")) == ["old"]

    [row] = json.loads(calibrate(capture, "--replace", "--format", "json").stdout)

    assert row["files"] == list(read_home(capture / "resaved")) == ["Documents/order.gnumeric"]
    seed, resaved = (gzip.decompress((capture / state / row["files"][0]).read_bytes()) for state in ("seed", "resaved"))
    assert seed.partition(b"<gnm:Geometry")[2][:30] != resaved.partition(b"<gnm:Geometry")[2][:30]


@pytest.mark.desktop
def test_typing_is_undone_and_files_are_spelled_for_the_captures_host(desktop, require_programs, tmp_path):
    require_programs("geany")
    capture = example("geany-template-author", tmp_path)
    manifest = json.loads((capture / "capture.json").read_text())
    (capture / "capture.json").write_text(json.dumps(manifest | {"documents": ["Documents/notes.py"]}))
    host = manifest["host"]
    text = f"# {host['home']}/notes on {host['hostname']} and {socket.gethostname()}\n"
    (capture / "seed/Documents/notes.py").write_text(text)

    assert "by typing and Undo" in calibrate(capture).stderr

    assert (capture / "resaved/Documents/notes.py").read_text() == text
    settings = (capture / "resaved/.config/geany/geany.conf").read_text()
    assert f"{host['home']}/Documents/notes.py" in settings
    assert "rea-" not in settings


@pytest.mark.desktop
def test_a_bare_capture_takes_a_command_which_is_given_the_edited_document(desktop, bare):
    assert calibrate(bare, "--", "mousepad").exit_code == 0
    assert read_home(bare / "resaved") == {TODO: b"eggs\n"}


@pytest.mark.desktop
@pytest.mark.parametrize(
    ("launch", "cause"),
    [
        (["sh", "-c", 'echo stray >> "$0"; exec mousepad "$0"', TODO], f"the text of {TODO} changed"),
        (["xmessage", "-file", TODO], "stopped at the dialog"),
        (["mousepad", "Documents/other.txt"], f"did not write {TODO}"),
    ],
)
def test_a_doubtful_resave_is_refused(desktop, bare, launch, cause):
    result = calibrate(bare, "--", *launch)
    assert result.exit_code == 1
    assert cause in result.stdout
    assert f"rea capture {bare} --as resaved -- {launch[0]}" in result.stdout
    assert sorted(path.name for path in bare.iterdir()) == ["end", "seed"]


@pytest.mark.desktop
def test_a_resave_by_hand_is_kept_only_without_an_edit(capture_command, tmp_path):
    capture = example("add-milk", tmp_path)
    edited = capture_command(capture, "--as", "resaved", "--replay", capture / "solution.json")
    assert edited.finish() == 1
    assert f"the text of {TODO} changed" in edited.messages
    assert not (capture / "resaved").exists()

    chords = [["x"], ["Backspace"], ["Control", "s"]]
    steps = [{"action": "key", "keys": keys} for keys in chords]
    (tmp_path / "steps.json").write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
    assert capture_command(capture, "--as", "resaved", "--replay", "steps.json").finish() == 0
    assert read_home(capture / "resaved") == {TODO: (capture / "seed" / TODO).read_bytes()}


def test_what_cannot_be_calibrated_is_explained(bare, tmp_path):
    result = calibrate(bare, tmp_path / "absent")
    assert result.exit_code == 2
    assert "give the application's command after --" in result.stderr
    assert "no such directory" in result.stderr
    assert "no-such-editor: not installed" in calibrate(bare, "--", "no-such-editor").stderr


@pytest.mark.parametrize(
    ("name", "seed", "saved", "doubt"),
    [
        ("a.txt", b"eggs 3", b"eggs 3\r\n", None),
        ("a.txt", b"eggs 3", b"eggs 31", "the text of a.txt changed"),
        ("a.xml", b'<a at="9h"><b>eggs</b></a>', b'<a at="10h" by="me"><b>eggs</b></a>', None),
        ("a.xml", b"<a><b>eggs and tea</b></a>", b"<a><b/></a>", "a.xml lost 3 of its 5 words, such as 'and'"),
        ("a.xml", b"<a><b>eggs</b></a>", b"eggs", "a.xml was saved in another format"),
        ("a.bin", b"\0\1", b"", "a.bin was saved in another format"),
    ],
)
def test_a_save_must_keep_the_format_and_the_words(name, seed, saved, doubt):
    assert doubt_about(name, seed, saved, may_lose=0.1) == doubt


def test_a_save_that_repeats_the_edit_is_noticed():
    assert reads_as_end("a.json", b"[1]", b"[ 2 ]", b"[2]")
    assert not reads_as_end("a.json", b"[1]", b"[ 1 ]", b"[2]")


def test_a_home_that_cannot_be_written_leaves_the_old_one(tmp_path):
    write_home(tmp_path / "home", {"a": b"old"})
    with pytest.raises(FileExistsError):
        write_home(tmp_path / "home", {"a": b"", "a/b": b""}, replace=True)
    assert read_home(tmp_path) == {"home/a": b"old"}
