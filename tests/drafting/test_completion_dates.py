"""A to-do line that is ticked on another day than the recording passes, unless the task gives the date."""

import pytest

from pytest_rea import audit_task

OTHER_LINES = "x 2026-01-05 Mow\n"


@pytest.mark.parametrize(
    ("file", "open_line", "done_line"),
    [
        ("todo.txt", "2026-02-01 Pay tax\n", "x {} 2026-02-01 Pay tax\n"),
        ("a.taskpaper", "- Pay tax\n", "- Pay tax @done({} 10:11)\n"),
        ("a.md", "- [ ] Pay tax\n\n", "- [x] Pay tax ✅ {}\n\n"),
    ],
)
def test_a_stamped_date_may_differ(drafted, file, open_line, done_line):
    end, later = (done_line.format(date) + OTHER_LINES for date in ("2026-03-11", "2026-04-02"))
    task = drafted("Mark the tax as done.", open_line + OTHER_LINES, end, f"Notes/{file}")
    wrong = [done_line.format("soon") + OTHER_LINES, later.replace("tax", "fax"), later.replace("01-05", "01-06")]
    task.separates([later.replace("10:11", "17:40")], wrong)
    audit = audit_task(task.case)
    assert not audit.survivors, audit.explain()


def test_earlier_dates_are_held_when_many_lines_are_ticked(drafted):
    seed = "".join(f"Job {index}\n" for index in range(40))
    end = seed.replace("Job", "x 2026-03-11 Job") + OTHER_LINES
    task = drafted("Mark every job as done.", seed + OTHER_LINES, end, "Notes/todo.txt")
    task.separates([end.replace("03-11", "04-02")], [end.replace("01-05", "01-06")])


def test_a_copied_line_keeps_its_date(drafted):
    seed = {"Notes/todo.txt": OTHER_LINES, "Notes/done.txt": "x 2025-12-01 Dig\n"}
    end = seed | {"Notes/done.txt": "x 2025-12-01 Dig\n" + OTHER_LINES}
    task = drafted("Copy what is done to done.txt.", seed, end)
    task.separates(wrong=[end | {"Notes/done.txt": end["Notes/done.txt"].replace("01-05", "01-06")}])


def test_a_corrected_date_is_required(drafted):
    task = drafted("Mow was done a day later.", OTHER_LINES, OTHER_LINES.replace("05", "06"), "Notes/todo.txt")
    task.separates(wrong=[OTHER_LINES.replace("05", "07")])


@pytest.mark.parametrize(
    ("prompt", "date"), [("Mark the tax as done on 11 March 2026.", "2026-03-11"), ("Date it like Mow.", "2026-01-05")]
)
def test_a_given_date_is_required(drafted, prompt, date):
    end = f"x {date} Pay tax\n{OTHER_LINES}"
    task = drafted(prompt, "Pay tax\n" + OTHER_LINES, end, "Notes/todo.txt")
    task.separates(wrong=[end.replace(date, "2026-04-02", 1)])
