"""Frac in every kind of layout and overlap, bit for bit against PyTorch."""

import math

import pytest
import torch

import acl
from acl import Layout
from calls import Rng
from cases import FLOATS, INTEGERS, LARGE_LAYOUTS, NO_WORKSPACE, Buffer
from composed import case, exact_case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")


def reference(values):
    # PyTorch has no integer frac.
    return torch.zeros_like(values) if values.dtype in INTEGERS else torch.frac(values)


def check_frac(source, input_layout, target, out_layout):
    workspace = acl.run("aclnnFrac", source.tensor(input_layout), target.tensor(out_layout))
    out_layout.over(target.host).copy_(reference(input_layout.over(source.host)))
    target.assert_matches(computed=out_layout)
    return workspace


def check_apart(rng, input_layout, out_layout, dtype, misalignments=(0, 0)):
    source = rng.buffer(input_layout, dtype, misalignments[0])
    target = rng.buffer(out_layout, dtype, misalignments[1])
    assert check_frac(source, input_layout, target, out_layout) == NO_WORKSPACE
    source.assert_matches()


def check_in_place(buffer, layout):
    assert acl.run("aclnnInplaceFrac", buffer.tensor(layout)) == NO_WORKSPACE
    layout.over(buffer.host).copy_(reference(layout.over(buffer.host)))
    buffer.assert_matches(computed=layout)


@case("Frac", draws=2)
def frac(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    return exact_case([x], reference(x))


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS, ids=str)
def test_random_layouts(dtype):
    rng = Rng(dtype)
    for misalignment in [*range(64), *[0] * 56]:
        read = rng.any_layout(may_repeat=True)
        written = rng.any_layout(read.shape)
        other = rng.choice([0, misalignment, rng.randrange(64)])
        check_apart(rng, read, written, dtype, rng.sample([misalignment, other], 2))
        check_in_place(rng.buffer(written, dtype, misalignment), written)


@pytest.mark.parametrize("dtype", [*FLOATS, torch.int8], ids=str)
def test_overlap_reads_the_input_first(dtype):
    rng = Rng(dtype)
    for _ in range(120):
        out = rng.any_layout()
        pair = out if rng.random() < 0.15 else rng.any_layout(out.shape, may_repeat=True), out
        buffer = rng.buffer(max(pair, key=lambda layout: layout.end), dtype)
        workspace = check_frac(buffer, pair[0], buffer, out)
        read, written = (layout.over(torch.arange(len(buffer.host))) for layout in pair)
        if torch.equal(read, written) or not torch.isin(read.flatten(), written.flatten()).any():
            assert workspace == NO_WORKSPACE


def test_interleaved_views_need_no_workspace():
    even, odd = Layout((5000,), (2,), 0), Layout((5000,), (2,), 1)
    buffer = Rng().buffer(odd, torch.float32)
    assert check_frac(buffer, even, buffer, odd) == NO_WORKSPACE


def test_an_output_with_interleaved_axes_is_accepted():
    check_apart(Rng(), Layout.dense(3, 2), Layout((3, 2), (2, 3)), torch.float32)


@pytest.mark.parametrize("name", LARGE_LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_large_layouts(dtype, name):
    rng, layout = Rng(name), LARGE_LAYOUTS[name]
    dense = Layout.dense(*layout.shape)
    check_apart(rng, layout, dense, dtype)
    check_apart(rng, dense, layout, dtype)
    buffer = rng.buffer(layout, dtype)
    check_in_place(buffer, layout)
    buffer = rng.buffer(layout, dtype)
    check_frac(buffer, layout, buffer, dense)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("step", [1, 2])
def test_every_16_bit_input(dtype, step):
    everything = torch.arange(-(2**15), 2**15).to(torch.int16).view(dtype)
    layout = Layout((2**16,), (step,))
    check_in_place(Buffer.holding(everything, layout), layout)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_every_short_length(dtype):
    for length in range(131):
        rng, layout = Rng(length), Layout((length,), (1,), length % 17)
        check_apart(rng, Layout.dense(length), layout, dtype)
        check_in_place(rng.buffer(layout, dtype), layout)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_special_values(dtype):
    subnormal = torch.finfo(dtype).smallest_normal / 4
    values = [math.inf, -math.inf, math.nan, -3, -0.0, -2.75, subnormal]
    buffer = Buffer(torch.tensor(values, dtype=dtype))
    acl.run("aclnnInplaceFrac", buffer.tensor())
    result = buffer.download()
    assert result[:3].isnan().all()
    assert result[3:].tolist() == [0, 0, -0.75, subnormal]
    assert not result[3:5].signbit().any()
