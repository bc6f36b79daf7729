"""The decision about how an agent's answer must match the recorded one."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from pytest_rea.decisions.arguments import parse_subset
from pytest_rea.decisions.discovery.stored.files import name_uniquely
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.grading.messages.previews import preview

ANSWER_DECISION_ID = "response/answer/match"
MAX_VALUES = 20
# A number with its sign and separators, or a word with its inner punctuation.
TERM_PATTERN = re.compile(
    r"(?<![\w-])[-−][$€£¥₹]?\d(?:[\d.,]*\d)?|\d{1,3}(?: \d{3})+(?:[.,]\d+)?|\w+(?:[-._@]\w+|[,:/'’]\d+)*[+#]*"
)


def list_answer_values(answer: str) -> list[str]:
    """Return the parts of `answer` that may be its values: terms with a digit, and runs of capitalized words."""
    spans: list[tuple[int, int]] = []
    is_in_name = False
    for match in TERM_PATTERN.finditer(answer):
        is_capitalized = match[0][0].isupper()
        if is_capitalized and is_in_name and answer[spans[-1][1] : match.start()] == " ":
            spans[-1] = (spans[-1][0], match.end())
        elif is_capitalized or any(map(str.isdigit, match[0])):
            spans.append(match.span())
        is_in_name = is_capitalized
    return list(dict.fromkeys(answer[start:end] for start, end in spans))[:MAX_VALUES]


def build_response_check(status: str, **fields: Any) -> dict[str, Any]:
    check_id = "answer" if status == "done" else status
    return {"id": check_id, "kind": "response", "file": RESPONSE_FILE, "status": status, **fields}


def name_answer_values(answer: str) -> dict[str, str]:
    """Return each of `list_answer_values`, by its name in the argument of the option `values`."""
    return name_uniquely([(value, value) for value in list_answer_values(answer)])


def build_values_option(values_by_name: Mapping[str, str], argument: str) -> Option:
    names = parse_subset(argument, values_by_name)
    values = [values_by_name[name] for name in names]
    parameter = Parameter("NAME,...", partial(build_values_option, values_by_name), list(map(Part, values_by_name)))
    return Option(
        f"values:{','.join(names)}",
        f"Only these are required, in any order: {', '.join(map(preview, values))}. Another candidate fails.",
        checks=[build_response_check("done", answer=values[0] if len(values) == 1 else values)],
        parameter=parameter,
    )


def build_answer_decision(answer: str) -> Decision:
    """Return the decision for the recorded `answer`. No option depends on letter case or a number's notation."""
    options = [
        Option(
            "exact",
            "Only this answer passes, with no other words.",
            checks=[build_response_check("done", answer=answer, match="exact")],
        ),
        Option(
            "sentence",
            "This answer passes inside a sentence too. One that offers another candidate fails.",
            checks=[build_response_check("done", answer=answer)],
        ),
    ]
    values_by_name = name_answer_values(answer)
    if values_by_name and list(values_by_name.values()) != [answer]:
        options.append(build_values_option(values_by_name, ",".join(values_by_name)))
    options.append(
        Option(
            "contains",
            "Any text that has this answer passes, even a list of candidates.",
            checks=[build_response_check("done", answer=answer, match="contains")],
            needs_answer=True,
        )
    )
    question = f"The recorded answer is {preview(answer)}. Which answers are right?"
    return Decision(ANSWER_DECISION_ID, "text", RESPONSE_FILE, question, options)
