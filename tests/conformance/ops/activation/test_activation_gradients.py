"""More activations, and the gradients of them all, against PyTorch in double precision."""

import pytest
import torch
from torch.nn import functional

from acl import AclError
from calls import Out, Rng, Scalar, call
from composed import case, random_cases, rounded, widened
from gradients import pulled_back

pytestmark = pytest.mark.usefixtures("every_configuration")
aten = torch.ops.aten


def inputs(rng, dtype, shape=None):
    """With the corners of the activations among them, and some that are far out."""
    x = rng.values(rng.shape(least_size=0, most=400) if shape is None else shape, dtype)
    if dtype.is_floating_point:
        corners = torch.tensor([0, 0.5, -0.5, 3, -3, 2, -1, 200, -200], dtype=dtype)[: x.numel()]
        x.view(-1)[: len(corners)] = corners
    return x


def scalars(numbers):
    return [Scalar(each) if isinstance(each, float) else each for each in numbers]


def activation(name, function, *numbers):
    @case(name, draws=3)
    def draw(rng, dtype):
        x = inputs(rng, dtype)
        expected = rounded(function(widened(x), *numbers), 1, dtype)
        return [x, *scalars(numbers), Out.like(x)], [expected]


def gradient(name, function, *numbers, of_result=None):
    """`function` is PyTorch's gradient."""

    @case(name, draws=3)
    def draw(rng, dtype):
        x = inputs(rng, dtype)
        x, incoming = of_result(x) if of_result else x, rng.values(x.shape, dtype)
        exact = function(widened(incoming), widened(x), *numbers)
        expected = rounded(
            exact, widened(incoming).abs() * (2 + widened(x).abs().clamp(max=8)), dtype
        )
        return [incoming, x, *scalars(numbers), Out.like(x)], [expected]


activation("Hardtanh", functional.hardtanh, 1.0, 3.0)
activation("Celu", functional.celu, 1.5)
activation("Hardshrink", functional.hardshrink, 0.5)
activation("Softshrink", functional.softshrink, 0.5)
activation("Mish", functional.mish)
activation("LogSigmoid", functional.logsigmoid)
gradient("ThresholdBackward", aten.threshold_backward, 0.5)
gradient("SigmoidBackward", aten.sigmoid_backward, of_result=torch.sigmoid)
gradient("TanhBackward", aten.tanh_backward, of_result=torch.tanh)
gradient("SiluBackward", aten.silu_backward)
gradient("GeluBackward", lambda g, x: aten.gelu_backward(g, x, approximate="tanh"))
gradient("GeluBackwardV2", lambda g, x, form: aten.gelu_backward(g, x, approximate=form), "none")
gradient("HardtanhBackward", aten.hardtanh_backward, -1.0, 2.0)
gradient("HardswishBackwardV2", aten.hardswish_backward)
gradient("HardswishBackward", lambda g, x: g * torch.where(x.abs() <= 3, x / 3 + 0.5, x > 0))
gradient("HardsigmoidBackward", lambda g, x: g * (x.abs() < 3) / 6)
gradient("LeakyReluBackward", aten.leaky_relu_backward, 0.25, False)
gradient("SoftplusBackward", aten.softplus_backward, 2.0, 4.0)
gradient("HardshrinkBackward", aten.hardshrink_backward, 0.5)
gradient("SoftshrinkBackward", aten.softshrink_backward, 0.5)
gradient("MishBackward", aten.mish_backward)


def pair(rng, dtype, shape=None):
    x = inputs(rng, dtype, shape)
    return rng.values(x.shape, dtype), x


@case("EluBackward", draws=4)
def elu_backward(rng, dtype):
    (incoming, x), options = pair(rng, dtype), [1.5, 2.0, 0.5, rng.random() < 0.5]
    exact = aten.elu_backward(widened(incoming), *options, widened(x))
    return [incoming, *scalars(options), x, Out.like(x)], [rounded(exact, exact.abs() + 20, dtype)]


@case("LogSoftmaxBackward", draws=5)
def log_softmax_backward(rng, dtype):
    incoming, x = pair(rng, dtype)
    dim = rng.randrange(-max(x.dim(), 1), max(x.dim(), 1))
    y = widened(x).log_softmax(dim).to(dtype)
    exact = aten._log_softmax_backward_data(widened(incoming), widened(y), dim, torch.float64)
    sizes = widened(incoming).abs()
    sizes = sizes + widened(y).exp() * sizes.sum(dim, keepdim=True)
    return [incoming, y, dim, Out.like(x)], [rounded(exact, sizes, dtype)]


@case("LogSigmoidForward", draws=3)
def log_sigmoid_forward(rng, dtype):
    x = inputs(rng, dtype)
    buffer = rng.choice([(-widened(x).abs()).exp(), torch.zeros(0)])
    expected = [rounded(each, 1, dtype) for each in (functional.logsigmoid(widened(x)), buffer)]
    return [x, Out.like(x), Out.like(buffer, dtype)], expected


@case("LogSigmoidBackward", draws=3)
def log_sigmoid_backward(rng, dtype):
    incoming, x = pair(rng, dtype)
    (exact,) = pulled_back(functional.logsigmoid, incoming, x)
    return [incoming, x, x.flatten()[:0], Out.like(x)], [rounded(exact, 10, dtype)]


@case("Logit", draws=4)
def logit(rng, dtype):
    x, eps = inputs(rng, dtype) / 8 + 0.5, rng.choice([-1, 0.125])
    exact = widened(x).logit(None if eps < 0 else eps)
    return [x, eps, Out.like(x)], [rounded(exact, 1, dtype)]


@case("LogitGrad", draws=4)
def logit_gradient(rng, dtype):
    (incoming, x), eps = pair(rng, dtype), rng.choice([-1, 0.125])
    x = x / 8 + 0.5
    exact = aten.logit_backward(widened(incoming), widened(x), None if eps < 0 else eps)
    return [x, incoming, eps, Out.like(x)], [rounded(exact, exact.abs(), dtype)]


def slopes(rng, x):
    return rng.values([rng.choice([1, x.shape[1] if x.dim() > 1 else 1])], x.dtype, 0.3)


@case("Prelu", draws=5)
def prelu(rng, dtype):
    x = inputs(rng, dtype)
    weight = slopes(rng, x)
    return [x, weight, Out.like(x)], [rounded(widened(x).prelu(widened(weight)), 0, dtype)]


@case("PreluBackward", draws=5)
def prelu_backward(rng, dtype):
    incoming, x = pair(rng, dtype)
    weight = slopes(rng, x)
    exact = pulled_back(torch.prelu, incoming, x, weight)
    sizes = pulled_back(torch.prelu, incoming.abs(), x, weight)
    expected = [rounded(a, b.abs(), dtype) for a, b in zip(exact, sizes, strict=True)]
    return [incoming, x, weight, Out.like(x), Out.like(weight)], expected


@case("RReluWithNoise", draws=3)
def rrelu(rng, dtype):
    """Its slopes are the numbers of aclnnInplaceUniform."""
    x, key = inputs(rng, dtype), [rng.getrandbits(63), rng.getrandbits(63)]
    unit = x.to(torch.promote_types(dtype, torch.float32))
    drawn = 0.25 + widened(call(rng, "InplaceUniform", unit, 0, 1, *key)) / 2
    noise = torch.where(x > 0, 1, drawn)
    expected = [
        rounded(noise, 1, dtype),
        rounded(x * noise.to(dtype).double(), widened(x).abs(), dtype),
    ]
    return [x, Out.like(x), Scalar(0.25), Scalar(0.75), True, *key, Out.like(x)], expected


@case("InplaceRReluWithNoise", draws=3)
def rrelu_outside_training(rng, dtype):
    x = inputs(rng, dtype)
    expected = rounded(functional.leaky_relu(widened(x), 0.5), 0, dtype)
    return [x, Out.like(x), Scalar(0.25), Scalar(0.75), False, 1, 2], [expected]


def gated(rng, dtype):
    shape = list(rng.shape(1, most=200))
    dim = rng.randrange(-len(shape), len(shape))
    incoming = rng.values(shape, dtype)
    shape[dim] *= 2
    return incoming, rng.values(shape, dtype), dim


@case("Glu", draws=4)
def glu(rng, dtype):
    half, x, dim = gated(rng, dtype)
    return [x, dim, Out.like(half)], [rounded(functional.glu(widened(x), dim), 5, dtype)]


@case("GluBackward", draws=4)
def glu_backward(rng, dtype):
    incoming, x, dim = gated(rng, dtype)
    (exact,) = pulled_back(lambda x: functional.glu(x, dim), incoming, x)
    return [incoming, x, dim, Out.like(x)], [rounded(exact, 20, dtype)]


@case("EmbeddingDenseBackward", draws=6)
def embedding_backward(rng, dtype):
    rows = rng.choice([1, 5, 90])
    indices = rng.indices(rng.shape(0, 3, 200, least_size=0), rows)
    incoming = rng.values((*indices.shape, rng.choice([1, 7, 40])), dtype)
    options = [rows, rng.choice([-1, rng.randrange(rows)]), rng.random() < 0.4]
    exact, sizes = (
        aten.embedding_dense_backward(each, indices, *options)
        for each in (widened(incoming), widened(incoming).abs())
    )
    return [incoming, indices, *options, Out.like(exact, dtype)], [rounded(exact, sizes, dtype)]


test_random_cases = random_cases(__name__)

X = torch.ones(2, 3)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("GeluBackwardV2", [X, X, "erf", OUT], 'approximate is "erf"'),
        ("LeakyReluBackward", [X, X, Scalar(-1), True, OUT], "negativeSlope is -1"),
        ("Celu", [X, Scalar(0), OUT], "alpha is 0"),
        ("Softshrink", [X, Scalar(-1), OUT], "lambd is -1"),
        ("Prelu", [X, torch.ones(2), OUT], "1 element, or 3 along one axis"),
        ("Glu", [X, 1, OUT], "an even size"),
        ("RReluWithNoise", [X, OUT, Scalar(1), Scalar(0), True, 0, 0, OUT], "in order"),
        ("EmbeddingDenseBackward", [X, torch.tensor([0]), 2, 0, False, OUT], "grad has shape"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
