"""Losses and their gradients, against PyTorch in double precision."""

from functools import partial

import pytest
import torch

from acl import AclError
from calls import Call, Out, Rng, call
from composed import case, random_cases, rounded, widened
from gradients import pulled_back

pytestmark = pytest.mark.usefixtures("every_configuration")
aten = torch.ops.aten


def numbers(rng, shape, dtype):
    return rng.values(shape, dtype, 1)


def probabilities(rng, shape, dtype):
    return rng.values(shape, dtype, 1).sigmoid()


def draw_loss(rng, dtype, function, makers, weights, options):
    """Self and the target, the arguments after them, and the loss as a function of the two."""
    shape = rng.shape(most=300)
    given = [rng.choice([None, probabilities(rng, shape[-1:], dtype)]) for _ in range(weights)]
    rest = [rng.randrange(3), *map(rng.choice, options)]
    wide = [each if each is None else widened(each) for each in given]
    x, target = (make(rng, shape, dtype) for make in makers)
    return x, target, [*given, *rest], lambda x, target: function(x, target, *wide, *rest)


def backward(draw, position, rng, dtype):
    x, target, rest, function = draw(rng, dtype)
    incoming = numbers(rng, function(widened(x), widened(target)).shape, dtype)
    exact = pulled_back(function, incoming, x, target)[position]
    return [incoming, x, target, *rest, Out.like(x)], [rounded(exact, exact.abs() + 5, dtype)]


def loss(name, function, makers=(numbers, numbers), weights=0, options=()):
    draw = partial(draw_loss, function=function, makers=makers, weights=weights, options=options)

    @case(name, draws=5)
    def forward(rng, dtype):
        x, target, rest, function = draw(rng, dtype)
        exact = function(widened(x), widened(target))
        sizes = exact.abs() + (x.numel() if exact.dim() == 0 else 3)
        return [x, target, *rest, Out.like(exact, dtype)], [rounded(exact, sizes, dtype)]

    case(name + "Backward", draws=5)(lambda *drawn: backward(draw, 0, *drawn))
    return draw


loss("MseLoss", aten.mse_loss)
loss("L1Loss", aten.l1_loss)
loss("SmoothL1Loss", aten.smooth_l1_loss, options=[[0.5, 1, 2]])
loss(
    "SoftMarginLoss",
    lambda x, target, reduction: aten.soft_margin_loss(x, target.detach(), reduction),
)
loss("BinaryCrossEntropy", aten.binary_cross_entropy, (probabilities, probabilities), 1)
loss(
    "BinaryCrossEntropyWithLogits",
    aten.binary_cross_entropy_with_logits,
    (numbers, probabilities),
    2,
)
divergence = loss(
    "KlDiv",
    lambda x, target, reduction, is_log: aten.kl_div(x, target, reduction, log_target=is_log),
    (numbers, probabilities),
    options=[[False, True]],
)
case("KlDivTargetBackward", draws=5)(lambda *drawn: backward(divergence, 1, *drawn))


def draw_classes(rng, dtype, is_image):
    classes = rng.choice([1, 4, 70])
    batch = [rng.choice([0, 1, 9, 40])] if is_image or rng.random() < 0.8 else []
    area = [rng.randint(1, 4), 3] * is_image
    x, ignored = rng.values((*batch, classes, *area), dtype), rng.choice([-100, 0])
    target = rng.indices((*batch, *area), classes).long()
    target[rng.values(target.shape, dtype) > 2] = ignored
    return x, target, probabilities(rng, [classes], dtype), [rng.randrange(3), ignored]


def likelihood(name, function, gradient):
    @case(name, draws=8)
    def forward(rng, dtype):
        x, target, weight, options = draw_classes(rng, dtype, "2d" in name)
        exact = function(widened(x), target, widened(weight), *options)
        expected = [rounded(each, 3 * target.numel(), dtype) for each in exact]
        return [x, target, weight, *options, *(Out.like(each, dtype) for each in exact)], expected

    @case(name + "Backward", draws=8)
    def backward(rng, dtype):
        x, target, weight, options = draw_classes(rng, dtype, "2d" in name)
        losses, total = function(widened(x), target, widened(weight), *options)
        arguments = [
            numbers(rng, losses.shape, dtype),
            x,
            target,
            weight,
            *options,
            total.to(dtype),
        ]
        is_floating = [isinstance(each, torch.Tensor) and each is not target for each in arguments]
        exact = gradient(
            *(widened(a) if b else a for a, b in zip(arguments, is_floating, strict=True))
        )
        return [*arguments, Out.like(x)], [rounded(exact, exact.abs(), dtype)]


likelihood("NLLLoss", aten.nll_loss_forward, aten.nll_loss_backward)
likelihood("NLLLoss2d", aten.nll_loss2d_forward, aten.nll_loss2d_backward)


@case("MultilabelMarginLoss", draws=6)
def multilabel_margin(rng, dtype):
    shape = (*rng.choice([[], [1], [6]]), rng.choice([1, 4, 20]))
    x, target = numbers(rng, shape, dtype), rng.indices(shape, shape[-1], -1).long()
    reduction = rng.randrange(3)
    exact = aten.multilabel_margin_loss_forward(widened(x), target, reduction)
    expected = [rounded(each, each.abs() + 1, dtype) for each in exact]
    return [x, target, reduction, *(Out.like(each, dtype) for each in exact)], expected


def ctc_of(rng, dtype):
    """The arguments that both directions share, PyTorch's losses, and its alphas."""
    frames, count, blank = rng.choice([1, 5, 30]), rng.randint(1, 4), rng.choice([0, 4])
    log_probs = rng.values((frames, count, 5), dtype, 1).log_softmax(2)
    targets = rng.indices((count, 6), 4) + (blank == 0)
    lengths = [[rng.randint(1, frames) for _ in targets], [rng.randint(0, 6) for _ in targets]]
    if rng.random() < 0.5:
        targets = torch.cat([row[:length] for row, length in zip(targets, lengths[1], strict=True)])
    losses, alphas = torch._ctc_loss(widened(log_probs), targets, *lengths, blank)
    for own, frame_count, length in zip(alphas, *lengths, strict=True):
        own[frame_count:] = own[:, 2 * length + 1 :] = -torch.inf
    return [log_probs, targets, *lengths], blank, losses, alphas


def with_eight_states(alphas):
    return torch.nn.functional.pad(alphas, (0, -alphas.shape[2] % 8), value=-torch.inf)


@case("CtcLoss", draws=20)
def ctc_loss(rng, dtype):
    shared, blank, losses, alphas = ctc_of(rng, dtype)
    expected = [rounded(x, x.abs() + 1, dtype) for x in (losses, with_eight_states(alphas))]
    return [*shared, blank, False, *(Out.like(x) for x, _ in expected)], expected


@case("CtcLossBackward", listed=1, draws=20)
def ctc_gradient(rng, dtype):
    shared, blank, losses, alphas = ctc_of(rng, dtype)
    above, options = rng.values(losses.shape, dtype, 1), [blank, rng.random() < 0.5]
    if dtype.itemsize == 2:  # the operator gets these rounded, which here is no small error
        losses, alphas = widened(losses.to(dtype)), widened(alphas.to(dtype))
    exact = torch.ops.aten._ctc_loss_backward(
        widened(above), widened(shared[0]), *shared[1:], losses, alphas, *options
    )
    saved = [losses.to(dtype), with_eight_states(alphas).to(dtype)]
    return [above, *shared, *saved, *options, Out.like(shared[0])], [rounded(exact, 100, dtype)]


test_random_cases = random_cases(__name__)

X, ROW, TARGET = torch.ones(2, 3), torch.ones(3), torch.tensor([0, 1])
OUT, ONE = Out.like(X), Out((), torch.float32)


def test_a_target_that_is_no_class_changes_nothing():
    made = Call(Rng(), "NLLLoss", X, torch.tensor([-100, 3]), ROW, 1, -100, ONE, ONE)
    with pytest.raises(AclError, match=r"507035.*target\[1\] is 3, outside \[0, 3\)"):
        made.run()
    made.assert_unchanged()


def test_certain_shares_have_a_finite_loss():
    x, target = torch.tensor([0.0, 1, 0, 1]), torch.tensor([0.0, 0, 1, 1])
    assert call(Rng(), "BinaryCrossEntropy", x, target, None, 0, Out.like(x)).tolist() == [
        0,
        100,
        100,
        0,
    ]
    assert call(Rng(), "KlDiv", x, target, 0, False, Out.like(x)).tolist() == [0, 0, 0, -1]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("MseLoss", [X, X, 3, OUT], "reduction is 3"),
        ("MseLoss", [X, X, 1, OUT], r"it must have \[\]"),
        ("SmoothL1Loss", [X, X, 0, -1, OUT], "beta is -1"),
        ("MseLossBackward", [X.T, X, X, 0, OUT], "gradOutput has shape"),
        ("NLLLoss", [X, TARGET[:1], ROW, 1, 0, ONE, ONE], "target has shape"),
        ("NLLLoss", [X, TARGET, ROW[:2], 1, 0, ONE, ONE], "weight has shape"),
        ("NLLLoss2d", [X, TARGET, ROW, 1, 0, ONE, ONE], "self has rank 2"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
