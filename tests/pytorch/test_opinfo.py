"""The slice of the OpInfo comparison, and planted faults that the comparison must catch.

SEED picks other samples and values for the slice, which then has no baseline to match.
"""

import os
from pathlib import Path

from sourced import NPU_PYTHON, run_sourced

OPINFO = Path(__file__).resolve().parent / "opinfo"


def run(script, *arguments):
    settings = {
        key: value for key, value in os.environ.items() if key.startswith(("FOOTHILL_", "OMP_"))
    }
    done = run_sourced(NPU_PYTHON, OPINFO / script, *arguments, **settings)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_slice_agrees_with_the_cpu_and_the_baseline():
    run("main.py", "--quick", "--seed", os.environ.get("SEED", "0"))


def test_the_comparison_catches_planted_faults():
    run("planted_faults.py")
