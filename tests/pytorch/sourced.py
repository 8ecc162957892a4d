"""Running Python in the wheel's environment, as `make run` does."""

import os
import subprocess
import textwrap

from acl import TOOLKIT
from programs import ROOT

NPU_PYTHON = os.environ.get("NPU_PYTHON") or str(ROOT / ".python-npu/bin/python")
# The collector would walk all of PyTorch's objects while they load, and again at each exit.
PRELUDE = "import gc; gc.disable(); import torch; gc.freeze(); gc.enable()\n"


def run_sourced(*command, **settings):
    """With nothing but what set_env.sh sets."""
    return subprocess.run(
        ["bash", "-c", 'source "$0" && exec "$@"', TOOLKIT / "set_env.sh", *command],
        env={"PATH": "/usr/bin:/bin", **settings},
        capture_output=True,
        text=True,
        timeout=300,
    )


def output_of_lines(lines, **settings):
    done = run_sourced(NPU_PYTHON, "-c", PRELUDE + textwrap.dedent(lines), **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
