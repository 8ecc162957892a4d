"""Convolutions and their gradients, against PyTorch in double precision."""

import pytest
import torch

import acl
from acl import AclError, Layout
from calls import Call, Out, Placed, Rng, assert_same, call
from composed import case, random_cases, rounded, widened
from conftest import CONFIGURATIONS
from gradients import masked, pulled_back

pytestmark = pytest.mark.usefixtures("every_configuration")


def draw_layer(rng, dtype):
    """An input, weights, and the arguments from the stride to the groups."""
    count, groups, transposed = (
        rng.randint(1, 3),
        rng.choice([1, 1, 2, 9, 20]),
        rng.random() < 0.4,
    )
    inputs, outputs = (rng.choice([1, 1, 2, 5] if groups > 2 else [1, 3, 18, 35]) for _ in "io")
    kernel, stride, dilation = ([rng.choice([1, 1, 2, 3]) for _ in range(count)] for _ in "ksd")
    sizes = [
        d * (k - 1) + rng.randint(1, 30 // count**2) for k, d in zip(kernel, dilation, strict=True)
    ]
    padding = [rng.randint(0, (size - 1) // 2 if transposed else 3) for size in sizes]
    extra = [rng.randrange(max(pair)) * transposed for pair in zip(stride, dilation, strict=True)]
    x = rng.values((rng.choice([0, 1, 1, 1, 2, 3]), groups * inputs, *sizes), dtype)
    channels = (groups * inputs, outputs) if transposed else (groups * outputs, inputs)
    weight = rng.values((*channels, *kernel), dtype, 1)
    return x, weight, [stride, padding, dilation, transposed, extra, groups]


def expect(function, *inputs):
    wide = [widened(x) for x in inputs]
    return rounded(function(*wide), function(*map(torch.abs, wide)), inputs[0].dtype)


def expect_gradients(function, gradient, *inputs):
    exact = pulled_back(function, gradient, *inputs)
    sizes = pulled_back(function, gradient.abs(), *map(torch.abs, inputs))
    return [rounded(*pair, gradient.dtype) for pair in zip(exact, sizes, strict=True)]


def convolver(options):
    return lambda x, weight, bias=None: torch.convolution(x, weight, bias, *options)


def bias_for(rng, weight, options):
    return rng.values([weight.shape[1] * options[5] if options[3] else len(weight)], weight.dtype)


@case("Convolution", optional=("bias",), draws=25)
def convolution(rng, dtype):
    x, weight, options = draw_layer(rng, dtype)
    bias = rng.choice([[], [bias_for(rng, weight, options)]])
    expected = expect(convolver(options), x, weight, *bias)
    return [x, weight, *(bias or [None]), *options, Out.like(expected[0]), 0], [expected]


@case("ConvolutionBackward", optional=("biasSizes",), draws=25)
def convolution_backward(rng, dtype):
    x, weight, options = draw_layer(rng, dtype)
    bias = bias_for(rng, weight, options)
    gradient = rng.values(convolver(options)(widened(x), widened(weight)).shape, dtype)
    mask, outs, expected = masked(
        rng, expect_gradients(convolver(options), gradient, x, weight, bias)
    )
    return [gradient, x, weight, list(bias.shape), *options, mask, 0, *outs], expected


@case("ConvDepthwise2d", optional=("bias",), draws=3)
def depthwise(rng, dtype):
    channels, each = rng.choice([1, 5, 24]), rng.randint(1, 2)
    x, weight = (
        rng.values((2, channels, 9, 7), dtype),
        rng.values((channels * each, 1, 3, 2), dtype),
    )
    options = [[2, 1], [1, 0], [1, 2], False, [0], channels]
    bias = bias_for(rng, weight, options)
    expected = expect(convolver(options), x, weight, bias)
    return [x, weight, [3, 2], bias, *options[:3], Out.like(expected[0]), 0], [expected]


def draw_tbc(rng, dtype):
    pad = rng.randint(0, 2)
    inputs = [rng.values(shape, dtype) for shape in [(9, 2, 5), (3, 5, 4), (4,)]]
    return inputs, pad, lambda *wide: torch.conv_tbc(*wide, pad)


@case("ConvTbc", draws=2)
def tbc(rng, dtype):
    inputs, pad, function = draw_tbc(rng, dtype)
    expected = expect(function, *inputs)
    return [*inputs, pad, Out.like(expected[0]), 0], [expected]


@case("ConvTbcBackward", draws=2)
def tbc_backward(rng, dtype):
    inputs, pad, function = draw_tbc(rng, dtype)
    gradient = rng.values((7 + 2 * pad, 2, 4), dtype)
    expected = expect_gradients(function, gradient, *inputs)
    return [gradient, *inputs, pad, 0, *map(Out.like, inputs)], expected


test_random_cases = random_cases(__name__)


def dense(x):
    return Placed(x, Layout.dense(*x.shape))


def spaced(x):
    return Placed(
        x, Layout(tuple(x.shape), tuple(2 * each for each in Layout.dense(*x.shape).strides))
    )


def fma_sum(left, right):
    """Fused multiply-adds of floats. Their products are exact in double."""
    total = torch.zeros(len(left), right.shape[1])
    for a, b in zip(left.T.double(), right.double(), strict=True):
        total = (total + a[:, None] * b).float()
    return total


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize(("groups", "inputs", "outputs"), [(1, 33, 83), (37, 1, 1), (18, 2, 3)])
def test_the_order_of_a_sum(dtype, groups, inputs, outputs):
    """Several blocks of positions and of channels, and for one group two blocks of K."""
    rng = Rng(groups)
    x = rng.values((2, groups * inputs, 21, 20), dtype)
    weight = rng.values((groups * outputs, inputs, 3, 3), dtype)
    windows = torch.nn.functional.unfold(x.float(), 3, padding=1).transpose(0, 1).flatten(1)
    totals = []
    for left, right in zip(weight.flatten(1).chunk(groups), windows.chunk(groups), strict=True):
        blocks = zip(left.split(160, 1), right.split(160), strict=True)
        totals.append(sum(fma_sum(*block) for block in blocks))
    expected = torch.cat(totals).view(-1, 2, 21, 20).transpose(0, 1).to(dtype)
    options = [[1], [1], [1], False, [0], groups]
    # On a GPU, cuDNN chooses the order for dense tensors.
    for place in [spaced] if "cuda" in CONFIGURATIONS else [dense, lambda each: each]:
        out = place(Out.like(expected))
        assert_same(
            call(rng, "Convolution", place(x), place(weight), None, *options, out, 0), expected
        )


def run_layer(rng, x, weight, bias, gradient, options, place=dense):
    """The result, and the gradients of the input and the weights."""
    outs = [place(Out.like(each)) for each in (gradient, x, weight)]
    x, weight, gradient = map(place, (x, weight, gradient))
    mask = [True, True, False]
    return [
        call(rng, "Convolution", x, weight, bias, *options, outs[0], 0),
        *call(
            rng,
            "ConvolutionBackward",
            gradient,
            x,
            weight,
            None,
            *options,
            mask,
            0,
            *outs[1:],
            None,
        ),
    ]


# The input's shape, the weights', the stride, the padding, the dilation and the groups.
LAYERS = {
    "3x3": ((2, 50, 9, 7), (67, 50, 3, 3), [1], [1], [1], 1),
    "3x3, many channels": ((3, 135, 6, 6), (150, 135, 3, 3), [1], [0], [1], 1),
    "3x3, many tiles": ((1, 48, 15, 71), (49, 48, 3, 3), [1], [3, 1], [1], 1),
    "1x1": ((3, 40, 7, 7), (70, 40, 1, 1), [1], [0], [1], 1),
    "1x1, many positions": ((2, 30, 33, 40), (34, 30, 1, 1), [1], [0], [1], 1),
    "1x1, strided": ((2, 40, 9, 12), (70, 40, 1, 1), [2, 3], [0], [1], 1),
    "few filters": ((2, 33, 29, 37), (3, 33, 3, 3), [1], [1], [1], 1),
    "few channels": ((2, 2, 45, 70), (20, 2, 7, 7), [2], [3], [1], 1),
    "depthwise": ((2, 21, 13, 150), (21, 1, 7, 7), [1], [3], [1], 21),
    "depthwise, 2x5": ((2, 17, 9, 11), (17, 1, 2, 5), [1], [1, 0], [1], 17),
    "depthwise, strided": ((2, 35, 75, 61), (35, 1, 3, 5), [2, 3], [1, 6], [2, 1], 35),
    "depthwise, a signal": ((2, 9, 2500), (9, 1, 4), [1], [3], [1], 9),
}


def draw_named_layer(rng, name, dtype):
    shape, filters, stride, padding, dilation, groups = LAYERS[name]
    x, weight = rng.values(shape, dtype), rng.values(filters, dtype, 1)
    options = [stride, padding, dilation, False, [0], groups]
    gradient = rng.values(convolver(options)(x.float(), weight.float()).shape, dtype, 0.1)
    return x, weight, bias_for(rng, weight, options), gradient, options


def expect_layer(x, weight, bias, gradient, options):
    function = convolver(options)
    return [expect(function, x, weight, bias), *expect_gradients(function, gradient, x, weight)]


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_of_a_model(name, dtype):
    rng = Rng(name)
    layer = draw_named_layer(rng, name, dtype)
    for place in (dense, lambda each: each):
        for result, expected in zip(
            run_layer(rng, *layer, place), expect_layer(*layer), strict=True
        ):
            assert_same(result, *expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_what_is_not_finite_stays_in_its_windows(dtype):
    rng = Rng()
    x, _, _, gradient, _ = layer = draw_named_layer(rng, "3x3", dtype)
    x[0, 3, 0, 0], x[1, 7, 5, 6], gradient[1, 2, 4, 3] = torch.inf, torch.nan, -torch.inf
    for result, expected in zip(run_layer(rng, *layer), expect_layer(*layer), strict=True):
        assert_same(result, expected[0], expected[1].nan_to_num(0, 0))


def test_the_workspace_holds_no_windows():
    x, weight = torch.ones(1, 8, 40, 40), torch.ones(8, 8, 7, 7)
    made = Call(Rng(), "Convolution", x, weight, None, [1], [3], [1], False, [0], 1, Out.like(x), 0)
    size, executor = acl.plan(made.name, *made.arguments)
    acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
    assert size < 1.5 * x.nbytes


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({1: torch.ones(4, 3, 3)}, "it must have 3 channels"),
        ({1: torch.ones(4, 2, 6)}, "a window spans 6 elements"),
        ({1: torch.ones(4, 2, 0)}, r"the kernel of weight is \[0\]"),
        ({3: [0]}, r"stride is \[0\]"),
        ({3: [1, 1]}, "stride has 2 items"),
        ({4: [-1]}, r"padding is \[-1\]"),
        ({5: [2**40]}, "dilation is"),
        ({8: 0}, "groups is 0"),
        ({8: 3}, "a multiple of groups"),
        ({1: torch.ones(2, 4, 3), 6: True, 7: [1]}, "outputPadding has the item 1"),
        ({1: torch.ones(2, 4, 3), 6: True, 4: [4]}, "it must leave some of the output"),
        ({10: 7}, "cubeMathType is 7"),
    ],
)
def test_a_rule(changes, words):
    x, weight, out = torch.ones(1, 2, 5), torch.ones(4, 2, 3), Out((1, 4, 3), torch.float32)
    arguments = dict(enumerate([x, weight, None, [1], [0], [1], False, [0], 1, out, 0]))
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), "Convolution", *(arguments | changes).values())
