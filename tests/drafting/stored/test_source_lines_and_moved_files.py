"""Quotes and commented-out lines in scripts, the names of moved files, and texts under keys such as `history`."""

import json

from tests.drafting.answered_drafts import answer_decisions

SCRIPT = "Documents/setup.sh"
SEED = "# Aliases\nalias rm='rm -i'\nalias cp='cp -i'\nalias ll='ls -l'\n\numask 022\n"
WITHOUT_RM = SEED.replace("alias rm='rm -i'\n", "")
ALIAS = "alias gl='git log'\n"


def test_either_kind_of_quotes_passes_around_a_plain_string(drafted):
    end = SEED + ALIAS + "alias here='echo $PWD'\n"
    double_quoted = end.replace("'git log'", '"git log"')
    expanded = end.replace("'echo $PWD'", '"echo $PWD"')
    task = drafted("Add two aliases.", SEED, end, SCRIPT)
    task.separates([double_quoted], [expanded, end.replace("'git log'", "git log"), double_quoted + ALIAS])
    answer_decisions(task, quotes="exact").separates([end], [double_quoted])


def test_a_removed_line_may_be_commented_out_if_answered(drafted):
    commented = [SEED.replace("alias rm", f"{marker}alias rm") for marker in ("#", "# ")]
    wrong = [SEED + "# alias rm='rm -i'\n", WITHOUT_RM.replace("alias cp", "# alias cp")]
    task = drafted("Remove the rm alias.", SEED, WITHOUT_RM, SCRIPT)
    task.separates(wrong=commented)
    answer_decisions(task, removed_lines="deleted-or-commented").separates([WITHOUT_RM, *commented], wrong)


def test_a_commented_out_line_may_be_deleted_if_answered(drafted):
    task = drafted("Disable the rm alias.", SEED, SEED.replace("alias rm", "# alias rm"), SCRIPT)
    answer_decisions(task, removed_lines="deleted-or-commented").separates(
        [WITHOUT_RM], [SEED + "# alias rm='rm -i'\n"]
    )


def test_a_line_with_free_wording_keeps_its_position_decision(drafted):
    end = WITHOUT_RM.replace("\numask", ALIAS + "\numask")
    task = answer_decisions(drafted("Add gl, remove rm.", SEED, end, SCRIPT), position="anywhere")
    task = answer_decisions(task, wording="contains:git_log", position="anywhere")
    task.separates([WITHOUT_RM + "alias gl='git log -9'\n"], [SEED + ALIAS, WITHOUT_RM, end + ALIAS])


def test_moved_files_are_identified_by_content_if_their_names_are_open(drafted):
    def build_home(**contents):
        return {f"Documents/Tunes/{name}.abc": content for name, content in contents.items()}

    seed = build_home(**{"Old/polka": "G", "New/polka": "A", "New/jig": "D"})
    swapped, both_renamed = build_home(polka="A", polka2="G", jig="D"), build_home(old="G", new="A", jig="D")
    wrong = [
        build_home(polka="A", jig="D"),
        build_home(polka="G", other="G", jig="D"),
        build_home(polka="G", other="A", reel="D"),
        build_home(polka="X", old="G", new="A", jig="D"),
        build_home(polka="G", jig="D") | {"Documents/Tunes/polka.bak": "A"},
        build_home(**{"polka": "G", "New/other": "A", "jig": "D"}),
    ]
    task = drafted("Move the tunes up, and keep both polkas.", seed, build_home(polka="G", polka2="A", jig="D"))
    task.separates(wrong=[swapped, both_renamed])
    answer_decisions(task, moved_file_names="any").separates([swapped, both_renamed], wrong)


def test_a_file_with_an_open_name_must_still_be_renamed(drafted):
    seed = {"Documents/Scans/scan.txt": "bill"}
    task = drafted("Give the scan a better name.", seed, {"Documents/Scans/gas.txt": "bill"})
    renamed = {"Documents/Scans/invoice.txt": "bill"}
    answer_decisions(task, moved_file_names="any").separates([renamed], [seed, seed | renamed])


def test_a_display_text_is_required_whatever_its_key_is_called(drafted):
    def build_locale(**texts):
        return json.dumps({"nav": {"home": "Start", **texts}})

    end = build_locale(map="Map", history="Ride history", zoom="Enlarge")
    wrong = [build_locale(map="Map", zoom="Enlarge"), build_locale(map="Map", history="Ride history", zoom="")]
    drafted("Add the missing keys.", build_locale(), end, "Documents/nl.json").separates([end], wrong)
