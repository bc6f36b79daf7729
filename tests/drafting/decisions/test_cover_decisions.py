"""The extent of a box that hides a part of a picture."""

from io import BytesIO

from PIL import Image, ImageDraw


def build_label(cover_box=None):
    picture = Image.new("RGB", (800, 500), "white")
    drawing = ImageDraw.Draw(picture)
    for top, text in ((60, "Ada Lovelace"), (210, "07700 900123"), (270, "Parcel 5518 2046")):
        drawing.text((200, top), text, fill="black", font_size=28)
    if cover_box:
        drawing.rectangle(cover_box, fill="black")
    stream = BytesIO()
    picture.save(stream, "PNG")
    return stream.getvalue()


def test_cover_may_extend_over_blank_pixels_but_not_over_other_text(drafted):
    task = drafted("Black out the phone number.", build_label(), build_label((192, 207, 400, 247)), "Pictures/a.png")
    task.separates(
        right=[build_label((175, 190, 420, 260))],
        wrong=[build_label((192, 207, 400, 290)), build_label((192, 207, 350, 247))],
    )
