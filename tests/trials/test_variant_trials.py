"""`rea trials`, `rea regrade` and `rea label` on families."""

import json
import shutil
from pathlib import Path

import pytest

from pytest_rea import open_case
from pytest_rea.trials.execution.packed_bundles import BundleCache
from pytest_rea.trials.rates import summarize
from pytest_rea.trials.storage.results import load_results
from tests.families import TODO, make_family, make_stale
from tests.trials.leaving import home_with, leave
from tests.trials.support import edit_task

ITEMS = ["rice", "tea", "salt", "oil", "jam", "figs", "rum"]


@pytest.fixture
def family(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_family(Path("tasks/add-milk"), ITEMS, settings='tags = ["food"]\n')


@pytest.fixture
def run_file(family):
    """A trial of the variant `tea` that lost the other lines."""
    return leave(family / "variants/tea", home_with("home", {TODO: "buy tea\n"}))[0]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], [None, *ITEMS[:5]]),
        (["--variants=all"], [None, *ITEMS]),
        (["--variants=0"], [None]),
        (["--case=add-milk-r*", "--variants=1"], ["rice"]),
        (["--case=add-milk", "--case=rum", "--variants=1"], [None, "rice", "rum"]),
    ],
)
def test_the_variants_of_a_family_are_limited(family, rea, arguments, expected):
    rows = json.loads(rea("trials", "tasks", "--list", "--format=json", *arguments).stdout)
    assert [(row["family"], row["variant"]) for row in rows] == [(str(family), variant) for variant in expected]


def test_the_list_has_the_totals_and_the_omitted_count(family, rea):
    assert rea("trials", "tasks", "--list").stderr.startswith("6 tasks, 18 trials.\nOmitted: 2 variants beyond")
    assert rea("trials", "tasks", "--list", "--variants=-1").exit_code == 2


def test_select_filters_families(family, rea):
    make_family(Path("tasks/other"), ["tea"], name="other")
    result = rea("trials", "tasks", "--list", "--format=json", "--select='food' not in tags")
    assert [row["task"] for row in json.loads(result.stdout)] == ["other", "other-tea"]


def test_stale_variants_are_an_error_only_if_they_are_requested(family, rea):
    make_family(Path("tasks/other"), [], name="other")
    make_stale(family)
    for arguments in [], ["--case=add-milk-tea"]:
        result = rea("trials", "tasks", "--list", *arguments)
        assert (result.exit_code, "rea generate" in result.stderr) == (1, True)
    for argument in "--variants=0", "--case=other":
        assert rea("trials", "tasks", "--list", argument).exit_code == 0


def test_a_series_identifies_its_family_and_variant(family, run_file):
    summary = summarize(*load_results(Path("rea-trials")))
    assert (summary["task"], summary["family"], summary["variant"]) == ("add-milk-tea", str(family.resolve()), "tea")


def test_a_run_hides_the_whole_family(family, tmp_path):
    bundle = BundleCache(tmp_path).get_bundle(open_case(family / "variants/tea"), "key")
    assert bundle.capture_directory == str(family.absolute())


def test_regrading_a_moved_family_includes_its_variants(family, run_file, rea):
    moved = shutil.move(family, "moved")
    variant = Path(moved, "variants/tea")
    edit_task(variant, checks=json.loads((variant / "task.json").read_text())["checks"][:1])
    [row] = json.loads(rea("regrade", "rea-trials", moved, "--format=json").stdout)["runs"]
    assert (row["task"], row["was"], row["now"]) == ("add-milk-tea", "missed", "passed")
    make_stale(Path(moved))
    result = rea("regrade", "rea-trials", moved)
    assert (result.exit_code, "rea generate" in result.stdout) == (1, True)


def test_a_label_is_stored_in_the_variant_even_if_its_family_is_named(family, run_file, rea):
    moved = Path(shutil.move(family, "moved"))
    result = rea("label", run_file, "right", "--name=short", "--capture", moved)
    assert result.stdout.endswith("rea generate moved\n")
    assert [attempt.home for attempt in open_case(moved / "variants/tea").capture.attempts] == [
        moved / "variants/tea/right/short"
    ]
    assert not (moved / "right").exists()


def test_a_label_that_needs_an_empty_directory_is_refused(family, rea):
    variant = family / "variants/tea"
    edit_task(variant, checks=[{"id": "archive", "kind": "folder_present", "folder": "Documents/archive"}])
    home = home_with("home", {TODO: "buy tea\n"})
    (home / "Documents/archive").mkdir()
    result = rea("label", leave(variant, home)[0], "right")
    assert (result.exit_code, "empty directory" in result.stderr, (variant / "right").exists()) == (1, True, False)
