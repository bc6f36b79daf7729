"""Tasks for computer-use agents as test cases. These names are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_rea.bundles.bundle import Bundle as Bundle
    from pytest_rea.bundles.export import export as export
    from pytest_rea.captures.capture import Application as Application
    from pytest_rea.captures.capture import Recording as Recording
    from pytest_rea.catalog.listing import ListedTask as ListedTask
    from pytest_rea.catalog.listing import TaskListing as TaskListing
    from pytest_rea.catalog.listing import list_tasks as list_tasks
    from pytest_rea.catalog.selection import select_captures as select_captures
    from pytest_rea.changes.change import Change as Change
    from pytest_rea.describe.description import describe as describe
    from pytest_rea.desktop.recording.completion import CaptureResult as CaptureResult
    from pytest_rea.desktop.recording.recorder_startup import open_attempt_recorder as open_attempt_recorder
    from pytest_rea.desktop.recording.recorder_startup import open_recorder as open_recorder
    from pytest_rea.desktop.recording.step_recorder import AttemptRecorder as AttemptRecorder
    from pytest_rea.desktop.recording.step_recorder import CaptureRecorder as CaptureRecorder
    from pytest_rea.drafting.answering import decide as decide
    from pytest_rea.drafting.answering import list_decisions as list_decisions
    from pytest_rea.drafting.review.capture_diff import diff as diff
    from pytest_rea.drafting.review.contradictions.search import find_contradictions as find_contradictions
    from pytest_rea.drafting.task import draft as draft
    from pytest_rea.environments.environment import BadStep as BadStep
    from pytest_rea.environments.environment import Environment as Environment
    from pytest_rea.environments.environment import Observation as Observation
    from pytest_rea.environments.environment import open_environment as open_environment
    from pytest_rea.environments.vector import EpisodeResult as EpisodeResult
    from pytest_rea.environments.vector import VectorEnvironment as VectorEnvironment
    from pytest_rea.environments.vector import open_vector_environment as open_vector_environment
    from pytest_rea.errors import ReaderError as ReaderError
    from pytest_rea.errors import ReaError as ReaError
    from pytest_rea.errors import Refused as Refused
    from pytest_rea.fixes.audits import audit as _audit
    from pytest_rea.grading.host_names import Host as Host
    from pytest_rea.grading.traits import Traits as Traits
    from pytest_rea.grading.verdicts import Verdict as Verdict
    from pytest_rea.hooks import hookimpl as hookimpl
    from pytest_rea.importers.osworld.run import import_osworld as import_osworld
    from pytest_rea.importers.plans import ImportedTask as ImportedTask
    from pytest_rea.readings.inspection import inspect as inspect
    from pytest_rea.readings.reading import Reading as Reading
    from pytest_rea.sandbox.bubblewrap import Bubblewrap as Bubblewrap
    from pytest_rea.sandbox.protocol import SandboxError as SandboxError
    from pytest_rea.tasks.case import Case as Case
    from pytest_rea.tasks.case import open_case as open_case
    from pytest_rea.tasks.file_migration import migrate as migrate
    from pytest_rea.tasks.grades import Grade as Grade
    from pytest_rea.tasks.home_grading import grade as grade
    from pytest_rea.tasks.validation import Validation as Validation
    from pytest_rea.variants.family_run import VariantResult as VariantResult
    from pytest_rea.variants.generation import generate as generate
    from pytest_rea.views.files import FolderFiles as FolderFiles
    from pytest_rea.views.formats import Source as Source

    audit_task = _audit

# Every pytest run imports this module, so each name is loaded when it is first used.
_PUBLIC = {
    "open_case": "tasks.case:open_case",
    "describe": "describe.description:describe",
    "diff": "drafting.review.capture_diff:diff",
    "find_contradictions": "drafting.review.contradictions.search:find_contradictions",
    "draft": "drafting.task:draft",
    "list_decisions": "drafting.answering:list_decisions",
    "decide": "drafting.answering:decide",
    "grade": "tasks.home_grading:grade",
    "inspect": "readings.inspection:inspect",
    "audit_task": "fixes.audits:audit",
    "generate": "variants.generation:generate",
    "VariantResult": "variants.family_run:VariantResult",
    "export": "bundles.export:export",
    "migrate": "tasks.file_migration:migrate",
    "list_tasks": "catalog.listing:list_tasks",
    "select_captures": "catalog.selection:select_captures",
    "TaskListing": "catalog.listing:TaskListing",
    "ListedTask": "catalog.listing:ListedTask",
    "import_osworld": "importers.osworld.run:import_osworld",
    "ImportedTask": "importers.plans:ImportedTask",
    "open_environment": "environments.environment:open_environment",
    "Environment": "environments.environment:Environment",
    "Observation": "environments.environment:Observation",
    "open_vector_environment": "environments.vector:open_vector_environment",
    "VectorEnvironment": "environments.vector:VectorEnvironment",
    "EpisodeResult": "environments.vector:EpisodeResult",
    "open_recorder": "desktop.recording.recorder_startup:open_recorder",
    "open_attempt_recorder": "desktop.recording.recorder_startup:open_attempt_recorder",
    "CaptureRecorder": "desktop.recording.step_recorder:CaptureRecorder",
    "AttemptRecorder": "desktop.recording.step_recorder:AttemptRecorder",
    "CaptureResult": "desktop.recording.completion:CaptureResult",
    "Bubblewrap": "sandbox.bubblewrap:Bubblewrap",
    "Case": "tasks.case:Case",
    "Grade": "tasks.grades:Grade",
    "Validation": "tasks.validation:Validation",
    "Verdict": "grading.verdicts:Verdict",
    "ReaError": "errors:ReaError",
    "ReaderError": "errors:ReaderError",
    "Refused": "errors:Refused",
    "BadStep": "environments.environment:BadStep",
    "SandboxError": "sandbox.protocol:SandboxError",
    # For plugins.
    "hookimpl": "hooks:hookimpl",
    "Source": "views.formats:Source",
    "Reading": "readings.reading:Reading",
    "Traits": "grading.traits:Traits",
    "Recording": "captures.capture:Recording",
    "Application": "captures.capture:Application",
    "Host": "grading.host_names:Host",
    "FolderFiles": "views.files:FolderFiles",
    "Change": "changes.change:Change",
    "Bundle": "bundles.bundle:Bundle",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = list(_PUBLIC)

    # The first import of a subpackage binds its name here. `describe` is both a subpackage and a public function,
    # so the empty subpackage is imported now and unbound.
    import_module(f"{__name__}.describe")
    del globals()["describe"]

    def __getattr__(name: str) -> Any:
        if name not in _PUBLIC:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, _, attribute = _PUBLIC[name].partition(":")
        return getattr(import_module(f"{__name__}.{module}"), attribute)
