"""What is timed in a run of a case: Foothill, the baselines and the hardware's limits."""

import ctypes
import os
from collections.abc import Callable
from ctypes import c_bool, c_int, c_int64, c_void_p
from dataclasses import dataclass
from functools import partial
from itertools import repeat

import torch

import acl
from bench.cases import Case
from bench.operands import Operands

MOST_WORDS = 17  # as in calls.c

driver = ctypes.CDLL(str(acl.TOOLKIT.parent / "libbench_driver.so"))
driver.repeat_call.argtypes = [c_void_p, c_void_p, c_void_p, c_int, c_bool]
driver.repeat_limit.argtypes = [c_int, c_void_p, c_void_p, c_int64, c_int, c_int]
driver.repeat_read.argtypes = [c_void_p, c_int64, c_int, c_int, c_int]
driver.repeat_multiply_adds.argtypes = [c_int64, c_int, ctypes.c_float, c_int, c_int]


@dataclass
class Runner:
    name: str
    run: Callable[[int], object]  # takes the number of calls


@dataclass
class Run:
    data: Operands
    foothill: Runner
    baselines: list[Runner]
    limits: list[Runner]


class Call(ctypes.Structure):
    """`struct call` of calls.c."""

    _fields_ = (
        ("plan", c_void_p),
        ("launch", c_void_p),
        ("real", ctypes.c_double),
        ("word_count", c_int),
        ("words", c_void_p * MOST_WORDS),
    )


def call_from_c(
    case: Case, data: Operands, stream: c_void_p, waits_each_time: bool = True
) -> Runner:
    name, arguments = "aclnn" + case.operator, data.acl_arguments()
    size, executor = acl.plan(name, *arguments)
    acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
    workspace = acl.Memory(size + 1)
    words = [getattr(a, "_as_parameter_", a) for a in arguments if not isinstance(a, float)]
    phases = (ctypes.cast(acl.lib[name + end], c_void_p) for end in ("GetWorkspaceSize", ""))
    real = sum(a for a in arguments if isinstance(a, float))
    call = Call(*phases, real, len(words), (c_void_p * MOST_WORDS)(*words))

    def run(times: int, _kept_alive: object = arguments) -> None:
        acl.check(
            driver.repeat_call(
                ctypes.byref(call), workspace.address, stream, times, waits_each_time
            )
        )

    return Runner("Foothill", run)


def call_repeatedly(call: Callable[[], object], times: int) -> object:
    for _ in repeat(None, times - 1):
        call()
    return call()


def limits(case: Case, data: Operands) -> list[Runner]:
    threads = torch.get_num_threads()
    if case.limit == "read":
        weights = data.inputs[1]
        read = partial(driver.repeat_read, weights.data_ptr(), weights.nbytes, threads)
        return [Runner(f"{n} streams", partial(read, n)) for n in (1, 2, 4, 8)]
    if case.limit == "peak":
        count = data.output.numel() * data.inputs[0].shape[-1]
        width = {"avx512": 64, "avx2": 32}.get(os.environ["FOOTHILL_ISA"], 16)
        chains = partial(driver.repeat_multiply_adds, count, width, 0.5, threads)
        return [Runner("multiply-adds", chains)]
    if not case.limit or case.size < 4096:
        return []
    # As many bytes as the output has, filled or copied as one contiguous block.
    addresses = data.output.data_ptr(), data.inputs[0].data_ptr() if case.limit == "copy" else None
    return [
        Runner(
            f"{method} {case.limit} on {count}",
            partial(driver.repeat_limit, number, *addresses, case.size, count),
        )
        for number, method in enumerate(["libc", "plain", "streaming"])
        for count in sorted({1, threads})
    ]


def prepare(case: Case, stream: c_void_p) -> Run:
    data = Operands(case.arguments, case.reference, case.is_exact)
    calls = [Runner(name, partial(call_repeatedly, call)) for name, call in case.baselines(data)]
    return Run(data, call_from_c(case, data, stream), calls, limits(case, data))
