"""The kernels that take a convolution, a pooling or a norm's gradient whole: against their
decompositions, and for the same bits in every configuration and batch."""

import pytest
import torch

import acl
import composed
from calls import ACCEPTED, Out, Rng, assert_same, call
from cases import KEEP_GOING
from conftest import CONFIGURATIONS
from ops.convolution.test_convolution import LAYERS, draw_named_layer, run_layer
from test_fusion import IN_VISION

composed.import_every_family()
NAMES = [name for name in composed.CASES if any(x in name for x in IN_VISION)]


def listed(results):
    return results if isinstance(results, list) else [results]


def bits(results):
    return b"".join(x.flatten().clone().view(torch.uint8).numpy().tobytes() for x in results)


def in_every_configuration(compute):
    found = set()
    for settings in CONFIGURATIONS.values():
        with acl.started(KEEP_GOING | {**settings, "FOOTHILL_BF16_INSTRUCTIONS": "off"}):
            found.add(bits(compute()))
    return found


@pytest.mark.parametrize("name", NAMES)
def test_the_decomposition_is_right(name):
    rng = Rng(name, "decomposed")
    with acl.started(KEEP_GOING | {"FOOTHILL_DECOMPOSE": "1"}):
        for dtype in ACCEPTED[name] * 4:
            arguments, expected = composed.CASES[name].draw(rng, dtype)
            for result, each in zip(listed(call(rng, name, *arguments)), expected, strict=True):
                assert_same(result, *each, signed_zeros=False)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", LAYERS)
def test_a_convolution_has_the_same_bits_everywhere(name, dtype):
    layer = draw_named_layer(Rng(name), name, dtype)
    assert len(in_every_configuration(lambda: run_layer(Rng(), *layer))) == 1


@pytest.mark.skipif("cuda" in CONFIGURATIONS, reason="cuBLAS chooses the order")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", LAYERS)
def test_an_image_is_the_same_alone(device, name, dtype):
    x, weight, bias, gradient, options = draw_named_layer(Rng(name), name, dtype)
    x[0].view(-1)[0] = torch.inf
    batch = run_layer(Rng(), x, weight, bias, gradient, options)
    alone = run_layer(Rng(), x[-1:], weight, bias, gradient[-1:], options)
    for whole, part in zip(batch[:2], alone[:2], strict=True):
        assert_same(whole[-1:], part)


def norm_gradients(x, gradient, weight):
    """Of an input [N, C, L]: the layer norm along L, the batch norm, and 3 groups."""
    batch, channels, length = x.shape
    forward = {
        "LayerNorm": lambda x, w, b: torch.native_layer_norm(x, [length], w, b, 0.1),
        "BatchNorm": lambda x, w, b: torch.native_batch_norm(x, w, b, None, None, True, 0, 0.1),
        "GroupNorm": lambda x, w, b: torch.native_group_norm(x, w, b, *x.shape, 3, 0.1),
    }
    for name, function in forward.items():
        own = weight[: length if name == "LayerNorm" else channels]
        inputs = [each.double().requires_grad_() for each in (x, own, own)]
        result, *statistics = function(*inputs)
        statistics = [each.detach().float() for each in statistics]
        middle = {
            "LayerNorm": [[length], *statistics, own, None],
            "BatchNorm": [own, None, None, *statistics, True, 0.1],
            "GroupNorm": [*statistics, own, batch, channels, length, 3],
        }[name]
        outs = [Out.like(x), *[Out.like(own, torch.float32)] * 2]
        results = call(Rng(name), name + "Backward", gradient, x, *middle, [True] * 3, *outs)
        exact = torch.autograd.grad(result, inputs, gradient.double())
        for ours, each in zip(results, exact, strict=True):
            assert_same(ours, *composed.rounded(each, 4 * each.abs().max(), ours.dtype))
        yield from results


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("shape", [(50, 12, 49), (2, 6, 4133)], ids=str)
def test_a_norms_gradients_are_right_and_the_same_everywhere(shape, dtype):
    inputs = [Rng(i).values(each, dtype, 1) for i, each in enumerate([shape, shape, shape[2:]])]
    assert len(in_every_configuration(lambda: norm_gradients(*inputs))) == 1


def test_an_average_has_the_same_bits_everywhere():
    x = Rng().values((2, 5, 40, 2500), torch.float32)
    options = [[5, 31], [1], [2, 15], False, False, 0, 0, Out.like(x)]

    def both():
        yield call(Rng(), "AvgPool2d", x, *options)
        yield call(Rng(), "AvgPool2dBackward", x, x, *options)

    assert len(in_every_configuration(both)) == 1
