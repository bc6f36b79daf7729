"""Decisions about the lines of a script or a configuration file: the kind of quotes, and commenting out."""

import re
from collections import Counter
from collections.abc import Iterator

from pytest_rea.changes.value_summaries import quote_text
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.stored.kept_parts import join_names
from pytest_rea.decisions.discovery.text_spelling import PROSE_SUFFIXES, build_exemptions, describe_texts
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.positions import is_line
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.decisions.text_variants import is_respelling, list_written_texts
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.texts import QUOTE_SENSITIVE_CHARACTERS, QUOTED_STRING

# The files of languages in which both kinds of quotes delimit the same string.
EITHER_QUOTE_SUFFIXES = (".sh", ".bash", ".zsh", ".bashrc", ".zshrc", "profile", "_aliases", ".py", ".js", ".ts")
COMMENT_MARKER = re.compile(r"\s*(#(?!include|define)|//|;|--|%)")
MAX_REMOVED_LINES = 20


def is_source_file(edit: Edit) -> bool:
    return edit.versions.end.format == "text" and not edit.versions.file.lower().endswith(PROSE_SUFFIXES)


def build_unquoted_selector(line: str) -> str | None:
    """Return a selector for `line` with any kind of quotes, or None if it has no quotes."""
    parts = [part.strip() for part in re.split("['\"]", line)]
    if len(parts) == 1 or "][" in line:
        return None
    return "".join(f"[.*~={part}]" for part in parts if part and not part.startswith("{")) or None


def has_plain_string(line: str) -> bool:
    """Return whether `line` has a quoted string that means the same in single and in double quotes."""
    return any(QUOTE_SENSITIVE_CHARACTERS.isdisjoint(string[1:-1]) for string in QUOTED_STRING.findall(line))


def discover_quotes(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit wrote lines with quoted strings, unless it only changed the quotes of one."""
    if not is_source_file(edit) or is_respelling(edit.changes, ["quotes"]):
        return
    texts = [each for each in list_written_texts(edit.changes) if is_line(each.leaf) and has_plain_string(each.text)]
    if not texts:
        return
    description = "Single and double quotes pass, if the string has no $, !, backtick or backslash. No quotes fail."
    yield Decision(
        id=edit.build_id("quotes"),
        kind="text",
        file=edit.versions.file,
        question=f"Does the kind of quotes matter in {describe_texts(texts, edit)}?",
        options=[
            Option("exact", "Only the recorded quotes pass."),
            Option("either", description, build_exemptions(texts, ["quotes"])),
        ],
        default="either" if edit.versions.file.endswith(EITHER_QUOTE_SUFFIXES) else "exact",
        aspects=[Aspect.PUNCTUATION],
    )


def discover_removed_lines(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit deleted or commented out a few lines that were no comments."""
    if not is_source_file(edit) or edit.versions.before is None:
        return
    earlier_lines = edit.versions.before.view.get("lines", [])
    all_lines = [*earlier_lines, *edit.versions.end.view.get("lines", [])]
    markers = Counter(match[1] for line in all_lines if (match := COMMENT_MARKER.match(line)))
    if not markers:
        return
    marker = markers.most_common(1)[0][0]
    comments = {line.strip().removeprefix(marker).strip() for line in earlier_lines if COMMENT_MARKER.match(line)}
    lines = []
    for change in edit.changes:
        old, new = change.values
        if not is_line(change.location) or not isinstance(old, str) or COMMENT_MARKER.match(old):
            continue
        is_commented_out = change.kind == "changed" and new.strip().partition(marker)[2].strip() == old.strip()
        if (change.kind == "removed" or is_commented_out) and old.strip() not in ("", *comments) and "][" not in old:
            lines.append(old.strip())
    if not 0 < len(lines) <= MAX_REMOVED_LINES:
        return
    selectors = [f"[.~={marker}{space}{line}]" for line in dict.fromkeys(lines) for space in ("", " ")]
    exemptions = [Exemption("value", spell_pointer(["lines", selector])) for selector in selectors]
    description = f"Each line may be deleted, or commented out with {marker}. A line that is still active fails."
    yield Decision(
        id=edit.build_id("removed lines"),
        kind="method",
        file=edit.versions.file,
        question=f"May {join_names([quote_text(line, 50) for line in lines])} be either deleted or commented out?",
        options=[
            Option("exact", "Only what the recording did passes."),
            Option("deleted-or-commented", description, exemptions),
        ],
    )
