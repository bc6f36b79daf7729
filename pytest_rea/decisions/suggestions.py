"""Suggests an answer to each decision from the prompt. No other module reads English.

The table has the plain words for each aspect, and no idioms. A prompt that it misreads is what the question is for.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import snowballstemmer

from pytest_rea.decisions.literals import QUOTATION, WORD, Literals, split_words
from pytest_rea.decisions.questions import Answer, Decision, Option, Part
from pytest_rea.grading.answer_tokens import contains_phrase, tokenize_answer
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.colours import FAMILIES
from pytest_rea.grading.values import is_number

WORDS = {
    Aspect.POSITION: "place position move left right top bottom corner above below under underneath "
    "beneath beside next near between side upper lower centre center middle",
    Aspect.BELOW: "below under underneath beneath",
    Aspect.ABOVE: "above",
    Aspect.LEFT: "left",
    Aspect.RIGHT: "right",
    Aspect.TOP: "top upper",
    Aspect.BOTTOM: "bottom lower",
    Aspect.BESIDE: "beside next alongside",
    Aspect.INSIDE: "inside within",
    Aspect.CENTRE: "centre center middle",
    Aspect.CORNER: "corner",
    Aspect.EDGE: "align edge flush level margin",
    Aspect.WRAPPING: "wrap float inline anchor flow",
    Aspect.UNOBSCURED: "cover overlap obscure clear over",
    Aspect.ALIGNMENT: "align centre center middle left right justify margin wrap float inline",
    Aspect.CELL_ADDRESS: "anchor",
    Aspect.ORDER: "after before between above below beneath first last top bottom end start "
    "beginning order reorder swap front behind next second third fourth fifth final position append prepend precede "
    "follow alphabetical leftmost rightmost",
    Aspect.SORT: "sort order reorder rank arrange rearrange group ascending descending alphabetical chronological",
    Aspect.STABLE_ORDER: "stable original existing relative",
    Aspect.ANYWHERE: "anywhere wherever",
    Aspect.SIZE: "size resize scale wide width narrow tall height large small big half double twice fit span",
    Aspect.WIDTH: "width wide widen narrow fit autofit resize room",
    Aspect.HEIGHT: "height tall autofit resize room",
    Aspect.LARGER: "larger bigger enlarge increase wider taller",
    Aspect.SMALLER: "smaller shrink reduce decrease narrower",
    Aspect.FACTOR: "half halve double twice triple times quarter percent equal fit fill span",
    Aspect.PROPORTION: "proportion proportional ratio distort stretch squash",
    Aspect.RESOLUTION: "dpi ppi resolution",
    Aspect.LOOK: "format style look match same consistent plain",
    Aspect.COPY: "copy duplicate replace",
    Aspect.STYLE_NAME: "style",
    Aspect.BOLD: "bold emphasise emphasize",
    Aspect.ITALIC: "italic emphasise emphasize slant",
    Aspect.UNDERLINE: "underline",
    Aspect.PROMINENCE: "stand prominent emphasise emphasize highlight",
    Aspect.COLOUR: "colour color highlight shade",
    Aspect.EXACT_COLOUR: "bright pure exact same match tint rgb hex palette theme",
    Aspect.DARK: "dark deep darken dim",
    Aspect.LIGHT: "light pale bright brighten lighten",
    Aspect.FILL: "fill background shade highlight",
    Aspect.FONT: "font typeface",
    Aspect.FONT_SIZE: "font size point large small big",
    Aspect.BORDER: "border box outline grid frame",
    Aspect.NUMBER_FORMAT: "format display decimal digit separator currency percent percentage pound euro dollar",
    Aspect.FORMAT_CODE: "code custom separator negative accounting",
    Aspect.NUMBER_NOTATION: "thousand comma prefix suffix",
    Aspect.SPACING: "spacing indent padding margin",
    Aspect.LIST: "bullet numbered indent level nest",
    Aspect.MARKER: "symbol marker dash square circle arrow letter roman bracket",
    Aspect.LAYOUT: "layout master placeholder",
    Aspect.DURATION: "second slow fast quick duration",
    Aspect.DIRECTION: "direction left right top bottom",
    Aspect.FORMULA: "formula function hardcode hardcoded",
    Aspect.FOLLOWS_INPUTS: "update automatic automatically recalculate live dynamic link refer reference "
    "absolute hardcode hardcoded",
    Aspect.REFERENCE: "refer reference absolute",
    Aspect.FUTURE: "future later",
    Aspect.CONSTANT: "static paste plain constant",
    Aspect.RULE: "conditional rule automatic automatically whenever",
    Aspect.DIRECT_FORMAT: "direct manual manually hand",
    Aspect.CONDITION: "where whose if than highlight flag mark over exceed negative",
    Aspect.FILTER: "filter autofilter",
    Aspect.HIDING: "hide hidden",
    Aspect.NAME: "name call entitle rename",
    Aspect.TITLE: "title heading",
    Aspect.LEGEND: "legend",
    Aspect.LABEL: "label",
    Aspect.AXIS: "axis axes",
    Aspect.GRIDLINES: "gridline grid",
    Aspect.TOTAL: "grand subtotal overall",
    Aspect.MESSAGE: "message alert error warning hint tip",
    Aspect.BLANK: "blank empty gap",
    Aspect.DESCRIPTION: "alt alternative description",
    Aspect.REPETITION: "repeat duplicate deduplicate",
    Aspect.REMOVAL: "remove delete clear erase drop discard strip trim cut rid eliminate deduplicate dedupe empty omit",
    Aspect.RELOCATION: "move swap exchange switch reorder rearrange sort reverse transpose relocate put place",
    Aspect.REWRITING: "correct fix repair typo spelling misspelt proofread rewrite reword rephrase revise translate "
    "shorten abbreviate expand update overwrite clean tidy normalise normalize standardise standardize merge split",
    Aspect.TAB_STOP: "tab tabstop",
    Aspect.VALUE_TYPE: "text string numeric number date convert zero",
    Aspect.PAPER: "paper a4",
    Aspect.RESTRICTION: "nothing only",
    Aspect.LETTER_CASE: "case exact lowercase uppercase capital capitalise capitalize verbatim",
    Aspect.PUNCTUATION: "quote quotation apostrophe dash hyphen ellipsis curly",
    Aspect.LINE_ENDS: "crlf lf eol newline",
    Aspect.ENCODING: "bom encoding",
    Aspect.AMOUNT: "half halve double twice percent maximum normalise normalize auto match exact",
    Aspect.CONTRAST: "contrast",
    Aspect.SATURATION: "saturation saturate desaturate vivid",
    Aspect.WARMTH: "warm cool",
    Aspect.SHARPNESS: "sharp sharpen blur soften",
    Aspect.LOUDNESS: "loud quiet volume amplify",
    Aspect.METADATA: "metadata tag id3 exif properties author artist album genre copyright gps",
    Aspect.CODEC: "codec lossless uncompressed",
    Aspect.SAMPLING: "sample resample fps framerate depth",
    Aspect.PALETTE: "indexed palette",
    Aspect.BOOKMARKS: "outline bookmark",
    Aspect.HISTORY: "history visit forget",
    Aspect.BROWSER_TAB: "tab",
    Aspect.READ_STATUS: "read unread seen unseen",
    Aspect.IDENTIFIER: "id uuid identifier",
    Aspect.PERMISSIONS: "chmod permission executable runnable readable writable writeable read protect",
    Aspect.ALL_USERS: "everyone everybody anyone anybody users group others",
    Aspect.CHART: "chart graph plot diagram",
    Aspect.PICTURE: "picture image photo photograph logo",
    Aspect.TABLE: "table",
    Aspect.PIVOT_TABLE: "pivot",
    Aspect.SHEET: "sheet tab worksheet",
    Aspect.SLIDE: "slide page",
}
COLOUR_NAMES = " ".join((*FAMILIES, "gray navy gold violet cyan magenta"))
COLOUR_NAMES += " amber beige coral cream crimson lavender lilac lime maroon mint olive peach salmon turquoise"
WORDS[Aspect.COLOUR] += f" {COLOUR_NAMES}"
WORDS[Aspect.COLOUR_NAME] = COLOUR_NAMES
WORDS[Aspect.FILL] += f" {COLOUR_NAMES}"
# A prompt that has one of these notations mentions the aspects too.
NOTATIONS = {
    re.compile(r"\b[AZ](?: to |[-–])[AZ]\b"): (Aspect.SORT,),
    re.compile(r"\b[A-Z]{1,2}\$?\d+\b"): (Aspect.CELL_ADDRESS,),
    re.compile(r"#[0-9A-Fa-f]{6}"): (Aspect.COLOUR, Aspect.EXACT_COLOUR, Aspect.FILL),
    re.compile(r"\b\d"): (Aspect.AMOUNT,),
    re.compile(r"(?<!\d)(?<!\d )%|[£€$](?![\dA-Z])"): (Aspect.NUMBER_FORMAT,),
    re.compile(r"[£€$] ?\d|\d ?[£€]|\d,\d{3}"): (Aspect.NUMBER_NOTATION,),
    re.compile(r"\btotals\b|\btotal (?:row|column)"): (Aspect.TOTAL,),
    re.compile(r"(?:\b(?:no|not|never|without|than|instead of)|n.t)(?: \w+){0,2} formulas?\b"): (Aspect.NO_FORMULA,),
    re.compile(r"(?<!['’]d )(?<!would )\blike (?:the|its|those)\b"): (Aspect.LOOK,),
    re.compile(r"\bhard[ -]cod", re.IGNORECASE): (Aspect.FORMULA, Aspect.FOLLOWS_INPUTS),
    re.compile(
        r"['’]ll\b|\b(?:(?<!that )(?<!which )will|won.t|going to|again|itself|themselves"
        r"|(?:each|every|next) time|when(?:ever)?(?! you| done| finished)|(?<!the )(?<!your )(?<!other )change[sd]"
        r"|(?:if|as|once|after) (?:I|we|they(?! are)|someone)|changing)\b",
        re.IGNORECASE,
    ): (Aspect.LATER_EVENT,),
    re.compile(r"\bline.end|\bendings\b"): (Aspect.LINE_ENDS,),
    re.compile(r"\bside.by.side with\b"): (Aspect.BESIDE,),
    re.compile(r"\d ?[x×] ?\d"): (Aspect.SIZE,),
    re.compile(r"\d[ -]?pts?\b", re.IGNORECASE): (Aspect.FONT_SIZE,),
}
ASPECTS_BY_UNIT = {
    "pt": (Aspect.SIZE, Aspect.LENGTH),
    "px": (Aspect.SIZE, Aspect.LENGTH),
    "%": (Aspect.FACTOR,),
    "dpi": (Aspect.RESOLUTION,),
    "hz": (Aspect.SAMPLING,),
    "s": (Aspect.DURATION,),
}
# A prompt counts as English if it starts with a command, or if it has enough of these, which other languages lack.
ENGLISH_WORDS = (
    "the with and this that your from should please each then it its any else into only other them "
    "add insert create make change keep leave save saved enter every how have does which where"
)
MIN_ENGLISH_SHARE = 1 / 20
COMMANDS = (
    "convert rotate flip scale resize crop move mark sort copy delete rename turn draft write replace highlight give "
    "show set append put"
)
# Neither these nor `ENGLISH_WORDS` name a field, such as `saved_file`.
FILLER_WORDS = "all file for new not open rest set use"
# In a sentence with an offer, the alternatives around "or" are not required.
OFFER = re.compile(r"\b(?:either|whichever|fine|acceptable|mind|matter|as you (?:prefer|like|wish))\b")
ALTERNATIVES = re.compile(r"(?:\w+ )?\w+,? or (?:an? |the )?\w+(?: \w+)?")
# Its "order" mentions neither `ORDER` nor `SORT`. Beside `WORK_WORDS`, it is the order of the work.
ANY_ORDER = re.compile(r"\bin any order\b|\bany order will\b|\border (?:does not|doesn.t) matter")
WORK_WORDS = "steps edits done"
# In these, a word of the table has another sense: "right after", "the same folder", "Word format", "bullet points".
OTHER_SENSES = re.compile(
    r"\bright(?= (?:after|before|under|below|above|beneath|next|at)\b)"
    r"|\bsame(?= place)|\bsame (?:folder|directory|file|name)\b"
    r"|\b(?:word|powerpoint|excel|file|\w{3}x|od[tpsg]) format\b|(?<=bullet )points?\b|(?<=paper) size\b"
)
# A clause with one of these may be about the subject of an earlier one.
REFERRING_WORD = re.compile(
    r"\b(?:it|placed?|position(?:ed)?)\b|^(?:at|as|right|just|after|before|between|first|last)\b", re.IGNORECASE
)
SENTENCE_END = re.compile(r"(?<=[.;!?])\s+|\bthen\b")
# Smaller numbers are in most prompts, as in "slide 1".
MIN_DISTINCTIVE_NUMBER = 10
STEMMER = snowballstemmer.stemmer("english")
COMPARATIVE = re.compile(r"([a-z]{2,}?(\w))\2?(?:er|est)")

# In an answer, these state no value.
ANSWER_FILLER_WORDS = (
    "a an the is are was were be it its that this there they and of in on at to for by with has have had answer total "
    "i found s dollar dollars euro euros pound pounds usd eur gbp percent"
)
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
# Each offers the value as one of several, or denies it.
HEDGE_TEMPLATES = ("{} or", "or {}", "not {}")
OPPOSITE_WORDS = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


def is_filler(text: str) -> bool:
    """Return whether `text` has only words that state no value in an answer."""
    return all(token in ANSWER_FILLER_WORDS.split() for token in tokenize_answer(text))


def list_number_words(value: str) -> list[str]:
    """Return the word for `value` if that is a small integer. The word for 1 is also a pronoun, so it is omitted."""
    return [word for number, word in enumerate(NUMBER_WORDS.split()) if str(number) == value and number != 1]


def list_contrary_words(values: Sequence[str]) -> list[str]:
    """Return the words that contradict an answer with `values`: an opposite, or the word for another small integer."""
    normalized_values = [" ".join(split_words(value)) for value in values]
    words = [OPPOSITE_WORDS[value] for value in normalized_values if value in OPPOSITE_WORDS]
    if any(map(list_number_words, values)) or values == ["1"]:
        other_numbers = [str(number) for number in range(len(NUMBER_WORDS.split())) if str(number) not in values]
        words += [word for number in other_numbers for word in list_number_words(number)]
    return words


def list_hedged_phrases(value: str) -> list[str]:
    return [template.format(value) for template in HEDGE_TEMPLATES]


@lru_cache(maxsize=8192)
def get_stem(word: str) -> str:
    return str(STEMMER.stemWord(word))


def find_aspects(sentence: str) -> set[Aspect]:
    """Return the aspects that `sentence` mentions outside its quotations."""
    unquoted, any_order_count = ANY_ORDER.subn(" ", QUOTATION.sub(" ", sentence).casefold())
    if OFFER.search(unquoted):
        unquoted = ALTERNATIVES.sub(" ", unquoted)
    words = set(WORD.findall(OTHER_SENSES.sub(" ", unquoted)))
    for match in filter(None, map(COMPARATIVE.fullmatch, list(words))):
        words |= {match[1], match[1] + match[2], match[1] + "e"}
    stems = set(map(get_stem, words))
    aspects = {aspect for aspect, text in WORDS.items() if not stems.isdisjoint(map(get_stem, text.split()))}
    if any_order_count and words.isdisjoint(WORK_WORDS.split()):
        aspects.add(Aspect.ANY_ORDER)
    for notation, notation_aspects in NOTATIONS.items():
        if notation.search(sentence):
            aspects.update(notation_aspects)
    for quantity in Literals(sentence).quantities:
        aspects.update(ASPECTS_BY_UNIT.get(quantity.unit, ()))
    return aspects


class Suggester:
    def __init__(self, prompt: str, file_names: Iterable[str] = ()) -> None:
        """Words inside `file_names` say nothing about the edit, so those names are removed from `prompt`."""
        for name in filter(None, file_names):
            prompt = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", prompt)
        self.literals = Literals(prompt)
        self.aspects_by_sentence = [find_aspects(sentence) for sentence in SENTENCE_END.split(prompt)]

    @cached_property
    def is_english(self) -> bool:
        words = WORD.findall(QUOTATION.sub(" ", self.literals.text).casefold())
        english_count = sum(word in ENGLISH_WORDS.split() for word in words)
        return bool(words) and (words[0] in COMMANDS.split() or english_count / len(words) >= MIN_ENGLISH_SHARE)

    def list_aspects(self, subject: Aspect | None) -> set[Aspect]:
        """Return the aspects that the prompt mentions, from its first sentence about `subject` on."""
        sentences = self.aspects_by_sentence
        start = next((index for index, aspects in enumerate(sentences) if subject in aspects), 0)
        refers_back = "there" in self.literals.words
        return set().union(*sentences[0 if refers_back else start :])

    def list_local_aspects(self, subject: Aspect | None, name: str) -> set[Aspect]:
        """Return the aspects of the clauses that state `name`, or that may refer to `subject`."""
        aspects: set[Aspect] = set()
        for sentence in SENTENCE_END.split(self.literals.text):
            for clause in sentence.split(", "):
                if subject in find_aspects(clause) or REFERRING_WORD.search(clause) or Literals(clause).states(name):
                    aspects |= find_aspects(clause)
        return aspects

    def states_any(self, values: Iterable[Any]) -> bool:
        for value in values:
            is_chance = is_number(value) and value == int(value) and abs(value) < MIN_DISTINCTIVE_NUMBER
            if not is_chance and self.literals.states(value):
                return True
        return False

    def states_name(self, name: str, subject: Aspect | None) -> bool:
        """Return whether the prompt quotes `name`, or has it verbatim beside a word for `subject`."""
        neighbours = re.findall(rf"(?:(\w+)\W+)?(?<!\w){re.escape(name)}(?!\w)(?:\W+(\w+))?", self.literals.text)
        is_quoted = name.casefold() in map(str.casefold, self.literals.quotations)
        return is_quoted or any(subject in find_aspects(" ".join(words)) for words in neighbours)

    def is_cued(self, option: Option, aspects: set[Aspect]) -> bool:
        if not aspects.isdisjoint(option.vetoes) or (option.cues and aspects.isdisjoint(option.cues)):
            return False
        return self.states_any(option.literals) if option.literals else bool(option.cues)

    @cached_property
    def naming_literals(self) -> Literals:
        """The prompt without the words that name no field."""
        ignored_words = f"{ENGLISH_WORDS} {FILLER_WORDS}".split()
        return Literals(" ".join(word for word in self.literals.words if word not in ignored_words))

    def mentions_part(self, part: Part, aspects: set[Aspect]) -> bool:
        if part.needs_name_and_value:
            is_named = any(self.literals.measure_name_overlap(name) == 1 for name in part.field_names)
            return is_named and (not part.literals or self.states_any(part.literals))
        if not aspects.isdisjoint(part.aspects) or any(map(self.naming_literals.names_field, part.field_names)):
            return True
        return self.states_any(part.literals) or any(map(self.literals.quotes_part_of, part.quotable_texts))

    def fill_parameter(self, option: Option, aspects: set[Aspect]) -> str | None:
        """Return the id of `option` with the argument that the prompt gives, or None if it gives none."""
        if (parameter := option.parameter) is None:
            return None
        if names := [part.name for part in parameter.parts if self.mentions_part(part, aspects)]:
            argument = ",".join(part.name for part in parameter.parts if part.name in names or part.is_default)
        elif parameter.earlier is None or parameter.recorded is None:
            argument = self.literals.find_quantity(parameter.unit, parameter.recorded)
        else:
            argument = self.literals.find_tolerance(parameter.unit, parameter.earlier, parameter.recorded)
        return f"{option.name}:{argument}" if argument else None

    def suggest_answer_match(self, answer: str, values_by_name: Mapping[str, str]) -> Answer:
        """Suggest how the recorded `answer` is matched: by its values, if its other words add nothing to the prompt."""
        prompt = self.literals.text
        values = {
            name: value
            for name, value in values_by_name.items()
            if not is_filler(value) and not contains_phrase(prompt, value)
        }
        known_tokens = set(tokenize_answer(" ".join([prompt, ANSWER_FILLER_WORDS, *values.values()])))
        has_other_words = not known_tokens.issuperset(tokenize_answer(answer))
        is_whole_answer = tokenize_answer(answer) in map(tokenize_answer, values.values())
        is_ordered = len(values) > 1 and Aspect.SORT in self.list_aspects(None)
        if not values or has_other_words or is_whole_answer or is_ordered:
            return Answer("sentence", "default")
        return Answer(f"values:{','.join(values)}", "prompt")

    def suggest_answer(self, decision: Decision) -> Answer:
        narrowest = decision.options[0]
        if self.states_any(decision.literals):
            return Answer(narrowest.id, "prompt")
        is_named = any(self.states_name(name, decision.subject) for name in decision.names)
        if is_named or any(map(self.literals.quotes_part_of, decision.quotable_texts)):
            return Answer(narrowest.id, "prompt")
        if not self.is_english:
            # A number with a unit's symbol reads the same in any language.
            for option in (each for each in decision.options if not each.vetoes):
                if option.parameter and option.parameter.unit and (option_id := self.fill_parameter(option, set())):
                    return Answer(option_id, "prompt")
            return Answer(narrowest.id, "default")
        aspects = self.list_aspects(decision.subject)
        if decision.subject_name:
            aspects = self.list_local_aspects(decision.subject, decision.subject_name)
        if decision.whole and self.mentions_part(decision.whole, aspects):
            return Answer(narrowest.id, "prompt")
        for option in decision.options:
            if self.is_cued(option, aspects):
                return Answer(self.fill_parameter(option, aspects) or option.id, "prompt")
        if not aspects.isdisjoint(decision.aspects):
            option = decision.get_option(decision.when_mentioned or narrowest.id)
            return Answer(self.fill_parameter(option, aspects) or option.id, "prompt")
        for option in (each for each in decision.options if aspects.isdisjoint(each.vetoes)):
            if not option.cues and (option_id := self.fill_parameter(option, aspects)):
                return Answer(option_id, "prompt")
        return Answer(decision.get_option(decision.default or narrowest.id).id, "default")
