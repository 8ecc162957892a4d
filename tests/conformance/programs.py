"""Building and running programs against the toolkit."""

import os
import subprocess
import sys
from pathlib import Path

from acl import TOOLKIT

ROOT = Path(__file__).parents[2]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_program(source, *arguments, **settings):
    environment = {**os.environ, "FOOTHILL_TOOLKIT": str(TOOLKIT), **settings}
    return output_of(ROOT / "scripts/run-program", source, *arguments, env=environment)


def compile_program(source, directory, *flags):
    """With no rpath, as a binary from another toolkit would be."""
    program = directory / Path(source).stem
    paths = [f"-I{TOOLKIT}/include", f"-L{TOOLKIT}/lib64"]
    libraries = ["-lhcomm", "-lhccl", "-lopapi", "-lnnopbase", "-lascendcl", "-pthread", "-lm"]
    output_of(
        "c++" if source.suffix == ".cpp" else "cc",
        *flags,
        source,
        "-o",
        program,
        *paths,
        *libraries,
    )
    return program


def foothill(*arguments, **settings):
    command = [TOOLKIT / "bin/foothill", *arguments]
    return subprocess.run(
        command, capture_output=True, errors="replace", timeout=1200, env=os.environ | settings
    )


def findings(stderr):
    """What `foothill check` printed before its verdict."""
    return stderr.partition("\nfoothill: would a card run this?")[0]


def with_binding(*command):
    """A Python command that imports the tests' `acl`, though `foothill check` puts pyACL first."""
    return ["env", f"PYTHONPATH={ROOT}/python:{ROOT}/tests/conformance", sys.executable, *command]
