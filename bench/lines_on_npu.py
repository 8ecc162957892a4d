"""The same Python lines on npu and on cpu, in the wheel's environment. Prints seconds as JSON."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator

import torch

MIB = 1 << 20
SAMPLE_SECONDS = 0.02

Line = Callable[..., torch.Tensor]
LINES: dict[str, Line] = {
    "x.fill_(1.5)": lambda x: x.fill_(1.5),
    "x.frac_()": lambda x: x.frac_(),
    "x.frac()": lambda x: x.frac(),
    "x.t().frac()": lambda x: x.t().frac(),
    "x.put_(i, v)": lambda x, i, v: x.put_(i, v),
    "x.put_(i, v, True)": lambda x, i, v: x.put_(i, v, True),
}


def arguments_of(line: str, count: int, dtype: torch.dtype) -> list[torch.Tensor]:
    x = (100 * torch.randn(count)).to(dtype)
    if "put_" not in line:
        return [x.view(-1, 1024) if "t()" in line else x]
    # Distinct indices, so that the CPU's threads cannot race.
    index = torch.randperm(count)[: max(4, count // 16)].clone()
    return [x, index, torch.randn(len(index)).to(dtype)]


def large_cases() -> Iterator[tuple[str, torch.dtype, int]]:
    for line in LINES:
        for dtype in (torch.float32, torch.float16):
            for mebibytes in (4, 16, 64, 256):
                yield line, dtype, mebibytes


def seconds_of(
    line: Line, arguments: list[torch.Tensor], calls: int, waits_for_each: bool
) -> float:
    wait: Callable[[], None] = (
        (lambda: None) if arguments[0].is_cpu else torch.accelerator.synchronize
    )
    start = time.perf_counter()
    for _ in range(calls):
        line(*arguments)
        if waits_for_each:
            wait()
    wait()
    return (time.perf_counter() - start) / calls


def time_both(
    text: str, on_cpu: list[torch.Tensor], rounds: int, waits_for_each: bool
) -> list[float]:
    line, sides = LINES[text], [[each.to("npu") for each in on_cpu], on_cpu]
    if not torch.equal(line(*sides[0]).cpu(), line(*sides[1])):
        raise SystemExit(f"Foothill's result is wrong in {text}")
    calls = [1 + int(SAMPLE_SECONDS / seconds_of(line, side, 3, waits_for_each)) for side in sides]
    samples: list[list[float]] = [[], []]
    for _ in range(rounds):
        for side, count, kept in zip(sides, calls, samples, strict=True):
            seconds_of(line, side, 1 + count // 4, waits_for_each)  # a warm-up
            kept.append(seconds_of(line, side, count, waits_for_each))
    return [statistics.median(each) for each in samples]


def main() -> None:
    rounds = int(sys.argv[1])
    torch.manual_seed(0)
    large = {
        f"{line}, {mebibytes} MiB of {str(dtype).removeprefix('torch.')}": time_both(
            line, arguments_of(line, mebibytes * MIB // dtype.itemsize, dtype), rounds, True
        )
        for line, dtype, mebibytes in large_cases()
    }
    small = {
        line: time_both(line, arguments_of(line, 4, torch.float32), rounds, False)
        for line in ("x.fill_(1.5)", "x.frac_()", "x.put_(i, v)")
    }
    print(json.dumps({"large": large, "small": small}))


if __name__ == "__main__":
    main()
