"""The quick proofs of sameness change no verdict, and no word of one."""

import copy
from collections import Counter
from random import Random

import pytest

from pytest_rea.grading.credit.unit_faults import PositionalComparison
from pytest_rea.grading.diff import differences, fast_paths
from pytest_rea.grading.diff.comparisons import compare_documents, faults
from pytest_rea.grading.diff.filtered_views import FilteredView
from pytest_rea.grading.documents import Document
from pytest_rea.grading.messages.difference_text import as_damage
from pytest_rea.grading.traits import Traits

TRAITS = Traits(position_keys=("row",))
VALUES = [0, 1, 1.0, True, False, "1", None, [1, 2], {}, *"aaaa"]
CELLS = ["A", "B", "*", "[*][formula=a]", "[*][value!=1]", "[*][#1]", "[*][#-1]", "**"]


def cell(random):
    return {key: random.choice(VALUES) for key in random.sample(["value", "formula", "value!"], random.randrange(4))}


def sheet(random):
    rows = [{"row": row, "cells": {key: cell(random) for key in random.sample("ABC", 2)}} for row in range(3)]
    return {"rows": rows}


def edited(random, original):
    view = copy.deepcopy(original)
    for _ in range(random.randint(1, 2)):
        row = random.choice(view["rows"])
        match random.randrange(6):
            case 0:
                row["cells"] = dict(reversed(row["cells"].items()))
            case 1:
                random.shuffle(view["rows"])
            case 2:
                row["row"] = random.randrange(4)
            case 3:
                row["cells"][random.choice("ABC")] = cell(random)
            case _:
                random.choice(list(row["cells"].values()))[random.choice(["value", "formula"])] = random.choice(VALUES)
    return view


def options(random):
    def pattern():
        return f"/rows/*/cells/{random.choice(CELLS)}{random.choice(['', '/value', '/formula'])}"

    # As in a drafted guard, where a selector asks about a field that is itself exempt.
    results = ["/rows/*/cells/*/formula", "/rows/*/cells/[*][formula=a]/value"]
    chosen = {
        "ignore": random.choice([results, [pattern(), pattern()]]),
        "scope": [pattern()],
        "unordered": ["/rows/*", "/rows/*/cells/*"],
    }
    return {name: setting for name, setting in chosen.items() if random.random() < (0.2 if "un" in name else 0.6)}


def complaints(check, *views):
    documents = (Document("json", view, cut=False, traits=TRAITS) for view in views)
    return [as_damage(each, TRAITS) for each in faults(check, compare_documents(check, *documents, ()))]


def keys_in_doubt(self, old, new):
    """The slow way still passes over fields that are the same, whatever a selector makes of their siblings."""
    one, other = old.value, new.value
    if not fast_paths.are_plain_twins(old, new):
        return None
    return {key for key in one | other if repr(one.get(key, ...)) != repr(other.get(key, ...))}


@pytest.mark.parametrize("batch_size", [2, fast_paths.BATCH_SIZE])
def test_a_comparison_finds_the_same_without_its_shortcuts(monkeypatch, batch_size):
    monkeypatch.setattr(fast_paths, "BATCH_SIZE", batch_size)
    random = Random(3)
    cases = [(options(random), view := sheet(random), edited(random, view)) for _ in range(1000)]
    quick = [complaints(*case) for case in cases]
    monkeypatch.setattr(fast_paths.FastPaths, "remove_alike", lambda _, pairs: pairs)
    monkeypatch.setattr(fast_paths.FastPaths, "align_members", lambda *_: None)
    monkeypatch.setattr(fast_paths.FastPaths, "keys_in_doubt", keys_in_doubt)
    monkeypatch.setattr(FilteredView, "build_cache_key", lambda *_: None)
    monkeypatch.setattr(FilteredView, "has_scalar_field", lambda *_: False)
    monkeypatch.setattr(FilteredView, "is_keywise", lambda *_: False)
    monkeypatch.setattr(differences, "raw_keys", lambda *sides: [[*map(fast_paths.raw_key, s)] for s in sides[:2]])
    for case, found in zip(cases, quick, strict=True):
        assert found == complaints(*case), case
    assert min(Counter(map(bool, quick)).values()) > 200


def list_positional_differences(check, *views):
    aligned = compare_documents(check, *(Document("json", view, cut=False, traits=TRAITS) for view in views), ())
    return [as_damage(each, TRAITS) for each in PositionalComparison(aligned.seed, aligned.attempt).all_differences()]


def test_partial_credit_pairs_long_lists_as_it_does_without_its_shortcut(monkeypatch):
    monkeypatch.setattr(fast_paths, "BATCH_SIZE", 2)
    random = Random(4)
    cases = [(options(random), view := sheet(random), edited(random, view)) for _ in range(500)]
    results = [list_positional_differences(*case) for case in cases]
    monkeypatch.delattr(PositionalComparison, "counterparts")
    assert results == [list_positional_differences(*case) for case in cases]
    assert sum(map(bool, results)) > 100
