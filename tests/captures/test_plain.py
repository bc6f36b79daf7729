import pytest

from pytest_rea.captures.discovery import is_capture
from pytest_rea.captures.load import load_capture
from pytest_rea.captures.names import environment_name
from pytest_rea.errors import ReaError, Refused
from tests.captures.support import EXAMPLES, TODO, manifest, write_files
from tests.grading.support import database


def capture_of(folder, paths, **fields):
    files = {f"{checkpoint}/{path}": "" for checkpoint in ("seed", "end") for path in paths}
    return load_capture(write_files(folder, files | ({"capture.json": manifest(**fields)} if fields else {})))


def test_an_example():
    capture = load_capture(EXAMPLES / "add-milk")
    assert (capture.application.environment, capture.host.user) == ("mousepad", "ada")
    assert capture.owned_paths == ["Documents"]
    assert (capture.seed.read(TODO).count(b"buy milk"), capture.end.read(TODO).count(b"buy milk")) == (0, 1)
    assert ("wrong", "not-saved") in [attempt[:2] for attempt in capture.attempts]


def test_roles_and_owned_paths_follow_capture_json(tmp_path):
    roles = {
        "Documents/a.ctb": "document",
        "Documents/a.ctb~~": "supporting",
        "Documents/unlisted.txt": "supporting",
        "Documents/named-journal": "document",
        "Documents/named": "document",
        "Documents2/other.txt": "unrelated",
        "top.db": "document",
        "top.db-wal": "supporting",
        "beside.txt": "unrelated",
        ".config/app/settings": "application_state",
        ".config/app/settings.bak": "supporting",
        ".config/dconf/user": "shared_desktop",
    }
    documents = [path for path, role in roles.items() if role == "document"]
    capture = capture_of(tmp_path, roles, documents=documents, state_paths=[".config/app"])
    assert capture.roles == roles
    assert capture.owned_paths == [".config/app", "Documents", "top.db"]
    assert capture.shipped_seed.paths() == sorted(roles)


def test_roles_without_capture_json(tmp_path):
    roles = {
        **dict.fromkeys(["D/a.FCStd", "D/a.mscz", "D/a.db", "D/chapter", "D/chapter2", "D/Cargo.lock"], "document"),
        **dict.fromkeys(["D/a.FCStd1", "D/.a.mscz,", "D/a.db~", "D/a.db-wal", "D/a.db-journal"], "supporting"),
        ".config/app/settings": "application_state",
        ".apprc": "application_state",
        ".cache/app/thumbnail": "shared_desktop",
    }
    capture = capture_of(tmp_path, roles)
    assert capture.roles == roles
    assert capture.owned_paths == [".apprc", ".config/app", "D"]
    assert capture.application is None


@pytest.mark.parametrize(
    ("path", "is_shipped"),
    [
        *((f".config/app/{name}", False) for name in ("LOCK", "lockfile", ".parentlock", "SingletonLock", "x.lck")),
        *((f"D/{name}", False) for name in (".~lock.a.odt#", "a.odt.lock", "a.odt.LCK", ".a.odt.lock", "plain.lck")),
        ("poedit.lock", False),
        *((f"D/{name}", True) for name in ("plain.lock", "Cargo.lock", "clock", "listed.lck")),
        (".config/app/deeper/yarn.lock", True),
    ],
)
def test_locks_are_left_out_of_the_seed(tmp_path, path, is_shipped):
    documents = ["D/a.odt", "D/plain", "D/listed", "D/listed.lck"]
    capture = capture_of(tmp_path, [*documents, path], documents=documents, state_paths=[".config/app"])
    assert (path in capture.shipped_seed.paths()) == is_shipped
    assert (capture.shipped_seed.read(path) is not None) == is_shipped
    assert capture.seed.read(path) == capture.end.read(path) == b""


def test_named_checkpoints(tmp_path):
    names = ["start", "middle", "finish"]
    write_files(tmp_path, {f"{name}/a": name for name in names} | {"capture.json": manifest(checkpoints=names)})

    def compared(*checkpoints):
        capture = load_capture(tmp_path, *checkpoints)
        return capture.seed.read("a"), capture.end.read("a")

    assert compared() == (b"start", b"finish")
    assert compared("middle") == (b"middle", b"finish")
    assert compared("middle", "middle") == (b"middle", b"middle")
    with pytest.raises(Refused, match="comes before the seed"):
        compared("finish", "middle")
    with pytest.raises(Refused, match="no checkpoint is named 'end'; the capture has start, middle, finish"):
        compared(None, "end")


def test_a_missing_checkpoint_must_be_declared_empty(tmp_path):
    write_files(tmp_path, {"end/a": ""})
    with pytest.raises(ReaError, match=r"seed/ is missing.*empty_checkpoints"):
        load_capture(tmp_path)
    write_files(tmp_path, {"capture.json": manifest(empty_checkpoints=["seed"])})
    assert load_capture(tmp_path).shipped_seed.paths() == []


def test_a_name_that_the_system_refuses_is_a_message(tmp_path):
    assert not is_capture(tmp_path / ("x" * 300))
    with pytest.raises(ReaError, match="the capture cannot be read"):
        load_capture(write_files(tmp_path, {"capture.json": manifest(checkpoints=["x" * 300])}))


def test_a_database_changes_with_its_log(tmp_path):
    data = database("CREATE TABLE t (a)")
    files = {"seed/a.db": data, "end/a.db": data, "end/a.db-wal": "x", "seed/a": "", "end/a": "", "end/a-wal": "x"}
    recording = load_capture(write_files(tmp_path, files)).recording
    assert (recording.has_changed("a.db", 0, 1), recording.has_changed("a", 0, 1)) == (True, False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "must hold a JSON object"),
        ({}, "format is required"),
        ({"format": "pytest-rea.capture/2"}, "needs a newer release"),
        (manifest(document=[]), "document is an unknown key"),
        (manifest(documents=["../a"]), "documents[0] must be a path under the home"),
        (manifest(state_paths=[".config/app/"]), "slash at an end"),
        (manifest(checkpoints=["../other"]), "checkpoints[0] must be the name of a directory"),
        (manifest(checkpoints=["seed", "right"]), "other than right and wrong"),
        (manifest(checkpoints=[]), "checkpoints"),
        (manifest(checkpoints=["seed", "seed"]), "checkpoints must not list a name twice"),
        (manifest(documents=None), "documents must be a list"),
        (manifest(layouts={"end": {"modes": {"a": 755}}}), "layouts.end.modes.a must be three octal digits"),
        (manifest(host={"home": 1}), "host.home"),
        (manifest(application={"command": "mousepad"}), "application.command"),
        ({"operation": "describe_desktop_application_task"}, "not of 'capture_desktop_application'"),
    ],
)
def test_a_bad_capture_json_names_the_cause(tmp_path, content, cause):
    with pytest.raises(ReaError) as raised:
        load_capture(write_files(tmp_path, {"seed/a": "", "end/a": "", "capture.json": content}))
    assert str(raised.value).startswith(f"{tmp_path}/capture.json")
    assert cause in str(raised.value)


def test_authors_may_add_keys_to_the_application_and_the_host(tmp_path):
    fields = {"$schema": "a.json", "application": {"package": "vym", "note": 1}, "host": {"user": "ada", "note": 1}}
    capture = capture_of(tmp_path, ["a"], **fields)
    assert (capture.application.title, capture.host.user) == ("vym", "ada")


def test_what_is_no_capture(tmp_path):
    (tmp_path / "file").touch()
    for path, cause in (("", "no capture here"), ("file", "not a directory"), ("gone", "no such directory")):
        with pytest.raises(ReaError, match=cause):
            load_capture(tmp_path / path)


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("org.xfce.mousepad", "mousepad"),
        ("/usr/bin/glabels-3.0", "glabels"),
        ("My App!", "my-app"),
        ("2048", "app-2048"),
        ("con", "app-con"),
        ("…", "app"),
    ],
)
def test_environment_names(program, name):
    assert environment_name(program) == name
