"""The fused operators of training through the torch-npu wheel, beside plain PyTorch on the CPU."""

import json
import statistics

from bench.tables import table, verdict
from bench.wheel import ROOT, microseconds, output_of

LEAST = 1.0


def measure(rounds: int) -> str:
    script = ROOT / "bench/fused_on_npu.py"
    found = json.loads(output_of(ROOT / "scripts/run-program", script, str(rounds)))
    speeds = {name: cpu / npu for name, (npu, cpu) in found["times"].items()}
    rows = [["Operator", "npu", "Plain lines on cpu", "Speed"]]
    for name, speed in speeds.items():
        times = microseconds(*found["times"][name])
        rows.append([name, *times, verdict(speed, LEAST, speed >= LEAST)])
    rows.append(["Geometric mean", "", "", f"{statistics.geometric_mean(speeds.values()):.2f}x"])
    padding = [["1,024 tokens, and then 63 sequences of one token more", "Time", "Memory"]]
    for name, ratios in found["padding"].items():
        padding.append([name, *(f"{each:.2f}x" for each in ratios)])
    return table(rows) + "\n" + table(padding)
