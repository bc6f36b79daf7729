"""A family: its recording, and where each parameter occurs in it."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.plain import PlainRecording
from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.maximizing import window_size
from pytest_rea.desktop.replay import application_of
from pytest_rea.desktop.solution import FILE_NAME, Solution, load_solution
from pytest_rea.drafting.task import Draft, draft_turns
from pytest_rea.errors import Refused
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.evaluate import files_read, simple_checks
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.values import as_decimal
from pytest_rea.tasks.case import Case, open_case
from pytest_rea.variants.expectation.recorded_edit import RecordedEdit
from pytest_rea.variants.expectation.views import STYLE_KEYS, get_content, list_leaves
from pytest_rea.variants.substitution.file_contents import substitute_file
from pytest_rea.variants.substitution.sessions import substitute_manifest, substitute_path, substitute_solution
from pytest_rea.variants.substitution.tokens import Substitution, format_placeholder
from pytest_rea.variants.template_files import Templates
from pytest_rea.views.files import Files


class Occurrence(NamedTuple):
    # A recorded value or a placeholder.
    text: str
    # "prompt", "solution", "seed" or "name". The last is a file's name or a command in capture.json.
    part: str
    # The file and the text around the value.
    description: str


def read_files(files: Files) -> dict[str, bytes]:
    return {path: files.read(path) or b"" for path in files.paths()}


def count_values(leaf_counts: Mapping[Any, int], values: Iterable[str]) -> dict[str, int]:
    """Return the net count of each of `values` that occurs in a leaf whose count in `leaf_counts` is not 0."""
    search = Substitution({value: value for value in values}, records_matches=True)
    counts: Counter[str] = Counter()
    for leaf, count in leaf_counts.items():
        if count:
            search.matches.clear()
            search.substitute_formula(leaf) if isinstance(leaf, str) else search.substitute_number(leaf)
            if not search.matches and isinstance(leaf, str):
                search.find_number_replacement(as_decimal(leaf), leaf)
            for match in search.matches:
                counts[match.value] += count
    return counts


class Family:
    """The capture in `directory`, whose recording has `recorded_values`, by parameter name.

    Attributes:
        lock: Held by a thread that uses `case`, whose views are lazy.
        explicit_names: The parameters that have a placeholder. The seed is not searched for them.
        prompt_wording: The recording's prompts without the recorded values.
        result_counts: For each recorded value in what the edit changes, how many more times the end has it.
    """

    def __init__(self, directory: Path, recorded_values: Mapping[str, str]) -> None:
        self.directory = directory
        self.recorded_values = recorded_values
        self.case = case = open_case(directory)
        recording = case.capture.recording
        if type(recording) is not PlainRecording:
            raise Refused(f"{directory}: only a plain capture, with seed/ and end/, can have variants")
        if not (directory / FILE_NAME).is_file():
            raise Refused(f"{directory}: variants are made by replaying {FILE_NAME}, and the capture has none")
        application_of(case.capture)
        validation = case.validate()
        if not validation.passed:
            raise Refused(f"{directory}: the family's own task is not valid:\n{validation.explain()}")
        self.failing_on_seed = validation.failing_on_seed
        self.lock = threading.Lock()
        self.task = case.task
        self.manifest_fields = recording.manifest.model_dump(mode="json", by_alias=True, exclude_unset=True)
        self.recorded_solution = load_solution(directory / FILE_NAME)
        self.is_maximized = window_size(case, self.recorded_solution).maximized
        self.templates = Templates(directory, self.task, self.recorded_solution)
        self.seed_files = read_files(case.capture.seed)
        self.resaved_files = read_files(recording.open_resaved(directory)) if case.capture.resaved.paths() else {}
        self.checkpoint_names = [case.capture.seed_checkpoint, *self.task.turn_checkpoints, case.capture.end_checkpoint]
        roles = case.capture.roles
        paths = [path for check in self.task.checks for path in files_read(check, roles)]
        paths += [path for path, role in roles.items() if role == "document"]
        # The application's own files that the task is about.
        self.checked_state_paths = sorted(
            {path for path in paths if is_hidden_path(path) and not is_evidence_path(path)}
        )
        parts = [part for check in self.task.checks for part in simple_checks(check)]
        self.sorted_paths = {part["file"] for part in parts if part["kind"] == "sorted"}
        self.edits = [RecordedEdit(turn_case) for turn_case in list_turn_cases(case)]
        self.eraser = Substitution(dict.fromkeys(recorded_values.values(), " "))
        self.prompt_wording = self.eraser.substitute_text("\n".join(edit.prompt for edit in self.edits))
        placeholders = {format_placeholder(name): name for name in recorded_values}
        self.occurrences = self.find_occurrences([*placeholders, *recorded_values.values()])
        self.explicit_names = {placeholders[each.text] for each in self.occurrences if each.text in placeholders}
        self.seed_leaf_counts = self.count_seed_leaves(case)
        self.changed_leaf_counts = self.count_changed_leaves(STYLE_KEYS)
        self.result_counts = count_values(self.changed_leaf_counts, recorded_values.values())
        style_counts = count_values(self.count_changed_leaves(()), recorded_values.values())
        self.substitutes_style = bool(style_counts.keys() - self.result_counts.keys() - self.list_seed_values())
        if self.substitutes_style:
            self.result_counts = style_counts

    def is_searched(self, path: str) -> bool:
        """Return whether values are substituted in the seed file `path`."""
        return not is_hidden_path(path) or is_under(path, self.checked_state_paths)

    def count_seed_leaves(self, case: Case) -> Counter[Any]:
        """Return how often the seed of `case`, the family's or a variant's, has each path, text and number."""
        paths = list(filter(self.is_searched, case.seed))
        counts: Counter[Any] = Counter(paths)
        for path in paths:
            counts.update(list_leaves(get_content(case.seed[path]), (*STYLE_KEYS, "label", "phrases")))
        return counts

    def find_occurrences(self, texts: Iterable[str]) -> list[Occurrence]:
        search = Substitution({text: text for text in texts}, records_matches=True)
        occurrences: list[Occurrence] = []

        def collect_matches(part: str, file: str) -> None:
            occurrences.extend(Occurrence(value, part, f"{file}: {excerpt!r}") for value, excerpt in search.matches)
            search.matches.clear()

        for prompt in self.templates.prompts:
            search.substitute_text(prompt)
        collect_matches("prompt", "the prompt")
        substitute_solution(self.templates.solution, search)
        collect_matches("solution", FILE_NAME)
        substitute_manifest(self.manifest_fields, search)
        collect_matches("name", "capture.json")
        for path, data in (self.seed_files | self.templates.seed_files).items():
            if self.is_searched(path) or path in self.templates.seed_files:
                substitute_path(path, search)
                collect_matches("name", "a file's name")
                substitute_file(path, data, search)
                collect_matches("seed", path)
        return occurrences

    def list_occurrences(self, name: str, *parts: str) -> list[Occurrence]:
        """Return where the parameter `name`, as its recorded value or its placeholder, occurs in `parts`."""
        texts = (self.recorded_values[name], format_placeholder(name))
        return [each for each in self.occurrences if each.text in texts and each.part in parts]

    def is_marked(self, name: str, *parts: str) -> bool:
        """Return whether the parameter `name` has a placeholder in `parts`."""
        return any(each.text == format_placeholder(name) for each in self.list_occurrences(name, *parts))

    def is_selector(self, name: str) -> bool:
        """Return whether `name` changes in the prompt while the seed stays as it is."""
        is_fixed_in_seed = name in self.explicit_names and not self.is_marked(name, "seed", "name")
        return is_fixed_in_seed and bool(self.list_occurrences(name, "prompt"))

    def list_target_names(self) -> list[str]:
        """Return the parameters that select what the edit applies to."""
        if any(edit.response for edit in self.edits):
            return []
        return [name for name in self.recorded_values if self.is_selector(name) and not self.is_written(name)]

    def list_seed_values(self) -> set[str]:
        return {value for name, value in self.recorded_values.items() if self.list_occurrences(name, "seed", "name")}

    def count_changed_leaves(self, skipped_keys: Collection[str]) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for edit in self.edits:
            counts.update(edit.count_changed_leaves(skipped_keys))
        return counts

    def is_written(self, name: str) -> bool:
        """Return whether the end has the recorded value of `name` more often than the seed."""
        return self.result_counts.get(self.recorded_values[name], 0) > 0

    def build_solution(self, substitution: Substitution) -> Solution:
        solution = substitute_solution(self.templates.solution, substitution)
        solution.maximized = self.is_maximized
        return solution

    @cached_property
    def draft(self) -> Draft:
        """Today's draft of the recording, with the family's answers. Hold `lock` to get it."""
        return draft_turns(self.case, self.task)[0]


def list_turn_cases(case: Case) -> list[Case]:
    return case.turn_cases or [case]
