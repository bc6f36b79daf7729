import json
from itertools import combinations
from statistics import fmean

import pytest

from pytest_rea.trials.outcomes import classify
from pytest_rea.trials.rates import (
    by_setup,
    compute_pass_all,
    compute_pass_any,
    compute_total,
    summarize,
    wilson_interval,
)
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.results import Series
from pytest_rea.trials.storage.runs import build_run
from pytest_rea.trials.terminal_text import series_lines
from tests.trials.support import SETUP, scored


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    [(0, 3, [0, 0.5615]), (2, 3, [0.2077, 0.9385]), (3, 3, [0.4385, 1]), (50, 100, [0.4038, 0.5962])],
)
def test_wilson_intervals(successes, trials, interval):
    assert wilson_interval(successes, trials) == interval


@pytest.mark.parametrize("successes", range(7))
def test_pass_at_k_and_pass_hat_k_are_the_shares_of_all_draws(successes):
    trials = [True] * successes + [False] * (6 - successes)
    for k in range(1, 7):
        assert compute_pass_any(successes, 6, k) == pytest.approx(fmean(map(any, combinations(trials, k))))
        assert compute_pass_all(successes, 6, k) == pytest.approx(fmean(map(all, combinations(trials, k))))
    assert compute_pass_any(successes, 6, 7) is compute_pass_all(successes, 6, 7) is None


def test_a_total_with_an_unknown_part_is_unknown():
    assert [compute_total(values) for values in ([1, 2], [1, None], [], [0])] == [3, None, None, 0]


def test_the_mean_score_is_unknown_where_a_miss_was_stored_without_one(tmp_path):
    series = Series(tmp_path, tmp_path, "add-milk", "digest", SETUP, 2, None, None, None)
    for trial, evidence in enumerate([scored(True, score=1.0), scored(False, score=0.5)], 1):
        series.add_run(build_run(trial, classify(evidence, 60), evidence, Redaction(None)), None)
    summary = summarize(series)
    assert summary["mean_score"] == by_setup([summary])[0]["mean_score"] == 0.75
    assert "  mean score 0.75" in series_lines(summary)
    record = json.loads((tmp_path / "run-2.json").read_bytes())
    record["score"] = None
    (tmp_path / "run-2.json").write_text(json.dumps(record))
    assert (summarize(series)["solve_rate"], summarize(series)["mean_score"]) == (0.5, None)
