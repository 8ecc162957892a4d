"""Every collective that the wheel offers, under torchrun, and then the example's training."""

import os

import torch
import torch.distributed as dist
from torch_npu.distributed import all_gather_into_tensor_uneven, reduce_scatter_tensor_uneven

import distributed as example

rank, size = example.RANK, example.RANKS
torch.npu.set_device(rank)
dist.init_process_group("hccl")
rows = torch.arange(size * 6 * size).view(size, -1).float()
later, earlier = (rank + 1) % size, (rank - 1) % size
uneven = [*[1] * (size - 1), rows.shape[1] - size + 1]


def own():
    return rows[rank].npu()


def empty(*shape):
    return torch.zeros(shape, device="npu")


def expect(results, expected):
    results = results if torch.is_tensor(results) else torch.cat([x.flatten() for x in results])
    assert results.cpu().flatten().tolist() == expected.flatten().tolist(), (results, expected)


for op, expected in [
    ("SUM", rows.sum(0)),
    ("AVG", rows.mean(0)),
    ("MAX", rows[-1]),
    ("MIN", rows[0]),
    ("PRODUCT", rows.prod(0)),
]:
    dist.all_reduce(x := own(), getattr(dist.ReduceOp, op))
    expect(x, expected)
for dtype in (torch.bool, torch.uint8, torch.int64, torch.float16, torch.bfloat16):
    dist.all_reduce(x := own().to(dtype), dist.ReduceOp.MAX, async_op=True).wait()
    expect(x, rows[-1].to(dtype))
dist.reduce(x := own(), 1)
expect(x, rows.sum(0) if rank == 1 else rows[rank])
dist.broadcast(x := own(), 1)
expect(x, rows[1])
dist.all_gather(xs := list(empty(*rows.shape)), own())
expect(xs, rows)
dist.all_gather_into_tensor(x := empty(rows.numel()), own())
expect(x, rows)
dist.all_gather(xs := [empty(count) for count in uneven], rows[0].split(uneven)[rank].npu())
expect(xs, rows[0])
all_gather_into_tensor_uneven(x := empty(sum(uneven)), rows[0].split(uneven)[rank].npu(), uneven)
expect(x, rows[0])
dist.reduce_scatter(x := empty(6), list(own().chunk(size)))
expect(x, rows.sum(0).chunk(size)[rank])
dist.reduce_scatter_tensor(x := empty(6), own())
expect(x, rows.sum(0).chunk(size)[rank])
reduce_scatter_tensor_uneven(x := empty(uneven[rank]), own(), uneven)
expect(x, rows.sum(0).split(uneven)[rank])
dist.scatter(x := own(), list(rows.flip(0).npu()) if rank == 0 else None)
expect(x, rows.flip(0)[rank])
dist.gather(own(), xs := list(empty(*rows.shape)) if rank == 0 else None)
expect(xs or rows, rows)
dist.all_to_all_single(x := own(), own())
expect(x, rows.chunk(size, 1)[rank])
dist.all_to_all_single(x := empty(size * uneven[rank]), own(), [uneven[rank]] * size, uneven)
expect(x, rows.split(uneven, 1)[rank])
dist.all_to_all(xs := list(empty(size, 6)), list(own().chunk(size)))
expect(xs, rows.chunk(size, 1)[rank])

x = own()
for sends in (rank == 0, rank != 0):
    dist.send(own(), later) if sends else dist.recv(x, earlier)
expect(x, rows[earlier])
batch = [dist.P2POp(dist.isend, own(), earlier), dist.P2POp(dist.irecv, x, later)]
for work in dist.batch_isend_irecv(batch):
    work.wait()
expect(x, rows[later])
dist.all_gather_object(names := [None] * size, f"rank {rank}")
assert names == [f"rank {each}" for each in range(size)]
group = dist.new_group([0, size - 1])
if rank in (0, size - 1):
    dist.all_reduce(x := own(), group=group)
    expect(x, rows[0] + rows[-1])
dist.barrier()

torch.manual_seed(0)
images, slopes = torch.randn(2, size, 2, 3, 4, 4)
plain, shared = torch.nn.BatchNorm2d(3), torch.nn.SyncBatchNorm(3).npu()
whole, part = images.flatten(0, 1).requires_grad_(), images[rank].npu().requires_grad_()
plain(whole).backward(slopes.flatten(0, 1))
shared(part).backward(slopes[rank].npu())
torch.testing.assert_close(part.grad.cpu(), whole.grad.view_as(images)[rank])
torch.testing.assert_close(shared.state_dict(), plain.state_dict(), check_device=False)

example.train_every_way()
if os.environ.get("DISAGREES"):
    dist.all_reduce(x := empty(1 + rank))
    print(x.cpu())
dist.destroy_process_group()
