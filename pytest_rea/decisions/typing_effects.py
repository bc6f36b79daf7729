"""Exemptions for what a word processor changes when someone types: it links addresses, and resizes ranges."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import OBJECTS

ADDRESS = re.compile(r"(?<![\w.+-])(?:(?:https?://|www\.)[^\s<>\"\[\]]*[\w/]|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)")
# A check may list only so many patterns.
MAX_PATTERNS = 20
# The lists of items that cover a range of text, each with the key that identifies an item.
RANGE_NAME_KEYS = {"bookmarks": "name", "comments": "text"}


def list_autolink_exemptions(versions: Versions) -> Iterator[Exemption]:
    """Yield exemptions for an `autolink` on the addresses that are plain text in the end.

    An address that is a link in any recorded version is not exempt, so adding or removing a link is still checked.
    """
    texts = [text for text in list_values(versions.end, "/**/text") if isinstance(text, str)]
    addresses = dict.fromkeys(chain.from_iterable(map(ADDRESS.findall, texts)))
    if not addresses:
        return
    documents = filter(None, (versions.before, versions.end, *versions.sources))
    linked_texts = {text for document in documents for text in list_values(document, "/**/phrases/[link*=]/text")}
    plain_addresses = [address for address in addresses if not any(address in text for text in linked_texts)]
    conditions = [f"[text={address}]" for address in plain_addresses[:MAX_PATTERNS]] if linked_texts else [""]
    patterns = [spell_pointer(["**", "phrases", f"[autolink#=true]{condition}"]) for condition in conditions]
    # Where the address is the whole text, the style of the link is the `look` of the paragraph or the cell.
    whole_texts = set(texts)
    for address in islice((address for address in plain_addresses if address in whole_texts), MAX_PATTERNS):
        selector = f"[*][text={address}][>phrases/*/autolink#=true]"
        patterns += [spell_pointer(["**", selector, "look", key]) for key in ("underline", "colour")]
    for pattern in patterns:
        yield Exemption("value", pattern, ExemptionReason.AUTOCORRECT)


def may_gain_autolink(location: Location) -> bool:
    """Return whether `location` is, contains or formats a text with an address, so an `autolink` can change it."""
    if location.is_leaf:
        return False
    paragraph = location.parent if location.key in ("phrases", "look") and location.parent else location
    return any(leaf.key == "text" and ADDRESS.search(str(leaf.value)) for leaf in paragraph.leaves())


def list_range_exemptions(changes: list[ValueChange]) -> Iterator[Exemption]:
    """Yield exemptions for the `range` of each comment and bookmark that a paragraph had before its text changed.

    Such a range depends on whether the text was overtyped, or deleted and typed again.
    """
    patterns: dict[str, list[str]] = {key: [] for key in RANGE_NAME_KEYS}
    for change in changes:
        paragraph = change.before.parent if change.before and change.before.key == "text" else None
        if paragraph is None or not isinstance(paragraph.value, OBJECTS):
            continue
        for key, name_key in RANGE_NAME_KEYS.items():
            for item in paragraph.value.get(key, ()):
                selector = "*" if "][" in item[name_key] else f"[{name_key}={item[name_key]}]"
                patterns[key].append(spell_pointer(["**", key, selector, "range*"]))
    for key, item_patterns in patterns.items():
        for pattern in item_patterns if len(item_patterns) <= MAX_PATTERNS else [f"/**/{key}/*/range*"]:
            yield Exemption("value", pattern, ExemptionReason.DERIVED)


def list_typing_exemptions(versions: Versions, changes: list[ValueChange]) -> list[Exemption]:
    """Return the exemptions for the side effects of typing, if the document's reading has formatted text."""
    if not versions.end.traits.has_formatted_text:
        return []
    return [*list_autolink_exemptions(versions), *list_range_exemptions(changes)]
