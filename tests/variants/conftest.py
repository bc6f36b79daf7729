import pytest

from pytest_rea.variants import building
from tests.variants.support import NOTES, Application, write_family


@pytest.fixture
def application(monkeypatch):
    application = Application()
    monkeypatch.setattr(building, "replay_candidate", application)
    return application


@pytest.fixture
def milk(tmp_path, application):
    """A family that appends a line, with one variant."""
    application.edit = lambda files, values: {NOTES: files[NOTES] + f"{values['item']}\n".encode()}
    seed, end = {NOTES: "buy eggs\npay rent\n"}, {NOTES: "buy eggs\npay rent\nbuy milk\n"}
    checks = [{"id": "added", "kind": "lines_present", "file": NOTES, "lines": ["buy milk"]}]
    csv = "item\nbuy milk\nfeed the cat\n"
    return write_family(tmp_path / "milk", "Add buy milk.", seed, end, ["buy", " mi", "lk\n"], csv, checks)
