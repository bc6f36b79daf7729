"""A large edit is a few checks, and costs in proportion to its size."""

import cProfile
import json
import pstats

import pytest


def prices(count, rise=0, skip=None):
    return "Item,Price\n" + "".join(f"Item {n},{n % 97 + (0 if n == skip else rise)}\n" for n in range(count))


def ranked(count, rising=True):
    rows = sorted(range(count), key=lambda n: n * 7919 % count) if rising else range(count)
    return json.dumps([{"name": f"Runner {n}", "time": n * 7919 % count} for n in rows])


def photos(count, folder):
    return {f"Pictures/{folder}/{n}.raw": b"\0%d" % n for n in range(count)} | {"Pictures/index.txt": "mine\n"}


EDITS = {
    "column": lambda n: ("Raise every price by 2.", prices(n), prices(n, 2), "Documents/p.csv"),
    "order": lambda n: ("Rank the runners.", ranked(n, rising=False), ranked(n), "Documents/r.json"),
    "files": lambda n: ("Move the photos to 2026.", photos(n, "Inbox"), photos(n, "2026")),
}


@pytest.mark.parametrize("edit", EDITS)
def test_five_times_the_edit_is_five_times_the_work(drafted, edit):
    calls = []
    for count in (150, 750):
        with cProfile.Profile() as profile:
            task = drafted(*EDITS[edit](count))
        calls.append(pstats.Stats(profile).total_calls)
        assert len(task.task["checks"]) <= 4
    assert calls[1] < 6 * calls[0]


def test_one_wrong_cell_of_many_is_named(drafted):
    task = drafted(*EDITS["column"](300))
    found = task.grade(prices(300, 2, skip=116)).explain()
    assert "1 difference: Sheet1!B118: expected 21, found 19" in found


def test_photos_that_should_be_moved_may_not_be_deleted_copied_or_mixed_up(drafted):
    seed, end = photos(40, "Inbox"), photos(40, "2026")
    swapped = end | {"Pictures/2026/1.raw": b"\x002", "Pictures/2026/2.raw": b"\x001"}
    task = drafted("Move the photos to 2026.", seed, end)
    task.separates(
        right=[end | {"Pictures/.directory": "x"}],
        wrong=[photos(0, "2026"), seed | end, swapped, end | {"Pictures/index.txt": ""}, photos(39, "2026")],
    )
    left = photos(39, "2026") | {"Pictures/Inbox/39.raw": b"\x0039"}
    assert "Pictures/2026/39.raw is missing, and lies at Pictures/Inbox/39.raw" in task.grade(left).explain()
