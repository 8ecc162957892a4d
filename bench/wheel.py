"""Fill, frac and put through the torch-npu wheel, beside PyTorch's own on the CPU."""

import json
import os
import statistics
import subprocess
from pathlib import Path

import acl
from bench.tables import table

ROOT = Path(__file__).parents[1]
TARGET = 1.2


def output_of(*command: Path | str) -> str:
    """scripts/run-program sources set_env.sh, so a script runs with the installed defaults."""
    settings = {**os.environ, "FOOTHILL_TOOLKIT": str(acl.TOOLKIT), "PYTHONSAFEPATH": "1"}
    return subprocess.check_output(command, env=settings, text=True)


def microseconds(*seconds: float) -> list[str]:
    return [f"{1e6 * each:.{2 if each < 1e-4 else 0}f} us" for each in seconds]


def measure(rounds: int) -> str:
    script = ROOT / "bench/lines_on_npu.py"
    times = json.loads(output_of(ROOT / "scripts/run-program", script, str(rounds)))
    large = [["Line, with a synchronise", "npu", "cpu", "Speed"]]
    for name, (npu, cpu) in times["large"].items():
        large.append([name, *microseconds(npu, cpu), f"{cpu / npu:.2f}x"])
    # In-place lines have a mean of their own, because the others flatter the wheel: its
    # allocator caches memory, where the CPU takes page faults on each large new tensor.
    for title, word in (
        ("Geometric mean", ""),
        ("The same, of the lines that work in place", "_("),
    ):
        speeds = [cpu / npu for name, (npu, cpu) in times["large"].items() if word in name]
        mean = statistics.geometric_mean(speeds)
        verdict = f"{mean:.2f}x (target {TARGET}x, {'met' if mean >= TARGET else 'missed'})"
        large.append([title, "", "", verdict])

    runs = [output_of(acl.TOOLKIT.parent / "bench_wheel_calls").split() for _ in range(rounds)]
    own_parts = [statistics.median(map(float, each)) for each in zip(*runs, strict=True)]
    small = [["Line on 4 elements", "npu", "Foothill's calls", "The rest", "cpu"]]
    for (name, (npu, cpu)), own in zip(times["small"].items(), own_parts, strict=True):
        small.append([name, *microseconds(npu, own, npu - own, cpu)])
    return table(large) + "\n" + table(small)
