"""The verifier grades a renamed directory and the order of the seed as the plugin does."""

import pytest

from pytest_rea.bundles.verifier import load_verifier, verifier_rows, verifier_source
from pytest_rea.tasks.case import open_case
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import write_files

LIST = "Documents/list.txt"


@pytest.mark.parametrize(("directory", "lines", "passes"), [("Logs", "b\na\nc\n", True), (".logs", "c\na\nb\n", False)])
def test_agrees_on_any_name_and_seed_order(make_capture, tmp_path, directory, lines, passes):
    checks = [
        {"id": "moved", "kind": "matches_end", "folder": "Desktop", "any_name": ["/Records"]},
        {"id": "guard-order", "kind": "seed_order", "file": LIST, "reading": "lines", "pointer": "/lines"},
    ]
    seed = {"Desktop/a.log": "one\n", LIST: "a\nb\na\nc\n"}
    case = open_case(make_capture(seed=seed, end={"Desktop/Records/a.log": "one\n", LIST: "a\nb\nc\n"}, checks=checks))
    (tmp_path / "verify.py").write_text(verifier_source(case, "mousepad"))
    home = write_files(tmp_path / "home", {f"Desktop/{directory}/a.log": "one\n", LIST: lines})
    rows = verifier_rows(load_verifier(tmp_path / "verify.py"), case, FolderFiles(home), case.capture.host)
    assert [row["result"] for row in rows] == [passes, passes], rows
    assert [row["description"] for row in rows] == [each.description for each in case.grade(home).verdicts.values()]
