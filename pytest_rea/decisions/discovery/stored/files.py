"""Decisions about whole files: their names, which of the changed ones are required, and which others may be added."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from pytest_rea.changes.descriptions import describe_change
from pytest_rea.changes.file_changes import FileChange
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.arguments import parse_names
from pytest_rea.decisions.discovery.edit import build_decision_id, build_slug
from pytest_rea.decisions.discovery.stored.kept_parts import KeptParts, get_literal, join_names
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.traits import Traits

MAX_LEAVES = 1000
MAX_EXTRA_FILES = 20
# A shorter text occurs in a prompt by chance.
MIN_LITERAL_LENGTH = 3
# The number of files that the option `same-name` permits beside each file.
SAME_NAME_FILE_COUNT = 2


class SettingChanges(NamedTuple):
    """Some changes to one of the application's own files."""

    file: str
    changes: Sequence[ValueChange]
    traits: Traits


def name_uniquely[T](items: Sequence[tuple[str, T]]) -> dict[str, T]:
    """Return the values of `items` by the slug of their label, with a number where that repeats."""
    named: dict[str, T] = {}
    for label, value in items:
        name = build_slug(label)
        named[f"{name}-{len(named) + 1}" if name in named else name] = value
    return named


def name_file_changes(changes: Sequence[FileChange]) -> dict[str, FileChange]:
    return name_uniquely([(basename(change.path), change) for change in changes])


def build_name_decision(file: str, is_derivable: bool) -> Decision:
    """Return the decision about the name of the new `file`. Unless `is_derivable`, the default leaves it open."""
    extension = splitext(file)[1]
    options = [Option("exact", f"The file must be called {basename(file)}.")]
    if extension:
        options.append(Option("same-extension", f"It may have any name that ends in {extension}, in that directory."))
    options.append(Option("any", "It may have any name and any extension, in that directory."))
    question = f"Does the request determine the name of the new file? The recording has {file}."
    default = "exact" if is_derivable else options[1].id
    return Decision(build_decision_id(file, "file name"), "name", file, question, options, default, [Aspect.NAME])


def get_name_pattern(file: str, option: Option) -> str | None:
    """Return the pattern for the names that `option` of `build_name_decision` permits, or None for `exact`."""
    if option.id == "exact":
        return None
    return join(dirname(file), "*" if option.id == "any" else f"*{splitext(file)[1]}")


def build_extra_count_option(directories: str, argument: str) -> Option:
    if not argument.isdecimal() or not 0 < int(argument) <= MAX_EXTRA_FILES:
        raise ValueError(f"COUNT must be from 1 to {MAX_EXTRA_FILES}")
    description = f"Up to {argument} other new files of any name may be left in {directories}."
    parameter = Parameter("COUNT", partial(build_extra_count_option, directories))
    return Option(f"any:{argument}", description, parameter=parameter)


def build_extra_files_decision(files: Sequence[str]) -> Decision:
    """Return the decision about new files beside `files`, which the edit wrote."""
    directories = join_names(dict.fromkeys(dirname(file) or "the home directory" for file in files))
    stems = join_names(dict.fromkeys(splitext(basename(file))[0] for file in files))
    options = [
        Option("none", "Any other new file fails, except for hidden files, locks and automatic backups."),
        Option("same-name", f"Files whose names start with {stems} may be left, such as a project file or a copy."),
        build_extra_count_option(directories, "2"),
    ]
    question = f"May an attempt leave other new files in {directories}, such as an intermediate or a project file?"
    return Decision("files/extra-files", "extras", files[0], question, options)


def list_extra_patterns(files: Sequence[str], option: Option) -> list[str]:
    """Return a pattern for each new file that `option` of `build_extra_files_decision` permits."""
    if option.name == "same-name":
        return list(dict.fromkeys(f"{splitext(file)[0]}*" for file in files)) * SAME_NAME_FILE_COUNT
    if option.name == "any":
        return list(dict.fromkeys(join(dirname(file), "*") for file in files)) * int(option.argument)
    return []


def build_optional_option(changes: Mapping[str, FileChange], argument: str) -> Option:
    names = parse_names(argument, changes)
    paths = join_names(changes[name].path for name in names)
    description = f"These may be missing or have any content: {paths}."
    parts = [Part(name) for name in changes]
    parameter = Parameter("FILES", partial(build_optional_option, changes), parts, widens=True)
    return Option(f"optional:{','.join(names)}", description, parameter=parameter)


def build_new_files_decision(changes: Mapping[str, FileChange]) -> Decision:
    """Return the decision about whether each of the new files in `changes` is required."""
    paths = [change.path for change in changes.values()]
    question = f"Does the request need every file that the recording created? It created {join_names(paths)}."
    options = [Option("required", "Each of them is required."), build_optional_option(changes, list(changes)[-1])]
    return Decision("files/new-files", "accident", paths[0], question, options)


def build_unlisted_files_decision(changes: Mapping[str, FileChange]) -> Decision:
    """Return the decision about `changes`, which are outside the directories of the documents."""
    parts = [
        Part(name, literals=[basename(change.path)], is_default=change.origin is not None)
        for name, change in changes.items()
    ]
    shown = join_names((f"{name} ({change.path} was {change.kind})" for name, change in changes.items()), "; ")
    question = f"Files changed outside the directories of the documents. Does the request ask for any? {shown}."
    options = KeptParts(parts, "FILES", "must be as in the recording", "may be changed in any way or left as they were")
    return options.build_decision("files/unlisted-files", "extras", next(iter(changes.values())).path, question)


def build_settings_part(name: str, changes: Sequence[ValueChange]) -> Part:
    """Return a part that a prompt mentions by the name or the value of one of `changes`."""
    leaves = list(islice((leaf for change in changes for leaf in change.location.leaves()), MAX_LEAVES))
    literals = [get_literal(leaf) for leaf in leaves if len(str(leaf.value)) >= MIN_LITERAL_LENGTH]
    return Part(name, literals=literals, field_names=list(dict.fromkeys(leaf.field for leaf in leaves)))


def build_settings_files_decision(files: Mapping[str, SettingChanges]) -> Decision:
    """Return the decision about which settings files hold the edit."""
    parts = [build_settings_part(name, changes) for name, (_, changes, _) in files.items()]
    shown = [
        f"{name} ({describe_change(changes[0], traits)}{'; …' * (len(changes) > 1)})"
        for name, (_, changes, traits) in files.items()
    ]
    question = f"Which of the application's files hold the requested change? {join_names(shown, '; ')}."
    options = KeptParts(parts, "FILES", "must be as in the recording", "may have any content")
    choices = [options.build_exact_option(), options.build_keep_option(parts[0].name)]
    return Decision("settings/files", "extras", next(iter(files.values())).file, question, choices)


def build_settings_decision(settings: Mapping[str, SettingChanges], unexplained_names: Sequence[str]) -> Decision:
    """Return the decision about `settings`, each with one change, which changed beside a document.

    The narrowest listed option keeps `unexplained_names`, those that do not look like the application's own state.
    """
    parts = []
    for name, setting in settings.items():
        change = setting.changes[0]
        literal = get_literal(change.location)
        # As a text, a small number also counts as stated.
        literals = [] if literal is None else [str(change.location.value)]
        parts.append(Part(name, literals=literals, field_names=[change.location.field], needs_name_and_value=True))
    shown = join_names(
        (f"{name} ({describe_change(settings[name].changes[0], settings[name].traits)})" for name in unexplained_names),
        "; ",
    )
    question = f"The application's settings changed too. Does the request ask for any of these changes? {shown}."
    keep = KeptParts(parts, "SETTINGS", "must be as in the recording", "may have any value", has_exact_option=False)
    options = [
        keep.build_keep_option(",".join(unexplained_names)),
        Option("ignored", "All settings may have any value."),
    ]
    return Decision("settings/changes", "extras", settings[unexplained_names[0]].file, question, options, "ignored")
