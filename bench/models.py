"""transformers' models through the torch-npu wheel, beside the same script on the CPU."""

import statistics

from bench.tables import table, verdict
from bench.wheel import ROOT, output_of

TARGET, LEAST, MOST_MEMORY = 1.5, 1.0, 1.2
MODELS = [
    *("distilgpt2", "Llama", "Qwen3-MoE", "DistilBERT"),
    *("ViT", "ResNet-18", "ConvNeXt", "MobileNetV2"),
]


def jobs_of(model: str, device: str, rounds: int) -> list[list[str]]:
    command = ROOT / "scripts/run-program", ROOT / "bench/models_on_npu.py"
    lines = output_of(*command, model, device, str(min(rounds, 5))).splitlines()
    return [line.split() for line in lines]


def measure(rounds: int) -> str:
    rows = [["Model", "Job", "Dtype", "npu", "cpu", "Speed", "Peak memory"]]
    speeds, memories = [], []
    for model in MODELS:
        both = [jobs_of(model, device, rounds) for device in ("npu", "cpu")]
        for (job, dtype, npu, own), (*_, cpu, other) in zip(*both, strict=True):
            speeds.append(float(cpu) / float(npu))
            memories.append(int(own) / int(other))
            times = [f"{1e3 * float(each):.0f} ms" for each in (npu, cpu)]
            rows.append([model, job, dtype, *times, f"{speeds[-1]:.2f}x", f"{memories[-1]:.2f}x"])
    mean, least, most = statistics.geometric_mean(speeds), min(speeds), max(memories)
    rows.append(["Geometric mean", *[""] * 4, verdict(mean, TARGET, mean >= TARGET), ""])
    worst = verdict(least, LEAST, least >= LEAST), verdict(most, MOST_MEMORY, most <= MOST_MEMORY)
    return table([*rows, ["Worst", *[""] * 4, *worst]])
