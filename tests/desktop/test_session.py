import socket
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.playback import play
from pytest_rea.desktop.processes.process_group import ProcessGroup, wait_for
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.seeding import dconf_database, dump_dconf_keys
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Step

pytestmark = pytest.mark.desktop
SAVE = Step("key", {"keys": ["Control", "s"]})


def read_saved_text(session, *steps):
    play(session, [*steps, SAVE])
    wait_for(lambda: (session.home / "a.txt").read_text(), 30)
    return (session.home / "a.txt").read_text()


def test_text_is_typed_as_text(display):
    text = "--help $(id) `id` %1 \\n 'a' \"b\"\n\tÉcole Fjörd € 中村 🙂\n" + "".join(map(chr, range(32, 127)))
    keys = [Step("key", {"keys": [key]}) for key in ("+", "9", " ", "Z", "ß", "enter")]
    with Session(Launch(["mousepad", "a.txt"], {"a.txt": b""}), display) as session:
        assert read_saved_text(session, Step("type", {"text": text}), *keys) == text + "+9 Zß\n"


def test_the_application_sees_the_dconf_keys_of_its_seed(display):
    keys = "[org/xfce/mousepad/preferences/view]\ninsert-spaces=true\ntab-width=uint32 3\n\n[a]\nb='/home/ada/c'\n"
    files = {"a.txt": b"", ".config/dconf/user": dconf_database(keys)}
    with Session(Launch(["mousepad", "/home/ada/a.txt"], files, old_homes=["/home/ada"]), display) as session:
        assert read_saved_text(session, Step("type", {"text": "\tx"})) == "   x"
        assert f"b='{session.home}/c'" in dump_dconf_keys((session.home / ".config/dconf/user").read_bytes())


def test_a_launcher_and_its_daemons_are_followed_and_ended(desktop, scratch, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "not for applications")
    with Session(Launch(["sh", "-c", "setsid sleep 600 & setsid mousepad &"], window_class="Mousepad")) as session:
        assert session.is_alive()
        assert "MODEL_API_KEY" not in scratch.process("sleep").environ()
        scratch.process("mousepad").kill()
        assert wait_for(lambda: not session.is_alive(), 30)
        with pytest.raises(DesktopError, match="before step 1"):
            play(session, [SAVE])
    scratch.assert_tidy()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["sh", "-c", "echo no licence >&2; exit 3"], "exited with status 3 before it opened a window.*\nno licence"),
        (["sleep", "600"], "sleep opened no window in 2 s"),
    ],
)
def test_an_application_that_does_not_come_up_is_explained(desktop, scratch, command, message):
    with pytest.raises(DesktopError, match=message):
        Session(Launch(command, start_seconds=2))
    scratch.assert_tidy()


def test_a_socket_that_a_program_leaves_outside_its_home_goes_with_it():
    listen = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen(); "
    connect = "c = socket.socket(socket.AF_UNIX); c.connect(sys.argv[2]); print('ready', flush=True); s.accept()"
    # A socket's path must be short, and `tmp_path` is not.
    with tempfile.TemporaryDirectory() as directory, socket.socket(socket.AF_UNIX) as other:
        other.bind(f"{directory}/other")
        other.listen()
        with closing(ProcessGroup()) as family:
            family.start_server([sys.executable, "-c", listen + connect, f"{directory}/own", f"{directory}/other"], {})
        assert [file.name for file in Path(directory).iterdir()] == ["other"]
