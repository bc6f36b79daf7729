"""Converts exemptions to the options of a comparison, and tests their patterns for overlap."""

from collections.abc import Iterable
from typing import Any

from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.drafting.classification.ids import IdGroup
from pytest_rea.grading.texts import LOOSE_WAYS


def convert_to_options(exemptions: Iterable[Exemption], families: Iterable[IdGroup]) -> dict[str, Any]:
    """Return `exemptions` as the options `ignore`, `unordered`, `ids` and `loose`, without the empty ones."""
    options: dict[str, Any] = {"ignore": [], "unordered": [], "ids": [], "loose": {}}
    families_by_pattern = {family.id_pattern: family for family in families}
    for kind, pattern, *_ in exemptions:
        if kind in LOOSE_WAYS:
            options["loose"].setdefault(pattern, []).append(kind)
        elif kind == "id":
            family = families_by_pattern[pattern]
            if family.references:
                options["ids"].append(family.option)
            else:
                options["ignore"].append(family.members + family.id_pointer)
        elif kind == "value":
            options["ignore"].append(pattern)
        elif kind != "place":
            options["unordered"].append(pattern)
    options["ignore"] = list(dict.fromkeys(options["ignore"]))
    return {name: entries for name, entries in options.items() if entries}


def may_overlap(first: Iterable[str], second: Iterable[str]) -> bool:
    """Return False if two patterns, given as segments, differ in a plain key, and so name nothing in common."""
    for first_step, second_step in zip(first, second, strict=False):
        if "**" in (first_step, second_step):
            return True
        if first_step != second_step and not any(mark in first_step + second_step for mark in "*["):
            return False
    return True
