"""The fuzzer's targets on seeded mutations, quick enough for every run."""

from random import Random

import pytest

from tests.fuzz.mutations import ROUNDS, spliced
from tests.fuzz.targets import SAMPLES, reshaped


@pytest.mark.parametrize("target", SAMPLES, ids=lambda target: target.__name__)
def test_mutated_input_gives_a_result_or_a_message(target, tmp_path):
    random = Random(7)
    for _ in range(250 * ROUNDS):
        sample = random.choice(SAMPLES[target])
        mutate = reshaped if sample.startswith(b"{") and random.random() < 0.8 else spliced
        target(mutate(sample, random), tmp_path)
