"""What the cases of pooling, padding, unfolding and interpolation share."""

from calls import Out
from composed import case
from gradients import linear_backward, linear_forward


def image(rng, dtype, count, least=1, may_lack_batch=True):
    batch = rng.choice([[1], [2], [2], [0], [] if may_lack_batch else [1]])
    sizes = [least + rng.randrange(36 // count - 4) for _ in range(count)]
    return rng.values((*batch, rng.choice([1, 3, 9]), *sizes), dtype)


def windows(rng, count):
    """The kernel, the stride and the padding. A window spans at most 5, with a dilation of 2."""
    kernel = [rng.randint(1, 3) for _ in range(count)]
    stride = [rng.randint(1, 3) for _ in range(count)]
    return [kernel, stride, [rng.randint(0, size // 2) for size in kernel]]


def linear(name, draw, gradient_name=None):
    """Registers a linear operator and its gradient.

    `draw` is a partial. It gives an input, the function of it, and the arguments between the two
    tensors.
    """

    def forward(rng, dtype):
        x, function, options = draw(rng, dtype)
        expected = linear_forward(function, x)
        return [x, *options, Out.like(expected[0])], [expected]

    def backward(rng, dtype):
        x, function, options = draw(rng, dtype)
        gradient, expected = linear_backward(rng, function, x)
        if name.startswith("Upsample"):
            return [gradient, options[0], list(x.shape), *options[1:], Out.like(x)], [expected]
        return [gradient, x, *([] if "Adaptive" in name else options), Out.like(x)], [expected]

    forward.__module__ = backward.__module__ = draw.func.__module__  # whose test runs them
    case(name, draws=4)(forward)
    case(*gradient_name or [name + "Backward"], draws=3)(backward)


def exactly(arguments, *expected):
    return [*arguments, *map(Out.like, expected)], [(each, 0) for each in expected]
