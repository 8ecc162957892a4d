"""A card's blocked formats, made with PyTorch's own padding, reshapes and permutations."""

import torch
from torch.nn import functional

NC1HWC0, FRACTAL_Z, FRACTAL_NZ, NDC1HWC0, FRACTAL_Z_3D = 3, 4, 29, 32, 33


def split(x, axis, block=16):
    """Pads an axis with zeros to whole blocks, and cuts it in two."""
    padding = [0, 0] * (x.dim() - 1 - axis) + [0, -x.shape[axis] % block]
    return functional.pad(x, padding).unflatten(axis, (-(-x.shape[axis] // block), block))


def formats_for(rank):
    return (
        [NC1HWC0, FRACTAL_Z] * (rank <= 4)
        + [FRACTAL_NZ] * (rank <= 6)
        + [NDC1HWC0, FRACTAL_Z_3D] * (rank == 5)
    )


def packed(x, format):
    """The storage of a tensor of integers."""
    if format == FRACTAL_NZ:
        x = x.reshape(x.numel(), 1) if x.dim() < 2 else x
        x = split(split(x, x.dim() - 1, 32 if x.itemsize == 1 else 16), x.dim() - 2)
        return x.movedim(-2, -4).contiguous()
    if x.dim() < 5:
        sizes = [1, *x.shape, 1, 1, 1][:4] if x.dim() < 4 else x.shape
        x = x.reshape(sizes).unsqueeze(2)
    x = split(x, 1)  # N, C1, C0, D, H, W
    if format in (FRACTAL_Z, FRACTAL_Z_3D):
        return split(x.permute(3, 1, 4, 5, 0, 2).flatten(0, 3), 1).contiguous()
    x = x.permute(0, 3, 1, 4, 5, 2).contiguous()
    return x if format == NDC1HWC0 else x.squeeze(1)


def unpacked(storage, format, shape):
    """Also checks that the padding is zeros."""
    count = torch.Size(shape).numel()
    numbers = (
        packed(torch.arange(1, count + 1).view(shape), format) if storage.itemsize > 1 else None
    )
    if numbers is None:
        digits = [
            (torch.arange(1, count + 1) >> 8 * i).to(torch.uint8).view(shape) for i in range(4)
        ]
        numbers = sum(packed(each, format).long() << 8 * i for i, each in enumerate(digits))
    assert not storage[numbers == 0].any(), "the padding is not zeros"
    values = storage.new_empty(count)
    values[numbers[numbers > 0] - 1] = storage[numbers > 0]
    return values.view(shape)
