"""Putting other checks into a task file's text. All that stays the same keeps the layout that its author gave it."""

import json
from collections.abc import Sequence
from typing import Any

from pytest_rea.tasks.merging import same
from pytest_rea.tasks.task import JSON_TOKEN


def check_spans(text: str) -> list[tuple[int, int]]:
    """Where each check starts and ends, in a task that fits the schema."""
    spans = []
    depth, start, key, previous = 0, 0, "", ""
    for match in JSON_TOKEN.finditer(text):
        token = match[0]
        if depth == 1 and previous in ("{", ","):
            key = json.loads(token)
        if key == "checks" and (depth, token) == (2, "{"):
            start = match.start()
        elif key == "checks" and (depth, token) == (3, "}"):
            spans.append((start, match.end()))
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        previous = token
    return spans


def with_checks(text: str, old: Sequence[dict[str, Any]], new: Sequence[dict[str, Any]]) -> str:
    """`old` are the checks that the text holds, each with its id."""
    if same(old, new):
        return text
    spans = check_spans(text)
    written = {check["id"]: (check, text[start:end]) for check, (start, end) in zip(old, spans, strict=True)}
    before, after = text[: spans[0][0]], text[spans[-1][1] :]
    # The white space before the first check.
    margin = before[len(before.rstrip()) :]
    line_start = margin[margin.rfind("\r\n" if "\r\n" in margin else "\n") :] if "\n" in margin else ""

    def spelled(check: dict[str, Any]) -> str:
        earlier, earlier_text = written.get(check["id"], (None, "\n"))
        if same(earlier, check):
            return earlier_text
        if "\n" not in earlier_text or not line_start:
            return json.dumps(check, ensure_ascii=False)
        return json.dumps(check, indent=2, ensure_ascii=False).replace("\n", line_start)

    return before + f",{line_start or ' '}".join(map(spelled, new)) + after
