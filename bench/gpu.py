"""The cases on a GPU, with the targets, baselines and limits there."""

from collections.abc import Callable, Iterator
from ctypes import c_size_t, c_void_p
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import torch

import acl
from bench import fill_frac_put, gpu_layers, gpu_models
from bench.cases import MIB, Baseline, Case
from bench.operands import Operands
from bench.runners import Run, Runner, call_from_c, call_repeatedly

DEVICE_TO_DEVICE = 3


class GpuOperands(Operands):
    @staticmethod
    def as_bytes(memory: acl.Memory) -> torch.Tensor:
        array = {
            "shape": (memory.size,),
            "typestr": "|u1",
            "data": (memory.address, False),
            "version": 2,
        }
        return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=array), device="cuda")

    def reset(self) -> None:
        """Foothill's stream does not wait for PyTorch's."""
        super().reset()
        torch.cuda.synchronize()


def describe() -> str:
    if not torch.cuda.is_available():
        raise SystemExit("This PyTorch sees no GPU; pass PYTHON=... with one built for CUDA")
    # PyTorch at its best with FLOAT's own precision: a timed search, but no TF32.
    torch.backends.cudnn.benchmark, torch.backends.cudnn.allow_tf32 = True, False
    return f"{torch.cuda.get_device_name()}; PyTorch {torch.__version__}"


def target_of(case: Case) -> str:
    if case.target == "small call":
        return "gpu queuing"
    if case.operator == "InplacePut" and (case.target.startswith("large") or case.size == 4 * MIB):
        return "gpu put"
    if case.size < 256 * MIB:
        return ""
    return {"beyond cache": "gpu contiguous", "transposed frac": "gpu transposed"}.get(
        case.target, ""
    )


def cases() -> list[Case]:
    heart = [
        replace(case, target=target_of(case), baselines=partial(baselines, case))
        for case in fill_frac_put.cases(32 * MIB)
    ]
    return [*heart, *gpu_layers.cases()]


def measure_models(rounds: int) -> str:
    return gpu_models.measure(
        rounds, GpuOperands.as_bytes, torch.cuda.synchronize, gpu_models.Sizes()
    )


def deterministically(call: Callable[[], object]) -> None:
    torch.use_deterministic_algorithms(True)
    call()
    torch.use_deterministic_algorithms(False)


def baselines(case: Case, data: Operands) -> Iterator[Baseline]:
    out, source = data.output, data.inputs[-1]
    if case.operator == "InplaceFillScalar":
        yield "torch fill_", partial(out.fill_, fill_frac_put.FILL_VALUE)
    elif case.operator == "InplacePut":
        index, adds = data.inputs[1].long(), case.arguments[-1]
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
    """Waits after `each` call, or else once after them all."""
    for _ in range(times if each else 1):
        call_repeatedly(call, 1 if each else times)
        wait()


def limits(case: Case, data: Operands, stream: c_void_p) -> Iterator[Runner]:
    """The runtime's memset and copy, which go straight to CUDA's."""
    to, size = c_void_p(data.output.data_ptr()), c_size_t(case.size)
    if not case.limit:
        return
    name, call = "memset", partial(acl.lib.aclrtMemsetAsync, to, size, 1, size, stream)
    if case.limit == "copy":
        to, source = (c_void_p(data.allocate(case.size, torch.uint8).data_ptr()) for _ in range(2))
        name = "copy"
        call = partial(acl.lib.aclrtMemcpyAsync, to, size, source, size, DEVICE_TO_DEVICE, stream)
    wait = partial(acl.lib.aclrtSynchronizeStream, stream)
    yield Runner(name, partial(repeat, lambda: acl.check(call()), wait, True))


def prepare(case: Case, stream: c_void_p) -> Run:
    """A small call is timed as it is queued, with one synchronise after thousands of calls."""
    torch.cuda.synchronize()
    data = GpuOperands(case.arguments, case.reference, case.is_exact)
    wait, each = torch.cuda.current_stream().synchronize, case.target != "gpu queuing"
    calls = [Runner(name, partial(repeat, call, wait, each)) for name, call in case.baselines(data)]
    return Run(data, call_from_c(case, data, stream, each), calls, list(limits(case, data, stream)))
