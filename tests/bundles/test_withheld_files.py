"""Sign-in files stay out of bundles unless the author names them."""

import base64
import gzip
import io
import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import pytest
from click.testing import CliRunner

from pytest_rea import open_case
from pytest_rea.bundles.export import export
from pytest_rea.captures.credentials import classify_file
from pytest_rea.cli.export import command as export_command
from pytest_rea.errors import Refused
from pytest_rea.trials.report.comparison import Comparer
from pytest_rea.trials.storage.digests import compute_task_digest
from tests.bundles.support import MILK, read_files, write_files
from tests.bundles.test_home_guard import TODO, make_grader, write_capture

MARKER = "c2VjcmV0LW1hcmtlci1mb3ItdGVzdHM"
# Assembled here, so that no scanner takes this file for a leaked key.
PEM_KEY = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format("PRIVATE KEY", MARKER * 2)
# The first bytes of a PKCS #8 key for Ed25519, followed by zeros.
DER_KEY = bytes.fromhex("302e020100300506032b657004220420") + bytes(32)
PROFILE = ".mozilla/firefox/a.default"
SECRETS = {
    ".netrc": f"machine example.org password {MARKER}\n",
    f"{PROFILE}/cookies.sqlite": MARKER,
    f"{PROFILE}/cookies.sqlite-wal": MARKER,
    "Desktop/server.txt": PEM_KEY,
    "Documents/deploy.pem": PEM_KEY,
}
SEED = SECRETS | {TODO: "eggs\n", f"{PROFILE}/prefs.js": "// settings\n", "Desktop/cv.txt": "Ada\n"}
END = SEED | {TODO: "eggs\nbuy milk\n", f"{PROFILE}/cookies.sqlite": MARKER * 2}


def build_database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def build_zip(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(name, content, mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


SIGN_IN_FILES = {
    ".config/chromium/Default/Network/Cookies": b"",
    ".config/google-chrome/Default/Login Data": b"",
    ".thunderbird/a/key4.db": b"",
    ".thunderbird/a/logins.json.bak": b"",
    ".local/share/keyrings/login.keyring": b"",
    ".ssh/work": b"",
    ".gnupg/private-keys-v1.d/A1.key": b"",
    ".git-credentials": b"",
    ".aws/credentials": b"",
    ".cargo/credentials.toml": b"",
    ".config/gcloud/application_default_credentials.json": b"",
    ".docker/config.json": b"",
    "Projects/site/.npmrc": b"",
    "Projects/site/.env": b"DB_PASSWORD=hunter2\n",
    "Projects/site/.git/config": b"[remote]\nurl = https://ada:hunter2@example.org/a.git\n",
    ".m2/settings.xml": b"<server><password>hunter2</password></server>",
    "Documents/notes.txt": f"my key:\n{PEM_KEY}".encode(),
    "Documents/utf-16.txt": PEM_KEY.encode("utf-16"),
    "Documents/service-account.json": json.dumps({"private_key": PEM_KEY}).encode(),
    "Documents/key.der": DER_KEY,
    "Documents/key.gz": gzip.compress(PEM_KEY.encode()),
    "Documents/backup.zip": build_zip("a.txt", PEM_KEY),
    "Documents/backup.tar.xz": build_tar("home/.netrc", b"a", "w:xz"),
    "Documents/backup.tar.gz": build_tar("a.zip", build_zip("a.txt", PEM_KEY), "w:gz"),
    "Documents/export.txt": b"# Netscape HTTP Cookie File\n",
    "Documents/copy.db": build_database("CREATE TABLE moz_cookies (name, value)"),
    ".browser/Web Data": build_database("CREATE TABLE token_service (a); INSERT INTO token_service VALUES (1)"),
}
ORDINARY_FILES = {
    ".ssh/id_rsa.pub": b"ssh-rsa " + base64.b64encode(bytes(30)),
    ".ssh/known_hosts": b"",
    ".gitconfig": b"[user]\nname = Ada\n",
    ".bashrc": b"export TOKEN=$(pass show token)\n",
    "Projects/site/.env": b"PORT=80\n",
    "Recipes/cookies.txt": b"flour\n",
    "Recipes/Cookies/oat.txt": b"oats\n",
    "Documents/credentials.txt": b"BSc, 2019\n",
    "Documents/talk.key": build_zip("Index/Document.iwa", "slides"),
    "Documents/certificate.pem": PEM_KEY.replace("PRIVATE KEY", "CERTIFICATE").encode(),
    "Documents/manual.md": PEM_KEY.replace(MARKER, "...").encode(),
    "Documents/bakery.db": build_database("CREATE TABLE cookies (name, price)"),
    "Documents/damaged.zip": b"PK\3\4",
    "Documents/damaged.bz2": b"BZh9",
    ".browser/Web Data": build_database("CREATE TABLE token_service (a); CREATE TABLE keywords (a)"),
}


def test_sign_in_files_are_recognized_by_path_and_by_content():
    assert [path for path, data in SIGN_IN_FILES.items() if not classify_file(path, [data])] == []
    assert [path for path, data in ORDINARY_FILES.items() if classify_file(path, [data])] == []


def list_leaks(bundle):
    return sorted(path for path, data in read_files(bundle).items() if MARKER.encode() in data)


@pytest.fixture(params=[{}, {"documents": [TODO], "state_paths": [".mozilla", ".netrc"]}], ids=["implied", "listed"])
def case(tmp_path, request):
    write_files(tmp_path / "capture/resaved", SEED)
    return write_capture(tmp_path / "capture", SEED, END, layouts={"end": {}}, **request.param)


@pytest.mark.parametrize("target", ["agent-env", "harbor"])
def test_no_bundle_contains_a_sign_in_file(case, tmp_path, target):
    result = export(case, tmp_path / "bundle", target=target)
    assert list_leaks(result.directory) == []
    assert result.withheld_files == sorted(SECRETS)
    assert result.seed_files == sorted(SEED.keys() - SECRETS.keys())


def test_withheld_files_are_neither_guarded_nor_reported(case, tmp_path):
    grade_files = make_grader(case, tmp_path)
    assert grade_files(END).passed
    assert grade_files(END | dict.fromkeys(SECRETS)).passed
    assert grade_files(END | dict.fromkeys(SECRETS, "other")).passed
    assert not grade_files(END | {"Desktop/id_rsa": PEM_KEY}).passed
    assert Comparer(case).paths_in(case.seed, case.end) == ["Desktop/cv.txt", TODO]


def test_the_command_lists_them(make_capture, tmp_path):
    capture = str(make_capture(seed=SEED, end=END))
    text = CliRunner().invoke(export_command, [capture, str(tmp_path / "a")])
    assert f"withheld: {', '.join(sorted(SECRETS))}" in text.stdout
    assert "Desktop/server.txt is withheld, since it contains a private key; to ship it" in text.stderr
    result = CliRunner().invoke(export_command, [capture, str(tmp_path / "b"), "--format", "json"])
    assert json.loads(result.stdout)["normalized_result"]["withheld_files"] == sorted(SECRETS)


@pytest.mark.parametrize(
    ("manifest", "guards", "settings"),
    [
        ({"documents": [TODO, "Desktop/server.txt"]}, [], ""),
        ({}, [{"id": "guard-key", "kind": "file_present", "file": "Desktop/server.txt"}], ""),
        ({}, [], 'ship_paths = ["Desktop"]'),
    ],
)
def test_a_named_file_ships_with_a_warning(make_capture, tmp_path, manifest, guards, settings):
    capture = make_capture(seed=SEED, end=END, manifest=manifest, checks=[MILK, *guards])
    (capture / "rea.toml").write_text(settings)
    result = export(open_case(capture), tmp_path / "bundle")
    assert list_leaks(result.directory) == ["envs/mousepad/seed/Desktop/server.txt"]
    assert any(warning.startswith("Desktop/server.txt ships although") for warning in result.limitations)


def test_withholding_keeps_a_stored_guard_valid_and_the_task_digest(make_capture, tmp_path):
    guard = {"id": "guard-files", "kind": "unchanged", "folder": "Documents", "except": ["/todo.txt"]}
    capture = make_capture(seed=SEED, end=END, checks=[MILK, guard])
    digest = compute_task_digest(open_case(capture))
    (capture / "rea.toml").write_text('withhold_paths = ["Desktop/cv.txt"]')
    assert "Desktop/cv.txt" in export(open_case(capture), tmp_path / "bundle").withheld_files
    assert compute_task_digest(open_case(capture)) == digest


def test_a_draft_does_not_name_a_withheld_file(tmp_path):
    with pytest.raises(Refused, match=r"\.netrc changed, but is withheld.*ship_paths"):
        write_capture(tmp_path, SEED, SEED | {".netrc": "machine example.org password other\n"}, "Change my password.")


@pytest.mark.parametrize(
    ("path", "content", "is_withheld"),
    [
        ("Downloads/export.csv", b"name,url,username,password,note\na,https://a.example,ada,x,\n", True),
        ("Downloads/export.csv", b'"url","username","password","httpRealm"\r\n', True),
        ("Downloads/staff.csv", b"url,username,password_changed\n", False),
        ("Downloads/a.txt", b".a.example\tTRUE\t/\tTRUE\t0\tsid\tx\n", True),
        (".config/chromium/Default/Sessions/Session_13", b"SNSS", True),
    ],
)
def test_exported_logins_and_sessions_are_sign_in_files(path, content, is_withheld):
    assert (classify_file(path, [content]) is not None) == is_withheld
