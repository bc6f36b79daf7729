"""The figures of a series. Only runs that count go into a rate, and what is not known is None."""

from collections import Counter
from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean, median
from typing import Any

from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.environments.families import get_variant_id
from pytest_rea.trials.outcomes import CATEGORIES
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.storage.results import Series

Z = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: int, trials: int) -> list[float]:
    """Return the 95% Wilson interval. Unlike the normal approximation, it suits few trials and rates of 0 or 1."""

    def compute_lower_bound(count: int) -> float:
        return max(
            0.0, (count + Z * Z / 2 - Z * sqrt(count * (trials - count) / trials + Z * Z / 4)) / (trials + Z * Z)
        )

    return [round(compute_lower_bound(successes), 4), round(1 - compute_lower_bound(trials - successes), 4)]


def compute_pass_all(successes: int, trials: int, k: int) -> float | None:
    """pass^k: the chance that k of these trials, drawn at random, all passed."""
    return comb(successes, k) / comb(trials, k) if k <= trials else None


def compute_pass_any(successes: int, trials: int, k: int) -> float | None:
    """pass@k: the chance that at least one of them did."""
    all_missed = compute_pass_all(trials - successes, trials, k)
    return None if all_missed is None else 1 - all_missed


def compute_spread(values: Sequence[float | None]) -> dict[str, float] | None:
    known = [value for value in values if value is not None]
    return {"median": round(median(known), 2), "min": min(known), "max": max(known)} if known else None


def compute_total(values: Sequence[float | None]) -> float | None:
    """Return the sum of `values`, or None if one is unknown."""
    return sum(value or 0 for value in values) if values and None not in values else None


def compute_mean(values: Sequence[float | None]) -> float | None:
    whole = compute_total(values)
    return None if whole is None else round(whole / len(values), 4)


def select_counted_runs(runs: Sequence[Run]) -> dict[int, Run]:
    """Return the counted run of each trial, by trial number."""
    return {run.trial: run for run in reversed(runs) if run.is_counted}


def tally_checks(runs: Sequence[Run]) -> list[dict[str, Any]]:
    results: dict[str, list[bool]] = {}
    for check in (check for run in runs for check in run.checks or ()):
        results.setdefault(check.id, []).append(check.result)
    return [{"id": check_id, "passed": sum(values), "of": len(values)} for check_id, values in results.items()]


def summarize(series: Series) -> dict[str, Any]:
    runs = series.load_runs()
    by_trial = select_counted_runs(runs)
    counted = [by_trial[trial] for trial in sorted(by_trial)]
    successes, k = sum(run.status == "passed" for run in counted), max([series.trials, *by_trial])
    failed = {run.trial for run in runs if run.trial <= k} - by_trial.keys()
    not_run = k - len(counted) - len(failed)
    timed_alike = [run for run in counted if run.seconds_include_startup] or counted
    tools = sum((Counter(run.tools) for run in counted), Counter[str]())
    return {
        "task": series.task,
        "family": str(get_family_directory(series.capture).resolve()),
        "variant": get_variant_id(series.capture),
        "digest": series.digest,
        "folder": str(series.directory),
        "label": series.setup.label,
        "setup": series.setup.model_dump(),
        "trials": k,
        "counted": len(counted),
        "successes": successes,
        "failed": len(failed),
        "not_run": not_run,
        "out_of_time": sum(run.ran_out_of == "time" for run in counted),
        "out_of_steps": sum(run.ran_out_of == "steps" for run in counted),
        "not_run_reason": (series.not_run or "stopped before its turn") if not_run else None,
        "solve_rate": successes / len(counted) if counted else None,
        "mean_score": compute_mean([1.0 if run.status == "passed" else run.score for run in counted]),
        "interval": wilson_interval(successes, len(counted)) if counted else None,
        "first_trial_passed": by_trial[1].status == "passed" if 1 in by_trial else None,
        "pass_at_k": {str(draws): compute_pass_any(successes, len(counted), draws) for draws in range(1, k + 1)},
        "pass_hat_k": {str(draws): compute_pass_all(successes, len(counted), draws) for draws in range(1, k + 1)},
        "categories": {category: sum(run.category == category for run in runs) for category in CATEGORIES},
        "seconds": compute_spread([run.seconds for run in timed_alike]),
        "agent_seconds": compute_spread([run.agent_seconds for run in counted]),
        "tool_calls": compute_spread([run.tool_calls for run in counted]),
        "tools": dict(tools.most_common()) if counted and all(run.tools is not None for run in counted) else None,
        "tokens": compute_total([run.tokens.total if run.tokens else None for run in counted]),
        "cost": compute_total([run.cost for run in counted]),
        "checks": tally_checks(counted),
        "runs": [
            run.model_dump() | {"counted": by_trial.get(run.trial) is run, "folder": str(series.get_run_directory(run))}
            for run in runs
        ],
    }


def by_setup(summaries: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return a row for each setup, best first. Tasks have equal weight, regardless of their trial counts."""
    groups: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    for summary in summaries:
        groups.setdefault(tuple(summary["setup"].values()), []).append(summary)
    rows = []
    for group in groups.values():
        judged = [summary for summary in group if summary["counted"]]
        sums = {key: sum(summary[key] for summary in group) for key in ("successes", "counted", "failed", "not_run")}
        names = {"label": group[0]["label"], "setup": group[0]["setup"]}
        means = {
            "solve_rate": fmean(summary["solve_rate"] for summary in judged) if judged else None,
            "mean_score": compute_mean([summary["mean_score"] for summary in judged]),
        }
        rows.append(names | {"tasks": len(judged)} | means | sums)
    return sorted(rows, key=lambda row: -(row["solve_rate"] or 0))
