"""The fused kernels of training, over several blocks of rows and keys. Some configurations make the
gradient in one pass and others in two."""

import pytest
import torch

from calls import Rng
from ops.attention.test_attention import FAR, TRIANGLE, Problem, training, training_gradient
from test_row_kernels import check


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("dtype", "heads", "groups", "sizes", "mode", "band"),
    [
        (torch.float32, 2, 2, (300, 270, 40, 40), 2, (FAR, FAR)),
        (torch.float32, 3, 1, (101, 333, 17, 80), 0, (FAR, FAR)),
        (torch.bfloat16, 2, 1, (170, 200, 64, 48), 4, (20, 5)),
        (torch.float16, 3, 3, (200, 130, 8, 8), 3, (FAR, FAR)),
    ],
    ids=str,
)
def test_against_pytorch_and_the_decomposition(seed, dtype, heads, groups, sizes, mode, band):
    rng, (rows, keys, size, value_size) = Rng(seed), sizes
    shapes = [(heads, rows, size), (groups, keys, size), (groups, keys, value_size)]
    mask = TRIANGLE
    if mode == 0:
        mask = rng.values((1, heads, rows, keys), torch.float32) > 2
        mask[:, :, 30:60, 64:192] = mask[:, :, 70] = True
    own = Problem(*(rng.values((1, *each), dtype, 1) for each in shapes), None, mask, mode, *band)
    check("FlashAttentionScore", *training(rng, dtype, own))
    check("FlashAttentionScoreGrad", *training_gradient(rng, dtype, own))
