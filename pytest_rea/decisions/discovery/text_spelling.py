"""Decisions that compare new values loosely: colours, letter case, typographic punctuation, dates and HTML tags."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.value_summaries import join_within, quote_text
from pytest_rea.decisions.completion_stamps import MAX_STAMPED_LINES, find_stamp_pattern, get_completion_date
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.decisions.text_variants import (
    EMPHASIS_TAGS,
    MAX_LEAVES,
    WrittenText,
    is_respelling,
    is_typed_text,
    list_new_emphasis_elements,
    list_stored_texts,
    list_written_texts,
)
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.colours import ALIASES, family_of, shade_of, tone_of
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.texts import LooseMode, loosened

MAX_COLOUR_DECISIONS = 6
NEUTRAL_FAMILIES = ("black", "white")
TONE_ASPECTS = {"dark": Aspect.DARK, "light": Aspect.LIGHT}
AUTOCORRECTED = re.compile(r"""['"]| - |\.\.\.""")
LOWERCASE_ITEM = re.compile(r"(?:[-*•] )?([^\W\d_]+(?: [^\W\d_]+)*)")
PROSE_SUFFIXES = (".txt", ".md")
CASE_MODES: tuple[LooseMode, ...] = ("case", "spacing", "full_stop")


def describe_texts(texts: Sequence[WrittenText], edit: Edit) -> str:
    """Return the first of `texts` and their location."""
    values = list(dict.fromkeys(each.new_text for each in texts))
    shown = join_within((quote_text(value, 50) for value in values), len(values), 110)
    where = describe_locations([each.leaf for each in texts], edit.versions.end.traits).partition(' ("')[0]
    return f"{shown} ({where})"


def build_exemptions(texts: Sequence[WrittenText], modes: Sequence[LooseMode]) -> list[Exemption]:
    return list(dict.fromkeys(each.build_exemption(mode) for each in texts for mode in modes))


def list_earlier_colours(texts: Sequence[WrittenText], edit: Edit) -> set[str]:
    """Return the colours that the file had before the edit, in the properties that `texts` are."""
    patterns = dict.fromkeys(spell_pointer(each.leaf.segments) for each in texts)
    values = (value for pattern in patterns for value in list_values(edit.versions.before, pattern, MAX_LEAVES))
    return {value for value in values if isinstance(value, str) and family_of(value)}


def build_colour_option(
    option_id: str, description: str, mode: LooseMode, texts: Sequence[WrittenText], edit: Edit
) -> Option | None:
    """Return the option that compares the colours `texts` in `mode`, or None if the seed's colours would pass."""
    if is_respelling([each.change for each in texts], [mode]):
        return None
    exemptions = build_exemptions(texts, [mode])
    # A cell's derived look is compared where the method is free.
    looks = [pattern for pattern in edit.versions.end.traits.derived if pattern.endswith("/look")]
    for key in dict.fromkeys(each.leaf.key for each in texts):
        exemptions += [Exemption(mode, look + spell_pointer([key]), in_the_rest=False) for look in looks]
    return Option(option_id, description, exemptions)


def build_colour_decision(family: str, texts: list[WrittenText], is_only_family: bool, edit: Edit) -> Decision | None:
    colour, shade = texts[0].text, shade_of(texts[0].text)
    names = [family, *(alias for alias, name in ALIASES.items() if name == family)]
    options = [Option("exact", f"Only {colour} passes.", cues=[Aspect.EXACT_COLOUR])]
    tone = tone_of(colour)
    description = f"Any {shade} passes. A {family} of another lightness fails."
    if tone and (option := build_colour_option("shade", description, "shade", texts, edit)):
        options.append(replace(option, cues=[TONE_ASPECTS[tone]], literals=names))
    description = f"Any colour that a person would call {family} passes, light or dark. Other colours fail."
    if option := build_colour_option("family", description, "colour", texts, edit):
        options.append(replace(option, literals=names, vetoes=list(TONE_ASPECTS.values())))
    earlier_colours = list_earlier_colours(texts, edit)
    is_inherited = colour in earlier_colours or family in NEUTRAL_FAMILIES
    if is_inherited and all(each.change.location.is_member for each in texts):
        return None
    description = "Any colour but white and black passes, if the content stays legible. No colour at all fails."
    is_first_colour = all(family_of(each) in NEUTRAL_FAMILIES for each in earlier_colours)
    if is_only_family and is_first_colour and family not in NEUTRAL_FAMILIES:
        option = build_colour_option("any", description, "any_colour", texts, edit)
        vetoes = [Aspect.COLOUR_NAME, Aspect.LOOK, *TONE_ASPECTS.values()]
        options += [replace(option, cues=[Aspect.PROMINENCE] * (tone != "dark"), vetoes=vetoes)] if option else []
    where = describe_locations([each.leaf for each in texts], edit.versions.end.traits)
    question = f"Which colours does the request accept for {where}? The recording has {colour}, a {shade}."
    decision = Decision(edit.build_id(family, "colour"), "style", edit.versions.file, question, options)
    return replace(decision, locations=[each.leaf for each in texts]) if len(options) > 1 else None


def discover_colours(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each family of which the edit wrote one colour. Two shades must be told apart."""
    texts_by_family: defaultdict[str, list[WrittenText]] = defaultdict(list)
    for written in list_written_texts(edit.changes):
        if family := family_of(written.text):
            texts_by_family[family].append(written)
    hue_count = len(texts_by_family.keys() - set(NEUTRAL_FAMILIES))
    decisions = (
        build_colour_decision(family, texts, hue_count == 1, edit)
        for family, texts in texts_by_family.items()
        if len({each.text for each in texts}) == 1
    )
    yield from islice(filter(None, decisions), MAX_COLOUR_DECISIONS)


def list_plain_phrases(texts: Sequence[WrittenText], edit: Edit) -> list[str]:
    """Return the words of each of `texts` if all are new lowercase items of a plain list, and else nothing."""
    versions = edit.versions
    is_source = versions.end.format == "text" or versions.is_source_text
    if not is_source or not versions.file.lower().endswith(PROSE_SUFFIXES):
        return []
    matches = [LOWERCASE_ITEM.fullmatch(each.text) for each in texts if each.change.kind == "added"]
    phrases = [match[1] for match in matches if match and match[1].islower()]
    return phrases if len(phrases) == len(texts) else []


def build_case_option(texts: Sequence[WrittenText]) -> Option:
    description = "Letter case, extra spaces and a final full stop may differ. The words must be the same."
    return Option("any-case", description, build_exemptions(texts, CASE_MODES))


def discover_typography(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit typed punctuation that autocorrect changes, or lowercase items of a list."""
    versions = edit.versions
    texts = list_stored_texts(versions, edit.changes)
    corrected = [each for each in texts if AUTOCORRECTED.search(loosened(each.text, ["punctuation"]))]
    typed = [each for each in corrected if is_typed_text(each.leaf, versions)]
    has_autocorrect = versions.end.traits.is_all_content and not versions.is_source_text
    exact = Option("exact", "Each character must be as recorded.")
    if has_autocorrect and typed and not is_respelling(edit.changes, ["punctuation"]):
        description = "Quotes, dashes and dots may be straight or typographic, as autocorrect leaves them."
        option = Option("any-quotes", description, build_exemptions(corrected, ["punctuation"]))
        question = f"Must the quotes and dashes in {describe_texts(typed, edit)} be exactly as recorded?"
        decision = Decision(edit.build_id("punctuation"), "text", versions.file, question, [exact, option])
        yield replace(decision, default=option.id, aspects=[Aspect.PUNCTUATION])
    elif phrases := list_plain_phrases(texts, edit):
        option = replace(build_case_option(texts), literals=phrases, vetoes=[Aspect.LETTER_CASE])
        question = f"Does the request determine the letter case of {describe_texts(texts, edit)}?"
        decision = Decision(edit.build_id("letter case"), "text", versions.file, question, [exact, option])
        yield replace(decision, quotable_texts=[each.text for each in texts])


def discover_completion_dates(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if ticking a to-do line stamped it with a date."""
    changes = [change for change in edit.changes if change.kind == "changed"]
    texts = list_stored_texts(edit.versions, changes) if len(edit.changes) <= MAX_STAMPED_LINES else []
    patterns = {each: pattern for each in texts if (pattern := find_stamp_pattern(each.leaf, edit.versions))}
    if patterns:
        exemptions = [Exemption("completion_date", pattern, in_the_rest=False) for pattern in patterns.values()]
        yield Decision(
            id=edit.build_id("completion date"),
            kind="text",
            file=edit.versions.file,
            question=f"Does the request give the completion date in {describe_texts(list(patterns), edit)}?",
            options=[
                Option("exact", "Only the recorded date passes."),
                Option("any", "Any date passes, such as the day of the attempt. A line without one fails.", exemptions),
            ],
            default="any",
            # However a prompt spells a date, it has the year.
            literals=[int(str(get_completion_date(each.text))[:4]) for each in patterns],
        )


def discover_emphasis_tags(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit added an HTML element that has a synonym, as `b` has `strong`."""
    if elements := list_new_emphasis_elements(edit.versions, edit.changes):
        tags = list(dict.fromkeys(str(element.tag) for element in elements))
        description = "<b> or <strong>, <i> or <em>, and <s> or <strike> are equal."
        yield Decision(
            id=edit.build_id("emphasis", "tag"),
            kind="method",
            file=edit.versions.file,
            question=f"Does the request name the tag for emphasis? The recording adds <{'>, <'.join(tags)}>.",
            options=[
                Option("exact", "Only the recorded tags pass."),
                Option("any", description, [Exemption("tag", "/root/**/name", in_the_rest=False)]),
            ],
            default="any",
            aspects=[Aspect.METADATA],
            literals=list(EMPHASIS_TAGS),
        )
