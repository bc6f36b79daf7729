"""Rewrites `[>a/**=V]` where it means that some member of `a` contains V.

Earlier releases read it as the path `a/*` with the operator `*=`. It is now the path `a/**` with the operator `=`.
"""

import json
import re
from typing import Any

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.scores import GUARD_PREFIX

# Inside a pointer, the slash is written `~1`.
WILDCARD_CONDITION = re.compile(r"(/|~1)\*\*=")


def fits_recording(check: dict[str, Any], baseline: Baseline) -> bool:
    """Return whether the end passes `check`, and the seed does only if it is a guard."""
    is_guard = check["id"].startswith(GUARD_PREFIX)
    passes_seed = evaluate(check, baseline.state, baseline).passed
    return evaluate(check, baseline.end, baseline).passed and passes_seed == is_guard


def rewrite_wildcard_conditions(check: dict[str, Any], baseline: Baseline) -> dict[str, Any]:
    """Return `check` with the earlier meaning of its conditions, if only that meaning fits the recording."""
    text = json.dumps(check)
    if not WILDCARD_CONDITION.search(text) or fits_recording(check, baseline):
        return check
    rewritten: dict[str, Any] = json.loads(WILDCARD_CONDITION.sub(r"\1***=", text))
    return rewritten if fits_recording(rewritten, baseline) else check
