"""Unedited drafts of a service's records and of Chromium's state, on written files."""

import json
import sqlite3
from contextlib import closing

import pytest

from pytest_rea import Refused, draft, open_case
from pytest_rea.captures.browser_profiles import TABS_FILE, remove_profile_internals
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from tests.bundles.support import write_files

PROFILE = ".config/chromium/Default"
ORDERS_FILE = ".rea/services/shop/orders.jsonl"
HOME, PRICES, JOBS = (f"http://shop.test:8000/{path}" for path in ("", "prices", "jobs"))
HISTORY_SCHEMA = """
CREATE TABLE urls (id INTEGER PRIMARY KEY, url, title, hidden);
CREATE TABLE visits (url);
CREATE TABLE downloads (id, target_path, state);
CREATE TABLE downloads_url_chains (id, chain_index, url);
"""


def build_history(urls):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(HISTORY_SCHEMA)
        database.executemany("INSERT INTO urls VALUES (NULL, ?, 'Shop', 0)", [[url] for url in urls])
        database.execute("INSERT INTO visits SELECT id FROM urls")
        database.commit()
        return database.serialize()


def build_profile(tabs=(HOME,), history=(HOME,), run_count=0, pinned=(), **preferences):
    """Return the files of a browser. `run_count` stands for the values that differ in each run."""
    preferences = {"profile": {"exit_type": "Crashed"}, f"passwords_{run_count}": run_count} | preferences
    return {
        ".config/chromium/Local State": json.dumps({"browser": {"launch_count": run_count}}),
        f"{PROFILE}/Preferences": json.dumps(preferences),
        f"{PROFILE}/History": build_history(history),
        TABS_FILE: json.dumps({"tabs": [{"url": url, "pinned": url in pinned, "active": False} for url in tabs]}),
    }


@pytest.fixture
def grade_with_draft(tmp_path):
    def grade(prompt, seed, end, attempts, answers=None):
        """Return whether each of `attempts` passes the draft of the edit from `seed` to `end`."""
        write_files(tmp_path / "seed", seed)
        write_files(tmp_path / "end", end)
        task, _ = draft_with_account(open_case(tmp_path), "edit", prompt, portable=False, answers=answers)
        (tmp_path / "task.json").write_text(task.as_json())
        case = open_case(tmp_path)
        assert case.validate().passed
        for index, files in enumerate(attempts):
            write_files(tmp_path / f"home-{index}", files)
        return [case.grade(tmp_path / f"home-{index}").passed for index in range(len(attempts))]

    return grade


def format_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def format_csv(records):
    return "order_id,created_at,product_id,quantity\n" + "".join(
        ",".join(map(str, record.values())) + "\n" for record in records
    )


def build_order(run_index, product_id=70315):
    generated = {"order_id": f"a{run_index}f3c9e2", "created_at": f"2027-01-08 09:2{run_index}:00"}
    return generated | {"product_id": product_id, "quantity": 3}


@pytest.mark.parametrize("has_seed_file", [False, True])
@pytest.mark.parametrize(
    ("suffix", "format_records"), [("jsonl", format_json_lines), ("json", json.dumps), ("csv", format_csv)]
)
def test_exactly_one_order_is_required_with_any_time_and_id(grade_with_draft, suffix, format_records, has_seed_file):
    def build_home(*orders):
        return {"notes.txt": "a"} | {f".rea/services/shop/orders.{suffix}": format_records(list(orders))}

    seed = build_home() if has_seed_file else {"notes.txt": "a"}
    attempts = [
        build_home(build_order(1)),
        build_home(build_order(1), build_order(2)),
        build_home(build_order(1), build_order(2, 80422)),
        build_home(build_order(1, 80422)),
    ]
    verdicts = grade_with_draft("Order 3 of the notebooks.", seed, build_home(build_order(0)), attempts)
    assert verdicts == [True, False, False, False]


def test_a_setting_is_required_without_the_counters_tabs_or_history(grade_with_draft):
    end = build_profile([PRICES], [HOME, PRICES], 1, enable_do_not_track=True)
    attempts = [
        build_profile([JOBS, HOME], [JOBS], 2, enable_do_not_track=True, homepage_is_newtabpage=True),
        build_profile(run_count=2, enable_do_not_track=False),
        build_profile(run_count=2, enable_do_not_track=True, search={"suggest_enabled": False}),
    ]
    assert grade_with_draft("Turn on the Do Not Track request.", build_profile(), end, attempts) == [True, False, False]


@pytest.mark.parametrize("prompt", ["Visit the shop in the open tab and order a pen.", "Bestelle einen Stift."])
def test_an_order_does_not_require_the_pages_that_led_to_it(grade_with_draft, prompt):
    order = {ORDERS_FILE: '{"item": "pen"}\n'}
    end = build_profile([PRICES], [HOME, PRICES], 1) | order
    attempts = [build_profile([JOBS], [JOBS], 2) | order, build_profile([PRICES], [HOME, PRICES])]
    assert grade_with_draft(prompt, build_profile(), end, attempts) == [True, False]


def test_an_answer_requires_the_tab_beside_an_order(grade_with_draft):
    order = {ORDERS_FILE: '{"item": "pen"}\n'}
    attempts = [build_profile([PRICES]) | order, build_profile([JOBS]) | order]
    answers = {"browser/side-effects": Answer("keep:tabs", "author")}
    end = build_profile([PRICES], [HOME, PRICES]) | order
    assert grade_with_draft("Order the pen.", build_profile(), end, attempts, answers) == [True, False]


@pytest.mark.parametrize(
    ("prompt", "seed_tabs", "end_tabs", "right_tabs", "wrong_tabs"),
    [
        ("Go to the prices.", [HOME], [PRICES], [HOME, PRICES], [[JOBS], [HOME, JOBS, PRICES]]),
        ("Open the prices in a new tab.", [HOME], [HOME, PRICES], [PRICES, HOME], [[PRICES], [HOME, JOBS]]),
        ("Close the jobs.", [HOME, JOBS, PRICES], [HOME, PRICES], [PRICES, HOME], [[HOME], [HOME, JOBS]]),
        ("Put the jobs first.", [HOME, JOBS], [JOBS, HOME], [JOBS, HOME], [[JOBS], [HOME, JOBS]]),
    ],
)
def test_tabs_are_required_where_they_are_the_edit(
    grade_with_draft, prompt, seed_tabs, end_tabs, right_tabs, wrong_tabs
):
    attempts = [build_profile(tabs, run_count=2) for tabs in (right_tabs, *wrong_tabs)]
    end = build_profile(end_tabs, [HOME, PRICES], 1)
    assert grade_with_draft(prompt, build_profile(seed_tabs), end, attempts) == [True, False, False]


def test_a_pinned_tab_is_required(grade_with_draft):
    attempts = [build_profile([HOME, JOBS], pinned=[url]) for url in (JOBS, HOME)]
    end = build_profile([JOBS, HOME], pinned=[JOBS])
    assert grade_with_draft("Pin the jobs.", build_profile([HOME, JOBS]), end, attempts) == [True, False]


def test_a_deletion_from_the_history_is_required_and_keeps_the_rest(grade_with_draft):
    seed = build_profile(history=[HOME, PRICES, JOBS])
    end = build_profile(["chrome://history/"], [HOME, PRICES], 1)
    attempts = [build_profile(history=urls) for urls in ([HOME, PRICES, f"{HOME}new"], [HOME], [HOME, PRICES, JOBS])]
    assert grade_with_draft("Remove the jobs page from the history.", seed, end, attempts) == [True, False, False]


def test_a_recording_in_which_only_counters_changed_is_refused(tmp_path):
    write_files(tmp_path / "seed", build_profile())
    write_files(tmp_path / "end", build_profile(run_count=1))
    with pytest.raises(Refused, match="nothing that a check can read shows an edit"):
        draft(open_case(tmp_path), "edit", "Change the setting.")


def test_a_capture_stores_no_internal_file_of_a_profile_unless_it_is_named():
    kept_files = build_profile() | {f"{PROFILE}/Web Data": b"named", ".config/other/Favicons": b"other"}
    internal_files = {f"{PROFILE}/Favicons": b"icons", f"{PROFILE}/History-journal": b""}
    named_paths = [f"{PROFILE}/Web Data", ".config/chromium"]
    assert remove_profile_internals(kept_files | internal_files, named_paths) == kept_files
