"""A training script as it might be written for a GPU, with five problems for the 310P.

Try `foothill check python examples/written_for_a_gpu.py`, and again with `--fixed`.
"""

import sys

import torch
import torch_npu
from torch import nn

FIXED = "--fixed" in sys.argv
BATCH, HEADS, LENGTH, WIDTH = 2, 2, 8, 32


def attend(x: torch.Tensor) -> torch.Tensor:
    x = torch.unflatten(x, -1, (HEADS, -1)).transpose(1, 2)
    if FIXED:
        y = nn.functional.scaled_dot_product_attention(x, x, x)
    else:
        y = torch_npu.npu_fusion_attention(x, x, x, HEADS, "BNSD", scale=0.25)[0]
    return y.transpose(1, 2).flatten(2)


def rotation(positions: torch.Tensor) -> torch.Tensor:
    table = torch.polar(torch.ones(64, WIDTH), torch.arange(64.0)[:, None].expand(-1, WIDTH))
    if FIXED:
        return table.real.contiguous().to("npu")[positions]
    return table.to("npu")[positions].real


def main() -> None:
    torch.manual_seed(0)
    inner, outer = nn.Linear(WIDTH, WIDTH).to("npu"), nn.Linear(WIDTH, 1).to("npu")
    optimiser = torch.optim.SGD([*inner.parameters(), *outer.parameters()], lr=0.01)
    seconds = 1e5 + 1e3 * torch.rand(BATCH, LENGTH, WIDTH).to("npu")
    for _ in range(3):
        days = seconds / 86400
        hours = days - days.trunc() if FIXED else days.frac()
        trend = days @ outer.weight.T if FIXED else seconds @ outer.weight.T / 86400
        x = attend(inner(hours * rotation(torch.arange(LENGTH, device="npu"))))
        scale = torch.ones(1, dtype=torch.float16 if FIXED else torch.bfloat16).to("npu").float()
        loss = (outer(x) * scale - trend.detach()).square().mean()
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    print(f"loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
