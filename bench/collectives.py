"""Two ranks of HCCL, beside PyTorch's Gloo back end and Open MPI. mpirun starts each rank.

All three are called from Python, on float32, and take turns in the same two processes.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_void_p
from functools import partial
from pathlib import Path

import torch
import torch.distributed as dist

import hccl
from bench.tables import table

TARGET, LEAST, ROUNDS = 1.5, 1.0, 5
SIZES = [4, 256, 4 << 10, 64 << 10, 1 << 20, 16 << 20, 256 << 20]
FP32, RANK = hccl.DTYPES.index("float32"), int(os.environ["OMPI_COMM_WORLD_RANK"])
Call = Callable[[], object]

mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
WORLD, FLOAT, SUM = (
    byref(ctypes.c_char.in_dll(mpi, f"ompi_mpi_{name}"))
    for name in ("comm_world", "float", "op_sum")
)
IN_PLACE = c_void_p(1)


def contenders(
    rank: hccl.Rank, name: str, whole: torch.Tensor, part: torch.Tensor
) -> list[list[Call]]:
    """One collective, as a call of Foothill, of Gloo and of Open MPI."""
    big, small, count = c_void_p(whole.data_ptr()), c_void_p(part.data_ptr()), part.numel()
    halves = list(whole.chunk(2))
    if name == "AllReduce":
        own = (small, small, count, FP32, hccl.SUM)
        gloo = [partial(dist.all_reduce, part)]
        other = partial(mpi.MPI_Allreduce, IN_PLACE, small, count, FLOAT, SUM, WORLD)
    elif name == "AllGather":
        own = (small, big, count, FP32)  # type: ignore[assignment]
        gloo = [
            partial(dist.all_gather_into_tensor, whole, part),
            partial(dist.all_gather, halves, part),
        ]
        other = partial(mpi.MPI_Allgather, small, count, FLOAT, big, count, FLOAT, WORLD)
    else:
        own = (big, small, count, FP32, hccl.SUM)
        gloo = [
            partial(dist.reduce_scatter_tensor, part, whole),
            partial(dist.reduce_scatter, part, halves),
        ]
        other = partial(mpi.MPI_Reduce_scatter_block, big, small, count, FLOAT, SUM, WORLD)
    issue = partial(
        getattr(hccl.hccl, "Hccl" + name), *map(hccl.as_argument, own), rank.comm, rank.stream
    )
    wait = partial(hccl.runtime.aclrtSynchronizeStream, rank.stream)
    return [[lambda: hccl.check(issue() or wait())], [*gloo], [other]]


def seconds_of(call: Call, repeats: int) -> float:
    mpi.MPI_Barrier(WORLD)
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    mpi.MPI_Barrier(WORLD)
    return (time.perf_counter() - start) / repeats


def race(rank: hccl.Rank, name: str, size: int) -> list[float]:
    count = size // 4
    address = hccl.allocate(3 * size)
    memory = torch.frombuffer(
        (ctypes.c_float * (3 * count)).from_address(address), dtype=torch.float32
    )
    whole, part = memory[: 2 * count], memory[2 * count :]
    sides = contenders(rank, name, whole, part)
    for call in (call for side in sides for call in side):
        memory.fill_(1 + RANK)
        call()
        assert (whole[::count].sum() if name == "AllGather" else part[-1]) == 3
    memory.zero_()
    repeats = max(1, min(50, (4 << 20) // size))
    rounds = [
        [min(seconds_of(call, repeats) for call in side) for side in sides] for _ in range(ROUNDS)
    ]
    hccl.check(hccl.runtime.aclrtFree(c_void_p(address)))
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def main() -> None:
    folder = Path(sys.argv[1])
    torch.set_num_threads(1)
    mpi.MPI_Init(None, None)
    dist.init_process_group("gloo", f"file://{folder}/store", rank=RANK, world_size=2)
    rank = hccl.Rank(RANK, 2, RANK)
    rank.join(hccl.carry_root_info(folder / "root-info", RANK == 0))
    rows, ratios = (
        [["Operation", "Bytes a rank", "Foothill", "Gloo", "Open MPI", "To Gloo", "To Open MPI"]],
        [],
    )
    for name in ("AllReduce", "AllGather", "ReduceScatter"):
        for size in SIZES:
            times = race(rank, name, size)
            ratios.append([each / times[0] for each in times[1:]])
            rows.append(
                [
                    name,
                    f"{size:,}",
                    *(f"{1e6 * each:,.1f} us" for each in times),
                    *(f"{each:.2f}x" for each in ratios[-1]),
                ]
            )
    for title, summary, target in (
        ("Geometric mean", statistics.geometric_mean, TARGET),
        ("Least", min, LEAST),
    ):
        gloo, other = (summary(each) for each in zip(*ratios, strict=True))
        rows.append(
            [
                title,
                *[""] * 4,
                f"{gloo:.2f}x ({target}x, {'met' if gloo >= target else 'missed'})",
                f"{other:.2f}x",
            ]
        )
    if RANK == 0:
        print(table(rows))
    rank.leave()
    dist.destroy_process_group()
    mpi.MPI_Finalize()


if __name__ == "__main__":
    main()
