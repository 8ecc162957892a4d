"""A seeded slice of PyTorch's OpInfo samples, through the torch-npu wheel. SEED picks another."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


def test_a_slice_of_the_opinfo_samples_agrees_with_the_cpu():
    command = [HERE.parents[1] / "scripts/run-program", HERE / "opinfo/main.py", "--quick"]
    done = subprocess.run(
        [*command, "--seed", os.environ.get("SEED", "0")], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
