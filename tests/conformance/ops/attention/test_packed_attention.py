"""Attention over packed sequences, against each sequence alone in double precision."""

import itertools
from types import SimpleNamespace

import numpy
import pytest
import torch

import acl
from calls import TABLE, Call, Out, Rng, call
from composed import case, differentiated, near, random_cases
from test_refusals import INVALID, refused

FORWARD, BACKWARD = "FlashAttentionVarLenScore", "FlashAttentionUnpaddingScoreGrad"
F32, TRIANGLE = torch.float32, torch.ones(2048, 2048, dtype=torch.bool).triu(1)


def hidden(own, rows, keys):
    ahead = torch.arange(keys) - torch.arange(rows)[:, None] - (keys - rows) * (own.mode >= 3)
    if own.mask is None:
        return torch.zeros(rows, keys, dtype=torch.bool)
    outside = (ahead > own.after) | (ahead < -own.before)
    masked = own.mask[:rows, :keys]
    return [masked | outside, masked, ahead > 0, ahead > 0, outside][own.mode]


def attend(own, query, key, value):
    """The output, and each sequence's row maxima and sums one after another."""
    outs, statistics, used, each = [], [], 0, query.shape[1] // key.shape[1]
    parts = (
        x[: sum(sizes)].split(sizes)
        for x, sizes in ((query, own.rows), (key, own.keys), (value, own.keys))
    )
    for q, k, v in zip(*parts, strict=True):
        k, v = (x.repeat_interleave(each, 1).transpose(0, 1) for x in (k, v))
        scores = (q.transpose(0, 1) @ k.mT * own.scale).masked_fill(
            hidden(own, len(q), k.shape[1]), -torch.inf
        )
        floor = scores.new_full((*scores.shape[:2], 1), torch.finfo(F32).min)
        most = torch.cat([scores.detach(), floor], 2).amax(2, keepdim=True)
        weights = (scores - most).exp()
        total = weights.sum(2, keepdim=True)
        kept = own.kept[used : (used := used + scores.numel())].view(scores.shape) / own.keep
        outs.append((weights * kept / total.clamp(min=1) @ v).transpose(0, 1))
        statistics.append(torch.stack([most, total.detach()]).flatten(1))
    unused = len(query) - sum(own.rows)
    out = torch.cat([*outs, query.new_zeros(unused, query.shape[1], value.shape[2])])
    statistics = torch.cat([*statistics, query.new_zeros(2, unused * query.shape[1])], 1)
    return out, *statistics.view(2, *query.shape[:2], 1).repeat(1, 1, 1, 8)


def draw(rng, dtype):
    rows = [rng.choice([0, 1, 3, 3, 3, 40, 150]) for _ in range(rng.randint(1, 5))] + [2]
    keys = rng.choice([rows, [size + rng.choice([0, 0, 5]) for size in rows], rows[::-1]])
    groups, width, spare = rng.randint(1, 2), rng.choice([1, 8, 40]), rng.choice([0, 0, 2])
    heads, mode = groups * rng.randint(1, 3), rng.randrange(5)
    mask = rng.values((max(rows), max(keys)), torch.bool) if mode < 2 else TRIANGLE
    own = SimpleNamespace(rows=rows, keys=keys, mode=mode, scale=rng.uniform(0.1, 0.5))
    own.mask = None if mode == 0 and rng.random() < 0.5 else mask
    own.before, own.after, own.keep = (
        rng.randint(0, 9),
        rng.randint(0, 3),
        rng.choice([1.0, 1.0, 0.75]),
    )
    scores = heads * sum(a * b for a, b in zip(rows, keys, strict=True))
    own.kept = (torch.rand(scores, generator=rng.generator) < own.keep).double()
    bits = torch.from_numpy(numpy.packbits(own.kept.bool().numpy(), bitorder="little"))
    shapes = [
        (sum(rows), heads, width),
        (sum(keys), groups, width),
        (sum(keys), groups, rng.randint(1, width)),
    ]
    inputs = [rng.values((tokens + spare, *rest), dtype, 1) for tokens, *rest in shapes]
    given = dict(zip(("query", "key", "value"), inputs, strict=True))
    given |= {"dropMaskOptional": bits if own.keep < 1 else None, "attenMaskOptional": own.mask}
    for name, sizes in (("actualSeqQLen", rows), ("actualSeqKvLen", keys)):
        given[name] = [*itertools.accumulate(sizes), *[0] * spare]
    given |= {
        "scaleValue": own.scale,
        "keepProb": own.keep,
        "preTokens": own.before,
        "nextTokens": own.after,
    }
    given |= {"headNum": heads, "inputLayout": "TND", "innerPrecise": 0, "sparseMode": mode}
    return own, inputs, given


def arguments_of(name, given):
    return [given.get(parameter) for parameter in TABLE[name]["parameters"]]


@case(FORWARD)
def forward(rng, dtype):
    own, inputs, given = draw(rng, dtype)
    out, most, total = attend(own, *(x.double() for x in inputs))
    given |= {"softmaxMaxOut": Out.like(most, F32), "softmaxSumOut": Out.like(most, F32)}
    given["attentionOutOut"] = Out.like(out, dtype)
    return arguments_of(FORWARD, given), [
        (most.float(), 1e-4),
        near(total, F32, 16),
        near(out, dtype),
    ]


@case(BACKWARD)
def backward(rng, dtype):
    own, inputs, given = draw(rng, dtype)
    out, most, total = attend(own, *(x.double() for x in inputs))
    dy = rng.values(out.shape, dtype, 1)
    _, gradients = differentiated(lambda *each: attend(own, *each)[:1], [dy], *inputs)
    given |= {
        "dy": dy,
        "softmaxMax": most.float(),
        "softmaxSum": total.float(),
        "attentionIn": out.to(dtype),
    }
    given |= dict(zip(("dqOut", "dkOut", "dvOut"), map(Out.like, inputs), strict=True))
    return arguments_of(BACKWARD, given), [near(each, dtype, 8) for each in gradients]


test_random_cases = random_cases(__name__)


def plain(ends, **others):
    x, statistic = torch.ones(max(ends), 2, 8), Out((max(ends), 2, 8), F32)
    given = dict.fromkeys(("query", "key", "value"), x) | {
        "actualSeqQLen": ends,
        "actualSeqKvLen": ends,
    }
    given |= {"scaleValue": 1.0, "keepProb": 1.0, "preTokens": 0, "nextTokens": 0, "headNum": 2}
    given |= {
        "inputLayout": "TND",
        "innerPrecise": 0,
        "sparseMode": 0,
        "attentionOutOut": Out.like(x),
    }
    return arguments_of(
        FORWARD, given | {"softmaxMaxOut": statistic, "softmaxSumOut": statistic} | others
    )


@pytest.mark.parametrize(
    ("others", "words"),
    [
        ({"actualSeqQLen": [3, 2]}, "actualSeqQLen[1] is 2"),
        ({"actualSeqKvLen": [2, 6]}, "nor pass the 5 tokens of key"),
        ({"actualSeqKvLen": [5]}, "each needs one for each sequence"),
        ({"inputLayout": "BSND"}, "Foothill has TND"),
        ({"attenMaskOptional": TRIANGLE[:2, :3]}, "it must have [3, 3]"),
        ({"pseShiftOptional": torch.ones(3)}, "a bias over packed sequences"),
    ],
)
def test_a_rule(every_configuration, others, words):
    with refused(INVALID, words):
        call(Rng(), FORWARD, *plain([2, 5], **others))


def test_one_long_sequence_pads_no_other(every_configuration):
    made = Call(Rng(), FORWARD, *plain([2000, *range(2001, 2500)]))
    size, executor = acl.plan(made.name, *made.arguments)
    acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
    assert size < 500 * 2000 * 2 * 8 * 4 // 4, "a quarter of one padded input"
