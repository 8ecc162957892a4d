"""PyTorch's OpInfo samples as calls that can be made on either device."""

import inspect
import random
from dataclasses import dataclass, replace
from functools import cached_property, partial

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
    """Applies the function to each leaf of nested lists, tuples and dicts."""
    if isinstance(value, dict):
        return {key: mapped(function, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(mapped(function, item) for item in value)
    return function(value)


def leaves(value):
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def tensors_in(args, kwargs):
    return [x for x in leaves([*args, *kwargs.values()]) if torch.is_tensor(x)]


def copy_to(device, tensor):
    """Copies the whole storage, which keeps the strides and needs no operator."""
    if tensor.layout != torch.strided:
        return tensor.to(device)
    flat = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())
    copy = torch.empty(flat.shape, dtype=flat.dtype, device=device).copy_(flat)
    view = copy.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset()).detach()
    return view.conj() if tensor.is_conj() else view


def with_gaps(value):
    """A strided copy of a contiguous tensor, with an unused element between each two."""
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
    """One sample of an OpInfo, in one dtype, one layout and one way of calling it."""

    name: str  # the OpInfo's
    dtype: str
    variant: str  # plain, in-place, out or backward
    has_gaps: bool
    number: int  # the sample's position among those of the OpInfo in this dtype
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

    def call(self, args, kwargs, function=None):
        """The outputs as a flat list, or the gradients. `function` replaces the OpInfo's own."""
        info = OPINFOS[self.name]
        if self.variant == "backward":
            return self.gradients(function or info.op, args, kwargs, self.differentiated)
        if function:
            result = function(*args, **{key: kwargs[key] for key in kwargs.keys() - {"out"}})
            return [args[0].copy_(result)] if self.variant == "in-place" else leaves(result)
        if self.variant == "in-place":
            in_place_form(info)(*args, **kwargs)
            return [args[0]]
        result = info.op(*args, **kwargs)
        outputs = leaves(kwargs["out"] if self.variant == "out" else result)
        return without_sign_ambiguity(info, outputs)

    def gradients(self, function, args, kwargs, positions):
        """The gradients of the tensors at these positions, where each output's is a ramp.

        The ramp is rounded to the case's dtype, so the float64 reference gets the same numbers.
        """
        tensors = tensors_in(args, kwargs)
        inputs = [tensors[i].requires_grad_() for i in positions]
        outputs = without_sign_ambiguity(OPINFOS[self.name], leaves(function(*args, **kwargs)))
        outputs = [y for y in outputs if getattr(y, "requires_grad", False)]
        ramps = []
        for y in outputs:
            ramp = torch.linspace(-1, 2, y.numel()).to(getattr(torch, self.dtype))
            ramps.append(copy_to(y.device, ramp.to(y.dtype).reshape(y.shape)))
        return list(torch.autograd.grad(outputs, inputs, ramps, allow_unused=True))

    @cached_property
    def differentiated(self):
        """The positions of the floating tensors that PyTorch differentiates, unlike a running mean.

        Only a child process may ask, since a process that has run autograd cannot fork.
        """

        def is_accepted(positions):
            try:
                self.gradients(OPINFOS[self.name].op, *self.arguments_on("cpu"), positions)
            except Exception:
                return False
            return True

        tensors = tensors_in(self.args, self.kwargs)
        floats = [i for i, tensor in enumerate(tensors) if tensor.is_floating_point()]
        if len(floats) < 2 or is_accepted(floats):
            return floats
        return [i for i in floats if is_accepted([i])]


def without_sign_ambiguity(info, results):
    """Reduces an SVD to what is unique: the singular values, the vectors' magnitudes, the product.

    A pair of singular vectors may change sign together, and the extra columns of a full U or V
    may be any basis.
    """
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


def outputs_on_cpu(case):
    """None where PyTorch's CPU does not take the case."""
    try:
        return case.call(*case.arguments_on("cpu"))
    except Exception:
        return None


def forward_cases(plain, sample):
    """The plain call, and the same in place and with `out=` where the OpInfo has those forms."""
    info = OPINFOS[plain.name]
    yield plain
    if in_place_form(info) and torch.is_tensor(sample.input) and not sample.broadcasts_input:
        yield replace(plain, variant="in-place")
    if info.supports_out:
        try:
            args, kwargs = plain.arguments_on("cpu")
            results = leaves(info.op(*args, **kwargs))
            outs = tuple(torch.ones(result.shape, dtype=result.dtype) for result in results)
        except Exception:  # the CPU does not take the sample, or gives no tensor
            return
        out = outs[0] if len(outs) == 1 else outs
        yield replace(plain, variant="out", kwargs=plain.kwargs | {"out": out})


def samples_of(info, dtype):
    samples = list(info.sample_inputs("cpu", dtype, set_seed=False))
    yield from samples
    if isinstance(info, BinaryUfuncInfo):
        # With a Python number as either operand, the wheel calls another aclnn operator.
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


def dtypes_of(name, dtypes):
    """Those of the dtypes that PyTorch's CPU supports for the OpInfo."""
    supported = OPINFOS[name].supported_dtypes("cpu")
    return [dtype for dtype in dtypes if getattr(torch, dtype) in supported]


def cases_of(name, direction, dtypes, seed, most):
    """`most` limits the samples of each dtype to a seeded choice."""
    info = OPINFOS[name]
    if direction == "backward" and not info.supports_autograd:
        return
    for dtype in dtypes_of(name, dtypes):
        torch.default_generator.manual_seed(seed)
        random.seed(seed)
        numpy.random.seed(seed)
        samples = list(enumerate(samples_of(info, getattr(torch, dtype))))
        if most and len(samples) > most:
            samples = random.Random(f"{seed} {name} {dtype}").sample(samples, most)
        for number, sample in samples:
            args = sample.input, *sample.args
            plain = Case(name, dtype, "plain", False, number, args, sample.kwargs)
            backward = [replace(plain, variant="backward")]
            for case in forward_cases(plain, sample) if direction == "forward" else backward:
                yield case
                args, kwargs = mapped(with_gaps, (case.args, case.kwargs))
                yield replace(case, has_gaps=True, args=args, kwargs=kwargs)
