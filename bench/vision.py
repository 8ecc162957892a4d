"""The layers of convolutional models, and the gradients of those and of the norms."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from acl import Layout
from bench.cases import BF16, F32, I64, Case, dense, shape_name, simple_case
from bench.operands import OUT, Function, Input

BATCH = 4
aten = torch.ops.aten


@dataclass(frozen=True)
class Convolution:
    inputs: int
    outputs: int
    side: int
    kernel: int
    stride: int = 1
    groups: int = 1


# From ResNet, then MobileNet, then ConvNeXt.
CONVOLUTIONS = [
    Convolution(3, 64, 224, 7, 2),
    Convolution(64, 64, 56, 3),
    Convolution(256, 256, 14, 3),
    Convolution(128, 256, 28, 3, 2),
    Convolution(64, 256, 56, 1),
    Convolution(1024, 256, 14, 1),
    Convolution(96, 96, 112, 3, 2, 96),
    Convolution(192, 192, 28, 3, 1, 192),
    Convolution(192, 192, 28, 7, 1, 192),
]


def or_in_float32(function: Function, dtype: torch.dtype) -> list[Function]:
    """Between casts, PyTorch is more accurate, and on many processors faster."""

    def between_casts(*inputs: Tensor, out: Tensor | None) -> Tensor:
        wide = [x.float() if x.is_floating_point() else x for x in inputs]
        return function(*wide, out=None).to(dtype)

    return [function] if dtype == F32 else [between_casts, function]


def convolution_cases(layer: Convolution, dtype: torch.dtype, batch: int = BATCH) -> Iterator[Case]:
    padding, side = layer.kernel // 2, layer.side // layer.stride
    options = [[layer.stride] * 2, [padding] * 2, [1, 1], False, [0, 0], layer.groups]
    x = dense(batch, layer.inputs, layer.side, layer.side, dtype=dtype)
    w = dense(layer.outputs, layer.inputs // layer.groups, layer.kernel, layer.kernel, dtype=dtype)
    y = dense(batch, layer.outputs, side, side, dtype=dtype)
    remark = f"by {shape_name(w)}" + f" stride {layer.stride}" * (layer.stride > 1)
    yield simple_case(
        "convolutions",
        "Convolution",
        remark,
        [x, w, None, *options, OUT, 0],
        or_in_float32(lambda x, w, out: aten.convolution(x, w, None, *options), dtype),
    )

    def gradient_case(wanted: int, name: str) -> Case:
        mask = [i == wanted for i in range(3)]
        return simple_case(
            "convolutions",
            "ConvolutionBackward",
            f"{remark}, of the {name}",
            [y, x, w, None, *options, mask, 0, *(OUT if each else None for each in mask)],
            or_in_float32(
                lambda y, x, w, out: aten.convolution_backward(y, x, w, None, *options, mask)[
                    wanted
                ],
                dtype,
            ),
        )

    yield from (gradient_case(0, "input"), gradient_case(1, "weights"))


def average_cases(x: Input, pooled: Input, windows: list[list[int]]) -> Iterator[Case]:
    options, remark = [*windows, False, True], f"window {windows[0]}"
    yield simple_case(
        "pooling",
        "AvgPool2d",
        remark,
        [x, *options, 0, 0, OUT],
        or_in_float32(lambda x, out: aten.avg_pool2d(x, *options), x.dtype),
    )
    yield simple_case(
        "pooling",
        "AvgPool2dBackward",
        remark,
        [pooled, x, *options, 0, 0, OUT],
        or_in_float32(lambda y, x, out: aten.avg_pool2d_backward(y, x, *options, None), x.dtype),
    )


def pooling_cases(dtype: torch.dtype) -> Iterator[Case]:
    image, pooled = dense(BATCH, 64, 112, 112, dtype=dtype), dense(BATCH, 64, 56, 56, dtype=dtype)
    signal, stem = dense(1, 1, 100_000, dtype=dtype), [[3, 3], [2, 2], [1, 1], [1, 1], False]
    indices = Input(Layout.dense(BATCH, 64, 56, 56), I64, 0, 112 * 112)
    yield simple_case(
        "pooling",
        "MaxPool",
        "window [3, 3]",
        [image, [3], [2], 0, [1], [1], 0, OUT],
        [lambda x, out: F.max_pool2d(x, 3, 2, 1)],
    )
    yield simple_case(
        "pooling",
        "MaxPool2dWithIndicesBackward",
        "window [3, 3]",
        [pooled, image, indices, *stem, OUT],
        or_in_float32(
            lambda y, x, i, out: aten.max_pool2d_with_indices_backward(y, x, *stem, i), dtype
        ),
    )
    yield simple_case(
        "pooling",
        "MaxPool",
        "window [1, 400]",
        [signal, [1, 400], [1], 0, [0], [1], 0, OUT],
        or_in_float32(lambda x, out: F.max_pool1d(x, 400, 1), dtype),
    )
    yield from average_cases(image, pooled, [[2, 2], [2, 2], [0, 0]])
    yield from average_cases(signal, dense(1, 1, 99_601, dtype=dtype), [[1, 400], [1, 1], [0, 0]])


def norm_gradient_cases(dtype: torch.dtype) -> Iterator[Case]:
    """All three gradients are made, and the input's is checked."""
    everything = [True] * 3
    x, row = dense(256, 768, dtype=dtype), dense(768, dtype=dtype)
    statistic = dense(256, 1, dtype=dtype, least=0.5, most=1)
    yield simple_case(
        "norms",
        "LayerNormBackward",
        "",
        [x, x, [768], statistic, statistic, row, None, everything, OUT, row, row],
        or_in_float32(
            lambda y, x, mean, rstd, w, *_, out: aten.native_layer_norm_backward(
                y, x, [768], mean, rstd, w, w, everything
            )[0],
            dtype,
        ),
    )
    x, each = dense(BATCH, 256, 28, 28, dtype=dtype), dense(256, dtype=dtype, least=0.5, most=1)
    yield simple_case(
        "norms",
        "BatchNormBackward",
        "",
        [x, x, each, None, None, each, each, True, 1e-5, everything, OUT, each, each],
        or_in_float32(
            lambda y, x, w, mean, rstd, *_, out: aten.native_batch_norm_backward(
                y, x, w, None, None, mean, rstd, True, 1e-5, everything
            )[0],
            dtype,
        ),
    )
    statistic, sizes = dense(BATCH, 32, dtype=dtype, least=0.5, most=1), [BATCH, 256, 28 * 28, 32]
    yield simple_case(
        "norms",
        "GroupNormBackward",
        "",
        [x, x, statistic, statistic, each, *sizes, everything, OUT, each, each],
        or_in_float32(
            lambda y, x, mean, rstd, w, *_, out: aten.native_group_norm_backward(
                y, x, mean, rstd, w, *sizes, everything
            )[0],
            dtype,
        ),
    )


def cases() -> Iterator[Case]:
    for dtype in (F32, BF16):
        for layer in CONVOLUTIONS:
            yield from convolution_cases(layer, dtype)
        yield from pooling_cases(dtype)
        yield from norm_gradient_cases(dtype)
