import pytest

from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.decisions.suggestions import Suggester, find_aspects
from pytest_rea.grading.aspects import Aspect

OPTIONS = [Option("exact", "As recorded."), Option("any", "Anywhere.")]
POSITION = Decision("a/position", "position", "a.pptx", "Where?", OPTIONS, "any", [Aspect.POSITION])


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Add a caption to the slide.", "any"),
        ("Add a caption at the top of the slide.", "exact"),
        ("Add a red or blue caption at the top, either is fine.", "exact"),
        ("Open de presentatie en zet een bijschrift links of rechts van de foto.", "exact"),
        ("Use uma legenda no canto superior do slide.", "exact"),
        ("Ce texte sort du cadre : ajoute une légende en haut.", "exact"),
        ("Resmin altına bir not ekle.", "exact"),
        ("スライドの上にキャプションを追加してください。", "exact"),
    ],
)
def test_only_an_english_prompt_that_is_silent_gets_the_default(prompt, expected):
    assert Suggester(prompt).suggest_answer(POSITION).option == expected


def test_the_end_of_a_list_is_no_line_ending():
    assert Aspect.LINE_ENDS not in find_aspects("Add milk to the end of my list.")
    assert Aspect.LINE_ENDS in find_aspects("Keep the line endings.")


def test_values_that_stay_as_they_are_imply_no_later_event():
    assert Aspect.LATER_EVENT not in find_aspects("The codes stay as they are.")
    assert Aspect.LATER_EVENT in find_aspects("Count the replies as they come in.")
