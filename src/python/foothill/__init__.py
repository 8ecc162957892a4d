"""The Foothill toolkit in a Python environment. Importing torch_npu or acl activates it."""

import ctypes
import functools
import os
import sys
from pathlib import Path

__all__ = ["TOOLKIT", "activate", "is_active"]

TOOLKIT = Path(__file__).resolve().with_name("toolkit")

_HOME_VARIABLES = "ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"
_PATHS = {
    "PATH": ["bin", "tools/profiler/bin"],
    "LD_LIBRARY_PATH": ["lib64"],
    "PYTHONPATH": ["python/site-packages"],
}
_DRIVER = Path("/dev/davinci_manager")
_SWITCH = {"1": True, "true": True, "yes": True, "on": True}
_SWITCH |= {"0": False, "false": False, "no": False, "off": False}


def _runtime(mode: int = 0) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libascendcl.so", mode)
    except OSError:
        return None


def _loaded_runtime() -> ctypes.CDLL | None:
    runtime = _runtime(os.RTLD_NOLOAD)
    return runtime if hasattr(runtime, "foothillGetVersion") else None


def is_active() -> bool:
    """Whether the AscendCL that this process has loaded is Foothill's, from any of its toolkits."""
    return _loaded_runtime() is not None


def _homes() -> list[Path]:
    return [Path(home).resolve() for home in map(os.environ.get, _HOME_VARIABLES) if home]


def _is_asked_for() -> bool | None:
    """None if the user has not said. set_env.sh and `foothill check` ask by the home's variable."""
    text = os.environ.get("FOOTHILL_ENABLE", "").strip().lower()
    if text and text not in _SWITCH:
        raise ImportError(f"FOOTHILL_ENABLE is {text!r}; it must be one of {', '.join(_SWITCH)}")
    return _SWITCH[text] if text else (_homes()[:1] == [TOOLKIT] or None)


def _rival() -> str:
    """What Foothill gives way to unless it is asked for, or an empty string."""
    if homes := _homes():
        return f"the toolkit in {homes[0]}"
    runtime = _runtime()
    if runtime and not hasattr(runtime, "foothillGetVersion"):
        return "the libascendcl.so that the loader finds"
    return "this machine's card" if _DRIVER.exists() else ""


def _is_chosen() -> bool:
    is_asked_for = _is_asked_for()
    return not _rival() if is_asked_for is None else is_asked_for


def _set_variables() -> None:
    """As set_env.sh does. The wheel reads some, and child processes need the rest."""
    os.environ.update(dict.fromkeys(_HOME_VARIABLES, str(TOOLKIT)))
    os.environ["ASCEND_OPP_PATH"] = str(TOOLKIT / "opp")
    os.environ["TASK_QUEUE_ENABLE"] = os.environ.get("TASK_QUEUE_ENABLE") or "0"
    for name, folders in _PATHS.items():
        own, others = ":".join(str(TOOLKIT / each) for each in folders), os.environ.get(name, "")
        if not others.startswith(own):
            os.environ[name] = f"{own}:{others}" if others else own


@functools.cache
def activate() -> bool:
    """Makes this toolkit the one that clients load, unless another wins. Returns whether it is."""
    if not _is_chosen():
        if _is_asked_for() is None and not _homes() and not _runtime():
            print(
                "foothill: this machine has an Ascend card, so source its toolkit's set_env.sh, "
                "or set FOOTHILL_ENABLE=1 to run without the card",
                file=sys.stderr,
            )
        return False
    if _runtime(os.RTLD_NOLOAD) and not is_active():
        raise ImportError("Foothill was asked for, but another libascendcl.so is loaded already")
    if _homes()[:1] != [TOOLKIT]:
        print("foothill: running on Foothill, not on an Ascend card", file=sys.stderr)
    _set_variables()
    sys.path.append(str(TOOLKIT / "python/site-packages"))
    # The loader read its path when the process began, but it knows a loaded library by name. Each
    # is loaded before those that need it, or the path could lead to another toolkit's.
    first = ["ascendcl", "nnopbase", "opapi", "hccl"]
    libraries = [TOOLKIT / f"lib64/lib{name}.so" for name in first]
    for library in libraries + sorted(TOOLKIT.glob("lib64/*.so")):
        if not library.name.startswith("libfoothill_"):
            ctypes.CDLL(str(library))
    return True
