"""Softmax cross entropy, against PyTorch in double precision."""

from calls import Out
from composed import case, random_cases, rounded, widened


@case("SoftmaxCrossEntropyWithLogits")
def cross_entropy(rng, dtype):
    x = rng.values(rng.shape(2, 2, least_size=0), dtype)
    labels = widened(rng.values(x.shape, dtype)).softmax(1).to(dtype)
    loss = -(widened(x).log_softmax(1) * labels).sum(1)
    expected = [rounded(loss, 1 + loss, dtype), rounded(widened(x).softmax(1) - labels, 1, dtype)]
    return [x, labels, Out.like(loss, dtype), Out.like(x)], expected


test_random_cases = random_cases(__name__)
