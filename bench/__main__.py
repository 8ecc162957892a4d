import os
import platform
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

# What holds each library to AVX2. They read it when they load, hence a process for each run.
AVX2 = {
    "FOOTHILL_ISA": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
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
    parser.add_argument("--only", default="", metavar="REGEX", help="cases whose names match")
    parser.add_argument("--isa", type=str.lower, choices=instruction_sets(), help="default: each")
    parser.add_argument("--threads", type=int, help="default: every core")
    parser.add_argument("--rounds", type=int, default=11, help="samples of each (default: 11)")
    parser.add_argument("--output", type=Path, help="default: build/bench-results")
    options = parser.parse_args()
    if options.rounds < 2:
        parser.error("--rounds must be at least 2")
    if not options.isa:
        for name in instruction_sets():
            subprocess.run(
                [sys.executable, "-m", "bench", *sys.argv[1:], "--isa", name], check=True
            )
        return
    os.environ.update(AVX2 if options.isa == "avx2" else {"FOOTHILL_ISA": options.isa})
    from bench.run import run

    run(options, options.isa)


if __name__ == "__main__":
    main()
