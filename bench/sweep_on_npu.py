"""Times grown OpInfo samples on both devices. It runs in the wheel's environment.

Usage: sweep_on_npu.py SAMPLES NAME... It prints a line of JSON for each case. An alarm ends the
process if one takes too long.
"""

import ctypes
import json
import os
import re
import runpy
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch.testing._internal import common_methods_invocations as invocations

from bench.sweep_samples import Sample, Scalable, scalable_samples, tensors_in

ELEMENTS = 250_000
# A costly function gets fewer elements, until the CPU is this quick at the smaller size.
SLOWEST_SECONDS = 0.008
SECONDS_OF_THREE_CALLS, SECONDS_OF_REPEATS, MOST_REPEATS = 0.06, 0.002, 20
SECONDS_OF_ONE_CALL, SECONDS_FOR_A_CASE = 0.5, 10
# Until the CPU's idle threads have left the cores, and Foothill has noticed.
SECONDS_OF_SPINNING = 0.7
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4

LIBC = ctypes.CDLL(None)
NPU: Any = vars(torch)["npu"]
Call = Callable[[], object]


def prepare(info: Any, sample: Sample, device: str, gradient: bool) -> Call:
    placed = sample.mapped(lambda tensor: tensor.detach().to(device))
    if "device" in placed.kwargs or info.is_factory_function:
        placed.kwargs["device"] = device

    def forward() -> object:
        return info.op(*placed.args, **placed.kwargs)

    if not gradient:
        return forward
    # Later tensors may be such as a running mean, which has no gradient.
    floats = [each for each in placed.tensors() if each.is_floating_point()]
    inputs = [each.requires_grad_() for each in floats[: 1 if "norm" in info.name else None]]

    def outputs() -> list[torch.Tensor]:
        return [each for each in tensors_in(forward()) if each.requires_grad]

    try:
        seeds = [torch.ones_like(each) for each in outputs()]
    except RuntimeError:
        for each in inputs[1:]:
            each.requires_grad_(False)
        del inputs[1:]
        seeds = [torch.ones_like(each) for each in outputs()]
    return lambda: torch.autograd.grad(outputs(), inputs, seeds, allow_unused=True)


def seconds_of(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_seconds(call: Call, first: float, patience: int) -> float:
    """The first calls take page faults, which only a slow one can neglect."""
    times = [first] if first > SECONDS_OF_ONE_CALL else [first, seconds_of(call)]
    while sum(times) < SECONDS_OF_THREE_CALLS * patience and len(times) < 3 * patience:
        times.append(seconds_of(call))
    while (
        sum(times[2:]) < SECONDS_OF_REPEATS * patience and 2 < len(times) < MOST_REPEATS * patience
    ):
        times.append(seconds_of(call))
    return min(times)


def resident_peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def on_cpu(call: Call, patience: int) -> tuple[float, int]:
    """The seconds, and the bytes that the call adds at its peak."""
    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = resident_peak(), time.perf_counter()
    results = tensors_in(call())
    first = time.perf_counter() - start
    # A result that nothing writes, as that of `empty`, never becomes resident.
    held = sum(
        each.untyped_storage().nbytes()
        for each in results
        if each._base is None and not each.is_sparse
    )
    added = max(resident_peak() - before, held)
    del results
    return best_seconds(call, first, patience), added


def on_npu(call: Call, patience: int) -> tuple[float, int]:
    def finished() -> None:
        call()
        stream.synchronize()

    stream = NPU.current_stream()
    NPU.reset_peak_memory_stats()
    before = NPU.memory_allocated()
    first = seconds_of(finished)
    added = NPU.max_memory_allocated() - before
    return best_seconds(finished, first, patience), added


def realistic_size(info: Any, scalable: Scalable) -> int:
    elements = ELEMENTS
    while elements > ELEMENTS // 64:
        call = prepare(info, scalable.with_elements(elements), "cpu", gradient=False)
        if any(seconds_of(call) < SLOWEST_SECONDS for _ in range(2)):
            break
        elements //= 4
    return elements


def compare(info: Any, sample: Sample, gradient: bool) -> dict[str, Any]:
    case = {"name": info.full_name + " gradient" * gradient, "arguments": str(sample)}
    given = sum(tensor.nbytes for tensor in sample.tensors())
    signal.alarm(SECONDS_FOR_A_CASE)
    try:
        calls = [prepare(info, sample, device, gradient) for device in ("cpu", "npu")]
        for patience in (1, 4):  # a miss may be noise, so it is measured again, for longer
            cpu, cpu_bytes = on_cpu(calls[0], patience)
            time.sleep(SECONDS_OF_SPINNING if patience > 1 else 0)
            npu, npu_bytes = on_npu(calls[1], patience)
            if not 2 * cpu < npu < SECONDS_OF_THREE_CALLS:
                break
    except Exception as error:
        return case | {"error": str(error).partition("\n")[0][:100]}
    memory = (given + npu_bytes) / max(given + cpu_bytes, 4 * ELEMENTS)
    return case | {"npu": npu, "cpu": cpu, "memory": memory}


def cases_of(info: Any, samples: int, has_gradient: bool) -> Iterator[dict[str, Any]]:
    """Samples that either device declines do not count, up to a point."""
    measured = 0
    for scalable in islice(scalable_samples(info), samples + 6):
        signal.alarm(SECONDS_FOR_A_CASE)
        try:
            elements = realistic_size(info, scalable)
        except RuntimeError:  # the growth only held for small factors
            continue
        small = scalable.with_elements(elements)
        yield (first := compare(info, small, gradient=False))
        if "error" in first:
            continue
        large = scalable.with_elements(10 * elements)
        yield compare(info, large, gradient=False)
        if has_gradient and measured < max(1, samples // 2):
            yield from (compare(info, each, gradient=True) for each in (small, large))
        if (measured := measured + 1) == samples:
            return


def main() -> None:
    os.environ["TORCH_NPU_FALLBACK_CPU_DISABLE"] = "1"
    warnings.simplefilter("ignore")
    # Reseeding around each call would be most of the time of a random one.
    vars(invocations)["wrapper_set_seed"] = lambda call, *args, **kwargs: call(*args, **kwargs)
    # The CPU at its best: freed memory stays in the process, as it does in the wheel's allocator.
    LIBC.mallopt(M_MMAP_MAX, 0)
    LIBC.mallopt(M_TRIM_THRESHOLD, 1 << 30)
    extras = runpy.run_path(str(Path(__file__).parents[1] / "tests/pytorch/opinfo/extras.py"))
    infos = {info.full_name: info for info in (*invocations.op_db, *extras["EXTRAS"])}
    samples, *names = sys.argv[1:]
    for name in filter(infos.__contains__, names):
        print(json.dumps({"begins": name}), flush=True)
        for case in cases_of(infos[name], int(samples), f"{name} gradient" in names):
            print(json.dumps(case), flush=True)
    signal.alarm(0)


if __name__ == "__main__":
    main()
