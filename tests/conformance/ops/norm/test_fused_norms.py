"""Norms with a sum before them, against PyTorch in double precision."""

import torch
from torch.nn import functional

from calls import Out, updated
from composed import case, differentiated, near, random_cases, widened

F32 = torch.float32


def draw(rng, dtype, count):
    """`count` tensors of one shape, a gamma, a beta and an epsilon."""
    shape = (*rng.shape(1, 3, 40), rng.randint(8, 70))
    vectors = [rng.values(shape[-1:], dtype, 1) for _ in range(2)]
    return *(rng.values(shape, dtype) for _ in range(count)), *vectors, rng.choice([1e-5, 0.5])


def statistics(x, eps):
    variance, mean = torch.var_mean(widened(x), -1, correction=0, keepdim=True)
    return mean, (variance + eps).rsqrt()


def layer_norm(x, gamma, beta, eps):
    y = functional.layer_norm(widened(x), gamma.shape, widened(gamma), widened(beta), eps)
    return [near(y, x.dtype), *(near(each, F32) for each in statistics(x, eps))]


def rms_norm(x, gamma, eps):
    rstd = (widened(x).square().mean(-1, keepdim=True) + eps).rsqrt()
    return near(widened(x) * rstd * gamma, x.dtype), near(rstd, F32)


def outs(expectations):
    return [Out.like(each) for each, _ in expectations]


@case("FastLayerNorm")
def fast(rng, dtype):
    x, gamma, beta, eps = draw(rng, dtype, 1)
    expected = layer_norm(x, gamma, beta, eps)
    return [x, list(gamma.shape), gamma, beta, eps, *outs(expected)], expected


@case("GemmaRmsNorm")
def gemma(rng, dtype):
    x, gamma, _, eps = draw(rng, dtype, 1)
    expected = rms_norm(x, 1 + widened(gamma), eps)
    return [x, gamma, eps, *outs(expected)], expected


@case("InplaceAddRmsNorm")
def add_rms_norm(rng, dtype):
    x1, x2, gamma, _, eps = draw(rng, dtype, 2)
    y, (rstd, _) = rms_norm(x1 + x2, widened(gamma), eps)
    expected = [y, (x1 + x2, 0), (rstd, torch.finfo(dtype).eps * 4)]
    return [x1, updated(x2), gamma, eps, Out.like(rstd)], expected


@case("AddLayerNorm")
def add_layer_norm(rng, dtype):
    x1, x2, gamma, beta, eps = draw(rng, dtype, 2)
    bias = rng.choice([None, rng.values(gamma.shape, dtype)])
    x = (x1.float() + x2 + (0 if bias is None else bias)).to(dtype)
    expected = [*layer_norm(x, gamma, beta, eps), (x, 0)]
    return [x1, x2, gamma, beta, bias, eps, True, *outs(expected)], expected


@case("AddLayerNormGrad")
def add_layer_norm_gradient(rng, dtype):
    dy, x1, x2, dsum, gamma, beta, eps = draw(rng, dtype, 4)
    dsum, x = rng.choice([None, dsum]), x1 + x2
    mean, rstd = (each.float() for each in statistics(x, eps))
    _, (dx, dgamma, dbeta) = differentiated(
        lambda x, *rest: [functional.layer_norm(x, gamma.shape, *rest, eps)], [dy], x, gamma, beta
    )
    expected = [
        near(dx + (0 if dsum is None else dsum), dtype),
        near(dgamma, F32),
        near(dbeta, F32),
    ]
    return [dy, x1, x2, rstd, mean, gamma, dsum, *outs(expected)], expected


test_random_cases = random_cases(__name__)
