"""transformers' models through the torch-npu wheel, beside the same script on the CPU."""

import statistics

from bench.tables import table
from bench.wheel import ROOT, output_of

TARGET = 1.3
JOBS = {
    "distilgpt2": "generation",
    "Llama": "generation",
    "DistilBERT": "classification",
    "ResNet-18": "classification",
}


def measure(rounds: int) -> str:
    command = ROOT / "scripts/run-program", ROOT / "bench/models_on_npu.py"
    rows, speeds = [["Model", "Job", "npu", "cpu", "Speed", "Peak memory"]], []
    for name, inference in JOBS.items():
        for job in (inference, "training"):
            (npu, own), (cpu, other) = (
                map(float, output_of(*command, name, job, device, str(min(rounds, 5))).split()[-2:])
                for device in ("npu", "cpu")
            )
            speeds.append(cpu / npu)
            times = [f"{1e3 * each:.0f} ms" for each in (npu, cpu)]
            rows.append([name, job, *times, f"{cpu / npu:.2f}x", f"{own / other:.2f}x"])
    mean = statistics.geometric_mean(speeds)
    verdict = f"{mean:.2f}x (target {TARGET}x, {'met' if mean >= TARGET else 'missed'})"
    return table([*rows, ["Geometric mean", "", "", "", verdict, ""]])
