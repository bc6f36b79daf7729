"""Rewrites every pattern and selector in a check's fields."""

from typing import Any

from pytest_rea.migrations.patterns import PatternRewriter

type CheckFields = dict[str, Any]

COMPARISON_KINDS = ("unchanged", "matches_end")
SELECTOR_FIELDS = ("matching", "meets")


def list_patterns(check: CheckFields) -> list[str]:
    """Return the pointer of `check`, or the patterns of its scope."""
    return [check["pointer"]] if "pointer" in check else list(check.get("scope", ()))


def list_selectors(check: CheckFields) -> list[str]:
    selectors = [check[field] for field in SELECTOR_FIELDS if field in check]
    return [*selectors, *check.get("members", ())]


def rewrite_fields(check: CheckFields, rewriter: PatternRewriter) -> CheckFields:
    """Return `check` with the current reading's name, and with every pattern and selector rewritten."""
    rewrite = rewriter.rewrite_pattern
    check = check | {"reading": rewriter.edition.replacement}
    if "pointer" in check:
        check["pointer"] = rewrite(check["pointer"])
    for field in ("scope", "sum", "except", "ignore", "unordered"):
        if field in check:
            check[field] = [rewrite(pattern) for pattern in check[field]]
    for field in ("near", "loose"):
        if isinstance(check.get(field), dict):
            check[field] = {rewrite(pattern): value for pattern, value in check[field].items()}
    if "ids" in check:
        check["ids"] = [rewrite_id_group(group, rewriter) for group in check["ids"]]
    if "runs" in check:
        check["runs"] = [rewriter.xml_names.get(tag, tag) for tag in check["runs"]]
    if "let" in check:
        check["let"] = {name: rewrite_lookup(source, rewriter) for name, source in check["let"].items()}
    if "by" in check:
        check["by"] = [sort_key | {"key": rewriter.rewrite_suffix(sort_key["key"])} for sort_key in check["by"]]
    # A pointer names a list whose members the selectors match, and a scope names the members themselves.
    if "pointer" in check:
        containers = rewriter.find_values(check["pointer"])
    else:
        containers = [rewriter.find_values(pattern) for pattern in check.get("scope", ())]
    for field in SELECTOR_FIELDS:
        if field in check:
            check[field] = rewriter.rewrite_selector(check[field], containers)
    if "members" in check:
        selectors = [rewriter.rewrite_selector(selector, containers) for selector in check["members"]]
        check["members"] = [rewriter.drop_stale_conditions(selector, containers) for selector in selectors]
    return check


def rewrite_id_group(group: CheckFields, rewriter: PatternRewriter) -> CheckFields:
    return {
        "members": rewriter.rewrite_pattern(group["members"]),
        "id": rewriter.rewrite_suffix(group["id"]),
        "references": [rewriter.rewrite_pattern(pattern) for pattern in group["references"]],
    }


def rewrite_lookup(source: str | CheckFields, rewriter: PatternRewriter) -> str | CheckFields:
    """Rewrite one entry of `let`. An entry with a file of its own has its own reading, and is migrated separately."""
    if isinstance(source, str):
        return rewriter.rewrite_pattern(source)
    if "file" in source:
        return source
    rewritten = rewrite_fields(source, rewriter)
    del rewritten["reading"]
    return rewritten
