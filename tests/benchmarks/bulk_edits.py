"""Describing an edit of every row of a long file, against drafting it."""

from pathlib import Path

from measuring import PYTHON, REA, Job

ROW_COUNT = 20_000
EDITS = ("sort", "delete")
SNAPSHOT_SCRIPT = """import pathlib, sys
from pytest_rea.describe.snapshot import snapshot_text
from pytest_rea.tasks.case import open_case
print(snapshot_text(open_case(pathlib.Path(sys.argv[1]))))"""


def build_describe_benchmark(*suffixes):
    def measure_describe(bench):
        for suffix in suffixes:
            for edit in EDITS:
                measure_edit(bench, suffix, edit)

    measure_describe.__doc__ = f"rea describe and the snapshot against rea draft, on long files: {', '.join(suffixes)}"
    return measure_describe


def measure_edit(bench, suffix, edit):
    def reports_change(output):
        return f"orders.{suffix} (document): " in output

    capture = bench.folder / f"{suffix}-{edit}"
    script = Path(__file__).with_name("bulk_edit_files.py")
    bench.run(Job("writing the files", [PYTHON, script, capture, suffix, edit, str(ROW_COUNT)]))
    jobs = [
        Job("rea draft", [REA, "draft", capture, "--name", edit, "--prompt", f"{edit} rows by Score.", "--force"]),
        Job("rea describe", [REA, "describe", capture], reports_change),
        Job("the draft snapshot", [PYTHON, "-c", SNAPSHOT_SCRIPT, capture], reports_change),
    ]
    floor, *costs = bench.compare(*jobs, repeats=1)
    for job, cost in zip(jobs[1:], costs, strict=True):
        bench.at_most(f"{suffix}, {edit}, {job.label}", cost, floor, cpu=3, memory=3)
