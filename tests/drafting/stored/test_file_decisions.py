"""The decisions about whole files: names, extra files, line ends, and settings beside a document."""

import pytest

from pytest_rea import Refused
from tests.drafting.answered_drafts import answer_decisions, build_document, get_choice
from tests.readings.files import docx

SEED = {"Documents/notes.txt": "tea\njam\n"}
CONTENT = "jam\ntea\n"
END = SEED | {"Documents/out.txt": CONTENT}
SETTINGS = ".config/app/app.conf"


def test_an_unstated_file_name_is_open(drafted):
    renamed = SEED | {"Documents/sorted.txt": CONTENT}
    wrong = [SEED | {"Documents/sorted.txt": "jam\n"}, SEED | {"sorted.txt": CONTENT}, END | renamed]
    task = drafted("Save a sorted copy of the notes as a text file.", SEED, END)
    task.separates([renamed], [*wrong, SEED | {"Documents/out.md": CONTENT}, {"Documents/notes.txt": CONTENT}])
    answer_decisions(task, file_name="exact").separates([END], [renamed])
    answer_decisions(task, file_name="any").separates([SEED | {"Documents/out.list": CONTENT}], wrong)


@pytest.mark.parametrize("prompt", ["Save the sorted notes as out.txt.", "Name the copy as usual.", "Tallenna kopio."])
def test_a_stated_or_mentioned_file_name_is_required(drafted, prompt):
    drafted(prompt, SEED, END).separates(wrong=[SEED | {"Documents/sorted.txt": CONTENT}])


def test_extra_files_pass_only_if_answered(drafted):
    project, scratch = {"Documents/out.project": "x"}, {"Documents/Untitled": "x"}
    damaged = END | project | {"Documents/notes.txt": "tea\n"}
    task = drafted("Save the sorted notes as out.txt.", SEED, END)
    task.separates(wrong=[END | project])
    answer_decisions(task, extra_files="same-name").separates([END, END | project], [END | scratch, damaged])
    answer_decisions(task, extra_files="any:1").separates([END | scratch], [END | scratch | project, damaged])


def test_a_recorded_file_may_be_optional(drafted):
    task = drafted("Save the sorted notes as out.txt.", SEED, END | {"Documents/out.project": "x"})
    task.separates(wrong=[END])
    task = answer_decisions(task, new_files="optional:out-project")
    task.separates([END, END | {"Documents/out.project": "y"}], [SEED | {"Documents/out.project": "x"}])


def test_line_ends_count_if_mentioned_or_answered(drafted):
    file, seed, end = "Documents/run.sh", "cd\n", "cd\nls\n"
    crlf = end.replace("\n", "\r\n")
    task = drafted('Add the line "ls".', seed, end, file)
    task.separates(right=[crlf])
    answer_decisions(task, line_ends="keep:line-ends").separates(["\ufeff" + end], [crlf])
    drafted('Add the line "ls", and keep the line endings.', seed, end, file).separates(wrong=[crlf])


@pytest.mark.parametrize(("file", "text"), [("Documents/a.txt", "a\nb\n"), ("Documents/a.json", '{\n"a": 1}\n')])
def test_a_conversion_of_line_ends_is_the_edit(drafted, file, text):
    crlf = text.replace("\n", "\r\n")
    drafted("Make it work on Windows.", text, crlf, file).separates([crlf], [text, crlf.replace("a", "c")])


def build_home(text, wrap, tab):
    return {"Documents/a.txt": text, SETTINGS: f"[main]\nword_wrap={wrap}\ndialog_tab={tab}\n"}


def test_a_setting_beside_a_document_is_required_if_named_or_answered(drafted):
    seed, end = build_home("a\n", "false", 1), build_home("a\nb\n", "true", 2)
    other_tab, unwrapped = build_home("a\nb\n", "true", 3), build_home("a\nb\n", "false", 2)
    drafted('Add "b", and turn on word wrap.', seed, end).separates([other_tab], [unwrapped])
    task = drafted('Add "b", and make long lines fold.', seed, end)
    task.separates(right=[unwrapped])
    answer_decisions(task, changes="keep:word-wrap").separates([other_tab], [unwrapped])
    drafted("Lisää b ja rivitys.", seed, end).separates(wrong=[unwrapped])


def test_the_prompt_or_an_answer_selects_the_settings_file(drafted):
    def build_settings(wrap, theme):
        return {SETTINGS: f"[main]\nwrap={wrap}\n", ".config/app/look.conf": f"[main]\ntheme={theme}\n"}

    task = drafted(
        "Turn on wrap, and go easy on the eyes.", build_settings("no", "day"), build_settings("yes", "night")
    )
    assert get_choice(task, "files").option.id == "keep:app-conf"
    task.separates([build_settings("yes", "day")], [build_settings("no", "night")])
    answer_decisions(task, files="exact").separates(wrong=[build_settings("yes", "day")])


def test_an_office_file_is_never_drafted_on_its_entries(drafted):
    respelled = docx("<p><r><t>Hel</t></r><r><t>lo</t></r></p>")
    with pytest.raises(Refused, match="seed may already show the requested state"):
        drafted("Write Hello.", build_document("Hello"), respelled, "Documents/a.docx")
