"""AddRmsNorm, and the gradient of RmsNorm from autograd in double precision."""

import torch

from calls import Out, Rng, assert_same, call
from composed import autograd, case, random_cases, rounded, widened

F32 = torch.float32


def rstd_of(x, gamma):
    return (x.square().mean(tuple(range(-gamma.dim(), 0)), True) + 0.01).rsqrt()


def draw_norm(rng, dtype):
    x = rng.values(rng.shape(1), dtype)
    return x, rng.values(x.shape[rng.randrange(x.dim()) :], dtype), rng.values(x.shape, dtype)


@case("AddRmsNorm")
def add_rms_norm(rng, dtype):
    x, gamma, other = draw_norm(rng, dtype)
    total = x + other
    rstd = rstd_of(widened(total), gamma)
    exact = widened(total) * rstd * gamma
    expected = [rounded(exact, exact.abs(), dtype), rounded(rstd, rstd, F32), (total, 0)]
    return [x, other, gamma, 0.01, *(Out.like(each) for each, _ in expected)], expected


@case("RmsNormGrad")
def rms_norm_gradient(rng, dtype):
    x, gamma, dy = draw_norm(rng, dtype)
    rstd = rstd_of(widened(x), gamma)
    dx, dgamma = autograd(lambda x, gamma: x * rstd_of(x, gamma) * gamma, dy, x, gamma)
    sizes = (dy * rstd * x).abs().sum_to_size(gamma.shape)
    expected = [rounded(dx, 100 * rstd, dtype), rounded(dgamma, sizes, F32)]
    return [dy, x, rstd.float(), gamma, Out.like(x), Out.like(gamma, F32)], expected


test_random_cases = random_cases(__name__)


def test_rstd_may_lack_the_normalised_axes(every_configuration):
    x, gamma = Rng().values((2, 3, 8), F32), torch.ones(8)
    _, rstd = call(Rng(), "RmsNorm", x, gamma, 0.01, Out.like(x), Out((2, 3), F32))
    assert_same(rstd, rstd_of(x, gamma).squeeze(-1), 1e-6)
