"""Asks which copy of a repeated line or row must remain, where the edit removed duplicates."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_summaries import summarize_value
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.checks.seed_order import get_member_content, list_content_keys
from pytest_rea.grading.evaluate import evaluate

EXAMPLE_LENGTH = 60
# A prompt that has one of these may say which copy remains.
COPY_ASPECTS = (Aspect.ORDER, Aspect.SORT, Aspect.STABLE_ORDER, Aspect.FUTURE, Aspect.CELL_ADDRESS)


def build_any_copy_option(edit: Edit, pointer: str, new_list: Location) -> Option:
    exemptions = [Exemption("order", f"{pointer}/*")]
    reading = {"reading": "lines"} if edit.versions.reading is None else {}
    checks = [edit.build_check("seed order", "seed_order", pointer=pointer, **reading)]
    if edit.versions.end.traits.has_cells:
        exemptions.append(Exemption("value", f"{pointer}/*/row"))
        bounds = f"[row>={new_list.value[0]['row']}][row<={new_list.value[-1]['row']}]"
        checks.append(edit.build_check("no empty rows", "every", scope=[f"{pointer}/*"], meets=bounds))
    description = "Any one copy may remain, where it was. Reordering fails, as does keeping two copies or none."
    return Option("any-copy", description, exemptions, checks=checks)


def build_duplicates_decision(edit: Edit, old_list: Location, new_list: Location) -> Decision | None:
    """Return the decision if `new_list` is `old_list` without duplicates, and it matters which copies were removed."""
    old_members = [member for member in old_list.value if not is_blank(member)]
    old_keys = list_content_keys(old_members)
    new_keys = list_content_keys(member for member in new_list.value if not is_blank(member))
    first_copies, last_copies = list(dict.fromkeys(old_keys)), list(dict.fromkeys(old_keys[::-1]))[::-1]
    if first_copies == last_copies or len(new_keys) != len(first_copies) or set(new_keys) != set(old_keys):
        return None
    pointer = edit.selectors.pointer(list(zip(old_list.ancestors, new_list.ancestors, strict=True)))
    if pointer is None:
        return None
    options = [Option("exact", "The recorded copies must remain."), build_any_copy_option(edit, pointer, new_list)]
    if not evaluate(options[1].checks[0], edit.case.end, edit.case.baseline()).passed:
        return None
    counts = Counter(old_keys)
    repeated = next(member for member, key in zip(old_members, old_keys, strict=True) if counts[key] > 1)
    content = get_member_content(repeated)
    example = content if isinstance(content, str) else ", ".join(map(str, content.values()))
    keeps_first = new_keys == first_copies
    if keeps_first:
        # The same edit may be the deletion of one particular member, so the prompt must speak of repetition.
        options[1] = replace(options[1], cues=(Aspect.REPETITION,), vetoes=COPY_ASPECTS)
    kept = "the first" if keeps_first else "the last" if new_keys == last_copies else "one"
    return Decision(
        id=edit.build_id("duplicates", "kept copy"),
        kind="order",
        file=edit.versions.file,
        question=f"The recording keeps {kept} copy of each duplicate, such as "
        f"{summarize_value(example, EXAMPLE_LENGTH)}. Does the request say which copy must remain?",
        options=options,
    )


def discover_duplicate_members(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each list of lines, or of a sheet's rows, from which the edit removed the duplicates."""
    lists = {change.within[1].trail: change.within for change in edit.changes if change.kind == "removed"}
    for trail, (old_list, new_list) in lists.items():
        is_rows = edit.versions.end.traits.has_cells and trail[2:] == ("rows",)
        is_lines = trail == ("lines",) and edit.versions.stored_format not in ("json", "xml")
        if (is_rows or is_lines) and (decision := build_duplicates_decision(edit, old_list, new_list)):
            yield decision
