"""Asks whether a settings file that the recording has as strict JSON may gain comments and trailing commas."""

from posixpath import basename

from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.edit import build_decision_id
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.tasks.case import Case

DATA_READING = "data"
COMMENTS_EXEMPTION = Exemption("value", "/comments")


def build_json_syntax_decision(case: Case, versions: Versions) -> Decision | None:
    """Return the decision for a changed `.json` settings file that is indented, so that a person may edit it."""
    file = versions.file
    if versions.stored_format != "json" or versions.reading or not file.endswith(".json"):
        return None
    data = case.end[file].data
    is_indented = isinstance(data, bytes) and (b"\n " in data or b"\n\t" in data)
    is_changed = versions.before is None or versions.before.view != versions.end.view
    if not (is_indented and is_changed and (versions.is_own or is_hidden_path(file))):
        return None
    question = f"Does the application that reads {basename(file)} accept comments and trailing commas (JSONC)?"
    options = [
        Option("strict", "The file must be strict JSON. A comment or a trailing comma fails."),
        Option("jsonc", "Comments and trailing commas pass. Any other syntax error fails."),
    ]
    return Decision(build_decision_id(file, "syntax"), "method", file, question, options)


def read_as_jsonc(case: Case, versions: Versions) -> Versions:
    """Return `versions` in the `data` reading, which accepts both JSON and JSONC."""
    file = versions.file
    format_name = case.end[file].readings[DATA_READING]["format"]
    states = case.seed, case.resaved, case.end
    seed, resaved, end = (readable_document(state, file, DATA_READING, format_name) for state in states)
    return versions._replace(reading=DATA_READING, seed=seed, resaved=resaved, end=end) if end else versions
