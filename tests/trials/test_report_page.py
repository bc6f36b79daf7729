"""The overview of the report, its navigation, its commands and its cache."""

import json
import shlex
import shutil
from pathlib import Path

import lxml.html
import pytest

from pytest_rea.catalog.case_options import CaseOptions
from pytest_rea.trials.report import page as page_module
from pytest_rea.trials.storage.results import load_results
from pytest_rea.trials.traces import read_trace
from tests.families import TODO, make_family, make_stale
from tests.trials.leaving import home_with, leave
from tests.trials.support import agent_failed, edit_task, scored

MILK = {"id": "milk", "kind": "lines_present", "file": TODO, "lines": ["buy milk"]}
EGGS = {"id": "guard-eggs", "kind": "lines_present", "file": TODO, "lines": ["buy eggs"]}
PI_TRACE = Path(__file__).parent / "data/pi-add-milk.jsonl"
# The words of the visible text that are spread over two lines. A path in a command may break anywhere.
FIND_BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), words = [];
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.closest("code, script")) continue;
    for (const match of walker.currentNode.data.matchAll(/[A-Za-z]+/g)) {
      range.setStart(walker.currentNode, match.index);
      range.setEnd(walker.currentNode, match.index + match[0].length);
      if (range.getClientRects().length > 1) words.push(match[0]);
    }
  }
  return words;
}"""


@pytest.fixture
def parse_page(rea):
    def parse(*arguments):
        assert rea("report", *arguments).exit_code == 0
        return lxml.html.parse("rea-report.html").getroot()

    return parse


@pytest.fixture
def careless_run(milk):
    """A trial that passed, although it lost the other lines."""
    return leave(milk, home_with("careless", {TODO: "buy milk\n"}))[0]


def get_text(element):
    return " ".join(element.text_content().split())


def list_commands(element):
    """Return the arguments of each command in `element`."""
    return [shlex.split(command.text)[1:] for command in element.find_class("command")]


def test_trials_of_earlier_checks_are_counted_and_their_regrade_command_works_anywhere(
    milk, careless_run, parse_page, rea, monkeypatch
):
    edit_task(milk, checks=[MILK, EGGS])
    overview = parse_page().get_element_by_id("tasks")
    assert "1 trial on an earlier version" in get_text(overview)
    assert "no trials" not in get_text(overview)
    with monkeypatch.context() as patch:
        patch.chdir("careless")
        assert rea(*list_commands(overview)[0]).exit_code == 0
    overview = parse_page().get_element_by_id("tasks")
    assert ("0% (0 of 1)" in get_text(overview), list_commands(overview)) == (True, [])


def test_trials_of_an_earlier_prompt_are_not_offered_for_regrading(milk, careless_run, parse_page):
    edit_task(milk, prompt="Add it.")
    page = parse_page()
    assert "1 trial on an earlier version" in get_text(page.get_element_by_id("tasks"))
    assert "regrade" not in [arguments[0] for arguments in list_commands(page)]


def test_the_commands_for_a_result_graded_against_its_label_settle_it(milk, careless_run, parse_page, rea):
    rea("label", careless_run, "wrong", "--name=careless")
    page = parse_page()
    assert "graded against its label labelled as wrong/careless" in get_text(page.find_class("run")[0][0])
    update, regrade = list_commands(page.find_class("doubtful")[0])
    assert (rea(*update, "--yes").exit_code, rea(*regrade).exit_code) == (0, 0)
    assert parse_page().find_class("doubtful") == []


def test_a_decision_is_shown_with_its_answer_and_its_command_changes_it(milk, parse_page, rea):
    decision = parse_page("tasks").find_class("decision")[0]
    option = next(item for item in decision.iter("li") if "in effect" not in get_text(item))
    (arguments,) = list_commands(option)
    assert rea(*arguments).exit_code == 0
    summaries = [get_text(each[0]) for each in parse_page("tasks").find_class("decision")]
    assert f"{decision[0][0].text} {arguments[-1].partition('=')[2]} answered by the author" in summaries


def test_the_terms_of_the_page_are_explained(milk, parse_page):
    text = get_text(parse_page("tasks"))
    for explanation in ("the seed, which an agent starts with", "the end, which the author saved", "A survivor is a"):
        assert explanation in text


def test_variants_are_grouped_under_their_family(milk, parse_page, rea):
    family = make_family(Path("tasks/shop"), ["rice", "tea", "jam"], "shop", 'tags = ["food"]\nsplit = "train"\n')
    leave(family, family / "end")
    for item in ("rice", "tea"):
        leave(family / "variants" / item, home_with(item, {TODO: f"buy {item}\n"}))
    page = parse_page()
    (row,) = page.get_element_by_id("tasks").xpath(".//tbody/tr")
    for expected in ("split: train food 3 variants", "33% (1 of 3)"):
        assert expected in get_text(row)
    assert [link.text for link in page.find_class("variants")[0].xpath(".//td[1]/a")] == ["shop-rice", "shop-tea"]
    family.rename("tasks/moved")
    tasks = json.loads(rea("report", "tasks", "--tag=food", "--format=json").stdout)["tasks"]
    assert [(task["name"], task["family"], len(task["series"])) for task in tasks] == [
        (name, "tasks/moved", 1) for name in ("shop", "shop-rice", "shop-tea")
    ]


def test_a_stale_variant_keeps_its_trials_and_says_what_to_run(milk, parse_page):
    family = make_family(Path("tasks/shop"), ["rice"], "shop")
    leave(family / "variants/rice", home_with("rice", {TODO: "buy rice\n"}))
    make_stale(family)
    page = parse_page()
    assert ("rea generate" in get_text(page.find_class("problem")[-1]), len(page.find_class("run"))) == (True, 1)


def test_a_second_report_opens_no_task_and_is_the_same(milk, careless_run, rea, monkeypatch):
    first = rea("report", "--format=json", "-o", "first.html").stdout
    monkeypatch.delattr(CaseOptions, "open_case")
    assert rea("report", "--format=json", "-o", "second.html").stdout == first
    assert Path("second.html").read_text() == Path("first.html").read_text()


def test_the_cache_follows_the_task_the_trials_and_their_files(milk, careless_run, rea):
    def list_verdicts():
        (task,) = json.loads(rea("report", "--format=json").stdout)["tasks"]
        return sorted(group["passed"] for group in task["results"]["groups"])

    assert list_verdicts() == [True]
    edit_task(milk, checks=[MILK, EGGS])
    assert list_verdicts() == [False]
    leave(milk, milk / "end")
    assert list_verdicts() == [False, True]
    store = load_results(Path("rea-trials"))[0].store.directory
    blob = next(file for file in store.iterdir() if file.read_bytes() == b"buy milk\n")
    blob.write_text("damaged!\n")
    assert list_verdicts() == [True]
    blob.write_text("buy milk\n")
    assert list_verdicts() == [False, True]


@pytest.mark.desktop
def test_doubts_are_found_filtered_and_labelled_by_keyboard(milk, careless_run, show, rea, monkeypatch):
    for name, home in (("a-solved", "end"), ("b-unsolved", "seed")):
        capture = shutil.copytree(milk, Path("tasks", name))
        edit_task(capture, name=name)
        leave(capture, capture / home, capture / "seed")
    # Every section is compressed, as most are in a large report.
    monkeypatch.setattr(page_module, "PLAIN_SECTION_BYTES", 0)
    page = show(at_first_task=False)
    page.set_viewport_size({"width": 800, "height": 600})
    names = page.locator("#tasks tr:visible td:first-child > a")
    assert names.all_inner_texts() == ["add-milk", "a-solved", "b-unsolved"]
    assert (page.evaluate(FIND_BROKEN_WORDS), page.locator(".task:visible").count()) == ([], 0)
    page.get_by_role("button", name="Solve rate").press("Enter")
    assert names.all_inner_texts() == ["b-unsolved", "a-solved", "add-milk"]
    page.locator("#filter").fill("SOLVED mousepad")
    assert names.all_inner_texts() == ["b-unsolved", "a-solved"]
    assert page.locator("#tasks [role=status]").inner_text() == "Showing 2 of 2 that match, among 3."
    page.locator("#filter").fill("")
    page.locator("#state").select_option("doubtful")
    assert names.all_inner_texts() == ["add-milk"]

    page.get_by_role("link", name="1 doubtful result").press("Enter")
    page.wait_for_selector(".doubtful > summary:focus")
    for _ in range(10):
        if not page.locator(".copyable:has-text('.json wrong') button:focus").count():
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    command = page.evaluate("getSelection().toString()")
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert (page.evaluate(FIND_BROKEN_WORDS), page.evaluate("document.documentElement.scrollWidth")) == ([], 800)
    monkeypatch.chdir("careless")
    assert rea(*shlex.split(command)[1:]).exit_code == 0
    assert len(list(milk.glob("wrong/trial-*"))) == 1
    page.go_back()
    assert page.locator("#tasks a:focus").inner_text() == "1 doubtful result"


@pytest.mark.desktop
def test_a_real_trace_and_a_run_without_a_verdict_are_shown(milk, stand_in_runner, rea, show, monkeypatch):
    """The trace is from Pi, which drove Mousepad for the scripted model, priced at $3 and $15 per million tokens."""
    monkeypatch.setenv("LITELLM_API_KEY", "sk-report-0123456789")
    evidence = scored(True)
    evidence.trace = read_trace([json.loads(line) for line in PI_TRACE.read_text().splitlines()])
    stand_in_runner.extend([evidence, agent_failed("pi.model_error", "401 Incorrect API key")])
    rea("trials", "tasks", "--live", "--agent=pi", "--model=m", "--trials=2", "--retries=0")
    page = show()
    solved, failed = page.locator(".run").all()
    assert solved.locator(".trace code").all_inner_texts()[1:] == [
        "computer_key Control+End",
        'computer_type "buy milk\\nbuy bread\\n"',
        "computer_key Control+s",
    ]
    assert "Tokens: 12,058 (11,900 input, 0 cached, 158 output). Cost: $0.0381." in solved.inner_text()
    assert "failed provider not counted" in failed.inner_text()
    assert "1 with no verdict" in page.locator("#tasks").text_content()
