import json

import pytest

from pytest_rea import draft, open_case
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import parse_task
from pytest_rea.views.files import MemoryFiles


class Drafted:
    def __init__(self, folder, prompt, file, seed, end, **attempts):
        self.file = file
        for name, files in {"seed": seed, "end": end, **attempts}.items():
            (folder / name.replace("_", "/")).mkdir(parents=True)
            for path, data in self.as_files(files).items():
                target = folder / name.replace("_", "/") / path
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
        case = open_case(folder)
        drafted = draft(case, "edit", prompt)
        self.task, self.notes, self.choices = drafted.task, drafted.notes, drafted.choices
        self.text = json.dumps(self.task["checks"], ensure_ascii=False)
        self.case = Case(case.capture, case.settings, parse_task(self.task)[0])
        validation = self.case.validate()
        assert validation.passed, validation.explain()

    def as_files(self, files):
        files = files if isinstance(files, dict) else {self.file: files}
        return {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}

    def grade(self, files):
        return self.case.grade_state(FileViews(MemoryFiles(self.as_files(files))))

    def separates(self, right=(), wrong=()):
        for files in right:
            assert self.grade(files), f"{self.grade(files).explain()}\n{self.text}"
        for files in wrong:
            assert not self.grade(files), f"{files}\npasses\n{self.text}"


@pytest.fixture(scope="session")
def drafted(tmp_path_factory):
    def make(prompt, seed, end, file="Documents/d.xml", **attempts):
        return Drafted(tmp_path_factory.mktemp("capture"), prompt, file, seed, end, **attempts)

    return make
