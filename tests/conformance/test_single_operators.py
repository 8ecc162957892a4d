"""The single-operator API as a C program meets it. tests/pytorch runs its whole table."""

import ctypes
from ctypes import byref, c_float, c_int64, c_size_t, c_void_p

import pytest
import torch

import acl
from acl import DTYPE_CODES, TOOLKIT
from blocked import FRACTAL_NZ, FRACTAL_Z, NC1HWC0, packed, unpacked
from calls import Out, Rng, assert_same
from cases import Buffer
from programs import foothill
from test_refusals import INVALID, refused

lib = ctypes.CDLL(str(TOOLKIT / "lib64/libacl_op_compiler.so"))
for creator in (lib.aclCreateTensorDesc, lib.aclCreateDataBuffer, lib.aclopCreateAttr):
    creator.restype = c_void_p
lib.aclGetTensorDescSize.restype = lib.aclGetCompileoptSize.restype = c_size_t

F32, X, ND, JIT_COMPILE = torch.float32, Rng().values((3, 4), torch.float32), 2, 10
NAMES = foothill("ops").stdout.split("aclopCompileAndExecute takes:")[1].split("\n\n")[0].split()


def numbers(values):
    return (c_int64 * len(values))(*values)


class Described:
    """A tensor or an Out on the device, or a list of integers on the host."""

    def __init__(self, given, format=ND):
        is_on_host = isinstance(given, list)
        values = torch.tensor(given) if is_on_host else given
        values = (
            torch.zeros(values.shape, dtype=values.dtype) if isinstance(values, Out) else values
        )
        self.shape, self.format = values.shape, format
        self.storage = (
            values.contiguous()
            if format == ND
            else packed(values.view(torch.int32), format).view(F32)
        )
        self.memory = None if is_on_host else Buffer(self.storage.flatten())
        code, address = (
            DTYPE_CODES[values.dtype],
            self.storage.data_ptr() if is_on_host else self.memory.address,
        )
        self.desc = c_void_p(lib.aclCreateTensorDesc(code, values.dim(), numbers(values.shape), ND))
        self.buffer = c_void_p(
            lib.aclCreateDataBuffer(c_void_p(address), c_size_t(self.storage.nbytes))
        )
        acl.check(lib.aclSetTensorPlaceMent(self.desc, is_on_host))
        acl.check(lib.aclSetTensorFormat(self.desc, format))
        acl.check(lib.aclSetTensorShape(self.desc, self.storage.dim(), numbers(self.storage.shape)))

    def result(self):
        storage = self.memory.download().view(self.storage.shape)
        return (
            storage
            if self.format == ND
            else unpacked(storage.view(torch.int32), self.format, self.shape).view(F32)
        )

    def __del__(self):
        lib.aclDestroyTensorDesc(self.desc)
        lib.aclDestroyDataBuffer(self.buffer)


def set_attribute(attributes, name, value):
    match value:
        case bool():
            return lib.aclopSetAttrBool(attributes, name, value)
        case int():
            return lib.aclopSetAttrInt(attributes, name, c_int64(value))
        case float():
            return lib.aclopSetAttrFloat(attributes, name, c_float(value))
        case str():
            return lib.aclopSetAttrString(attributes, name, value.encode())
    return lib.aclopSetAttrListInt(attributes, name, len(value), numbers(value))


def run(name, inputs, outputs, execute=lib.aclopCompileAndExecute, **given):
    sides = [
        [x if isinstance(x, Described) else Described(x) for x in side]
        for side in (inputs, outputs)
    ]
    arguments, attributes = [], c_void_p(lib.aclopCreateAttr())
    for side in sides:
        handles = c_void_p * len(side)
        arguments += [
            len(side),
            handles(*(x.desc for x in side)),
            handles(*(x.buffer for x in side)),
        ]
    try:
        for key, value in given.items():
            acl.check(set_attribute(attributes, key.encode(), value))
        acl.check(execute(name.encode(), *arguments, attributes, 0, 0, None, None))
    finally:
        lib.aclopDestroyAttr(attributes)
    acl.check(acl.lib.aclrtSynchronizeStream(None))
    return sides[1][0].result()


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "expected"),
    [
        ("Add", [X, X[0]], {}, X + X[0]),
        ("LeakyRelu", [X], {"negative_slope": 0.25}, X.where(X > 0, X / 4)),
        ("ReduceMax", [X, [0]], {"keep_dims": False}, X.amax(0)),
        ("Transpose", [X, [1, 0]], {}, X.T),
        ("AsStrided", [X, [2, 2], [5, 2], [1]], {}, X.as_strided((2, 2), (5, 2), 1)),
        ("StridedSlice", [X, [-1, 0], [0, 9], [-1, 3]], {"end_mask": 1}, X.flip(0)[:, ::3]),
        ("ConcatD", [X, X[:1], X], {"concat_dim": 0, "N": 3}, torch.cat([X, X[:1], X])),
        ("PadV3", [X, [0, 0, 1, 2]], {"mode": "edge"}, X[:, [0, 0, 1, 2, 3, 3, 3]]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_operator(lenient_device, name, inputs, attributes, expected):
    assert_same(run(name, inputs, [Out.like(expected)], **attributes), expected)


def test_a_convolution_and_a_matmul_in_blocked_formats(lenient_device):
    rng = Rng()
    image, filter = rng.values((2, 18, 6, 5), F32).round(), rng.values((20, 9, 3, 3), F32).round()
    expected = torch.conv2d(image, filter, None, (2, 1), 1, 1, 2)
    inputs = [Described(image, NC1HWC0), Described(filter, FRACTAL_Z)]
    options = {"strides": [1, 1, 2, 1], "pads": [1] * 4, "dilations": [1] * 4, "groups": 2}
    assert torch.equal(
        run("Conv2D", inputs, [Described(Out.like(expected), NC1HWC0)], **options), expected
    )
    a, b = (Described(x.round(), FRACTAL_NZ) for x in (X, X * 2))
    out = Described(Out((3, 3), F32), FRACTAL_NZ)
    assert torch.equal(
        run("MatMul", [a, b], [out], transpose_x2=True), X.round() @ (X * 2).round().T
    )


def test_the_second_form_gives_a_shape_that_the_data_decides(lenient_device):
    out, size = Described(Out((12,), F32)), c_int64()
    result = run("MaskedSelect", [X, X > 0], [out], lib.aclopCompileAndExecuteV2)
    acl.check(lib.aclGetTensorDescDimV2(out.desc, c_size_t(0), byref(size)))
    assert torch.equal(result[: size.value], X[X > 0])


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "words"),
    [
        ("Add", [X], {}, "aclop:Add: inputs[1] is absent"),
        ("Add", [X, X.T], {}, "inputs[1] has shape [4, 3]"),
        ("Transpose", [X, torch.tensor([1, 0])], {}, "inputs[1] is on the device"),
        ("LeakyRelu", [X], {"negative_slope": "steep"}, "negative_slope holds text"),
        ("Tril", [X], {"diagonal": [1, 2]}, "diagonal has 2 numbers"),
        ("PadV3", [X, [0] * 4], {"mode": "wrap"}, "constant, edge, reflect"),
        (
            "AsStrided",
            [X, [3, 4], [4, 1], [1]],
            {},
            "a buffer of 48 bytes; its description needs 52",
        ),
        ("Slice", [X, [0, 1], [3, 4]], {}, "axis 1 has 4 elements, and no 4 from 1"),
    ],
)
def test_a_refusal(device, name, inputs, attributes, words):
    with refused(INVALID, words):
        run(name, inputs, [Out.like(X)], **attributes)


def test_an_unknown_name_and_a_spare_output(device):
    with refused(100024, "no operator NoSuch", "a gap in Foothill"):
        run("NoSuch", [X], [Out.like(X)])
    with refused(INVALID, "there are 2 outputs; the operator has 1"):
        run("Abs", [X], [Out.like(X)] * 2)


def test_the_chips_rules_hold():
    with (
        acl.started({"FOOTHILL_SOC": "Ascend310P3"}),
        refused(INVALID, "ACL_BF16", "A card refuses"),
    ):
        run("Abs", [X.bfloat16()], [Out.like(X.bfloat16())])


def any_tensor(rng, shape, dtype):
    shape = shape if rng.random() < 0.8 else rng.shape(0, 5, 30, least_size=0)
    return rng.values(shape, dtype if rng.random() < 0.9 else rng.choice(list(DTYPE_CODES)[:6]), 1)


@pytest.mark.parametrize("part", range(4))
def test_random_requests_run_or_are_refused(part):
    assert len(NAMES) > 300
    with acl.started({}):
        for name in NAMES[part::4]:
            for draw in range(12):
                rng = Rng(name, draw)
                shape, dtype = (
                    rng.shape(0, 5, 30, least_size=0),
                    rng.choice([F32, F32, torch.int32, torch.bool]),
                )
                inputs = [
                    any_tensor(rng, shape, dtype)
                    if rng.random() < 0.7
                    else [rng.randint(-2, 3) for _ in range(rng.randint(1, 4))]
                    for _ in range(rng.choice([0, 1, 2, 3, 7, 21]))
                ]
                outputs = [
                    Out.like(any_tensor(rng, shape, dtype))
                    for _ in range(rng.choice([1, 1, 2, 3, 5]))
                ]
                try:
                    run(name, inputs, outputs)
                except acl.AclError as error:
                    assert f"aclop:{name}" in error.message


@pytest.mark.parametrize(
    ("chip", "default"),
    [("Ascend910B3", b"disable"), ("Ascend910A", b"enable"), ("Ascend310P3", b"enable")],
)
def test_compiling_is_on_by_default_on_the_older_chips(chip, default):
    with acl.started({"FOOTHILL_SOC": chip}):
        value = ctypes.create_string_buffer(lib.aclGetCompileoptSize(JIT_COMPILE))
        acl.check(lib.aclGetCompileopt(JIT_COMPILE, value, c_size_t(len(value))))
        assert value.raw == default + b"\0"


def test_an_option_reads_back(device):
    value = ctypes.create_string_buffer(8)
    acl.check(lib.aclSetCompileopt(3, b"precise"))
    acl.check(lib.aclGetCompileopt(3, value, c_size_t(8)))
    assert value.value == b"precise"
    with refused(100000, "length is 7; it must be at least 8"):
        acl.check(lib.aclGetCompileopt(3, value, c_size_t(7)))
