"""Building and running programs against the toolkit."""

import os
import subprocess
from pathlib import Path

from acl import TOOLKIT

ROOT = Path(__file__).parents[2]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_program(source, *arguments, **settings):
    environment = {**os.environ, "FOOTHILL_TOOLKIT": str(TOOLKIT), **settings}
    return output_of(ROOT / "scripts/run-program", source, *arguments, env=environment)
