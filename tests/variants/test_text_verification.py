"""A replay is held to the recorded edit of a text file, however loose the task's checks are."""

import json

import pytest

import pytest_rea
from tests.variants.support import NOTES, generate_one, open_variant, write_family, write_files

LIST = "apples\nbread\ncoffee\ndates\n"


def test_a_value_of_only_the_prompt_and_the_solution_needs_no_placeholder(milk):
    case = open_variant(generate_one(milk))
    assert (case.task.prompt, case.task.checks[0]["lines"]) == ("Add feed the cat.", ["feed the cat"])
    steps = json.loads((case.capture.directory / "solution.json").read_text())["steps"]
    assert "".join(step["text"] for step in steps) == "feed the cat\n"
    assert not case.grade(milk / "end").passed


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ({}, "did not save it"),
        ({NOTES: "buy eggs\npay rent\nfeed the cat\nx\n"}, '"x"'),
        ({NOTES: "feed the cat\nbuy eggs\npay rent\n"}, "expected at"),
        ({NOTES: "buy eggs\nfeed the cat\n"}, "pay rent"),
        ({NOTES: "buy eggs\npay rent\nFeed the cat\n"}, "Feed the cat"),
        ({NOTES: "buy eggs\npay rent\nbuy milk\n"}, "buy milk"),
        ({NOTES: "buy eggs\npay rent\nfeed the cat\n", "Documents/copy.txt": "x"}, "copy.txt"),
    ],
)
def test_a_replay_that_differs_is_rejected(milk, application, written, reason):
    application.edit = lambda *_: written
    result = generate_one(milk)
    assert (result.status, result.replay_count) == ("rejected", 2)
    assert reason in result.reason
    assert not (milk / "variants" / result.id / "task.json").exists()


def test_a_solved_seed_is_rejected_without_a_replay(milk):
    write_files(milk, {"parameters.csv": "item\nbuy milk\nbuy eggs\n"})
    result = generate_one(milk)
    assert (result.status, result.replay_count) == ("rejected", 0)
    assert "already solved" in result.reason


def test_a_task_that_passes_the_recorded_end_is_rejected(milk):
    checks = [{"kind": "line_count", "file": NOTES, "contains": "e", "at_least": 2, "id": "guard-some"}]
    checks.append({"kind": "value_equals", "file": NOTES, "reading": "lines", "pointer": "/line_count", "value": 3})
    write_files(milk, {"task.json": json.dumps({"name": "task", "prompt": "Add buy milk.", "checks": checks})})
    assert "also passes the end of the recording" in generate_one(milk).reason


def test_a_task_that_passes_the_previous_variants_end_is_rejected(milk):
    checks = [{"kind": "line_count", "file": NOTES, "contains": "buy milk", "equals": 1}]
    write_files(milk, {"task.json": json.dumps({"name": "task", "prompt": "Add buy milk.", "checks": checks})})
    write_files(milk, {"parameters.csv": "item\nbuy milk\ngreen tea\ntea\n"})
    first, second = pytest_rea.generate(milk)
    assert (first.status, second.status) == ("accepted", "rejected")
    assert f"the variant {first.id}" in second.reason


@pytest.mark.parametrize(
    ("end", "status"), [("apples\nbread\ndates\n", "accepted"), ("apples\ncoffee\ndates\n", "rejected")]
)
def test_a_placeholder_selects_another_item(tmp_path, application, end, status):
    seed, recorded = {NOTES: LIST}, {NOTES: LIST.replace("bread\n", "")}
    template = {"prompt.txt": "Delete {{item}}.\r\n"}
    write_family(tmp_path, "Delete bread.", seed, recorded, ["bread"], "item\nbread\ncoffee\n", template=template)
    application.edit = lambda *_: {NOTES: end}
    assert generate_one(tmp_path).status == status


@pytest.mark.parametrize(
    ("end", "status"),
    [("figs\nrice\nsalt\nbread\njam\noil\n", "accepted"), ("figs\nrice\njam\nsalt\nbread\noil\n", "rejected")],
)
def test_a_position_that_only_suits_the_recording_is_rejected(tmp_path, application, end, status):
    seed, recorded = {NOTES: LIST}, {NOTES: LIST.replace("bread\n", "bread\nhoney\n")}
    csv = f"seed/{NOTES},item\n,honey\ndata/other.txt,jam\n"
    data = {"other.txt": "figs\nrice\nsalt\nbread\noil\n"}
    write_family(tmp_path, "Add honey directly after bread.", seed, recorded, ["honey"], csv, data=data)
    application.edit = lambda *_: {NOTES: end}
    assert generate_one(tmp_path).status == status


def test_an_alphabetical_position_must_suit_the_value(tmp_path, application):
    seed, recorded = {NOTES: LIST}, {NOTES: LIST.replace("coffee\n", "cake\ncoffee\n")}
    write_family(tmp_path, "Add cake in alphabetical order.", seed, recorded, ["cake"], "item\ncake\nbuns\nyams\n")
    application.edit = lambda _, values: {NOTES: LIST.replace("coffee\n", f"{values['item']}\ncoffee\n")}
    assert [result.status for result in pytest_rea.generate(tmp_path)] == ["accepted", "rejected"]


@pytest.mark.parametrize(("count", "status"), [(-1, "accepted"), (2, "rejected")])
def test_a_replacement_must_reach_every_occurrence_in_other_data(tmp_path, application, count, status):
    seed, end = {NOTES: "ask Ada\nrest\npay Ada now\n"}, {NOTES: "ask Bea\nrest\npay Bea now\n"}
    csv = f"seed/{NOTES},old,new\n,Ada,Bea\ndata/other.txt,Kim,Lou\n"
    data = {"other.txt": "Kim first\nsee Kim, then Kim\nnap\nnap again\ncall Kim\n"}
    write_family(tmp_path, "Replace Ada with Bea.", seed, end, ["Ada\tBea"], csv, data=data)
    application.edit = lambda files, _: {NOTES: files[NOTES].replace(b"Kim", b"Lou", count)}
    result = generate_one(tmp_path)
    assert result.status == status, result.reason


def test_a_new_draft_has_the_familys_answers_and_the_authors_checks(tmp_path, application):
    seed, end = {NOTES: "ask Ada\nrest\npay Ada now\n"}, {NOTES: "ask Bea\nrest\npay Bea now\n"}
    csv = f"seed/{NOTES},old\nseed/{NOTES},Ada\ndata/other.txt,Ada\n"
    data = {"other.txt": "nap\ncall Ada\n"}
    write_family(tmp_path, "Replace Ada with Bea.", seed, end, ["Ada\tBea"], csv, data=data)
    pytest_rea.decide(pytest_rea.open_case(tmp_path), {"*/line-ends": "exact"})
    task = json.loads((tmp_path / "task.json").read_text())
    task["checks"].append({"id": "own", "kind": "line_count", "file": NOTES, "contains": "Ada", "equals": 0})
    write_files(tmp_path, {"task.json": json.dumps(task)})
    application.edit = lambda files, _: {NOTES: files[NOTES].replace(b"Ada", b"Bea")}
    case = open_variant(generate_one(tmp_path))
    assert "own" in [check["id"] for check in case.task.checks]
    write_files(tmp_path / "crlf", {NOTES: "nap\r\ncall Bea\r\n"})
    assert not case.grade(tmp_path / "crlf").passed


def test_a_file_name_is_substituted(tmp_path, application):
    seed, end = {"Documents/plan.txt": "one\n"}, {"Documents/final.txt": "one\n"}
    csv = "old,new\nplan,final\nnotes 2,done\nx/y,z\n"
    write_family(tmp_path, "Copy plan.txt to final.txt.", seed, end, ["cp plan.txt final.txt"], csv)
    application.edit = lambda _, values: {f"Documents/{values['new']}.txt": "one\n"}
    accepted, rejected = pytest_rea.generate(tmp_path)
    assert open_variant(accepted).capture.end.paths() == ["Documents/done.txt", "Documents/notes 2.txt"]
    assert "file name" in rejected.reason


def write_question(directory, csv):
    response = {".rea/response.json": json.dumps({"status": "done", "answer": "Tom Berg"})}
    checks = [
        {
            "kind": "response",
            "file": ".rea/response.json",
            "status": "done",
            "answer": "Tom Berg",
            "aliases": {"Tom Berg": ["Berg"]},
        }
    ]
    steps = [{"action": "done", "answer": "Tom Berg"}]
    return write_family(directory, "Who paid most?", {NOTES: "Ann 5\nTom Berg 90\n"}, response, steps, csv, checks)


def test_a_question_takes_its_answer_from_a_column(tmp_path, application):
    write_question(tmp_path, "who\nTom Berg\nLi Wei\n")
    application.edit = lambda _, values: {".rea/response.json": json.dumps({"status": "done", "answer": values["who"]})}
    case = open_variant(generate_one(tmp_path))
    assert case.capture.seed.read(NOTES) == b"Ann 5\nLi Wei 90\n"
    assert (case.task.checks[0]["answer"], case.task.checks[0]["aliases"]) == ("Li Wei", {})


def test_an_answer_is_not_copied_to_other_data(tmp_path, application):
    result = generate_one(write_question(tmp_path, "amount\n90\n1\n"))
    assert result.status == "refused"
    assert "add a column" in result.reason


def test_a_column_states_a_result_that_the_application_computes(tmp_path, application):
    seed, end = {NOTES: "orders\n"}, {NOTES: "orders\n3 pens cost 12\n"}
    write_family(tmp_path, "Order 3 pens.", seed, end, ["3"], "count,cost\n3,12\n5,20\n6,99\n3,13\n")
    application.edit = lambda _, row: {NOTES: f"orders\n{row['count']} pens cost {int(row['count']) * 4}\n"}
    right, wrong, duplicate = pytest_rea.generate(tmp_path)
    open_variant(right)
    assert "cost 24" in wrong.reason
    assert "parameters.csv:2" in duplicate.reason


def test_an_infeasible_request_must_stay_infeasible(tmp_path, application):
    response = {".rea/response.json": json.dumps({"status": "infeasible", "answer": ""})}
    write_family(tmp_path, "Delete yoga.", {NOTES: LIST}, response, [{"action": "fail"}], "item\nyoga\njudo\nbread\n")
    application.edit = lambda *_: response
    absent, present = pytest_rea.generate(tmp_path)
    open_variant(absent)
    assert "may not be infeasible" in present.reason
