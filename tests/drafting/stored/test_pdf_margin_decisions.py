"""The options for page numbers that an edit added to a PDF."""

from tests.drafting.answered_drafts import answer_decisions
from tests.readings.media.test_regions import read_in_this_process  # noqa: F401

FILE = "Documents/songs.pdf"


def build_pdf(labels=("", ""), x=100, y=15):
    """Return a PDF of 200 by 300 pt with a page for each of `labels`, which is drawn at `x` and `y`."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R 5 0 R]/Count 2>>"]
    for title, label in zip(("Haul Away", "Lantern Song"), labels, strict=True):
        content = f"BT/F 14 Tf 20 200 Td({title})Tj ET BT/F 12 Tf {x} {y} Td({label})Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 300]/Resources{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_page_numbers_may_be_anywhere_in_the_same_margin(drafted):
    task = drafted("Number the pages along the bottom.", build_pdf(), build_pdf("12"), FILE)
    prefixed = build_pdf(["Page 1", "Page 2"], x=20)
    task.separates([build_pdf("12", x=170)], [build_pdf("12", y=280), prefixed])
    answered = answer_decisions(task, layout="same-margin-any-wording")
    answered.separates([prefixed], [build_pdf("11"), build_pdf(["1", "12"])])
