"""Attention and a transformer's training step through the C API, beside PyTorch's CUDA build."""

import statistics
import time
from collections.abc import Callable
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

import acl
from bench.operands import describe
from bench.tables import table

CAUSAL, FAR, EPSILON, RATE = 2, 2**31 - 1, 1e-5, 2**-10


@dataclass(frozen=True)
class Sizes:
    batch: int = 4
    tokens: int = 2048
    heads: int = 16
    head_size: int = 128
    hidden: int = 8192
    layers: int = 4


class Program:
    """Calls that are planned at each run, as a framework plans them, on the default stream."""

    def __init__(self, allocate: Callable[[int], Tensor]) -> None:
        self._allocate = allocate
        self._calls: list[tuple[str, list[object]]] = []
        self._workspace = allocate(1)

    def empty(self, *shape: int, dtype: torch.dtype = torch.bfloat16) -> Tensor:
        return self._allocate(torch.Size(shape).numel() * dtype.itemsize).view(dtype).view(shape)

    def drawn(self, *shape: int) -> Tensor:
        return self.empty(*shape).normal_(std=shape[-1] ** -0.5 if len(shape) == 2 else 1)

    def add(self, name: str, *arguments: object) -> None:
        given = [describe(each) if isinstance(each, Tensor) else each for each in arguments]
        size, executor = acl.plan("aclnn" + name, *given)
        acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
        if size > len(self._workspace):
            self._workspace = self._allocate(size)
        self._calls.append(("aclnn" + name, given))

    def like(self, model: Tensor, name: str, *arguments: object) -> Tensor:
        out = self.empty(*model.shape)
        self.add(name, *arguments, out)
        return out

    def product(self, a: Tensor, b: Tensor) -> Tensor:
        out = self.empty(len(a), b.shape[1])
        self.add("Matmul", a, b, out, 0)
        return out

    def run(self) -> None:
        workspace = c_void_p(self._workspace.data_ptr())
        for name, arguments in self._calls:
            acl.check(getattr(acl.lib, name)(workspace, *acl.plan(name, *arguments), None))
        acl.check(acl.lib.aclrtSynchronizeStream(None))


def scalar(value: float) -> acl.Scalar:
    return acl.Scalar(torch.tensor(value))


# Adds the calls of a gradient, from that of the output, and gives that of the input.
Backward = Callable[[Tensor], Any]


def attention(own: Program, sizes: Sizes, parts: list[Tensor]) -> tuple[Tensor, Backward]:
    def split(x: Tensor) -> Tensor:
        return x.view(sizes.batch, sizes.tokens, -1)

    mask = own.empty(2048, 2048, dtype=torch.bool).fill_(True).triu_(1)
    saved = [
        own.empty(sizes.batch, sizes.heads, sizes.tokens, 8, dtype=torch.float32) for _ in range(2)
    ]
    options = [None, sizes.head_size**-0.5, 1.0, FAR, FAR, sizes.heads, b"BSH", 0, CAUSAL]
    inputs, out = [split(x) for x in parts], own.empty(*parts[0].shape)
    own.add(
        "FlashAttentionScore", *inputs, None, None, None, mask, *options, *saved, None, split(out)
    )

    def backward(above: Tensor) -> list[Tensor]:
        gradients = [own.empty(*x.shape) for x in parts]
        given = [*inputs, split(above), None, None, None, mask, *saved, None, split(out)]
        own.add("FlashAttentionScoreGrad", *given, *options, *map(split, gradients), None)
        return gradients

    return out, backward


def attention_in_pytorch(sizes: Sizes, parts: list[Tensor]) -> Tensor:
    q, k, v = (x.view(sizes.batch, sizes.tokens, sizes.heads, -1).transpose(1, 2) for x in parts)
    return (
        F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).reshape_as(parts[0])
    )


def linear(own: Program, x: Tensor, weight: Tensor) -> tuple[Tensor, Backward]:
    def backward(above: Tensor) -> Tensor:
        below = own.product(above, weight)
        own.add("InplaceAdd", weight, own.product(above.T, x), scalar(-RATE))
        return below

    return own.product(x, weight.T), backward


def norm(own: Program, x: Tensor, weight: Tensor) -> tuple[Tensor, Backward]:
    out, rstd = own.empty(*x.shape), own.empty(len(x), 1, dtype=torch.float32)
    own.add("RmsNorm", x, weight, EPSILON, out, rstd)

    def backward(above: Tensor) -> Tensor:
        below, of_weight = own.empty(*x.shape), own.empty(len(weight), dtype=torch.float32)
        own.add("RmsNormGrad", above, x, rstd, weight, below, of_weight)
        own.add("InplaceAdd", weight, of_weight, scalar(-RATE))
        return below

    return out, backward


def layer(own: Program, sizes: Sizes, x: Tensor, weights: list[Tensor]) -> tuple[Tensor, Backward]:
    def add(a: Tensor, b: Tensor) -> Tensor:
        return own.like(a, "Add", a, b, scalar(1))

    first_norm, *projections, mixing, second_norm, up, down = weights
    normed, back_first_norm = norm(own, x, first_norm)
    parts = [linear(own, normed, weight) for weight in projections]
    attended, back_attention = attention(own, sizes, [part for part, _ in parts])
    mixed, back_mixing = linear(own, attended, mixing)
    middle = add(x, mixed)
    normed, back_second_norm = norm(own, middle, second_norm)
    hidden, back_up = linear(own, normed, up)
    lowered, back_down = linear(own, own.like(hidden, "Silu", hidden), down)

    def backward(above: Tensor) -> Tensor:
        of_hidden = own.like(hidden, "SiluBackward", back_down(above), hidden)
        above = add(above, back_second_norm(back_up(of_hidden)))
        of_parts = back_attention(back_mixing(above))
        query, key, value = (back(each) for (_, back), each in zip(parts, of_parts, strict=True))
        return add(above, back_first_norm(add(add(query, key), value)))

    return add(middle, lowered), backward


def layer_in_pytorch(sizes: Sizes, x: Tensor, weights: list[Tensor]) -> Tensor:
    first_norm, *projections, mixing, second_norm, up, down = weights
    normed = F.rms_norm(x, first_norm.shape, first_norm, EPSILON)
    x = x + F.linear(
        attention_in_pytorch(sizes, [F.linear(normed, each) for each in projections]), mixing
    )
    return x + F.linear(
        F.silu(F.linear(F.rms_norm(x, second_norm.shape, second_norm, EPSILON), up)), down
    )


@dataclass
class Work:
    result: Tensor  # which a run of the program writes
    in_pytorch: Callable[[], Tensor]
    state: list[Tensor]  # which a run changes


def attention_work(own: Program, sizes: Sizes, has_gradient: bool) -> Work:
    shape = sizes.batch, sizes.tokens, sizes.heads * sizes.head_size
    above, *parts = (own.drawn(*shape).flatten(0, 1) for _ in range(4))
    out, backward = attention(own, sizes, parts)
    leaves = [x.clone().requires_grad_(has_gradient) for x in parts]

    def in_pytorch() -> Tensor:
        result = attention_in_pytorch(sizes, leaves)
        return torch.autograd.grad(result, leaves, above)[0] if has_gradient else result

    return Work(backward(above)[0] if has_gradient else out, in_pytorch, [])


def training_work(own: Program, sizes: Sizes) -> Work:
    """The forward pass, the backward pass from a fixed gradient, and a step of SGD."""
    width = sizes.heads * sizes.head_size
    shapes = [
        (width,),
        *[(width, width)] * 4,
        (width,),
        (sizes.hidden, width),
        (width, sizes.hidden),
    ]
    layers = [[own.drawn(*shape) for shape in shapes] for _ in range(sizes.layers)]
    first, last = (own.drawn(sizes.batch, sizes.tokens, width).flatten(0, 1) for _ in range(2))
    x, gradient, backwards = first, last, []
    for weights in layers:
        x, backward = layer(own, sizes, x, weights)
        backwards.append(backward)
    for backward in reversed(backwards):
        gradient = backward(gradient)
    leaves = [[each.clone().requires_grad_() for each in weights] for weights in layers]
    optimiser = torch.optim.SGD([each for weights in leaves for each in weights], RATE, fused=True)

    def in_pytorch() -> Tensor:
        x = start = first.detach().requires_grad_()
        for weights in leaves:
            x = layer_in_pytorch(sizes, x, weights)
        x.backward(last)  # type: ignore[no-untyped-call]
        optimiser.step()
        optimiser.zero_grad()
        assert start.grad is not None
        return start.grad

    return Work(gradient, in_pytorch, [each for weights in layers for each in weights])


def check(title: str, own: Program, work: Work, wait: Callable[[], object]) -> None:
    start, results = [each.clone() for each in work.state], []
    for _ in range(2):
        for each, saved in zip(work.state, start, strict=True):
            each.copy_(saved)
        wait()
        own.run()
        results.append(work.result.float())
    expected = work.in_pytorch().float()
    if not torch.equal(*results):
        raise SystemExit(f"Foothill's bits differ between two runs of: {title}")
    if not (results[0] - expected).norm() <= 0.05 * expected.norm():
        raise SystemExit(f"Foothill's result is wrong in: {title}")


def measure(
    rounds: int, as_bytes: Callable[[acl.Memory], Tensor], wait: Callable[[], object], sizes: Sizes
) -> str:
    def seconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        wait()
        return time.perf_counter() - start

    def allocate(size: int) -> Tensor:
        memory.append(acl.Memory(size))
        return as_bytes(memory[-1])

    works: list[tuple[str, float, Callable[[Program], Work]]] = [
        ("Causal attention", 0.6, lambda own: attention_work(own, sizes, False)),
        ("The same, with its gradient", 0.6, lambda own: attention_work(own, sizes, True)),
        ("A transformer's training step", 0.8, lambda own: training_work(own, sizes)),
    ]
    rows = [["Work", "Foothill", "PyTorch", "Speed", "Target"]]
    torch.manual_seed(0)
    with acl.started({}):
        memory: list[acl.Memory] = []
        for title, goal, make in works:
            own = Program(allocate)
            work = make(own)
            check(title, own, work, wait)
            times = [(seconds(own.run), seconds(work.in_pytorch)) for _ in range(max(rounds, 3))]
            ours, theirs = (statistics.median(each) for each in zip(*times, strict=True))
            verdict = f"{goal}x, {'met' if theirs / ours >= goal else 'missed'}"
            rows.append(
                [
                    title,
                    f"{1e3 * ours:.3g} ms",
                    f"{1e3 * theirs:.3g} ms",
                    f"{theirs / ours:.2f}x",
                    verdict,
                ]
            )
            memory.clear()
    return table(rows)
