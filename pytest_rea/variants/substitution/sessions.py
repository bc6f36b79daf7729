"""Substitution in what starts and drives a session: paths, capture.json and the solution's steps."""

import re
import shlex
from itertools import groupby, pairwise
from typing import Any

from pytest_rea.desktop.solution import Solution, Step
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.substitution.tokens import Substitution

SHELL_WORD_PART = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|(?:[^'"\\]|\\.)+""", re.DOTALL)
# After these, the quotes around a value do not tell how the shell reads it.
NESTED_SHELL_SYNTAX = re.compile(r"<<|\$[({']|`|\beval\b|sh\s+-\w*c\b")
MAX_NAME_BYTES = 255
INERT_TEXT = re.compile(r"[\w@%+=:,./-]+")


def require_file_name(value: str) -> str:
    if "/" in value or value.startswith("."):
        raise RowRejected(f"{value!r} is substituted in a file name, so it must not contain / or start with a dot")
    return value


def substitute_path(path: str, substitution: Substitution) -> str:
    """Return `path` with the replacements in each name up to the first hidden one."""
    names = path.split("/")
    for index, name in enumerate(names):
        if name.startswith("."):
            break
        names[index] = substitution.substitute_text(name, require_file_name)
        if len(names[index].encode(errors="replace")) > MAX_NAME_BYTES:
            raise RowRejected(f"the file name {names[index][:60]!r}... is longer than {MAX_NAME_BYTES} bytes")
    return "/".join(names)


def substitute_shell_command(command: str, substitution: Substitution) -> str:
    """Return `command` with each replacement quoted, so that the shell takes it as text."""

    def require_inert(value: str) -> str:
        if value not in substitution.replacements and not INERT_TEXT.fullmatch(value):
            raise RowRejected(f"{value!r} cannot be quoted in the setup command {command!r}; make that a list")
        return value

    def substitute_part(match: re.Match[str]) -> str:
        if match[0].startswith("'"):
            return substitution.substitute_text(match[0], lambda value: value.replace("'", "'\\''"))
        if match[0].startswith('"'):
            return substitution.substitute_text(match[0], lambda value: re.sub(r'["$`\\]', r"\\\g<0>", value))
        return substitution.substitute_text(match[0], shlex.quote)

    if NESTED_SHELL_SYNTAX.search(command):
        return substitution.substitute_text(command, require_inert)
    return SHELL_WORD_PART.sub(substitute_part, command)


def substitute_arguments(command: list[str], substitution: Substitution) -> list[str]:
    arguments = command[:1]
    for previous, argument in pairwise(command):
        is_script = re.fullmatch(r"-\w*c", previous) and any(each.endswith("sh") for each in arguments)
        if is_script:
            arguments.append(substitute_shell_command(argument, substitution))
        else:
            arguments.append(substitution.substitute_text(argument))
    return arguments


def substitute_manifest(fields: dict[str, Any], substitution: Substitution) -> dict[str, Any]:
    """Return the `fields` of a capture.json with the replacements in its paths and commands."""
    fields = dict(fields)
    for key in ("documents", "state_paths", "setup_outputs"):
        if key in fields:
            fields[key] = [substitute_path(path, substitution) for path in fields[key]]
    if "write_delays" in fields:
        delays = fields["write_delays"].items()
        fields["write_delays"] = {substitute_path(path, substitution): seconds for path, seconds in delays}
    if "setup" in fields:
        fields["setup"] = [
            substitute_shell_command(command, substitution)
            if isinstance(command, str)
            else substitute_arguments(command, substitution)
            for command in fields["setup"]
        ]
    if application := fields.get("application"):
        command = substitute_arguments(application.get("command", []), substitution)
        fields["application"] = application | {"command": command}
    return fields


def is_typing(step: Step) -> bool:
    return step.action in ("type", "wait", "screenshot")


def substitute_solution(solution: Solution, substitution: Substitution) -> Solution:
    """Return `solution` with the replacements in its answers, and in the text of consecutive `type` steps."""
    steps = []
    for _, group in groupby(solution, is_typing):
        run = list(group)
        texts = substitution.substitute_pieces([step.arguments.get("text", "") for step in run])
        for step, text in zip(run, texts, strict=True):
            if "answer" in step.arguments:
                steps.append(Step(step.action, {"answer": substitution.substitute_text(step.arguments["answer"])}))
            elif step.action != "type":
                steps.append(step)
            elif text:
                steps.append(Step(step.action, {"text": text}))
    return Solution(steps, solution.maximized, solution.screen_size)
