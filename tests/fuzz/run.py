"""Coverage-guided fuzzing, which CI does not run: `pip install atheris`, then, from the repository's root,

python -m tests.fuzz.run TARGET -max_total_time=90
"""

import sys
import tempfile
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["pytest_rea"]):
    from tests.fuzz.targets import SAMPLES, reshaped


def mutate(data, max_size, seed):
    random = Random(seed)
    if data.startswith(b"{") and random.random() < 0.6:
        try:
            return reshaped(data, random)[:max_size]
        except ValueError, RecursionError:
            pass
    return atheris.Mutate(data, max_size)


if __name__ == "__main__":
    target = {target.__name__: target for target in SAMPLES}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as folder:
        for number, sample in enumerate(SAMPLES[target]):
            Path(corpus, str(number)).write_bytes(sample)
        arguments = [sys.argv[0], "-timeout=10", f"-artifact_prefix={tempfile.gettempdir()}/", *sys.argv[2:], corpus]
        atheris.Setup(arguments, lambda data: target(data, Path(folder)), custom_mutator=mutate)
        atheris.Fuzz()
