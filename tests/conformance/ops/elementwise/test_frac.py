import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import acl
from acl import Layout
from cases import FLOATS, INTEGERS, LARGE_LAYOUTS, NO_WORKSPACE, Buffer, layouts, seeds, shapes

pytestmark = pytest.mark.usefixtures("every_configuration")


def reference(values):
    # PyTorch has no integer frac.
    return torch.zeros_like(values) if values.dtype in INTEGERS else torch.frac(values)


def check_frac(source, input_layout, target, out_layout):
    workspace = acl.run("aclnnFrac", source.tensor(input_layout), target.tensor(out_layout))
    out_layout.over(target.host).copy_(reference(input_layout.over(source.host)))
    target.assert_matches(computed=out_layout)
    return workspace


def check_apart(input_layout, out_layout, dtype, seed=1, misalignments=(0, 0)):
    source = Buffer.random(input_layout, dtype, seed, misalignments[0])
    target = Buffer.random(out_layout, dtype, seed + 1, misalignments[1])
    assert check_frac(source, input_layout, target, out_layout) == NO_WORKSPACE
    source.assert_matches()


def check_in_place(buffer, layout):
    assert acl.run("aclnnInplaceFrac", buffer.tensor(layout)) == NO_WORKSPACE
    layout.over(buffer.host).copy_(reference(layout.over(buffer.host)))
    buffer.assert_matches(computed=layout)


layout_pairs = shapes().flatmap(lambda s: st.tuples(layouts(s, may_repeat=True), layouts(s)))


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS, ids=str)
@given(layout_pairs, seeds, st.tuples(st.integers(0, 63), st.integers(0, 63)))
def test_random_layouts(dtype, pair, seed, misalignments):
    check_apart(*pair, dtype, seed, misalignments)


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS, ids=str)
@given(shapes().flatmap(layouts), seeds, st.integers(0, 63))
def test_random_layouts_in_place(dtype, layout, seed, misalignment):
    check_in_place(Buffer.random(layout, dtype, seed, misalignment), layout)


@pytest.mark.parametrize("dtype", [*FLOATS, torch.int8], ids=str)
@given(layout_pairs, seeds)
def test_overlap_reads_the_input_first(dtype, pair, seed):
    buffer = Buffer.random(max(pair, key=lambda layout: layout.end), dtype, seed)
    workspace = check_frac(buffer, pair[0], buffer, pair[1])
    read, written = (layout.over(torch.arange(len(buffer.host))) for layout in pair)
    if torch.equal(read, written) or not torch.isin(read.flatten(), written.flatten()).any():
        assert workspace == NO_WORKSPACE


def test_interleaved_views_need_no_workspace():
    even, odd = Layout((5000,), (2,), 0), Layout((5000,), (2,), 1)
    buffer = Buffer.random(odd, torch.float32, 1)
    assert check_frac(buffer, even, buffer, odd) == NO_WORKSPACE


def test_an_output_with_interleaved_axes_is_accepted():
    check_apart(Layout.dense(3, 2), Layout((3, 2), (2, 3)), torch.float32)


@pytest.mark.parametrize("name", LARGE_LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_large_layouts(dtype, name):
    layout = LARGE_LAYOUTS[name]
    dense = Layout.dense(*layout.shape)
    check_apart(layout, dense, dtype)
    check_apart(dense, layout, dtype)
    buffer = Buffer.random(layout, dtype, 2)
    check_in_place(buffer, layout)
    buffer = Buffer.random(layout, dtype, 3)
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
        layout = Layout((length,), (1,), length % 17)
        check_apart(Layout.dense(length), layout, dtype, length)
        check_in_place(Buffer.random(layout, dtype, length), layout)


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
