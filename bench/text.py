"""Tokens per second of the GPT-2 example, beside PyTorch's."""

import statistics
import time

import gpt2
from bench.tables import table
from gpt2_in_pytorch import Gpt2

PROMPT = [464, 1266, 835, 284, 2193, 257, 3303, 318]
TOKENS = 100


def measure(rounds: int) -> str:
    try:
        model = gpt2.load(gpt2.find_folder(gpt2.DEFAULT_MODEL))
    except SystemExit as problem:
        return f"GPT-2 was not timed. {problem}\n"
    baselines = {"weights as stored": Gpt2(model), "weights transposed": Gpt2(model, True)}
    rates: dict[str, list[float]] = {name: [] for name in ["Foothill", *baselines]}
    for _ in range(min(rounds, 5)):
        *tokens, seconds = gpt2.run(model, PROMPT, TOKENS)
        rates["Foothill"].append(TOKENS / float(seconds))
        for name, baseline in baselines.items():
            start = time.perf_counter()
            expected = baseline.generate(PROMPT, TOKENS)
            rates[name].append(TOKENS / (time.perf_counter() - start))
            if list(map(int, tokens)) != expected:
                raise SystemExit("Foothill's tokens are not PyTorch's")
    medians = {name: statistics.median(each) for name, each in rates.items()}
    foothill, best = medians["Foothill"], max(baselines, key=medians.__getitem__)
    speed = foothill / medians[best]
    figures = [
        f"{foothill:.1f}",
        f"{medians[best]:.1f} ({best})",
        f"{speed:.2f}x",
        f"1.5x, {'met' if speed >= 1.5 else 'missed'}",
    ]
    return table(
        [
            ["Tokens per second", "Foothill", "PyTorch", "Speed", "Target"],
            [f"distilgpt2, {TOKENS} after {len(PROMPT)}", *figures],
        ]
    )
