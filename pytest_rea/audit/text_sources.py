"""Tells free text from text that an agent can take from the prompt or from the seed."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise

from pytest_rea.changes.locations import Location
from pytest_rea.decisions.literals import PREFIX_LENGTH, WORD, Literals, split_words
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.verdicts import Failure
from pytest_rea.tasks.case import Case

MAX_SEED_FILES = 200
ARCHIVE_READING = "archive"
# A word beside a day and a year is the name of a month, in any language.
WRITTEN_DATE = re.compile(r"\b\d\d?\w{0,2}\.? [^\W\d]+,? \d{4}\b|\b[^\W\d]+\.? \d\d?\w{0,2},? \d{4}\b")
# A text with this many words is a sentence, which is not given merely because each of its words occurs somewhere.
MIN_SENTENCE_WORDS = 5
# The similarity from which a word counts as the correction of a word of the earlier value.
MIN_CORRECTION_RATIO = 0.75


class TextSources:
    def __init__(self, case: Case, literals: Literals) -> None:
        self.case = case
        self.literals = literals
        self.prefixes = {word.removesuffix("s")[:PREFIX_LENGTH] for word in self.literals.words}

    def iterate_seed_texts(self) -> Iterator[str]:
        """Yield the paths of the seed's files, and the keys and texts in their best readings. Documents come first."""
        roles = self.case.capture.roles
        files = sorted(self.case.seed, key=lambda file: (roles.get(file) != "document", file.startswith(".")))
        yield from files
        for file in files[:MAX_SEED_FILES]:
            reading = self.case.seed[file].best_reading
            yield from self.iterate_texts(file, reading)
            # That reading has only the digests of the members.
            if reading == ARCHIVE_READING:
                yield from self.iterate_texts(file, None)

    def iterate_texts(self, file: str, reading: str | None) -> Iterator[str]:
        try:
            document = open_document(self.case.seed, file, reading)
        except Failure:
            return
        for location in Location(document.view).walk() if document else ():
            yield from (text for text in (location.key, location.value) if isinstance(text, str))

    @cached_property
    def seed_texts(self) -> dict[str, None]:
        """The distinct texts of the seed, in order."""
        return dict.fromkeys(self.iterate_seed_texts())

    @cached_property
    def source_text(self) -> str:
        """The words of the prompt and of the seed, in lowercase and with a space on each side."""
        words = WORD.findall(" ".join(self.seed_texts).casefold())
        return f"{self.literals.spaced_words}{' '.join(words)} "

    def is_given_word(self, word: str, earlier_words: list[str]) -> bool:
        if word.removesuffix("s")[:PREFIX_LENGTH] in self.prefixes:
            return True
        if get_close_matches(word, earlier_words, n=1, cutoff=MIN_CORRECTION_RATIO):
            return True
        # Chinese and Japanese have no spaces, so one of their words may be a part of a longer run.
        return (f" {word} " if word.isascii() else word) in self.source_text

    def replace_free_word(self, text: str) -> str:
        """Return `text` with another word in place of its longest one that the prompt lacks."""
        words = [word for word in WORD.findall(text) if word.isalpha()]
        free_words = [word for word in words if word.casefold() not in self.literals.words]
        return text.replace(max(free_words or words, key=len), "Otherwise", 1)

    def is_free_text(self, text: str, earlier_text: str) -> bool:
        """Return whether `text` has wording that is not in the prompt, the seed or `earlier_text`, which it replaces.

        Dates and words with digits do not count, since they may be computed.
        """
        words, earlier_words = split_words(WRITTEN_DATE.sub(" ", text)), split_words(earlier_text)
        if not words or f" {' '.join(words)} " in self.literals.spaced_words:
            return False
        typed_words = [word for word in words if word.isalpha() and len(word) > 1 and word not in earlier_words]
        if not all(self.is_given_word(word, earlier_words) for word in typed_words):
            return True
        pairs = [pair for pair in pairwise(words) if set(pair) <= set(typed_words)]
        if len(pairs) < MIN_SENTENCE_WORDS - 1 or set(typed_words) <= set(self.literals.words):
            return False
        return sum(f" {first} {second} " in self.source_text for first, second in pairs) * 2 < len(pairs)
