"""Attention and grouped matmul, taken whole and as their decompositions into plain matmuls."""

import pytest

import acl
from calls import ACCEPTED, Rng, assert_same, call
from cases import KEEP_GOING
from ops.attention.test_attention import FUSED, fused, training
from ops.matmul.test_grouped_matmul import grouped

DRAWS = {FUSED: fused, "FlashAttentionScore": training, "GroupedMatmulV4": grouped}


@pytest.mark.parametrize("name", DRAWS)
def test_the_kernel_agrees_with_the_decomposition(name):
    rng = Rng(name, "decomposed")
    cases = [DRAWS[name](rng, rng.choice(ACCEPTED[name])) for _ in range(40)]

    def results(decomposes):
        with acl.started(KEEP_GOING | {"FOOTHILL_DECOMPOSE": decomposes}):
            found = [call(rng, name, *arguments) for arguments, _ in cases]
        return [each if isinstance(each, list) else [each] for each in found]

    for whole, composed, (_, expected) in zip(results("0"), results("1"), cases, strict=True):
        for ours, reference, (exact, tolerance) in zip(whole, composed, expected, strict=True):
            assert_same(reference, exact, tolerance, signed_zeros=False)
            assert_same(ours, reference, 2 * tolerance, signed_zeros=False)
