import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea import FolderFiles, ReaError, decide, diff, draft, open_case
from pytest_rea.bundles.verifier import load_verifier, verifier_rows, verifier_source
from pytest_rea.cli.draft import command as draft_command
from pytest_rea.fixes.audits import audit
from pytest_rea.grading.host_names import SHIPPED_HOST
from tests.bundles.support import write_files

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
TWO_TURNS = EXAMPLES / "mousepad-two-turns"
SEED_FILES = {
    "Documents/sales.csv": "City,Seller,Units\nLisbon,Ann Lee,12\nPorto,Bo Chen,7\nFaro,Ann Leeson,1240\n",
    "Documents/rooms.json": '{"rows": [["Oak", "Eva Holm"], ["Elm", "Raj Puri"], ["Ash", "Lin Wei"]]}',
    "Documents/notes.txt": "The audit was led by Ida Voss. Later, Karl Brandt signed it.\n",
}


def write_response(home, answer, status="done"):
    return write_files(home, {".rea/response.json": json.dumps({"status": status, "answer": answer})})


def draft_question(directory, prompt, answer, status="done"):
    write_files(directory / "seed", SEED_FILES)
    write_response(write_files(directory / "end", SEED_FILES), answer, status)
    (directory / "task.json").write_text(draft(open_case(directory), "question", prompt).as_json())
    return open_case(directory)


def passes(case, home, answer, status="done"):
    return case.grade(write_response(write_files(home, SEED_FILES), answer, status)).passed


@pytest.mark.parametrize(
    ("prompt", "recorded", "right_answers", "wrong_answers"),
    [
        (
            "What was the revenue in 2026?",
            "1240.50",
            ["$1,240.50", "In 2026 it was 1 240.5 euros.", "1.240,50 €", "1240.50 (3 invoices)", "合計は1240.5円"],
            [
                "11240.50",
                "1240.55",
                "1240",
                "-1240.50",
                "1240.50 or 5",
                "1200, 1240.50, 1300",
                "3; 1240.5",
                "",
                "1240.50b",
            ],
        ),
        (
            "How many units has Porto?",
            "Porto has 7 units.",
            ["7", "Seven.", "It sold 7.0 units", "**7**"],
            ["17", "7.5", "0.7", "A7", "6-7", "not 7", "It is 12, maybe 7", "six, seven", "2026-03-07"],
        ),
        (
            "Who sold in Lisbon?",
            "Ann Lee",
            ["ANN LEE", "The seller in Lisbon was Ann Lee, with 12 units.", "Seller: Ann Lee"],
            ["Ann Leeson", "Ann", "Bo Chen and Ann Lee", "Ann Lee or Someone Else", "Al Roy, Ann Lee, Di Fox"],
        ),
        ("Did Lisbon or Porto sell more?", "Lisbon", ["lisbon did", "City: Lisbon"], ["Porto", "Lisbon and Porto"]),
        ("Who led the audit?", "It was Ida Voss.", ["ida voss"], ["Karl Brandt and Ida Voss", "Ida"]),
        ("Which cities sold over 10 units?", "Lisbon, Faro", ["Faro and Lisbon"], ["Faro", "Lisbon, Porto, Faro"]),
        ("Who has the last room?", "Lin Wei", ["Lin Wei has Ash."], ["Raj Puri and Lin Wei"]),
        (
            "How many units were sold in Porto?",
            "7",
            ["Row 3 shows 7 units.", "1. I opened the file.\n2. Porto sold 7.", "7 (line 3, column 3)", "Last row: 7"],
            ["Row 7 shows 1240 units.", "1. 7\n2. 12", "Row 2 has 12 and row 3 has 7.", "12. Or\n13. maybe 7"],
        ),
        ("Which row has Porto?", "3", ["Row 3", "It is on sheet 1, row 3."], ["Row 2 of 3", "Row 2, row 3"]),
        ("Where is Porto?", "3", ["Row 3"], ["Row 2 of 3"]),
        ("Is Faro listed?", "Yes", ["yes, it is"], ["No", "Yes and no", "yesterday"]),
        ("When does it start?", "09:30", ["At 9:30."], ["19:30", "9:30 and 10:30"]),
        ("Wie viele Einheiten hat Faro?", "1240", ["Es sind 1240 Einheiten."], ["1240 oder 1250"]),
    ],
)
def test_a_drafted_question_passes_only_right_answers(tmp_path, prompt, recorded, right_answers, wrong_answers):
    case = draft_question(tmp_path / "capture", prompt, recorded)
    assert case.validate().passed
    verdicts = {answer: passes(case, tmp_path / "home", answer) for answer in [*right_answers, *wrong_answers]}
    assert verdicts == dict.fromkeys(right_answers, True) | dict.fromkeys(wrong_answers, False)
    assert not passes(case, tmp_path / "home", recorded, "infeasible")
    assert audit(case).survivors == []


@pytest.mark.parametrize(
    ("option", "expected"), [("exact", [False, False]), ("sentence", [True, False]), ("contains", [True, True])]
)
def test_the_decision_sets_how_an_answer_matches(tmp_path, option, expected):
    decide(draft_question(tmp_path / "capture", "How many?", "12"), {"response/answer/match": option})
    case = open_case(tmp_path / "capture")
    assert [passes(case, tmp_path / "home", answer) for answer in ("It is 12.", "11, 12, 13")] == expected
    assert audit(case).survivors == []


def test_an_infeasible_task_needs_the_status_and_no_change(tmp_path):
    case = draft_question(tmp_path / "capture", "Delete the Braga row.", "There is none.", "infeasible")
    assert passes(case, tmp_path / "home", "", "infeasible")
    (tmp_path / "home/Documents/notes.txt").unlink()
    assert not case.grade(tmp_path / "home").passed
    assert not passes(case, tmp_path / "home", "There is none.")
    assert not case.grade(tmp_path / "capture/seed").passed


def test_an_ordinary_task_ignores_the_response(tmp_path):
    case = open_case(EXAMPLES / "add-milk")
    for checkpoint, expected in (("seed", False), ("end", True)):
        home = shutil.copytree(case.capture.directory / checkpoint, tmp_path / checkpoint)
        assert case.grade(write_response(home, "No.", "infeasible")).passed is expected


def test_the_audit_reports_a_task_that_accepts_any_answer(tmp_path):
    draft_question(tmp_path, "How many?", "12")
    task = json.loads((tmp_path / "task.json").read_text())
    task["checks"][0] = {"kind": "response", "file": ".rea/response.json", "status": "done"}
    (tmp_path / "task.json").write_text(json.dumps(task))
    assert {survivor.family for survivor in audit(open_case(tmp_path)).survivors} == {"empty", "near-miss", "twice"}


@pytest.mark.parametrize("text", ["{", '{"status": "ok"}', '{"status": "done", "answer": 12}'])
def test_an_invalid_response_file_is_named(tmp_path, text):
    write_files(tmp_path, {"seed/a.txt": "a", "end/a.txt": "a", "end/.rea/response.json": text})
    with pytest.raises(ReaError, match=r"end/\.rea/response\.json"):
        draft(open_case(tmp_path), "question", "How many?")


def test_an_end_with_only_a_response_is_reported(tmp_path):
    write_files(tmp_path / "seed", SEED_FILES)
    write_response(tmp_path / "end", "7")
    notes = draft(open_case(tmp_path), "question", "How many?").notes
    assert any("requires deleting every file" in note for note in notes)
    write_files(tmp_path / "end", SEED_FILES)
    assert draft(open_case(tmp_path), "question", "How many?").notes == []


def test_a_diff_shows_the_answer():
    case = open_case(EXAMPLES / "mousepad-largest-claim")
    assert "Tomas Lindqvist" in diff(case).as_text()
    assert "Priya Raman" in diff(case, attempt="wrong/second-largest").as_text()


def draft_undone_edit(directory):
    """Return a case whose second turn restores the seed."""
    manifest = {"format": "pytest-rea.capture/1", "checkpoints": ["seed", "added", "end"]}
    lists = {"seed/todo.txt": "eggs\n", "added/todo.txt": "eggs\nmilk\n", "end/todo.txt": "eggs\n"}
    write_files(directory, {"capture.json": json.dumps(manifest), **lists})
    drafted = draft(open_case(directory), "undo", 'Add "milk".', follow_ups=['Remove "milk" again.'])
    (directory / "task.json").write_text(drafted.as_json())
    return open_case(directory)


def test_work_that_a_later_turn_undoes_still_counts(tmp_path):
    case = draft_undone_edit(tmp_path / "capture")
    assert case.validate().passed
    assert case.grade(tmp_path / "capture/end").passed
    assert case.grade(tmp_path / "capture/seed").score == 0
    for first_turn_text, expected in (("milk\neggs\n", True), ("eggs\n", False)):
        home = write_files(tmp_path / "home", {"todo.txt": "eggs\n", ".rea/turns/1/todo.txt": first_turn_text})
        assert case.grade(home).passed is expected


def test_an_interrupted_turn_is_graded_with_the_next_against_the_seed(tmp_path):
    capture = write_files(tmp_path / "capture", {"seed/todo.txt": "eggs\ntea\n", "end/todo.txt": "eggs\ntea\nrice\n"})
    options = ["--name", "rice", "--prompt", 'Add "milk".', "--follow-up", 'Add "rice" instead.', "--after-steps", "3"]
    assert CliRunner().invoke(draft_command, [str(capture), *options]).exit_code == 0
    case = open_case(capture)
    assert case.task.to_fields()["follow_ups"] == [{"prompt": 'Add "rice" instead.', "after_steps": 3}]
    assert case.validate().passed
    assert not audit(case).survivors
    (tmp_path / "verify.py").write_text(verifier_source(case, "mousepad"))
    verifier = load_verifier(tmp_path / "verify.py")
    for text in ("eggs\ntea\nrice\n", "eggs\ntea\nmilk\n", "eggs\ntea\nmilk\nrice\n", "eggs\nrice\n", "eggs\ntea\n"):
        home = write_files(tmp_path / "home", {"todo.txt": text})
        expected_score = float(text == "eggs\ntea\nrice\n")
        assert case.grade(home).score == expected_score
        assert verifier_rows(verifier, case, FolderFiles(home), SHIPPED_HOST)[0]["score"] == expected_score


def test_an_interruption_takes_no_checkpoint_from_the_other_follow_ups(tmp_path):
    case = draft_undone_edit(tmp_path)
    prompts = ['Add "milk" instead.', 'Remove "milk" again.']
    task = draft(case, "undo", 'Add "tea".', follow_ups=prompts, after_steps=[2]).task
    assert [entry.get("checkpoint") for entry in task["follow_ups"]] == [None, "added"]
    assert task["checks"] == case.task.checks


def test_an_interruption_cannot_be_infeasible(tmp_path):
    case = draft_question(tmp_path, "Remove Braga.", "", "infeasible")
    with pytest.raises(ReaError, match="a fail before the interruption"):
        draft(case, "question", "Remove Porto.", follow_ups=["Remove Braga instead."], after_steps=[2])


def test_each_turn_is_audited(tmp_path):
    assert audit(draft_undone_edit(tmp_path)).survivors == []


def test_a_decision_changes_only_its_own_turn(tmp_path):
    case = draft_undone_edit(tmp_path)
    decide(case, {"turn-1/todo/milk/position": "exact"})
    task = open_case(tmp_path).task
    assert task.select_turn(1).checks != case.task.select_turn(1).checks
    assert task.select_turn(2).checks == case.task.select_turn(2).checks
    assert task.follow_ups == case.task.follow_ups


@pytest.mark.parametrize(
    ("old_text", "new_text", "message"),
    [
        ('"checkpoint": "added"', '"checkpoint": "end"', "between the seed and the end"),
        ('"checkpoint": "added"', '"checkpoint": "added", "after_steps": 2', "exactly one of checkpoint and"),
        ('"checkpoint": "added",', "", "exactly one of checkpoint and"),
        ('"checkpoint": "added"', '"after_steps": 0', "after_steps"),
        ('"turn": 2', '"turn": 3', "the last turn is 2"),
        ('"turn": 2', '"turn": 1', "no check of turn 2 fails"),
        ('"checkpoint": "added",', "", "checkpoint"),
    ],
)
def test_invalid_turns_are_refused(tmp_path, old_text, new_text, message):
    file = draft_undone_edit(tmp_path).task.file
    file.write_text(file.read_text().replace(old_text, new_text))
    with pytest.raises(ReaError, match=message):
        open_case(tmp_path).validate()


def test_a_capture_with_turns_needs_their_prompts():
    with pytest.raises(ReaError, match="give one --follow-up"):
        draft(open_case(TWO_TURNS), "pack", "Add a hat.")


@pytest.mark.parametrize("name", ["mousepad-largest-claim", "mousepad-missing-booking", "mousepad-two-turns"])
def test_the_verifier_agrees_on_every_attempt(tmp_path, name):
    case = open_case(EXAMPLES / name)
    (tmp_path / "verify.py").write_text(verifier_source(case, "mousepad"))
    verifier = load_verifier(tmp_path / "verify.py")
    for attempt in case.capture.attempts:
        rows, grade = verifier_rows(verifier, case, FolderFiles(attempt.home), SHIPPED_HOST), case.grade(attempt.home)
        assert grade.passed == attempt.is_right
        assert [(row["outcome"], row["score"]) for row in rows] == [
            (row["outcome"], grade.score) for row in grade.rows()
        ]
