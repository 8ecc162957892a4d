"""Every OpInfo that reaches the device, through the wheel beside the CPU, in search of cliffs."""

import csv
import json
import re
import signal
import statistics
import subprocess
from typing import Any

from bench.tables import table
from bench.wheel import ROOT, microseconds, output_of

LEAST_SPEED, MOST_MEMORY = 0.5, 3.0
# Little more than the wheel takes for any call and a synchronise, however small the work.
FIXED_SECONDS = 20e-6
Case = dict[str, Any]


def reached(pattern: str) -> list[str]:
    """The OpInfos that ran on Foothill, and their gradients. Random ones count as skipped there."""
    with open(ROOT / "tests/pytorch/opinfo/baseline.tsv") as baseline:
        ran = [
            (row["OpInfo"], row["direction"])
            for row in csv.DictReader(baseline, delimiter="\t")
            if int(row["passed"]) + int(row["listed"]) or int(row["skipped"]) > int(row["not ours"])
            if re.search(pattern, row["OpInfo"])
        ]
    return [
        name + " gradient" * (way == "backward") for name, way in ran if (name, "forward") in ran
    ]


def run(names: list[str], samples: int) -> list[Case]:
    """After a hang or a crash, another process goes on from the next OpInfo."""
    script = ROOT / "scripts/run-program", ROOT / "bench/sweep_on_npu.py"
    try:
        output, status = output_of("env", f"PYTHONPATH={ROOT}", *script, str(samples), *names), 0
    except subprocess.CalledProcessError as failure:
        output, status = failure.output, failure.returncode
    lines = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    cases = [line for line in lines if "name" in line]
    if status == 0:
        return cases
    begun = [line["begins"] for line in lines if "begins" in line]
    if not begun:
        raise SystemExit(f"The sweep could not start: status {status}")
    why = "over the time limit" if status == -signal.SIGALRM else f"ended with status {status}"
    rest = names[names.index(begun[-1]) + 1 :]
    return [*cases, {"name": begun[-1], "stopped": why}, *run(rest, samples)]


def speed(case: Case) -> float:
    return float(case["cpu"] / case["npu"])


def misses(case: Case) -> bool:
    return speed(case) < LEAST_SPEED or case["memory"] > MOST_MEMORY


def case_table(cases: list[Case]) -> str:
    rows = [["OpInfo", "Arguments", "npu", "cpu", "Speed", "Peak memory"]]
    for case in sorted(cases, key=speed):
        times = microseconds(case["npu"], case["cpu"])
        ratios = f"{speed(case):.2f}x", f"{case['memory']:.2f}x"
        rows.append([case["name"], case["arguments"][:70], *times, *ratios])
    return table(rows)


def unmeasured_table(names: list[str], cases: list[Case]) -> str:
    reasons = dict.fromkeys(names, "no sample was grown")
    reasons |= {case["name"]: case["error"] for case in cases if "error" in case}
    for name in {case["name"] for case in cases if "npu" in case}:
        del reasons[name]
    reasons |= {case["name"]: case["stopped"] for case in cases if "stopped" in case}
    rows = [
        [name, why]
        for name, why in reasons.items()
        if name.removesuffix(" gradient") not in reasons.keys() - {name}
    ]
    return table([["Not measured", "Why"], *rows])


def measure(pattern: str, samples: int) -> str:
    """With a pattern every case is shown, and otherwise those that miss a target."""
    names = reached(pattern)
    cases = run(names, samples)
    timed = [case for case in cases if "npu" in case]
    if not timed:
        return unmeasured_table(names, cases)
    small = [case for case in timed if misses(case) and case["npu"] < FIXED_SECONDS]
    missed = [case for case in timed if misses(case) and case not in small]
    measured, behind = ({case["name"] for case in each} for each in (timed, missed))
    summary = (
        f"{len(timed)} cases of {len(measured)} OpInfos and gradients ran at "
        f"{statistics.geometric_mean(map(speed, timed)):.2f}x in geometric mean.\n"
        f"{len(missed)} cases of {len(behind)} are under {LEAST_SPEED}x, or take over "
        f"{MOST_MEMORY:.0f}x the memory.\n"
        f"{len(small)} more miss, but take under {1e6 * FIXED_SECONDS:.0f} us: "
        f"{', '.join(sorted({case['name'] for case in small}))}.\n"
    )
    tables = case_table(timed if pattern else missed), unmeasured_table(names, cases)
    return "\n".join([*tables, summary])
