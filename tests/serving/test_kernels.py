"""The kernels that are served by name, against their own source in Triton's interpreter."""

import importlib
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl
from triton.runtime.interpreter import InterpretedFunction, TensorHandle
from vllm.v1.worker.block_table import _compute_slot_mapping_kernel


def kernels(name):
    return importlib.import_module(f"vllm_ascend.ops.triton.{name}")


def tensor_like(model, data):
    kind = tl.block_type(model.dtype, list(data.shape)) if data.ndim else model.dtype
    return tl.tensor(TensorHandle(np.atleast_1d(data).copy(), model.handle.dtype), kind)


def region(offsets, sizes):
    starts = [int(each.handle.data.item() if hasattr(each, "handle") else each) for each in offsets]
    return tuple(slice(at, at + int(size)) for at, size in zip(starts, sizes, strict=True))


# What a card's Triton adds to the language. Its blocks need not have powers of two as sizes.
def arange(start, end):
    data = np.arange(int(start), int(end), dtype=np.int32)
    return tl.tensor(TensorHandle(data, tl.int32), tl.block_type(tl.int32, [len(data)]))


def extract_slice(x, offsets, sizes, strides):
    return tensor_like(x, x.handle.data[region(offsets, sizes)])


def insert_slice(x, part, offsets, sizes, strides):
    data = x.handle.data.copy()
    data[region(offsets, sizes)] = part.handle.data
    return tensor_like(x, data)


def get_element(x, place):
    return tensor_like(x, x.handle.data[region(place, [1] * len(place))].reshape(()))


class Language:
    """The interpreter cannot compute in bfloat16."""

    def __getattr__(self, name):
        return {"bfloat16": tl.float32, "arange": arange}.get(name) or getattr(tl, name)


@pytest.fixture
def compare(monkeypatch):
    torch.manual_seed(0)
    kernels("triton_utils").init_device_properties_triton()

    def interpret(kernel, *values, **options):
        for helper in (extract_slice, insert_slice, get_element):
            monkeypatch.setitem(kernel.fn.__globals__, helper.__name__, helper)
        for name, value in ("tl", Language()), ("language", tl):
            monkeypatch.setitem(kernel.fn.__globals__, name, value)
        monkeypatch.setattr(triton._utils, "is_power_of_two", lambda size: True)
        InterpretedFunction(kernel.fn).run(*values, **options)

    def call(helper, *values, **options):
        return InterpretedFunction(helper.fn)(*values, **options)

    def run(function, arguments):
        found = function(*(x.npu() if torch.is_tensor(x) else x for x in arguments))
        return [each.cpu() for each in (found if isinstance(found, tuple) else [found])]

    def check(function, *arguments):
        served = run(function, arguments)
        monkeypatch.setattr(triton.JITFunction, "run", interpret)
        monkeypatch.setattr(triton.JITFunction, "__call__", call)
        torch.testing.assert_close(served, run(function, arguments))

    return check


def test_slot_mapping(compare):
    def map_slots(starts, positions, table, slots):
        _compute_slot_mapping_kernel[(len(starts),)](
            *(len(positions), len(slots), starts, positions, table, table.stride(0), 128, slots),
            TOTAL_CP_WORLD_SIZE=1,
            TOTAL_CP_RANK=0,
            CP_KV_CACHE_INTERLEAVE_SIZE=1,
            PAD_ID=-1,
            BLOCK_SIZE=1024,
        )
        return slots

    starts, positions = torch.tensor([0, 1, 1, 140, 143]).int(), torch.randint(384, [143])
    compare(
        map_slots, starts, positions, torch.randperm(12).view(4, 3).int(), torch.ones(200).int()
    )


@pytest.mark.parametrize("turned", [32, 64])
@pytest.mark.parametrize("by_halves", [False, True])
@pytest.mark.parametrize("has_cache", [False, True])
def test_rope(compare, turned, by_halves, has_cache):
    angles = [None, None, torch.randn(20, turned), torch.randint(20, [5])]
    angles = angles if has_cache else [*torch.randn(2, 5, turned // 2), None, None]
    heads = torch.randn(5, 6, 64), torch.randn(5, 2, 64)
    compare(kernels("rope").rope_forward_triton, *heads, *angles, turned, by_halves)
    compare(kernels("rope").rope_forward_triton_siso, heads[0], *angles, turned, by_halves)


@pytest.mark.parametrize("turned", [64, 128])
@pytest.mark.parametrize("has_bias", [False, True])
def test_split_normalise_and_turn(compare, turned, has_bias):
    weights, biases = torch.rand(2, 2, 128)
    compare(
        kernels("linearnorm.split_qkv_rmsnorm_rope").split_qkv_rmsnorm_rope_impl,
        *(torch.randn(5, 1024), torch.randn(20, turned), torch.randint(20, [5]), *weights),
        *(512, 256, 128, 1e-6, *(biases if has_bias else [])),
    )


def test_penalties(compare, monkeypatch):
    settings = SimpleNamespace(enable_reduce_sample=False)
    monkeypatch.setattr(kernels("bincount"), "get_ascend_config", lambda: settings)
    prompts, outputs = torch.randint(51, [2, 3, 30])
    penalties = torch.rand(3, 3) + 0.5
    function = kernels("penalty").apply_penalties_triton
    compare(function, torch.randn(3, 50), prompts, outputs, *penalties)


def test_scale_and_add(compare):
    compare(kernels("muls_add").muls_add_triton, *torch.randn(2, 7, 300), 0.3)


def test_an_unknown_kernel_is_refused_by_name():
    @triton.jit
    def muls_add_kernel(x):
        tl.store(x, 1)

    kernels("triton_utils").init_device_properties_triton()
    with pytest.raises(NotImplementedError, match=r"test_kernels\.muls_add_kernel"):
        muls_add_kernel[(1,)](torch.zeros(1).npu())
