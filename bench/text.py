"""Tokens per second of the GPT-2 example, beside PyTorch's."""

import statistics
import time

import torch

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
    return compare(model, rounds, "cpu", 1.5)


def measure_on_gpu(rounds: int, device: str = "cuda") -> str:
    """With random weights of distilgpt2's sizes, since such a machine may have no network."""
    width, layers = 768, 6
    parts = [
        (width,),
        (width, 3 * width),
        (width, width),
        (width,),
        (width, 4 * width),
        (4 * width, width),
    ]
    shapes = {
        f"h.{i}.{name}": shape
        for i in range(layers)
        for name, shape in zip(gpt2.LAYER, parts, strict=True)
    }
    shapes |= {"ln_f": (width,), "wte": (50257, width), "wpe": (1024, width)}
    torch.manual_seed(0)
    weights = {
        f"{name}.weight": torch.randn(shape) * (0.05 if shape[1:] else 1)
        for name, shape in shapes.items()
    }
    weights |= {f"{name}.bias": torch.zeros(shape[-1]) for name, shape in shapes.items()}
    config = {"n_head": 12, "n_layer": layers, "layer_norm_epsilon": 1e-5}
    return compare(gpt2.Model(config, weights), rounds, device, 1.0)


def compare(model: gpt2.Model, rounds: int, device: str, goal: float) -> str:
    moved = gpt2.Model(model.config, {name: x.to(device) for name, x in model.weights.items()})
    baselines = {"weights as stored": Gpt2(moved), "weights transposed": Gpt2(moved, True)}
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
        f"{goal}x, {'met' if speed >= goal else 'missed'}",
    ]
    return table(
        [
            ["Tokens per second", "Foothill", "PyTorch", "Speed", "Target"],
            [f"distilgpt2, {TOKENS} after {len(PROMPT)}", *figures],
        ]
    )
