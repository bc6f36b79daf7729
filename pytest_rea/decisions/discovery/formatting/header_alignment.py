"""Asks how a new header or footer must be aligned. Tabs to a tab stop have the same effect as an alignment."""

from collections.abc import Iterator
from typing import Any

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.item_properties import is_copied
from pytest_rea.decisions.discovery.new_items import NewItemFinder
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect

TAB = "\t"
# The built-in styles of headers and footers have a centre and a right tab stop.
TAB_COUNTS = (1, 2)
TAB_STOP_ALIGNMENTS = ("center", "right")


def find_effective_alignment(header: dict[str, Any]) -> str | None:
    """Return where the text of `header` is, or None if it has several lines or columns."""
    text, paragraph_format = header["text"].lstrip(TAB), header.get("format", {})
    if "paragraphs" in header or TAB in text or "\n" in text:
        return None
    tab_count = len(header["text"]) - len(text)
    if not tab_count:
        return str(paragraph_format.get("alignment", "left"))
    tab_stops = paragraph_format.get("tabs", [])
    if "alignment" in paragraph_format or tab_count not in TAB_COUNTS or tab_count > len(tab_stops):
        return None
    return str(tab_stops[tab_count - 1].split()[-1])


def build_alignment_check(edit: Edit, key: str, alignment: str) -> dict[str, Any]:
    """Return a check that the header or footer at `key` has `alignment`, or reaches such a tab stop."""
    selectors = [f"[>format/alignment={alignment}][text!*={TAB}]"]
    for count in TAB_COUNTS:
        tabs = f"[text^={TAB * count}][text!^={TAB * (count + 1)}][text!$={TAB}]"
        selectors.append(f"[>format/tabs/{count - 1}$={alignment}][>format/alignment!*=]{tabs}")
    name = f"{key} aligned {alignment}"
    checks = [edit.build_check(name, "every", scope=[f"/{key}"], meets=selector) for selector in selectors]
    alternatives = [{field: value for field, value in check.items() if field != "id"} for check in checks]
    return {"id": checks[0]["id"], "kind": "any_of", "checks": alternatives}


def discover_header_alignments(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for the header, and one for the footer, if the edit added it."""
    versions = edit.versions
    finder = NewItemFinder(edit)
    for key in ("header", "footer") if versions.end.traits.has_formatted_text else ():
        groups = [group for group in finder.find_groups(f"/{key}") if not group.earlier_values]
        if not groups:
            continue
        alignment = find_effective_alignment(groups[0].values[0])
        exemptions = [
            Exemption("value", f"/{key}/**/format/{name}", in_the_rest=False) for name in ("alignment", "tabs")
        ]
        if alignment:
            exemptions.append(Exemption("spacing", f"/{key}/text", in_the_rest=False))
        options = [Option("exact", "The alignment and the tab stops must be as recorded.")]
        if alignment in TAB_STOP_ALIGNMENTS:
            description = f"It must be at the {alignment}, by its alignment or by tabs. Padding with spaces fails."
            checks = [build_alignment_check(edit, key, alignment)]
            options.append(Option(alignment, description, exemptions, checks=checks))
        elif alignment == "left":
            description = "It must be at the left, with any tab stops."
            options.append(
                Option(alignment, description, [Exemption("value", f"/{key}/format/tabs", in_the_rest=False)])
            )
        recorded = f" The recording has it at the {options[-1].id}." * (len(options) > 1)
        yield Decision(
            id=edit.build_id(f"new {key}", "alignment"),
            kind="style",
            file=versions.file,
            question=f"Does the request determine the alignment of the new {key}?{recorded}",
            options=[*options, Option("any", "Any alignment passes.", exemptions)],
            default=options[-1].id if is_copied(edit, groups) else "any",
            aspects=(Aspect.ALIGNMENT, Aspect.CORNER, Aspect.LOOK, Aspect.COPY),
            when_mentioned=options[-1].id,
        )
