"""Measure each speed target beside its floor. Exit status 1 means a missed target or a wrong answer."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

import bulk_edits
import calibration
import large_files
import long_pdfs
import many_tasks
import reports
import repositories
import workbooks
from measuring import ROW_COUNT, Bench, WrongAnswer

ROWS = {
    "describe": large_files.describe,
    "others": large_files.others,
    "draft": large_files.draft,
    "selector": large_files.selector,
    "bare": large_files.bare,
    "workbook": workbooks.build_formula_benchmark("calc"),
    "workbook-openpyxl": workbooks.build_formula_benchmark("openpyxl"),
    "workbook-edits": workbooks.measure_edits,
    "bulk-xlsx": bulk_edits.build_describe_benchmark("xlsx"),
    "bulk-ods": bulk_edits.build_describe_benchmark("ods"),
    "bulk-text": bulk_edits.build_describe_benchmark("csv", "txt", "docx", "odt"),
    "pdf": long_pdfs.measure_pdf,
    "calibrate": calibration.measure_calibration,
    "tasks": many_tasks.tasks,
    "startup": many_tasks.startup,
    "parallel": many_tasks.parallel,
    "snapshots": many_tasks.snapshots,
    "report": reports.measure_examples,
    "report-large": reports.measure_large,
    "variant-items": repositories.measure_variants,
    "second-list": repositories.measure_second_list,
    "second-audit": repositories.measure_second_audit,
    **{f"tenfold-{name}": large_files.tenfold(name) for name in ("xml", "json", "text", "xlsx", "sqlite")},
}


def main():
    listing = "\n".join(f"  {name:<20}{row.__doc__}" for name, row in ROWS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"rows:\n{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", metavar="ROW", nargs="*", help="default: all")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each short command (default: 5)")
    parser.add_argument("--row-count", type=int, default=ROW_COUNT, help=f"rows of a workbook (default: {ROW_COUNT})")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"no row is called {unknown[0]}; choose from {', '.join(ROWS)}")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(prefix="rea-speed-") as folder:
        bench = Bench(Path(folder), options.repeats, options.row_count)
        for name in options.rows or ROWS:
            print(f"\n{name}: {ROWS[name].__doc__} (load {os.getloadavg()[0]:.1f})")
            try:
                ROWS[name](bench)
            except WrongAnswer as error:
                bench.judge(name, error, holds=False)
    print("", *(f"MISSED {line.splitlines()[0]}" for line in bench.missed), sep="\n")
    return bool(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
