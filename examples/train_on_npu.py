"""Trains a small transformer on npu, with dropout, and prints a hash of its weights.

The hash is the same on every run, number of threads and instruction set.
"""

import hashlib

import torch
from torch import nn

TEXT = b"the quick brown fox jumps over the lazy dog. " * 8
WIDTH, LENGTH = 64, 32


def main() -> None:
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Embedding(256, WIDTH),
        nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0.1, batch_first=True),
        nn.Linear(WIDTH, 256),
    ).to("npu")
    # PyTorch's own kernels, which made the first weights, do depend on the instruction set.
    for weight in model.parameters():
        nn.init.normal_(weight, 0, 0.1)
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.01)
    rows = torch.tensor(list(TEXT), device="npu").unfold(0, LENGTH + 1, 20)
    for step in range(1, 51):
        loss = nn.functional.cross_entropy(model(rows[:, :-1]).flatten(0, 1), rows[:, 1:].flatten())
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        optimiser.zero_grad()
        if step % 10 == 0:
            print(f"step {step}: loss {loss.item():.6f}")
    weights = torch.cat([weight.detach().flatten() for weight in model.parameters()])
    print("weights:", hashlib.sha256(weights.cpu().numpy().tobytes()).hexdigest()[:16])


if __name__ == "__main__":
    main()
