"""The print settings of an Excel worksheet."""

import re

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on
from pytest_rea.readings.office.spreadsheet.areas import column_letters
from pytest_rea.readings.office.spreadsheet.model import Printing, record
from pytest_rea.readings.office.spreadsheet.printing import fit, margins, paper, texts, words

PAPER_CODES = {"0": "a4", "1": "letter", "3": "tabloid", "5": "legal", "8": "a3", "9": "a4", "11": "a5"}
REGIONS = {"&L": "left", "&C": "center", "&R": "right"}
# Fonts, sizes, colours and switches such as bold are the codes that stand for no text.
CODE = re.compile(r'(&"[^"]*+"?|&\d++|&K\w\w[\w+-]\w{3}|&[BIUESXYOH])|&.|[^&]++', re.DOTALL)
POINTS_IN_INCH = 72


def regions(spelled: str) -> dict[str, str]:
    found, region = dict.fromkeys(REGIONS.values(), ""), "center"
    for match in CODE.finditer(spelled):
        if match[0] in REGIONS:
            region = REGIONS[match[0]]
        elif not match[1]:
            found[region] += "&" if match[0] == "&&" else match[0]
    return found


def headers_and_footers(root: Node) -> dict[str, dict[str, str]]:
    own = attributes(root, "headerFooter")
    pages = {"odd": ""}
    if is_on(own.get("differentFirst")):
        pages["first"] = "first_"
    if is_on(own.get("differentOddEven")):
        pages["even"] = "even_"
    return texts(
        **{
            prefix + end: regions(all_text(root, f"headerFooter/{page}{end.title()}"))
            for page, prefix in pages.items()
            for end in ("header", "footer")
        }
    )


def printing(root: Node) -> Printing:
    setup, options, edges = (attributes(root, tag) for tag in ("pageSetup", "printOptions", "pageMargins"))
    is_fitted = is_on(attributes(root, "sheetPr/pageSetUpPr").get("fitToPage"))
    scale = int(setup.get("scale", 100))
    # The attribute's default is Letter. Without the element, a program takes its own default paper.
    size = setup.get("paperSize", "0" if find(root, "pageSetup") is None else "1")
    rows, columns = (
        [int(node.get("id", 0)) + 1 for node in find_all(root, f"{tag}Breaks/brk")] for tag in ("row", "col")
    )
    return record(
        Printing,
        landscape=setup.get("orientation") == "landscape",
        paper=paper(PAPER_CODES.get(size, f"size {size}")),
        scale=not is_fitted and scale != 100 and scale,
        fit=is_fitted and fit(setup.get("fitToWidth", "1"), setup.get("fitToHeight", "1")),
        margins=margins(*(float(edges.get(side, 0)) * POINTS_IN_INCH for side in ("left", "right", "top", "bottom"))),
        texts=headers_and_footers(root),
        breaks=[*map(str, sorted(rows)), *map(column_letters, sorted(columns))],
        options=words(
            gridlines=is_on(options.get("gridLines")),
            headings=is_on(options.get("headings")),
            centred_across=is_on(options.get("horizontalCentered")),
            centred_down=is_on(options.get("verticalCentered")),
            black_and_white=is_on(setup.get("blackAndWhite")),
            across_first=setup.get("pageOrder") == "overThenDown",
        ),
    )
