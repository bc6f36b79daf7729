"""Which changes to directories and modes are the edit, and how strictly an attempt must match them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from posixpath import basename, dirname
from typing import Literal, NamedTuple

from pytest_rea.decisions.discovery.stored.files import name_uniquely
from pytest_rea.decisions.discovery.stored.kept_parts import KeptParts, join_names, list_kept_names
from pytest_rea.decisions.questions import Choice, Decision, Option, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.checks.layout_checks import (
    MODE_CLASSES,
    MODE_PERMISSIONS,
    OWNER_EXECUTE,
    PLAIN_MODE,
    is_hidden_path,
)
from pytest_rea.tasks.case import Case
from pytest_rea.views.filesystem_layout import directories_above

type ChooseOption = Callable[[Decision], Choice]


class LayoutChange(NamedTuple):
    kind: Literal["folder_present", "folder_absent", "file_mode"]
    path: str
    # In chmod's notation.
    mode: str | None = None

    @property
    def change(self) -> str:
        return {"folder_present": "added", "folder_absent": "removed", "file_mode": "changed"}[self.kind]


class ModeChange(NamedTuple):
    old: int
    new: int
    # False if saving or copying the file may have changed its mode.
    is_deliberate: bool


def is_drafted(case: Case, path: str) -> bool:
    """Return False for a hidden `path` that the capture does not list as a document."""
    return not is_hidden_path(path) or case.capture.roles.get(path) == "document"


def has_changed(case: Case, path: str) -> bool:
    capture = case.capture
    return capture.recording.has_changed(path, capture.seed_index, capture.end_index)


def may_be_copied(case: Case) -> bool:
    """Return whether directories and modes may differ by an accident of copying a seed and a gold file together."""
    documents = (path for path, role in case.capture.roles.items() if role == "document")
    return not case.capture.states_its_end and any(has_changed(case, path) for path in documents)


def list_directory_changes(case: Case) -> Iterator[LayoutChange]:
    seed, end = case.seed.layout, case.end.layout
    before, after = set(seed.folders), set(end.folders)
    yield from (LayoutChange("folder_present", path) for path in end.empty_folders() if path not in before)
    gone = before - after
    if not case.capture.states_its_end:
        # A directory that the work emptied may have been there at the end, and been lost by git.
        gone -= directories_above(seed.get_file_modes())
    yield from (LayoutChange("folder_absent", path) for path in sorted(gone) if dirname(path) not in gone)


def choose_directory_changes(case: Case, choose_option: ChooseOption) -> list[LayoutChange]:
    changes = [change for change in list_directory_changes(case) if is_drafted(case, change.path)]
    if not changes or not may_be_copied(case):
        return changes
    named = name_uniquely([(basename(change.path), change) for change in changes])
    parts = [Part(name, [Aspect.BLANK], [basename(change.path)]) for name, change in named.items()]
    shown = join_names((f"{name} ({change.path} was {change.change})" for name, change in named.items()), "; ")
    question = f"Does the request ask for these changes to empty directories? {shown}."
    options = KeptParts(parts, "DIRECTORIES", "must be as in the recording", "are not required")
    decision = options.build_decision("files/empty-directories", "extras", changes[0].path, question)
    return [named[name] for name in list_kept_names(choose_option(decision).option, named)]


def group_mode_changes(case: Case) -> dict[ModeChange, list[str]]:
    before = case.seed.layout.get_file_modes()
    paths_by_change = defaultdict(list)
    for path, mode in sorted(case.end.layout.get_file_modes().items()):
        old = before.get(path, PLAIN_MODE)
        if mode == old or (path not in before and case.capture.roles[path] != "document") or not is_drafted(case, path):
            continue
        data = case.end[path].data
        is_new_script = isinstance(data, bytes) and data.startswith(b"#!") and bool(mode & ~old & OWNER_EXECUTE)
        is_deliberate = is_new_script or (path in before and not has_changed(case, path))
        paths_by_change[ModeChange(old, mode, is_deliberate)].append(path)
    return paths_by_change


def format_rights(gained: int, lost: int) -> str:
    """Return the rights in the bit masks `gained` and `lost` in chmod's notation, such as `u+x,o-r`."""
    clauses = []
    for sign, bits in (("+", gained), ("-", lost)):
        for who in "ugo":
            if rights := "".join(right for right, mask in MODE_PERMISSIONS.items() if bits & mask & MODE_CLASSES[who]):
                clauses.append(f"{who}{sign}{rights}")
    return ",".join(clauses)


def choose_mode(case: Case, change: ModeChange, paths: list[str], choose_option: ChooseOption) -> str | None:
    """Return the `mode` that a check on `paths` requires, or None if the answer ignores `change`."""
    gained, lost = change.new & ~change.old, change.old & ~change.new
    digits = f"{change.new:03o}"
    modes = {"exact": digits, "changed-rights": format_rights(gained, lost)}
    options = [
        Option("exact", f"The mode must be {digits}."),
        Option("changed-rights", f"Only the changed rights count: {modes['changed-rights']}.", cues=[Aspect.ALL_USERS]),
    ]
    # `chmod +x` and `chmod +w` give the group and others what the umask allows.
    if gained & MODE_CLASSES["u"] and gained & ~MODE_CLASSES["u"]:
        modes["owner-rights"] = format_rights(gained & MODE_CLASSES["u"], lost)
        options.append(Option("owner-rights", f"Only these rights count: {modes['owner-rights']}."))
    widest_id = options[-1].id
    options.append(Option("ignored", "Any mode passes."))
    decision = Decision(
        id=f"files/mode-{change.old:03o}-to-{digits}",
        kind="tolerance",
        file=paths[0],
        question=f"The mode of {join_names(paths)} changed from {change.old:03o} to {digits}. What is requested?",
        options=options,
        default=widest_id if change.is_deliberate and not may_be_copied(case) else "ignored",
        aspects=[Aspect.PERMISSIONS],
        when_mentioned=widest_id,
        literals=[digits],
    )
    return modes.get(choose_option(decision).option.id)


def choose_layout_changes(case: Case, choose_option: ChooseOption) -> list[LayoutChange]:
    """Return the changes to directories and modes that the answers require."""
    changes = choose_directory_changes(case, choose_option)
    for change, paths in group_mode_changes(case).items():
        if mode := choose_mode(case, change, paths, choose_option):
            changes += [LayoutChange("file_mode", path, mode) for path in paths]
    return changes
