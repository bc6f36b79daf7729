"""The commands on one large document."""

import re
import shutil
from functools import cache
from pathlib import Path

from documents import CHANGED_ITEM, FORMATS, NEW_ITEM, NEW_TOWN, PROMPT
from measuring import PYTHON, REA, Job

HERE = Path(__file__).parent
PARSE = "import sys; from lxml import etree; trees = [etree.parse(file) for file in sys.argv[1:]]"
ROWS_FOR_OTHER_TOOLS = 1000
EDIT_LINE = re.compile(r"^ +[-+~] .*(?:\n {6}.*)*", re.MULTILINE)


@cache
def capture_of(bench, name, rows):
    folder = bench.folder / f"{name}-{rows}" / "capture"
    # In a process of its own: a command's peak memory is never below that of the process that starts it.
    bench.run(Job("writing the files", [PYTHON, HERE / "documents.py", folder, name, str(rows)]))
    print(f"  {name}: {rows:,} rows, {(folder / 'end' / FORMATS[name].file).stat().st_size / 1e6:.1f} MB")
    return folder


def xml_capture(bench, name="xml"):
    return capture_of(bench, name, FORMATS[name].rows)


def xml_files(capture, *checkpoints):
    return [capture / checkpoint / FORMATS["xml"].file for checkpoint in checkpoints]


def parsing(capture, *checkpoints):
    return Job(f"lxml parses {' and '.join(checkpoints)}", [PYTHON, "-c", PARSE, *xml_files(capture, *checkpoints)])


def describing(capture):
    def shows_just_the_two_edits(output):
        edits = EDIT_LINE.findall(output)
        if suffix == ".xlsx":
            # As it is stored, an edit renumbers every later row and shared string.
            return any("sheet1.xml" in edit for edit in edits)
        # A changed line, or a changed row without a key, is one lost and one new.
        count = 3 if suffix in (".txt", ".db") else 2
        return len(edits) == count and all(any(word in edit for edit in edits) for word in (NEW_TOWN, NEW_ITEM))

    [suffix] = (file.suffix for file in capture.glob("end/*/*"))
    return Job("rea describe", [REA, "describe", capture], shows_just_the_two_edits)


def drafting(capture):
    return Job(
        "rea draft",
        [REA, "draft", capture, "--name", "move", "--prompt", PROMPT, "--force"],
        lambda output: all(word in output for word in (CHANGED_ITEM, NEW_TOWN, NEW_ITEM, "guard-rest")),
    )


def grading(capture):
    return Job("rea grade, drafted checks and guard", [REA, "grade", capture / "end", "--capture", capture])


def catching_damage(capture):
    return Job(
        "rea grade, the same on a damaged copy",
        [REA, "grade", capture.with_name("damaged"), "--capture", capture],
        lambda output: "guard-rest" in output and "Nowhere" in output,
        status=1,
    )


def selecting(capture, home="end", status=0):
    command = [REA, "grade", capture / home, "--task", capture / "selector.json"]
    return Job("rea grade, one selector", command, status=status)


def describe(bench, name="xml"):
    """rea describe against parsing both files"""
    capture = xml_capture(bench, name)
    bench.run(describing(capture))
    floor, cost = bench.compare(parsing(capture, "seed", "end"), describing(capture))
    bench.at_most(f"{name}, describe", cost, floor, wall=3, memory=1.5)


def others(bench):
    """xmldiff and deepdiff, at a size that they finish"""
    capture = capture_of(bench, "xml", ROWS_FOR_OTHER_TOOLS)
    jobs = [
        Job(tool, [PYTHON, HERE / "other_tools.py", tool, *xml_files(capture, "seed", "end")])
        for tool in ("xmldiff", "xmldiff-fast-match", "deepdiff", "deepdiff-ignore-order")
    ]
    bench.run(describing(capture))
    _, *costs = bench.compare(describing(capture), *jobs, repeats=1)
    counts = (f"{job.label} {cost.output.strip()}" for job, cost in zip(jobs, costs, strict=True))
    print(f"  edits reported, of 2: rea describe 2, {', '.join(counts)}")


def draft(bench, name="xml"):
    """rea draft, and rea grade with the unchanged guard, against parsing both files"""
    capture = xml_capture(bench, name)
    jobs = drafting(capture), grading(capture), catching_damage(capture)
    for job in jobs:
        bench.run(job)
    floor, *costs = bench.compare(parsing(capture, "seed", "end"), *jobs)
    for job, cost in zip(jobs, costs, strict=True):
        bench.at_most(f"{name}, {job.label}", cost, floor, wall=6)


def selector(bench, name="xml"):
    """rea grade with one selector check against parsing the file"""
    capture = xml_capture(bench, name)
    bench.run(selecting(capture, "seed", status=1))
    floor, cost = bench.compare(parsing(capture, "end"), selecting(capture))
    bench.at_most(f"{name}, selector", cost, floor, wall=2)


def bare(bench):
    """describe, draft and selector on XML without attributes, which is quicker to parse"""
    for row in (describe, draft, selector):
        row(bench, "bare-xml")


def tenfold(name):
    def row(bench):
        small, large = (capture_of(bench, name, FORMATS[name].rows * factor) for factor in (1, 10))
        if name == "xml":
            # What the machine charges for ten times the memory, whoever asks for it.
            for capture in (small, large):
                bench.compare(parsing(capture, "seed", "end"), repeats=1)
        for job_for in (describing, drafting, grading, selecting):
            job = job_for(small)
            bench.run(job)
            [floor] = bench.compare(job, repeats=1)
            [cost] = bench.compare(job_for(large)._replace(label="the same, ten times the rows"), repeats=1)
            bench.at_most(f"{name}, {job.label}", cost, floor, wall=12, memory=12)
        bench.run(catching_damage(small))
        shutil.rmtree(large.parent)

    row.__doc__ = "each command at ten times the size"
    return row
