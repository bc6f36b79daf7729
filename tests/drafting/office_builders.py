"""Builds the presentations and text documents that the tests of layout and formatting decisions use."""

from base64 import b64encode

from tests.legibility.builders import DRAWING_NAMESPACES
from tests.readings.files import ODF

NAMESPACES = f'{ODF} {DRAWING_NAMESPACES} xmlns:presentation="urn:oasis:names:tc:opendocument:xmlns:presentation:1.0"'
TEXT_STYLES = {
    "plain": "",
    "bold": 'fo:font-weight="bold"',
    "red": 'fo:color="#c00000"',
    "white": 'fo:color="#ffffff"',
    "caps": 'fo:text-transform="uppercase"',
    "serif": 'fo:font-family="Georgia"',
}
FONT_SIZES = (3, 10, 12, 14, 18, 20, 24, 30)


def build_styles():
    """Return a paragraph style and a text style for each key of `TEXT_STYLES` and each size, such as `bold12`."""
    return "".join(
        f'<style:style style:name="{name}{size}" style:family="{family}">'
        f'<style:text-properties fo:font-size="{size}pt" {properties}/></style:style>'
        for name, properties in TEXT_STYLES.items()
        for size in FONT_SIZES
        for family in ("paragraph", "text")
    )


def build_flat_file(kind, body, page_properties="", master_content=""):
    return (
        f'<office:document {NAMESPACES} office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f'<office:automatic-styles>{build_styles()}<style:style style:name="centred" style:family="paragraph">'
        '<style:paragraph-properties fo:text-align="center"/></style:style>'
        '<style:style style:name="floating" style:family="graphic">'
        '<style:graphic-properties style:wrap="none" style:horizontal-pos="center"/></style:style>'
        '<style:page-layout style:name="p"><style:page-layout-properties fo:page-width="720pt" '
        f'fo:page-height="540pt" {page_properties}/></style:page-layout></office:automatic-styles>'
        '<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="p">'
        f"{master_content}</style:master-page></office:master-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def build_paragraph(text, style="plain12"):
    return f'<text:p text:style-name="{style}">{text}</text:p>'


def build_frame(content, box, attributes=""):
    geometry = " ".join(f'svg:{key}="{value}pt"' for key, value in zip(("x", "y", "width", "height"), box, strict=True))
    return f"<draw:frame {geometry} {attributes}>{content}</draw:frame>"


def build_text_box(text, x, y, width=200, style="plain18"):
    return build_frame(f"<draw:text-box>{build_paragraph(text, style)}</draw:text-box>", (x, y, width, 30))


def build_picture(name, x, y, width, height, attributes=""):
    image = f"<draw:image><office:binary-data>{b64encode(name.encode()).decode()}</office:binary-data></draw:image>"
    return build_frame(image, (x, y, width, height), attributes)


def build_slide_deck(*shapes):
    """Return a presentation with one slide of 720 by 540 pt, which has a title and `shapes`."""
    title = f"<draw:text-box>{build_paragraph('The pond', 'plain30')}</draw:text-box>"
    frames = build_frame(title, (36, 20, 648, 60), 'presentation:class="title"') + "".join(shapes)
    return build_flat_file("presentation", f'<draw:page draw:master-page-name="Standard">{frames}</draw:page>')


def build_text_document(*paragraphs, footer="", bottom_margin=72):
    master_content = f"<style:footer>{footer}</style:footer>" if footer else ""
    return build_flat_file("text", "".join(paragraphs), f'fo:margin-bottom="{bottom_margin}pt"', master_content)
