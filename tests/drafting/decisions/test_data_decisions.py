"""Options for labels, borders, pivot values, XML siblings, SSH hosts, padded pictures, palettes and exported sheets."""

from io import BytesIO

from openpyxl.styles import Border, Font, Side
from PIL import Image, ImageOps

from tests.drafting.answered_drafts import answer_decisions, build_workbook, get_choice
from tests.readings.media.test_regions import ACCOUNT_LINE, build_pdf, read_in_this_process  # noqa: F401
from tests.readings.media_files import encoded, scene
from tests.readings.office.test_workbook_writers import load_fixture, replace_xml

WORKBOOK = "Documents/stock.xlsx"
ROWS = [["Item", "Bin", "Count"], ["Bolt", "A", 4], ["Nut", "B", 7]]


def build_total(*labels):
    return build_workbook(Stock=[*ROWS, [*labels, 11]])


def test_a_label_may_be_in_any_column_left_of_its_value_if_answered(drafted):
    task = drafted("Add the total with a label.", build_workbook(Stock=ROWS), build_total("Total", None), WORKBOOK)
    wrong = [build_total(None, None), build_total("Total", "Total"), build_total(None, 3)]
    task.separates(wrong=[build_total(None, "Total")])
    moved = answer_decisions(task, label_column="left-of-values")
    moved.separates([build_total(None, "Total")], [*wrong, build_total(None, "Sum")])
    reworded = answer_decisions(task, label_column="left-of-values", wording="contains:total|sum")
    reworded.separates([build_total(None, "Sum")], [*wrong, build_total(None, "Mean")])


def build_bordered(style, colour="000000", sides=("left", "right", "top", "bottom")):
    def add_borders(sheet):
        for row in sheet["A1:C3"]:
            for cell in row:
                cell.border = Border(**dict.fromkeys(sides, Side(style, colour)))

    return build_workbook(add_borders, Stock=ROWS)


def test_new_borders_may_have_any_visible_line_if_answered(drafted):
    task = drafted("Add borders.", build_workbook(Stock=ROWS), build_bordered("thin"), WORKBOOK)
    grey = build_bordered("medium", "666666")
    wrong = [build_bordered("thin", "FFFFFF"), build_bordered("thin", "FAFAFA"), build_bordered("thin", sides=["top"])]
    task.separates(wrong=[grey])
    answer_decisions(task, border_lines="any").separates([grey], wrong)


def test_an_export_has_a_free_appearance_only_if_no_format_is_requested(drafted):
    def set_bold(sheet):
        sheet["A1"].font = Font(bold=True)

    def get_layout(prompt, workbook):
        end = {WORKBOOK: workbook, "Documents/report.pdf": build_pdf(ACCOUNT_LINE.format(11))}
        return get_choice(drafted(prompt, {WORKBOOK: build_workbook(Stock=ROWS)}, end), "layout").option.id

    reformatted = build_workbook(set_bold, Stock=[*ROWS, ["Total", None, 11]])
    assert get_layout("Add the total and export a PDF.", build_total("Total", None)) == "page-text"
    assert get_layout("Add the total in bold and export a PDF.", build_total("Total", None)) == "exact"
    assert get_layout("Add the total and export a PDF.", reformatted) == "exact"


def test_the_value_fields_of_a_pivot_table_may_be_in_any_order(drafted):
    seed, end, swapped = (load_fixture(f"two-values{suffix}.xlsx") for suffix in ("-seed", "", "-swapped"))
    task = drafted("Make a pivot table of the bags and the kilos.", seed, end)
    task.separates([swapped], [replace_xml(swapped, "xl/worksheets/sheet2.xml", "<v>406</v>", "<v>407</v>")])
    answer_decisions(task, value_order="exact").separates(wrong=[swapped])


def build_waypoints(*points):
    elements = (f'<wpt lat="{latitude}"><name>{name}</name></wpt>' for latitude, name in points)
    return f"<gpx>{''.join(elements)}</gpx>"


def test_a_renamed_element_is_identified_by_its_numbers_beside_a_new_sibling(drafted):
    first, second, renamed, added = (54.401, "Gate"), (54.411, "WPT2"), (54.411, "Lookout"), (54.425, "Hut")
    seed, end = build_waypoints(first, second), build_waypoints(first, renamed, added)
    task = answer_decisions(drafted("Rename WPT2 to Lookout and add Hut.", seed, end), position="anywhere")
    wrong = [build_waypoints(added, (54.401, "Lookout"), second), build_waypoints(first, (54.412, "Lookout"), added)]
    task.separates([build_waypoints(added, first, renamed)], wrong)


def test_an_ssh_host_may_have_any_layout_with_the_same_effect(drafted):
    hosts, defaults = "# Studio\nHost nas\n    User ada\n", "Host *\n    User guest\n"
    added = "Host plotter\n    User print\n    Port 2201\n"
    task = drafted("Add the host plotter.", hosts + defaults, hosts + added + defaults, ".ssh/config")
    right = [f"# Plotter\nhost plotter\n\tport=2201\n\tUser print\n\n{hosts}{defaults}"]
    wrong = [
        hosts + defaults + added,
        hosts + added.replace("print", "PRINT") + defaults,
        hosts + added.replace("    User", "    User ada\n    User") + defaults,
        hosts.replace("# Studio\n", "") + added + defaults,
        hosts.replace("ada", "eve") + added + defaults,
    ]
    task.separates(right, wrong)
    answer_decisions(task, ssh_syntax="exact").separates(wrong=right)


def test_a_padded_picture_may_have_another_size_if_answered(drafted):
    photo = scene(1, (120, 60))
    seed = {"Pictures/a.png": encoded(photo, "PNG")}

    def build_home(size, colour="white"):
        return seed | {"Pictures/b.png": encoded(ImageOps.pad(photo, (size, size), color=colour), "PNG")}

    task = drafted("Pad it to a square.", seed, build_home(120))
    task.separates(wrong=[build_home(180)])
    answered = answer_decisions(task, size="width:100..400")
    answered.separates([build_home(180)], [build_home(80), build_home(180, "black")])


def test_an_animation_may_have_another_palette_if_answered(drafted):
    frames = [scene(index, (60, 40)).quantize(200).convert("RGB") for index in (1, 2)]
    seed = {f"Pictures/{index}.png": encoded(frame, "PNG") for index, frame in enumerate(frames)}

    def build_home(pictures, colour_count):
        first, *others = (picture.quantize(colour_count, dither=Image.Dither.NONE) for picture in pictures)
        stream = BytesIO()
        first.save(stream, "GIF", save_all=True, append_images=others, duration=500)
        return seed | {"Pictures/animation.gif": stream.getvalue()}

    task = answer_decisions(drafted("Make a GIF.", seed, build_home(frames, 256)), pixels="similar")
    task.separates([build_home(frames, 128)], [build_home(frames[::-1], 128)])
