"""Trials with no runner: a folder stands for the home that an agent left, and is graded and saved as a real one is."""

from pathlib import Path

from pytest_rea import open_case
from pytest_rea.desktop.evidence import Evidence
from pytest_rea.desktop.server.packing import pack_home
from pytest_rea.grading.host_names import Host
from pytest_rea.trials.execution.schedule import plan_series
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.artifacts import RawArtifacts, prepare_artifacts
from pytest_rea.trials.storage.results import find_setup_directory
from tests.desktop.homes import open_live_home
from tests.trials.support import SETUP, make_run

HOST = Host("/tmp/rea-x1/home", "agent", "worker-9")


def read_evidence(home):
    """Return the files under `.rea/` in `home` as an episode provides them."""
    evidence, directory = Evidence(), Path(home, ".rea")
    files = {str(file.relative_to(directory)): file.read_bytes() for file in directory.rglob("*") if file.is_file()}
    evidence.add_provider(lambda: files)
    return evidence


def leave(capture, *homes, results="rea-trials", setup=SETUP, action_log=None, **fields):
    """Returns the runs' files."""
    case, files = open_case(capture), []
    for home in homes:
        series = plan_series(case, setup, find_setup_directory(Path(results), setup), 1)
        series.trials = trial = len(series.list_run_files()) + 1
        series.save()
        grade = case.grade(home, HOST)
        status, category = ("passed", None) if grade else ("missed", "agent")
        run = make_run(trial, status, category=category, checks=grade.rows(), score=grade.score, **fields)
        with open_live_home(home, evidence=read_evidence(home)) as files_of_home:
            packed = pack_home(files_of_home, case.capture.served_paths, HOST)
        series.add_run(run, None, prepare_artifacts(RawArtifacts(packed, {}, action_log), Redaction(None)))
        files.append(series.directory / f"run-{trial}.json")
    return files


def home_with(directory, files):
    for path, content in files.items():
        (Path(directory) / path).parent.mkdir(parents=True, exist_ok=True)
        (Path(directory) / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(directory)
