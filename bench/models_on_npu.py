"""The jobs of one full-sized random model, on one device. It runs in the wheel's environment.

Usage: models_on_npu.py MODEL DEVICE ROUNDS [JOB:DTYPE...]
For each job it prints a line with the job, the dtype, the median seconds and the peak bytes.
"""

import ctypes
import gc
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf

# In rising order of memory, so that what one job leaves behind does not count in the next.
JOBS = ["inference:bfloat16", "inference:float32", "training:bfloat16", "training:float32"]
# A job that has taken this long is not repeated again.
MOST_SECONDS = 5

HEADS = {"num_attention_heads": 9, "num_key_value_heads": 3, "tie_word_embeddings": True}
LLAMA = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 8, "vocab_size": 49152}
EXPERTS = {"num_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 192}
MIXTURE = {"hidden_size": 288, "num_hidden_layers": 4, "vocab_size": 16384, **EXPERTS}
VIT = {"hidden_size": 384, "intermediate_size": 1536, "num_attention_heads": 6}
RESNET = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
CONVNEXT = {"depths": [2, 2, 6, 2], "hidden_sizes": [48, 96, 192, 384]}
MODELS: dict[str, Callable[[], Any]] = {
    "distilgpt2": lambda: hf.GPT2LMHeadModel(hf.GPT2Config(n_layer=6)),
    "Llama": lambda: hf.LlamaForCausalLM(hf.LlamaConfig(**LLAMA, **HEADS)),
    "Qwen3-MoE": lambda: hf.Qwen3MoeForCausalLM(
        hf.Qwen3MoeConfig(**MIXTURE, **HEADS, experts_implementation="eager")
    ),
    "DistilBERT": lambda: hf.DistilBertForSequenceClassification(hf.DistilBertConfig()),
    "ViT": lambda: hf.ViTForImageClassification(hf.ViTConfig(**VIT, num_hidden_layers=6)),
    "ResNet-18": lambda: hf.ResNetForImageClassification(hf.ResNetConfig(**RESNET)),
    "ConvNeXt": lambda: hf.ConvNextForImageClassification(hf.ConvNextConfig(**CONVNEXT)),
    "MobileNetV2": lambda: hf.MobileNetV2ForImageClassification(hf.MobileNetV2Config()),
}


def prepare(name: str, job: str, dtype: torch.dtype, device: str) -> Callable[[], object]:
    torch.manual_seed(0)
    torch.set_default_dtype(dtype)
    with torch.device(device):
        model = MODELS[name]().train(job == "training")
        reads_images = model.main_input_name == "pixel_values"
        inputs = torch.randn(4, 3, 224, 224) if reads_images else torch.randint(9999, (4, 64))
        labels = inputs if model.can_generate() else torch.arange(4) % 2
    torch.set_default_dtype(torch.float32)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-5)

    def train() -> object:
        loss = model(inputs, labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        return loss.detach().cpu(), next(model.parameters()).flatten()[0].item()

    @torch.no_grad()
    def infer() -> object:
        if not model.can_generate():
            return model(inputs).logits.cpu()
        return model.generate(inputs[:1, :8], min_new_tokens=24, max_new_tokens=24).cpu()

    return train if job == "training" else infer


def median_seconds(run: Callable[[], object], rounds: int) -> float:
    """The first run is a warm-up, unless it alone uses up the time."""
    seconds: list[float] = []
    while len(seconds) <= rounds and sum(seconds[1:] or seconds) < MOST_SECONDS:
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:] or seconds)


def reset_peak_memory(device: str) -> None:
    gc.collect()
    if device == "npu":
        torch.accelerator.empty_cache()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def main() -> None:
    name, device, rounds, *jobs = sys.argv[1:]
    hf.logging.set_verbosity_error()
    for job, dtype in (each.split(":") for each in jobs or JOBS):
        seconds = median_seconds(prepare(name, job, getattr(torch, dtype), device), int(rounds))
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        print(job, dtype, seconds, 1024 * int(peak), flush=True)
        reset_peak_memory(device)


if __name__ == "__main__":
    main()
