"""A sampler's filter, against a sort in double precision."""

import pytest
import torch

from calls import Out, Rng, call
from composed import case, random_cases


def draw(rng, logits, has_p, has_k):
    """Each p lies midway between two cumulative probabilities, so no rounding decides."""
    batch, size = logits.shape
    values, order = logits.double().sort(stable=True)
    p = k = None
    if has_k:
        k = torch.tensor([rng.choice([1, 2, 50, size, size + 1]) for _ in logits]).int()
        least = values.gather(1, (size - k.long()).clamp(min=0)[:, None])
        values = values.masked_fill(values < least, -torch.inf)
    if has_p:
        sums = torch.nn.functional.pad(values.softmax(1).cumsum(1), (1, 0))
        clear = (sums.diff() > 1e-4).double()
        first = torch.multinomial(clear, 1, generator=rng.generator)
        p = (1 - (sums.gather(1, first) + sums.gather(1, first + 1)) / 2).float().view(batch)
        values = values.masked_fill(torch.arange(size) < first, -torch.inf)
    expected = values.scatter(1, order, values).to(logits.dtype)
    return [logits, p, k, Out.like(logits)], [(expected, 0)]


@case("ApplyTopKTopP")
def filtered(rng, dtype):
    logits = rng.values((rng.randint(1, 5), rng.choice([1, 7, 100, 3000])), dtype)
    return draw(rng, logits, *rng.choice([(True, True), (True, False), (False, True)]))


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("p", [0.0, 1.0])
def test_the_ends_of_p(every_configuration, p):
    logits = torch.tensor([[1.0, 3, 2, 3]])
    out = call(Rng(), "ApplyTopKTopP", logits, torch.tensor([p]), None, Out.like(logits))
    assert out.isfinite().tolist() == [[p == 1, p == 1, p == 1, True]]
