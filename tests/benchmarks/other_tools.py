"""Print how many edits another tool finds between two XML files. Needs `pip install xmldiff deepdiff`."""

import sys

from lxml import etree


def as_dict(element):
    return {"name": element.tag, "text": (element.text or "").strip(), "children": list(map(as_dict, element))}


def count_edits(tool, seed, end):
    if tool.startswith("xmldiff"):
        from xmldiff.main import diff_files

        return len(diff_files(seed, end, {"fast_match": tool.endswith("fast-match")}))
    from deepdiff import DeepDiff

    trees = (as_dict(etree.parse(file).getroot()) for file in (seed, end))
    return sum(map(len, DeepDiff(*trees, ignore_order=tool.endswith("ignore-order")).values()))


if __name__ == "__main__":
    print(count_edits(*sys.argv[1:]))
