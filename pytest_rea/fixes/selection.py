"""Choosing a suggested fix. None is offered before it has been tried."""

from collections.abc import Iterable, Iterator

from pytest_rea.audit.findings import Finding, Findings
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.drafting.checks.legibility_checks import build_legibility_guards
from pytest_rea.fixes.candidates import NewCheck, loosened, pinning_files, pinning_values
from pytest_rea.grading.evaluate import files_read
from pytest_rea.grading.verdicts import Check
from pytest_rea.tasks.check_proof import proven
from pytest_rea.tasks.task import find_check_errors, is_guard

SuggestedFix = tuple[str, NewCheck | None]

MAX_NAME_LENGTH = 48
NONE_FOUND = "No check was found that fails this and passes on the end; `rea inspect` shows what one can read."
ADVICE = {
    "resaved": "it rests on how one program saves the parts that nobody edited",
    "noise": "it rests on a value that the application chooses; name things by content, and leave it unchecked",
    "reordered": "it rests on how the file is stored; check what the file holds",
    "layout": "it rests on a layout that hides nothing; exempt that, and guard the file with a legible check",
    "line-ends": "it rests on the file's bytes; check what the file holds",
    "leftovers": "it forbids the backups and locks that applications leave",
    "right-attempt": "it asks for more than the prompt does, unless the attempt's label is wrong",
}


class FixSelector:
    def __init__(self, judge: MutationGrader, findings: Findings) -> None:
        self.judge = judge
        self.case = judge.case
        self.harmless = findings.harmless
        self.drafted = [dict(check) for check in judge.decisions.checks]
        # Each candidate that was looked at, with its id settled, or None where it is unsound.
        self.known: dict[str, NewCheck | None] = {}
        self.offered: list[NewCheck] = []

    def drafted_for(self, file: str | None) -> list[NewCheck]:
        return [check for check in self.drafted if file is None or file in files_read(check, [file])]

    def sound(self, check: NewCheck) -> NewCheck | None:
        """The check as it would validate in this task, if it passes the end and all that is harmless."""
        proved = proven(self.case, check)
        if not proved or not all(self.judge.verdict(check, state, *hosts).passed for state, hosts in self.harmless):
            return None
        name = proved["id"][:MAX_NAME_LENGTH]
        taken = {other["id"] for other in (*self.case.task.checks, *filter(None, self.known.values()))}
        numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
        free = next(each for each in (name, *numbered) if each not in taken)
        return {"id": free, "kind": check["kind"]} | check | {"id": free}

    def first(self, checks: Iterable[NewCheck], finding: Finding, passed: bool) -> NewCheck | None:
        """The first sound check that gives all the finding's copies this verdict."""
        for check in checks:
            key = repr(check | {"id": ""})
            if self.known.get(key, True) is None or any(find_check_errors(check)):
                continue
            verdicts = (self.judge.verdict(check, state, *finding.hosts) for state in finding.states)
            if all(verdict.passed == passed for verdict in verdicts):
                if key not in self.known:
                    self.known[key] = self.sound(check)
                if self.known[key]:
                    return self.known[key]
        return None

    def catchers(self, finding: Finding) -> Iterator[NewCheck]:
        file = finding.file
        if file and finding.family == "illegible":
            yield from build_legibility_guards(self.case, file)
        # One check often serves many findings.
        yield from (check for check in self.offered if file in files_read(check, [file or ""]))
        yield from finding.candidate_checks
        drafted = self.drafted_for(file)
        yield from (check for check in drafted if is_guard(check) != finding.is_of_edit)
        if file and finding.locations and finding.is_of_edit:
            yield from pinning_values(finding, file)
        yield from drafted
        if file and finding.locations:
            yield from pinning_values(finding, file)
        if file:
            reading = self.case.end[file].best_reading if file in self.judge.end_paths else None
            yield from pinning_files(finding, file, reading)

    def for_wrong(self, finding: Finding) -> SuggestedFix:
        if not finding.states and (check := next(filter(None, map(self.sound, finding.candidate_checks)), None)):
            return "Add this check:", check
        if not finding.states:
            advice = f"Compare the file in its {finding.reading} reading, as `rea draft` does."
            return advice if finding.reading else "Record wrong attempts, to show what the task does hold.", None
        if check := self.first(self.catchers(finding), finding, passed=False):
            if check not in self.offered:
                self.offered.append(check)
            return "Add this check:", check
        return NONE_FOUND, None

    def stand_ins(self, culprit: Check, finding: Finding) -> Iterator[NewCheck]:
        yield from loosened(culprit, finding)
        alike = [check for check in self.drafted_for(culprit.get("file")) if is_guard(check) == is_guard(culprit)]
        alike = [check for check in alike if check["kind"] != "legible"]
        yield from alike if len(alike) == 1 else ()

    def for_harmless(self, finding: Finding) -> SuggestedFix:
        culprit, task = finding.failing[0], self.case.task
        where = task.location([check["id"] for check in task.checks].index(culprit["id"]))
        fault = f"{where}: {culprit['id']} is at fault: {ADVICE[finding.family]}."
        check = self.first(self.stand_ins(culprit, finding), finding, passed=True)
        if check and is_guard(check) == is_guard(culprit):
            return f"{fault} Replace it with:", check | {"id": culprit["id"]}
        return fault, None
