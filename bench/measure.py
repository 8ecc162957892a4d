"""Checking and timing one case."""

import re
import statistics
import time
from ctypes import c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch

from bench import contenders
from bench.cases import Case
from bench.contenders import Contender
from bench.operands import Operands

SAMPLE_SECONDS = 0.002
# A peer or limit this much slower than the best of its kind keeps its first sample only.
HOPELESS = 2.0


class Data(Protocol):
    storage: torch.Tensor

    def reset(self) -> None: ...
    def is_right(self) -> bool: ...


@dataclass
class Timing:
    name: str
    seconds: float  # the median
    spread: float  # the interquartile range over the median
    samples: int


@dataclass
class Result:
    name: str
    series: str
    target: str
    size: int
    foothill: Timing
    peers: list[Timing]  # fastest first, as the limits are
    limits: list[Timing]
    unusable: list[str]
    extra_memory: int

    @property
    def speedup(self) -> float:
        return self.peers[0].seconds / self.foothill.seconds

    @property
    def of_limit(self) -> float | None:
        return self.limits[0].seconds / self.foothill.seconds if self.limits else None


class Stopwatch:
    def __init__(self, contender: Contender) -> None:
        self.contender = contender
        self.calls = 1
        while (seconds := self._time()) * self.calls < SAMPLE_SECONDS / 2:
            self.calls = max(2 * self.calls, int(SAMPLE_SECONDS / seconds))
        # The lower of two, so that one disturbance does not rule a contender out.
        self.estimate = min(seconds, self._time()) if seconds < 0.1 else seconds
        self.samples: list[float] = []

    def _time(self) -> float:
        start = time.perf_counter()
        self.contender.run(self.calls)
        return (time.perf_counter() - start) / self.calls

    def sample(self) -> None:
        if self.contender.name == "numpy":  # its products wait for cores while OpenMP spins
            time.sleep(0.015)
        if self.estimate < 0.02:  # gives it the caches and wakes its threads
            self.contender.run(max(1, self.calls // 4))
        self.samples.append(self._time())

    def timing(self) -> Timing:
        if not self.samples:
            return Timing(self.contender.name, self.estimate, 0, 1)
        low, median, high = statistics.quantiles(self.samples, method="inclusive")
        return Timing(self.contender.name, median, (high - low) / median, len(self.samples))


def resident_bytes(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


def check_foothill(name: str, ours: Contender, data: Data) -> int:
    """Returns how far the call raised the process's resident memory."""
    if data.storage.is_cuda:
        torch.cuda.synchronize()
    else:
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_bytes("VmRSS")
    ours.run(1)
    extra = 0 if data.storage.is_cuda else resident_bytes("VmHWM") - before
    if not data.is_right():
        raise SystemExit(f"Foothill's result is wrong in {name}")
    return max(0, extra)


def objection(peer: Contender, data: Data) -> str:
    data.reset()
    try:
        peer.run(1)
    except (RuntimeError, IndexError, TypeError):
        return f"{peer.name} refuses the case"
    return "" if data.is_right() else f"{peer.name} gives another result"


@dataclass
class Race:
    data: Data
    ours: Contender
    peers: list[Contender]
    limits: list[Contender]


def race_on_cpu(case: Case, stream: c_void_p, threads: int) -> Race:
    data = Operands(case)
    ours = contenders.foothill(data, stream)
    return Race(data, ours, contenders.peers(data), contenders.limits(data, threads))


def measure(name: str, series: str, target: str, size: int, race: Race, rounds: int) -> Result:
    extra_memory = check_foothill(name, race.ours, race.data)
    peers = [(peer, objection(peer, race.data)) for peer in race.peers]
    groups = [[race.ours], [peer for peer, why in peers if not why], race.limits]
    watches = [[Stopwatch(contender) for contender in group] for group in groups]

    running = [
        watch
        for group in watches
        for watch in group
        if watch.estimate < HOPELESS * min(other.estimate for other in group)
    ]
    for turn in range(rounds):
        for watch in running[:: 1 if turn % 2 else -1]:
            watch.sample()

    (own,), peer_timings, limit_timings = (
        sorted((watch.timing() for watch in group), key=lambda timing: timing.seconds)
        for group in watches
    )
    unusable = [why for _, why in peers if why]
    return Result(
        name,
        series,
        target,
        size,
        own,
        peer_timings,
        limit_timings,
        unusable,
        extra_memory,
    )
