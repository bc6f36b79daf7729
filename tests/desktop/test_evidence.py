import io
import json
import zipfile

import pytest

from pytest_rea import FolderFiles, Host
from pytest_rea.desktop.evidence import Evidence
from pytest_rea.desktop.home_copies import copy_home
from pytest_rea.desktop.server.packing import pack_home
from pytest_rea.desktop.server.state import OwnedState
from pytest_rea.views.files import NotAFile
from tests.bundles.support import write_files
from tests.desktop.homes import open_live_home

HOST = Host("/home/ada", "ada", "studio-7")
EXPECTED_PATHS = [".rea/shop/orders.json", "todo.txt"]


@pytest.fixture
def evidence():
    evidence = Evidence()
    evidence.add_provider(lambda: {"shop/orders.json": b"[1]"})
    return evidence


@pytest.fixture
def home(tmp_path):
    forged_files = {".rea/shop/orders.json": "[2]", ".rea/response.json": "{}"}
    return write_files(tmp_path / "home", {"todo.txt": "milk", **forged_files})


@pytest.fixture
def files(home, evidence):
    with open_live_home(home, HOST.home, evidence=evidence) as files:
        yield files


def test_the_graded_and_the_saved_home_have_only_the_providers_files(files, tmp_path):
    copy_home(files, HOST, tmp_path / "saved")
    for reader in files, FolderFiles(tmp_path / "saved"):
        assert [path for path in reader.paths() if path != ".rea-host.json"] == EXPECTED_PATHS
        assert reader.read(".rea/shop/orders.json") == b"[1]"
        assert reader.read(".rea/response.json") is None


def test_the_server_serves_and_packs_the_evidence(files):
    [part] = OwnedState(["todo.txt"], "whole").parts(files, {".rea/shop/orders.json": []})
    assert sorted(part["data"]["digests"]) == EXPECTED_PATHS
    assert part["data"]["state"][".rea/shop/orders.json"]["view"] == [1]
    with zipfile.ZipFile(io.BytesIO(pack_home(files, ["todo.txt"], HOST))) as archive:
        assert sorted(json.loads(archive.read("home.json"))["files"]) == EXPECTED_PATHS


def test_a_link_into_the_evidence_directory_is_not_followed(home, files):
    (home / "link").symlink_to(".rea/shop/orders.json")
    with pytest.raises(NotAFile, match=r"leads into \.rea"):
        files.read("link")


def test_a_checkpoint_has_only_the_providers_files(evidence):
    home_files = {"todo.txt": b"milk", ".rea/response.json": b"{}", ".rea": b""}
    assert evidence.overlay_files(home_files) == {"todo.txt": b"milk", ".rea/shop/orders.json": b"[1]"}


def test_a_provider_path_outside_the_directory_is_rejected(evidence):
    evidence.add_provider(lambda: {"../todo.txt": b""})
    with pytest.raises(ValueError, match="must be relative"):
        evidence.collect_files()
