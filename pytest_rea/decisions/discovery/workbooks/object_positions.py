"""The decision on where the new charts, pictures and shapes of a workbook may be, and how large."""

from collections.abc import Iterator
from dataclasses import replace

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import NewItemFinder, list_values
from pytest_rea.decisions.discovery.workbooks.workbook_edit import Json, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.geometry import GEOMETRY
from pytest_rea.readings.office.spreadsheet.templates import OBJECT

# Each option's name, with its relation to the sheet's data, its words and its cues.
RELATIONS = {
    "below-data": ("below", "below", (Aspect.BELOW,)),
    "right-of-data": ("right_of", "to the right of", (Aspect.RIGHT, Aspect.BESIDE)),
}
# A prompt that mentions one of these, and no relation that the recording has, may mean the recorded cell.
DIRECTIONS = (Aspect.ABOVE, Aspect.BELOW, Aspect.LEFT, Aspect.BESIDE, Aspect.CORNER)


def describe_anchor(anchor: Json) -> str:
    texts = [f"{word} {anchor[key]}" for key, word in (("from", "at"), ("to", "to")) if key in anchor]
    texts += [f"{key} {anchor[key]} pt" for key in ("x", "y", "width", "height") if key in anchor]
    return " ".join(texts[:2]) + "".join(f", {text}" for text in texts[2:])


def build_selector_alternatives(edit: Edit, check_id: str, scope: list[str], selectors: list[str]) -> Json:
    """Return a check that passes if every value in `scope` meets the same one of `selectors`."""
    checks = [edit.build_check("", "every", scope=scope, meets=selector) for selector in selectors]
    for check in checks:
        del check["id"]
    return {"id": check_id, "kind": "any_of", "checks": checks}


def discover_object_positions(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield one decision for all the objects that the edit added."""
    edit = workbook.edit
    if not any(sheet.list_new_members("objects") for sheet in workbook.sheets):
        return
    finder = NewItemFinder(edit, [f"{OBJECT}/place", f"{OBJECT}/over_cells"])
    groups = [group for group in finder.find_groups(OBJECT) if not group.earlier_values]
    objects = [drawn for group in groups for drawn in group.values if "place" in drawn]
    if not objects:
        return
    patterns = [group.pattern for group in groups]

    def exempt(*pointers: str) -> list[Exemption]:
        return [Exemption("value", f"{pattern}/{each}", in_the_rest=False) for pattern in patterns for each in pointers]

    is_chart = all("chart" in drawn for drawn in objects)
    noun = "chart" if is_chart else "object"
    options = [
        Option(
            "exact", "It must have the recorded position and size.", cues=(Aspect.LENGTH, Aspect.WIDTH, Aspect.HEIGHT)
        ),
        Option(
            "same-corner",
            "Its top left corner must be in the recorded cell. It may have any legible size.",
            exempt("place/to", "place/width", "place/height", "over_cells"),
            cues=(Aspect.CELL_ADDRESS,),
            literals=[drawn["place"]["from"] for drawn in objects if "from" in drawn["place"]],
        ),
    ]
    for name, (relation, words, cues) in RELATIONS.items():
        meets = f"[cells {relation} {{>data}}]"
        check = edit.build_check(f"{noun} {name}", "every", reading=GEOMETRY, scope=patterns, meets=meets)
        if evaluate(check, edit.case.end, edit.case.baseline()).passed:
            description = f"Any position {words} the sheet's values passes, at any legible size."
            options.append(Option(name, description, exempt("place", "over_cells"), checks=[check], cues=cues))
    description = "Any position on the recorded sheet passes where it hides no values, at any legible size."
    clear_cues = (Aspect.UNOBSCURED, Aspect.HIDING, Aspect.POSITION)
    clear_option = Option("clear-of-data", description, exempt("place"), cues=clear_cues, vetoes=DIRECTIONS)
    if not any("over_cells" in drawn for drawn in objects):
        options.append(clear_option)
    elif len(objects) == 1 and "from" in objects[0]["place"]:
        # An anchor has no offset, so an object that starts at the right edge of a filled cell counts as over it.
        selectors = ["[over_cells!=true]", f"[>place/from={objects[0]['place']['from']}]"]
        check = build_selector_alternatives(edit, f"{noun}-clear-of-data", patterns, selectors)
        description = f"{description} So does the recorded corner."
        exemptions = exempt("place", "over_cells")
        options.append(replace(clear_option, description=description, exemptions=exemptions, checks=[check]))
    description = "Any position on the recorded sheet passes, also over values, at any legible size."
    options.append(Option("any", description, exempt("place", "over_cells")))
    # A new file must not lose what it took from another.
    source_objects = [drawn for source in workbook.versions.sources for drawn in list_values(source, OBJECT)]
    is_copied = any(drawn in source_objects for drawn in objects)
    anchors = "; ".join(describe_anchor(drawn["place"]) for drawn in objects[:3])
    yield Decision(
        id=edit.build_id(f"new {noun}", "position"),
        kind="position",
        file=edit.versions.file,
        question=f"Where must the new {noun} be? The recording has it {anchors}.",
        options=options,
        default="exact" if is_copied else "any",
        literals=[drawn["place"]["to"] for drawn in objects if "to" in drawn["place"]],
        aspects=DIRECTIONS,
        when_mentioned="same-corner",
        subject=Aspect.CHART if is_chart else None,
    )
