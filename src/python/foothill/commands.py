"""The toolkit's programs, on the environment's PATH."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from foothill import TOOLKIT, _is_asked_for, _is_chosen, _rival


def execute(program: Path, *arguments: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *arguments])


def foothill() -> NoReturn:
    os.environ.setdefault("FOOTHILL_PYTHON", sys.executable)
    if sys.argv[1:] == ["info"] and not _is_chosen():
        reason = "FOOTHILL_ENABLE is off" if _is_asked_for() is False else f"{_rival()} comes first"
        print(f"note: Python does not use Foothill here, since {reason}. Set FOOTHILL_ENABLE=1.")
        sys.stdout.flush()
    execute(TOOLKIT / "bin/foothill", *sys.argv[1:])


def npu_smi() -> NoReturn:
    """The environment's folder comes first in the PATH, so this must make way for a driver's."""
    if _is_asked_for():
        execute(TOOLKIT / "bin/npu-smi", *sys.argv[1:])
    for folder in os.get_exec_path():
        other = Path(folder, "npu-smi")
        if os.access(other, os.X_OK) and b"foothill.commands" not in other.read_bytes():
            execute(other, *sys.argv[1:])
    if not _is_chosen():
        raise SystemExit("npu-smi: there is only Foothill's, which needs FOOTHILL_ENABLE=1 here")
    execute(TOOLKIT / "bin/npu-smi", *sys.argv[1:])
