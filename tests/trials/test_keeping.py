import hashlib
import io
import os
import zipfile

import pytest

from pytest_rea.desktop.server.packing import pack_home
from pytest_rea.grading.host_names import Host
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.actions import load_action_log
from pytest_rea.trials.storage.artifacts import RawArtifacts, prepare_artifacts
from pytest_rea.trials.storage.blob_store import BlobStore, MissingArtifact
from pytest_rea.trials.storage.homes import StoredHome
from pytest_rea.views.files import FolderFiles
from pytest_rea.views.limits import Unreadable
from tests.desktop.homes import open_live_home
from tests.trials.support import read_all_files, serialize_action_log

KEY = "sk-0123456789abcdefghij"
HOST = Host("/home/agent", "agent", "box")


@pytest.fixture
def home(tmp_path):
    directory = tmp_path / "home"
    for path in ("Documents/a.txt", "Documents/twin.txt", ".config/app/rc", ".cache/junk", "astray.txt"):
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text("same" if "Documents" in path else path)
    return directory


def store_home(home, graded=(), log=None, **limits):
    with open_live_home(home, limit=1000) as files:
        packed = pack_home(files, ["Documents", ".config/app"], HOST, **limits)
    kept = prepare_artifacts(RawArtifacts(packed, dict(graded), log), Redaction(KEY))
    store = BlobStore(home.parent / "results")
    store.add_blobs(kept.blobs)
    return StoredHome(store, kept.home), kept


def read_outcome(files, path):
    try:
        return files.read(path)
    except Unreadable as error:
        return type(error), str(error)


def test_a_kept_home_reads_as_the_disk_did(home):
    documents = home / "Documents"
    (documents / "empty").mkdir()
    (documents / "a.txt").chmod(0o600)
    (documents / "big").write_bytes(bytes(1001))
    (documents / "out").symlink_to(home.parent / "elsewhere")
    (documents / "in").symlink_to("a.txt")
    (documents / os.fsdecode(b"caf\xe9")).write_text("latin")
    os.mkfifo(documents / "pipe")
    disk, (kept, _) = FolderFiles(home, limit=1000), store_home(home)
    assert kept.paths() == [path for path in disk.paths() if path != ".cache/junk"]
    for path in (*kept.paths(), "Documents/empty", "Documents/none", "Documents/a.txt/below"):
        assert read_outcome(kept, path) == read_outcome(disk, path), path
    assert kept.layout.within(["Documents"]) == disk.layout.within(["Documents"])
    assert kept.host == HOST


def test_each_content_is_stored_once_under_its_digest(home):
    store_home(home)
    store_home(home)
    files = list((home.parent / "results/files").iterdir())
    # Three contents and one listing.
    assert len(files) == 4
    assert all(file.name == hashlib.sha256(file.read_bytes()).hexdigest() for file in files)


def test_what_was_not_kept_is_never_taken_as_absent(home):
    (home / "Documents/linked").symlink_to(home / ".cache")
    kept, _ = store_home(home, {"Documents/a.txt": "0" * 64, "Documents/gone.txt": "0" * 64}, max_bytes=25)
    reasons = {
        ".cache/junk": "did not own it",
        "Documents/linked/junk": "a link to a directory",
        "Documents/a.txt": "changed after it was graded",
        "Documents/gone.txt": "removed after it was graded",
        "astray.txt": "over the limit",
    }
    for path, reason in reasons.items():
        with pytest.raises(MissingArtifact, match=reason):
            kept.read(path)


def test_a_damaged_file_is_refused_until_it_is_stored_again(home):
    kept, _ = store_home(home)
    (kept.store.directory / kept.listing.files["Documents/a.txt"]).write_text("other")
    with pytest.raises(MissingArtifact, match="is damaged"):
        kept.read("Documents/a.txt")
    assert store_home(home)[0].read("Documents/a.txt") == b"same"


@pytest.mark.parametrize(
    ("original", "replacement", "message"),
    [
        (b'"astray.txt"', b'"../astray.txt"', "files has a key that must be a path under the home"),
        (b"home/1", b"home/9", "format must be"),
        (b"{", b"", "is not valid JSON"),
    ],
)
def test_an_invalid_listing_is_rejected(home, original, replacement, message):
    stored_home, _ = store_home(home)
    data = stored_home.listing.serialize().replace(original, replacement)
    digest = hashlib.sha256(data).hexdigest()
    stored_home.store.add_blobs({digest: data})
    with pytest.raises(MissingArtifact, match=message):
        StoredHome(stored_home.store, digest)


def test_an_invalid_action_log_is_omitted_and_the_home_is_stored(home):
    stored_home, artifacts = store_home(home, log=b'{"actions": [{}]}')
    assert (artifacts.actions, stored_home.read("Documents/a.txt")) == (None, b"same")


def build_action_log(text):
    action = {"step": 1, "seconds": 0.5, "tool": "computer_type", "arguments": {"text": text}, "answer": "Typed"}
    return serialize_action_log([action | {"failed": False, "point": None, "screen": 1}], [b"first", b"second"])


def test_each_action_keeps_its_screen(home):
    kept, record = store_home(home, log=build_action_log("milk"))
    log = load_action_log(kept.store, record.actions)
    assert [kept.store.read_blob(digest) for digest in (log.first_screen, log.actions[0].screen)] == [
        b"first",
        b"second",
    ]


@pytest.mark.parametrize("typed", [KEY, "in small pieces"])
def test_the_key_is_not_kept_in_a_document_an_action_or_a_screen(home, typed):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", f"<p>{KEY}</p>")
    (home / "Documents/a.odt").write_bytes(packed.getvalue())
    kept, _ = store_home(home, log=build_action_log(typed))
    with pytest.raises(MissingArtifact, match="holds the API key"):
        kept.read("Documents/a.odt")
    everything = read_all_files(kept.store.directory)
    assert not [found for found in (KEY.encode(), packed.getvalue()) if found in everything]
    assert not {b"first", b"second"} & {file.read_bytes() for file in kept.store.directory.iterdir()}
