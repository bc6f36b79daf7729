"""Operations on blocks, which are the paragraphs and tables of a reading."""

from pytest_rea.readings.normalization import Json, present

# The paragraph format properties that are visible on a paragraph without text.
VISIBLE_WITHOUT_TEXT = frozenset({"list", "page_break", "column_break", "fill", "borders"})


def join_block_text(blocks: list[Json]) -> str:
    """Return the text of `blocks`, with one line for each paragraph and each table cell."""
    lines = []
    for block in blocks:
        if "text" in block:
            lines.append(block["text"])
        else:
            cells = [cell for row in block["rows"] for cell in row["cells"]]
            lines.append(join_block_text(cells))
    return "\n".join(lines)


def build_content(blocks: list[Json], **details: object) -> Json:
    """Return the reading of a cell, note, header or shape that contains `blocks`.

    The keys of a single paragraph are inlined, so that its text appears once. Otherwise the result has `text` and
    `paragraphs`. Each of `details` that is not empty is added.
    """
    if len(blocks) == 1 and "text" in blocks[0]:
        return blocks[0] | present(**details)
    return {"text": join_block_text(blocks)} | present(paragraphs=blocks, **details)


def build_shape_content(blocks: list[Json]) -> Json:
    """Return `build_content(blocks)`, or an empty dictionary if `blocks` contain only white space."""
    for block in blocks:
        if "text" not in block or block["text"].strip() or "images" in block or "objects" in block:
            return build_content(blocks)
    return {}


def get_drawing_key(drawing: Json) -> str:
    """Return the key under which a paragraph lists `drawing`."""
    return "images" if "image" in drawing else "objects"


def build_drawing_block(drawing: Json) -> Json:
    """Return a paragraph without text for a `drawing` that the file does not anchor in any paragraph."""
    return {"text": "", get_drawing_key(drawing): [drawing]}


def is_empty_paragraph(block: Json) -> bool:
    """Return whether `block` is a paragraph with no visible text, attachment or formatting."""
    if not block.keys() <= {"text", "style", "format"} or block.get("text", "").strip():
        return False
    return VISIBLE_WITHOUT_TEXT.isdisjoint(block.get("format", {}))
