"""Drafts a variant with the answers of its family, whose decisions may have other ids."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from pytest_rea.decisions.questions import Answer, Choice
from pytest_rea.drafting.task import Draft, draft_turns
from pytest_rea.errors import Refused
from pytest_rea.tasks.case import Case

# An answer can bring up further decisions, which the next draft answers.
MAX_DRAFT_COUNT = 3


def number_keys(keys: Iterable[Hashable]) -> list[tuple[Hashable, int]]:
    """Return each of `keys` with the count of equal ones up to it."""
    counts: Counter[Hashable] = Counter()
    numbered = []
    for key in keys:
        counts[key] += 1
        numbered.append((key, counts[key]))
    return numbered


def index_choices(choices: Sequence[Choice]) -> dict[Hashable, Choice]:
    """Return `choices` by a key that leaves out the slugs of values, which a decision's id contains."""
    keys = number_keys((each.decision.kind, each.decision.id.rpartition("/")[2]) for each in choices)
    return dict(zip(keys, choices, strict=True))


def draft_with_family_answers(case: Case, family_draft: Draft) -> Draft:
    """Return the draft of `case` with the options that `family_draft` applies, answered or suggested."""
    family_choices = index_choices(family_draft.choices)
    answers = {each.decision.id: Answer(each.option.id, "author") for each in family_draft.choices}
    for _ in range(MAX_DRAFT_COUNT):
        draft = draft_turns(case, case.task, answers)[0]
        pairs = [
            (each, family_choices[key]) for key, each in index_choices(draft.choices).items() if key in family_choices
        ]
        different = [(each, original) for each, original in pairs if each.option.id != original.option.id]
        new_answers = answers | {each.decision.id: Answer(original.option.id, "author") for each, original in different}
        if new_answers == answers:
            break
        answers = new_answers
    for _, original in different:
        if not original.is_suggested:
            raise Refused(f"the family's answer {original.decision.id}={original.option.id} does not fit this row")
    return draft
