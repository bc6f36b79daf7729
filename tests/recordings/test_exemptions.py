"""Nothing is exempt unless a check holds it or the ledger gives a basis: over every recording, for a seeded sample."""

from random import Random

import pytest

from pytest_rea import Refused
from pytest_rea.audit.mutations.overlay import build_state_with_views
from pytest_rea.audit.subjects import reads_derived_reading
from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.positions import is_placed
from pytest_rea.drafting.task import draft_with_account
from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.grading.values import ARRAYS, fingerprint
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import MemoryFiles
from tests.recordings.score import CASES, get_case_name, load_prompt, recording_alone

SAMPLES = 3


def rebuild_view(location, change):
    """The view, with the container of a location copied and handed to `change`."""

    def copy(value):
        return list(value) if isinstance(value, ARRAYS) else dict(value)

    inner = copy(location.value)
    change(inner)
    while location.parent:
        outer = copy(location.parent.value)
        outer[location.key] = inner
        inner, location = outer, location.parent
    return inner


def set_value(location, value):
    return rebuild_view(location.parent, lambda container: container.__setitem__(location.key, value))


def remove_value(location):
    return rebuild_view(location.parent, lambda container: container.pop(location.key))


def move_member(member, to):
    return rebuild_view(member.parent, lambda members: members.insert(to, members.pop(member.key)))


def duplicate_member(member):
    return rebuild_view(member.parent, lambda members: members.insert(member.key, member.value))


def undo_change(fact):
    old, new = fact.before, fact.after
    if fact.kind == "changed":
        return set_value(new, old.value) if new.parent else old.value
    if fact.kind == "added":
        return remove_value(new)
    if fact.kind == "moved":
        return move_member(new, old.key)
    if isinstance(old.key, str):
        return rebuild_view(fact.within[1], lambda fields: fields.update({old.key: old.value}))
    return rebuild_view(fact.within[1], lambda members: members.insert(old.key, old.value))


def alter_value(value):
    if isinstance(value, bool) or value is None:
        return not value
    return f"x{value}" if isinstance(value, str) else value * 3 + 1000


def iterate_mutations(document, chance):
    """Each is a description and a view that must fail."""
    freedoms, traits = document.exemptions, document.versions.end.traits
    free = Coverage(freedom.pattern for freedom in freedoms if freedom.kind in ("value", "id"))
    top = Location(document.versions.end.view)
    held = list(top.walk(prune=lambda each: free.names(each) or document.stability.is_linked(each), most=60))

    def sample(locations):
        locations = list(locations)
        return chance.sample(locations, min(len(locations), SAMPLES))

    tolerated = Coverage(pattern for choice in document.choices for pattern in choice.option.near)
    for fact in sample(document.required_changes if document.versions.before else ()):
        is_held = any(not free.covers(leaf) for leaf in fact.location.leaves()) or not fact.after
        # A field counts as removed if only the end's is exempt.
        is_exempt_field = not fact.after and not fact.location.is_member and fact.location.key in fact.within[1].value
        if is_exempt_field or tolerated.covers(fact.location):
            continue
        if is_held and (fact.kind != "moved" or fact.before.key != fact.after.key):
            yield f"{fact.kind} {fact.location.trail} undone", undo_change(fact)
    if not document.is_guarded:
        return
    for leaf in sample(each for each in held if each.is_leaf and each.parent):
        yield f"{leaf.trail} altered", set_value(leaf, alter_value(leaf.value))
    members = [each for each in held if isinstance(each.key, int) and not is_blank(each.value)]
    members = [each for each in members if any(not free.covers(leaf) for leaf in each.leaves(5))]
    # What only saving added, the seed lacks too.
    of_saving = {fingerprint(fact.before.value) for fact in document.resave_changes if fact.kind == "removed"}
    for member in sample(each for each in members if not of_saving or fingerprint(each.value) not in of_saving):
        yield f"{member.trail} lost", remove_value(member)
        yield f"{member.trail} doubled", duplicate_member(member)
    order_patterns = [freedom.pattern for freedom in freedoms if freedom.kind in ("order", "place")]
    for name, lookup in document.selectors.lookups.items():
        order_patterns = [pattern.replace(f"{{{name}}}", str(lookup.value)) for pattern in order_patterns]
    loose = Coverage(order_patterns)
    for member in sample(each for each in members if each.key and is_placed(each, traits) and not each.is_text_node):
        pair = member.parent.at(member.key - 1), member
        contents = [[leaf.value for leaf in each.leaves(5) if not free.covers(leaf)] for each in pair]
        are_unlike = all(contents) and fingerprint(contents[0]) != fingerprint(contents[1])
        if are_unlike and not any(map(loose.names, pair)) and not is_blank(pair[0].value):
            yield f"{member.trail} swapped", move_member(member, member.key - 1)


def build_state(case, versions, view):
    return build_state_with_views(case, versions.file, {versions.reading: view})


def iterate_file_mutations(ledger, chance):
    case = ledger.case
    end = {path: case.end[path] for path in case.end}
    junk = FileViews(MemoryFiles({"junk": b"\0junk"}))["junk"]
    free = tuple(file.path.removesuffix("*") for file in ledger.exempt_files)
    held = [path for path in ledger.root_files if path in end and not path.startswith(free)]
    for path in chance.sample(held, min(len(held), SAMPLES)):
        yield f"{path} lost", {other: end[other] for other in end if other != path}
        yield f"{path} overwritten", end | {path: junk}
    for fact in chance.sample(ledger.changes, min(len(ledger.changes), SAMPLES)):
        if lost := {"removed": fact.path, "moved": fact.origin}.get(fact.kind):
            yield f"{lost} kept", end | {lost: case.seed[lost]}
    for root in set(ledger.roots) - set(ledger.roles):
        yield f"a stray file in {root}", end | {f"{root}/Untitled 1": junk}


@pytest.mark.parametrize("folder", CASES, ids=get_case_name)
def test_an_undone_change_or_an_altered_value_fails(folder):
    with recording_alone(folder) as case:
        try:
            drafted, account = draft_with_account(case, "edit", load_prompt(folder), portable=False)
        except Refused as refusal:
            pytest.fail(str(refusal))
        chance = Random(folder.name)
        states = dict(iterate_file_mutations(account.classification, chance))
        for document in account.documents.values():
            for what, view in iterate_mutations(document, chance):
                states[f"{document.versions.file}: {what}"] = build_state(case, document.versions, view)
        # A derived reading may be unable to read an altered view, and would then fail it for the wrong reason.
        checks = [check for check in drafted.task["checks"][::-1] if not reads_derived_reading(check)]
        passing = [
            what for what, state in states.items() if all(evaluate(c, state, case.baseline()).passed for c in checks)
        ]
        assert states
        for document in account.documents.values():
            unaltered = build_state(case, document.versions, document.versions.end.view)
            assert all(evaluate(check, unaltered, case.baseline()).passed for check in checks)
        assert passing == []
