"""Selects the tolerances that a draft applies to a document."""

import fnmatch
from collections.abc import Mapping
from itertools import islice
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.value_changes import ValueChange, find_changes_between
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.literals import Literals
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.values import CONTAINERS, OBJECTS

MAX_LEAVES_PER_CHANGE = 2000


def is_edited(pattern: str, tolerance: float, changes: list[ValueChange], literals: Literals) -> bool:
    """Return whether `changes` set a value under `pattern` on purpose, as opposed to a conversion shifting it.

    That is so if the prompt states the value, if it moved by more than `tolerance`, or if nothing else changed.
    """
    coverage = Coverage([pattern])
    covered = [change for change in changes if coverage.covers(change.location)]
    if covered and len(covered) == len(changes):
        return True
    if any(change.kind == "changed" and distance_between(*change.values) > tolerance for change in covered):
        return True
    for change in changes:
        leaves = islice(change.after.leaves(), MAX_LEAVES_PER_CHANGE) if change.after else ()
        if any(coverage.covers(leaf) and literals.states(leaf.value) for leaf in leaves):
            return True
    return False


def collect_keys(views: list[Any]) -> set[str]:
    """Return the keys of all objects in `views`, at any depth."""
    keys: set[str] = set()
    pending = list(views)
    while pending:
        container = pending.pop()
        if isinstance(container, OBJECTS):
            keys.update(container)
            container = container.values()
        pending += [member for member in container if isinstance(member, CONTAINERS)]
    return keys


def select_applicable_tolerances(tolerances: Mapping[str, float], versions: Versions) -> dict[str, float]:
    """Return those of `tolerances` whose pattern names a value before or after the edit."""
    views = [document.view for document in (versions.end, versions.before) if document]
    # A search for a pattern that starts with `**` and names nothing visits every value, so check its keys first.
    keys = collect_keys(views) if any(pattern.startswith("/**/") for pattern in tolerances) else set()
    applicable = {}
    for pattern, tolerance in tolerances.items():
        segments = parse_pointer(pattern)
        key_patterns = [segment for segment in segments if segment.replace("*", "").isidentifier()]
        if segments[:1] == ["**"] and not all(fnmatch.filter(keys, key_pattern) for key_pattern in key_patterns):
            continue
        if any(next(locate(view, segments, {}), None) for view in views):
            applicable[pattern] = tolerance
    return applicable


def select_tolerances(versions: Versions, literals: Literals, options: Mapping[str, Any]) -> dict[str, float]:
    """Return the `near` option for a document. `options` has the exemptions that its reading declares.

    Without a re-save, nothing shows what another program changes when it saves the file. The reading's
    `near_without_resave` then applies too, except to the kinds of value that the edit sets.
    """
    traits = versions.end.traits
    tolerances = select_applicable_tolerances(traits.near, versions)
    if versions.resaved or not versions.seed:
        return tolerances
    candidates = select_applicable_tolerances(traits.near_without_resave, versions)
    if not candidates:
        return tolerances
    changes = find_changes_between(versions.seed, versions.end, versions.hosts, near=traits.near, **options)
    for pattern, tolerance in candidates.items():
        if not is_edited(pattern, tolerance, changes, literals):
            tolerances[pattern] = tolerance
    return tolerances
