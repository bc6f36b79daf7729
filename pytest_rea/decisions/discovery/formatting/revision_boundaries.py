"""Asks whether the tracked changes that an edit made must have the recorded boundaries."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import Item, NewItemFinder
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.texts import count_words
from pytest_rea.readings.office.document.revisions import REVISIONS, describe_revisions, has_revisions

PARAGRAPH_PATTERNS = ("/paragraphs/*", "/paragraphs/*/rows/*/cells/*")
REVISION_KEYS = ("changes", "phrases")
MAX_PARAGRAPHS = 20
# For each recorded revision, the number of unchanged words that an attempt may delete and insert again.
MAX_RETYPED_WORDS = 3


def find_revised_paragraphs(edit: Edit) -> list[Item]:
    """Return the existing paragraphs that have tracked changes, and had none before the edit."""
    finder = NewItemFinder(edit, [f"{pattern}/{key}" for pattern in PARAGRAPH_PATTERNS for key in REVISION_KEYS])
    paragraphs = []
    for pattern in PARAGRAPH_PATTERNS:
        for item in finder.find_changed_items(pattern, lambda change: True):
            is_revised = "text" in item.location.value and has_revisions(item.location.value)
            if is_revised and item.before and not has_revisions(item.before.value):
                paragraphs.append(item)
    return paragraphs


def build_boundary_option(edit: Edit, paragraphs: list[Item], option_id: str, description: str) -> Option:
    exemptions, checks = [], []
    for paragraph in paragraphs:
        pointer, value = paragraph.pointer, paragraph.location.value
        recorded = describe_revisions(value)
        name = f"revisions of {value['text'] or recorded['deleted_text']}"
        exemptions += [Exemption("value", f"{pointer}/{key}") for key in REVISION_KEYS]
        fields = {"pointer": f"{pointer}/revisions", "value": recorded["revisions"]}
        checks.append(edit.build_check(name, "value_equals", reading=REVISIONS, **fields))
        if option_id == "same-phrase":
            revision_count = max(len(value.get("changes", ())), 1)
            limit = count_words(recorded["deleted_text"]) + MAX_RETYPED_WORDS * revision_count
            fields = {"scope": [f"{pointer}/deleted_text"], "meets": f"[words(.)<={limit}]"}
            checks.append(edit.build_check(f"extent of {name}", "every", reading=REVISIONS, **fields))
    return Option(option_id, description, exemptions, checks=checks)


def discover_revision_boundaries(edit: Edit) -> Iterator[Decision]:
    """Yield one decision for the tracked changes in the existing paragraphs of a text document."""
    if not str(edit.versions.reading).startswith("document/"):
        return
    paragraphs = find_revised_paragraphs(edit)
    if not 0 < len(paragraphs) <= MAX_PARAGRAPHS:
        return
    requirement = "Accepting the changes must give the recorded text, and rejecting them the earlier text."
    descriptions = {
        "same-phrase": f"{requirement} Each may also replace up to {MAX_RETYPED_WORDS} unchanged words.",
        "any": f"{requirement} The whole text of a paragraph may be replaced.",
    }
    options = [build_boundary_option(edit, paragraphs, *each) for each in descriptions.items()]
    yield Decision(
        id=edit.build_id("tracked changes", "boundaries"),
        kind="method",
        file=edit.versions.file,
        question="Must each tracked change delete and insert exactly the recorded characters?",
        options=[Option("exact", "Only the recorded deletions and insertions pass, in their order."), *options],
        default="same-phrase",
    )
