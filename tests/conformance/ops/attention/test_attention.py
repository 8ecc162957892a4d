"""The attention operators, against the whole matrix of scores in double precision."""

from dataclasses import dataclass

import pytest
import torch

import acl
from acl import Layout
from calls import TABLE, Call, Out, Placed, Rng, assert_same, call
from composed import case, case_of, random_cases, rounded
from test_refusals import INVALID, refused

F16, F32, FAR = torch.float16, torch.float32, 2**31 - 1
FUSED = "FusedInferAttentionScoreV2"
TRIANGLE = torch.ones(2048, 2048, dtype=torch.bool).triu(1)


def arranged(x, layout):
    """From BNSD."""
    if layout in ("BNSD", "BSND"):
        return x if layout == "BNSD" else x.transpose(1, 2)
    return x.permute(*((0, 2) if layout == "BSH" else (2, 0)), 1, 3).flatten(2)


@dataclass
class Problem:
    query: torch.Tensor
    key: torch.Tensor
    value: torch.Tensor
    bias: torch.Tensor = None
    mask: torch.Tensor = None
    mode: int = 0
    before: int = FAR
    after: int = FAR
    scale: float = 0.3

    @staticmethod
    def draw(rng, dtype, rows=None, modes=range(5)):
        batch, groups, each = (rng.randint(1, 2) for _ in range(3))
        rows, keys = rows or rng.choice([1, 2, 7, 50, 140]), rng.choice([1, 5, 64, 70, 150])
        head_size, value_head_size = rng.choice([1, 8, 24, 70]), rng.choice([3, 16, 70])
        own = Problem(
            rng.values((batch, groups * each, rows, head_size), dtype, 1),
            rng.values((batch, groups, keys, head_size), dtype, 1),
            rng.values((batch, groups, keys, value_head_size), dtype, 1),
            mode=rng.choice(modes),
        )
        shape = (rng.choice([1, batch]), rng.choice([1, groups * each]), rows, keys)
        own.bias = rng.choice([None, rng.values(shape, dtype)])
        own.mask = rng.choice([None, rng.values(shape, F32) > 2]) if own.mode < 2 else TRIANGLE
        if own.mode == 4 or (own.mode == 0 and rows > 1):
            own.before, own.after = rng.choice([3, 66, FAR]), rng.choice([-1, 0, 9, FAR])
        return own

    @property
    def heads(self):
        return self.query.shape[1]

    def hidden(self, rows, keys):
        lead = torch.arange(keys) - torch.arange(rows)[:, None]
        lead -= keys - rows if self.mode >= 3 else 0
        hidden = (lead > 0) & (self.mode in (2, 3))
        if self.mode == 4 or (self.mode == 0 and self.mask is not None):
            hidden = (lead > self.after) | (lead < -self.before)
        if self.mode < 2 and self.mask is not None:
            hidden = hidden | self.mask[..., :rows, :keys]
        return hidden

    def solve(self, query, key, value, bias, dropout_mask=1):
        """The output, and the maximum score and the sum of each row."""
        key, value = (x.repeat_interleave(self.heads // x.shape[1], 1) for x in (key, value))
        scores = query @ key.mT * self.scale + bias
        scores = scores.masked_fill(self.hidden(*scores.shape[2:]), -torch.inf)
        row_max = scores.detach().amax(-1, True).clamp_min(torch.finfo(F32).min)
        weights = (scores - row_max).exp()
        sums = weights.sum(-1, True)
        return weights * dropout_mask / sums.where(sums > 0, 1) @ value, row_max, sums

    def widened(self):
        bias = torch.zeros(1, 1, 1, 1) if self.bias is None else self.bias
        return [x.double() for x in (self.query, self.key, self.value, bias)]

    def inputs(self, layout):
        return [arranged(x, layout[:4]) for x in (self.query, self.key, self.value)]

    def inferred(self, layout, rows=None, keys=None):
        """With lengths for each member of the batch."""
        query, key, value, bias = self.widened()
        out = query.new_zeros(*query.shape[:3], value.shape[3])
        logsumexp = torch.full((*query.shape[:3], 1), -torch.inf).double()
        for i in range(len(query)):
            m, n = rows[i] if rows else query.shape[2], keys[i] if keys else key.shape[2]
            own = Problem(**vars(self))
            if self.mask is not None and self.mode < 2:
                own.mask = self.mask[i % len(self.mask)]
            parts = query[i, None, :, :m], key[i, None, :, :n], value[i, None, :, :n]
            result, row_max, sums = own.solve(*parts, bias[i % len(bias), :, :m, :n])
            out[i, :, :m], logsumexp[i, :, :m] = result[0], (row_max + sums.log())[0]
        out = arranged(out, layout.rpartition("_")[2])
        return [rounded(out, 4, self.query.dtype), (logsumexp.float(), 1e-4)]


def draw_lengths(rng, tensor):
    return rng.choice([None, [rng.randint(1, tensor.shape[2]) for _ in tensor]])


LAYOUTS = ["BSH", "BSND", "BNSD", "BNSD_BSND"]


def fused_arguments(own, layout, out, logsumexp=None, rows=None, keys=None):
    query, key, value = own.inputs(layout)
    tensors = [query, (key,), (value,), own.bias, own.mask, rows, keys, *[None] * 17]
    options = [own.heads, own.scale, own.before, own.after, layout, own.key.shape[1], own.mode]
    return [*tensors, *options, 0, 0, 0, logsumexp is not None, 0, 0, out, logsumexp]


def paged(rng, name, arguments, own, keys):
    """The same call, with the keys scattered over the blocks of a cache that is otherwise NaN."""
    size, (batch, _, length, _) = rng.choice([16, 48, 128]), own.key.shape
    keys, width, layout = keys or [length], -(-length // size), rng.choice(["BSH", "BNSD"])
    table = torch.randperm(batch * width + 1, generator=rng.generator)[1:].view(batch, width)
    is_used = torch.arange(width * size) < torch.tensor(keys).expand(batch)[:, None]
    given = dict(zip(TABLE[name]["parameters"], arguments, strict=True))
    for parameter, x in ("key", own.key), ("value", own.value):
        x = torch.nn.functional.pad(x, (0, 0, 0, width * size - length))
        x = x.where(is_used[:, None, :, None], torch.nan)
        cache = x.new_full((batch * width + 1, x.shape[1], size, x.shape[3]), torch.nan)
        cache[table] = x.unflatten(2, (width, size)).transpose(1, 2)
        given[parameter] = (arranged(cache, layout),)
    given["actualSeqLengthsKvOptional" if name == FUSED else "actualSeqLengthsOptional"] = keys
    given["blockTableOptional"] = table.where(is_used[:, ::size], -1).int()
    return list((given | {"blockSize": size}).values())


@case(FUSED, draws=20, optional=["softmaxLse"])
def fused(rng, dtype):
    own, layout = Problem.draw(rng, dtype), rng.choice(LAYOUTS)
    rows, keys = draw_lengths(rng, own.query), draw_lengths(rng, own.key)
    expected = own.inferred(layout, rows, keys)[: rng.randint(1, 2)]
    outs = [Out.like(each) for each, _ in expected]
    arguments = fused_arguments(own, layout, *outs, rows=rows, keys=keys)
    return paged(rng, FUSED, arguments, own, keys) if rng.random() < 0.4 else arguments, expected


@case("PromptFlashAttentionV3", draws=4)
def prompt(rng, dtype):
    own, layout = Problem.draw(rng, dtype), rng.choice(LAYOUTS)
    rows, keys = draw_lengths(rng, own.query), draw_lengths(rng, own.key)
    expected = own.inferred(layout, rows, keys)[0]
    tensors = [*own.inputs(layout), own.bias, own.mask, rows, keys, *[None] * 5]
    options = [own.heads, own.scale, own.before, own.after, layout, own.key.shape[1], own.mode, 1]
    return [*tensors, *options, Out.like(expected[0])], [expected]


@case("IncreFlashAttentionV4", draws=6)
def incremental(rng, dtype):
    own, layout = Problem.draw(rng, dtype, rows=1, modes=[1]), rng.choice(LAYOUTS)
    keys, (query, key, value) = draw_lengths(rng, own.key), own.inputs(layout)
    expected = own.inferred(layout, keys=keys)[0]
    tensors = [query, (key,), (value,), own.bias, own.mask, keys, *[None] * 9]
    options = [own.heads, own.scale, layout, own.key.shape[1], 0, 1]
    arguments = [*tensors, *options, Out.like(expected[0])]
    if rng.random() < 0.4:
        arguments = paged(rng, "IncreFlashAttentionV4", arguments, own, keys)
    return arguments, [expected]


class Training:
    def __init__(self, rng, dtype, own=None):
        own = self.own = own or Problem.draw(rng, dtype)
        self.layout, keep = rng.choice(["BSH", "SBH", "BSND", "BNSD"]), rng.choice([1, 0.75])
        shape = (*own.query.shape[:3], own.key.shape[2])
        bits, dropout_mask = None, 1
        if keep < 1:
            size = -(-torch.Size(shape).numel() // 128) * 16
            bits = torch.randint(256, (size,), generator=rng.generator).to(torch.uint8)
            flat = (bits[:, None] >> torch.arange(8) & 1).flatten()
            dropout_mask = flat[: torch.Size(shape).numel()].view(shape).double() / keep
        self.wide = [x.requires_grad_() for x in own.widened()]
        self.out, *statistics = own.solve(*self.wide[:3], self.wide[3] * own.scale, dropout_mask)
        self.statistics = [x.detach().float().expand(*shape[:3], 8) for x in statistics]
        self.extras = [own.bias, bits, None, own.mask]
        self.options = [None, own.scale, keep, own.before, own.after, own.heads, self.layout]
        self.options += [0, own.mode]


@case("FlashAttentionScore", draws=8)
def training(rng, dtype, own=None):
    run = Training(rng, dtype, own)
    expected = [(x, 1e-4) for x in run.statistics]
    expected.append(rounded(arranged(run.out.detach(), run.layout), 4, dtype))
    outs = [Out.like(each) for each, _ in expected]
    inputs = [*run.own.inputs(run.layout), *run.extras, *run.options]
    return [*inputs, *outs[:2], None, outs[2]], expected


@case("FlashAttentionScoreGrad", draws=8, optional=["dpseOut"])
def training_gradient(rng, dtype, own=None):
    run = Training(rng, dtype, own)
    dy = rng.values(run.out.shape, dtype, 1)
    exact = list(torch.autograd.grad(run.out, run.wide, dy.double()))
    exact = [arranged(x, run.layout) for x in exact[:3]] + exact[3:] * (run.own.bias is not None)
    # The forward output comes rounded to its dtype, and each row adds that error to a key's sum.
    error = 64 * torch.finfo(dtype).eps * (1 if dtype == F32 else 1 / 8)
    expected = [(x.to(dtype), error * (1 + x.abs().amax())) for x in exact]
    outs = [*(Out.like(each) for each, _ in expected), None][:4]
    saved = [*run.statistics, None, arranged(run.out.detach().to(dtype), run.layout)]
    inputs = [*run.own.inputs(run.layout), arranged(dy, run.layout), *run.extras, *saved]
    return [*inputs, *run.options, *outs], expected


test_random_cases = random_cases(__name__)


def causal_by_bias(rng, rows=100, keys=192):
    """As llama.cpp asks: grouped heads, a cache with unused places, and a bias for the mask."""
    query, key = rng.values((1, 6, rows, 64), F16, 1), rng.values((1, 2, keys, 64), F16, 1)
    bias = torch.full((1, 1, rows, keys), -torch.inf).triu(41).half()
    return Problem(query, key, rng.values(key.shape, F16), bias, scale=0.125)


def attend(rng, own):
    return call(rng, FUSED, *fused_arguments(own, "BNSD", Out.like(own.query)))


@pytest.mark.each_instruction_set
def test_a_row_is_the_same_alone(every_configuration):
    rng = Rng()
    own = causal_by_bias(rng)
    expected = own.inferred("BNSD")[0]
    own.key[:, :, 140:] = torch.nan
    whole = attend(rng, own)
    assert_same(whole, *expected, signed_zeros=False)
    for row in (0, 23, 24, 99):
        one = Problem(own.query[:, :, row, None], own.key, own.value, own.bias[:, :, row, None])
        one.scale = own.scale
        assert torch.equal(attend(rng, one), whole[:, :, row, None])


@pytest.mark.each_instruction_set
def test_a_sequence_is_the_same_alone_in_a_batch_and_paged(every_configuration):
    rng, rows, keys = Rng(), [30, 1, 0, 17], [150, 64, 9, 0]
    query, key = rng.values((4, 4, 30, 24), F16, 1), rng.values((4, 2, 150, 24), F16, 1)
    own = Problem(query, key, rng.values(key.shape, F16), mask=TRIANGLE, mode=3)
    arguments = fused_arguments(own, "BNSD", Out.like(query), rows=rows, keys=keys)
    whole = call(rng, FUSED, *arguments)
    for _ in range(4):
        assert torch.equal(call(rng, FUSED, *paged(rng, FUSED, arguments, own, keys)), whole)
    for i, (m, n) in enumerate(zip(rows, keys, strict=True)):
        parts = query[i, None, :, :m], key[i, None, :, :n], own.value[i, None, :, :n]
        alone = attend(rng, Problem(*parts, mask=TRIANGLE, mode=3))
        assert torch.equal(alone, whole[i, None, :, :m]) and not whole[i, :, m:].any()


@pytest.mark.parametrize("block", [-1, 3])
def test_a_bad_block_number_changes_nothing(every_configuration, block):
    query, cache = torch.ones(2, 1, 1, 8).half(), torch.ones(3, 1, 16, 8).half()
    arguments = fused_arguments(
        Problem(query, cache, cache), "BNSD", Out.like(query), keys=[16, 17]
    )
    arguments[14], arguments[32] = torch.tensor([[0, 99], [2, block]]).int(), 16
    made = Call(Rng(), FUSED, *arguments)
    with refused(507035, f"blockTableOptional[3] is {block}, outside [0, 3)"):
        made.run()
    made.assert_unchanged()


def workspace_of(name, arguments):
    size, executor = acl.plan("aclnn" + name, *arguments)
    acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
    return size


def test_memory_grows_with_the_sequence(every_configuration):
    def sizes(length):
        x, statistic, mask = (
            acl.Tensor(None, dtype, Layout.dense(*shape))
            for dtype, shape in [
                (F16, (1, 4, length, 64)),
                (F32, (1, 4, length, 8)),
                (torch.bool, (2048, 2048)),
            ]
        )
        options = [None, 1, 1, FAR, 0, 4, b"BNSD", 0, 2]
        forward = [x, x, x, None, None, None, mask, *options, statistic, statistic, None, x]
        backward = [*[x] * 4, None, None, None, mask, statistic, statistic, None, x, *options]
        return (
            workspace_of("FlashAttentionScore", forward),
            workspace_of("FlashAttentionScoreGrad", [*backward, x, x, x, None]),
        )

    for short, long in zip(sizes(2048), sizes(16384), strict=True):
        assert long <= 9 * short


@pytest.mark.parametrize("mode", [2, 3, 4])
@pytest.mark.parametrize(("rows", "keys"), [(8, 8), (1, 8), (8, 5), (3, 2100), (2100, 3)])
def test_a_band_takes_only_the_triangle(every_configuration, mode, rows, keys):
    rng = Rng(mode, rows, keys)
    query, key = (rng.values((1, 1, size, 8), F16, 1) for size in (rows, keys))
    own = Problem(query, key, key, mask=TRIANGLE[None, None].char() * 3, mode=mode, after=0)
    assert_same(attend(rng, own), *own.inferred("BNSD")[0], signed_zeros=False)

    own.mask = TRIANGLE.clone()
    own.mask[:, 0] = True  # a key that is padding
    made = Call(rng, FUSED, *fused_arguments(own, "BNSD", Out.like(query)))
    with refused(507035, "attenMaskOptional is not the triangle"):
        made.run()
    made.assert_unchanged()


@pytest.mark.parametrize(
    "name", [FUSED, "PromptFlashAttentionV3", "FlashAttentionScore", "FlashAttentionScoreGrad"]
)
@pytest.mark.parametrize("shape", [(2, 1, 8, 8), (2, 1, 2048, 2048), (2048, 2049), (2048,)])
def test_a_band_refuses_a_mask_of_another_shape(every_configuration, name, shape):
    arguments, parameters = case_of(name).draw(Rng(), F16)[0], TABLE[name]["parameters"]
    arguments[parameters.index("attenMaskOptional")] = acl.Tensor(
        None, torch.bool, Layout.dense(*shape)
    )
    for mode in 2, 3, 4:
        arguments[parameters.index("sparseMode")] = mode
        with refused(INVALID, f"attenMaskOptional has shape {list(shape)}", "[2048, 2048]"):
            call(Rng(), name, *arguments)


@pytest.mark.parametrize("name", ["FlashAttentionScore", "FlashAttentionScoreGrad"])
@pytest.mark.parametrize("parameter", ["attenMaskOptional", "pseShiftOptional"])
def test_training_crops_no_mask_or_bias(every_configuration, name, parameter):
    arguments, parameters = case_of(name).draw(Rng(), F16)[0], TABLE[name]["parameters"]
    arguments[parameters.index("attenMaskOptional")] = None
    arguments[parameters.index("sparseMode")] = 0
    dtype = torch.bool if "Mask" in parameter else F16
    arguments[parameters.index(parameter)] = TRIANGLE[:200, :200].to(dtype)
    with refused(INVALID, f"{parameter} has shape [200, 200]", "larger than the scores"):
        call(Rng(), name, *arguments)


X = torch.ones(2, 4, 3, 8).half()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({28: "NSD"}, 'inputLayout is "NSD"; Foothill has BSH'),
        ({24: 3}, "numHeads is 3"),
        ({24: 8}, "as BNSD does not have 8 heads"),
        ({1: (X, X)}, "key has 2 tensors"),
        ({2: (X[:, :, :2],)}, "value[0] has a sequence of size 2, where key[0] has 3"),
        ({1: (X[..., :4],)}, "key[0] has a head of size 4, where query has 8"),
        ({3: torch.ones(3, 2).half()}, "does not cover the scores, [2, 4, 3, 3]"),
        ({4: X}, "attenMaskOptional has dtype"),
        ({6: [1, 4]}, "actualSeqLengthsKvOptional is [1, 4]"),
        ({14: torch.ones(2, 2).int()}, "needs the actual lengths of the keys"),
        ({14: torch.ones(3, 2).int()}, "blockTableOptional has shape [3, 2]; it must have [2, 2]"),
        ({14: torch.ones(2, 2).long()}, "blockTableOptional has dtype ACL_INT64"),
        ({14: torch.ones(2, 2).int(), 6: [1], 32: 3}, "blockSize is 3, and key[0] has 2 blocks"),
        ({14: torch.ones(2, 2).int(), 6: [1], 32: 16}, "blockSize is 16"),
        ({15: torch.ones(1).long()}, "queryPaddingSizeOptional is given"),
        ({30: 2}, "needs attenMaskOptional"),
        ({30: 9}, "sparseMode is 9"),
    ],
)
def test_a_rule(every_configuration, changes, words):
    arguments = fused_arguments(Problem(X, X, X), "BNSD", Placed(Out.like(X), Layout.of(X)))
    for position, change in changes.items():
        arguments[position] = change
    with refused(INVALID, words):
        call(Rng(), FUSED, *arguments)
