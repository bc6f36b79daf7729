"""Quotations, words and numbers that the end lacks or spells otherwise, and quotations that the seed already holds."""

import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import SequenceMatcher

from pytest_rea.changes.value_summaries import is_opaque, quote_text
from pytest_rea.decisions.literals import NUMBER, split_words
from pytest_rea.drafting.review.contradictions.contradiction import Contradiction
from pytest_rea.drafting.review.contradictions.evidence import Evidence, Leaf, compact_text
from pytest_rea.grading.values import as_decimal

# The keys under which a reading holds what a person typed.
TYPED_KEYS = ("text", "value", "name", "title", "notes", "comment", "subject", "summary", "fn", "description")
MIN_QUOTATION_LENGTH = 3
# A shorter quotation that is nowhere in the files is as likely the name of a command or an option.
MIN_SENTENCE_WORD_COUNT = 4
MIN_SIMILARITY = 0.75
MAX_TEXTS_COMPARED, MAX_TEXT_LENGTH = 300, 2000
MIN_MISSPELT_LENGTH, MIN_MISTYPED_DIGITS = 5, 3
MAX_UNSTATED_NUMBERS = 5
# A typed number this close to a stated one, as a share of it, is taken for a wrong copy of it.
MAX_RELATIVE_ERROR = 0.001
# A quotation with one of these is a pattern, a formula or a file name, and no text has it as it stands.
PLACEHOLDER = re.compile(
    r"<[^<>]+>|\{[^{}]*\}|\[[^\[\]]+\]|\.\.\.|…|\*|\b(?:[NX]+|YY+|MM|DD)\b|^[=,)]|\w\(\w|\.\w{2,4}$"
)


def list_quotations(evidence: Evidence) -> list[str]:
    """Return the prompt's quotations, without the punctuation of its own sentence at their ends."""
    quotations = (text.strip().rstrip(".,;:") for text in evidence.literals.quotations)
    return list(dict.fromkeys(text for text in quotations if len(text) >= MIN_QUOTATION_LENGTH))


def is_typed(leaf: Leaf) -> bool:
    """Return False for a property of a reading that nobody types, and for what a cell calculates or displays."""
    key, parent = leaf.location.key, leaf.location.parent
    if leaf.traits.has_cells:
        return key in TYPED_KEYS and key != "text" and parent is not None and "formula" not in parent.value
    is_data = not leaf.traits.places or leaf.location.trail[0] in ("data", "groups", "tables", "root", "lines")
    return is_data or key in TYPED_KEYS


def list_typed_texts(leaves: list[Leaf]) -> list[Leaf]:
    """Return one of `leaves` for each distinct text that a person may have typed."""
    texts = {
        leaf.value: leaf
        for leaf in reversed(leaves)
        if isinstance(leaf.value, str) and leaf.value.strip() and not is_opaque(leaf.value, leaf.location.key)
        if is_typed(leaf)
    }
    return list(reversed(texts.values()))[:MAX_TEXTS_COMPARED]


def find_nearest_passage(quotation: str, text: str) -> tuple[float, str]:
    """Return the run of words in `text` that is most like `quotation`, with their similarity from 0 to 1."""
    words, word_count = text[:MAX_TEXT_LENGTH].split(), len(quotation.split())
    matcher = SequenceMatcher(None, "", quotation.casefold(), autojunk=False)
    best = (0.0, "")
    for length in sorted({min(max(word_count + extra, 1), len(words)) for extra in (-1, 0, 1)}):
        for start in range(len(words) - length + 1):
            passage = " ".join(words[start : start + length])
            matcher.set_seq1(passage.casefold())
            if matcher.real_quick_ratio() >= MIN_SIMILARITY and matcher.quick_ratio() > max(best[0], MIN_SIMILARITY):
                best = max(best, (matcher.ratio(), passage))
    return best


def is_new_text(evidence: Evidence, text: str) -> bool:
    """Return whether neither the prompt nor a file of the seed has `text`."""
    is_stated = compact_text(text) in compact_text(evidence.prompt)
    return not (is_stated or evidence.seed.has_text(text) or evidence.unedited.has_text(text))


def check_quotation(evidence: Evidence, quotation: str) -> Contradiction | None:
    """Return a contradiction if no state has `quotation`. All of a large file is searched only to confirm one."""
    if compact_text(quotation) in evidence.end.sampled_text or not (found := find_substitute(evidence, quotation)):
        return None
    return None if evidence.end.has_text(quotation) or evidence.seed.has_text_in_any_case(quotation) else found


def find_substitute(evidence: Evidence, quotation: str) -> Contradiction | None:
    """Return what the edit wrote in place of `quotation`, on the assumption that no state has it."""
    if PLACEHOLDER.search(quotation) or not any(map(str.isalpha, quotation)):
        return None
    literal, texts = f'"{quotation}"', list_typed_texts(evidence.written)
    passages = [(*find_nearest_passage(quotation, leaf.value), leaf) for leaf in texts]
    for similarity, passage, leaf in sorted(passages, key=lambda found: -found[0])[:1]:
        is_document = leaf.traits.is_all_content or leaf.location.trail[:1] == ("lines",)
        # An application may store the choice "Dark" as "dark" or as "prefer-dark".
        is_option = not is_document and evidence.end.has_text_in_any_case(quotation)
        if similarity >= MIN_SIMILARITY and not is_option and is_new_text(evidence, passage):
            return Contradiction("end", "text", leaf.file, literal, quote_text(passage), leaf.describe_location())
    documents = evidence.end.documents
    holds_only_text = all(
        each.traits.has_cells or each.traits.has_formatted_text or each.format == "text" for _, each in documents
    )
    if not documents or not holds_only_text:
        return None
    unstated = [leaf for leaf in texts if any(map(str.isalpha, leaf.value)) and is_new_text(evidence, leaf.value)]
    is_sentence = len(split_words(quotation)) >= MIN_SENTENCE_WORD_COUNT
    if not (len(unstated) == 1 or is_sentence) or evidence.is_known_elsewhere(quotation):
        return None
    if len(unstated) == 1:
        leaf = unstated[0]
        found = f"no such text, nor has the seed; the edit wrote {leaf.describe_value()}"
        return Contradiction("end", "text", leaf.file, literal, found, leaf.describe_location())
    return Contradiction("end", "text", documents[0][0], literal, "no such text")


def differs_by_one_character(first: str, second: str) -> bool:
    """Return whether one insertion, deletion, substitution or swap of neighbours turns `first` into `second`."""
    index = next((i for i, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), None)
    if index is None:
        return abs(len(first) - len(second)) == 1
    first, second = first[index:], second[index:]
    is_swap = first[:2] == second[1::-1] and first[2:] == second[2:]
    return is_swap or first[1:] in (second[1:], second) or first == second[1:]


def find_misspellings(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each unquoted word of the prompt that no file has, where the edit wrote it with one letter wrong."""
    quoted = {word for text in evidence.literals.quotations for word in split_words(text)}
    prompt_words = [word for word in dict.fromkeys(evidence.literals.words) if word.isalpha() and word not in quoted]
    for leaf in list_typed_texts(evidence.written):
        words = [word for word in split_words(leaf.value) if len(word) >= MIN_MISSPELT_LENGTH and word.isalpha()]
        for word in (word for word in words if word not in evidence.literals.words):
            # Words that differ only in their endings are forms of one word.
            similar = (each for each in prompt_words if each[:-1] != word[: len(each) - 1] and each[0] == word[0])
            for stated in (each for each in similar if differs_by_one_character(each, word)):
                is_copied = evidence.seed.has_text_in_any_case(word) or evidence.unedited.has_text_in_any_case(word)
                if not is_copied and not evidence.is_known_elsewhere(stated):
                    spelling = re.search(re.escape(stated), evidence.prompt, re.IGNORECASE)
                    literal = spelling[0] if spelling else stated
                    yield Contradiction(
                        "end", "text", leaf.file, literal, leaf.describe_value(), leaf.describe_location()
                    )


def find_mistyped_numbers(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each number of the prompt that no file has, where a small edit typed it with one digit wrong."""
    typed = list(filter(is_typed, evidence.written))
    numbers = {
        Decimal(number.replace(",", "")): leaf
        for leaf in typed[:MAX_TEXTS_COMPARED]
        for number in set(re.findall(NUMBER, str(leaf.value)))
        - set(re.findall(NUMBER, str(leaf.counterpart.value if leaf.counterpart else "")))
    }
    unstated = {number: leaf for number, leaf in numbers.items() if number not in evidence.literals.numbers}
    for text in dict.fromkeys(re.findall(NUMBER, evidence.prompt)) if len(unstated) <= MAX_UNSTATED_NUMBERS else ():
        stated = Decimal(text.replace(",", ""))
        digits = f"{stated.normalize():f}"
        if sum(map(str.isdigit, digits)) < MIN_MISTYPED_DIGITS or stated in numbers:
            continue
        for number, leaf in unstated.items():
            earlier = as_decimal(leaf.counterpart.value) if leaf.counterpart else None
            is_amount = earlier is not None and abs(number - earlier) == stated
            is_similar = differs_by_one_character(digits, f"{number.normalize():f}") and 0.2 < number / stated < 5
            is_similar = is_similar or abs(number / stated - 1) <= MAX_RELATIVE_ERROR
            if is_similar and not is_amount and not evidence.is_known_elsewhere(digits):
                yield Contradiction("end", "number", leaf.file, text, leaf.describe_value(), leaf.describe_location())
                break


def find_text_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    yield from filter(None, (check_quotation(evidence, quotation) for quotation in list_quotations(evidence)))
    yield from find_misspellings(evidence)
    yield from find_mistyped_numbers(evidence)
