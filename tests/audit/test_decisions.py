"""The audit under decisions. These tests supply their own discoverers, so that they can also supply lax options."""

import io
import json
import shlex
import zipfile

import pytest
from click.testing import CliRunner

from pytest_rea import audit_task, decide, open_case
from pytest_rea.cli import main
from pytest_rea.decisions import discovery
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from tests.audit.conftest import write_task

FILE = "Documents/board.json"
SEED_CARDS = {"Fees": {"note": "Pay before the harvest fair", "x": 10}}
PROMPT = 'Add a card "Rota" with the note "Ask Ada".'
POSITION, TEXT = "board/card/position", "board/card/text"
SUMMARY = "Volunteers swap shifts every second weekend"
CARD = "/cards/Rota"


def build_position_decision(edit, default="right"):
    exemptions = [Exemption("value", f"{CARD}/x")]
    bound = edit.build_check("right", "every", scope=[CARD], meets="[x>=20]")
    options = [
        Option("exact", "As recorded."),
        Option("right", "Right of the other card.", exemptions, checks=[bound]),
        Option("anywhere", "Anywhere.", exemptions),
    ]
    return Decision(POSITION, "position", FILE, "Where may the card be?", options, default, [Aspect.POSITION])


def build_text_decision(edit, requires_word=True, default="exact"):
    check = edit.build_check("words", "every", scope=[CARD], meets="[words(note)>=1]")
    exemptions = [Exemption("value", f"{CARD}/note")]
    any_text = Option("any-text", "Any wording.", exemptions, checks=[check] if requires_word else [])
    return Decision(TEXT, "text", FILE, "Which note?", [Option("exact", "As recorded."), any_text], default=default)


@pytest.fixture
def draft_board(capture):
    """Draft a board with one new card, under the decisions that `discover` returns for the edit."""
    lists = discovery.IDENTITY_DISCOVERERS, discovery.DISCOVERERS
    originals = [each.copy() for each in lists]

    def write(discover, note="Ask Ada", prompt=PROMPT, other_files=(), **options):
        discovery.IDENTITY_DISCOVERERS[:] = [lambda edit: [discover(edit)]]
        discovery.DISCOVERERS.clear()
        seed = {FILE: json.dumps({"cards": SEED_CARDS}), **dict(other_files)}
        end = seed | {FILE: json.dumps({"cards": SEED_CARDS | {"Rota": {"note": note, "x": 40}}})}
        return capture(seed, end, prompt, **options)

    yield write
    for each, original in zip(lists, originals, strict=True):
        each[:] = original


def build_archive(name, text):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(name, text)
    return stream.getvalue()


def run_audit(directory):
    return audit_task(open_case(directory))


def run_command(command):
    result = CliRunner().invoke(main, shlex.split(command)[1:])
    assert result.exit_code == 0, result.output


def build_checks(*conditions):
    """Return checks as an author would write them, which require the new card to meet `conditions`."""
    meets = "".join(("[note=Ask Ada]", *conditions))
    return [
        {"id": "card", "kind": "every", "file": FILE, "scope": [CARD], "meets": meets},
        {"id": "guard-rest", "kind": "unchanged", "file": FILE, "except": [CARD]},
    ]


def replace_file_checks(directory, checks):
    """Edit the drafted task by hand, and keep its guards on directories."""
    guards = [check for check in open_case(directory).task.checks if "folder" in check]
    write_task(directory, PROMPT, [*checks, *guards])


def test_a_copy_that_only_a_suggestion_permits_is_unconfirmed(draft_board):
    directory = draft_board(build_position_decision)
    result = run_audit(directory)
    assert (result.survivors, result.score) == ([], 1)
    (unconfirmed,) = result.unconfirmed
    assert (unconfirmed.decision, unconfirmed.option, unconfirmed.places) == (POSITION, "right", [f"{CARD}/x"])
    assert unconfirmed.confirm_command == f"rea decide {directory} {POSITION}=right"
    assert unconfirmed.narrow_commands == [f"rea decide {directory} {POSITION}=exact"]


def test_the_confirming_command_makes_the_copy_accepted(draft_board):
    directory = draft_board(build_position_decision)
    run_command(run_audit(directory).unconfirmed[0].confirm_command)
    result = run_audit(directory)
    assert (result.survivors, result.unconfirmed) == ([], [])
    assert f"{FILE} at {CARD}/x: the answer {POSITION}=right permits it" in result.explain()


def test_the_narrowing_command_makes_the_copy_fail(draft_board):
    directory = draft_board(build_position_decision)
    run_command(run_audit(directory).unconfirmed[0].narrow_commands[0])
    result = run_audit(directory)
    assert (result.survivors, result.unconfirmed) == ([], [])
    assert POSITION not in result.explain()


def test_a_task_that_is_laxer_than_its_answer_fails_until_the_answer_is_widened(draft_board):
    directory = draft_board(build_position_decision)
    decide(open_case(directory), {POSITION: "exact"})
    replace_file_checks(directory, build_checks("[x>=20]"))
    (survivor,) = run_audit(directory).survivors
    assert survivor.remedy.startswith(f"The task is laxer than the answer {POSITION}=exact.")
    assert survivor.remedy.index("rea decide") < survivor.remedy.index("Add this check")
    assert survivor.command == f"rea decide {directory} {POSITION}=right"
    run_command(survivor.command)
    assert run_audit(directory).survivors == []


def test_a_task_without_the_check_of_its_option_fails(draft_board):
    directory = draft_board(build_position_decision)
    decide(open_case(directory), {POSITION: "right"})
    checks = [check for check in open_case(directory).task.checks if check["id"] != "right"]
    write_task(directory, PROMPT, checks)
    (survivor,) = run_audit(directory).survivors
    assert (survivor.places, survivor.check["meets"]) == ([f"{CARD}/x"], "[x>=20]")
    assert survivor.command == f"rea decide {directory} {POSITION}=anywhere"


def test_a_task_that_is_older_than_its_answer_is_updated_by_the_command(draft_board):
    directory = draft_board(build_position_decision)
    decide(open_case(directory), {POSITION: "right"})
    answers_file = directory / "decisions.json"
    answers_file.write_text(answers_file.read_text().replace('"right"', '"exact"'))
    (survivor,) = run_audit(directory).survivors
    assert survivor.remedy.startswith(f"The task is older than the answer {POSITION}=exact.")
    run_command(survivor.command)
    assert run_audit(directory).survivors == []


@pytest.mark.parametrize(
    ("request_text", "conditions", "survivor_count"),
    [("Put it in the corner.", ["[x>=30][x<500]"], 0), ("Put it in the corner.", [], 1), ("", [], 0)],
)
def test_a_handwritten_task_may_bound_a_position_or_free_an_unmentioned_one(
    draft_board, request_text, conditions, survivor_count
):
    prompt, checks = f"{PROMPT} {request_text}", build_checks(*conditions)
    result = run_audit(draft_board(lambda edit: build_position_decision(edit, "exact"), prompt=prompt, checks=checks))
    assert (len(result.survivors), len(result.unconfirmed)) == (survivor_count, 1 - survivor_count)


def test_a_drafted_task_may_not_be_edited_to_free_an_unmentioned_position(draft_board):
    directory = draft_board(lambda edit: build_position_decision(edit, "exact"))
    run_command(f"rea draft {directory} --name edit --prompt {shlex.quote(PROMPT)} --force")
    replace_file_checks(directory, build_checks())
    assert [survivor.places for survivor in run_audit(directory).survivors] == [[f"{CARD}/x"]]


def test_a_handwritten_bound_does_not_free_a_stated_value(draft_board):
    prompt, checks = f"{PROMPT} Its x is 40.", build_checks("[x>=30]")
    directory = draft_board(lambda edit: build_position_decision(edit, "exact"), prompt=prompt, checks=checks)
    assert [survivor.places for survivor in run_audit(directory).survivors] == [[f"{CARD}/x"]]


def test_an_option_that_passes_empty_text_is_a_fault(draft_board):
    directory = draft_board(lambda edit: build_text_decision(edit, requires_word=False), SUMMARY)
    decide(open_case(directory), {TEXT: "any-text"})
    (survivor,) = run_audit(directory).survivors
    assert (survivor.family, survivor.command) == ("empty", f"rea decide {directory} {TEXT}=exact")


@pytest.mark.parametrize("option", ["exact", "any-text"])
@pytest.mark.parametrize("prompt", ['Add a card "Rota" with a note.', "Lege eine Karte „Rota“ mit einer Notiz an."])
def test_required_free_text_fails_until_its_decision_is_answered(draft_board, prompt, option):
    directory = draft_board(build_text_decision, SUMMARY, prompt)
    (survivor,) = run_audit(directory).survivors
    assert survivor.family == "free-text"
    assert SUMMARY in survivor.sentence
    assert TEXT in survivor.sentence
    assert f"rea decide {directory} {TEXT}={option}" in survivor.remedy
    decide(open_case(directory), {TEXT: option})
    assert run_audit(directory).survivors == []


@pytest.mark.parametrize(
    ("note", "is_free"),
    [
        ("ask ada!", False),
        ("Pay before the harvest fair", False),
        ("Bring the blue folding chairs", False),
        ("Ada: 1,250.00 on 2026-03-04", False),
        ("Ada, 3 February 2027", False),
        ("Spare keys hang in the porch", False),
        ("FEES, ROTA", False),
        ("Ask Bruno", True),
        ("Chairs before fees, fair folding harvest", True),
    ],
)
def test_text_from_the_prompt_or_the_seed_is_not_free_text(draft_board, note, is_free):
    other_files = {
        "Documents/letter.txt": "Dear all,\nBring the blue folding chairs on Friday.\n",
        "Downloads/notes.zip": build_archive("hall.txt", "Spare keys hang in the porch\n"),
    }
    directory = draft_board(build_text_decision, note, other_files=other_files)
    assert [survivor.family for survivor in run_audit(directory).survivors] == ["free-text"] * is_free


def test_free_text_that_the_task_does_not_require_is_only_unconfirmed(draft_board):
    result = run_audit(draft_board(lambda edit: build_text_decision(edit, default="any-text"), SUMMARY))
    assert (result.survivors, [each.decision for each in result.unconfirmed]) == ([], [TEXT])


def test_the_command_lists_unconfirmed_decisions_and_exits_0(draft_board):
    directory = draft_board(build_position_decision)
    result = CliRunner().invoke(main, ["audit", str(directory)])
    assert result.exit_code == 0
    assert "1 decision unconfirmed" in result.stdout
    assert f"If the request permits that: rea decide {directory} {POSITION}=right" in result.stdout
    (row,) = json.loads(CliRunner().invoke(main, ["audit", str(directory), "--format", "json"]).stdout)
    assert (row["passed"], row["unconfirmed"][0]["decision"]) == (True, POSITION)


def test_pytest_counts_and_lists_unconfirmed_decisions(pytester, draft_board):
    directory = draft_board(build_position_decision)
    result = pytester.runpytest(directory, "-m", "rea(kind='audit')", "--rea-audit", "-rP")
    result.assert_outcomes(passed=1)
    assert "audit: 1 unconfirmed, in edit" in result.stdout.str()
    assert f"{POSITION}=right" in result.stdout.str()


def test_a_damaged_answer_file_is_reported(draft_board):
    directory = draft_board(build_position_decision)
    (directory / "decisions.json").write_text("{")
    result = CliRunner().invoke(main, ["audit", str(directory)])
    assert result.exit_code == 2
    assert "decisions.json" in result.stderr
