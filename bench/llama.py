"""llama.cpp on Foothill, beside its own CPU back end from the same build."""

import json
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from llama_cpp._logger import set_verbose
from numpy.typing import NDArray

import llama_models
from bench.tables import table

SCRIPT = Path(__file__).with_name("in_llama.py")
SIDES = [(side, attention) for side in ("device", "cpu") for attention in ("fused", "plain")]
PROMPT_TARGETS, GENERATION_TARGETS = {"F16": 1.0}, {"F16": 1.0, "Q8_0": 1.0, "Q4_0": 0.8}
MOST_MEMORY, MOST_PERPLEXITY_CHANGE = 1.2, 0.01


def command(*arguments: object) -> list[str]:
    return [sys.executable, str(SCRIPT), *map(str, arguments)]


def time_sides(model: str, format: str, threads: int, rounds: int) -> list[list[float]]:
    """The median figures of each back end. They take turns, and the first round is a warm-up."""
    samples: list[list[list[float]]] = [[] for _ in SIDES]
    with ExitStack() as stack:
        runs = [
            stack.enter_context(
                subprocess.Popen(
                    command(model, format, *side, threads),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    bufsize=0,
                )
            )
            for side in SIDES
        ]
        for _ in range(1 + rounds):
            for run, own in zip(runs, samples, strict=True):
                assert run.stdin and run.stdout
                time.sleep(0.1)  # until the other back end's threads have stopped spinning
                run.stdin.write(b"\n")
                own.append(json.loads(run.stdout.readline()))
    return [[statistics.median(each) for each in zip(*own[1:], strict=True)] for own in samples]


def verdict(ratio: float, target: float | None, is_limit: bool = False) -> str:
    if target is None:
        return f"{ratio:.2f}x"
    is_met = ratio <= target if is_limit else ratio >= target
    return f"{ratio:.2f}x ({target}x, {'met' if is_met else 'missed'})"


def speed_row(model: str, format: str, threads: int, rounds: int) -> list[str]:
    """Each back end has the better of its fused and its plain attention."""
    medians = time_sides(model, format, threads, rounds)
    row = [model.rpartition("/")[2], format]
    for figure, targets in enumerate([PROMPT_TARGETS, GENERATION_TARGETS]):
        ours, theirs = (max(each[figure] for each in pair) for pair in (medians[:2], medians[2:]))
        row += [f"{ours:.1f} / {theirs:.1f}", verdict(ours / theirs, targets.get(format))]
    ours, theirs = medians[0][2], medians[2][2]
    return [
        *row,
        f"{ours / 2**20:.0f} / {theirs / 2**20:.0f}",
        verdict(ours / theirs, MOST_MEMORY, True),
    ]


def find_logits(format: str, side: str, threads: int) -> tuple[NDArray[np.float32], float]:
    """Returns the logits and their perplexity."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "logits.npz"
        subprocess.run(
            command(llama_models.SMALL, format, side, "fused", threads, path), check=True
        )
        with np.load(path) as saved:
            logits, tokens = saved["logits"], saved["tokens"]
    logits -= logits.mean(2, keepdims=True)
    chosen = np.take_along_axis(logits[:, :-1], tokens[:, 1:, None], 2)[..., 0]
    losses = np.log(np.exp(logits).sum(2, np.float64))[:, :-1] - chosen
    return logits, float(np.exp(losses.mean()))


def accuracy_table(threads: int) -> str:
    rows = [
        ["Format", "Perplexity, device / CPU", "Change", "Logits: device to CPU", "CPU to its F16"]
    ]
    exact, _ = find_logits("F16", "cpu", threads)
    for format in llama_models.FORMATS:
        (ours, own), (theirs, other) = (
            find_logits(format, side, threads) for side in ("device", "cpu")
        )
        change = own / other - 1
        is_met = abs(change) <= MOST_PERPLEXITY_CHANGE
        distances = [
            np.linalg.norm(each - theirs) / np.linalg.norm(theirs) for each in (ours, exact)
        ]
        rows.append(
            [
                format,
                f"{own:.3f} / {other:.3f}",
                f"{change:+.2%} ({'met' if is_met else 'missed'})",
                *(f"{each:.2%}" for each in distances),
            ]
        )
    return table(rows)


def main() -> None:
    parser = ArgumentParser(prog="make bench-llama ARGS=", description=__doc__)
    parser.add_argument("--small-only", action="store_true", help="leave out the large model")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3, help="samples of each (default: 3)")
    options = parser.parse_args()
    os.environ["FOOTHILL_THREADS"] = str(options.threads)
    set_verbose(False)
    rows = [
        [
            "Model",
            "Format",
            "Prompt, tokens/s",
            "Speed",
            "Generation, tokens/s",
            "Speed",
            "Peak MiB",
            "Memory",
        ]
    ]
    for model in [llama_models.SMALL, llama_models.RANDOM][: 1 if options.small_only else 2]:
        for format in llama_models.FORMATS:
            llama_models.find(model, format)
            rows.append(speed_row(model, format, options.threads, options.rounds))
            print("  ".join(rows[-1]), file=sys.stderr)
    print(f"\nllama.cpp on Foothill / on its CPU back end, with {options.threads} threads\n")
    print(table(rows), accuracy_table(options.threads), sep="\n")


if __name__ == "__main__":
    main()
