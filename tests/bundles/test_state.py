import base64
import io
import sqlite3
from contextlib import closing

import pytest
from PIL import Image, ImageDraw, ImageSequence

from pytest_rea.desktop.server.recording import ScreenRecording
from pytest_rea.desktop.server.state import DATA_OBJECTS, OwnedState
from pytest_rea.errors import ReaError
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import write_files


@pytest.fixture
def home(tmp_path):
    return write_files(tmp_path, {"Documents/a.csv": "x,1\n", "Documents-old/b.txt": "b", ".ssh/key": "k"})


def test_serves_owned_files_with_their_bytes_and_readings(home):
    file, data = OwnedState(["Documents"], "whole").parts(FolderFiles(home))
    assert (file["metadata"][DATA_OBJECTS]["path"], base64.b64decode(file["file"]["bytes"])) == (
        "Documents/a.csv",
        b"x,1\n",
    )
    assert list(data["data"]["state"]) == list(data["data"]["digests"]) == ["Documents/a.csv"]
    assert list(data["data"]["state"]["Documents/a.csv"]["readings"]) == ["spreadsheet/3"]


@pytest.mark.parametrize(
    "wanted",
    [{".ssh/key": []}, {"Documents/../.ssh/key": []}, {"Documents-old/b.txt": []}, {"Documents/a.csv": ["x"]}, ["a"]],
)
def test_refuses_what_it_does_not_own_or_understand(home, wanted):
    with pytest.raises(ReaError):
        OwnedState(["Documents"], "whole").parts(FolderFiles(home), wanted)


def test_a_view_is_reused_until_the_file_or_its_log_changes(tmp_path):
    state = OwnedState(["notes.db"], "whole")

    def served():
        (part,) = state.parts(FolderFiles(tmp_path), {"notes.db": []})
        return part["data"]["state"]["notes.db"], part["data"]["digests"]

    with closing(sqlite3.connect(tmp_path / "notes.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode=wal; create table notes (text)")
        before, digests = served()
        assert served()[0] is before
        database.execute("insert into notes values ('milk')")
        after, later_digests = served()
    assert after["sha256"] == before["sha256"]
    assert after["view"]["tables"]["notes"]["rows"] == [["milk"]]
    assert later_digests != digests


def test_the_recording_plays_back_each_change_exactly():
    screens = [Image.new("RGB", (64, 40), "white")]
    for box, colour in [((3, 5, 10, 9), "red"), ((33, 21, 63, 39), "blue")]:
        screens.append(screens[-1].copy())
        ImageDraw.Draw(screens[-1]).rectangle(box, colour)
    shown = iter([screens[0], screens[0], screens[1], screens[1], screens[2]])
    recording = ScreenRecording(lambda: next(shown))
    for _ in range(4):
        recording.take_frame()
    played = ImageSequence.Iterator(Image.open(io.BytesIO(recording.webp())))
    assert [frame.convert("RGB").tobytes() for frame in played] == [screen.tobytes() for screen in screens]
