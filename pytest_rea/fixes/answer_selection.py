"""Finds the answer that resolves a fault. None is offered before the update that it causes has been tried."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_rea.audit.findings import MUST_FAIL, Finding
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.decisions.answers import load_answers
from pytest_rea.decisions.questions import Answer, Choice
from pytest_rea.drafting.updates import Update, Updater, base_file
from pytest_rea.errors import ReaderError, ReaError
from pytest_rea.fixes.answers import format_command, split_options
from pytest_rea.grading.verdicts import Check

# Each one drafts the task again.
MAX_ANSWERS_TRIED = 6


class SuggestedAnswer(NamedTuple):
    # It ends with `command`.
    advice: str
    command: str


class AnswerSelector:
    def __init__(self, judge: MutationGrader) -> None:
        self.judge = judge
        self.case = judge.case
        self.choices = {choice.decision.id: choice for choice in judge.decisions.choices}
        self.base_file = base_file(self.case.task.file) if self.case.task.file else None
        self.updates: dict[tuple[str, str], Update | None] = {}

    def compute_update(self, choice: Choice) -> Update | None:
        """Return what `rea decide` would write for the option of `choice`, or None if it would refuse that."""
        answers = load_answers(self.case.capture.directory, self.case.task.name)
        try:
            updater = Updater(self.case, answers | {choice.decision.id: Answer(choice.option.id, "author")})
            base = [dict(check) for check in self.judge.decisions.checks]
            if self.base_file and self.base_file.exists():
                base = updater.load_base(self.base_file)
            return updater.merge(base, (), updater.misgraded(self.case.task.checks), is_base_inferred=False)
        except ReaderError:
            raise
        except ReaError:
            return None

    def get_update(self, choice: Choice) -> Update | None:
        key = choice.decision.id, choice.option.id
        if key not in self.updates and len(self.updates) < MAX_ANSWERS_TRIED:
            self.updates[key] = self.compute_update(choice)
        return self.updates.get(key)

    def list_verdicts(self, checks: list[Check], finding: Finding) -> set[bool]:
        """Return whether `checks` pass, for each copy of `finding`."""
        return {self.judge.passes_all(checks, state, *finding.hosts) for state in finding.states}

    def iterate_correcting_answers(self, finding: Finding, is_draft_right: bool) -> Iterator[Choice]:
        """Yield the answers after which the task may give the copies of `finding` the right verdict."""
        related = [choice for choice in self.choices.values() if finding.file in (None, choice.decision.file)]
        if finding.choice:
            related = [finding.choice]
        if is_draft_right:
            # Any answer brings a stale task up to date. One that is already given changes nothing else.
            if self.base_file and self.base_file.exists():
                named_ids = {choice.decision.id for choice in finding.candidate_answers}
                answered = [choice for choice in related if not choice.is_suggested]
                yield from sorted(answered, key=lambda choice: choice.decision.id not in named_ids)[:1]
            return
        for choice in related if finding.choice or not finding.locations else ():
            narrower, wider = split_options(self.case, choice)
            options = reversed(narrower) if finding.family in MUST_FAIL else wider
            if choice.decision.kind != "accident" or not choice.is_suggested:
                yield from (choice._replace(option=option) for option in options)

    def find_correcting_answer(self, finding: Finding, is_draft_right: bool) -> SuggestedAnswer | None:
        expected = {finding.family not in MUST_FAIL}
        for choice in self.iterate_correcting_answers(finding, is_draft_right):
            update = self.get_update(choice)
            if update and self.list_verdicts(list(update.checks), finding) == expected:
                command = format_command(self.case, choice, choice.option)
                current = f"{choice.decision.id}={self.choices[choice.decision.id].option.id}"
                if is_draft_right:
                    return SuggestedAnswer(
                        f"The task is older than the answer {current}. Update it: {command}", command
                    )
                verb = "passes" if finding.family in MUST_FAIL else "fails"
                return SuggestedAnswer(f"The option {current} {verb} this. Choose another: {command}", command)
        return None

    def find_permitting_answer(self, finding: Finding) -> SuggestedAnswer | None:
        """Return the narrowest answer under which the copies of `finding` are right. An accident is the last resort."""
        for choice in sorted(finding.candidate_answers, key=lambda choice: choice.decision.kind == "accident"):
            update = self.get_update(choice)
            if update and self.list_verdicts(update.drafted.task["checks"], finding) == {True}:
                command = format_command(self.case, choice, choice.option)
                origin = "suggestion" if choice.is_suggested else "answer"
                current = f"{choice.decision.id}={self.choices[choice.decision.id].option.id}"
                advice = f"The task is laxer than the {origin} {current}. If the request permits this: {command}"
                return SuggestedAnswer(advice, command)
        return None

    def advise_on_free_text(self, choice: Choice) -> SuggestedAnswer:
        _, wider = split_options(self.case, choice)
        commands = [format_command(self.case, choice, option) for option in (*wider, choice.option)]
        lines = ["Put the text in the prompt, or answer the decision:"]
        for command, option in zip(commands, (*wider, choice.option), strict=True):
            lines += [f"  {command}", f"      {option.description}"]
        return SuggestedAnswer("\n".join(lines), commands[max(len(wider) - 1, 0)])

    def select_answer(self, finding: Finding) -> SuggestedAnswer | None:
        if finding.family == "free-text" and finding.choice:
            return self.advise_on_free_text(finding.choice)
        if not self.choices or not finding.states:
            return None
        must_pass = finding.family not in MUST_FAIL
        is_draft_right = self.list_verdicts(list(self.judge.decisions.checks), finding) == {must_pass}
        return self.find_correcting_answer(finding, is_draft_right) or self.find_permitting_answer(finding)
