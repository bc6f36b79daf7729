"""Finds the paragraphs that an edit changed in generic XML, whose text an application may split into other runs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise.key_names import has_word, table, words
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.exemptions import Exemption, ExemptionReason
from pytest_rea.drafting.classification.ids import MEMBERS_SAMPLED
from pytest_rea.grading.diff.filtered_views import DEFAULT_RUNS
from pytest_rea.grading.diff.inline_tags import is_plain_inline
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.values import ElementList, is_element, whole_text

RUN_TAGS = table("r run span tspan itext seg segment fragment chunk phrase inline")
DEFAULT_STYLE_WORDS = table("default defaults")
INHERITED_ATTRIBUTE_WORDS = table("font fontsize fontname fontfamily fcolor color colour size family lang language")


class Paragraph(NamedTuple):
    """An element whose children are running text, before and after the edit."""

    before: Location
    after: Location


def is_run(element: Location) -> bool:
    """Return whether `element` is named like a run and holds nothing but text, in its children or an attribute."""
    if element.tag is None or "".join(words(element.tag)) not in RUN_TAGS:
        return False
    return all(type(child) is str for child in element.value["children"])


def get_run_text(run: Location) -> str:
    attribute = find_text_attribute(run)
    return str(run.value["attributes"][attribute]) if attribute else whole_text(run.value)


def is_split_sentence(texts: list[str]) -> bool:
    """Return whether `texts` are parts of one sentence, and not the values of a list."""
    return any(first.endswith(" ") != second.startswith(" ") for first, second in pairwise(texts))


def is_in_a_run(leaf: Location) -> bool:
    return leaf.owner is not None and is_run(leaf.owner)


def list_child_elements(element: Location) -> list[Location]:
    if isinstance(element.value["children"], ElementList):
        return []
    return [child for child in element.at("children").children() if child.tag]


def has_running_text(element: Location) -> bool:
    """Return whether `element` has several words of its own, runs, or children that split one sentence."""
    children = element.value["children"]
    if isinstance(children, ElementList):
        return False
    if any(type(child) is str and " " in child.lstrip() for child in children):
        return True
    runs = list(filter(is_run, list_child_elements(element)))
    run_texts = list(map(get_run_text, runs))
    has_adjacent_runs = any(int(second.key) == int(first.key) + 1 for first, second in pairwise(runs))
    if is_split_sentence(run_texts) or (not has_adjacent_runs and any(" " in text for text in run_texts)):
        return True
    has_only_texts = all(is_element(child) and list(map(type, child["children"])) == [str] for child in children)
    return has_only_texts and is_split_sentence([whole_text(child) for child in children])


def find_paragraph(change: ValueChange) -> Paragraph | None:
    """Return the outermost element of running text around `change`."""
    for depth, (before, after) in enumerate(change.pairs):
        is_inside = change.location.trail[depth + 1 : depth + 2] == ("children",)
        if after.tag and before.tag and is_inside and (has_running_text(before) or has_running_text(after)):
            return Paragraph(before, after)
    return None


def find_text_attribute(run: Location) -> str | None:
    """Return the attribute that holds the text of a run which has no children."""
    attributes = {name: value for name, value in run.value["attributes"].items() if not is_inherited(name)}
    if run.value["children"] or not attributes:
        return None
    return str(max(attributes, key=lambda name: len(attributes[name])))


def is_inherited(attribute_name: str) -> bool:
    return has_word(attribute_name, INHERITED_ATTRIBUTE_WORDS)


def list_runs(paragraph: Paragraph) -> list[Location]:
    return [child for version in paragraph for child in list_child_elements(version) if is_run(child)]


def list_markup_tags(paragraph: Location) -> set[str]:
    """Return the tags of the plain elements in `paragraph` that may mean something, as `<term>` does.

    A tag means nothing if it names a run, or if two neighbours that have it split a sentence.
    """
    elements = [inner for inner in paragraph.at("children").walk() if is_plain_inline(inner.value)]
    tags = {str(element.tag) for element in elements if not is_run(element)}
    for first, second in pairwise(paragraph.value["children"]):
        are_twins = is_element(first) and is_element(second) and first["name"] == second["name"]
        if are_twins and is_split_sentence([whole_text(first), whole_text(second)]):
            tags.discard(first["name"])
    return tags


def may_be_split(paragraph: Paragraph) -> bool:
    """Return whether the edit was to the text of `paragraph`, so that any plain element in it may count as a run."""
    is_retyped = whole_text(paragraph.before.value) != whole_text(paragraph.after.value)
    return is_retyped and not list_markup_tags(paragraph.before)


def build_runs_option(paragraphs: list[Paragraph], splittable_patterns: list[str]) -> list[str]:
    """Return the `runs` option for the runs in `paragraphs`, and for any plain element in `splittable_patterns`."""
    tags: dict[str, str] = {}
    for paragraph in paragraphs:
        for run in list_runs(paragraph):
            attribute = find_text_attribute(run)
            tags.setdefault(str(run.tag), f"{run.tag}@{attribute}" if attribute else str(run.tag))
    new_tags = [entry for entry in tags.values() if entry not in DEFAULT_RUNS]
    return [*DEFAULT_RUNS, *new_tags, *splittable_patterns] if new_tags else splittable_patterns


def find_inherited_values(paragraph: Location) -> dict[str, str]:
    """Return the formatting that a run in `paragraph` has if it states none."""
    values_by_name: dict[str, set[str]] = {}
    for leaf in paragraph.ancestors[0].leaves(MEMBERS_SAMPLED):
        if leaf.is_attribute and not is_in_a_run(leaf) and is_inherited(str(leaf.key)):
            values_by_name.setdefault(str(leaf.key), set()).add(leaf.value)
    # Where all of a document's styles agree, no chain of styles can lead to another value.
    inherited = {name: min(values) for name, values in values_by_name.items() if len(values) == 1}
    sources = [ancestor for ancestor in paragraph.ancestors if ancestor.tag]
    sources += [child for child in list_child_elements(paragraph) if has_word(str(child.tag), DEFAULT_STYLE_WORDS)]
    for source in sources:
        inherited |= {name: value for name, value in source.value["attributes"].items() if is_inherited(name)}
    return inherited


def list_inherited_exemptions(paragraph: Paragraph, pointer: str) -> Iterator[Exemption]:
    """Yield an exemption for each attribute with which a run would only repeat what it inherits.

    `pointer` names `paragraph` in every version of the document.
    """
    tags = dict.fromkeys(run.tag for run in list_runs(paragraph))
    inherited = find_inherited_values(paragraph.after) if tags else {}
    for tag in tags:
        for name, value in inherited.items():
            if "][" not in value:
                segments = ["children", f"[name={tag}][@{name}={value}]", "attributes", name]
                yield Exemption("value", pointer + spell_pointer(segments), ExemptionReason.DERIVED)
