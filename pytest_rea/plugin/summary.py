"""The closing summary. It is made from reports alone, so it is the same serially and under xdist."""

from collections import Counter, defaultdict
from collections.abc import Collection

import pytest

TASK_PROPERTY = "rea_task"
KIND_PROPERTY = "rea_kind"
UNANSWERED_PROPERTY = "rea_unanswered_decisions"
UNCONFIRMED_PROPERTY = "rea_unconfirmed_decisions"
VARIANT_PROPERTY = "rea_variant"
REJECTED_PROPERTY = "rea_rejected_rows"
# The line that reports the sum of each of these properties, with the tasks that have it.
COUNT_MESSAGES = {
    REJECTED_PROPERTY: "rows: {total} rejected, in {names}; variants/index.json has the reasons",
    UNANSWERED_PROPERTY: "decisions: {total} unanswered, in {names}; answer them with rea decide",
    UNCONFIRMED_PROPERTY: "audit: {total} unconfirmed, in {names}; -rP or rea audit lists them",
}
KIND_LABELS = {"task": "tasks", "variant": "variants", "right": "right attempts", "wrong": "wrong attempts"}
OUTCOMES = ("passed", "failed", "error", "skipped", "xfailed", "xpassed")
MAX_TASKS_NAMED = 10


def format_task_names(names: Collection[str]) -> str:
    more = f" and {len(names) - MAX_TASKS_NAMED} more" if len(names) > MAX_TASKS_NAMED else ""
    return ", ".join(sorted(names)[:MAX_TASKS_NAMED]) + more


def write_summary(reporter: pytest.TerminalReporter) -> None:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    failing = set()
    task_counts: dict[str, list[tuple[str, int]]] = {name: [] for name in COUNT_MESSAGES}
    for outcome in OUTCOMES:
        for report in reporter.stats.get(outcome, ()):
            properties = dict(getattr(report, "user_properties", ()))
            for name, pairs in task_counts.items():
                if properties.get(name):
                    pairs.append((properties[TASK_PROPERTY], properties[name]))
            if KIND_PROPERTY in properties:
                counts[properties[KIND_PROPERTY]][outcome] += 1
                if outcome in ("failed", "error"):
                    failing.add(properties[TASK_PROPERTY])
    if not counts:
        return
    reporter.section("rea summary", sep="-")
    # "ok" and "not ok", since a wrong attempt's item passes when the attempt fails.
    words = {"passed": "ok", "failed": "not ok"}
    for kind in [*(kind for kind in KIND_LABELS if kind in counts), *sorted(counts.keys() - KIND_LABELS)]:
        tally = ", ".join(f"{count} {words.get(outcome, outcome)}" for outcome, count in counts[kind].items())
        reporter.line(f"{KIND_LABELS.get(kind, kind + 's')}: {tally}")
    for name, pairs in task_counts.items():
        if pairs:
            total, names = sum(count for _, count in pairs), format_task_names([task for task, _ in pairs])
            reporter.line(COUNT_MESSAGES[name].format(total=total, names=names), yellow=True)
    if failing:
        reporter.line(f"look at: {format_task_names(failing)}", red=True)
