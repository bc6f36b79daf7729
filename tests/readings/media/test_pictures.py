import io

import pytest
from PIL import Image

from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, read, zipped


def encode_picture(picture, kind="PNG"):
    stream = io.BytesIO()
    picture.save(stream, kind)
    return stream.getvalue()


def draw_dot(size, at, under=(0, 0, 0, 0)):
    picture = Image.new("RGBA", size, under)
    picture.putpixel(at, (255, 0, 0, 255))
    return encode_picture(picture)


def read_layer(picture, x=0):
    stack = f'<image w="8" h="8"><stack><stack name="G"><layer name="L" x="{x}" src="l.png"/></stack></stack></image>'
    return read(zipped({"mimetype": "image/openraster", "stack.xml": stack, "l.png": picture}))["layers"][0]["layers"][
        0
    ]


def test_a_layer_is_its_visible_pixels_on_the_canvas():
    assert read_layer(draw_dot((8, 8), (5, 0), under=(9, 9, 9, 0))) == read_layer(draw_dot((2, 2), (1, 0)), x=4)
    assert read_layer(draw_dot((2, 2), (1, 0)), x=5) != read_layer(draw_dot((2, 2), (1, 0)), x=4)
    assert read_layer(encode_picture(Image.new("RGBA", (2, 2))))["pixels"] == "empty"


def test_an_image_is_its_pixels_in_any_lossless_format():
    red = Image.new("RGB", (3, 2), "red")
    png, bmp, gif = (read(encode_picture(red, kind))["pixels"] for kind in ("PNG", "BMP", "GIF"))
    assert png == bmp == gif
    assert png != read(encode_picture(Image.new("RGB", (3, 2), "#fe0000")))["pixels"]


def test_a_vast_image_is_refused():
    with pytest.raises(Unreadable, match="more than 64,000,000 pixels"):
        read(encode_picture(Image.new("1", (10_000, 10_000))))


def test_entities_have_named_keys():
    drawing = read(DATA / "first/plate-r12.dxf")
    arc, _, text, _, insert, _, outline, _ = drawing["entities"]
    assert arc == {
        "type": "ARC",
        "layer": "Cut",
        "colour": 2,
        "x": 1,
        "y": 2,
        "radius": 3,
        "start_angle": 0,
        "end_angle": 90,
    }
    assert text["text"] == "Größe"
    assert insert["block"] == drawing["blocks"][0]["name"] == "Bolt"
    assert outline["points"][1] == {"x": 4, "y": 0, "bulge": 0.5}
    assert outline in read(DATA / "first/plate-r2010.dxf")["entities"]


def test_an_unknown_entity_keeps_its_groups():
    text = "0\nSECTION\n2\nENTITIES\n0\nWIDGET\n5\n2F\n40\n1.50\n40\n0\n1\nx\n0\nENDSEC\n0\nEOF\n"
    assert read(text)["entities"] == [{"type": "WIDGET", "layer": "0", "40": [1.5, 0], "1": "x"}]


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp"])
def test_slides(name):
    first, second = read(DATA / "first" / name)["slides"]
    assert (first["title"], first["notes"]) == ("Harvest", "Speak slowly")
    assert first["shapes"][1]["text"] == "Apples\nPears"
    assert first["shapes"][1]["paragraphs"][1]["look"]["bold"]
    oval = {"text": "Go", "x": 144, "y": 144, "width": 144, "height": 72, "fill": "#008000"}
    assert second["shapes"][1].items() >= oval.items()
