"""The gradient of layer norm, against PyTorch in double precision."""

import torch

from calls import Out, Rng, call
from composed import case, random_cases, rounded, widened


@case("LayerNormBackward")
def layer_norm_backward(rng, dtype):
    x = rng.values(rng.shape(1, least_size=0), dtype)
    gradient, shape = rng.values(x.shape, dtype), list(x.shape[rng.randrange(x.dim()) :])
    weight = rng.choice([None, rng.values(shape, rng.choice([dtype, torch.float32]))])
    mask = [rng.random() < 0.7 for _ in range(3)]
    mask[rng.randrange(3)] = True
    wide = torch.ones(shape).double() if weight is None else widened(weight)
    _, mean, rstd = torch.native_layer_norm(widened(x), shape, None, None, 1e-2)
    mean, rstd = mean.float(), rstd.float()
    exact = torch.ops.aten.native_layer_norm_backward(
        widened(gradient), widened(x), shape, widened(mean), widened(rstd), wide, wide, [True] * 3
    )
    sizes = widened(gradient).abs() * (1 + ((widened(x) - mean) * rstd).abs())
    axes = tuple(range(-len(shape), 0))
    terms = sizes * wide.abs()
    of_input = rstd * (terms + terms.mean(axes, True) * (1 + ((widened(x) - mean) * rstd).abs()))
    of_parameters = sizes.sum_to_size(shape)
    expected = [rounded(exact[0], of_input, dtype)]
    expected += [rounded(each, of_parameters, torch.float32) for each in exact[1:]]
    outs = [Out.like(e) if wanted else None for (e, _), wanted in zip(expected, mask, strict=True)]
    arguments = [gradient, x, shape, mean, rstd, weight, None, mask, *outs]
    return arguments, [each for each, wanted in zip(expected, mask, strict=True) if wanted]


test_random_cases = random_cases(__name__)


def test_the_statistics_of_no_rows_may_be_an_empty_vector(every_configuration):
    x, statistic, weight = torch.ones(0, 5), torch.ones(0), torch.ones(5)
    arguments = [x, x, [5], statistic, statistic, weight, None, [True] * 3]
    outs = map(Out.like, (x, weight, weight))
    _, of_weight, of_bias = call(Rng(), "LayerNormBackward", *arguments, *outs)
    assert of_weight.tolist() == of_bias.tolist() == [0] * 5
