"""Reads a PowerPoint presentation."""

import json

from pytest_rea.readings.markup import all_text, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import Budget, Json, present
from pytest_rea.readings.office.drawingml.diagrams import DESIGN_PARTS
from pytest_rea.readings.office.drawingml.shapes import Scale
from pytest_rea.readings.office.ooxml import EMU_IN_POINT, Package, Part, drawn_text, measure, relation_id
from pytest_rea.readings.office.slides.model import Deck, Slide, build_deck, build_slide
from pytest_rea.readings.office.slides.pptx_animations import transition
from pytest_rea.readings.office.slides.pptx_shapes import ShapeReader, find_shape_nodes, read_placeholder, read_role

# Masters, layouts, themes and pictures are read where a slide uses them. Unused ones are invisible.
INVISIBLE_PARTS = DESIGN_PARTS | {
    *("slide", "slideMaster", "slideLayout", "theme", "tableStyles", "image", "hdphoto"),
    *("notesMaster", "handoutMaster", "viewProps", "commentAuthors", "authors", "tags", "font", "vmlDrawing"),
    *("chartStyle", "chartColorStyle", "revisionInfo", "changesInfo"),
}


class PresentationReader:
    """Reads the slides that the main part `presentation` lists. Raises ValueError if it lists one twice."""

    def __init__(self, presentation: Part) -> None:
        self.presentation = presentation
        self.slides = [presentation.follow(relation_id(node)) for node in find_all(presentation.root, "sldIdLst/sldId")]
        self.slide_numbers = {slide.name: number for number, slide in enumerate(self.slides, 1)}
        if len(self.slide_numbers) < len(self.slides):
            raise ValueError("a slide is listed twice")
        self.budget = Budget()
        # The shapes of a master or layout as JSON text, by its part and the slide's colour map.
        self.master_shape_cache: dict[tuple[Part, str], str] = {}

    def read_slide(self, slide: Part) -> Slide:
        """Return the reading of the part `slide`."""
        shape_reader = ShapeReader(slide, self.presentation, self.slide_numbers, self.budget)
        return build_slide(
            shape_reader.read_shapes(find(slide.root, "cSld/spTree"), Scale()),
            shape_reader.read_background(),
            hidden=not is_on(slide.root.get("show", "1")),
            **transition(slide.root),
            notes=read_notes(slide),
            comments=self.read_comments(slide),
            master_shapes=self.read_master_shapes(shape_reader),
        )

    def read_master_shapes(self, shape_reader: ShapeReader) -> list[Json]:
        """Return the shapes that the master and then the layout draw on the slide of `shape_reader`."""
        shapes: list[Json] = []
        child = shape_reader.slide
        for parent in (shape_reader.layout, shape_reader.master):
            if parent is child or not is_on(child.root.get("showMasterSp", "1")):
                break
            shapes = self.read_static_shapes(parent, shape_reader) + shapes
            child = parent
        return shapes

    def read_static_shapes(self, part: Part, shape_reader: ShapeReader) -> list[Json]:
        """Return a new copy of the shapes of a master or layout `part` that are not placeholders."""
        key = (part, str(shape_reader.palette.names))
        if key not in self.master_shape_cache:
            nodes = find_shape_nodes(find(part.root, "cSld/spTree"))
            shapes = [shape_reader.read_shape(node, Scale()) for node in nodes if read_placeholder(node) is None]
            self.master_shape_cache[key] = json.dumps(shapes)
        self.budget.spend(characters=len(self.master_shape_cache[key]))
        return list(json.loads(self.master_shape_cache[key]))

    def read_shown_slides(self) -> list[int]:
        """Return the slide numbers of the range or custom show to which the slide show is limited, if it is."""
        settings = find(self.presentation.related_root("presProps"), "showPr")
        if bounds := attributes(settings, "sldRg"):
            first, last = int(bounds.get("st", 1)), int(bounds.get("end", len(self.slides)))
            return [number for number in self.slide_numbers.values() if first <= number <= last]
        for show in find_all(self.presentation.root, "custShowLst/custShow"):
            if show.get("id") == attributes(settings, "custShow").get("id"):
                names = [self.presentation.follow(relation_id(node)).name for node in find_all(show, "sldLst/sld")]
                return [self.slide_numbers[name] for name in names if name in self.slide_numbers]
        return []

    def read_comments(self, slide: Part) -> list[Json]:
        """Return the comments on `slide` and their replies, in both the legacy and the threaded format."""
        authors = {}
        for kind in ("commentAuthors", "authors"):
            for node in find_all(self.presentation.related_root(kind), "*"):
                authors[node.get("id")] = node.get("name")
        comments = []
        for part in slide.all_related("comments"):
            for node in part.root.iter("{*}cm", "{*}reply"):
                text = all_text(node, "text") or drawn_text(find(node, "txBody"))
                details = present(author=authors.get(node.get("authorId")), resolved=node.get("status") == "resolved")
                comments.append({"text": text} | details)
        return comments


def read_notes(slide: Part) -> str:
    """Return the speaker notes of `slide` as plain text."""
    shapes = find_all(slide.related_root("notesSlide"), "cSld/spTree/sp")
    return "\n".join(drawn_text(node) for node in shapes if read_role(node) == "body").strip()


def read(data: bytes) -> Deck:
    """Return the `slides/3` reading of the pptx file `data`."""
    package = Package(data)
    presentation = package.main_part("ppt/presentation.xml")
    reader = PresentationReader(presentation)
    size = attributes(presentation.root, "sldSz")
    return build_deck(
        "pptx",
        [reader.read_slide(slide) for slide in reader.slides],
        width=round(measure(size.get("cx"), EMU_IN_POINT)),
        height=round(measure(size.get("cy"), EMU_IN_POINT)),
        shown_slides=reader.read_shown_slides(),
        loops=is_on(attributes(presentation.related_root("presProps"), "showPr").get("loop")),
        properties=package.properties(),
        unread=package.unread(INVISIBLE_PARTS),
    )
