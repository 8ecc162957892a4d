"""Between Python's objects and addresses. The caller keeps an object alive while it uses one."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any

_threads: dict[int | None, threading.Thread] = {}


def bytes_to_ptr(data: bytes) -> int:
    if not isinstance(data, bytes):
        raise TypeError(f"data is {type(data).__name__}; it must be bytes")
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def ptr_to_bytes(pointer: int, size: int) -> bytes:
    if size < 0 or (size and not pointer):
        raise ValueError(f"{size} bytes at the address {pointer} cannot be read")
    return ctypes.string_at(pointer, size)


def numpy_to_ptr(array: Any) -> int:
    if not array.flags.c_contiguous:
        raise ValueError("the array must be contiguous")
    return int(array.ctypes.data)


def start_thread(function: Callable[[Any], object], arguments: Any) -> tuple[int | None, int]:
    """Gives the id that `rt.subscribe_report` takes."""
    thread = threading.Thread(target=function, args=[arguments], daemon=True)
    thread.start()
    _threads[thread.ident] = thread
    return thread.ident, 0


def stop_thread(thread_id: int) -> int:
    """Waits until the thread's function has returned."""
    _threads.pop(thread_id).join()
    return 0
