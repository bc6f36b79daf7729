"""A stored variant opens as an ordinary case, and never outlives a change of its family."""

import json
import shutil

import pytest

from pytest_rea import ReaError, Refused, open_case
from pytest_rea.captures.discovery import cases_under
from pytest_rea.captures.variants import list_variants, write_index, write_variant
from tests.examples import ROOT

TODO = "Documents/todo.txt"


@pytest.fixture
def family(tmp_path):
    family = shutil.copytree(ROOT / "example_tasks/add-milk", tmp_path / "add-milk")
    shutil.rmtree(family / "variants", ignore_errors=True)
    (family / "parameters.csv").write_text("item\nmilk\nrice\n")
    end = open_case(family).capture.end
    files = {path: end.read(path) for path in end.paths()}
    files[TODO] = files[TODO].replace(b"milk", b"rice")
    task = (family / "task.json").read_text().replace("milk", "rice")
    write_variant(family, "rice", {"item": "rice"}, {"end": files}, {"task.json": task})
    write_index(family, ["rice"], {})
    return family


def test_a_variant_opens_as_a_case_and_stores_only_the_files_that_differ(family):
    [directory] = list_variants(family)
    case = open_case(directory)
    assert case.validate().passed
    assert not case.grade(family / "end").passed
    assert len(list((family / "variants/_objects").iterdir())) == 1
    assert list(cases_under(family.parent)) == [family]


@pytest.mark.parametrize("name", ["task.json", "solution.json", f"seed/{TODO}", "parameters.csv"])
def test_a_change_of_the_family_makes_its_variants_stale(family, name):
    (family / name).write_text((family / name).read_text() + "\n")
    with pytest.raises(Refused, match="rea generate"):
        list_variants(family)


def test_capture_json_makes_the_variants_stale_except_by_the_layout_of_an_attempt(family):
    file = family / "capture.json"
    manifest = json.loads(file.read_text())
    file.write_text(json.dumps(manifest | {"layouts": {"right/at-the-top": {"empty_folders": ["Desktop"]}}}))
    assert open_case(*list_variants(family)).validate().passed
    file.write_text(json.dumps(manifest | {"state_paths": [".config"]}))
    with pytest.raises(Refused, match="rea generate"):
        list_variants(family)


def test_a_variant_of_a_changed_family_does_not_open(family):
    (family / "seed" / TODO).write_text("buy rice\n")
    with pytest.raises(Refused, match="rea generate"):
        open_case(family / "variants/rice")


def test_a_damaged_object_is_an_error_and_not_a_verdict(family):
    [file] = (family / "variants/_objects").iterdir()
    file.write_text("buy rice\n")
    with pytest.raises(ReaError, match="missing or damaged"):
        open_case(family / "variants/rice").validate()
