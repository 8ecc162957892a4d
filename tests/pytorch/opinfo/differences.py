"""Where the wheel on Foothill is not expected to do what PyTorch does on the CPU.

No entry excuses a value. A `Difference` replaces the reference, and its cases are then compared as
strictly as any other: they fail even if they give PyTorch's result. A `Refusal` gives the error
message of a call that has no result.
"""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional


class Difference(NamedTuple):
    opinfos: str  # a pattern for the whole name of the OpInfo
    applies: Callable  # whether it applies to a case of that OpInfo
    reason: str
    function: Callable | None = None  # the reference, in place of the OpInfo's own function
    outputs: Callable | None = None  # from the case and the CPU's outputs to the expected outputs
    # Gives the expected outcome where some bytes are never written, by taking those from ours.
    partly_written: Callable | None = None


class Refusal(NamedTuple):
    case: str  # a pattern for the start of the case's description
    message: str  # a pattern for Foothill's error message
    reason: str


def is_forward(case):
    return case.variant != "backward"


def is_16_bit(case):
    return case.dtype in ("float16", "bfloat16")


def converts_to_double(case):
    """Whether PyTorch converts a device tensor of another real dtype to float64 on the way."""
    if case.variant != "plain":
        return False
    if case.name.startswith("masked."):  # these convert their INT64 indices to the input's dtype
        return case.dtype == "float64"
    if case.dtype == "float64":
        return False
    if case.name == "to":
        targets = [each for each in case.args if not torch.is_tensor(each)]
        return torch.float64 in targets and "cpu" not in targets
    return case.name == "double" or "complex" not in case.dtype


def has_complex_variance(case):
    is_fractional = (case.kwargs.get("correction") or 0) % 1 != 0
    return case.variant == "plain" and "complex" in case.dtype and is_fractional


def has_crossed_bounds(case):
    bounds = case.args[1:]
    return sum(map(torch.is_tensor, bounds)) == 2 and bool((bounds[0] > bounds[1]).any())


def layer_norm_statistics(case, out, *statistics):
    if case.args[0].numel() == 0:
        statistics = [each.new_empty(0) for each in statistics]
    return [out, *statistics]


def in_float(function):
    """A norm whose statistics are computed and kept in at least float32."""

    def norm(x, *args):
        wide = torch.promote_types(x.dtype, torch.float32)
        copies = [a.to(wide) if torch.is_tensor(a) else a for a in args]
        out, *statistics = function(x.to(wide), *copies)
        for argument, copy in zip(args, copies, strict=True):
            if torch.is_tensor(argument):
                argument.copy_(copy)  # a batch norm updates its running statistics
        return out.to(x.dtype), *statistics

    return norm


def is_training(case):
    return case.args[-3]


def batch_norm(*args):
    has_running_statistics = len(args) == 8
    return (torch.native_batch_norm if has_running_statistics else torch._native_batch_norm_legit)(
        *args
    )


def batch_norm_in_evaluation(x, weight, bias, mean, variance, training, momentum, eps):
    out = torch.native_batch_norm(x, weight, bias, mean, variance, training, momentum, eps)[0]
    return out, mean, (variance + eps).rsqrt()


def has_int32_indices(case):
    if "adaptive" in case.name:  # the wheel hands DOUBLE to PyTorch's CPU code
        return is_forward(case) and case.args[2:] == (True,) and case.dtype != "float64"
    return is_forward(case) and case.kwargs.get("return_indices")


def expected_pooling_mask(case, ours, expected):
    """Expects the mask's dtype and shape, and the CPU's indices in the bytes that are written.

    A channel of the mask has a row for each element of a window. Its INT32 indices fill the starts
    of the first two rows, half in each. A window of one element leaves the mask unwritten.
    """
    mask, (values, indices) = ours.outputs[1], expected.outputs
    axes, kernel = int(case.name[-2]), case.kwargs["kernel_size"]
    window = kernel**axes if isinstance(kernel, int) else math.prod(kernel)
    indices = indices.flatten(-axes).int()
    area = indices.shape[-1]
    shape = (*indices.shape[:-1], window, (math.ceil(area / 16) + 1) * 32)
    wanted = torch.zeros(shape, dtype=torch.int8)
    if mask.shape == wanted.shape:
        wanted = mask.to(torch.int8, copy=True)
        if window > 1:
            halves = (
                indices.reshape(-1).clone(memory_format=torch.contiguous_format).view(torch.int8)
            )
            wanted[..., :2, : 2 * area] = halves.reshape(*shape[:-2], 2, 2 * area)
    return expected._replace(outputs=[values, wanted])


def has_float32_bias(case):
    mask = case.kwargs.get("attn_mask")
    return is_forward(case) and torch.is_tensor(mask) and mask.dtype == torch.float32


def attention_in_order(query, key, value, attn_mask, is_causal, dropout_p):
    """Attention whose scores are summed as the manual says: a fused multiply-add for each term."""
    query, key = (each * query.shape[-1] ** -0.25 for each in (query, key))
    scores = 0
    for term in (query[..., :, None, :].double() * key[..., None, :, :].double()).unbind(-1):
        scores = (scores + term).to(query.dtype)
    return (scores + attn_mask).softmax(-1) @ value


def cosine_loss_without_wrapping(x, y, target, **kwargs):
    return functional.cosine_embedding_loss(x, y, target.long(), **kwargs)


DIFFERENCES = [
    Difference(
        "clamp",
        lambda case: is_forward(case) and has_crossed_bounds(case),
        "A clamp's lower bound wins over a smaller upper one, by the formula of the vendor's page.",
        function=lambda x, low, high: torch.maximum(torch.minimum(x, high), low),
    ),
    Difference(
        "nn.functional.gelu",
        lambda case: case.kwargs.get("approximate") != "tanh",
        "The wheel calls aclnnGelu and its gradient for both forms, and they are the tanh form.",
        function=lambda x, approximate="none": functional.gelu(x, approximate="tanh"),
    ),
    Difference(
        "double|to|float_power|masked.arg(max|min)",
        converts_to_double,
        "The wheel turns a conversion to DOUBLE into one to FLOAT.",
        outputs=lambda case, out: [out.float()],
    ),
    Difference(
        "(var|std)(_mean)?",
        has_complex_variance,
        "With a fractional correction the wheel gives a variance the dtype of its complex input.",
        outputs=lambda case, *outputs: [each.to(case.args[0].dtype) for each in outputs],
    ),
    Difference(
        "native_layer_norm",
        lambda case: is_forward(case) and (is_16_bit(case) or case.args[0].numel() == 0),
        "The wheel keeps a layer norm's statistics in FLOAT, and shapes those of no rows as [0].",
        function=in_float(torch.native_layer_norm),
        outputs=layer_norm_statistics,
    ),
    Difference(
        "native_batch_norm|_native_batch_norm_legit",
        lambda case: case.variant == "plain" and is_16_bit(case) and is_training(case),
        "The wheel keeps a batch norm's statistics in FLOAT.",
        function=in_float(batch_norm),
    ),
    Difference(
        "native_batch_norm|_native_batch_norm_legit",
        lambda case: case.variant == "plain" and not is_training(case),
        "Outside training the wheel returns a batch norm's running statistics, not empty ones.",
        function=batch_norm_in_evaluation,
    ),
    Difference(
        "nn.functional.max_pool[12]d",
        lambda case: is_forward(case) and case.kwargs.get("return_indices"),
        "By default the wheel returns a pooling's mask in place of its indices.",
        partly_written=expected_pooling_mask,
    ),
    Difference(
        "nn.functional.(adaptive_)?max_pool3d",
        has_int32_indices,
        "The wheel keeps the indices of a pooling in three dimensions as INT32.",
        outputs=lambda case, values, indices: [values, indices.int()],
    ),
    Difference(
        "nn.functional.avg_pool3d",
        lambda case: case.variant == "out" and case.has_gaps,
        "PyTorch's CPU writes this pooling as if its out were contiguous.",
        function=functional.avg_pool3d,
    ),
    Difference(
        "nn.functional.binary_cross_entropy_with_logits",
        lambda case: not is_forward(case),
        "The wheel gives the target of a cross entropy with logits no gradient.",
        outputs=lambda case, of_input, of_target: [of_input, None],
    ),
    Difference(
        "nn.functional.scaled_dot_product_attention",
        has_float32_bias,
        "The softmax magnifies the last bit of large scores, which depends on the order of a sum.",
        function=attention_in_order,
    ),
    Difference(
        "nn.functional.cosine_embedding_loss",
        lambda case: case.dtype == "uint8",
        "PyTorch wraps the scalar -1, so that it equals a UINT8 target of 255. Foothill does not.",
        function=cosine_loss_without_wrapping,
    ),
    Difference(
        "native_dropout_backward",
        lambda case: is_forward(case) and case.args[2] == 1,
        "With a scale of 1 the wheel returns a dropout's gradient as it is, whatever the mask.",
        function=lambda gradient, mask, scale: gradient.clone(),
    ),
    Difference(
        "native_dropout_backward",
        lambda case: case.args[2] == 0 and not case.args[0].is_floating_point(),
        "With a scale of 0 the wheel returns zeros in the integer dtype of a dropout's gradient.",
        function=lambda gradient, mask, scale: torch.zeros_like(gradient),
    ),
]

REFUSALS = [
    Refusal(
        "cdist float32 backward",
        r"CdistGrad: outputs\[0\] has shape .* it must have that of inputs\[1\]",
        "The wheel broadcasts the batch of cdist's first input, but not that of its gradient.",
    ),
    Refusal(
        r"gather .* uint8\[(\d+, )?0\]",
        "index has dtype ACL_UINT8",
        "The vendor's pages allow INT32 and INT64 indices; PyTorch takes any dtype for no indices.",
    ),
    Refusal(
        "",
        r"(Exp|Erfc?)Get\w+: out has dtype ACL_U?INT|Expm1\w+: the result has dtype ACL_COMPLEX",
        "The wheel's out cannot hold the exp or erf of narrow integers, or a complex expm1.",
    ),
    Refusal(
        "native_dropout_backward",
        r"aclnnDropoutDoMask\w+: mask has dtype ACL_BOOL",
        "The wheel hands on PyTorch's mask of bools, where the operator takes packed bits.",
    ),
    Refusal(
        "",
        r"aclnn(BatchMatMul|(Inplace)?Addmm|Baddbmm|RepeatInterleave\w*)GetWorkspaceSize: "
        r"\w+ has dtype ACL_COMPLEX",
        "Foothill refuses these in complex dtypes, as the wheel drops a view's lazy conjugation.",
    ),
]

# The dtypes that PyTorch computes and Foothill's operator lacks, with no evidence that a card
# lacks them too. They count as missing. Each pattern is for "operator parameter dtype".
LACKING_DTYPES = re.compile(
    "|".join(
        f"aclnn(Inplace)?{pattern}"
        for pattern in (
            r"(Normal|Uniform|Dot|IsClose|UnfoldGrad|Log(Add|Sum)Exp)\w* \w+ ACL_COMPLEX",
            r"(Var|Std|\w*Norm|Renorm|LinalgCholesky)\w* \w+ ACL_COMPLEX",
            r"(Convolution|(Batch|Group)Norm)\w* \w+ ACL_(DOUBLE|U?INT|BOOL|COMPLEX)",
            r"(\w*Pool\dd|UpsampleBi|L1Loss|Logit)\w* \w+ ACL_(U?INT|BOOL|COMPLEX)",
            r"DropoutDoMask self ACL_(U?INT|BOOL)",
            r"LogSpace out ACL_U?INT",
            r"Svd input ACL_(DOUBLE|COMPLEX)",
            r"Unique\w* self ACL_UINT",
            r"Complex real ACL_FLOAT16",
        )
    )
)


def find_difference(case):
    matching = (each for each in DIFFERENCES if re.fullmatch(each.opinfos, case.name))
    return next((each for each in matching if each.applies(case)), None)


def find_refusal(case, message):
    matching = (each for each in REFUSALS if re.search(each.message, message))
    return next((each for each in matching if re.match(each.case, str(case))), None)
