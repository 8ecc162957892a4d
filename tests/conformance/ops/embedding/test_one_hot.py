"""OneHot, against its definition."""

import torch

from composed import case, exact_case, random_cases


@case("OneHot", draws=4)
def one_hot(rng, dtype):
    x = rng.indices(rng.shape(0, 7, 200, 0), 6).to(dtype)
    axis, on, off = rng.randint(0, x.dim()), torch.tensor([2.5]), torch.tensor([-1.0])
    expected = torch.where(x[..., None] == torch.arange(5), on, off).movedim(-1, axis)
    return exact_case([x, 5, on, off, axis], expected)


test_random_cases = random_cases(__name__)
