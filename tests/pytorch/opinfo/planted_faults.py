"""Tests the comparison itself: plants one fault at a time, and demands that the run reports it."""

import contextlib
import io
import os
import re
import tempfile
from pathlib import Path
from unittest import mock

import main  # first, since it sets PyTorch's environment

# isort: split
import baseline
import torch

from cases import OPINFOS


def compare(name, *options):
    """The exit status and the report of the slice's cases of one OpInfo."""
    with contextlib.redirect_stdout(io.StringIO()) as report:
        status = main.main(["--quick", "--jobs=1", f"--only=^{name}$", *options])
    return status, report.getvalue()


def expect_failure(pattern, name, *options):
    status, report = compare(name, *options)
    assert status == 1 and re.search(pattern, report), f"{pattern!r} is not in\n{report}"


def planted(name, fault):
    """Passes the OpInfo's result on the device through `fault`, with the first input."""
    function = OPINFOS[name].op

    def faulty(x, *args, **kwargs):
        result = function(x, *args, **kwargs)
        return fault(result, x) if x.is_npu else result

    return mock.patch.object(OPINFOS[name], "op", faulty)


def expect_wrong(pattern, name, fault, *options):
    """With `--dtype` there is no baseline, so only the wrong verdict can fail the run."""
    with planted(name, fault):
        expect_failure(rf"wrong: .*\n +{pattern}", name, "--dtype=float32", *options)


def one_element_off(y, x):
    y[(-1,) * y.dim()] += 1e-4
    return y


def input_overwritten(y, x):
    x.detach().zero_()
    return y


def gradient_off(y, x):
    return y + 1e-4 * (x - x.detach())


def last_bit_off_in_the_queue(y, x):
    return y if os.environ["TASK_QUEUE_ENABLE"] == "0" else y * (1 + 2**-23)


def declined(y, x):
    raise RuntimeError("CPU fallback is disabled")


def test_wrong_values():
    expect_wrong("output 0 has", "frac", one_element_off)
    expect_wrong("input 0 has", "frac", input_overwritten)
    expect_wrong("with TASK_QUEUE_ENABLE=.: other bits", "frac", last_bit_off_in_the_queue)
    expect_wrong("output 0 has", "nn.functional.silu", gradient_off, "--backward")


def test_a_wrong_shape_does_not_hide_a_wrong_value():
    expect_wrong("output 0 is .*; output 1 has", "std_mean", lambda y, x: (y[0][None], y[1] + 1))


def test_a_listed_difference_excuses_no_other_value():
    def exact_gelu(y, x):
        return x * (1 + torch.erf(x / 2**0.5)) / 2

    def other_indices(y, x):
        return (y[0], y[1] + 1) if isinstance(y, tuple) else y

    with planted("nn.functional.gelu", exact_gelu):
        pattern = r"wrong: .*approximate: none.*\n +output 0 has"
        expect_failure(pattern, "nn.functional.gelu", "--dtype=float32", "--verbose")
    expect_wrong("output 1 has", "nn.functional.max_pool1d", other_indices)


def test_drifts():
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "baseline.tsv")
        copy.write_text(baseline.SLICE.read_text())
        with mock.patch.object(baseline, "SLICE", copy):
            assert compare("frac")[0] == 0
            with planted("frac", declined):
                worse = r"frac backward has drifted.*passed 2 -> 0, not ours 0 -> 2"
                expect_failure(rf"(?s){worse}.*--write-baseline", "frac")
                compare("frac", "--write-baseline")
            expect_failure("frac backward has drifted.*passed 0 -> 2, not ours 2 -> 0", "frac")
            assert compare("frac", "--write-baseline")[0] == 0
        assert copy.read_text() == baseline.SLICE.read_text()


if __name__ == "__main__":
    for test in [value for name, value in globals().items() if name.startswith("test_")]:
        test()
