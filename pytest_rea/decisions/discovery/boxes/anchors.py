"""The decision about how a new picture or shape is placed in the paragraph that it is anchored in."""

from typing import Any

from pytest_rea.decisions.discovery.boxes.grouping import ObjectGroup
from pytest_rea.decisions.discovery.boxes.objects import BoxObject
from pytest_rea.decisions.discovery.new_items import ANCHOR_KEYS
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect

ALIGNMENTS = ("left", "center", "right")


def get_paragraph(each: BoxObject) -> Any:
    return each.location.ancestors[-3].value


def get_paragraph_pointer(each: BoxObject) -> str:
    return each.pointer.rsplit("/", 2)[0]


def get_alignment(each: BoxObject) -> str | None:
    """Return the horizontal alignment that `each` has by its own position or by that of its otherwise empty line."""
    if "wrap" in each.shape:
        return each.shape["x"] if each.shape.get("x") in ALIGNMENTS else None
    paragraph = get_paragraph(each)
    return None if paragraph["text"].strip() else paragraph.get("format", {}).get("alignment", "left")


def list_anchor_exemptions(each: BoxObject) -> list[Exemption]:
    exemptions = [Exemption("value", f"{each.pointer}/{key}", in_the_rest=False) for key in ANCHOR_KEYS]
    if not get_paragraph(each)["text"].strip():
        exemptions.append(Exemption("value", f"{get_paragraph_pointer(each)}/format/alignment"))
    return exemptions


def build_alignment_check(group: ObjectGroup, each: BoxObject, alignment: str) -> dict[str, Any]:
    """Return a check that `each` either floats with `alignment`, or is inline in a paragraph that has it."""
    if alignment == "left":
        paragraph_conditions = "[>format/alignment!=center][>format/alignment!=right]"
    else:
        paragraph_conditions = f"[>format/alignment={alignment}]"
    inline_conditions = f"{paragraph_conditions}[>{each.location.trail[-2]}/*/wrap!*=]"
    alternatives = [
        group.edit.build_check("floating", "every", scope=[each.pointer], meets=f"[x={alignment}]"),
        group.edit.build_check("inline", "every", scope=[get_paragraph_pointer(each)], meets=inline_conditions),
    ]
    checks = [{key: value for key, value in check.items() if key != "id"} for check in alternatives]
    return {"id": f"alignment-of-{each.noun.replace(' ', '-')}", "kind": "any_of", "checks": checks}


def build_anchor_decision(group: ObjectGroup) -> Decision:
    first = group.objects[0]
    exemptions = [exemption for each in group.objects for exemption in list_anchor_exemptions(each)]
    alignments = [get_alignment(each) for each in group.objects]
    options = [Option("exact", "Only the recorded wrapping and alignment pass.", cues=(Aspect.WRAPPING, Aspect.BESIDE))]
    if None not in alignments:
        checks = [build_alignment_check(group, *pair) for pair in zip(group.objects, map(str, alignments), strict=True)]
        description = "It may be inline or floating, but must have the recorded horizontal alignment."
        options.append(Option("same-alignment", description, exemptions, checks=checks))
    when_mentioned = options[-1].id
    options.append(Option("any", "Any wrapping and alignment, in the recorded paragraph.", exemptions))
    wrapping = f"floats (text wrap: {first.shape['wrap']})" if "wrap" in first.shape else "is inline"
    recorded = wrapping + f", with the alignment {alignments[0]}" * bool(alignments[0])
    # The top or the bottom of a page is a position only for a floating object.
    vertical_aspects = (Aspect.TOP, Aspect.BOTTOM) * (alignments[0] is None)
    return Decision(
        id=group.build_id("position"),
        kind="position",
        file=group.edit.versions.file,
        question=f"How may {group.describe_objects()} be placed? In the recording, it {recorded}.",
        options=options,
        default="any",
        aspects=(Aspect.ALIGNMENT, Aspect.CORNER, *vertical_aspects),
        when_mentioned=when_mentioned,
        subject=group.subject,
    )
