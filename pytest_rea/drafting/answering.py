"""Lists the decisions of a task, and applies answers to its file."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Literal

from pytest_rea.decisions.questions import Answer, Choice, Decision, Option
from pytest_rea.drafting.task import draft_turns
from pytest_rea.drafting.updates import TaskFileWriter, Update, Updater, base_file
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case

type Answerer = Literal["author", "agent"]


class Questionnaire:
    """The decisions of one task, as its stored answers leave them."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.drafted = draft_turns(case, case.task)[0]
        self.choosers = self.drafted.choosers

    def is_valid(self, decision: Decision, option: Option) -> bool:
        """Return whether the recorded end of the turn of `decision` passes `option`."""
        chooser = next(chooser for chooser in self.choosers if decision.id.startswith(chooser.id_prefix))
        return chooser.prover.is_valid(option)

    def list_choices(self) -> list[Choice]:
        """Return each decision with its valid options. Those about which the prompt says nothing come first."""
        choices = []
        for choice in self.drafted.choices:
            options = [option for option in choice.decision.options if self.is_valid(choice.decision, option)]
            if all(option.id != choice.option.id for option in options):
                names = [option.name for option in options]
                options.insert(names.index(choice.option.name) + 1 if choice.option.name in names else 0, choice.option)
            if len(options) > 1:
                choices.append(choice._replace(decision=replace(choice.decision, options=options)))
        return sorted(choices, key=lambda choice: choice.source != "default")

    def find_decisions(self, pattern: str) -> list[Decision]:
        """Return the decisions whose id matches `pattern`, in which `*` is any text."""
        return [choice.decision for choice in self.drafted.choices if fnmatchcase(choice.decision.id, pattern)]

    def validate_answer(self, decision: Decision, answer: str) -> str:
        """Return the id of the option that `answer` names. Raises `ReaError` unless the recording passes it."""
        option = decision.get_option(answer)
        if not self.is_valid(decision, option):
            raise ReaError(f"{decision.id}={answer}: the recorded end fails this option; choose one that it passes")
        return option.id

    def parse_answers(self, answers: Mapping[str, str], source: Answerer) -> dict[str, Answer]:
        parsed = {}
        for pattern, answer in answers.items():
            decisions = self.find_decisions(pattern)
            if not decisions:
                similar_ids = get_close_matches(pattern, [choice.decision.id for choice in self.drafted.choices], n=1)
                advice = f"the nearest id is {similar_ids[0]}" if similar_ids else "rea decide --list shows the ids"
                raise ReaError(f"{self.case.capture.directory}: no decision has the id {pattern}; {advice}")
            for decision in decisions:
                parsed[decision.id] = Answer(self.validate_answer(decision, answer), source)
        return parsed

    def apply_answers(self, answers: Mapping[str, str], source: Answerer) -> Update:
        """Store `answers`, and merge what they change into the task's file. On any error, nothing is written."""
        writer = TaskFileWriter(self.case)
        updater = Updater(self.case, self.drafted.answers | self.parse_answers(answers, source))
        kept_base = base_file(writer.file)
        base = updater.load_base(kept_base) if kept_base.exists() else self.drafted.task["checks"]
        update = updater.merge(base, (), updater.misgraded(self.case.task.checks), is_base_inferred=False)
        writer.write_update(update)
        self.drafted = update.drafted
        return update


def list_decisions(case: Case) -> list[Choice]:
    """Return the decisions of the task of `case`, each with the option that its draft applies."""
    return Questionnaire(case).list_choices()


def decide(case: Case, answers: Mapping[str, str], *, source: Answerer = "author") -> Update:
    """Store `answers`, which map decision ids to option ids, and update the task's file. Edits to that file are kept.

    `case` still has the earlier task afterwards, so open it again.

    Raises:
        ReaError: An id or an option is unknown.
        Refused: The answers leave no edit to check, or would misgrade a labelled attempt.
    """
    if source not in ("author", "agent"):
        raise ReaError(f"source must be 'author' or 'agent', not {source!r}")
    return Questionnaire(case).apply_answers(answers, source)
