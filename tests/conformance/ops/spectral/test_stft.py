"""The short-time Fourier transform, against PyTorch in double precision."""

import torch

from calls import Out, Rng, call
from composed import case, random_cases, widened
from test_refusals import INVALID, refused


@case("Stft", draws=12)
def stft(rng, dtype):
    n = rng.choice([1, 2, 12, 17, 64, 90, 400])
    x = rng.values((*rng.shape(0, 1, 3), n + rng.randint(0, 200)), dtype)
    hop, length = rng.randint(1, 60), rng.choice([n, rng.randint(1, n)])
    window = rng.choice([None, rng.values((length,), rng.choice([dtype, dtype.to_real()]), 1)])
    normalized, onesided, as_complex = (rng.random() < 0.5 for _ in range(3))
    onesided &= not dtype.is_complex
    wide = torch.ones(length).double() if window is None else widened(window)
    exact = torch.stft(
        widened(x),
        n,
        hop,
        length,
        wide,
        False,
        normalized=normalized,
        onesided=onesided,
        return_complex=True,
    )
    expected = exact.to(dtype.to_complex())
    expected = expected if as_complex else torch.view_as_real(expected)
    tolerance = 16 * torch.finfo(dtype).eps * (exact.abs().max().item() + 1)
    arguments = [x, window, Out.like(expected), n, hop, length, normalized, onesided, as_complex]
    return arguments, [(expected, tolerance)]


test_random_cases = random_cases(__name__)


def test_a_long_prime_length_is_refused(every_configuration):
    out = Out((2053, 1), torch.complex64)
    with refused(INVALID, "nFft is 2053", "a gap in Foothill"):
        call(Rng(), "Stft", torch.ones(2053), None, out, 2053, 1, 2053, False, False, True)
