"""Reports an option's check that a task lacks, where no mutation of a reading can stand in for it."""

from pytest_rea.audit.findings import Finding, Findings
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.subjects import reads_derived_reading
from pytest_rea.grading.evaluate import simple_checks
from pytest_rea.readings.geometry import GEOMETRY


def list_byte_readings(judge: MutationGrader, file: str) -> set[str]:
    """Return the derived readings of `file` that the task uses, and that do not follow a mutated value."""
    parts = [part for check in judge.readers[file] for part in simple_checks(check)]
    return {part["reading"] for part in parts if reads_derived_reading(part)} - {GEOMETRY}


def audit_option_checks(judge: MutationGrader, findings: Findings) -> None:
    """Add a finding for each answer that calls for a measurement, such as a file's size, which the task never takes."""
    for choice in judge.decisions.choices:
        file = choice.decision.file
        checks = [] if choice.is_suggested else filter(reads_derived_reading, choice.option.checks)
        used_readings = {GEOMETRY, *list_byte_readings(judge, file)}
        if missing := [check for check in checks if check["reading"] not in used_readings]:
            sentence = (
                f"The answer {choice.decision.id}={choice.option.id} needs a check on the {missing[0]['reading']} "
                f"reading of {file}, and the task has none."
            )
            findings.add(Finding("untried", file, sentence, candidate_checks=missing[:1], choice=choice))
