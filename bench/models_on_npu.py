"""One job of a full-sized random model, on one device. It runs in the wheel's environment.

Usage: models_on_npu.py MODEL JOB DEVICE ROUNDS. It prints the median seconds and the peak bytes.
"""

import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf

LLAMA = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 8, "vocab_size": 49152}
RESNET = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
MODELS: dict[str, Callable[[], Any]] = {
    "distilgpt2": lambda: hf.GPT2LMHeadModel(hf.GPT2Config(n_layer=6)),
    "Llama": lambda: hf.LlamaForCausalLM(
        hf.LlamaConfig(
            **LLAMA, num_attention_heads=9, num_key_value_heads=3, tie_word_embeddings=True
        )
    ),
    "DistilBERT": lambda: hf.DistilBertForSequenceClassification(hf.DistilBertConfig()),
    "ResNet-18": lambda: hf.ResNetForImageClassification(hf.ResNetConfig(**RESNET)),
}


def prepare(name: str, job: str, device: str) -> Callable[[], object]:
    with torch.device(device):
        model = MODELS[name]().train(job == "training")
        inputs = (
            torch.randn(4, 3, 224, 224) if name == "ResNet-18" else torch.randint(9999, (4, 64))
        )
        labels = inputs if model.can_generate() else torch.arange(4) % 2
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
        if job == "classification":
            return model(inputs).logits.cpu()
        return model.generate(inputs[:1, :8], min_new_tokens=24, max_new_tokens=24).cpu()

    return train if job == "training" else infer


def main() -> None:
    name, job, device, rounds = sys.argv[1:]
    hf.logging.set_verbosity_error()
    run, seconds = prepare(name, job, device), []
    for _ in range(1 + int(rounds)):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(statistics.median(seconds[1:]), 1024 * int(peak))


if __name__ == "__main__":
    main()
