"""What the checker costs, from runs of one program with it off and on by turns."""

import os
import statistics
import subprocess

import acl
from bench.cases import MIB
from bench.tables import table
from bench.wheel import ROOT, output_of


def figures(mode: str, is_checked: bool) -> dict[str, float]:
    settings = {**os.environ, "FOOTHILL_CHECK": str(is_checked)}
    command = [str(acl.TOOLKIT.parent / "bench_checked"), mode]
    done = subprocess.run(command, env=settings, check=True, capture_output=True, text=True)
    return {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}


def seconds_of_training(is_checked: bool, rounds: int) -> float:
    command = ROOT / "scripts/run-program", ROOT / "bench/models_on_npu.py"
    checker = [str(acl.TOOLKIT / "bin/foothill"), "check"] * is_checked
    job = "DistilBERT", "npu", str(min(rounds, 3)), "training:float32"
    output = output_of(*checker, *command, *job)
    return float(output.split()[-2])


def measure(rounds: int) -> str:
    runs = [(figures("time", False), figures("time", True)) for _ in range(min(rounds, 5))]
    rows = [["Case", "Off", "On", "Target", "Verdict"]]
    for name, title in (
        ("small", "Frac of 4 elements, with its descriptor and a synchronise"),
        ("few", "The same, among 100 live allocations"),
        ("many", "The same, among 100,000"),
        ("large", "Frac of 16 MiB"),
        ("stepped", "The same, every second element"),
    ):
        off, on = (1e6 * statistics.median(run[side][name] for run in runs) for side in (0, 1))
        target, is_met = (
            ("2x", on <= 2 * off) if name in ("large", "stepped") else ("5 us more", on - off <= 5)
        )
        rows.append([title, f"{off:.4g} us", f"{on:.4g} us", target, "met" if is_met else "missed"])
    off, on = (seconds_of_training(each, rounds) for each in (False, True))
    verdict = "met" if on <= 2 * off else "missed"
    rows.append(["A training step of DistilBERT", f"{off:.3g} s", f"{on:.3g} s", "2x", verdict])
    growth = [
        (run["late"] - run["early"]) / MIB
        for run in (figures("memory", on) for on in (False, True))
    ]
    title = "Memory gained from launch 100,000 to 1,000,000, on distinct views with no wait"
    rows.append(
        [
            title,
            *(f"{mib:.1f} MiB" for mib in growth),
            "under 1 MiB",
            "met" if growth[1] < 1 else "missed",
        ]
    )
    return table(rows)
