"""A small transformer, trained in one process and then by all ranks, on backend="hccl".

Start it with torchrun. Each line ends with a hash of the weights, which is the same on every run.
"""

import hashlib
import os
import warnings
from collections.abc import Callable

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_model_state_dict
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard

WORDS, WIDTH, STEPS = 50, 32, 10
RANK, RANKS = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def make_model() -> nn.Sequential:
    torch.manual_seed(0)
    layers = [nn.TransformerEncoderLayer(WIDTH, 2, 64, 0.0, batch_first=True) for _ in range(2)]
    return nn.Sequential(nn.Embedding(WORDS, WIDTH), *layers, nn.Linear(WIDTH, WORDS)).npu()  # type: ignore[operator, no-any-return]


def shard_each_layer(model: nn.Sequential) -> nn.Module:
    for module in (*model, model):
        fully_shard(module)
    return model


def train(name: str, wrap: Callable[[nn.Sequential], nn.Module] | None) -> None:
    model = wrap(make_model()) if wrap else make_model()
    optimiser = torch.optim.AdamW(model.parameters(), 1e-2)
    words = torch.randint(WORDS, (4 * RANKS, 12)).to("npu")
    words = words.chunk(RANKS)[RANK] if wrap else words
    losses = []
    for _ in range(STEPS):
        loss = nn.functional.cross_entropy(
            model(words).flatten(0, 1), (words.flatten() + 1) % WORDS
        )
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.detach())
    mean = torch.stack(losses)
    dist.all_reduce(mean, dist.ReduceOp.AVG)
    state = get_model_state_dict(model, options=StateDictOptions(full_state_dict=True))
    weights = torch.cat([each.flatten() for each in state.values() if torch.is_tensor(each)])
    digest = hashlib.sha256(weights.cpu().numpy().tobytes()).hexdigest()[:16]
    if RANK == 0:
        print(f"{name:12}", *(f"{each:.5f}" for each in mean[::3].tolist()), digest, flush=True)


def train_every_way() -> None:
    device = torch.accelerator.current_device_index()
    train("one-process", None)
    train("DDP", nn.parallel.DistributedDataParallel)
    train("FSDP", lambda model: FullyShardedDataParallel(model, device_id=device))
    train("fully_shard", shard_each_layer)


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)  # each rank would repeat the same advice
    torch.accelerator.set_device_index(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("hccl")
    train_every_way()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
