"""Text in the encodings that Windows programs save is graded like UTF-8."""

import pytest

from pytest_rea import audit_task

WORDS_BY_ENCODING = {
    "windows-1250": "Šťastný nový rok",
    "windows-1251": "молоко и хлеб",
    "windows-1252": "café crème",
    "cp932": "牛乳とたまご",
    "gbk": "牛奶和鸡蛋",
    "utf-16": "café crème",
    "utf-16-le": "café crème",
    "utf-16-be": "молоко и хлеб",
    "utf-8-sig": "café crème",
}
# Each has a template, and another spelling of it that only the format's own reading accepts.
FORMATS = {
    "a.txt": ("{}\r\nvalue {}\r\n", "{}\nvalue {}"),
    "a.csv": ("Name;Count\r\n{};4\r\nBo;{}\r\n", 'Name;Count\r\n"{}";4\r\nBo;{}\r\n'),
    "a.ini": ("[list]\r\nname={}\r\ncount={}\r\n", "[list]\r\nname = {}\r\ncount = {}\r\n"),
    "a.md": ("# {}\r\n\r\n- value {}\r\n", "# {}\r\n\r\n* value {}\r\n"),
    "a.srt": ("1\r\n00:00:01,000 --> 00:00:02,000\r\n{} {}\r\n\r\n", "1\n00:00:01,000 --> 00:00:02,000\n{} {}"),
    "a.html": ("<p>{}<p>value {}<br>", "<p>{}</p><p>value {}<br/></p>"),
    "a.json": ('{{"name": "{}", "count": {}}}', '{{"name":"{}","count":{}}}'),
    "a.vcf": ("BEGIN:VCARD\r\nFN:{}\r\nTEL:{}\r\nEND:VCARD\r\n", "BEGIN:VCARD\nfn:{}\ntel:{}\nEND:VCARD\n"),
}
CASES = [(encoding, file) for encoding in WORDS_BY_ENCODING for file in ("a.txt", "a.csv")]
CASES += [(encoding, file) for encoding in ("windows-1252", "utf-16") for file in list(FORMATS)[2:]]


@pytest.mark.parametrize(("encoding", "file"), CASES)
def test_each_encoding_gets_the_verdicts_of_utf_8(drafted, encoding, file):
    words = WORDS_BY_ENCODING[encoding]
    template, respelled = FORMATS[file]
    seed, end = (template.format(words, count).encode(encoding) for count in (5, 6))
    task = drafted("Change 5 to 6.", seed, end, f"Documents/{file}")
    wrong = [template.format(words, 7), template.format(words.encode("ascii", "replace").decode(), 6)]
    task.separates([respelled.format(words, 6).encode(encoding)], [text.encode(encoding) for text in wrong])


@pytest.mark.parametrize("file", ["a.txt", "a.csv", "a.srt"])
def test_a_task_with_an_encoding_passes_its_audit(drafted, file):
    seed, end = (FORMATS[file][0].format("café crème", count).encode("windows-1252") for count in (5, 6))
    task = drafted("Change 5 to 6.", seed, end, f"Documents/{file}")
    assert '"reading_options": {"encoding": "windows-1252"}' in task.text
    audit = audit_task(task.case)
    assert not audit.survivors, audit.explain()


@pytest.mark.parametrize("seed", ["eggs\r\n", "thé\r\n"])
@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "UTF-8"), ("utf-16", "UTF-16")])
def test_an_attempt_in_another_encoding_fails_with_that_cause(drafted, seed, encoding, name):
    end = seed + "café crème\r\n"
    task = drafted('Add "café crème".', seed.encode("cp1252"), end.encode("cp1252"), "Documents/a.txt")
    assert '"lines": ["café crème"]' in task.text
    grade = task.grade(end.encode(encoding))
    assert not grade
    assert f"it is saved as {name}, and the check's encoding is windows-1252" in grade.explain()


def test_an_edit_may_remove_the_last_character_outside_ascii(drafted):
    task = drafted("Delete café crème.", "eggs\r\ncafé crème\r\n".encode("cp1252"), "eggs\r\n", "Documents/a.txt")
    task.separates(["eggs"], ["eggs\r\ncafe creme\r\n", ""])


@pytest.mark.parametrize("file", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    ("source", "target"), [("cp1252", "utf-8"), ("utf-8", "cp1252"), ("utf-16", "utf-8"), ("utf-8", "utf-16")]
)
def test_a_conversion_requires_the_new_encoding(drafted, file, source, target):
    template, respelled = FORMATS[file]
    text = template.format("café crème", 5)
    task = drafted(f"Save it as {target}.", text.encode(source), text.encode(target), f"Documents/{file}")
    other_text = respelled.format("café crème", 5)
    task.separates([other_text.encode(target)], [other_text.encode(source), text.replace("é", "?").encode(target)])
