"""What each family of chips refuses, whose refusal it is, and that the table fits the operators."""

import re
from ctypes import byref, c_int32

import pytest
import torch

import acl
from calls import TABLE, Out, Rng, Scalar, call
from cases import KEEP_GOING
from programs import ROOT, foothill

CHIPS = {"A2": "Ascend910B3", "A3": "Ascend910_9391", "910": "Ascend910A", "310P": "Ascend310P3"}
EVERY, OLDER = "A2 A3 910 310P", "910 310P"
X = torch.linspace(-1, 1, 15).view(5, 3)
INDEX = torch.tensor([4, 0])


def unary(name, x):
    return [name, x, Out.like(x)]


def attention(widths=(16, 16), mask=None, bias=None):
    query, value = (torch.ones(2, 2, 8, width) for width in widths)
    mask = mask and torch.zeros(mask, dtype=torch.bool)
    bias = bias and torch.zeros(bias)
    options = [None, 1.0, 1.0, 2**31 - 1, 2**31 - 1, 2, "BNSD", 0, 0]
    outs = [Out((2, 2, 8, 8), torch.float32)] * 2 + [None, Out.like(value)]
    return ["FlashAttentionScore", query, query, value, bias, None, None, mask, *options, *outs]


def rotary(*shape):
    x, cos = torch.ones(shape), torch.ones(1, *shape[1:])
    return ["RotaryPositionEmbedding", x, cos, cos, 0, Out.like(x)]


def rms_norm(x, gamma_dtype):
    gamma = torch.ones(x.shape[1], dtype=gamma_dtype)
    return ["RmsNorm", x, gamma, 1e-5, Out.like(x), Out((len(x), 1), torch.float32)]


# A call, the families that refuse it, and words of the refusal.
CALLS = {
    "expm1": (unary("Expm1", X.double()), EVERY, "self has dtype ACL_DOUBLE"),
    "repeat_interleave": (
        ["RepeatInterleaveIntWithDim", X.double(), 2, 1, 6, Out((5, 6), torch.float64)],
        EVERY,
        "Use float32",
    ),
    "index": (["Index", X.cfloat(), (INDEX,), Out((2, 3), torch.cfloat)], EVERY, "view_as_real"),
    "bfloat16": (unary("Neg", X.bfloat16()), OLDER, "A2 and A3 would take it"),
    "frac": (unary("Frac", X), "310P", "A2, A3 and 910 would take it"),
    "attention": (attention(), OLDER, "A2 and A3 would take it"),
    "whole mask": (attention(mask=(2, 1, 8, 8)), OLDER, "does not have this operator"),
    "padding mask": (attention(mask=(2, 1, 1, 8)), EVERY, "No other chip"),
    "mask of heads": (attention(mask=(1, 2, 8, 8)), EVERY, "No other chip"),
    "bias of keys": (attention(bias=(2, 2, 1, 8)), OLDER, "does not have"),
    "bias of one head": (attention(bias=(2, 1, 8, 8)), EVERY, "No other chip"),
    "narrow values": (attention((48, 24)), OLDER, "does not have"),
    "wide values": (attention((24, 48)), EVERY, "No other chip"),
    "widest head": (attention((768, 768)), OLDER, "does not have"),
    "too wide a head": (attention((769, 769)), EVERY, "No other chip"),
    "rotary": (rotary(999, 1, 1, 894), "", ""),
    "wide rotary": (rotary(1, 1, 1, 896), "A2 A3", "at most 894"),
    "large rotary": (rotary(1000, 1, 1, 2), "A2 A3", "at most 999"),
    "short rms_norm": (rms_norm(torch.ones(2, 7), torch.float32), "310P", "at least 32"),
    "mixed rms_norm": (rms_norm(torch.ones(2, 16).half(), torch.float32), OLDER, "gamma"),
    "a variant on its sibling's page": (["InplaceTrunc", X.double()], EVERY, "selfRef"),
    "a variant with less evidence": (["InplaceExpm1", X.double()], "", ""),
    "a dated rule": (unary("Ceil", X.int()), "", ""),
    "a page that leaves the chip out": (["Mish", X, Out.like(X)], "", ""),
    "no rule": (unary("Sinh", X.double()), "", ""),
}


@pytest.mark.parametrize("case", CALLS)
@pytest.mark.parametrize("family", CHIPS)
def test_a_call_on_each_family(case, family):
    arguments, refusing, words = CALLS[case]
    with acl.started({"FOOTHILL_SOC": CHIPS[family]} | KEEP_GOING):
        call(Rng(), *arguments)
    with acl.started({"FOOTHILL_SOC": CHIPS[family]}):
        if family not in refusing.split():
            call(Rng(), *arguments)
            return
        with pytest.raises(acl.AclError, match=r"A card refuses this.*Cure: ") as error:
            call(Rng(), *arguments)
    # A chip that lacks the operator refuses before the other rules are looked at.
    if "does not have this operator" not in error.value.message or refusing != EVERY:
        assert words in error.value.message
    is_mask = "mask" in case and refusing == EVERY and family in ("A2", "A3")
    assert error.value.code == (561103 if is_mask else 161002)


def test_a_clamp_takes_the_dtype_that_its_bound_needs(device):
    x = torch.arange(5)
    for name, bounds in ("Clamp", [Scalar(1e-9), None]), ("ClampMin", [Scalar(1e-9)]):
        assert torch.equal(
            call(Rng(), name, x, *bounds, Out((5,), torch.float32)), x.clamp(min=1e-9)
        )


def test_a_gap_says_that_it_is_one(device):
    with pytest.raises(acl.AclError, match="gap in Foothill"):
        call(Rng(), "Svd", X.half(), False, False, *[Out((0,), torch.half)] * 3)
    with pytest.raises(acl.AclError, match="No card is known to take this call"):
        call(Rng(), "Neg", X, Out.like(X.T))


@pytest.mark.parametrize("chip", ["Ascend910A", "Ascend910B"])
def test_the_name_that_misleads(chip):
    with acl.started({"FOOTHILL_SOC": chip}), pytest.raises(acl.AclError) as error:
        call(Rng(), *unary("Neg", X.bfloat16()))
    assert ("first-generation" in error.value.message) == (chip == "Ascend910B")


def test_the_cause_comes_alone():
    assert acl.lib.aclrtGetDevice(byref(c_int32())) != 0
    with acl.started({}):
        assert acl.lib.aclrtSetDeviceSatMode(0) != 0
        with pytest.raises(acl.AclError) as error:
            call(Rng(), *unary("Expm1", X.double()))
    assert error.value.message.startswith("aclnnExpm1") and "\n" not in error.value.message


def rows_of_the_table():
    table = foothill("ops", "--markdown").stdout.split("The card's rule")[1].split("\n\n")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    return [(names.split(), rule) for names, _, rule, _ in rows if names != "Every operator"]


def test_each_rule_can_apply():
    sources = "".join(path.read_text() for path in (ROOT / "src/ops").glob("**/*.c"))
    rows = rows_of_the_table()
    assert len(rows) > 250
    for names, rule in rows:
        measure = (
            r"the (?:dtype|rank|number of elements|last size) of (\w+(?:(?:, | and )\w+)*) must"
        )
        parameters = [set(TABLE[name]["parameters"]) for name in names]
        if found := re.match(measure, rule):
            named = set(re.split(", | and ", found[1]))
            assert all(named & own for own in parameters) and named <= set().union(*parameters), (
                rule
            )
        elif found := re.fullmatch(r"the chip does not take (.*)|(.*) must be .*", rule):
            assert f'"{found[1] or found[2]}"' in sources, rule
