"""One run of the benchmark, in a process whose instruction set is chosen already."""

import json
import os
import platform
import re
import sys
from argparse import Namespace
from ctypes import byref, c_void_p
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

import acl
from bench import checker, gpu, report
from bench.cases import MIB, all_cases
from bench.measure import measure, race_on_cpu


def last_level_cache() -> int:
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max((int(size.read_text().strip("K\n")) * 1024 for size in sizes), default=16 * MIB)


def describe_machine(threads: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {last_level_cache() // MIB} MiB cache, "
        f"{threads} threads; PyTorch {torch.__version__} "
        f"({torch.backends.cpu.get_cpu_capability()}), NumPy {np.__version__}"
    )


def run(options: Namespace, label: str) -> None:
    on_gpu = label == "cuda"
    cases = [
        case
        for case in (gpu.cases() if on_gpu else all_cases(last_level_cache()))
        if re.search(options.only, case.name) and (case.target or not options.targets_only)
    ]
    if not cases:
        raise SystemExit(f"No case matches {options.only!r}")
    threads = options.threads or len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    title = f"{label}: {gpu.describe() if on_gpu else describe_machine(threads)}"
    print(title, file=sys.stderr)

    results, stream = [], c_void_p()
    with acl.started({"FOOTHILL_THREADS": str(threads)}):
        acl.check(acl.lib.aclrtCreateStream(byref(stream)))
        for number, case in enumerate(cases, start=1):
            race = gpu.race(case, stream) if on_gpu else race_on_cpu(case, stream, threads)
            results.append(measure(case, race, options.rounds))
            print(
                f"[{number}/{len(cases)}]", "  ".join(report.case_row(results[-1])), file=sys.stderr
            )

    text = f"{title}\n\n{report.case_table(results)}\n{report.summary(results, on_gpu)}"
    if not on_gpu and re.search(options.only, "checker"):
        text += "\n" + checker.measure(options.rounds)
    print("\n" + text)
    stem = (options.output or acl.TOOLKIT.parent / "bench-results") / label
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(".md").write_text(text)
    record = {"machine": title, "results": [asdict(result) for result in results]}
    stem.with_suffix(".json").write_text(json.dumps(record, indent=1))
    if find_spec("matplotlib"):
        from bench import plots

        plots.draw(results, title, stem.with_suffix(".png"))
    print(f"Wrote {stem}.*", file=sys.stderr)
