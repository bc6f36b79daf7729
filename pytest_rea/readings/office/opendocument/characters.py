"""The characters of an OpenDocument paragraph, with its white space rules applied."""

import re
from collections.abc import Collection, Iterator

from pytest_rea.readings.markup import Node, attributes, local
from pytest_rea.readings.normalization import Budget
from pytest_rea.readings.office.opendocument.package import repeats

WHITE_SPACE = re.compile(r"[ \t\r\n]+")
CHARACTERS = {"tab": "\t", "line-break": "\n"}
# What these show depends on when and where the file was saved, so they read as their name.
COMPUTED_FIELDS = {
    "page-number": "page",
    "page-count": "pages",
    "date": "date",
    "time": "time",
    "file-name": "file",
    "word-count": "words",
    "character-count": "characters",
    "modification-date": "saved",
    "modification-time": "saved",
    "editing-cycles": "revision",
    "editing-duration": "duration",
}
ATTACHMENTS = ("note", "annotation")


def pieces(
    paragraph: Node, budget: Budget, marks: Collection[str] = ()
) -> Iterator[tuple[str | Node, tuple[Node, ...]]]:
    """Each stretch of text and each attached note or drawing, with the spans and links that it lies in.

    `marks` names further elements to report, where they begin.
    """
    after_space = True

    def collapse(text: str) -> str:
        nonlocal after_space
        text = WHITE_SPACE.sub(" ", text)
        text = text.removeprefix(" ") if after_space else text
        after_space = text.endswith(" ") if text else after_space
        return text

    def walk(node: Node, within: tuple[Node, ...]) -> Iterator[tuple[str | Node, tuple[Node, ...]]]:
        nonlocal after_space
        if node.text:
            yield collapse(node.text), within
        for child in node:
            tag, own = local(child.tag), attributes(child)
            whole: str | Node | None = CHARACTERS.get(tag)
            if tag in marks:
                yield child, within
            if tag == "s":
                budget.spend(characters=repeats(own, "c"))
                whole = " " * repeats(own, "c")
            elif tag in COMPUTED_FIELDS and own.get("fixed") != "true":
                whole = "{" + COMPUTED_FIELDS[tag] + "}"
            elif tag in ATTACHMENTS or ":drawing:" in str(child.tag):
                whole = child
            if whole is not None:
                after_space = False
                yield whole, within
            elif tag:
                yield from walk(child, (*within, child))
            if child.tail:
                yield collapse(child.tail), within

    return walk(paragraph, ())


def plain_text(container: Node, budget: Budget) -> str:
    """The paragraphs directly in a cell or a comment, a line each."""
    return "\n".join(
        "".join(piece for piece, _ in pieces(line, budget) if isinstance(piece, str)) if len(line) else line.text or ""
        for line in container
        if local(line.tag) in ("p", "h")
    )
