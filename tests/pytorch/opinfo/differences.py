"""Where the wheel on a card is not expected to do what PyTorch does on the CPU."""

import re
from collections.abc import Callable
from typing import NamedTuple

import torch


class Formula(NamedTuple):
    """The vendor documents another formula, and the result must be that one's."""

    opinfo: str
    operator: str
    formula: Callable
    reason: str


class Difference(NamedTuple):
    case: str  # a pattern for the start of the case's description
    detail: str  # and one for the failure
    reason: str
    until: str = ""  # an operator for whose lack the wheel takes another way


FORMULAS = [
    Formula(
        "clamp",
        "aclnnClampTensor",
        lambda x, low, high: torch.maximum(torch.minimum(x, high), low),
        "A clamp's lower bound wins over a smaller upper one, by the page's formula.",
    ),
    Formula(
        "nn.functional.gelu",
        "aclnnGelu",
        lambda x, approximate="none": torch.nn.functional.gelu(x, approximate="tanh"),
        "The wheel calls aclnnGelu for both forms, and its page gives the tanh form.",
    ),
]

DIFFERENCES = [
    Difference(
        "",
        r"aclnnGcd\w+: \w+ has dtype|aclnnSort\w+: self has dtype ACL_DOUBLE",
        "Clients record that a card has no gcd of narrow integers, and no sort of DOUBLE.",
    ),
    Difference(
        "",
        "an empty input may not have a complex result",
        "The pages of the sum, mean and product forbid a complex result of an empty input.",
    ),
    Difference(
        r"put bfloat16 .*True",
        "selfRef has dtype ACL_BF16",
        "The page of put has no BF16 when it accumulates.",
    ),
    Difference(
        r"gather .* uint8\[(\d+, )?0\]",
        "index has dtype ACL_UINT8",
        "The pages allow INT32 and INT64 indices; PyTorch ignores the dtype of an empty one.",
    ),
    Difference(
        "",
        r"(Exp|Erfc?)Get\w+: out has dtype ACL_U?INT|Expm1\w+: the result has dtype ACL_COMPLEX",
        "The wheel's out cannot hold the exp or erf of narrow integers, or a complex expm1.",
    ),
    Difference(
        "",
        r"^the dtypes are \[torch.float32\], not \[torch.float64\]",
        "The wheel turns a conversion to DOUBLE into one to FLOAT.",
    ),
    Difference(
        "native_layer_norm",
        r"^the dtypes are \[\S+16, torch.float32, torch.float32\]|, \[0\], \[0\]\], not",
        "The wheel keeps a layer norm's statistics in FLOAT, and shapes those of no rows as [0].",
    ),
    Difference(
        "_?native_batch_norm",
        r"^the dtypes are \[\S+16, torch.float32, torch.float32\]|, not .*, \[0\], \[0\]\]$",
        "The wheel keeps a batch norm's statistics in FLOAT, and has them outside training too.",
    ),
    Difference(
        "nn.functional.max_pool[12]d .*return_indices: True",
        "^the shapes are",
        "By default the wheel returns a pooling's mask for its indices.",
    ),
    Difference(
        "nn.functional.(adaptive_)?max_pool3d",
        r"^the dtypes are \[\S+, torch.int32\]",
        "The wheel keeps the indices of a pooling in three dimensions as INT32.",
    ),
    Difference(
        "nn.functional.avg_pool3d float64 out, with gaps",
        "^element",
        "PyTorch's CPU writes this pooling as if its out were contiguous.",
    ),
    Difference(
        "nn.functional.binary_cross_entropy_with_logits .* backward",
        "^the shapes are .*NoneType",
        "The wheel gives the target of a cross entropy with logits no gradient.",
    ),
    Difference(
        "nn.functional.gelu .* backward.*approximate: none",
        "^element",
        "The wheel calls aclnnGeluBackward for both forms, and it is the gradient of aclnnGelu.",
    ),
    Difference(
        "nn.functional.cosine_embedding_loss uint8",
        "^element",
        "PyTorch wraps the scalar -1, so that it equals a UINT8 of 255.",
    ),
    Difference(
        "",
        r"aclnn(Convolution|(Batch|Group)Norm|\w*Pool\dd|UpsampleBi|L1Loss|Logit)\w*: "
        r"\w+ has dtype ACL_(DOUBLE|U?INT|BOOL|COMPLEX)",
        "Foothill's layers take only floats, and convolutions and their norms no DOUBLE.",
    ),
    Difference(
        "native_dropout_backward",
        "aclnnDropoutDoMask.* has dtype",
        "The wheel hands on PyTorch's mask of bools, where a card takes packed bits.",
    ),
    Difference(
        "native_dropout_backward (u?int|bool)",
        "^the dtypes are",
        "The wheel keeps the integer dtype of a gradient that is dropped whole.",
    ),
    Difference(
        "",
        r"aclnn(BatchMatMul|(Inplace)?Addmm|Baddbmm|RepeatInterleave\w*)GetWorkspaceSize: "
        r"\w+ has dtype ACL_COMPLEX",
        "The wheel passes a lazily conjugated tensor as its plain memory, so these are refused.",
    ),
]


def find_formula(case, launched):
    return next((f for f in FORMULAS if f.opinfo == case.name and f.operator in launched), None)


def find_difference(case, verdict, operators):
    for difference in DIFFERENCES:
        matches = re.match(difference.case, str(case)) and re.search(
            difference.detail, verdict.detail
        )
        if matches and difference.until not in operators:
            return difference
    return None
