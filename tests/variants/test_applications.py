"""Variants that real applications replay."""

import json
import shutil

import pytest

from tests.examples import EXAMPLES
from tests.variants.support import build_solution, generate_one, open_variant, read_rows, write_files

pytestmark = pytest.mark.desktop


@pytest.fixture
def copy_example(tmp_path, require_programs):
    def copy(name, program, csv):
        require_programs("Xvfb", "bwrap", program)
        ignore = shutil.ignore_patterns("variants", "template", "right", "wrong")
        family = shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=ignore)
        write_files(family, {"parameters.csv": csv})
        return family

    return copy


def press(*keys):
    return {"action": "key", "keys": list(keys)}


def test_each_turn_is_substituted_and_stored(copy_example):
    family = copy_example("mousepad-two-turns", "mousepad", "new,old\nsun hat,umbrella\nflip flops,rain coat\n")
    case = open_variant(generate_one(family))
    first_end, end = (turn.capture.end.read("Documents/packing.txt") for turn in case.turn_cases)
    assert b"flip flops" in first_end
    assert first_end.replace(b"rain coat\n", b"") == end != first_end
    assert '"rain coat"' in case.task.follow_ups[0].prompt


def test_a_solution_that_types_stray_text_is_rejected(copy_example):
    family = copy_example("add-milk", "mousepad", "item\nbuy milk\nfeed the cat\n")
    write_files(
        family, {"solution.json": build_solution("x", press("Control", "End"), "buy milk\n", press("Control", "s"))}
    )
    assert "xcall the plumber" in generate_one(family).reason


def test_a_terminal_gets_the_rows_names_and_cannot_see_the_family(copy_example):
    family = copy_example("terminal-archive-logs", "xterm", "directory,mode\narchive,755\nattic,700\n")
    solution = json.loads((family / "solution.json").read_text())
    solution["steps"].append({"action": "type", "text": f"cp {family.parent}/*/task.json .\n"})
    write_files(family, {"solution.json": json.dumps(solution)})
    case = open_variant(generate_one(family))
    assert "Projects/site/attic/access-0201.log" in case.end
    assert case.end.layout.modes["Projects/site/publish.sh"] == 0o700


def test_calc_enters_a_text_beside_a_renamed_label(copy_example):
    csv = "tool,place\nJigsaw,Repair bench\nTile & wet cutter,Back office\n"
    family = copy_example("calc-xlsx-change-text", "libreoffice", csv)
    save = [press("Control", "s"), {"action": "wait", "ms": 700}, press("Enter")]
    write_files(
        family, {"solution.json": build_solution(press("Control", "Shift", "F5"), "B4\n", "Repair bench\n", *save)}
    )
    end = open_variant(generate_one(family)).capture.end.read("Documents/tool-library.xlsx")
    assert read_rows(end)[3][:2] == ["Tile & wet cutter", "Back office"]
