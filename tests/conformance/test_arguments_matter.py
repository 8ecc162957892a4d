"""No argument is accepted and then ignored.

The compiler finds a parameter that nothing names. This finds one that is only checked or cast to
void, and an array that is read in part: each is changed until a result changes with it.
"""

import re

import pytest
import torch

import acl
from calls import TABLE, Call, Out, Rng, Scalar, special_values, updated
from cases import as_bytes
from test_operator_refusals import F32, NAMES, replaced, valid_arguments

LEAST_DRAWS, MOST_DRAWS = 3, 60

# Patterns for "operator.parameter", each with the reason why no value of it changes a result.
IDLE = {
    r".*\.(cubeMathType|innerPrecise)": "It allows less precision, and none is given up.",
    r"Cdist\.computeMode": "It allows less precision, and none is given up.",
    r"Sort\.stable|(Topk|Unique.*)\.sorted": "The results are always sorted, and stably.",
    r"IsIn.*\.assumeUnique|IndexPutImpl\.unsafe": "It allows a short cut, which is not taken.",
    r"(.*Pool\dd.*|.*Pad\dd|NLLLoss(2d)?)Backward\.self": "Only its shape and dtype count.",
    r"Bernoulli(Tensor)?\.self|ConvTbcBackward\.bias": "Only its shape and dtype count.",
    r"BatchNormReduceBackward\.weight": "Only its shape and dtype count.",
    r"BatchNormGatherStatsWithCounts\.input": "Only its shape and dtype count.",
    r"Inplace(Copy|FillScalar|FillTensor|One|Zero)\.selfRef": "It is overwritten.",
    r"Inplace(Bernoulli|Normal|Random|Uniform)(Tensor)?\.selfRef": "It is overwritten.",
    r"KlDivBackward\.self": "The loss is linear in it.",
    r"LeakyReluBackward\.selfIsResult": "The input and the result have the same sign.",
    r"CtcLoss\.zeroInfinity": "It concerns only the gradient, as in PyTorch.",
    r"EmbeddingBag\.(scaleGradByFreq|sparse)": "It concerns only the gradient, as in PyTorch.",
    r"BatchNormElemt\.eps": "It is in invstd already.",
    r"MaxUnpool3d\.(stride|padding)": "It is in the indices and outputSize already.",
    r"ConvolutionBackward\.biasSizes\[extra\]": "The weight decides the shape of the bias.",
    r"Convolution(Backward)?\.outputPadding\[extra\]": "Only a transposed convolution has it.",
    r"ThnnFusedLstmCellBackward\.hasBias": "The gradient of the bias is always written.",
    r"UniqueDim\.returnInverse": "An inverse that has room is always written, as in PyTorch.",
    r".*Attention.*\.\w*ntiquantMode": "It describes tensors that are refused.",
    r".*Attention.*\.blockSize": "It must repeat the size of a paged cache's blocks.",
    r"GroupedMatmul.*\.splitItem": "Each number of outputs has two values that mean it.",
    r"GroupedMatmul.*\.tuningConfigOptional.*": "It is a hint for a card's tiles.",
    r"AddLayerNorm\.additionalOutput|MoeGatingTopK\.outFlag": "The output is always written.",
    r"LstmBackward\.(dropout|train|outputMaskOptional)|(LSTM|GRU)\.(dropout|train)": (
        "Dropout is refused, and whatever has room is written."
    ),
    r"MoeTokenUnpermute(Grad)?\.restoreShapeOptional.*": "It is for a mode that is refused.",
    r"ApplyRotaryPosEmb(V2)?\.layout": "It only says which shapes cos may have.",
    r".*Attention.*\.actualSeqLengths.*\[extra\]": "The batch has no member for it.",
    r".*Attention.*\.queryQuantMode": "It describes tensors that are refused.",
    r"KvRmsNormRopeCache\.isOutputKv": "The outputs are always written.",
    r"MoeInitRouting.*\.(expertCapacity|.*BeforeCapacityFlag)": "It is for a mode that is refused.",
    r"RopeWithSinCosCache\.mropeSection.*": "It is for a rank of positions that is refused.",
    r"TransMatmulWeight\.mmWeightRef": "A weight is left as it lies.",
}

X, ROW, NOT_FINITE = Rng().values((2, 3), F32), torch.ones(3), special_values(F32)
OUT, ROWS_OUT = Out.like(X), [Out.like(ROW)] * 2
# For the operators whose usual cases give some parameter nothing to do.
OWN_CASES = {
    "BatchNorm": [X, ROW, ROW, updated(ROW), updated(ROW), True, 0.1, 0.1, OUT, *ROWS_OUT],
    "BatchNormBackward": [X, X, *[ROW] * 5, False, 0.1, [True] * 3, OUT, *ROWS_OUT],
    "InplaceNanToNum": [NOT_FINITE, 1.0, 2.0, 3.0],
    "InplaceRReluWithNoise": [X, OUT, Scalar(0.25), Scalar(0.75), True, 1, 2],
    "NanToNum": [NOT_FINITE, 1.0, 2.0, 3.0, Out.like(NOT_FINITE)],
    "PowScalarTensor": [Scalar(2), X, OUT],
    "Svd": [X, True, True, Out((2,), F32), Out((2, 2), F32), Out((3, 3), F32)],
}


def bytes_of(tensor):
    return as_bytes(tensor.contiguous().flatten()).numpy().tobytes()


def other_values(rng, tensor):
    if tensor.dtype == torch.bool:
        others = [~tensor]
    elif tensor.is_floating_point() or tensor.is_complex():
        special = special_values(tensor.dtype)
        drawn = rng.values(tensor.shape, tensor.dtype)
        others = [
            drawn,
            drawn.abs().to(drawn.dtype),
            drawn * 0,
            special[rng.indices(tensor.shape, len(special)).long()],
        ]
    else:
        others = [(tensor.long() // 2).to(tensor.dtype), (tensor.long() + 1).to(tensor.dtype)]
    for other in others:
        vars(other).update(vars(tensor))  # the mark of calls.updated
    return [other for other in others if bytes_of(other) != bytes_of(tensor)]


def changes(rng, given):
    """Other arguments of the same kind."""
    match given:
        case bool():
            return [not given]
        case int():
            return [other for other in {given + 1, given - 1, 0, 1} if other != given]
        case float():
            return [given / 2 + 0.25, given + 3]
        case Scalar():
            return [Scalar(other) for other in changes(rng, given.value)]
        case torch.Tensor():
            return other_values(rng, given)
        case list() | tuple() if given:
            return [type(given)([*given[:-1], last]) for last in changes(rng, given[-1])]
    return []


def trials(rng, label, given):
    yield label, changes(rng, given)
    if isinstance(given, list) and given:
        yield label + "[extra]", [[*given, last] for last in changes(rng, given[-1])]


def outcome(name, arguments):
    """The bytes of each result, or the message of a refusal."""
    made = Call(Rng(), name, *arguments)
    try:
        acl.run(made.name, *made.arguments)
    except acl.AclError as error:
        return error.message
    return [bytes_of(output.result()) for output in made.outputs]


def draw_arguments(rng, name, draw):
    """Every other draw has new values, since many operators are constant on a case of all ones."""
    if name in OWN_CASES and draw == 0:
        return OWN_CASES[name]
    return [
        rng.choice(other_values(rng, each) or [each])
        if draw % 2 and torch.is_tensor(each)
        else each
        for each in valid_arguments(name, draw)
    ]


@pytest.mark.parametrize("name", dict.fromkeys(NAMES))
def test_each_argument_changes_a_result_or_is_refused(lenient_device, name):
    accepted, used, valid_draws = set(), set(), 0
    for draw in range(MOST_DRAWS):
        rng = Rng(name, draw)
        arguments = draw_arguments(rng, name, draw)
        if isinstance(before := outcome(name, arguments), str):
            continue
        for position, parameter in enumerate(TABLE[name]["parameters"]):
            for label, others in trials(rng, f"{name}.{parameter}", arguments[position]):
                while others and label not in used and not re.fullmatch("|".join(IDLE), label):
                    after = outcome(name, replaced(arguments, position, others.pop()))
                    if after == before:
                        accepted.add(label)
                    # A refusal of another argument shows that this one decides its shape.
                    elif not isinstance(after, str) or f": {parameter}" not in after:
                        used.add(label)
        valid_draws += 1
        if valid_draws >= LEAST_DRAWS and accepted <= used:
            return
    pytest.fail(f"Ignored in {valid_draws} cases: {sorted(accepted - used)}")
