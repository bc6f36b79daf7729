"""The `revisions` reading: a document's own reading, with the effect of each paragraph's tracked changes added."""

from typing import Any

from pytest_rea.readings.legibility import find_base_reading
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.office.phrases import Run, find_phrases
from pytest_rea.readings.reading import OpenFile

REVISIONS = "revisions"
NON_STYLE_KEYS = ("text", "occurrence", "offset", "inserted")


def find_occurrence(text: str, substring: str, occurrence: int) -> int:
    """Return the index of that `occurrence` of `substring`, counted from 1 with overlaps, or `len(text)`."""
    index = -1
    for _ in range(occurrence):
        index = text.find(substring, index + 1)
        if index < 0:
            return len(text)
    return index


def find_phrase_range(text: str, phrase: Json) -> range:
    start = phrase.get("offset")
    if start is None:
        start = find_occurrence(text, phrase["text"], phrase.get("occurrence", 1))
    return range(start, min(start + len(phrase["text"]), len(text)))


def find_deletion_offset(text: str, deletion: Json) -> int:
    """Return the offset of `deletion` in `text`. White space directly before it is not counted."""
    word = deletion.get("after", "")
    offset = deletion.get("offset", find_occurrence(text, word, deletion.get("occurrence", 1)) + len(word))
    return min(int(offset), len(text))


def compute_rejected_text(paragraph: Json) -> str:
    """Return the text of `paragraph` with its changes rejected. A space may be on the wrong side of a deletion."""
    text = paragraph["text"]
    pieces = [*text, ""]
    for phrase in paragraph.get("phrases", ()):
        for index in find_phrase_range(text, phrase) if phrase.get("inserted") else ():
            pieces[index] = ""
    for deletion in reversed(paragraph.get("changes", ())):
        offset = find_deletion_offset(text, deletion)
        pieces[offset] = deletion["deleted"] + pieces[offset]
    return "".join(pieces)


def compute_accepted_phrases(paragraph: Json) -> list[Json]:
    """Return the phrases of `paragraph` with its insertions accepted."""
    text = paragraph["text"]
    runs: list[Run] = []
    offset = 0
    for phrase in paragraph.get("phrases", ()):
        span = find_phrase_range(text, phrase)
        style = {key: value for key, value in phrase.items() if key not in NON_STYLE_KEYS}
        runs += [(text[offset : span.start], {}), (text[span.start : span.stop], style)]
        offset = span.stop
    return find_phrases([*runs, (text[offset:], {})], {})


def has_revisions(paragraph: Json) -> bool:
    return "changes" in paragraph or any(phrase.get("inserted") for phrase in paragraph.get("phrases", ()))


def describe_revisions(paragraph: Json) -> Json:
    """Return the `revisions` of `paragraph`, which do not depend on their boundaries, and its `deleted_text`."""
    rejected_text = compute_rejected_text(paragraph)
    revisions = {
        "rejected_characters": rejected_text.replace(" ", "").replace("\t", ""),
        "rejected_length": len(rejected_text),
        "accepted_phrases": compute_accepted_phrases(paragraph),
    }
    deleted_text = " ".join(deletion["deleted"] for deletion in paragraph.get("changes", ()))
    return {"revisions": revisions, "deleted_text": deleted_text}


def add_revisions(value: Any) -> Any:
    """Return a copy of `value` in which each paragraph with tracked changes, at any depth, has their description."""
    if isinstance(value, list):
        return [add_revisions(member) for member in value]
    if not isinstance(value, dict):
        return value
    fields = {key: add_revisions(member) for key, member in value.items()}
    return fields | describe_revisions(value) if "text" in value and has_revisions(value) else fields


def is_document(file: OpenFile) -> bool:
    return str(find_base_reading(file)).startswith("document/")


def read_revisions(file: OpenFile) -> Json:
    return dict(add_revisions(file.read_content(str(find_base_reading(file)))))
