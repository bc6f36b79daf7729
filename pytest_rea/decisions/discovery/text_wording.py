"""Decisions about texts that the request may leave to the agent's own words, and about the names of new things."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.changes.media_sources import MEDIA_READINGS
from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.text_locations import FreeText, TextLocator
from pytest_rea.decisions.discovery.text_spelling import (
    CASE_MODES,
    PROSE_SUFFIXES,
    build_case_option,
    describe_texts,
    list_plain_phrases,
)
from pytest_rea.decisions.discovery.wording_checks import FIELD, Requirement, build_text_checks, is_unordered_insertion
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.literals import CaseSensitive, split_words
from pytest_rea.decisions.positions import get_marker
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.decisions.text_variants import (
    SEED_SAMPLE_SIZE,
    WrittenText,
    get_fields,
    is_respelling,
    list_new_texts,
    list_written_texts,
)
from pytest_rea.decisions.typing_effects import ADDRESS
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.texts import count_words, loosened

MAX_DECISIONS, MAX_SINGLE_TEXTS = 6, 3
MAX_DEFAULT_WORDS = 3
MAX_LABEL_WORDS = 5
MAX_CANDIDATE_WORDS, MIN_CANDIDATE_LENGTH = 8, 5
WORD_RANGE = re.compile(r"([1-9][0-9]{0,4})(?:\.\.([1-9][0-9]{0,4}))?")
NUMBER = re.compile(r"\d+(?:[.:]\d+|,\d{3}(?!\d))*")
# A name that an application gives by default, such as `Layer 2` or `Table1`.
DEFAULT_NAME = re.compile(r"\D+\d{1,3}")
# A comma before three digits is a thousands separator.
PHRASE_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))")
PLAIN_PHRASE = re.compile(r"[^\W_]+(?: [^\W_]+)*")
# The differences that the operator `*~=` ignores.
CONTAINS_MODES = ("case", "spacing", "punctuation")


def build_option(edit: Edit, texts: list[FreeText], option: Option, requirement: Requirement) -> Option:
    exemptions = [exemption for text in texts for exemption in text.exemptions]
    checks = [check for text in texts for check in build_text_checks(edit, text, requirement)]
    first = texts[0]
    repeats = [text.pattern for text in texts[1:] if text.written.text == first.written.text]
    if repeats and not edit.versions.end.traits.is_all_content:
        # In a stored format, the repeats of a text refer to it.
        fields = {"let": {"text": first.pattern}, "scope": repeats, "meets": "[.={text}]"}
        checks.append(edit.build_check(f"{first.written.leaf.field} repeated", "every", **fields))
    if is_unordered_insertion(first.written):
        option = replace(option, description=f"{option.description} The earlier text must stay, before or after it.")
    elif first.written.insertion:
        option = replace(option, description=f"{option.description} The earlier text must stay where it is.")
    return replace(option, exemptions=exemptions, checks=checks)


def build_any_text_option(edit: Edit, texts: list[FreeText], argument: str) -> Option:
    match = WORD_RANGE.fullmatch(argument)
    if not match:
        raise ValueError(f"{argument!r} is not a positive word count, or a range such as 5..20")
    counts = [count_words(each.written.new_text) for each in texts]
    if min(counts) < int(match[1]) or max(counts) > int(match[2] or max(counts)):
        raise ValueError(f"the recording has {' and '.join(map(str, sorted(set(counts))))} words")
    length = f"{match[1]} to {match[2]}" if match[2] else f"at least {match[1]}"
    description = f"Any text of {length} word{'s' * (argument != '1')} passes, even an unrelated one."
    parameter = Parameter("MIN_WORDS[..MAX_WORDS]", partial(build_any_text_option, edit, texts))
    requirement = Requirement(int(match[1]), int(match[2]) if match[2] else None)
    return build_option(edit, texts, Option(f"any-text:{argument}", description, parameter=parameter), requirement)


def build_contains_option(edit: Edit, texts: list[FreeText], argument: str) -> Option:
    recorded_texts = [loosened(each.written.new_text, CONTAINS_MODES) for each in texts]
    phrase_lists, excluded_phrases = [], []
    for term in PHRASE_SEPARATOR.split(argument):
        alternatives = term.removeprefix("!")
        # An identifier or an address may have an underscore of its own.
        phrases = [
            phrase if phrase.casefold() in recorded_texts[0] else phrase.replace("_", " ")
            for phrase in alternatives.split("|")
        ]
        if not all(map(str.strip, phrases)) or "][" in alternatives:
            raise ValueError(f"{alternatives!r} has an empty phrase, or the characters ][")
        if term.startswith("!"):
            if any(loosened(phrase, CONTAINS_MODES) in text for phrase in phrases for text in recorded_texts):
                raise ValueError(f"the recorded text contains the excluded {' or '.join(map(repr, phrases))}")
            excluded_phrases += phrases
            continue
        if not all(any(loosened(phrase, CONTAINS_MODES) in text for phrase in phrases) for text in recorded_texts):
            raise ValueError(f"the recorded text does not contain {' or '.join(map(repr, phrases))}")
        phrase_lists.append(phrases)
    if not phrase_lists:
        raise ValueError(f"{argument!r} has only excluded phrases")
    exclusion = f"It must not contain {' or '.join(excluded_phrases)}. " if excluded_phrases else ""
    word_count = get_default_word_count(texts)
    length = f" of at least {word_count} words" if word_count > 1 else ""
    description = (
        f"Any text{length} passes if it contains {', and '.join(map(' or '.join, phrase_lists))}, in any case. "
        f"{exclusion}Replace this example by what each right text has: "
        "word stems, with | between synonyms and _ for a space, "
        "as in 'contains:apolog|sorry,next_week'. A negated text passes too, unless ! excludes its words, "
        "as in 'contains:open,!not|closed'."
    )
    words = [word for word in split_words(recorded_texts[0]) if len(word) >= MIN_CANDIDATE_LENGTH]
    longest_words = sorted(dict.fromkeys(words), key=len, reverse=True)[:MAX_CANDIDATE_WORDS]
    candidates = list(dict.fromkeys([*longest_words, *(word[:MIN_CANDIDATE_LENGTH] for word in longest_words)]))
    build_other = partial(build_contains_option, edit, texts)
    parameter = Parameter("STEM[|STEM...][,[!]STEM...]", build_other, candidates=candidates)
    option = Option(f"contains:{argument}", description, parameter=parameter)
    return build_option(edit, texts, option, Requirement(word_count, None, phrase_lists, excluded_phrases))


def get_default_word_count(texts: list[FreeText]) -> int:
    shortest = min(count_words(each.written.new_text) for each in texts)
    return max(1, min(shortest // 3, MAX_DEFAULT_WORDS))


def list_key_words(texts: list[FreeText]) -> list[str]:
    """Return the fields, the addresses or the numbers that all `texts` have, or else their longest common word."""
    first, *others = [each.written.new_text.casefold() for each in texts]
    longest_words = sorted(split_words(first), key=len, reverse=True)
    for candidates, limit in (*((each.findall(first), 3) for each in (FIELD, ADDRESS, NUMBER)), (longest_words, 1)):
        if common := [word for word in dict.fromkeys(candidates) if all(word in other for other in others)]:
            return common[:limit]
    return []


def is_prose_addition(written: WrittenText, edit: Edit) -> bool:
    """Return whether the text is new content for people, whose letter case no program depends on."""
    versions = edit.versions
    is_content = versions.end.traits.is_all_content and not versions.is_source_text
    return written.change.kind == "added" and (is_content or versions.file.lower().endswith(PROSE_SUFFIXES))


def has_like_texts(written: WrittenText, edit: Edit) -> bool:
    """Return whether the edit wrote a different text that a loose comparison of `written` would cover too."""
    others = list_written_texts(edit.changes)
    return any(each.leaf.segments == written.leaf.segments and each.text not in ("", written.text) for each in others)


def is_name(written: WrittenText) -> bool:
    """Return whether the text is the name of something new."""
    is_new = written.change.kind == "added" and written.change.location is not written.leaf
    return is_new and written.leaf.field.rpartition(":")[2].lower() in ("name", "label")


def list_chart_title_stems(written: list[WrittenText], edit: Edit) -> list[str]:
    """Return the stems of the longer words in a new chart's title, unless it has a number or repeats a value."""
    (change, leaf), *others = written
    if others or change.kind != "added" or leaf.key != "title" or "chart" not in get_fields(leaf):
        return []
    earlier_leaves = Location(edit.versions.before.view).leaves(SEED_SAMPLE_SIZE) if edit.versions.before else ()
    if NUMBER.search(leaf.value) or any(each.value == leaf.value for each in earlier_leaves):
        return []
    words = [word for word in split_words(leaf.value) if len(word) >= MIN_CANDIDATE_LENGTH]
    return list(dict.fromkeys(word[:MIN_CANDIDATE_LENGTH] for word in words))


def build_wording_decision(edit: Edit, texts: list[FreeText]) -> Decision:
    written, traits = [each.written for each in texts], edit.versions.end.traits
    recorded_texts = [each.text for each in written]
    is_prose = all(is_prose_addition(each, edit) and not has_like_texts(each, edit) for each in written)
    # A prompt that has the words of a text without quotation marks or its capitals leaves the letter case open.
    stated: dict[str, Any] = {"literals": recorded_texts, "vetoes": [Aspect.LETTER_CASE]} if is_prose else {}
    # Such a prompt describes an appointment, and does not dictate its summary.
    is_described = is_prose and len(written) == 1 and written[0].leaf.key == "summary"
    title_stems = list_chart_title_stems(written, edit)
    options = [Option("exact", "Only the recorded words pass. Choose this if the request gives or determines them.")]
    if not list_plain_phrases(written, edit) and not is_respelling(edit.changes, CASE_MODES):
        options.append(replace(build_case_option(written), **({} if is_described else stated)))
    if is_described and PLAIN_PHRASE.fullmatch(written[0].text):
        argument = written[0].text.casefold().replace(" ", "_")
        options.append(replace(build_contains_option(edit, texts, argument), **stated))
    elif title_stems:
        options.append(build_contains_option(edit, texts, "|".join(title_stems)))
    elif words := list_key_words(texts):
        # Two numbers that are joined by a comma may read as one with a thousands separator.
        is_ambiguous = PHRASE_SEPARATOR.split(",".join(words)) != words
        options.append(build_contains_option(edit, texts, words[0] if is_ambiguous else ",".join(words)))
    options.append(build_any_text_option(edit, texts, str(get_default_word_count(texts))))
    are_names = all(map(is_name, written))
    noun = "name" if are_names else "wording"
    has_default_names = (
        are_names and traits.is_all_content and all(DEFAULT_NAME.fullmatch(each.text) for each in written)
    )
    is_name_free = has_default_names and not edit.versions.is_source_text
    capitalised_texts = [
        CaseSensitive(text.removeprefix(get_marker(text)).strip()) for text in recorded_texts if not text.islower()
    ]
    return Decision(
        id=edit.build_id(" ".join(split_words(written[0].new_text)[:4]), noun),
        kind="name" if are_names else "text",
        file=edit.versions.file,
        question=f"Does the request determine the {noun} {describe_texts(written, edit)}?",
        options=options,
        default="contains" if title_stems else "any-text" if is_name_free else "exact",
        aspects=[Aspect.NAME] if are_names else (),
        literals=capitalised_texts if is_prose and not has_default_names else recorded_texts,
        quotable_texts=recorded_texts if is_prose and not has_default_names else (),
        locations=[each.leaf for each in written],
    )


def get_group_key(leaf: Location) -> Hashable:
    """Return a key that is equal for the texts of one property of sibling members."""
    role = get_fields(leaf).get("role") or (leaf.owner and leaf.owner.segment)
    # The cells of a row are its labels, unless they are sentences.
    segments = leaf.segments[: leaf.trail.index("cells")] if "cells" in leaf.trail else leaf.segments
    return segments, role, count_words(leaf.value) > MAX_LABEL_WORDS


def discover_wordings(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each new text or, where there are many, for each group of like ones."""
    if edit.versions.reading and edit.versions.reading.startswith(MEDIA_READINGS):
        return
    written_texts = list_new_texts(edit.versions, edit.changes, edit.case)
    locator = TextLocator(edit, written_texts)
    texts = list(filter(None, map(locator.locate_text, written_texts)))
    groups: defaultdict[Hashable, list[FreeText]] = defaultdict(list)
    counts = Counter(text.written.text for text in texts)
    for text in texts:
        is_single = len(counts) <= MAX_SINGLE_TEXTS or counts[text.written.text] > 1
        groups[text.written.text if is_single else get_group_key(text.written.leaf)].append(text)
    longest = sorted(groups.values(), key=lambda group: -max(count_words(each.written.text) for each in group))
    for group in groups.values():
        if any(group is each for each in longest[:MAX_DECISIONS]):
            yield build_wording_decision(edit, group)


def discover_range_names(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each defined name that the edit added to a workbook, if no other has its range."""
    names = edit.versions.end.view.get("names", {}) if edit.versions.end.traits.has_cells else {}
    earlier_names = edit.versions.before.view.get("names", {}) if names and edit.versions.before else names
    # A name with a sheet is a print range, or is local to that sheet.
    new_names = [name for name in names if name not in earlier_names and name.isidentifier() and name[0] != "_"]
    formulas = [*names.values(), *earlier_names.values()]
    for name in (name for name in new_names[:MAX_DECISIONS] if formulas.count(names[name]) == 1):
        pattern = spell_pointer(["names", f"[*][.={names[name]}]"])
        check = edit.build_check(f"name of {names[name]}", "count", scope=[pattern], equals=1)
        yield Decision(
            id=edit.build_id(name, "name"),
            kind="name",
            file=edit.versions.file,
            question=f"Does the request determine the name {quote_text(name)} for {quote_text(names[name])}?",
            options=[
                Option("exact", "Only the recorded name passes."),
                Option("any", "Any one name for that range passes.", [Exemption("value", pattern)], checks=[check]),
            ],
            default="any",
            aspects=[Aspect.NAME],
            literals=[name],
        )
