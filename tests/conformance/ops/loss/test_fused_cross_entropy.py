"""The cross-entropy of logits and classes, against PyTorch in double precision."""

import pytest
import torch
from torch.nn import functional

from calls import Call, Out, Rng
from composed import autograd, case, near, random_cases, widened
from test_refusals import refused


def draw(rng, dtype):
    rows, classes = rng.randint(2, 40), rng.randint(2, 70)
    x, target = rng.values((rows, classes), dtype, 1), rng.indices((rows,), classes).long()
    ignored = rng.choice([-100, classes - 1])
    target[0], target[1] = 0, ignored
    weight = rng.choice([None, torch.rand(classes, generator=rng.generator) + 0.1])
    reduction, smoothing = rng.choice(["none", "mean", "sum"]), rng.choice([0.0, 0.25])

    def loss(x):
        wide = None if weight is None else weight.double()
        options = {"ignore_index": ignored, "reduction": reduction, "label_smoothing": smoothing}
        return functional.cross_entropy(x, target, wide, **options).view(-1)

    return x, loss, [target, weight], [reduction, ignored, smoothing, 0.0]


@case("CrossEntropyLoss", optional=("zlossOut", "lseForZlossOut"))
def forward(rng, dtype):
    x, loss, labels, options = draw(rng, dtype)
    exact = loss(widened(x))
    arguments = [x, *labels, *options, False, Out.like(exact, dtype), Out.like(x), None, None]
    return arguments, [near(exact, dtype, 2), near(widened(x).log_softmax(1), dtype, 1)]


@case("CrossEntropyLossGrad")
def backward(rng, dtype):
    x, loss, labels, options = draw(rng, dtype)
    dy, log_probs = rng.values(loss(widened(x)).shape, dtype), widened(x).log_softmax(1).to(dtype)
    arguments = [dy, log_probs, *labels, None, None, *options, Out.like(x)]
    return arguments, [near(*autograd(loss, dy, x), dtype)]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("bad", [-1, 3])
def test_a_bad_class_changes_nothing(every_configuration, bad):
    x, options = torch.ones(2, 3), ["mean", -100, 0.0, 0.0, False]
    outs = [Out((1,), x.dtype), Out.like(x), None, None]
    made = Call(Rng(), "CrossEntropyLoss", x, torch.tensor([0, bad]), None, *options, *outs)
    with refused(507035, "target", f"is {bad}"):
        made.run()
    made.assert_unchanged()
