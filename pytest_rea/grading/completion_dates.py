"""The date that a program stamps on a line of a to-do list when it is ticked, which `completion_date` leaves open."""

import re

# The markers of todo.txt, Obsidian Tasks and TaskPaper, and then a date with an optional time.
COMPLETION_DATE = re.compile(r"(?:^x |\u2705 |@done\()(?P<date>\d{4}-(?:0\d|1[0-2])-[0-3]\d(?: \d\d:\d\d(?=\)))?)")


def split_at_completion_date(text: str) -> tuple[str, str, str] | None:
    """Return the text before the completion date in `text`, the date, and the text after it."""
    if match := COMPLETION_DATE.search(text):
        return text[: match.start("date")], match["date"], text[match.end("date") :]
    return None


def mask_completion_date(text: str) -> str:
    if parts := split_at_completion_date(text):
        return f"{parts[0]}0000-00-00{parts[2]}"
    return text
