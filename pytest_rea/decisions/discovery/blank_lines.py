"""The decision about blank lines and empty paragraphs that an attempt has and the recording lacks, or the reverse."""

from dataclasses import replace

from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.joined_texts import list_new_shape_paragraphs
from pytest_rea.decisions.positions import is_block, is_in_empty_section, is_line, list_neighbours
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.diff.comparisons import is_table_or_index
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.readings.office.blocks import VISIBLE_WITHOUT_TEXT, is_empty_paragraph

CHANGE_SAMPLE_SIZE, MEMBER_SAMPLE_SIZE = 1000, 20
MAX_OPTIONAL_PARAGRAPHS = 6
LAST_BLANK_LINE = "/lines/[#-1][.=]"
ATTACHMENT_KEYS = ("images", "objects", "comments", "notes", "bookmarks", "changes", "fields")
# Selects a paragraph that shows nothing.
EMPTY_PARAGRAPH = "[text=][>section/**!*=]" + "".join(f"[>{key}/**!*=]" for key in ATTACHMENT_KEYS)
EMPTY_PARAGRAPH += "".join(f"[>format/{key}!*=][>format/{key}!=true]" for key in sorted(VISIBLE_WITHOUT_TEXT))


def list_optional_paragraph_exemptions(edit: Edit, added_members: list[Location]) -> list[Exemption]:
    """Return exemptions for an empty last paragraph, and for the empty `added_members` that a program leaves.

    Those are last, or beside a table or an index. No exemption names a paragraph from before the edit.
    """
    paragraphs = edit.versions.end.view.get("paragraphs", [])
    numbers = [-1]
    for member in added_members:
        index = int(member.key)
        if len(member.trail) != 2 or not is_empty_paragraph(member.value):
            continue
        if all(map(is_empty_paragraph, paragraphs[index:])):
            numbers.append(index - len(paragraphs))
        elif any(map(is_table_or_index, paragraphs[max(index - 1, 0) : index + 2])):
            numbers.append(index + 1)
    patterns = [spell_pointer(["paragraphs", f"[#{number}]{EMPTY_PARAGRAPH}"]) for number in dict.fromkeys(numbers)]
    patterns = [each for each in patterns[:MAX_OPTIONAL_PARAGRAPHS] if not list_values(edit.versions.before, each)]
    return [Exemption("value", pattern) for pattern in patterns] if paragraphs else []


def list_optional_line_exemptions(edit: Edit, added_members: list[Location]) -> list[Exemption]:
    """Return an exemption for the blank last line of a text, if it is among `added_members`."""
    is_added = any(
        each.value == "" and each.trail[:-1] == ("lines",) and not list_neighbours(each, 1) for each in added_members
    )
    return (
        [Exemption("value", LAST_BLANK_LINE)]
        if is_added and not list_values(edit.versions.before, LAST_BLANK_LINE)
        else []
    )


def build_blank_line_decision(edit: Edit, is_beside_free_member: bool) -> Decision | None:
    """Return the decision about blank lines, if the edit changed a document or put a line into a text."""
    traits = edit.selectors.traits
    has_paragraphs = traits.has_formatted_text
    changes = edit.changes[:CHANGE_SAMPLE_SIZE]
    members = [change.location for change in changes if change.kind in ("added", "moved")]
    members = [each for each in members if isinstance(each.key, int)]
    members = [each for each in members if is_line(each) or (has_paragraphs and each.trail[-2] == "paragraphs")]
    # Pressing Enter after the last bullet of a new slide leaves an empty paragraph.
    shape_paragraphs = [] if members else list_new_shape_paragraphs(changes)
    members += shape_paragraphs
    filled_members = [each for each in members if not is_blank(each.value)]
    # An edit that only adds empty paragraphs is about them.
    has_other_changes = bool(filled_members) or len(members) < len(changes)
    is_relevant = has_paragraphs and has_other_changes and (members or edit.versions.before is None)
    exemptions = list_optional_paragraph_exemptions(edit, members) if is_relevant else []
    if has_other_changes and not has_paragraphs:
        exemptions = list_optional_line_exemptions(edit, members)
    # A program leaves an empty paragraph beside a table or a picture.
    is_conventional = any(is_block(each) or is_in_empty_section(each) for each in filled_members[:MEMBER_SAMPLE_SIZE])
    noun = "empty paragraphs" if has_paragraphs else "blank lines"
    options = [Option("exact", f"Only the {noun} of the recording pass.")]
    if exemptions:
        description = "An empty last paragraph is optional, as is one that the recording left beside a table or index."
        description = description if has_paragraphs else "The blank last line of the recording is optional."
        options.append(Option("trailing", description, exemptions))
    narrow_id = options[-1].id
    is_document = has_paragraphs and has_other_changes and "paragraphs" in edit.versions.end.view
    removes_blank_line = any(change.kind == "removed" and is_blank(change.location.value) for change in changes)
    if is_document and not members and not removes_blank_line:
        exemption = Exemption("value", spell_pointer(["paragraphs", EMPTY_PARAGRAPH]))
        options.append(Option("allowed", "Empty paragraphs may be added or removed anywhere.", [exemption]))
    elif filled_members and (is_conventional or is_beside_free_member or has_paragraphs):
        description = f"Extra {noun} pass beside what is new, beside other {noun} and at the end. Elsewhere they fail."
        description = "Those are optional too. " * bool(exemptions) + description
        options.append(Option("allowed", description, exemptions, comparison_options={"extra_blank_lines": True}))
    if len(options) < 2:
        return None
    where = f" beside {describe_locations(filled_members, traits)}" if filled_members else ""
    is_conventional = is_conventional or bool(shape_paragraphs)
    is_free = bool(filled_members) and (is_conventional or is_beside_free_member)
    if exemptions and is_free and not is_conventional:
        options[1] = replace(options[1], cues=[Aspect.ORDER, Aspect.SORT], vetoes=[Aspect.BLANK])
    return Decision(
        id=edit.build_id("blank lines"),
        kind="extras",
        file=edit.versions.file,
        question=f"May an attempt have other {noun} than the recording{where}?",
        options=options,
        default=options[-1].id if is_free else narrow_id,
        aspects=[Aspect.BLANK] if is_conventional or exemptions else [Aspect.BLANK, Aspect.ORDER, Aspect.SORT],
    )
