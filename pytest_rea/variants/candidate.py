"""A row's inputs: its prompt, seed and solution, which follow from the family by substitution alone."""

import hashlib
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.discovery import CAPTURE_FILE, RESAVED, VARIANTS
from pytest_rea.captures.manifest import Manifest
from pytest_rea.captures.names import MAX_NAME_LENGTH
from pytest_rea.captures.plain import PlainRecording
from pytest_rea.captures.services import ServiceDefinition
from pytest_rea.desktop.solution import dump_solution
from pytest_rea.errors import ReaError
from pytest_rea.models import parse_model
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import Task
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.expectation.expected_edit import RowContext
from pytest_rea.variants.expectation.views import read_content
from pytest_rea.variants.family import Family
from pytest_rea.variants.rows import ID_DIGEST_LENGTH
from pytest_rea.variants.substitution.checks import CheckSubstitution
from pytest_rea.variants.substitution.file_contents import substitute_file
from pytest_rea.variants.substitution.row_numbers import RowShifts, compute_row_shifts
from pytest_rea.variants.substitution.sessions import substitute_manifest, substitute_path
from pytest_rea.variants.substitution.tokens import Substitution, format_placeholder
from pytest_rea.views.files import Files, MemoryFiles, layout_in
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout


class Checkpoint(NamedTuple):
    files: Mapping[str, bytes]
    layout: DeclaredLayout = EMPTY_DECLARED_LAYOUT


class MemoryRecording(PlainRecording):
    """A variant of `family` that is not stored yet."""

    def __init__(self, family: Family, directory: Path, manifest: Manifest, contents: Mapping[str, Checkpoint]) -> None:
        self.family = family
        self.contents = contents
        super().__init__(directory, manifest)

    def open_checkpoint(self, name: str) -> Files:
        return MemoryFiles(*self.contents[name])

    def open_resaved(self, directory: Path) -> Files:
        return self.open_checkpoint(RESAVED)

    def load_services(self) -> list[ServiceDefinition]:
        return self.family.case.capture.recording.load_services()

    def list_unshippable(self, checkpoint: int) -> dict[str, str]:
        return {}


def build_task_name(family_name: str, variant_id: str) -> str:
    name = f"{family_name}-{variant_id}"
    if len(name) <= MAX_NAME_LENGTH:
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:ID_DIGEST_LENGTH]
    return f"{name[: MAX_NAME_LENGTH - ID_DIGEST_LENGTH - 1].rstrip('-')}-{digest}"


def substitute_layout(files: Files, substitution: Substitution) -> DeclaredLayout:
    layout = DeclaredLayout.of(layout_in(files))
    directories = [substitute_path(path, substitution) for path in layout.empty_folders]
    modes = {substitute_path(path, substitution): mode for path, mode in layout.modes.items()}
    return DeclaredLayout(directories, modes)


class Candidate:
    """The row `variant_id` of `family`, with `values` by parameter and `replaced_files` by the recording's path.

    Raises:
        RowRejected: A value does not fit where it occurs.
    """

    def __init__(
        self, family: Family, variant_id: str, values: Mapping[str, str], replaced_files: Mapping[str, bytes]
    ) -> None:
        self.family = family
        self.variant_id = variant_id
        self.values = values
        self.replaced_files = replaced_files
        self.placeholders = {format_placeholder(name): value for name, value in values.items()}
        self.seed_substitution = self.build_substitution("seed")
        self.substitution = Substitution({family.recorded_values[name]: value for name, value in values.items()})
        self.prompts = list(map(self.build_substitution("prompt").substitute_text, family.templates.prompts))
        self.solution = family.build_solution(self.build_substitution("solution"))
        try:
            self.solution_text = dump_solution(self.solution).decode()
        except ReaError as error:
            raise RowRejected(f"the solution is invalid with these values: {error}") from None
        self.seed = self.build_seed()
        own_paths = {*replaced_files, *family.templates.seed_files}
        self.resaved = Checkpoint(self.substitute_files(family.resaved_files, self.seed_substitution, own_paths))
        self.row_shifts = self.compute_row_shifts()
        self.check_substitution = CheckSubstitution(self.substitution, self.row_shifts)
        follow_ups = [
            each._replace(prompt=prompt) for each, prompt in zip(family.task.follow_ups, self.prompts[1:], strict=True)
        ]
        checks = list(map(self.check_substitution.substitute_check, family.task.checks))
        self.task = Task(build_task_name(family.task.name, variant_id), self.prompts[0], checks, None, follow_ups)

    @cached_property
    def selects_other_item(self) -> bool:
        """Whether the prompt names another item of the seed than the recording edits."""
        family = self.family
        return any(self.values[name] != family.recorded_values[name] for name in family.list_target_names())

    def build_substitution(self, part: str) -> Substitution:
        """Return the placeholders, and the recorded values for which `part` is searched."""
        family = self.family
        replacements = dict(self.placeholders)
        for name, value in family.recorded_values.items():
            if not family.is_marked(name, part) and (part != "seed" or name not in family.explicit_names):
                replacements[value] = self.values[name]
        return Substitution(replacements)

    def substitute_files(
        self, files: Mapping[str, bytes], substitution: Substitution, skipped_paths: Collection[str] = ()
    ) -> dict[str, bytes]:
        substituted = {}
        for path, data in files.items():
            if path not in skipped_paths:
                is_searched = self.family.is_searched(path) or path in self.family.templates.seed_files
                new_data = substitute_file(path, data, substitution) if is_searched else data
                substituted[substitute_path(path, substitution)] = new_data
        return substituted

    def build_seed(self) -> Checkpoint:
        family, substitution = self.family, self.seed_substitution
        files = self.substitute_files(
            family.seed_files | family.templates.seed_files, substitution, self.replaced_files
        )
        for path, data in self.replaced_files.items():
            files[substitute_path(path, substitution)] = substitute_file(path, data, Substitution(self.placeholders))
        layout = substitute_layout(family.case.capture.seed, substitution)
        all_directories = MemoryFiles(files, layout).layout.folders
        if len(files) < len(family.seed_files) or not files.keys().isdisjoint(all_directories):
            raise RowRejected("with these values, two files or directories of the seed have the same name")
        return Checkpoint(files, layout)

    def compute_row_shifts(self) -> dict[str, RowShifts]:
        shifts = {}
        for path, data in self.replaced_files.items():
            recorded, content = read_content(path, self.family.seed_files[path]), read_content(path, data)
            if recorded is not None and content is None:
                raise RowRejected(f"the row's version of {path} cannot be read")
            if any(
                file.source == path and file.document.traits.has_cells
                for edit in self.family.edits
                for file in edit.files.values()
            ):
                if not (isinstance(content, dict) and "sheets" in content):
                    raise RowRejected(f"the row's version of {path} is not a workbook")
                shifts[path] = compute_row_shifts(recorded, content)
        return shifts

    def build_context(self) -> RowContext:
        family = self.family
        names = [name for name in self.values if family.list_occurrences(name, "prompt")]
        return RowContext(
            self.substitution,
            self.seed_substitution,
            {family.recorded_values[name]: self.values[name] for name in names},
            self.replaced_files.keys(),
            family.sorted_paths,
            self.row_shifts,
            family.substitutes_style,
        )

    def build_manifest(self, checkpoints: Mapping[str, Checkpoint]) -> Manifest:
        fields = substitute_manifest(self.family.manifest_fields, self.seed_substitution)
        recorded_paths = self.family.manifest_fields.get("documents", ())
        # A document that the edit creates is named by the row's values, with or without a placeholder.
        for path in recorded_paths:
            if (new_path := substitute_path(path, self.substitution)) not in fields["documents"]:
                fields["documents"].append(new_path)
        fields["checkpoints"] = self.family.checkpoint_names
        fields["layouts"] = {name: layout for name, each in checkpoints.items() if (layout := each.layout.as_json())}
        fields.pop("empty_checkpoints", None)
        return parse_model(Manifest, fields, CAPTURE_FILE)

    def open_case(self, ends: Mapping[str, Checkpoint] | None = None) -> Case:
        """Return the variant as a case. Without `ends`, by checkpoint, it has the seed at every checkpoint."""
        family = self.family
        checkpoints = dict.fromkeys(family.checkpoint_names, self.seed) | dict(ends or {})
        directory = family.directory / VARIANTS / self.variant_id
        recording = MemoryRecording(
            family, directory, self.build_manifest(checkpoints), checkpoints | {RESAVED: self.resaved}
        )
        capture = Capture(directory, recording, family.checkpoint_names[0], family.checkpoint_names[-1])
        case = Case(capture, family.case.settings, self.task)
        if ends:
            case.take_over_views(self.start_case)
        return case

    @cached_property
    def start_case(self) -> Case:
        """The variant before its replay."""
        return self.open_case()
