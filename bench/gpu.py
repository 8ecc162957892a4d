"""The cases and contenders on a GPU."""

from collections.abc import Callable, Iterator
from ctypes import c_size_t, c_void_p
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import torch

import acl
from bench import contenders
from bench.cases import MIB, Case, all_cases
from bench.contenders import Contender, Way
from bench.measure import Race
from bench.operands import FILL_VALUE, Operands

DEVICE_TO_DEVICE = 3


class GpuOperands(Operands):
    def allocate(self, count: int, dtype: torch.dtype) -> torch.Tensor:
        memory = acl.Memory(count * dtype.itemsize)
        self._memory.append(memory)
        array = {
            "shape": (memory.size,),
            "typestr": "|u1",
            "data": (memory.address, False),
            "version": 2,
        }
        return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=array), device="cuda").view(
            dtype
        )


def describe() -> str:
    if not torch.cuda.is_available():
        raise SystemExit("This PyTorch sees no GPU; pass PYTHON=... with one built for CUDA")
    return f"{torch.cuda.get_device_name()}; PyTorch {torch.__version__}"


def target_of(case: Case) -> str:
    if case.target == "small call":
        return "gpu queuing"
    if case.target in ("large put", "large put+") or (case.pattern and case.size == 4 * MIB):
        return "gpu put"
    if case.size < 256 * MIB:
        return ""
    return {"beyond cache": "gpu contiguous", "transposed frac": "gpu transposed"}.get(
        case.target, ""
    )


def cases() -> list[Case]:
    return [replace(case, target=target_of(case)) for case in all_cases(32 * MIB)]


def deterministically(call: Callable[[], object]) -> None:
    torch.use_deterministic_algorithms(True)
    call()
    torch.use_deterministic_algorithms(False)


def ways(data: Operands) -> Iterator[Way]:
    operator, out, source = data.case.operator, data.output, data.input
    if operator == "fill":
        yield "torch fill_", partial(out.fill_, FILL_VALUE)
    elif operator.startswith("put"):
        index, adds = data.index.long(), operator == "put+"
        yield "torch put_, not deterministic", partial(out.put_, index, source, adds)
        indices = torch.unravel_index(index, out.shape)
        yield (
            "torch index_put_",
            partial(deterministically, partial(out.index_put_, indices, source, adds)),
        )
    elif source.dtype.is_floating_point:
        yield "torch frac", partial(torch.frac, source, out=out)
    else:
        yield "torch zero_", out.zero_


def repeat(call: Callable[[], object], wait: Callable[[], object], each: bool, times: int) -> None:
    for _ in range(1 if not each else times):
        contenders.call_repeatedly(call, 1 if each else times)
        wait()


def limits(data: Operands, stream: c_void_p) -> Iterator[Contender]:
    """The runtime's memset and copy, which go straight to CUDA's."""
    case, to, size = data.case, c_void_p(data.output.data_ptr()), c_size_t(data.case.size)
    if case.operator not in ("fill", "frac"):
        return
    name, call = "memset", partial(acl.lib.aclrtMemsetAsync, to, size, 1, size, stream)
    if case.operator == "frac":
        source = c_void_p(data.input.data_ptr())
        name = "copy"
        call = partial(acl.lib.aclrtMemcpyAsync, to, size, source, size, DEVICE_TO_DEVICE, stream)
    wait = partial(acl.lib.aclrtSynchronizeStream, stream)
    yield Contender("limit", name, partial(repeat, lambda: acl.check(call()), wait, True))


def race(case: Case, stream: c_void_p) -> Race:
    """A small call is timed as it is queued, with one wait after thousands."""
    torch.cuda.synchronize()
    data, each = GpuOperands(case), case.target != "gpu queuing"
    wait = torch.cuda.current_stream().synchronize
    peers = [
        Contender("peer", name, partial(repeat, call, wait, each)) for name, call in ways(data)
    ]
    return Race(data, contenders.foothill(data, stream, each), peers, list(limits(data, stream)))
