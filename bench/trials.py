"""Setting up a race for a Trial."""

import os
from ctypes import c_void_p
from functools import partial
from typing import Any

import torch

import acl
from bench.contenders import Contender, call_from_c, call_repeatedly, describe, driver
from bench.families import OUT, Given, Scalar, Trial
from bench.measure import Race
from bench.operands import allocate_on_cpu


class TrialData:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self._memory: list[acl.Memory] = []
        self._generator = torch.Generator().manual_seed(3)
        self.inputs = [self._draw(given) for given in trial.inputs]
        self._first = self.inputs[0].clone() if trial.is_in_place else None
        self._expected = trial.peers[0](*self.inputs, out=None).clone(
            memory_format=torch.contiguous_format
        )
        self.storage = allocate_on_cpu(self._memory, self._expected.numel(), self._expected.dtype)
        self.output = (
            self.inputs[0] if trial.is_in_place else self.storage.view(self._expected.shape)
        )
        self.result = self.output
        self.reset()

    def _draw(self, given: Given) -> torch.Tensor:
        values = torch.empty(given.layout.end, dtype=torch.float64).uniform_(
            given.least, given.most, generator=self._generator
        )
        storage = allocate_on_cpu(self._memory, len(values), given.dtype)
        return given.layout.over(
            storage.copy_(
                values if given.dtype.is_floating_point and not given.is_whole else values.floor()
            )
        )

    def reset(self) -> None:
        self.result = self.output
        self.output.copy_(torch.tensor(7) if self._first is None else self._first)

    def is_right(self) -> bool:
        if not self._expected.is_floating_point():
            return torch.equal(self.result, self._expected)
        tolerance = max(1e-4, 4 * torch.finfo(self._expected.dtype).eps)
        scale = float(self._expected.abs().mean(dtype=torch.float64))
        return torch.allclose(self.result, self._expected, tolerance, tolerance * scale)

    def arguments(self) -> list[Any]:
        inputs = iter(self.inputs)

        def convert(argument: Any) -> Any:
            if isinstance(argument, Given) or argument is OUT:
                return describe(self.output if argument is OUT else next(inputs))
            if isinstance(argument, tuple):
                return acl.TensorList([convert(member) for member in argument])
            if isinstance(argument, Scalar):
                return acl.Scalar(torch.tensor(argument.value))
            if isinstance(argument, list):
                return acl.IntArray(argument)
            return acl.DTYPE_CODES.get(argument, argument)

        return [convert(argument) for argument in self.trial.arguments]


def limits(data: TrialData) -> list[Contender]:
    threads = torch.get_num_threads()
    if data.trial.limit == "read":
        weights = data.inputs[1]
        read = partial(driver.repeat_read, weights.data_ptr(), weights.nbytes, threads)
        return [Contender("limit", f"{n} streams", partial(read, n)) for n in (1, 2, 4, 8)]
    if data.trial.limit == "peak":
        count = data.output.numel() * data.inputs[0].shape[-1]
        width = {"avx512": 64, "avx2": 32}.get(os.environ["FOOTHILL_ISA"], 16)
        chains = partial(driver.repeat_multiply_adds, count, width, 0.5, threads)
        return [Contender("limit", "multiply-adds", chains)]
    return []


def race(trial: Trial, stream: c_void_p) -> Race:
    data = TrialData(trial)

    def run(peer: Any, times: int) -> None:
        call_repeatedly(partial(peer, *data.inputs, out=data.output), times - 1)
        data.result = peer(*data.inputs, out=data.output)

    peers = [
        Contender("peer", "numpy" if "numpy" in peer.__name__ else "torch", partial(run, peer))
        for peer in trial.peers
    ]
    return Race(
        data, call_from_c("aclnn" + trial.operator, data.arguments(), stream), peers, limits(data)
    )
