import io
import json
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from pytest_rea.trials.report.screens import ScreenReader, list_run_screens
from tests.trials.leaving import home_with, leave
from tests.trials.support import agent_failed, answer, edit_task, scored, serialize_action_log, tool_call

MARKUP = '</pre></td><script>document.title = "ran"</script><img src=x>{{ 7 * 7 }} &amp; "é"'


def screen(colour="teal"):
    Image.new("RGB", (1280, 800), colour).save(picture := io.BytesIO(), "WEBP", lossless=True)
    return picture.getvalue()


@pytest.fixture
def run_trials(rea, milk, stand_in_runner, monkeypatch):
    monkeypatch.setenv("LITELLM_API_KEY", "sk-report-0123456789")

    def run(evidence, *arguments):
        stand_in_runner.extend(evidence)
        rea("trials", "tasks", "--live", "--agent=pi", "--model=m", *arguments)

    return run


@pytest.fixture
def report(rea):
    return lambda *arguments: json.loads(rea("report", "--format=json", *arguments).stdout)


def test_with_no_trials_a_task_is_still_described(milk, report):
    (task,) = report("tasks")["tasks"]
    assert (task["series"], task["problems"], task["prompt"][:12]) == ([], [], "Add buy milk")
    assert [(check["seed"]["outcome"], check["end"]["outcome"]) for check in task["checks"]] == [("failed", "passed")]
    assert [(attempt["name"], attempt["passed"]) for attempt in task["attempts"]] == [
        ("at-the-top", True),
        ("not-saved", False),
        ("same-line", False),
    ]
    assert task["audit"]["tried"] > len(task["attempts"])
    assert task["change"][0]["lines"] == ['  + "buy milk"']
    assert not Path("rea-report.html").exists()


@pytest.mark.desktop
def test_the_page_names_what_the_audit_found(milk, show):
    page = show("tasks")
    assert "should fail The task passes a copy of Documents/todo.txt" in page.locator(".survivor").first.inner_text()
    assert f"{page.locator('.survivor').count()} survivors" in page.locator("#tasks").inner_text()


def test_setups_are_ranked(run_trials, report):
    run_trials([scored(True), scored(False)], "--trials=2")
    run_trials([scored(True)], "--trials=1", "--model=n")
    assert [(row["label"], row["solve_rate"]) for row in report()["setups"]] == [("pi / n", 1), ("pi / m", 0.5)]


def test_a_task_in_two_results_folders_is_ranked_once(run_trials, report):
    run_trials([scored(True)], "--trials=1", "--results=a")
    run_trials([scored(False)] * 3, "--results=b")
    assert [(row["tasks"], row["solve_rate"]) for row in report("a", "b")["setups"]] == [(1, 0.25)]


def test_trials_of_an_earlier_version_are_marked_and_left_out_of_the_ranking(run_trials, report, milk):
    run_trials([scored(True)], "--trials=1")
    edit_task(milk, prompt="Add it.")
    found = report("tasks")
    assert (found["setups"], found["tasks"][0]["series"][0]["outdated"]) == ([], True)


def test_trials_of_an_earlier_solution_are_left_out_of_the_scripted_agents_rate(rea, stand_in_runner, report, milk):
    solution = json.loads((milk / "solution.json").read_text())
    for repeats, passed in ((2, False), (1, True)):
        (milk / "solution.json").write_text(json.dumps(solution | {"steps": solution["steps"] * repeats}))
        stand_in_runner.append(scored(passed))
        rea("trials", "tasks", "--agent=scripted", "--trials=1")
    found = report("tasks")
    assert [(row["solve_rate"], row["counted"]) for row in found["setups"]] == [(1, 1)]
    assert [(s["successes"], s["outdated"]) for s in found["tasks"][0]["series"]] == [(1, False), (0, True)]
    (milk / "solution.json").write_text("{")
    assert report("tasks")["setups"] == []


def test_trials_follow_a_task_that_moved_and_outlive_one_that_is_gone(run_trials, report, milk):
    run_trials([scored(True)], "--trials=1", "--results=kept")
    milk.rename("moved")
    (moved,), (gone,) = report("moved", "kept")["tasks"], report("kept")["tasks"]
    assert [task["series"][0]["successes"] for task in (moved, gone)] == [1, 1]
    assert (moved["problems"], gone["name"], len(gone["problems"])) == ([], "add-milk", 1)


def test_a_broken_task_does_not_cost_the_others_their_page(rea, milk, report):
    (shutil.copytree(milk, Path("tasks/broken")) / "task.json").write_text("{")
    edit_task(
        shutil.copytree(milk, Path("tasks/lenient")), checks=[{"kind": "file_present", "file": "Documents/todo.txt"}]
    )
    good, broken, lenient = (" ".join(task["problems"]) for task in report("tasks")["tasks"])
    assert (good, "not valid JSON" in broken, "passes on the seed" in lenient) == ("", True, True)
    assert rea("report", "tasks").exit_code == 0


@pytest.mark.parametrize("arguments", [[], ["nowhere"], ["tasks", "-o", "tasks"]])
def test_nothing_to_report_is_bad_usage(rea, milk, arguments):
    assert rea("report", *arguments).exit_code == 2
    assert not Path("rea-report.html").exists()


def test_a_full_page_keeps_the_screens_of_misses(run_trials, report):
    run_trials([scored(True, screen=b"12345"), scored(False, screen=b"miss!")], "--trials=2")
    reader, runs = ScreenReader(budget=9), report()["tasks"][0]["series"][0]["runs"]
    screens = reader.read_screens(list_run_screens(run, None, is_doubtful=False) for run in runs)
    assert ([screen.data for screen in screens], reader.omitted_count) == ([b"miss!"], 1)


@pytest.mark.desktop
def test_the_page_shows_rates_traces_and_screens(run_trials, show):
    typing = tool_call("computer_type", {"text": "buy milk"}, "Typed 8 characters")
    run_trials(
        [scored(True, typing, screen=screen()), agent_failed("pi.model_error", "503"), scored(False), scored(True)]
    )
    page = show()
    figures = dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts(), strict=True))
    assert figures["Passed"].split("\n") == ["2 of 3", "95% interval 21% to 94%"]
    assert (figures["pass@3"][:4], figures["pass^3"][:2], figures["First trial"]) == ("100%", "0%", "passed")
    assert [figures[name].split()[0] for name in ("Tokens", "Cost")] == ["unknown", "unknown"]
    assert "Trial 2 failed provider not counted" in page.locator(".run > summary").nth(1).inner_text()
    assert 'computer_type "buy milk"' in page.locator(".trace").inner_text()
    assert page.locator("img:visible").evaluate("async image => (await image.decode(), image.naturalWidth)") == 1280
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


@pytest.mark.desktop
def test_users_text_stays_text(run_trials, show, milk):
    with (milk / "end/Documents/todo.txt").open("a") as document:
        document.write(f"{MARKUP}\n")
    edit_task(milk, prompt=MARKUP, checks=[{"kind": "lines_present", "file": "Documents/todo.txt", "lines": [MARKUP]}])
    (milk / "wrong/not-saved").rename(milk / "wrong/<img src=x>")
    events = [answer(text=MARKUP), *tool_call("<img src=x>", {"text": MARKUP}, MARKUP)]
    evidence = [agent_failed("pi.exited", MARKUP * 2), scored(False, events, description=MARKUP)]
    run_trials(evidence, "--trials=1", f"--model={MARKUP}")
    page = show()
    assert (page.title(), page.locator("main script, img").count()) == ("pytest-rea report", 0)
    assert "</pre></td><script>" in page.locator(".change").inner_text()
    for place in ("blockquote", ".trace .say", ".trace .tool", ".run pre", ".run p", "#setups"):
        assert any(MARKUP in text for text in page.locator(place).all_inner_texts()), place


def action_log(*actions):
    """The screen turns red, and then blue."""
    fields = {"seconds": 1, "tool": "computer_click", "arguments": {}, "answer": "", "failed": False, "point": None}
    logged = [fields | {"step": step, "screen": step} | action for step, action in enumerate(actions, 1)]
    return serialize_action_log(logged, [screen(colour) for colour in ("white", "red", "blue")])


@pytest.mark.desktop
def test_a_trial_is_walked_step_by_step_with_the_keyboard(milk, show):
    leave(milk, milk / "end", milk / "seed", action_log=action_log({"point": [320, 200]}, {}))
    page = show()
    steps = page.locator(".steps").last
    shown = steps.locator(".screen:visible")

    def colour_at(x, y):
        picture = Image.open(io.BytesIO(shown.screenshot())).convert("RGB")
        return picture.getpixel((int(picture.width * x), int(picture.height * y)))

    assert colour_at(0.5, 0.5) == (255, 255, 255)
    steps.locator("input:checked").press("ArrowDown")
    assert colour_at(0.5, 0.5) == (255, 0, 0)
    screen_box, pointer = shown.bounding_box(), shown.locator("i").bounding_box()
    centre = (pointer["x"] + pointer["width"] / 2 - screen_box["x"]) / screen_box["width"]
    assert centre == pytest.approx(0.25, abs=0.01)
    page.set_viewport_size({"width": 800, "height": 800})
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("dialog img").bounding_box()["width"] == 1280
    page.keyboard.press("Escape")
    # Both runs saw the same three screens.
    assert page.locator("script[id^=screen-]").count() == 3
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


@pytest.mark.desktop
def test_what_an_agent_left_stays_text(milk, show):
    name = '<img src=x>"'
    workbook = openpyxl.Workbook()
    workbook.active.title = name
    workbook.active["A1"] = '"><img src=x>'
    workbook.save(book := io.BytesIO())
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title = "ran"</script></svg>'
    files = {"Documents/todo.txt": f"buy milk\n{MARKUP}\n", f"{name}.xlsx": book.getvalue(), "a.svg": svg}
    action = {"tool": name, "arguments": {"keys": [MARKUP]}, "answer": MARKUP, "failed": True}
    leave(milk, home_with("home", files), results="it's $(results)", action_log=action_log(action))
    page = show("it's $(results)")
    assert (page.title(), page.locator("main script, img:not(.screen img), svg").count()) == ("pytest-rea report", 0)
    expected = {".sequence": "<script>", ".steps label": MARKUP, ".path": name, ".entry": '"><img', "#doubts": name}
    for place, text in expected.items():
        assert any(text in shown for shown in page.locator(place).all_inner_texts()), place
    assert Path(shlex.split(page.locator(".command").first.inner_text())[2]).is_file()
