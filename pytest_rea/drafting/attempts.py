"""Labelled attempts select options: a right one the narrowest that pass it, and a wrong one narrower ones.

No attempt removes a check or overrides an answer, and none may cause another attempt to be misgraded.
"""

from collections.abc import Mapping, Sequence

from pytest_rea.captures.capture import Attempt
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.attempt_search.narrowing import NarrowingSearch
from pytest_rea.drafting.attempt_search.widening import WideningSearch
from pytest_rea.drafting.proposals import DraftSettings, Proposal, Proposer
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import Case


def learn_from_attempts(
    case: Case, prompt: str, attempts: Sequence[Attempt], answers: Mapping[str, Answer]
) -> tuple[Proposal, list[Attempt]]:
    """Return the draft that `answers` and `attempts` select, and the attempts that it still misgrades."""
    proposer = Proposer(case, prompt, attempts)
    proposal = proposer.propose(DraftSettings(answers))
    if not proposal.shows_an_edit:
        if answers and proposer.propose(DraftSettings({})).shows_an_edit:
            raise Refused(
                f"{case.capture.directory}: the answers leave no change that an attempt must make; require one"
            )
        proposal = proposer.propose(DraftSettings(answers, is_last_resort=True))
    misgraded = [attempt for attempt in attempts if not proposer.grades_as_labelled(proposal, attempt)]
    for attempt in sorted(misgraded, key=lambda attempt: not attempt.is_right) if proposal.shows_an_edit else ():
        if attempt in misgraded:
            others = [other for other in attempts if other not in misgraded]
            if attempt.is_right:
                found = WideningSearch(proposer, attempt, others).loosen(proposal)
            else:
                found = NarrowingSearch(proposer, attempt, others).tighten(proposal)
            if found:
                proposal = found
                misgraded = [other for other in misgraded if not proposer.grades_as_labelled(found, other)]
    return proposal, misgraded
