"""Generates variants of the ten example families, and reports the rate, the rejections and the disk usage.

    python tests/benchmarks/many_variants.py /tmp/variants --rows 1000

The rows are deterministic, so a second run with the same directory resumes. `FAMILY.json` there has each row's result.
"""

import argparse
import csv
import json
import os
import resource
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path
from random import Random

from family_rows import FAMILIES
from measuring import REA

ROOT = Path(__file__).resolve().parents[2]
MAX_DRAWS_PER_ROW = 100


def copy_family(example, output_directory, row_count):
    """Copy `example` without its variants, and give it `row_count` distinct rows after the recording's."""
    family = output_directory / example.name
    ignore = shutil.ignore_patterns("variants", "data")
    shutil.copytree(ROOT / "example_tasks" / example.name, family, ignore=ignore, dirs_exist_ok=True)
    with (family / "parameters.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream))[:2]
    random = Random(example.name)
    for _ in range(row_count * MAX_DRAWS_PER_ROW):
        row = example.make_row(family, random)
        if row not in rows:
            rows.append(row)
        if len(rows) == row_count + 2:
            break
    else:
        raise SystemExit(f"{example.name} has fewer than {row_count} distinct rows; lower --rows")
    with (family / "parameters.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return family


def run_generate(family, options):
    """Return the result of each row of `family`."""
    process = subprocess.run([REA, "generate", family, "--format", "json", *options], capture_output=True, check=False)
    if not process.stdout:
        raise SystemExit(process.stderr.decode())
    family.with_suffix(".json").write_bytes(process.stdout)
    return json.loads(process.stdout)


def measure_disk_usage(directory):
    """Return the bytes of the files under `directory`, and the bytes of the blocks that it occupies."""
    paths = list(directory.rglob("*"))
    file_bytes = sum(path.stat().st_size for path in paths if path.is_file())
    return Counter(file_bytes=file_bytes, block_bytes=sum(path.stat().st_blocks * 512 for path in paths))


def print_figures(label, figures):
    counts = "".join(f"{figures[status]:9}" for status in ("accepted", "rejected", "failed"))
    sizes = "".join(f"{figures[key] / 1024:10.0f}" for key in ("file_bytes", "block_bytes"))
    print(f"{label:<24}{counts}{figures['seconds']:9.0f}{sizes}{os.getloadavg()[0]:7.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output_directory", type=Path, help="a directory outside the repository")
    parser.add_argument("--rows", type=int, default=1000, help="the number of rows of all families together")
    parser.add_argument("--jobs", help="passed to rea generate")
    arguments = parser.parse_args()
    if arguments.output_directory.resolve().is_relative_to(ROOT):
        parser.error(f"output_directory must be outside {ROOT}")
    options = ["--jobs", arguments.jobs] if arguments.jobs else []
    totals = Counter()
    print(f"{'family':<24} accepted rejected   failed  seconds KiB files  KiB disk   load")
    for example in FAMILIES:
        row_count = max(1, round(arguments.rows * example.weight / 100))
        family = copy_family(example, arguments.output_directory, row_count)
        start = time.perf_counter()
        results = run_generate(family, options)
        figures = Counter(result["status"] for result in results)
        figures["seconds"] = time.perf_counter() - start
        figures += measure_disk_usage(family / "variants")
        print_figures(example.name, figures)
        causes = Counter((result["status"], result["reason"].splitlines()[0]) for result in results if result["reason"])
        for (status, cause), count in causes.most_common():
            print(f"    {count} {status}: {cause}", flush=True)
        totals += figures
    print_figures("total", totals)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    rate = totals["accepted"] / totals["seconds"] * 60
    print(f"{rate:.1f} accepted variants a minute; {usage.ru_utime + usage.ru_stime:.0f} s of CPU in reaped processes")


if __name__ == "__main__":
    main()
