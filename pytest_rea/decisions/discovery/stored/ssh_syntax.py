"""The decision whether OpenSSH's client configuration is compared by its lines or by its effect."""

import re
from collections.abc import Iterator

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.readings.data.ssh_config import SSH_CONFIG

SSH_CONFIG_PATH = re.compile(r"(?:.*/)?(?:\.ssh/config|ssh_config)(?:\.d/[^/]+)?")
LAYOUT_ASPECTS = (Aspect.POSITION, Aspect.ORDER, Aspect.SORT, Aspect.SPACING, Aspect.LOOK, Aspect.LETTER_CASE)


def list_comments(lines: list[str]) -> list[str]:
    return [line for line in lines if line.lstrip().startswith("#")]


def discover_ssh_syntax(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit changed the effect of an SSH configuration, and none of its comments."""
    versions = edit.versions
    if not SSH_CONFIG_PATH.fullmatch(versions.file) or versions.end.format != "text":
        return
    comments = list_comments(versions.end.view["lines"])
    if comments != list_comments(versions.before.view.get("lines", []) if versions.before else []):
        return
    states = (edit.case.seed, edit.case.end)
    seed, end = (readable_document(state, versions.file, SSH_CONFIG.name, "json") for state in states)
    if end is None or (seed and seed.view == end.view):
        return
    checks = [edit.build_check("ssh hosts", "matches_end", reading=SSH_CONFIG.name, scope=["/blocks"])]
    if comments:
        checks.append(edit.build_check("guard", "lines_present", lines=comments) | {"id": "guard-ssh-comments"})
    description = (
        "Indentation, blank lines, new comments, the case of keywords, and any order of hosts and directives "
        "that has the same effect are free. Arguments must be as recorded, whatever the answer about a wording is."
    )
    yield Decision(
        id=edit.build_id("ssh syntax"),
        kind="method",
        file=versions.file,
        question=f"Does the request determine the layout of {versions.file}, or only its effect?",
        options=[
            Option("exact", "The lines must be as recorded."),
            Option("equivalent", description, [Exemption("value", "/lines")], checks=checks),
        ],
        # A changed or removed line may be a requested change of layout.
        default="equivalent" if all(change.kind == "added" for change in edit.changes) else "exact",
        aspects=LAYOUT_ASPECTS,
    )
