"""`rea decide`, its API and its stored answers."""

import json
import shutil

import pytest
from click.testing import CliRunner

import pytest_rea
from pytest_rea.cli import main
from pytest_rea.decisions.answers import load_decisions

FILE = "Documents/shop.json"
SEED = {"owner": "Ada", "open": False, "town": "Leeds", "motto": "Fresh"}
END = SEED | {"owner": "Bo", "open": True}
PROMPT = 'Change the owner to "Bo".'
ACCIDENTS = "shop/accidents"
WITHOUT_ACCIDENT = SEED | {"owner": "Bo"}


def write_home(directory, values):
    (directory / FILE).parent.mkdir(parents=True, exist_ok=True)
    (directory / FILE).write_text(json.dumps(values))
    return directory


def run_rea(*arguments, reply=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=reply, catch_exceptions=False)


def create_capture(directory):
    write_home(directory / "seed", SEED)
    write_home(directory / "end", END)
    assert run_rea("draft", directory, "--name", "owner", "--prompt", PROMPT).exit_code == 0
    return directory


def is_passed(capture, values):
    home = write_home(capture.parent / "home", values)
    return pytest_rea.open_case(capture).grade(home).passed


def list_decisions(capture):
    decisions = json.loads(run_rea("decide", capture, "--format=json").stdout)["decisions"]
    return {decision["id"]: decision for decision in decisions}


def read_files(capture):
    return {file.name: file.read_bytes() for file in capture.glob("*.json")}


@pytest.fixture
def capture(tmp_path):
    return create_capture(tmp_path / "tasks/shop")


def test_the_listing_shows_recorded_values_and_writes_nothing(capture):
    files = read_files(capture)
    decision = list_decisions(capture)[ACCIDENTS]
    assert (decision["kind"], decision["answer"], decision["source"]) == ("accident", "required", "default")
    assert {"required", "accident:open"} <= {option["id"] for option in decision["options"]}
    text = run_rea("decide", capture).stdout
    assert PROMPT in text
    assert "false → true" in text
    assert read_files(capture) == files


def test_every_listed_option_gives_a_valid_task(capture, tmp_path):
    for key, decision in list_decisions(capture).items():
        for option in decision["options"]:
            copy = shutil.copytree(capture, tmp_path / "copy", dirs_exist_ok=True)
            assert run_rea("decide", copy, f"{key}={option['id']}").exit_code == 0
            assert run_rea("validate", copy).exit_code == 0
            assert list_decisions(copy)[key]["answer"] == option["id"]


def test_an_accident_may_be_made_or_left_out_and_nothing_else(capture):
    assert not is_passed(capture, WITHOUT_ACCIDENT)
    assert run_rea("decide", capture, f"{ACCIDENTS}=accident:open").exit_code == 0
    assert is_passed(capture, WITHOUT_ACCIDENT)
    assert is_passed(capture, END)
    assert not is_passed(capture, END | {"open": "never"})
    assert not is_passed(capture, SEED | {"open": True})
    assert run_rea("decide", capture, f"{ACCIDENTS}=ignore:open").exit_code == 0
    assert is_passed(capture, END | {"open": "never"})


def test_an_answer_can_be_taken_back(capture):
    run_rea("decide", capture, f"{ACCIDENTS}=accident:open")
    run_rea("decide", capture, f"{ACCIDENTS}=required")
    assert not is_passed(capture, WITHOUT_ACCIDENT)
    assert is_passed(capture, END)


@pytest.mark.parametrize("flags", [("--name=owner", f"--prompt={PROMPT}", "--force"), ("--update", "--yes")])
def test_answers_survive_redrafting(capture, flags):
    run_rea("decide", capture, f"{ACCIDENTS}=accident:open", "--source=agent")
    assert run_rea("draft", capture, *flags).exit_code == 0
    assert is_passed(capture, WITHOUT_ACCIDENT)
    assert list_decisions(capture)[ACCIDENTS]["source"] == "agent"


def test_a_task_of_another_name_does_not_get_the_answers(capture):
    run_rea("decide", capture, f"{ACCIDENTS}=accident:open")
    run_rea("draft", capture, "--name=both", '--prompt=Make "Bo" the owner, and open the shop.', "--force")
    assert not is_passed(capture, WITHOUT_ACCIDENT)
    assert set(json.loads((capture / "decisions.json").read_text())["tasks"]) == {"owner", "both"}


@pytest.mark.parametrize("has_base", [True, False])
def test_edits_to_the_task_survive_answers(capture, has_base):
    task = json.loads((capture / "task.json").read_text())
    guard = next(check for check in task["checks"] if check["id"] == "guard-rest-of-shop")
    guard["ignore"] = ["/data/town", "/town"]
    task["checks"].append({"id": "guard-mine", "kind": "file_present", "file": FILE})
    (capture / "task.json").write_text(json.dumps(task))
    if not has_base:
        (capture / ".task.drafted.json").unlink()
    assert run_rea("decide", capture, f"{ACCIDENTS}=accident:open").exit_code == 0
    assert is_passed(capture, WITHOUT_ACCIDENT | {"town": "York"})
    assert '"guard-mine"' in (capture / "task.json").read_text()


@pytest.mark.parametrize(
    ("assignment", "exit_code", "message"),
    [
        ("shop/acidents=required", 2, "the nearest id is shop/accidents"),
        (f"{ACCIDENTS}=maybe", 2, "choose one of required, "),
        (f"{ACCIDENTS}=accident:town", 2, "'town' is not one of"),
        (ACCIDENTS, 2, "expected ID=OPTION"),
        (f"{ACCIDENTS}=accident:open,owner", 1, "no change that an attempt must make"),
    ],
)
def test_a_bad_answer_is_explained_and_writes_nothing(capture, assignment, exit_code, message):
    files = read_files(capture)
    result = run_rea("decide", capture, assignment)
    assert result.exit_code == exit_code
    assert message in result.stderr
    assert read_files(capture) == files


def test_an_answer_that_passes_a_wrong_attempt_is_refused(capture):
    write_home(capture / "wrong/closed", WITHOUT_ACCIDENT)
    result = run_rea("decide", capture, f"{ACCIDENTS}=accident:open")
    assert result.exit_code == 1
    assert "wrong/closed passes" in result.stderr
    assert not is_passed(capture, WITHOUT_ACCIDENT)


def test_a_damaged_file_of_answers_is_named_and_kept(capture):
    (capture / "decisions.json").write_text('{"format": "pytest-rea.decisions/1", "tasks": []}')
    files = read_files(capture)
    result = run_rea("draft", capture, "--name=owner", f"--prompt={PROMPT}", "--force")
    assert result.exit_code == 2
    assert "decisions.json: tasks must be an object" in result.stderr
    assert read_files(capture) == files


def test_a_stored_answer_that_no_longer_fits_gives_the_narrowest_option(capture):
    run_rea("decide", capture, f"{ACCIDENTS}=accident:open")
    write_home(capture / "end", SEED | {"owner": "Bo", "town": "York"})
    result = run_rea("draft", capture, "--name=owner", f"--prompt={PROMPT}", "--force")
    assert "accident:open does not fit the recording" in result.stdout
    assert not is_passed(capture, WITHOUT_ACCIDENT)


def test_questions_are_asked_one_at_a_time(capture):
    decisions = list_decisions(capture)
    number = [option["id"] for option in decisions[ACCIDENTS]["options"]].index("accident:open") + 1
    replies = [f"what\n{number}" if key == ACCIDENTS else "s" for key in decisions]
    result = run_rea("decide", capture, "--ask", reply="\n".join(replies) + "\n")
    assert "no such option" in result.stdout
    assert is_passed(capture, WITHOUT_ACCIDENT)
    assert [key for key, each in list_decisions(capture).items() if each["source"] == "author"] == [ACCIDENTS]


def test_a_directory_is_listed_and_answered_by_capture(capture, tmp_path):
    other = create_capture(capture.with_name("other"))
    write_home(capture.with_name("undrafted") / "seed", SEED)
    write_home(capture.with_name("undrafted") / "end", END)
    listing = json.loads(run_rea("decide", capture.parent, "--format=json").stdout)
    assert {decision["capture"] for decision in listing["decisions"]} == {str(capture), str(other)}
    for decision in listing["decisions"]:
        if (decision["capture"], decision["id"]) == (str(other), ACCIDENTS):
            decision["answer"] = "accident:open"
    (tmp_path / "answers.json").write_text(json.dumps(listing))
    assert run_rea("decide", capture.parent, "--answers", tmp_path / "answers.json").exit_code == 0
    assert (is_passed(capture, WITHOUT_ACCIDENT), is_passed(other, WITHOUT_ACCIDENT)) == (False, True)
    assert run_rea("decide", capture.parent, "*/accidents=accident:open").exit_code == 0
    assert is_passed(capture, WITHOUT_ACCIDENT)
    assert run_rea("decide", capture.parent, "none/such=any").exit_code == 2


def test_the_api_lists_and_answers(capture):
    choices = pytest_rea.list_decisions(pytest_rea.open_case(capture))
    assert ACCIDENTS in [choice.decision.id for choice in choices]
    pytest_rea.decide(pytest_rea.open_case(capture), {ACCIDENTS: "accident:open"}, source="agent")
    assert is_passed(capture, WITHOUT_ACCIDENT)


def test_the_pytest_summary_counts_unanswered_decisions(pytester):
    capture = create_capture(pytester.path / "shop")
    count = len(list_decisions(capture))
    pytester.runpytest().stdout.fnmatch_lines([f"decisions: {count} unanswered, in owner; answer them with rea decide"])
    assert run_rea("decide", capture, "--accept").exit_code == 0
    pytester.runpytest().stdout.no_fnmatch_line("decisions:*")


def test_a_right_attempt_selects_an_option_but_never_overrides_an_answer(capture):
    write_home(capture / "right/closed", WITHOUT_ACCIDENT)
    run_rea("draft", capture, "--update", "--yes")
    decision = list_decisions(capture)[ACCIDENTS]
    assert (decision["answer"], decision["source"]) == ("accident:open", "attempt")
    assert not is_passed(capture, END | {"open": "never"})


def test_a_right_attempt_that_no_option_fits_permits_only_its_own_value(capture):
    write_home(capture / "right/initial", END | {"motto": "Fresher"})
    run_rea("draft", capture, "--update", "--yes")
    assert is_passed(capture, END | {"motto": "Fresher"})
    assert is_passed(capture, END)
    assert not is_passed(capture, END | {"owner": "Cy"})


def test_answers_from_standard_input_are_a_usage_error(tmp_path):
    result = run_rea("decide", tmp_path, "--answers", "-")
    assert result.exit_code == 2
    assert "standard input is not read" in result.output


def test_a_conflict_names_the_command_that_resolves_it(tmp_path):
    capture = create_capture(tmp_path / "capture")
    checks = [{"id": "owner-set", "kind": "value_equals", "file": FILE, "pointer": "/owner", "value": "Bo"}]
    (capture / "task.json").write_text(json.dumps({"name": "owner", "prompt": PROMPT, "checks": checks}))
    result = run_rea("decide", capture, f"{ACCIDENTS}=ignore:open")
    assert f"rea draft {capture} --update" in result.output


def test_a_number_added_at_the_top_level_has_a_value_decision(tmp_path):
    write_home(tmp_path / "seed", SEED)
    write_home(tmp_path / "end", SEED | {"staff": 12})
    assert run_rea("draft", tmp_path, "--name=staff", "--prompt=Add about a dozen staff.").exit_code == 0
    assert run_rea("decide", tmp_path, "*/value=range:10..14").exit_code == 0
    assert is_passed(tmp_path, SEED | {"staff": 11})
    assert not is_passed(tmp_path, SEED | {"staff": 20})


def test_the_stored_unanswered_ids_are_those_that_can_be_answered(tmp_path):
    for state, table in (("seed", 6), ("end", 11)):
        (tmp_path / state / "Documents").mkdir(parents=True)
        (tmp_path / state / "Documents/seating.txt").write_text(f"Guests\nMarta Kowal, table {table}\nBo, table 2\n")
    prompt = "Change the table number of Marta Kowal from 6 to 11."
    assert run_rea("draft", tmp_path, "--name", "seat", "--prompt", prompt).exit_code == 0
    drafted = pytest_rea.draft(pytest_rea.open_case(tmp_path), "seat", prompt)
    assert len(drafted.choices) > len(list_decisions(tmp_path)), "one decision must have a single valid option"
    assert load_decisions(tmp_path)["seat"].unanswered == list(list_decisions(tmp_path))
    assert run_rea("decide", tmp_path, "--accept").exit_code == 0
    assert load_decisions(tmp_path)["seat"].unanswered == []


def test_accepting_removes_a_stale_unanswered_id(tmp_path):
    capture = create_capture(tmp_path / "capture")
    assert run_rea("decide", capture, "--accept").exit_code == 0
    file = capture / "decisions.json"
    expected = file.read_text()
    file.write_text(expected.replace('"unanswered": []', '"unanswered": ["shop/stale"]'))
    assert load_decisions(capture)["owner"].unanswered == ["shop/stale"]
    assert run_rea("decide", capture, "--accept").exit_code == 0
    assert file.read_text() == expected
