import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Any

import click
from pydantic import BaseModel, RootModel

from pytest_rea.captures.json_files import read_json
from pytest_rea.cli.options import PATH, capture_options, echo, echo_json, format_option, task_option
from pytest_rea.decisions.answers import load_decisions
from pytest_rea.decisions.questions import Choice
from pytest_rea.drafting.answering import Answerer, Questionnaire
from pytest_rea.drafting.review.decision_text import INSTRUCTIONS, convert_to_json, format_counts, list_choice_lines
from pytest_rea.drafting.review.draft_text import list_check_changes, list_update_lines
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.messages.previews import counted, made_visible
from pytest_rea.models import parse_model
from pytest_rea.tasks.case import find_captures, list_captures_with_tasks, open_case
from pytest_rea.writing import write_all

STANDARD_INPUT_NAMES = ("-", "/dev/stdin")


class ListedAnswer(BaseModel):
    id: str
    answer: str
    capture: str | None = None


class Listing(BaseModel):
    """The JSON that this command prints, with the answers filled in."""

    decisions: list[ListedAnswer]


def load_answer_file(file: Path) -> list[ListedAnswer]:
    if str(file) in STANDARD_INPUT_NAMES:
        raise click.UsageError(f"--answers {file}: standard input is not read; give a file, or ID=OPTION arguments")
    fields = read_json(file)
    if isinstance(fields, dict) and "decisions" in fields:
        return parse_model(Listing, fields, file).decisions
    answers = parse_model(RootModel[dict[str, str]], fields, file).root
    return [ListedAnswer(id=key, answer=answer) for key, answer in answers.items()]


def parse_assignment(assignment: str) -> ListedAnswer:
    key, _, answer = assignment.partition("=")
    if not key or not answer:
        raise click.UsageError(f"expected ID=OPTION, not {assignment!r}")
    return ListedAnswer(id=key, answer=answer)


def ask_question(questionnaire: Questionnaire, choice: Choice) -> str | None:
    """Return the id of the option that the user picks, or None for a skipped question."""
    echo("\n".join(["", *list_choice_lines(choice, is_numbered=True)]))
    numbered_ids = {str(number): option.id for number, option in enumerate(choice.decision.options, 1)}
    while True:
        reply = click.prompt("Option (s skips, q stops)", default=choice.option.id).strip()
        if reply == "q":
            raise click.Abort
        if reply == "s":
            return None
        try:
            return questionnaire.validate_answer(choice.decision, numbered_ids.get(reply, reply))
        except ReaError as error:
            echo(str(error))


@dataclass
class Run:
    """One invocation, over one capture or many."""

    given: list[ListedAnswer]
    source: Answerer
    accepts_suggestions: bool
    asks: bool
    as_json: bool
    is_directory: bool
    # The results of all captures so far.
    listed: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    used_ids: set[str] = field(default_factory=set)
    is_stopped: bool = False

    def select_answers(self, questionnaire: Questionnaire, directory: Path) -> dict[str, str]:
        """Return the given answers for one capture. Among many, an id applies only to the captures that have it."""
        answers = {}
        if self.accepts_suggestions:
            answers = {each.decision.id: each.option.id for each in questionnaire.list_choices() if each.is_suggested}
        for given in self.given:
            is_for_capture = given.capture is None or Path(given.capture).resolve() == directory.resolve()
            if not self.is_directory or (is_for_capture and questionnaire.find_decisions(given.id)):
                answers.pop(given.id, None)
                answers[given.id] = given.answer
                self.used_ids.add(given.id)
        return answers

    def ask_questions(self, questionnaire: Questionnaire) -> dict[str, str]:
        """Return the user's answers to the unanswered decisions. Those before an interrupt are kept."""
        answers = {}
        try:
            for choice in questionnaire.list_choices():
                if choice.is_suggested and (answer := ask_question(questionnaire, choice)):
                    answers[choice.decision.id] = answer
        except click.Abort:
            echo("")
            self.is_stopped = True
        return answers

    def process_capture(self, directory: Path, task: Path | None, options: Mapping[str, Any]) -> None:
        case = open_case(directory, task, **options)
        questionnaire = Questionnaire(case)
        answers = self.select_answers(questionnaire, directory)
        is_listing = not (self.as_json or self.asks or self.given or self.accepts_suggestions)
        if is_listing or self.asks:
            prompts = [f"Prompt: {case.task.prompt}"]
            prompts += [f"Turn {turn}: {prompt}" for turn, prompt in enumerate(case.task.follow_up_prompts, 2)]
            echo("\n".join([str(directory), *map(made_visible, prompts), INSTRUCTIONS]))
        if self.asks:
            answers = self.ask_questions(questionnaire)
        lines = []
        if answers:
            update = questionnaire.apply_answers(answers, self.source)
            self.warnings += [f"{directory}: {line}" for line in (*update.conflicts, *update.misgraded)]
            lines += [*list_check_changes(case.task.checks, update.checks), *list_update_lines(update)]
            if update.conflicts:
                lines.append(f"--take-draft is an option of: rea draft {directory} --update")
            lines.append(f"stored {counted(len(answers), 'answer')}, and updated {case.task.file}")
        elif self.accepts_suggestions and any(each.unanswered for each in load_decisions(directory).values()):
            # The stored ids may be those of an earlier draft.
            write_all(questionnaire.drafted.render_decisions_file(directory))
        choices = questionnaire.list_choices()
        self.listed += [convert_to_json(choice) | {"capture": str(directory)} for choice in choices]
        for choice in choices if is_listing else ():
            lines += ["", *list_choice_lines(choice)]
        if not self.as_json:
            echo("\n".join([*lines, *([""] if is_listing else []), f"{directory}: {format_counts(choices)}"]))


@click.command("decide")
@click.argument("capture", type=PATH)
@click.argument("assignments", metavar="[ID=OPTION]...", nargs=-1)
@click.option("--answers", "answer_file", type=PATH, help='A JSON file: {"ID": "OPTION"}, or the edited JSON listing.')
@click.option("--accept", is_flag=True, help="Confirm the suggestion for each decision that is still unanswered.")
@click.option(
    "--ask/--list", "asks", default=None, help="Ask one question at a time, or list. Default: ask in a terminal."
)
@click.option("--source", type=click.Choice(["author", "agent"]), default="author", help="Who gives the answers.")
@task_option
@capture_options
@format_option
def command(
    capture: Path,
    assignments: tuple[str, ...],
    answer_file: Path | None,
    accept: bool,
    asks: bool | None,
    source: Answerer,
    task: Path | None,
    output_format: str,
    **options: Any,
) -> None:
    """List or answer the questions about what a request permits.

    Choose the narrowest option that passes every attempt which the prompt permits. Answers are stored in
    decisions.json, and your own edits to the task are kept. CAPTURE may be a directory of captures, and a * in an ID
    matches any text.

    \b
    Example:
      rea decide my-capture
      rea decide my-capture orders/total/method=follows-inputs
      rea decide tasks --format json > answers.json
      rea decide tasks --answers answers.json --source agent
    """
    given = [*(load_answer_file(answer_file) if answer_file else ()), *map(parse_assignment, assignments)]
    as_json = output_format == "json"
    is_scripted = bool(given or answer_file) or accept or as_json
    if asks and is_scripted:
        raise click.UsageError("--ask takes no answers, --accept or --format json")
    if asks is None:
        asks = not is_scripted and sys.stdin.isatty() and sys.stdout.isatty()
    directories = find_captures([capture])
    run = Run(given, source, accept, asks, as_json, is_directory=directories not in ([capture], [capture.parent]))
    if run.is_directory and task:
        raise click.UsageError("--task needs exactly one capture; name only that capture")
    exit_status = 0
    for directory in list_captures_with_tasks([capture]):
        try:
            run.process_capture(directory, task, options)
        except ReaError as error:
            if not run.is_directory:
                raise
            echo(f"{directory}\n{indent(str(error), '  ')}", err=True)
            exit_status = max(exit_status, 1 if isinstance(error, Refused) else 2)
        if run.is_stopped:
            break
    if as_json:
        echo_json({"decisions": run.listed, "warnings": run.warnings})
    if unused_ids := [each.id for each in given if each.id not in run.used_ids]:
        raise ReaError(f"{capture}: no capture has a decision with the id {', '.join(unused_ids)}")
    raise click.exceptions.Exit(exit_status)
