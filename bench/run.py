"""The whole benchmark for one instruction set or GPU, which __main__.py has chosen."""

import json
import os
import platform
import re
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from ctypes import byref, c_void_p
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

import acl
from bench import (
    checker,
    elementwise,
    fill_frac_put,
    fused,
    gpu,
    layers,
    models,
    report,
    runners,
    structured,
    sweep,
    text,
    vision,
    wheel,
)
from bench.cases import MIB, Case
from bench.measure import measure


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


def cpu_cases() -> list[Case]:
    families = [*elementwise.cases(), *structured.cases(), *layers.cases(), *vision.cases()]
    return [*fill_frac_put.cases(last_level_cache()), *families]


def run(options: Namespace, label: str) -> None:
    on_gpu = label == "cuda"
    prepare = gpu.prepare if on_gpu else runners.prepare
    cases = [
        case
        for case in (gpu.cases() if on_gpu else cpu_cases())
        if (re.search(options.only, case.name) or re.fullmatch(options.only, case.target))
        and (case.target or not options.targets_only)
    ]
    whole_programs: dict[str, Callable[[int], str]] = {
        "checker": checker.measure,
        "gpt2": text.measure,
        "wheel": wheel.measure,
        "fused": fused.measure,
        "models": models.measure,
        "sweep": lambda _: sweep.measure(options.opinfos, options.samples),
    }
    if on_gpu:
        whole_programs = {"gpt2": text.measure_on_gpu, "models": gpu.measure_models}
    programs = [each for name, each in whole_programs.items() if re.search(options.only, name)]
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
            results.append(measure(case, prepare(case, stream), options.rounds))
            print(
                f"[{number}/{len(cases)}]", "  ".join(report.case_row(results[-1])), file=sys.stderr
            )

    in_series = [result for result in results if result.series]
    others = [result for result in results if not result.series]
    parts = [title + "\n"]
    if in_series:
        parts += [report.case_table(in_series), report.summary(in_series, on_gpu)]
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
    if in_series and find_spec("matplotlib"):
        from bench import plots

        plots.draw(in_series, machine, stem.with_suffix(".png"))
    print(f"Wrote {stem}.*", file=sys.stderr)
