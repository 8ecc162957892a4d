"""Fused programs and coarse steps, against the separate steps that FOOTHILL_DECOMPOSE=1 runs."""

import sys

import pytest
import torch

import acl
import composed
import test_operator_refusals  # noqa: F401 (it registers every family's cases)
from calls import ACCEPTED, Call, Out, Rng, assert_same, call, with_in_place
from cases import KEEP_GOING
from programs import ROOT, output_of

IN_VISION = ("AvgPool", "ConvolutionBackward", "NormBackward", "NormGrad")
# Their fused kernels sum in another order than their decompositions, and have tests of their own.
REORDERED = (
    "Attention",
    "Cdist",
    "Pdist",
    "GridSampler",
    "MultilabelMarginLoss",
    "Inverse",
    "LinalgCholesky",
    "LinalgQr",
    "Slogdet",
    "Svd",
    "TriangularSolve",
    "GroupedMatmul",
)
REORDERED += IN_VISION
NAMES = [name for name in with_in_place(composed.CASES) if not any(x in name for x in REORDERED)]


def results_of(name, decomposes):
    rng, results = Rng(name), []
    with acl.started(KEEP_GOING | {"FOOTHILL_DECOMPOSE": str(decomposes)}):
        for dtype in ACCEPTED[name]:
            outputs = call(rng, name, *composed.case_of(name).draw(rng, dtype)[0])
            results += outputs if isinstance(outputs, list) else [outputs]
    return results


@pytest.mark.parametrize("name", dict.fromkeys(NAMES))
def test_fusion_changes_no_bit(name):
    for fused, separate in zip(results_of(name, 0), results_of(name, 1), strict=True):
        assert_same(fused, separate, 0)


@pytest.mark.parametrize("name", ["Cat", "Stack"])
def test_a_cat_is_its_decomposition(name):
    parts = tuple(torch.randn(3, 4) for _ in range(5))
    expected = getattr(torch, name.lower())(parts, 1)
    with acl.started(KEEP_GOING | {"FOOTHILL_DECOMPOSE": "1"}):
        assert_same(call(Rng(), name, parts, 1, Out.like(expected)), expected)


@pytest.mark.parametrize(("decomposes", "temporaries"), [("0", 0), ("1", 3)])
def test_a_chain_of_formulas_needs_no_workspace(decomposes, temporaries):
    x = torch.randn(1024)
    with acl.started(KEEP_GOING | {"FOOTHILL_DECOMPOSE": decomposes}):
        mish = Call(Rng(), "MishBackward", x, x, Out.like(x))
        assert acl.run(mish.name, *mish.arguments) // x.nbytes == temporaries


def test_a_cat_of_50_000_tensors_plans_in_under_30_mb():
    script = """
import re, torch, acl
from pathlib import Path
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
with acl.started({}):
    memory = acl.Memory(8 * 50_000)
    tensors = [acl.Tensor(memory.address, torch.int32, acl.Layout.dense(1)) for _ in range(50_000)]
    out = acl.Tensor(memory.address + 200_000, torch.int32, acl.Layout.dense(50_000))
    listed = acl.TensorList(tensors)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    acl.plan("aclnnCat", listed, 0, out)
    print(peak() - before)
"""
    assert int(output_of(sys.executable, "-c", script, cwd=ROOT / "python")) < 30e6
