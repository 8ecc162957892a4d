"""The rotary embedding of a query and a key in place, against the formula in double precision."""

import torch

from calls import Rng, call, updated
from composed import case, near, random_cases, widened
from test_refusals import INVALID, refused


def turned(x, mode):
    if mode == "half":
        first, second = x.chunk(2, -1)
        return torch.cat([-second, first], -1)
    return torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2)


def draw(rng, dtype, mode):
    layout = rng.randint(1, 4)
    letters = ["BSND", "SBND", "BNSD", "TND"][layout - 1]
    sizes = {letter: rng.randint(1, 5) for letter in "BST"} | {"D": 2 * rng.randint(1, 20)}
    query, key, cos, sin = (
        rng.values([sizes.get(letter, heads) for letter in letters], dtype)
        for heads in (4, 2, 1, 1)
    )
    expected = [
        near(widened(x) * cos + turned(widened(x), mode) * sin, dtype, 1) for x in (query, key)
    ]
    return [updated(query), updated(key), cos, sin, layout], expected


@case("ApplyRotaryPosEmb")
def halves(rng, dtype):
    return draw(rng, dtype, "half")


@case("ApplyRotaryPosEmbV2")
def either(rng, dtype):
    mode = rng.choice(["half", "interleave"])
    arguments, expected = draw(rng, dtype, mode)
    return [*arguments, mode], expected


test_random_cases = random_cases(__name__)


def test_the_heads_share_one_cos(every_configuration):
    x = torch.ones(1, 3, 2, 4)
    with refused(INVALID, "with layout 1 its axis 2 must have size 1"):
        call(Rng(), "ApplyRotaryPosEmb", updated(x), updated(x), x, x, 1)
