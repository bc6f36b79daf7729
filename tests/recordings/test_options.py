import pytest

from tests.recordings.options import list_foreign_prompt_faults, list_invalid_options
from tests.recordings.score import RECORDINGS, find_misgraded_attempts

# One case of each common reading. `python -m tests.recordings.options` takes whole sets.
CASE_NAMES = ["calc-summary", "writer-table", "impress-design", "settings", "text", "picture"]


@pytest.mark.parametrize("name", CASE_NAMES)
def test_each_option_gives_a_valid_task(name):
    assert list(list_invalid_options(RECORDINGS / "work" / name)) == []


@pytest.mark.parametrize("name", CASE_NAMES)
def test_a_foreign_prompt_gets_the_same_questions_and_passes_no_wrong_attempt(name):
    assert list(list_foreign_prompt_faults(RECORDINGS / "work" / name)) == []


def test_right_attempts_select_the_narrowest_size():
    assert find_misgraded_attempts(RECORDINGS / "requests/writer-survey-photo", with_right=True) == {}


@pytest.mark.parametrize("name", ["calc-duplicate-bibs", "calc-ferry-fares"])
def test_a_prompt_about_later_inputs_rejects_fixed_results(name):
    assert find_misgraded_attempts(RECORDINGS.parent / "open-requests" / name) == {}
