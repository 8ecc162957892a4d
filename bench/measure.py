"""Checking and timing one case."""

import re
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import torch

from bench.cases import Case
from bench.operands import Operands
from bench.runners import Run, Runner

SAMPLE_SECONDS = 0.002
# A baseline or limit this much slower than the best of its kind keeps its first sample only.
CUTOFF = 2.0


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
    peers: list[Timing]  # the baselines, fastest first, as the limits are
    limits: list[Timing]
    unusable: list[str]  # why each other baseline was left out
    extra_memory: int

    @property
    def speedup(self) -> float:
        return self.peers[0].seconds / self.foothill.seconds

    @property
    def of_limit(self) -> float | None:
        return self.limits[0].seconds / self.foothill.seconds if self.limits else None


class Stopwatch:
    """Samples one runner. A sample is as many calls as take about SAMPLE_SECONDS."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.calls = 1
        while (seconds := self._time()) * self.calls < SAMPLE_SECONDS / 2:
            self.calls = max(2 * self.calls, int(SAMPLE_SECONDS / seconds))
        # The lower of two times, so that one disturbance does not rule a runner out.
        self.estimate = min(seconds, self._time()) if seconds < 0.1 else seconds
        self.samples: list[float] = []

    def _time(self) -> float:
        start = time.perf_counter()
        self.runner.run(self.calls)
        return (time.perf_counter() - start) / self.calls

    def sample(self) -> None:
        if self.runner.name == "numpy":  # OpenBLAS needs the cores on which OpenMP still spins
            time.sleep(0.015)
        if self.estimate < 0.02:  # a warm-up fills the caches and wakes the threads
            self.runner.run(max(1, self.calls // 4))
        self.samples.append(self._time())

    def timing(self) -> Timing:
        if not self.samples:
            return Timing(self.runner.name, self.estimate, 0, 1)
        low, median, high = statistics.quantiles(self.samples, method="inclusive")
        return Timing(self.runner.name, median, (high - low) / median, len(self.samples))


def resident_bytes(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


def check_foothill(name: str, foothill: Runner, data: Operands) -> int:
    """Returns how far the call raised the process's resident memory."""
    if data.storage.is_cuda:
        torch.cuda.synchronize()
    else:
        Path("/proc/self/clear_refs").write_text("5")  # resets VmHWM, the peak
    before = resident_bytes("VmRSS")
    foothill.run(1)
    extra = 0 if data.storage.is_cuda else resident_bytes("VmHWM") - before
    if not data.is_right():
        raise SystemExit(f"Foothill's result is wrong in {name}")
    return max(0, extra)


def why_unusable(baseline: Runner, data: Operands) -> str:
    data.reset()
    try:
        returned = baseline.run(1)
    except (RuntimeError, IndexError, TypeError):
        return f"{baseline.name} refuses the case"
    return "" if data.is_right(returned) else f"{baseline.name} gives another result"


def measure(case: Case, run: Run, rounds: int) -> Result:
    extra_memory = check_foothill(case.name, run.foothill, run.data)
    checked = [(baseline, why_unusable(baseline, run.data)) for baseline in run.baselines]
    groups = [[run.foothill], [baseline for baseline, why in checked if not why], run.limits]
    watches = [[Stopwatch(runner) for runner in group] for group in groups]

    running = [
        watch
        for group in watches
        for watch in group
        if watch.estimate < CUTOFF * min(other.estimate for other in group)
    ]
    for turn in range(rounds):
        for watch in running[:: 1 if turn % 2 else -1]:
            watch.sample()

    (foothill,), baselines, limits = (
        sorted((watch.timing() for watch in group), key=lambda timing: timing.seconds)
        for group in watches
    )
    unusable = [why for _, why in checked if why]
    label = case.name, case.series, case.target, case.size
    return Result(*label, foothill, baselines, limits, unusable, extra_memory)
