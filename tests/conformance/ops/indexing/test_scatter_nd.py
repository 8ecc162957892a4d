"""Scatters of whole slices, against loops."""

import itertools

import pytest
import torch

from calls import Call, Rng, updated
from composed import case, random_cases
from test_refusals import refused


@case("ScatterNdUpdate")
def by_coordinates(rng, dtype):
    target = rng.values(rng.shape(1, 5), dtype)
    count, batch = rng.randint(1, target.dim()), rng.shape(1, 2, 20, least_size=0)
    indices = torch.stack([rng.indices(batch, size).long() for size in target.shape[:count]], -1)
    updates, expected = rng.values((*batch, *target.shape[count:]), dtype), target.clone()
    for place in itertools.product(*map(range, batch)):
        expected[tuple(indices[place])] = updates[place]
    return [updated(target), indices.to(rng.choice([torch.int32, torch.int64])), updates], [
        (expected, 0)
    ]


@case("InplaceScatterUpdate")
def by_runs(rng, dtype):
    data = rng.values(rng.shape(2, 5), dtype)
    axis, shape, names_batches = rng.randrange(1, data.dim()), list(data.shape), rng.random() < 0.5
    shape[axis] = length = rng.randint(1, shape[axis])
    batches = (
        rng.sample(range(len(data)), rng.randint(1, len(data)))
        if names_batches
        else range(len(data))
    )
    updates, expected = rng.values((len(batches), *shape[1:]), dtype), data.clone()
    starts = rng.indices((len(batches),), data.shape[axis] - length + 1)
    for batch, start, update in zip(batches, starts, updates, strict=True):
        expected[batch].narrow(axis - 1, start, length).copy_(update)
    indices = (
        torch.stack([torch.tensor(batches).to(starts), starts], 1) if names_batches else starts
    )
    return [data, indices, updates, axis - rng.choice([0, data.dim()])], [(expected, 0)]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize(
    "arguments",
    [
        (
            "ScatterNdUpdate",
            updated(torch.zeros(3, 4)),
            torch.tensor([[0, 1], [1, 4]]),
            torch.ones(2),
        ),
        ("InplaceScatterUpdate", torch.zeros(2, 4), torch.tensor([0, 3]), torch.ones(2, 2), 1),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_place_past_the_end_changes_nothing(every_configuration, arguments):
    made = Call(Rng(), *arguments)
    with refused(507035, "is 4"):
        made.run()
    made.assert_unchanged()
