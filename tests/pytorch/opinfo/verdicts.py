"""Runs one case on the device and on the CPU, and gives it a verdict."""

import ctypes
import json
import os
import re
import subprocess
import zlib
from typing import NamedTuple

import torch
from differences import LACKING_DTYPES, find_difference, find_refusal
from ties import differ_only_in_ties
from tolerances import count_roundings, form_of, gradient_allowances, value_mismatch, widened

from cases import OPINFOS, outputs_on_cpu, tensors_in

PASSED = "passed"
WRONG = "wrong"  # another result than the reference, or a crash
REFUSED = "refused"  # by Foothill, for no known reason
MISSING = "missing"  # needs an operator that Foothill lacks, or lacks in that dtype
BY_A_CARD = "card"  # refused by a rule that is confirmed for the chip
LISTED = "listed"  # does what an entry of differences.py says
NOT_OURS = "not ours"  # the wheel declined it, ran it on the CPU, or needed no operator
SKIPPED = "skipped"  # the CPU declines it too, or its values are random or undefined
KINDS = (PASSED, WRONG, REFUSED, MISSING, BY_A_CARD, LISTED, NOT_OURS, SKIPPED)

TOOLKIT = os.environ["ASCEND_HOME_PATH"]
RUNTIME = ctypes.CDLL(f"{TOOLKIT}/lib64/libascendcl.so")
OPERATORS = {
    row["name"]: row
    for row in json.loads(subprocess.check_output([f"{TOOLKIT}/bin/foothill", "ops", "--json"]))
}
KNOWN_DTYPES = {dtype for row in OPERATORS.values() for dtype in row["computed_dtypes"]}
COPIES = {"aclnnInplaceCopy", "aclnnCast", "aclop:Cast", "aclop:Identity"}


class Verdict(NamedTuple):
    kind: str
    detail: str = ""
    launched: tuple = ()  # the names of the aclnn operators that ran
    checksum: int = 0  # of the outputs' bits


ON_THE_HOST = NOT_OURS, "computed on the host, between copies"
FALLS_BACK = NOT_OURS, "on the CPU"


class Outcome(NamedTuple):
    """What a call returned, and its input tensors afterwards, which it may have changed."""

    outputs: list
    inputs: list

    def by_name(self):
        return {
            f"{role} {i}": value
            for role, values in (("output", self.outputs), ("input", self.inputs))
            for i, value in enumerate(values)
        }


def on_host(value):
    if not torch.is_tensor(value):
        return value
    return value.detach().cpu().to_dense().resolve_conj().resolve_neg()


def read_outcome(case, outputs, arguments):
    """Reads the inputs back in only one of a sample's cases, to save time."""
    inputs = tensors_in(*arguments) if case.variant == "plain" and not case.has_gaps else []
    return Outcome(list(map(on_host, outputs)), list(map(on_host, inputs)))


def reference_of(case, difference, convert=lambda value: value):
    """The outcome on the CPU, as the listed difference changes it. None where the CPU declines."""
    try:
        arguments = case.arguments_on("cpu", convert)
        outputs = case.call(*arguments, difference and difference.function)
    except Exception:
        return None
    if difference and difference.outputs:
        outputs = difference.outputs(case, *outputs)
    return read_outcome(case, outputs, arguments)


def form_mismatches(ours, theirs):
    """A sentence for each output that is absent, or has the wrong dtype or shape."""
    ours, theirs = ({k: form_of(v) for k, v in side.by_name().items()} for side in (ours, theirs))
    return [
        f"{name} is {ours.get(name, 'absent')}, not {theirs.get(name, 'absent')}"
        for name in theirs | ours
        if ours.get(name) != theirs.get(name)
    ]


def shapes_of(outcome):
    return {name: getattr(value, "shape", type(value)) for name, value in outcome.by_name().items()}


def value_mismatches(ours, theirs, roundings, allowances=()):
    """A sentence for each output that has the reference's shape but not its values."""
    our_shapes, their_shapes, references = shapes_of(ours), shapes_of(theirs), theirs.by_name()
    allowances = dict(zip(references, allowances, strict=False))
    return [
        f"{name} {mismatch}"
        for name, value in ours.by_name().items()
        if our_shapes[name] == their_shapes.get(name)
        if (mismatch := value_mismatch(value, references[name], roundings, allowances.get(name, 0)))
    ]


def mismatches_of(case, ours, expected, difference, roundings):
    """Compares with the CPU in the case's dtype, and with float64 if that disagrees.

    A value within the tolerance of the CPU's own is as close to float64 as the CPU is, so the
    float64 reference is only computed where it can change the verdict.
    """
    forms, values = form_mismatches(ours, expected), value_mismatches(ours, expected, roundings)
    if not values or (not forms and differ_only_in_ties(case, ours.outputs, expected.outputs)):
        return forms
    precise = reference_of(case, difference, widened)
    if precise is None or shapes_of(precise) != shapes_of(expected):
        return forms + values
    if case.variant == "backward":
        allowances = gradient_allowances(expected.outputs, precise.outputs)
        return forms + value_mismatches(ours, precise, roundings, allowances)
    return forms + (values if value_mismatches(ours, precise, roundings) else [])


def has_computed_values(case, outputs):
    """Whether an output has a value that no input has, so that copies cannot have made it."""
    inputs = tensors_in(case.args, case.kwargs)
    for output in filter(torch.is_tensor, outputs):
        given = {repr(v) for x in inputs for v in on_host(x).to(output.dtype).flatten().tolist()}
        if not given.issuperset(map(repr, output.flatten().tolist())):
            return True
    return False


def compare(case, ours, launched):
    """The kind and the detail of the verdict on a call that returned."""
    difference, random_state = find_difference(case), torch.get_rng_state()
    expected = reference_of(case, difference)
    if expected is None:
        if difference and outputs_on_cpu(case) is not None:
            return WRONG, f"the reference of this difference fails: {difference.reason}"
        return SKIPPED, "the CPU declines it"
    if difference and difference.partly_written:
        expected = difference.partly_written(case, ours, expected)

    # These go by what the CPU did, so that no verdict depends on an agreement by chance.
    skipped = None
    if not torch.equal(random_state, torch.get_rng_state()):
        skipped = SKIPPED, "random values"
    elif OPINFOS[case.name].has_nondeterministic_output or "empty" in case.name.split("_"):
        skipped = SKIPPED, "undefined values"

    if skipped:
        mismatches = form_mismatches(ours, expected)
    else:
        mismatches = mismatches_of(case, ours, expected, difference, count_roundings(launched))
    if mismatches:
        return WRONG, "; ".join(mismatches)
    if skipped:
        return skipped
    if not launched:
        return NOT_OURS, "no operator"
    if difference:
        return LISTED, difference.reason
    if COPIES.issuperset(launched) and has_computed_values(case, expected.outputs):
        return ON_THE_HOST
    return PASSED, ""


def explain_refusal(case, refusal):
    """The kind and the detail of the verdict on one of Foothill's error messages."""
    if "A card refuses this" in refusal:
        return BY_A_CARD, refusal
    if found := re.match(r"(aclnn\w+)GetWorkspaceSize: (\S+) has dtype (\w+)", refusal):
        name, parameter, dtype = found.groups()
        if dtype not in KNOWN_DTYPES or LACKING_DTYPES.match(f"{name} {parameter} {dtype}"):
            return MISSING, f"{name} in {dtype.removeprefix('ACL_')}"
    if listed := find_refusal(case, refusal):
        return LISTED, listed.reason
    return REFUSED, refusal


def explain(case, message):
    """The kind and the detail of the verdict on a call that raised an exception."""
    if found := re.search(r"(acl\w+) or \w+ not in|Foothill has no operator (\w+)", message):
        return MISSING, found[1] or found[2]
    if "CPU fallback is disabled" in message:
        return FALLS_BACK
    if outputs_on_cpu(case) is None:
        return SKIPPED, "the CPU declines it"
    if found := re.search(r"acl[\w:]+: .*\(error \d+\)", message):
        return explain_refusal(case, found[0])
    if re.search(r"call acl\w+ failed|error code is \d+", message):
        return REFUSED, message[:300]
    return NOT_OURS, f"the wheel declines it: {message.splitlines()[0][:150] if message else ''}"


def poison(outputs):
    """Overwrites the outputs' device memory, which the wheel's pool hands to the next case.

    That case often expects the same values, and would pass even if its operator wrote nothing.
    """
    for output in outputs:
        if torch.is_tensor(output) and output.is_npu and output.layout == torch.strided:
            storage = output.untyped_storage()
            address, size = ctypes.c_void_p(storage.data_ptr()), ctypes.c_size_t(storage.nbytes())
            if size.value and RUNTIME.aclrtMemset(address, size, 0xFF, size):
                raise RuntimeError("call aclrtMemset failed")


def checksum_of(outputs):
    checksum = 0
    for output in outputs:
        if torch.is_tensor(output):
            dense = output.clone(memory_format=torch.contiguous_format)
            data = ctypes.string_at(dense.data_ptr(), dense.nbytes)
        else:
            data = repr(output).encode()
        checksum = zlib.crc32(data, checksum)
    return checksum


def run_case(case, read_launches, only_checksum):
    """Returns the verdict, and whether the call raised an exception.

    With `only_checksum`, a call that returns is not compared with the CPU.
    """
    try:
        arguments = case.arguments_on("npu")
        torch.npu.synchronize()
        read_launches()
        outputs = case.call(*arguments)
        torch.npu.synchronize()
        launched = read_launches()
        ours = read_outcome(case, outputs, arguments)
        poison(outputs)
    except Exception as error:
        return Verdict(*explain(case, str(error))), True
    kind, detail = (PASSED, "") if only_checksum else compare(case, ours, launched)
    return Verdict(kind, detail, launched, checksum_of(ours.outputs)), False
