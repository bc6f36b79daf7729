"""The tools stay inside the server's directory, and create nothing that the host would execute."""

import pytest


@pytest.fixture
def outside_file(client):
    file = client.directory.parent / "outside/private.txt"
    file.parent.mkdir(exist_ok=True)
    file.write_text("private")
    return file


def test_no_path_argument_leaves_the_directory(client, outside_file):
    (client.directory / "link").symlink_to(outside_file.parent)
    for directory in ("../outside", str(outside_file.parent), "link", "tasks/../../outside"):
        file = f"{directory}/private.txt"
        for tool, arguments in [
            ("read_file", {"path": file}),
            ("write_files", {"task": directory, "files": {"rea.toml": ""}}),
            ("generate_variants", {"task": directory}),
            ("list_tasks", {"directory": directory}),
            ("delete_path", {"path": file}),
            ("create_seed", {"directory": f"{directory}/seeds/a", "files": {"a": "a"}}),
            ("create_seed", {"directory": "seeds/a", "copies": {"a": file}}),
            ("open_desktop", {"seed": directory}),
            ("open_desktop", {"services": file}),
            ("open_desktop", {"task": directory}),
            ("save_recording", {"task": f"{directory}/task"}),
            ("record_attempts", {"task": directory, "attempts": {"right/a": []}}),
            ("draft_task", {"task": directory}),
        ]:
            assert "outside the server's directory" in client.get_error(tool, **arguments)
    assert list(outside_file.parent.iterdir()) == [outside_file]


def test_a_task_with_a_link_to_the_outside_is_refused(client, task, outside_file):
    link = client.directory / task / "decisions.json"
    link.symlink_to(outside_file)
    assert "outside the server's directory" in client.get_error("draft_task", task=task, prompt="Add milk.")
    assert outside_file.read_text() == "private"
    link.unlink()


@pytest.mark.parametrize(
    "path",
    ["conftest.py", "a/test_a.py", "test.txt", ".git/hooks/pre-commit", ".mcp.json", "CLAUDE.md", "capture.json"],
)
def test_a_seed_has_no_file_that_the_host_would_execute(client, path):
    assert "use another name" in client.get_error("create_seed", directory="seeds/refused", files={path: "text"})
    assert not (client.directory / "seeds/refused").exists()


def test_files_are_written_only_to_their_own_locations(client, task):
    for directory in ("src/sitecustomize", ".claude/seeds/a", f"{task}/seed/seeds/a", "seeds", "."):
        client.get_error("create_seed", directory=directory, files={"__init__.py": "text"})
    for path in ("../a.txt", "/a.txt", "a/../../b.txt"):
        assert "under the home" in client.get_error("create_seed", directory="seeds/refused", files={path: "text"})
    for path in ("conftest.py", "capture.json", "end/a.txt", "template/seed/conftest.py", "template/seed/../../a"):
        client.get_error("write_files", task=task, files={path: ""})
    assert sorted(path.name for path in (client.directory / task).iterdir()) == ["end", "seed"]
    for path in (".", "tasks", f"{task}/seed"):
        assert "is not a task" in client.get_error("delete_path", path=path)


def test_hidden_files_of_the_project_are_not_read(client):
    (client.directory / ".env").write_text("private")
    assert "hidden" in client.get_error("read_file", path=".env")
    assert "not a subdirectory" in client.get_error("create_seed", directory="seeds/all", copies={".": "."})


def test_a_seed_column_cannot_name_a_file_outside_the_task(client, task, outside_file):
    client.call("draft_task", task=task, prompt='Add "buy milk".')
    files = {"parameters.csv": f"item,seed/Documents/todo.txt\nbuy milk,\nbuy tea,{outside_file}\n"}
    assert f"must be in {task}" in client.get_error("generate_variants", task=task, files=files)


@pytest.mark.desktop
def test_commands_see_no_file_of_the_host(desktop, client, outside_file):
    assert "No such file" in client.get_error("create_seed", directory="seeds/refused", script=f"cp {outside_file} .")
    assert "file of the host" in client.get_error("create_seed", directory="seeds/refused", script=str(outside_file))
    assert "file of the host" in client.get_error("open_desktop", command=["mousepad"], setup=[str(outside_file)])
    assert "use another name" in client.get_error("create_seed", directory="seeds/refused", script="touch conftest.py")
    script = f"ln -s {outside_file} link; echo $HOME > home.txt; touch .state"
    client.call("create_seed", directory="seeds/scripted", script=script)
    assert client.call("read_file", path="seeds/scripted") == "home.txt"
    assert client.call("read_file", path="seeds/scripted/home.txt") == "/home/user\n"
