"""GPT-2 in plain PyTorch with a key-value cache: the reference and the peer of examples/gpt2.c."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F

from gpt2 import Model


class Gpt2:
    def __init__(self, model: Model, transposes: bool = False) -> None:
        """With `transposes`, each linear layer's weight lies as torch.nn.Linear has it."""
        self.config = model.config
        self.weights = {
            name: each.t().contiguous().t()
            if transposes and ".c_" in name and each.dim() == 2
            else each.clone()
            for name, each in model.weights.items()
        }

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = self.weights[name + ".weight"], self.weights[name + ".bias"]
        return F.layer_norm(x, weight.shape, weight, bias, self.config["layer_norm_epsilon"])

    def _linear(self, x: torch.Tensor, name: str) -> torch.Tensor:
        return torch.addmm(self.weights[name + ".bias"], x, self.weights[name + ".weight"])

    def _predict(self, tokens: Sequence[int], past: int, cache: torch.Tensor) -> int:
        count, embedding = len(tokens), self.weights["wte.weight"]
        x = embedding[list(tokens)] + self.weights["wpe.weight"][past : past + count]
        for i, kept in enumerate(cache):
            parts = self._linear(self._norm(x, f"h.{i}.ln_1"), f"h.{i}.attn.c_attn")
            parts = parts.view(count, 3, 1, self.config["n_head"], -1).permute(1, 2, 3, 0, 4)
            kept[..., past : past + count, :] = parts[1:]
            keys, values = kept[..., : past + count, :]
            mixed = F.scaled_dot_product_attention(parts[0], keys, values, is_causal=count > 1)
            x += self._linear(mixed[0].transpose(0, 1).reshape(count, -1), f"h.{i}.attn.c_proj")
            hidden = self._linear(self._norm(x, f"h.{i}.ln_2"), f"h.{i}.mlp.c_fc")
            x += self._linear(F.gelu(hidden, approximate="tanh"), f"h.{i}.mlp.c_proj")
        return int(F.linear(self._norm(x[-1:], "ln_f"), embedding).argmax())

    @torch.inference_mode()
    def generate(self, prompt: Sequence[int], count: int) -> list[int]:
        heads, width = self.config["n_head"], self.weights["wte.weight"].shape[1]
        cache = self.weights["wte.weight"].new_empty(
            self.config["n_layer"], 2, 1, heads, len(prompt) + count, width // heads
        )
        tokens = [self._predict(prompt, 0, cache)]
        while len(tokens) < count:
            tokens.append(self._predict(tokens[-1:], len(prompt) + len(tokens) - 1, cache))
        return tokens
