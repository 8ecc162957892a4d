"""PyTorch's OpInfo samples as calls that can be made on either device."""

import inspect
import random
from dataclasses import dataclass
from functools import partial

import numpy
import torch
from extras import EXTRAS
from torch.testing._internal import common_methods_invocations as invocations
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, SampleInput

DTYPES = (
    *("float32", "float16", "bfloat16", "float64", "complex64", "complex128"),
    *("int64", "int32", "int16", "int8", "uint8", "bool", "uint16", "uint32", "uint64"),
)
OPINFOS = {info.full_name: info for info in (*invocations.op_db, *EXTRAS)}

# Reseeding around a call is slow, and would hide that the call draws random numbers.
invocations.wrapper_set_seed = lambda function, *args, **kwargs: function(*args, **kwargs)


def mapped(function, value):
    if isinstance(value, dict):
        return {key: mapped(function, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(mapped(function, item) for item in value)
    return function(value)


def leaves(value):
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def copy_to(device, tensor):
    """Copies the whole storage, which keeps the strides and needs no operator."""
    if tensor.layout != torch.strided:
        return tensor.to(device)
    flat = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())
    copy = torch.empty(flat.shape, dtype=flat.dtype, device=device).copy_(flat)
    view = copy.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset()).detach()
    return view.conj() if tensor.is_conj() else view


def with_gaps(value):
    """The same values with a gap after each. Expanded tensors are left as they are."""
    if not torch.is_tensor(value) or value.layout != torch.strided or not value.is_contiguous():
        return value
    return torch.ones((*value.shape, 2), dtype=value.dtype)[..., 1].copy_(value)


def brief(value):
    if torch.is_tensor(value):
        flag = ".conj()" if value.is_conj() else ""
        return f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}{flag}"
    return value


@dataclass
class Case:
    name: str
    dtype: str
    variant: str  # plain, in-place, out or backward
    has_gaps: bool
    number: int
    args: tuple
    kwargs: dict

    def __str__(self):
        layout = "with gaps" if self.has_gaps else "as given"
        arguments = f"{mapped(brief, self.args)} {mapped(brief, self.kwargs)}".replace("'", "")
        return f"{self.name} {self.dtype} {self.variant}, {layout}, #{self.number}: {arguments}"

    def arguments_on(self, device, convert=lambda value: value):
        def place(value):
            value = convert(value)
            return copy_to(device, value) if torch.is_tensor(value) else value

        args, kwargs = mapped(place, self.args), mapped(place, self.kwargs)
        if "device" in kwargs or OPINFOS[self.name].is_factory_function:
            kwargs["device"] = device
        return args, kwargs

    def call(self, args, kwargs):
        info = OPINFOS[self.name]
        if self.variant == "backward":
            return gradients(info, args, kwargs)
        if self.variant == "in-place":
            in_place_form(info)(*args, **kwargs)
            return [args[0]]
        result = info.op(*args, **kwargs)
        return without_sign_ambiguity(
            info, leaves(kwargs["out"] if self.variant == "out" else result)
        )


def without_sign_ambiguity(info, results):
    """A pair of singular vectors may point either way, and those past the values anywhere."""
    if info.full_name not in ("svd", "linalg.svd"):
        return results
    u, values, v = (each.cpu() for each in results)
    count = values.shape[-1]
    u, v = u[..., :count], (v if info.full_name == "svd" else v.mH)[..., :count]
    return [u.abs(), values, v.abs(), (u * values[..., None, :]) @ v.mH]


def in_place_form(info):
    if inspect.isfunction(info.op) and "inplace" in inspect.signature(info.op).parameters:
        return info.inplace_variant or partial(info.op, inplace=True)
    return info.inplace_variant


def gradients(info, args, kwargs):
    inputs = [x for x in leaves(args) if torch.is_tensor(x) and x.is_floating_point()]
    for tensor in inputs:
        tensor.requires_grad_()
    results = without_sign_ambiguity(info, leaves(info.op(*args, **kwargs)))
    outputs = [y for y in results if getattr(y, "requires_grad", False)]
    weights = [
        copy_to(y.device, torch.linspace(-1, 2, y.numel()).to(y.dtype).reshape(y.shape))
        for y in outputs
    ]
    return list(torch.autograd.grad(outputs, inputs, weights, allow_unused=True))


def variants(info, dtype, sample, backward):
    """Each way to call the sample, with the keywords that it adds."""
    if backward:
        if info.supports_autograd:
            yield "backward", {}
        return
    yield "plain", {}
    if in_place_form(info) and torch.is_tensor(sample.input) and not sample.broadcasts_input:
        yield "in-place", {}
    if info.supports_out:
        args = sample.input, *sample.args
        probe = Case(info.full_name, dtype, "plain", False, 0, args, sample.kwargs)
        try:
            args, kwargs = probe.arguments_on("cpu")
            results = leaves(info.op(*args, **kwargs))
            outs = tuple(torch.ones(result.shape, dtype=result.dtype) for result in results)
        except Exception:  # the CPU does not take the sample, or gives no tensor
            return
        yield "out", {"out": outs[0] if len(outs) == 1 else outs}


def samples_of(info, dtype):
    samples = list(info.sample_inputs("cpu", dtype, set_seed=False))
    yield from samples
    if isinstance(info, BinaryUfuncInfo):
        # A Python number on either side leads to another operator.
        pairs = [s for s in samples if all(map(is_nonempty_tensor, (s.input, *s.args[:1])))]
        for sample in pairs[1:4]:
            left, right, *rest = sample.input, *sample.args
            for first, second in (
                (left, right.flatten()[0].item()),
                (left.flatten()[0].item(), right),
            ):
                yield SampleInput(first, args=(second, *rest), kwargs=sample.kwargs)


def is_nonempty_tensor(value):
    return torch.is_tensor(value) and value.numel() > 0


def cases_of(name, dtypes, options, most):
    """`most` limits the samples of each dtype to a seeded choice."""
    info = OPINFOS[name]
    for dtype in dtypes:
        if getattr(torch, dtype) not in info.supported_dtypes("cpu"):
            continue
        torch.default_generator.manual_seed(options.seed)
        random.seed(options.seed)
        numpy.random.seed(options.seed)
        samples = list(enumerate(samples_of(info, getattr(torch, dtype))))
        if most and len(samples) > most:
            samples = random.Random(f"{options.seed} {name} {dtype}").sample(samples, most)
        for number, sample in samples:
            for variant, more in variants(info, dtype, sample, options.backward):
                given = (sample.input, *sample.args), sample.kwargs | more
                yield Case(name, dtype, variant, False, number, *given)
                yield Case(name, dtype, variant, True, number, *mapped(with_gaps, given))
