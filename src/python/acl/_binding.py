"""pyACL's convention: handles and addresses are integers, and results come before the status."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

_PATH = Path(__file__).resolve().parents[3] / "lib64/libascendcl.so"
library = ctypes.CDLL(str(_PATH))


class Out(NamedTuple):
    """A parameter through which the C call gives a result."""

    kind: Any


def bind(name: str, *parameters: Any) -> Callable[..., Any]:
    function = library[name]
    function.argtypes = [ctypes.POINTER(p.kind) if isinstance(p, Out) else p for p in parameters]
    wanted = sum(not isinstance(each, Out) for each in parameters)

    def call(*arguments: Any) -> Any:
        if len(arguments) != wanted:
            raise TypeError(f"{name} takes {wanted} arguments, and {len(arguments)} were given")
        given = iter(arguments)
        every = [each.kind() if isinstance(each, Out) else next(given) for each in parameters]
        status = function(*every)
        pairs = zip(every, parameters, strict=True)
        results = [value.value or 0 for value, each in pairs if isinstance(each, Out)]
        return (*results, status) if results else status

    call.__doc__ = f"Calls {name}."
    return call


def text_of(name: str) -> str | None:
    function = library[name]
    function.restype = ctypes.c_char_p
    text = function()
    return None if text is None else str(text, errors="replace")
