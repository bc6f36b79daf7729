"""What an export target is given: the parts of a bundle that are the same for every runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pytest_rea.bundles.atomic_directory import Contents
from pytest_rea.bundles.extras import build_extras_files, list_extra_libraries
from pytest_rea.bundles.images import render_dockerfile
from pytest_rea.bundles.rendering import render
from pytest_rea.bundles.services import build_service_files, list_service_packages
from pytest_rea.bundles.sources import ROOT, collect_source_files, list_modules
from pytest_rea.captures.capture import Application
from pytest_rea.captures.services import ServiceDefinition
from pytest_rea.desktop.accessibility.bus import ACCESSIBILITY_PACKAGE
from pytest_rea.desktop.applications.defaults import DEFAULTS_FILE
from pytest_rea.desktop.server.app import App, build_app_files
from pytest_rea.desktop.server.follow_ups import build_follow_up_files
from pytest_rea.desktop.x11.display import OPENBOX_SETTINGS
from pytest_rea.readings.data.settings.defaults import TABLE as DCONF_DEFAULTS
from pytest_rea.tasks.task import Task


@dataclass(frozen=True)
class Bundle:
    """The application, seed, task and verifier that an export target turns into files."""

    application: Application
    app: App
    seed: dict[str, bytes]
    # None for an export without a task.
    task: Task | None
    # The text of verify.py, where there is a task.
    verifier: str | None
    # The bytes of a checked solution.json, where there is one.
    solution: bytes | None
    # The names of the extras that the task's readings need.
    extras: frozenset[str] = frozenset()
    # The reward is the score, rather than 1 for a pass and 0 for all else.
    partial_credit: bool = False
    services: Sequence[ServiceDefinition] = ()

    @property
    def environment(self) -> str:
        return self.app.environment

    def environment_files(self, shared_with_agent: bool = False) -> dict[str, str | bytes]:
        """The Docker build context of the app. Of the task, it holds only the prompts of later turns.

        `shared_with_agent` is for a runner whose agent has a shell in this image: it starts the server with `up.sh`.
        """
        # Readers are imported by name, so all of them go.
        modules = ["pytest_rea.desktop.server.main", *list_modules("pytest_rea.readings")]
        files: dict[str, str | bytes] = {
            "server.py": render("server.py"),
            "SKILL.md": self.skill(),
            f"pytest_rea/desktop/x11/{OPENBOX_SETTINGS.name}": OPENBOX_SETTINGS.read_bytes(),
            **collect_source_files(*modules, extra="computer", without=list_extra_libraries()),
            **build_extras_files(self.extras),
            str(DCONF_DEFAULTS.relative_to(ROOT)): DCONF_DEFAULTS.read_text(encoding="utf-8"),
            str(DEFAULTS_FILE.relative_to(ROOT)): DEFAULTS_FILE.read_text(encoding="utf-8"),
            **build_follow_up_files(self.task.follow_ups if self.task else ()),
            **build_app_files(self.app, self.seed),
            **build_service_files(self.services),
        }
        packages = list(list_service_packages(self.services))
        if self.app.accessibility_tree:
            packages.append(ACCESSIBILITY_PACKAGE)
        files["Dockerfile"] = render_dockerfile(self.application, self.app.settings, files, shared_with_agent, packages)
        return files

    @property
    def skill_description(self) -> str:
        return f"Work in the {self.environment} desktop application through its computer tools."

    def skill(self) -> str:
        return render("SKILL.md", bundle=self)


# A target returns the bundle's files by their path. Writing them is not its job.
Target = Callable[[Bundle], Contents]
