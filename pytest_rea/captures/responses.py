"""The response that a checkpoint records in `.rea/response.json`."""

import json
from typing import Literal

from pytest_rea.captures.capture import Capture
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.models import StoredModel, parse_model
from pytest_rea.views.limits import Unreadable


class Response(StoredModel):
    status: Literal["done", "infeasible"]
    answer: str = ""


def read_expected_response(capture: Capture) -> Response | None:
    """Return the response at the end of `capture`, or None if there is none or it is `done` without an answer.

    Raises:
        ReaError: The file is unreadable or invalid.
    """
    file = capture.directory / capture.end_checkpoint / RESPONSE_FILE
    try:
        data = capture.end.read(RESPONSE_FILE)
        fields = None if data is None else json.loads(data)
    except (Unreadable, ValueError, RecursionError) as error:
        raise ReaError(f'{file}: {error}; expected JSON such as {{"status": "done", "answer": "42"}}') from None
    if data is None:
        return None
    response = parse_model(Response, fields, file)
    return response if response.status == "infeasible" or response.answer.strip() else None
