"""The decisions about a new directory's name, JSONC, removed duplicates, a number's spelling and a crop's framing."""

import json
from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from tests.drafting.answered_drafts import answer_decisions, build_workbook, get_choice

DESKTOP = {"Desktop/a.log": "one\n", "Desktop/b.log": "two\n", "Desktop/rent.txt": "due\n", "Desktop/Old/c.txt": "c\n"}
SETTINGS = ".config/editor/settings.json"


def move_files(**directory_by_stem):
    """Return DESKTOP with each named log file in a directory."""
    files = dict(DESKTOP)
    for stem, directory in directory_by_stem.items():
        files[f"{directory}/{stem}.log"] = files.pop(f"Desktop/{stem}.log")
    return files


def test_an_unstated_directory_name_is_open(drafted):
    end, renamed = move_files(a="Desktop/Records", b="Desktop/Records"), move_files(a="Desktop/Mé", b="Desktop/Mé")
    wrong = [
        move_files(a="Desktop/X"),
        move_files(a="Desktop/X", b="Desktop/Y"),
        move_files(a="Desktop/Records", b="Desktop/Y"),
        *(move_files(a=path, b=path) for path in ("Desktop/Old", "Desktop/.x", "Desktop/X/Y", "Documents/X")),
        renamed | DESKTOP,
        renamed | {"Desktop/Mé/a.log": "other\n"},
        renamed | {"Desktop/Mé/rent.txt": "due\n"},
    ]
    task = drafted("Gather the logs into a new folder on the Desktop.", DESKTOP, end)
    task.separates([renamed], wrong)
    answer_decisions(task, directory_name="exact").separates([end], [renamed])
    for prompt in ("Move the logs into a new folder, Records.", "Move the logs into a folder named as usual."):
        drafted(prompt, DESKTOP, end).separates(wrong=[renamed])


def test_several_directory_names_are_open_only_if_answered(drafted):
    renamed = move_files(a="Desktop/X", b="Desktop/Y")
    task = drafted("Give each log its own folder.", DESKTOP, move_files(a="Desktop/Red", b="Desktop/Blue"))
    task.separates(wrong=[renamed])
    answer_decisions(task, directory_name="any").separates([renamed], [move_files(a="Desktop/X", b="Desktop/X")])


def test_comments_in_json_pass_only_if_answered(drafted):
    def build_settings(size, tab_size=4):
        return json.dumps({"editor.fontSize": size, "editor.tabSize": tab_size}, indent=4)

    commented = '{\n  // Larger\n  "editor.fontSize": 16,\n  "editor.tabSize": 4,\n}'
    task = drafted("Make the font larger.", build_settings(13), build_settings(16), SETTINGS)
    task.separates(wrong=[commented])
    wrong = [commented.replace("16,", "16"), commented.replace('"editor.t', '// "editor.t'), build_settings(16, 2)]
    task = answer_decisions(task, syntax="jsonc", value="larger")
    task.separates([commented, build_settings(15)], [*wrong, build_settings(11), build_settings(160)])


@pytest.mark.parametrize("extension", ["txt", "csv", "xlsx"])
def test_any_copy_of_a_duplicate_may_remain(drafted, extension):
    def build_list(letters):
        rows = [[f"item {letter}", ord(letter)] if letter != " " else [] for letter in letters]
        if extension == "xlsx":
            return build_workbook(Stock=[["item", "count"], *rows])
        return "item,count\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)

    seed, end, file = build_list("abcadbe"), build_list("abcde"), f"Documents/stock.{extension}"
    right = [build_list("cadbe"), build_list("acdbe")]
    wrong = ["cde", "abcdbe", "acbde", "abcdea", "edcba", "abdce"] + ["abc d e"] * (extension != "txt")
    drafted("Remove the exact duplicates.", seed, end, file).separates(right, list(map(build_list, wrong)))
    drafted("Remove the duplicates, and keep the first of each.", seed, end, file).separates(wrong=right)


@pytest.mark.parametrize("last_time", ["36", "36.0"])
def test_numbers_in_a_new_csv_file_may_have_trailing_zeros(drafted, last_time):
    seed = {"Documents/notes.txt": "times\n"}

    def build_home(*times):
        rows = "".join(f"swimmer {index},{time}\n" for index, time in enumerate([*range(10, 30), *times]))
        return seed | {"Documents/out.csv": f"Name,Time\n{rows}"}

    end, padded = build_home("33.6", last_time), build_home("33.60", "36.00")
    drafted("Save the times up to 36 as out.csv.", seed, end).separates([padded], [build_home("33.7", "36")])
    drafted("Save the times as out.csv, with one decimal.", seed, end).separates(wrong=[padded])


def encode_picture(picture):
    stream = BytesIO()
    picture.save(stream, "PNG")
    return stream.getvalue()


def build_tower_picture():
    gradient = Image.linear_gradient("L")
    picture = Image.merge("RGB", [gradient, gradient.rotate(90), Image.new("L", gradient.size, 200)]).resize((480, 320))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 250, 480, 320), "darkgreen")
    draw.polygon([(170, 70), (190, 70), (215, 260), (160, 260)], "white")
    draw.ellipse((330, 40, 420, 80), "grey")
    return picture


def test_another_crop_passes_if_it_contains_the_answered_region(drafted):
    source = build_tower_picture()
    seed = {"Pictures/tower.png": encode_picture(source)}

    def build_home(box, size=200, adjust=Image.Image.copy):
        return seed | {"Pictures/avatar.png": encode_picture(adjust(source.crop(box).resize((size, size))))}

    recorded_box, tighter_box = (30, 0, 350, 320), (70, 50, 300, 280)
    task = drafted("Crop the tower square, as avatar.png.", seed, build_home(recorded_box))
    task.separates(wrong=[build_home(tighter_box)])
    assert "30, 0 to 350, 320" in get_choice(task, "crop").decision.question
    wrong = [
        build_home((0, 0, 480, 320)),
        build_home((0, 0, 380, 320)),
        build_home((80, 100, 300, 320)),
        build_home((180, 10, 480, 310)),
        build_home(recorded_box, adjust=ImageOps.mirror),
        build_home(recorded_box, adjust=lambda picture: ImageEnhance.Color(picture).enhance(0)),
    ]
    right, resized = [build_home(tighter_box), build_home((120, 0, 440, 320))], build_home(tighter_box, 230)
    answer_decisions(task, crop="contains:160,70,215,260").separates(right, [*wrong, resized])
    answer_decisions(task, crop="contains-any-size:160,70,215,260").separates([resized], wrong[:1])


def test_a_moved_picture_has_no_decision(drafted):
    data = encode_picture(build_tower_picture())
    task = drafted(
        "Move it to Pictures.",
        {"Desktop/a.png": data, "Pictures/b.txt": "b"},
        {"Pictures/a.png": data, "Pictures/b.txt": "b"},
    )
    assert not task.choices
