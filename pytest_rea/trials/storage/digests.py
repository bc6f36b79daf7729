"""The digests that attach stored trials to a version of a task. A change to their values detaches every trial."""

import hashlib
from typing import Any

from pytest_rea.captures.digests import hash_json
from pytest_rea.captures.services import ServiceDefinition
from pytest_rea.desktop.replay import get_shipped_files
from pytest_rea.tasks.case import Case


def compute_json_digest(value: Any) -> str:
    """Return the first 12 hexadecimal digits of the SHA-256 of `value` as JSON with sorted keys."""
    return hash_json(value)[:12]


def describe_service(service: ServiceDefinition) -> list[Any]:
    digests = {path: hashlib.sha256(file.data).hexdigest() for path, file in service.files.items()}
    return [service.fields.model_dump(exclude_defaults=True), digests]


def describe_start_state(case: Case) -> list[Any]:
    """Return the digests of the seed's files, and what else an episode starts with or is told, as JSON data."""
    seed = {path: hashlib.sha256(data).hexdigest() for path, data in get_shipped_files(case.capture).items()}
    application = case.capture.application
    if application is None:
        return [seed, None]
    launch = [application.package, application.command, application.working_directory]
    settings = case.capture.recording.session_settings.model_dump(exclude_defaults=True)
    services = [describe_service(service) for service in case.capture.recording.load_services()]
    follow_ups = [follow_up.to_fields() for follow_up in case.stored_task.follow_ups]
    # An empty part is omitted, so that a task without it keeps its digest.
    return [seed, launch, *filter(None, (settings, services, follow_ups))]


def compute_start_digest(case: Case) -> str:
    """Return the digest of the seed and the application. A run can be regraded only while it is unchanged."""
    return compute_json_digest(describe_start_state(case))


def compute_task_digest(case: Case) -> str:
    """Return the digest of everything that the agent is given or graded by. Each value has its own series."""
    task = case.stored_task
    start_state = describe_start_state(case)
    return compute_json_digest([task.name, task.prompt, case.original_checks, *start_state, case.limits.name])
