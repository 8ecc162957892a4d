"""The command line. It starts a process for each instruction set, and one for a GPU."""

import os
import platform
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

# The variables that hold each library to AVX2. A library reads them once, when it loads.
AVX2 = {
    "FOOTHILL_ISA": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def instruction_sets() -> list[str]:
    if platform.machine() == "aarch64":
        return ["neon"]
    flags = Path("/proc/cpuinfo").read_text().split()
    found = [name for name, flag in (("avx512", "avx512bw"), ("avx2", "avx2")) if flag in flags]
    return found or ["portable"]


def main() -> None:
    parser = ArgumentParser(prog="make bench ARGS=", description="Times Foothill and its peers.")
    parser.add_argument("--only", default="", metavar="REGEX", help="cases by name or family")
    parser.add_argument("--isa", type=str.lower, choices=instruction_sets(), help="default: each")
    parser.add_argument("--backend", type=str.lower, choices=["cpu", "cuda"], help="default: each")
    parser.add_argument("--targets-only", action="store_true", help="cases that have a target")
    parser.add_argument("--threads", type=int, help="default: every core")
    parser.add_argument("--rounds", type=int, default=11, help="samples of each (default: 11)")
    parser.add_argument("--opinfos", default="", metavar="REGEX", help="of the sweep, by name")
    parser.add_argument("--samples", type=int, default=2, help="of each OpInfo (default: 2)")
    parser.add_argument("--output", type=Path, help="default: build/bench-results")
    options = parser.parse_args()
    if options.rounds < 2:
        parser.error("--rounds must be at least 2")
    if options.backend == "cuda" or options.isa:
        label = "cuda" if options.backend == "cuda" else options.isa
        os.environ["FOOTHILL_BACKEND"] = options.backend or "cpu"
        os.environ.update(AVX2 if label == "avx2" else {"FOOTHILL_ISA": options.isa or ""})
        # NumPy's threads then spin between its calls, but sleep before the next library's sample.
        os.environ["OPENBLAS_THREAD_TIMEOUT"] = "20"
        from bench.run import run

        run(options, label)
        return
    runs = [["--isa", name] for name in instruction_sets()]
    if not options.backend and Path("/dev/nvidiactl").exists():
        runs.append(["--backend", "cuda"])
    for choice in runs:
        subprocess.run([sys.executable, "-m", "bench", *sys.argv[1:], *choice], check=True)


if __name__ == "__main__":
    main()
