"""The export of families: a bundle for each member, which stores the server's source once."""

import errno
import json

import pytest
from click.testing import CliRunner

from pytest_rea import open_case
from pytest_rea.bundles.export import export
from pytest_rea.bundles.verifier import prove_verifier
from pytest_rea.cli import main
from tests.bundles.support import read_files
from tests.families import make_family, make_stale

NAMES = ["add-milk", "add-milk-rice", "add-milk-tea"]


@pytest.fixture
def family(tmp_path):
    return make_family(tmp_path / "tasks/add-milk", settings='tags = ["food"]\n')


@pytest.fixture
def output(tmp_path):
    return tmp_path / "bundles"


def run_export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


@pytest.mark.parametrize(("target", "context"), [("agent-env", "envs/mousepad"), ("harbor", "environment")])
def test_each_member_has_a_bundle_that_equals_its_separate_export(family, output, tmp_path, target, context):
    result = run_export(family, output, "--target", target, "--format=json")
    assert [row["normalized_result"]["task"]["name"] for row in json.loads(result.stdout)] == NAMES
    separate = export(open_case(family / "variants/tea"), tmp_path / "separate", target=target).directory
    assert read_files(output / "add-milk-tea") == read_files(separate)

    rice, tea = (read_files(output / name / context) for name in NAMES[1:])
    assert [str(path) for path in rice | tea if rice.get(path) != tea.get(path)] == ["seed/Documents/todo.txt"]
    files = [file for file in (output / "add-milk-tea").rglob("*") if file.is_file()]
    linked_files = [file for file in files if file.stat().st_nlink == len(NAMES)]
    assert linked_files == [file for file in files if "pytest_rea" in file.relative_to(output).parts]


def test_the_source_is_copied_where_hard_links_fail(family, output, monkeypatch):
    def refuse_link(*_):
        raise OSError(errno.EPERM, "not supported")

    monkeypatch.setattr("os.link", refuse_link)
    assert run_export(family, output).exit_code == 0
    assert (output / "add-milk-tea/envs/mousepad/pytest_rea/errors.py").stat().st_nlink == 1


def test_one_member_is_exported_to_the_directory_itself(family, output):
    assert run_export(family, output / "recorded", "--task", family / "task.json").exit_code == 0
    assert run_export(family / "variants/tea", output / "tea").exit_code == 0
    prove_verifier(open_case(family), output / "recorded")
    prove_verifier(open_case(family / "variants/tea"), output / "tea")


def test_a_stale_family_is_refused_and_the_others_are_exported(family, output):
    make_stale(make_family(family.with_name("other"), name="other"))
    result = run_export(family.parent, output)
    assert (result.exit_code, result.stderr.count("rea generate"), list_names(output)) == (1, 1, NAMES)


def test_select_filters_families(family, output):
    make_family(family.with_name("other"), ["tea"], name="other")
    for path in family, family.parent:
        result = run_export(path, output, "--tag=drink")
        assert (result.exit_code, "no task matches" in result.stderr, output.exists()) == (2, True, False)
    assert run_export(family.parent, output, "--select='food' not in tags").exit_code == 0
    assert list_names(output) == ["other", "other-tea"]
