"""Only what the evaluator confirms is suggested."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from pytest_rea.describe.suggestions import Suggestion
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.tasks.capture_validation import value_refusals
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import find_check_errors
from pytest_rea.views.limits import WHOLE

# Grading one check may read a whole file, so this bound keeps a draft linear.
MAX_TRIES = 100


class Proof:
    """Grades candidates for one file on the seed as it ships, and on the end."""

    def __init__(self, case: Case, path: str) -> None:
        self.case = case
        self.path = path
        self.seen: set[str] = set()
        self.has_met_the_host = False

    def holds(self, candidate: Suggestion, on_seed: str) -> bool:
        check = {**candidate.fields, "file": self.path}
        spelled = json.dumps(check, ensure_ascii=False)
        # Half of a surrogate pair, which JSON can spell, cannot be written to a task file.
        if spelled in self.seen or spelled != spelled.encode(errors="replace").decode() or check.get("pointer") == "":
            return False
        self.seen.add(spelled)
        if any(find_check_errors(check)):
            return False
        if any(value_refusals(check, self.case.capture.host)):
            self.has_met_the_host |= not any(value_refusals(check, SHIPPED_HOST))
            return False
        if candidate.proven and self.case.limits is WHOLE and not self.is_scrubbed():
            return True
        return evaluate(check, self.case.seed).outcome == on_seed and evaluate(check, self.case.end).passed

    def is_scrubbed(self) -> bool:
        shipped = self.case.seed.get(self.path)
        return shipped is None or shipped.data != self.case.capture.seed.read(self.path)

    def checks_among(self, candidates: Iterable[Suggestion]) -> Iterator[Suggestion]:
        return (candidate for candidate in islice(candidates, MAX_TRIES) if self.holds(candidate, on_seed="failed"))

    def guards_among(self, candidates: Iterable[Suggestion]) -> Iterator[Suggestion]:
        return (candidate for candidate in islice(candidates, MAX_TRIES) if self.holds(candidate, on_seed="passed"))
