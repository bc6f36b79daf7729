"""`reset(seed=N)` selects a member of the family, in the core API and in each harness."""

import gc
import json
import shlex
import threading
import weakref

import pytest

from pytest_rea import Bubblewrap, ReaError, Refused, open_case, open_environment, open_vector_environment
from pytest_rea.desktop.replay import build_episode_launch
from pytest_rea.environments import environment as environment_module
from pytest_rea.environments.families import Family
from pytest_rea.environments.prompt_cases import open_environment_case
from pytest_rea.environments.seeds import SeedPredictor
from pytest_rea.environments.task_listing import list_tasks
from pytest_rea.sandbox.mounts import Mount, plan_mounts
from tests.environments.scripted_chat import scripted_chat
from tests.environments.test_adapter_options import slow
from tests.environments.test_adapters import harness  # noqa: F401
from tests.families import TODO, make_family, make_stale


def list_steps(item):
    keys = [{"action": "key", "keys": [chord]} for chord in ("ctrl+End", "ctrl+s")]
    return [keys[0], {"action": "type", "text": f"buy {item}\n"}, keys[1]]


@pytest.fixture
def family(tmp_path):
    return make_family(tmp_path / "families/add-milk")


@pytest.fixture
def unselected_family(family):
    return make_family(family.with_name("other"), [], name="other", settings='tags = ["drink"]\n')


def test_a_seed_selects_a_member_modulo_their_count(family):
    members = Family(open_case(family))
    names = [members.open_member(members.get_member_index(seed)).task.name for seed in (None, 0, 1, 2, 3, 10**30)]
    assert names == ["add-milk", "add-milk", "add-milk-rice", "add-milk-tea", "add-milk", "add-milk-rice"]
    assert members.find_seed("tea") == 2
    with pytest.raises(ReaError, match="no accepted variant 'salt'"):
        members.find_seed("salt")


def test_a_case_that_is_not_the_stored_task_has_no_variants(family):
    other_task = family / "other.json"
    other_task.write_text((family / "task.json").read_text())
    cases = [
        open_environment_case(family, "Add milk."),
        open_case(family, other_task),
        open_case(family / "variants/tea"),
    ]
    assert [Family(case).count_members() for case in cases] == [1, 1, 1]
    assert Family(open_case(family, view_limits="rea")).open_member(1).limits.name == "rea"


@pytest.mark.parametrize(
    ("seeds", "expected"),
    [([], None), ([4, None], None), ([4], 5), ([0, 8, 16], 24), ([7, 7], 7), ([0, 0, 0, 1], 1), ([9, 8], 7)],
)
def test_the_next_seed_is_predicted(seeds, expected):
    predictor = SeedPredictor()
    for seed in seeds:
        predictor.record_seed(seed)
    assert predictor.predict_seed() == expected


def test_the_sandbox_hides_the_family_of_a_variant_inside_a_visible_directory(family):
    launch = build_episode_launch(open_case(family / "variants/tea"), True, Bubblewrap())
    assert Mount(family, False) in plan_mounts([family.parent], launch.hidden_paths)


def test_each_variant_is_listed_with_its_family(family):
    listed = [(task.id, task.family, task.variant, task.prompt[:12]) for task in list_tasks(family.parent)]
    assert listed == [
        ("add-milk", "add-milk", None, "Add buy milk"),
        ("add-milk-rice", "add-milk", "rice", "Add buy rice"),
        ("add-milk-tea", "add-milk", "tea", "Add buy tea "),
    ]
    assert [(task.family, task.variant) for task in list_tasks(family / "variants/tea")] == [("add-milk", "tea")]


@pytest.mark.desktop
def test_select_filters_the_families_of_a_directory(desktop, family):
    other = make_family(family.with_name("other"), ["tea"], name="other", settings='tags = ["drink"]\n')
    assert [task.id for task in list_tasks(family.parent, "'drink' in tags")] == ["other", "other-tea"]
    for captures, select, expected in [
        (family.parent, None, ["add-milk", "other"]),
        (family.parent, "'drink' in tags", ["other"]),
        ([open_case(family), other], "'drink' not in tags", ["add-milk"]),
    ]:
        with open_vector_environment(captures, select=select) as vector:
            assert [environment.case.task.name for environment in vector.environments] == expected


@pytest.mark.desktop
def test_stale_variants_are_an_error_and_not_a_crash(desktop, family):
    make_stale(family)
    with pytest.raises(Refused, match="rea generate"):
        list_tasks(family, include_variants=False)
    with open_environment(family) as environment, pytest.raises(Refused, match="rea generate"):
        environment.reset(seed=0)
    with open_vector_environment(family) as vector, pytest.raises(Refused, match="rea generate"):
        vector.reset(seed=0)


@pytest.mark.desktop
def test_the_prompt_the_files_and_the_grade_follow_the_seed(desktop, family, tmp_path, monkeypatch):
    starts, start_episode = [], environment_module.start_episode

    def record_start(case, launch):
        starts.append((case.task.name, threading.current_thread().name == "rea-prefetch"))
        return start_episode(case, launch)

    monkeypatch.setattr(environment_module, "start_episode", record_start)
    with open_environment(family, prefetch=True) as environment:
        assert environment.reset(seed=0).variant is None
        observation = environment.reset(seed=1)
        assert (observation.variant, observation.prompt) == ("rice", environment.prompt)
        assert "buy rice" in environment.prompt
        for step in list_steps("rice"):
            environment.step(step)
        assert environment.grade().passed
        graded_case = weakref.ref(environment.case)

        # The variant `tea` is prefetched now.
        assert environment.reset(seed=4, next_seed=2).variant == "rice"
        environment.save_home(tmp_path / "home")
        assert (tmp_path / "home" / TODO).read_text().startswith("rice list\n")
        assert not environment.grade().passed
        assert environment.reset(seed=2).variant == "tea"
        gc.collect()
        assert graded_case() is None
    assert [name for name, is_prefetched in starts if not is_prefetched] == ["add-milk-rice"]


@pytest.mark.desktop
def test_each_episode_of_a_vector_has_its_own_variant(desktop, family):
    with open_vector_environment(family, count=2) as vector:
        assert [result.observation.variant for result in vector.reset(seed=1)] == ["rice", "tea"]
        for step in list_steps("tea"):
            vector.step([step, step])
        assert [result.reward for result in vector.grade()] == [0, 1]


GYMNASIUM = """
import gymnasium
from pytest_rea.environments.gymnasium import DesktopEnv

generator, _ = gymnasium.utils.seeding.np_random(4)
with DesktopEnv("families/add-milk", prefetch=True) as env:
    _, info = env.reset(seed=4)
    print(info["variant"], "buy rice" in info["prompt"])
    for _ in range(2):
        print(env.reset()[1]["variant"] == [None, "rice", "tea"][generator.integers(3)])
envs = gymnasium.make_vec("pytest_rea/Desktop-v0", num_envs=2, capture="families", select="name == 'add-milk'")
print(*envs.reset(seed=2)[1]["variant"])
envs.close()
"""


@pytest.mark.desktop
def test_gymnasium_continues_its_seeded_generator(harness, unselected_family):  # noqa: F811
    assert harness("adapters").python(GYMNASIUM).splitlines() == ["rice True", "True", "True", "tea None"]


SELECT = shlex.quote("name == 'add-milk'")
SCRIPTS = {"buy milk": [], "buy rice": list_steps("rice"), "buy tea": list_steps("rice")}
EXPECTED_REWARDS = {("add-milk", None): 0, ("add-milk", "rice"): 1, ("add-milk", "tea"): 0}


@slow
@pytest.mark.desktop
def test_inspect_has_a_sample_for_each_variant(harness, unselected_family):  # noqa: F811
    terminal = harness("adapters")
    with scripted_chat(SCRIPTS) as (url, _):
        terminal.environment |= {"CHAT_BASE_URL": url, "CHAT_API_KEY": "unused", "INSPECT_LOG_FORMAT": "json"}
        terminal.run(
            "inspect eval pytest_rea/desktop_tasks -T folder=families -T prefetch=true --max-samples 1 "
            f"--model openai-api/chat/scripted --display plain -T select={SELECT}"
        )
    rewards = {}
    for sample in json.loads(next(terminal.folder.glob("logs/*.json")).read_bytes())["samples"]:
        rewards[sample["metadata"]["family"], sample["metadata"]["variant"]] = sample["scores"]["saved_files"]["value"]
    assert rewards == EXPECTED_REWARDS


TASKSET = """
from pytest_rea.environments.verifiers import DesktopEnv, DesktopHarness, DesktopTaskset

__all__ = ["DesktopEnv", "DesktopHarness", "DesktopTaskset"]
"""


@slow
@pytest.mark.desktop
def test_verifiers_has_a_task_for_each_variant(harness, unselected_family):  # noqa: F811
    terminal = harness("verifiers")
    (terminal.folder / "desktop_tasks.py").write_text(TASKSET)
    with scripted_chat(SCRIPTS) as (url, _):
        terminal.environment |= {"MODEL_KEY": "unused"}
        terminal.run(
            "PYTHONPATH=.:$PYTHONPATH vf-run desktop-tasks --env.taskset.folder families "
            f"--env.taskset.select {SELECT} "
            f"--model scripted --client.base-url {url} --client.api-key-var MODEL_KEY"
        )
    rewards = {}
    for line in next(terminal.folder.rglob("traces.jsonl")).read_text().splitlines():
        for trace in json.loads(line)["traces"]:
            data = trace["task"]["data"]
            rewards[data["family"], data.get("variant")] = trace["rewards"]["saved_files"]["score"]
    assert rewards == EXPECTED_REWARDS


OPENENV = """
from pytest_rea.environments.openenv import DesktopEnvironment, list_tasks, parse_options

environment = DesktopEnvironment(list_tasks("families", include_variants=False), parse_options())
for arguments in {"seed": 2}, {"task": "add-milk", "seed": 1}, {"task": "add-milk"}:
    observation = environment.reset(**arguments)
    print(observation.variant, observation.prompt.split()[2])
environment.close()
"""


@slow
@pytest.mark.desktop
def test_openenv_selects_a_variant_by_seed(harness, family):  # noqa: F811
    assert harness("adapters").python(OPENENV).splitlines() == ["tea tea", "rice rice", "None milk"]
