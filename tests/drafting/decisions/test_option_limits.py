"""An option permits what its description says, and the rest of the edit stays required."""

import pytest
from openpyxl.chart import PieChart, Reference

from pytest_rea.desktop.seeding import dconf_database
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import Task
from tests.drafting.answered_drafts import answer_decisions, build_document, build_workbook, get_choice

NOTES = {"Documents/notes.txt": "tea\njam\n"}


def test_extra_files_exclude_seed_files_and_subdirectories(drafted):
    essays = {f"essay-{number}.txt": f"Essay {number}\n" for number in range(12)}
    seed = NOTES | {f"Documents/Inbox/{name}": text for name, text in essays.items()}
    end = NOTES | {f"Documents/Marked/{name}": text for name, text in essays.items()}
    end["Documents/missing.txt"] = "Okafor\n"
    task = drafted("Move the essays to Marked, and write Okafor in missing.txt.", seed, end)
    wrong = [end | {f"Documents/{directory}/essay-1.txt": essays["essay-1.txt"]} for directory in ("Inbox", "Other")]
    answer_decisions(task, extra_files="any:2").separates([end | {"Documents/scratch.txt": "x"}], wrong)


def test_a_backup_is_no_candidate_for_a_file_of_any_name(drafted):
    content = "jam\ntea\n"
    task = drafted("Save a sorted copy of the notes as a text file.", NOTES, NOTES | {"Documents/out.txt": content})
    backup = NOTES | {"Documents/sorted.txt~": content}
    wrong = [backup | {"Documents/sorted.txt": "jam\n"}, NOTES | {"Documents/.sorted": content}]
    answer_decisions(task, file_name="any").separates([backup | {"Documents/sorted.txt": content}], wrong)


def test_free_wording_excludes_a_text_that_the_edit_removed(drafted):
    def build_list(*items):
        return build_document("Running low", *items)

    seed, end = build_list("Long-life milk", "Tinned fish", "Rice"), build_list("Tinned fish", "Rice", "Cooking oil")
    task = drafted("Remove the milk, and add another item at the end.", seed, end, "Documents/list.docx")
    wrong = [seed, build_list("Tinned fish", "Rice", "Long-life milk")]
    answer_decisions(task, wording="any-text:1").separates([build_list("Tinned fish", "Rice", "Flour")], wrong)


def test_a_right_attempt_selects_a_common_word_before_any_text(drafted):
    def build_notice(*texts):
        return build_document("The lift is closed on Monday.", *texts, "The Committee")

    end = build_notice("We sincerely appreciate your patience.")
    right = build_notice("Thanks for your patience this week.")
    task = drafted("Add a paragraph of thanks.", build_notice(), end, "Documents/notice.docx", right_other=right)
    assert get_choice(task, "wording").option.id == "contains:patience"
    task.separates([right], [build_notice("The bins are emptied on Friday.")])


@pytest.mark.desktop
def test_an_empty_dconf_list_differs_from_an_unset_key(drafted, require_programs):
    require_programs("dconf")
    seed, end = (dconf_database(f"[app]\nshortcuts=@as []\ncolumns={count}\n") for count in (2, 3))
    file = ".config/dconf/user"
    task = drafted('Write "jam".', NOTES | {file: seed}, {"Documents/notes.txt": "jam\n", file: end})
    guard = {"id": "guard", "kind": "unchanged", "file": file, "reading": "settings"}
    guard["ignore"] = ["/app/columns", "/unknown_defaults"]
    task.case = Case(task.case.capture, task.case.settings, Task("edit", "Keep the shortcuts.", [guard]))
    task.separates([{file: end}], [{file: dconf_database("[app]\ncolumns=3\n")}])


def test_a_right_attempt_with_another_chart_title_keeps_a_title_required(drafted):
    def build_file(title=None, has_chart=True):
        def add_chart(sheet):
            chart = PieChart()
            chart.add_data(Reference(sheet, min_col=2, min_row=1, max_row=3), titles_from_data=True)
            chart.title = title
            sheet.add_chart(chart, "E2")

        return build_workbook(add_chart if has_chart else None, Budget=[("Item", "Cost"), ("Oats", 3), ("Rice", 12)])

    seed, end, right = build_file(has_chart=False), build_file("Spending by item"), build_file("Our outlay")
    task = drafted("Add a pie chart with a suitable title.", seed, end, "Documents/budget.xlsx", right_other=right)
    task.separates([right], [build_file()])
