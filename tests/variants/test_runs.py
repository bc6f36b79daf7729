"""What a second run repeats, what it deletes, and how faults, plugins and clusters behave."""

import json
import shutil

import pytest
from click.testing import CliRunner

import pytest_rea
from pytest_rea.captures.variants import list_variants
from pytest_rea.cli import main
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.variants.storage import lock_family
from tests.variants.support import NOTES, generate_one, open_variant, write_files

PLUGIN = """
from pytest_rea import hookimpl

@hookimpl
def rea_variant_rows(family):
    yield {"item": "buy milk"}
    yield {"item": "call Kim", "seed/Documents/notes.txt": b"other\\n"}
"""


def read_tree(directory):
    return {file.relative_to(directory): file.read_bytes() for file in directory.rglob("*") if file.is_file()}


def run_command(*arguments):
    result = CliRunner().invoke(main, ["generate", *map(str, arguments), "--format=json"], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def test_only_a_new_row_is_replayed_and_a_removed_one_is_deleted(milk):
    old = generate_one(milk)
    write_files(milk, {"parameters.csv": "item\nbuy milk\ncall Kim\nfeed the cat\n"})
    new, kept = pytest_rea.generate(milk)
    assert (kept.id, kept.replay_count, new.replay_count) == (old.id, 0, 1)
    own_files = {f"{old.id}/notes.md": "mine", "_objects/README": "mine", "own/task.json": "{}"}
    write_files(milk / "variants", own_files)
    write_files(milk, {"parameters.csv": "item\nbuy milk\ncall Kim\n"})
    assert generate_one(milk).replay_count == 0
    assert [each.name for each in list_variants(milk)] == [new.id]
    assert len(list((milk / "variants/_objects").iterdir())) == 2
    (milk / "parameters.csv").unlink()
    assert pytest_rea.generate(milk) == []
    assert set(map(str, read_tree(milk / "variants"))) == set(own_files)


def test_a_changed_task_is_rebuilt_without_a_replay_and_a_changed_solution_is_replayed(milk):
    generate_one(milk)
    write_files(milk, {"task.json": (milk / "task.json").read_text().replace("Add buy", "Please add buy")})
    result = generate_one(milk)
    assert (result.replay_count, open_variant(result).task.prompt) == (0, "Please add feed the cat.")
    write_files(milk, {"solution.json": (milk / "solution.json").read_text().replace("lk\\n", "lk\\n\\n")})
    assert generate_one(milk).replay_count == 1


def test_an_answer_for_a_variant_is_refused_since_generation_would_discard_it(milk):
    case = open_variant(generate_one(milk))
    files = read_tree(milk)
    with pytest.raises(pytest_rea.Refused, match=f"rea decide {milk},"):
        pytest_rea.decide(case, {"*/line-ends": "exact"})
    assert read_tree(milk) == files


def test_the_output_does_not_depend_on_the_location_or_the_jobs(milk, tmp_path):
    write_files(milk, {"parameters.csv": "item\nbuy milk\none\ntwo\nthree\n"})
    copy = shutil.copytree(milk, tmp_path / "copy")
    pytest_rea.generate(milk, jobs=1)
    pytest_rea.generate(copy, jobs=3)
    assert read_tree(milk / "variants") == read_tree(copy / "variants")


def test_a_damaged_object_is_generated_again(milk):
    generate_one(milk)
    [file] = (milk / "variants/_objects").iterdir()
    file.write_text("damaged")
    open_variant(generate_one(milk))


def test_an_interrupted_run_resumes(milk, application):
    write_files(milk, {"parameters.csv": "item\nbuy milk\none\ntwo\n"})
    edit = application.edit

    def interrupt(files, values):
        if values["item"] == "two":
            raise KeyboardInterrupt
        return edit(files, values)

    application.edit = interrupt
    with pytest.raises(KeyboardInterrupt):
        pytest_rea.generate(milk, jobs=1)
    with pytest.raises(pytest_rea.Refused):
        list_variants(milk)
    application.edit = edit
    assert [result.replay_count for result in pytest_rea.generate(milk)] == [0, 1]


@pytest.mark.parametrize(("fault_count", "status"), [(2, "accepted"), (3, "failed")])
def test_a_desktop_fault_is_retried_and_never_stored(milk, application, fault_count, status):
    edit = application.edit

    def fail_at_first(files, values):
        if len(application.replayed_values) <= fault_count:
            raise DesktopError("the display was lost")
        return edit(files, values)

    application.edit = fail_at_first
    assert generate_one(milk).status == status
    assert json.loads((milk / "variants/index.json").read_text())["rejected"] == {}
    assert generate_one(milk).status == "accepted"


def test_a_rejection_is_kept_until_it_is_retried(milk, application):
    edit, application.edit = application.edit, lambda *_: {}
    status, [row] = run_command(milk)
    assert (status, row["status"]) == (1, "rejected")
    application.edit = edit
    assert run_command(milk) == (1, [row | {"replay_count": 0}])
    assert run_command(milk, "--retry-rejected")[0] == 0


def test_a_solution_that_never_matches_is_suspected(milk, application):
    application.edit = lambda *_: {}
    assert f"pytest --rea-replay {milk}" in CliRunner().invoke(main, ["generate", str(milk)]).stdout


def test_a_locked_family_is_reported_and_the_others_are_generated(milk, tmp_path):
    shutil.copytree(milk, tmp_path / "other")
    with lock_family(milk):
        status, rows = run_command(tmp_path)
    assert (status, [row["status"] for row in rows]) == (2, ["unreadable", "accepted"])
    assert "another rea generate" in rows[0]["reason"]


def test_a_plugin_supplies_rows_and_is_not_needed_to_use_them(milk, tmp_path):
    write_files(tmp_path, {"rows.py": PLUGIN})
    assert run_command(milk, "--plugin", tmp_path / "rows.py")[0] == 0
    assert "--plugin" in generate_one(milk).reason
    [variant] = list_variants(milk)
    assert pytest_rea.open_case(variant).capture.end.read(NOTES) == b"other\ncall Kim\n"


def test_a_dask_worker_builds_a_row_from_its_own_copy_of_the_family(milk, application, missing, monkeypatch):
    try:
        from distributed import LocalCluster
    except ImportError:
        missing("not installed: the extra `cluster`")
    directories = []

    def record_directory(candidate, *arguments):
        directories.append(candidate.family.directory)
        return application(candidate, *arguments)

    monkeypatch.setattr("pytest_rea.variants.building.replay_candidate", record_directory)
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        [result] = pytest_rea.generate(milk, scheduler=cluster.scheduler_address)
    assert open_variant(result).task.prompt == "Add feed the cat."
    assert len(directories) == 1
    assert directories[0] != milk
