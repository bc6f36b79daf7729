"""Joins the soft line breaks of a `format=flowed` text, as RFC 3676 specifies."""

SIGNATURE_SEPARATOR = "-- "


def unwrap_flowed(text: str, deletes_space: bool) -> str:
    """Return `text` with one line per paragraph. `deletes_space` is the `delsp` parameter of its content type."""
    paragraphs: list[list[str]] = []
    # The quote depth of the last line, if that ended in a soft break.
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        content = line[depth:].removeprefix(" ")
        if depth != open_depth or content == SIGNATURE_SEPARATOR:
            # A quoted paragraph keeps its prefix as it is written, so it equals the same line in a fixed text.
            paragraphs.append([line.removesuffix(content) if depth else ""])
        is_soft = content.endswith(" ") and content != SIGNATURE_SEPARATOR
        paragraphs[-1].append(content[:-1] if is_soft and deletes_space else content)
        open_depth = depth if is_soft else None
    return "\n".join(map("".join, paragraphs))
