"""One run of the benchmark, in a process whose instruction set is chosen already."""

import json
import os
import platform
import re
import subprocess
import sys
from argparse import Namespace
from ctypes import byref, c_void_p
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

import acl
from bench import checker, elementwise, gpu, layers, models, report, structured, text, trials, wheel
from bench.cases import MIB, Case, all_cases
from bench.families import Trial
from bench.measure import Result, measure, race_on_cpu


def last_level_cache() -> int:
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max((int(size.read_text().strip("K\n")) * 1024 for size in sizes), default=16 * MIB)


def describe_sleef() -> str:
    info = subprocess.check_output([acl.TOOLKIT / "bin/foothill", "info"], text=True)
    return next(line for line in info.splitlines() if line.startswith("SLEEF")).replace(":", "")


def describe_machine(threads: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {last_level_cache() // MIB} MiB cache, "
        f"{threads} threads; PyTorch {torch.__version__} "
        f"({torch.backends.cpu.get_cpu_capability()}), NumPy {np.__version__}"
    )


def time_case(
    case: Case | Trial, on_gpu: bool, stream: c_void_p, threads: int, rounds: int
) -> Result:
    if isinstance(case, Trial):
        return measure(case.name, "", case.target, 0, trials.race(case, stream), rounds)
    race = gpu.race(case, stream) if on_gpu else race_on_cpu(case, stream, threads)
    return measure(case.name, case.series, case.target, case.size, race, rounds)


def run(options: Namespace, label: str) -> None:
    on_gpu = label == "cuda"
    everything: list[Case | Trial] = (
        [*gpu.cases()]
        if on_gpu
        else [
            *all_cases(last_level_cache()),
            *elementwise.trials(),
            *structured.trials(),
            *layers.trials(),
        ]
    )
    cases = [
        case
        for case in everything
        if (re.search(options.only, case.name) or re.fullmatch(options.only, case.target))
        and (case.target or not options.targets_only)
    ]
    wholes = {
        "checker": checker.measure,
        "gpt2": text.measure,
        "wheel": wheel.measure,
        "models": models.measure,
    }
    programs = [
        each for name, each in wholes.items() if not on_gpu and re.search(options.only, name)
    ]
    if not cases and not programs:
        raise SystemExit(f"No case matches {options.only!r}")
    threads = options.threads or len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    machine = f"{label}: {gpu.describe() if on_gpu else describe_machine(threads)}"
    title = machine if on_gpu else f"{machine}; {describe_sleef()}"
    print(title, file=sys.stderr)

    results, stream = [], c_void_p()
    with acl.started({"FOOTHILL_THREADS": str(threads)}):
        acl.check(acl.lib.aclrtCreateStream(byref(stream)))
        for number, case in enumerate(cases, start=1):
            results.append(time_case(case, on_gpu, stream, threads, options.rounds))
            print(
                f"[{number}/{len(cases)}]", "  ".join(report.case_row(results[-1])), file=sys.stderr
            )

    heart = [result for result in results if result.series]
    others = [result for result in results if not result.series]
    parts = [title + "\n"]
    if heart:
        parts += [report.case_table(heart), report.summary(heart, on_gpu)]
    if others:
        parts += [report.case_table(others), report.family_table(others)]
    parts += [program(options.rounds) for program in programs]
    tables = "\n".join(parts)
    print("\n" + tables)
    stem = (options.output or acl.TOOLKIT.parent / "bench-results") / label
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(".md").write_text(tables)
    record = {"machine": title, "results": [asdict(result) for result in results]}
    stem.with_suffix(".json").write_text(json.dumps(record, indent=1))
    if heart and find_spec("matplotlib"):
        from bench import plots

        plots.draw(heart, machine, stem.with_suffix(".png"))
    print(f"Wrote {stem}.*", file=sys.stderr)
