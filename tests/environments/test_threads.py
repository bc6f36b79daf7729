import subprocess
import sys

from tests.bundles.support import EXAMPLES

PROGRAM = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pytest_rea import open_case

def grade_end(capture):
    return open_case(capture).grade(f"{capture}/end").score

with ThreadPoolExecutor(6) as pool:
    print(list(pool.map(grade_end, [sys.argv[1]] * 6)))
"""


def test_threads_of_a_new_process_open_tasks_concurrently():
    command = [sys.executable, "-c", PROGRAM, EXAMPLES / "gnumeric-change-price"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.stdout.strip() == str([1.0] * 6), result.stderr
