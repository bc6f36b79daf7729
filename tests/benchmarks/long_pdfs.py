"""Drafting and grading an edit of one page of a long PDF, against PDFium's text extraction."""

from pathlib import Path

from measuring import PYTHON, REA, Job

PAGE_COUNT = 500
FILE = "Documents/manual.pdf"
EXTRACT_SCRIPT = """import sys, pypdfium2
for file in sys.argv[1:]:
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)]"""


def build_extraction_job(*homes):
    label = f"PDFium extracts {', '.join(home.name for home in homes)}"
    return Job(label, [PYTHON, "-c", EXTRACT_SCRIPT, *(home / FILE for home in homes)])


def measure_pdf(bench):
    """rea draft and rea grade against PDFium's text extraction, each with an empty cache"""
    capture = bench.folder / "pdf" / "capture"
    script = Path(__file__).with_name("pdf_files.py")
    bench.run(Job("writing the files", [PYTHON, script, capture, "redact", str(PAGE_COUNT)]))
    seed, end, right, wrong = capture / "seed", capture / "end", *map(capture.with_name, ("right", "wrong"))
    draft = [REA, "draft", capture, "--name", "redact", "--prompt", "Cover the words on page 7.", "--force"]
    drafts = [Job("rea draft", draft, lambda output: "page 7" in output)]
    grades = [
        Job("rea grade, a right attempt", [REA, "grade", right, "--capture", capture]),
        Job(
            "rea grade, a wrong attempt",
            [REA, "grade", wrong, "--capture", capture],
            lambda output: f"page {PAGE_COUNT // 2 + 1}" in output,
            status=1,
        ),
    ]
    for homes, jobs in (((seed, end), drafts), ((seed, end, right), grades)):
        floor, *costs = bench.compare(build_extraction_job(*homes), *jobs, repeats=1)
        for job, cost in zip(jobs, costs, strict=True):
            bench.at_most(job.label, cost, floor, cpu=3)
