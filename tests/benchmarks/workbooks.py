"""Drafting and grading edits to a long workbook, against openpyxl loading the same files."""

import json
from collections import Counter
from pathlib import Path

from measuring import PYTHON, REA, Job
from workbook_files import EDITS, get_file_path

LOAD = "import sys, openpyxl; books = [openpyxl.load_workbook(file) for file in sys.argv[1:]]"
# The kind and the reading of each drafted check, for any number of rows. Two guards on directories have no reading.
EXPECTED_CHECKS = [
    ("matches_end", "spreadsheet/3"),
    ("matches_end", "behaviour"),
    ("unchanged", "spreadsheet/3"),
    ("unchanged", None),
    ("unchanged", None),
    ("legible", "legibility"),
]
MAX_DRAFT_RATIO, MAX_GRADE_RATIO = 0.5, 0.3


def write_capture(bench, edit, writer):
    directory = bench.folder / f"{edit}-{writer}" / "capture"
    if not directory.exists():
        script = Path(__file__).with_name("workbook_files.py")
        bench.run(Job("writing the files", [PYTHON, script, directory, str(bench.row_count), edit, writer]))
    return directory


def build_load_job(*homes):
    label = f"openpyxl loads {' and '.join(home.name for home in homes)}"
    return Job(label, [PYTHON, "-c", LOAD, *(home / get_file_path("openpyxl") for home in homes)])


def build_draft_job(capture, edit):
    return Job("rea draft", [REA, "draft", capture, "--name", edit, "--prompt", EDITS[edit][1], "--force"])


def build_grade_jobs(capture):
    right, wrong = capture.with_name("right"), capture.with_name("wrong")
    return (
        Job("rea grade, a right attempt", [REA, "grade", right, "--capture", capture]),
        Job("rea grade, a wrong attempt", [REA, "grade", wrong, "--capture", capture], status=1),
    )


def build_cached_job(job):
    """Return `job` with the result cache that the previous job filled. An attempt's own files are never cached."""
    return job._replace(label=f"{job.label}, cached", keeps_cache=True)


def build_formula_benchmark(writer):
    def measure_formulas(bench):
        capture = write_capture(bench, "formulas", writer)

        def has_expected_checks(output):
            checks = json.loads((capture / "task.json").read_bytes())["checks"]
            kinds = [(check["kind"], check.get("reading")) for check in checks]
            return Counter(kinds) == Counter(EXPECTED_CHECKS) and f"G{bench.row_count + 1}" in output

        def has_expected_failure(output):
            return f"Orders!G{bench.row_count // 2}: expected" in output and "score 0.99" in output

        draft = build_draft_job(capture, "formulas")._replace(is_right=has_expected_checks)
        # The first run compiles the bytecode.
        bench.run(draft)
        draft_jobs = draft, build_cached_job(draft)
        floor, *costs = bench.compare(build_load_job(capture / "seed", capture / "end"), *draft_jobs)
        for job, cost in zip(draft_jobs, costs, strict=True):
            bench.at_most(f"{writer}, {job.label}", cost, floor, wall=MAX_DRAFT_RATIO)
        right, wrong = build_grade_jobs(capture)
        wrong = wrong._replace(is_right=has_expected_failure)
        jobs = right, wrong, build_cached_job(wrong), build_cached_job(right)
        floor, *costs = bench.compare(build_load_job(capture.with_name("right"), capture / "end"), *jobs)
        for job, cost in zip(jobs, costs, strict=True):
            bench.at_most(f"{writer}, {job.label}", cost, floor, wall=MAX_GRADE_RATIO, memory=1)

    measure_formulas.__doc__ = f"rea draft and rea grade against openpyxl, on formulas that {writer} saved"
    return measure_formulas


def measure_edits(bench):
    """five commands on a sort, a deletion, one cell, and formulas in xlsx and in ods; no targets"""
    for edit, writer in [*((edit, "calc") for edit in EDITS), ("formulas", "ods")]:
        print(f"  {edit}, {get_file_path(writer)}")
        capture = write_capture(bench, edit, writer)
        jobs = [] if writer == "ods" else [build_load_job(capture / "seed", capture / "end")]
        jobs += [build_draft_job(capture, edit), *build_grade_jobs(capture)]
        jobs += [Job(f"rea {command}", [REA, command, capture]) for command in ("validate", "decide", "diff")]
        bench.compare(*jobs)
