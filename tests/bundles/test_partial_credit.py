"""The score, in the API, in `rea grade` and in a bundle."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_rea import export, grade, open_case
from pytest_rea.bundles.verifier import load_verifier, verifier_rows
from pytest_rea.cli.grade import command
from pytest_rea.views.files import FolderFiles
from tests.bundles.support import write_files

FILE = "Documents/d.json"
SEED = {"title": "old", "sums": [0, 0, 0, 0], "kept": 1, "also": 1}
END = SEED | {"title": "new", "sums": [1, 2, 3, 4]}
TITLE = {"kind": "value_equals", "file": FILE, "pointer": "/title", "value": "new"}
CHECKS = [
    {"id": "title", "kind": "any_of", "checks": [TITLE, TITLE | {"value": "newer"}]},
    {"id": "sums", "kind": "matches_end", "file": FILE, "scope": ["/sums"], "weight": 3},
    {"id": "passes-on-seed", "kind": "value_equals", "file": FILE, "pointer": "/also", "value": 1},
    {"id": "guard-kept", "kind": "value_equals", "file": FILE, "pointer": "/kept", "value": 1},
]


@pytest.fixture
def capture(make_capture):
    return make_capture(seed={FILE: json.dumps(SEED)}, end={FILE: json.dumps(END)}, checks=CHECKS)


@pytest.fixture
def home_with(tmp_path):
    def make(data):
        write_files(tmp_path / "home", {FILE: json.dumps(data)})
        return tmp_path / "home"

    return make


@pytest.mark.parametrize(
    ("data", "score"),
    [
        (SEED, 0),
        (END, 1),
        (SEED | {"title": "newer"}, 0.25),
        (END | {"title": "old"}, 0.75),
        (SEED | {"sums": [1, 2, 0, 0]}, 0.375),
        (SEED | {"sums": [9, 9, 9, 9]}, 0),
        (SEED | {"sums": None}, 0),
        (END | {"kept": 2}, 0),
        (END | {"also": 2}, 0),
    ],
)
def test_the_score_is_the_same_everywhere(data, score, capture, home_with, tmp_path):
    home, case = home_with(data), open_case(capture)
    assert case.grade(home).score == score
    printed = CliRunner().invoke(command, [str(home), "--capture", str(capture), "--format", "json"]).stdout
    assert json.loads(printed)[0]["score"] == score
    bundle = export(case, tmp_path / "bundle").directory
    verifier = load_verifier(bundle / "artifacts/add-milk-check/verify.py")
    assert {row["score"] for row in verifier_rows(verifier, case, FolderFiles(home), case.capture.host)} == {score}


def test_only_a_pass_scores_one(tmp_path, home_with):
    checks = [TITLE | {"weight": 10**6}, TITLE | {"value": "other", "weight": 0.001}]
    (tmp_path / "task.json").write_text(json.dumps({"name": "t", "prompt": "p", "checks": checks}))
    assert 0.99 < grade([home_with(END)], tmp_path / "task.json")[0].score < 1


@pytest.mark.parametrize(("partial_credit", "reward"), [(False, "0\n"), (True, "0.75\n")])
def test_a_bundle_rewards_the_score_only_if_asked(partial_credit, reward, capture, home_with, stand_in_app, tmp_path):
    bundle = export(open_case(capture), tmp_path / "bundle", partial_credit=partial_credit).directory
    *_, check = json.loads((bundle / "tasks/add-milk.json").read_bytes())
    assert check.get("score_aggregator") == ("weighted_average" if partial_credit else None)
    verifier = bundle / "artifacts/add-milk-check/verify.py"
    url = stand_in_app(home_with(END | {"title": "old"}))
    subprocess.run([sys.executable, "-I", "-S", verifier, url, tmp_path / "reward"], check=True, capture_output=True)
    assert (tmp_path / "reward").read_text() == reward
