"""Runs one case on the device and on the CPU, and says how they compare."""

import json
import os
import re
import subprocess
from typing import NamedTuple

import torch
from differences import find_difference, find_formula
from ties import names_equal_elements

from cases import OPINFOS, leaves

PASSED = "passed"
WRONG = "wrong"  # another result than the CPU's, or a crash
REFUSED = "refused"  # by Foothill, for no known reason
MISSING = "missing"  # needs an operator that Foothill lacks, or lacks in that dtype
DTYPE = "dtype"  # refused as a confirmed list of dtypes demands
LISTED = "listed"  # in differences.py
NOT_OURS = "not ours"  # the wheel declined it, ran it on the CPU, or needed no operator
SKIPPED = "skipped"  # the CPU declines it too, or its values are random or undefined
KINDS = (PASSED, WRONG, REFUSED, MISSING, DTYPE, LISTED, NOT_OURS, SKIPPED)

COMMAND = os.path.join(os.environ["ASCEND_HOME_PATH"], "bin", "foothill")
OPERATORS = {
    row["name"]: row for row in json.loads(subprocess.check_output([COMMAND, "ops", "--json"]))
}
KNOWN_DTYPES = {dtype for row in OPERATORS.values() for dtype in row["dtypes"]}

# Operators that only move or choose values, and so get no tolerance.
EXACT_OPERATORS = re.compile(
    r"aclnn(Inplace)?(Copy|Cast|Cat|Stack|Repeat.*|Flip|Roll|Tri[lu]|SWhere|Take|Gather.*|Index"
    r"|Index(Select|Copy|Fill.*)|Embedding|Masked(Fill|Select|Scatter).*|Fill.*|Zero|One|Eye"
    r"|Permute|.*Pad(Nd|\dd)|Sort|Topk|Am(ax|in)|M(ax|in)(imum|Dim)?|Clamp.*|Relu|Neg|Abs)"
)
# These add many terms of either sign, so their roundings are those of larger values.
CANCELLING_OPERATORS = re.compile(r"aclnn(Convolution|GridSampler|FlashAttention).*")
# What PyTorch computes in a dtype that Foothill's operator lacks, and refuses by name.
LACKING_DTYPES = re.compile(
    r"aclnn(?:Inplace)?(?:(?:Normal|Uniform|Dot|IsClose|UnfoldGrad|Log(?:Add|Sum)Exp|Var|Std|\w*Norm|Renorm|LinalgCholesky)\w*"
    r": \w+ has dtype ACL_COMPLEX|LogSpace\w+: out has dtype ACL_U?INT"
    r"|Svd\w+: input has dtype ACL_(?:DOUBLE|COMPLEX)"
    r"|Unique\w+: self has dtype ACL_UINT|Complex\w+: real has dtype ACL_FLOAT16)"
)
COPIES = {"aclnnInplaceCopy", "aclnnCast"}
# The defaults of torch.testing.assert_close, as (relative, absolute).
TOLERANCES = {
    torch.float16: (1e-3, 1e-5),
    torch.bfloat16: (1.6e-2, 1e-5),
    torch.float32: (1.3e-6, 1e-5),
    torch.complex64: (1.3e-6, 1e-5),
    torch.float64: (1e-7, 1e-7),
    torch.complex128: (1e-7, 1e-7),
}
WIDER = {
    torch.float16: torch.float64,
    torch.bfloat16: torch.float64,
    torch.float32: torch.float64,
    torch.complex64: torch.complex128,
}


class Verdict(NamedTuple):
    kind: str
    detail: str = ""
    launched: tuple = ()
    needs_restart: bool = False


ON_THE_HOST = Verdict(NOT_OURS, "computed on the host, between copies")
RANDOM = Verdict(SKIPPED, "random values")


def widened(value):
    if torch.is_tensor(value):
        return value.to(WIDER.get(value.dtype, value.dtype))
    return WIDER.get(value, value) if isinstance(value, torch.dtype) else value


def on_host(value):
    if not torch.is_tensor(value):
        return value
    return value.detach().cpu().to_dense().resolve_conj().resolve_neg()


def form_mismatch(what, describe, results, expected):
    forms = [
        [describe(x) if torch.is_tensor(x) else type(x) for x in side]
        for side in (results, expected)
    ]
    return None if forms[0] == forms[1] else f"the {what} are {forms[0]}, not {forms[1]}"


def value_mismatch(results, expected, launched):
    roundings = sum(not EXACT_OPERATORS.fullmatch(name) for name in launched)
    roundings += "aclnnAddbmm" in launched  # which the CPU composes, from a product for each batch
    roundings += 3 * any(map(CANCELLING_OPERATORS.fullmatch, launched))
    for ours, theirs in zip(results, expected, strict=True):
        if not torch.is_tensor(ours):
            if ours != theirs and (ours == ours or theirs == theirs):
                return f"the result is {ours}, not {theirs}"
            continue
        theirs = theirs.to(ours.dtype)
        if ours.dtype == torch.complex32:
            ours, theirs = ours.to(torch.complex64), theirs.to(torch.complex64)
        if torch.equal(ours, theirs):
            continue
        if ours.dtype in TOLERANCES:
            relative, absolute = TOLERANCES[ours.dtype] if roundings else (0, 0)
            if roundings > 1:
                # The wheel composed it, and each part rounded values about as large as these.
                largest = theirs.abs().nan_to_num(0, 0, 0).max().item()
                absolute += roundings * torch.finfo(ours.dtype).eps * largest
            agrees = torch.isclose(widened(ours), widened(theirs), relative, absolute, True)
        else:
            agrees = ours == theirs
        if not agrees.all():
            at = tuple((~agrees).nonzero()[0].tolist())
            return f"element {list(at)} is {ours[at].item()}, not {theirs[at].item()}"
    return None


def on_cpu(case, convert=lambda value: value):
    """None where the CPU declines."""
    try:
        return [on_host(result) for result in case.call(*case.arguments_on("cpu", convert))]
    except Exception:
        return None


def is_random(case):
    before = torch.get_rng_state()
    on_cpu(case)
    return not torch.equal(before, torch.get_rng_state())


def has_computed_values(case, expected):
    """Whether the CPU's result has a value that no input has."""
    inputs = [x for x in leaves([*case.args, *case.kwargs.values()]) if torch.is_tensor(x)]
    for result in filter(torch.is_tensor, expected):
        given = {repr(v) for x in inputs for v in on_host(x).to(result.dtype).flatten().tolist()}
        if not given.issuperset(map(repr, result.flatten().tolist())):
            return True
    return False


def compare(case, results, launched):
    if not launched:
        return NOT_OURS, "no operator"
    expected = on_cpu(case)
    if expected is None:
        return SKIPPED, "the CPU declines it"
    if OPINFOS[case.name].has_nondeterministic_output or "empty" in case.name.split("_"):
        return SKIPPED, "undefined values"
    if COPIES.issuperset(launched) and has_computed_values(case, expected):
        return ON_THE_HOST[:2]
    if mismatch := form_mismatch("shapes", lambda x: list(x.shape), results, expected):
        return WRONG, mismatch
    if mismatch := value_mismatch(results, expected, launched):
        if is_random(case):
            return RANDOM[:2]
        if names_equal_elements(case, results, expected):
            return PASSED, ""
        # The CPU may be the less accurate of the two.
        precise = on_cpu(case, widened)
        if precise is None or value_mismatch(results, precise, launched):
            if found := find_formula(case, launched):
                args, kwargs = case.arguments_on("cpu", widened)
                kwargs.pop("out", None)
                if not value_mismatch(results, [found.formula(*args, **kwargs)], launched):
                    return LISTED, found.reason
            return WRONG, mismatch
    if mismatch := form_mismatch("dtypes", lambda x: x.dtype, results, expected):
        return WRONG, mismatch
    return PASSED, ""


def is_outside_confirmed_list(refusal):
    found = re.match(r"(aclnn\w+)GetWorkspaceSize: (\S+) has dtype (\w+); on \w+ it must", refusal)
    if not found:
        return False
    row, parameter, dtype = OPERATORS[found[1]], found[2], found[3]
    is_output = parameter in (row["parameters"][-1], "out", "selfRef", "inputRef")
    lists = [row["dtypes"], row["result_dtypes"] if is_output else []]
    is_outside = any(dtypes and dtype not in dtypes for dtypes in lists)
    return dtype not in KNOWN_DTYPES or (row["confirmed"] and is_outside)


def explain(case, message):
    if found := re.search(r"(aclnn\w+) or \w+ not in|Foothill has no operator (\w+)", message):
        return MISSING, found[1] or found[2]
    if "CPU fallback is disabled" in message:
        return NOT_OURS, "on the CPU"
    if on_cpu(case) is None:
        return SKIPPED, "the CPU declines it"
    if found := LACKING_DTYPES.search(message):
        return MISSING, re.sub(r"GetWorkspaceSize.* ACL_", " in ", found[0])
    if found := re.search(r"acl\w+: .*\(error \d+\)", message):
        return DTYPE if is_outside_confirmed_list(found[0]) else REFUSED, found[0]
    if re.search(r"call acl\w+ failed|error code is \d+", message):
        return REFUSED, message[:300]
    return NOT_OURS, f"the wheel declines it: {message.splitlines()[0][:150] if message else ''}"


def is_device_usable():
    try:
        return torch.ones(1, device="npu").item() == 1
    except RuntimeError:
        return False


def excused(case, verdict):
    if verdict.kind in (WRONG, REFUSED) and (found := find_difference(case, verdict, OPERATORS)):
        return verdict._replace(kind=LISTED, detail=found.reason)
    return verdict


def run_case(case, read_launches):
    try:
        arguments = case.arguments_on("npu")
        torch.npu.synchronize()
        read_launches()
        results = case.call(*arguments)
        torch.npu.synchronize()
        launched = read_launches()
        results = [on_host(result) for result in results]
    except Exception as error:
        return Verdict(*explain(case, str(error)), needs_restart=not is_device_usable())
    return Verdict(*compare(case, results, launched), launched)
