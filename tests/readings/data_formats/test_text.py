import pytest

from tests.grading.support import compared, judge


@pytest.mark.parametrize(
    ("data", "line_ends", "final_line_end"),
    [
        ("a\nb\n", "LF", True),
        ("a\r\nb", "CRLF", False),
        ("a\rb\r", "CR", True),
        ("a\r\nb\n", "mixed", True),
        ("", "none", False),
    ],
)
def test_how_lines_end(data, line_ends, final_line_end):
    assert judge(data, "value_equals", reading="text", pointer="/line_ends", value=line_ends).passed
    assert judge(data, "value_equals", reading="text", pointer="/final_line_end", value=final_line_end).passed


@pytest.mark.parametrize("line", ["[Groceries]", "{}", "<a/>"])
def test_a_file_of_any_format_has_lines(line):
    assert judge(f"\ufeff{line}\n", "value_equals", reading="text", pointer="/lines", value=[line]).passed


@pytest.mark.parametrize("attempt", ["a\r\n", "a", "\ufeffa\n"])
def test_only_this_reading_sees_how_text_is_stored(attempt):
    assert compared(attempt, "a\n").passed
    assert not compared(attempt, "a\n", reading="text").passed


@pytest.mark.parametrize("data", [b"a\0b", b"caf\xe9"])
def test_what_is_not_text_is_undecided(data):
    assert judge(data, "value_absent", reading="text", pointer="/lines/9").outcome == "undecided"
