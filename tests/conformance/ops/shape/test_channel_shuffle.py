"""Shuffling channels, against PyTorch."""

import pytest
import torch
from torch.nn import functional

from acl import AclError
from calls import Out, Rng, call, moved
from composed import case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")


@case("ChannelShuffle", draws=2)
def channel_shuffle(rng, dtype):
    groups = rng.randint(1, 4)
    x = rng.values((2, groups * rng.randint(1, 5), *rng.shape(1, 3, 50)), dtype)
    expected = moved(lambda bits: functional.channel_shuffle(bits, groups), x)
    return [x, groups, Out.like(x)], [(expected, 0)]


test_random_cases = random_cases(__name__)


X = torch.ones(1, 2, 2, 2)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("ChannelShuffle", [X, 3, OUT], "groups is 3"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
