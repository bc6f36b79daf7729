"""Builds small checkouts in OSWorld's and DeskCraft's layouts."""

import json

from pytest_rea import import_osworld

NOTES = "/home/user/Desktop/notes.txt"
PROMPT = 'Add the line "buy milk" to the end of my notes.'
SEED, GOLD = "buy eggs\n", "buy eggs\nbuy milk\n"


def build_step(step_type, **parameters):
    return {"type": step_type, "parameters": parameters}


def build_upload(local_path="assets/notes.txt", path=NOTES):
    return build_step("upload_file", files=[{"local_path": local_path, "path": path}])


def build_evaluator(gold="gold.txt", path=NOTES, **fields):
    result = {"type": "vm_file", "path": path, "dest": "result"}
    return {"func": "compare", "result": result, "expected": {"type": "cache_file", "path": gold}} | fields


RULE_EVALUATOR = {"func": "check", "result": {"type": "vm_file", "path": NOTES}, "expected": {"type": "rule"}}


class CheckoutBuilder:
    def __init__(self, directory):
        self.source, self.output_directory = directory / "source", directory / "out"
        self.write_file("assets/notes.txt", SEED)

    def write_file(self, path, content):
        file = self.source / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def add_definition(self, task_id="milk", gold=GOLD, directory_name=None, **fields):
        """Write a definition in DeskCraft's layout, with its gold file beside it."""
        directory = f"evaluation_examples/examples_per_task/text_editor/{directory_name or task_id}"
        config = [build_upload(), build_step("open", path=NOTES)]
        definition = {"id": task_id, "instruction": PROMPT, "config": config, "evaluator": build_evaluator()} | fields
        if gold is not None:
            self.write_file(f"{directory}/gold.txt", gold)
        return self.write_file(f"{directory}/task.json", json.dumps(definition))

    def add_document_definition(self, name, instruction, seed, gold):
        self.write_file(f"assets/{name}", seed)
        self.write_file(f"cache/milk/{name}", gold)
        path = f"/home/user/{name}"
        config = [build_upload(f"assets/{name}", path), build_step("open", path=path)]
        self.add_definition(instruction=instruction, config=config, evaluator=build_evaluator(name, path))

    def import_tasks(self):
        return import_osworld(self.source, self.output_directory, jobs=1)

    def import_task(self):
        [task] = self.import_tasks()
        return task


def read_json(task, name):
    return json.loads((task.directory / name).read_text())
