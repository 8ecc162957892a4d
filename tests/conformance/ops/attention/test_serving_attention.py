"""A server's attention: packed sequences, paged caches and MLA's rotary part, against the whole
matrix of scores in double precision."""

import ctypes
import itertools

import pytest
import torch

import acl
from calls import TABLE, Call, Out, Rng, assert_same, call
from composed import case, near, random_cases, rounded, widened
from ops.attention.test_attention import FAR, TRIANGLE, Problem
from test_refusals import INVALID, refused

V3, V4 = "FusedInferAttentionScoreV3", "FusedInferAttentionScoreV4"
F16 = torch.float16


def arguments_of(name, **given):
    """The parameters that are not given are NULL or 0."""
    parameters = TABLE[name]["parameters"]
    assert set(given) <= set(parameters)
    return [given.get(each, None if each.endswith("Optional") else 0) for each in parameters]


def tokens(sequences):
    """From a [1, heads, length, size] for each sequence."""
    return torch.cat([x[0].transpose(0, 1) for x in sequences])


def in_blocks(sequences, table, size):
    """[blocks, size, heads, head size], with NaN wherever no key lies."""
    heads, _, width = sequences[0].shape[1:]
    cache = sequences[0].new_full((table.numel() + 1, size, heads, width), torch.nan)
    for blocks, x in zip(table, sequences, strict=True):
        places = torch.arange(x.shape[2])
        cache[blocks[places // size], places % size] = x[0].transpose(0, 1)
    return cache


def draw_requests(rng, dtype, rows, keys, tail=0, mode=3):
    groups, each, size = rng.randint(1, 2), rng.randint(1, 3), rng.choice([8, 24, 64])
    window = {"before": rng.choice([3, 66]), "after": 0} if mode == 4 else {}
    return [
        Problem(
            rng.values((1, groups * each, m, size + tail), dtype, 1),
            rng.values((1, groups, n, size + tail), dtype, 1),
            rng.values((1, groups, n, size), dtype, 1),
            mask=TRIANGLE.char() if mode else None,
            mode=mode,
            **window,
        )
        for m, n in zip(rows, keys, strict=True)
    ]


def packed(rng, requests, is_paged):
    """The arguments for the layout TND, by name."""
    first, size = requests[0], requests[0].value.shape[3]
    query, keys = tokens([r.query for r in requests]), [r.key.shape[2] for r in requests]
    lists = [r.key for r in requests], [r.value for r in requests]
    given = {
        "actualSeqLengthsOptional": [*itertools.accumulate(r.query.shape[2] for r in requests)],
        "actualSeqLengthsKvOptional": keys if is_paged else [*itertools.accumulate(keys)],
    }
    if is_paged:
        width = -(-max(*keys, 1) // 128)
        table = torch.randperm(len(keys) * width + 1, generator=rng.generator)[1:].view(-1, width)
        key, value = (in_blocks(x, table, 128) for x in lists)
        is_used = torch.arange(width) * 128 < torch.tensor(keys)[:, None]
        given["blockTableOptional"] = table.where(is_used, -1).int()
    else:
        key, value = map(tokens, lists)

    def cached(x):
        return x.flatten(2) if is_paged else x

    if query.shape[2] > size:
        given |= {
            "queryRopeOptional": query[..., size:],
            "keyRopeOptional": cached(key[..., size:]),
        }
    return given | {
        "query": query[..., :size],
        "key": (cached(key[..., :size]),),
        "value": (cached(value),),
        "attenMaskOptional": first.mask,
        "numHeads": first.heads,
        "scaleValue": first.scale,
        "preTokens": first.before,
        "nextTokens": first.after,
        "inputLayout": "TND",
        "numKeyValueHeads": first.key.shape[1],
        "sparseMode": first.mode,
        "blockSize": 128,
        "attentionOut": Out.like(query[..., :size]),
        "softmaxLse": None,
    }


def mixed_batch(rng, dtype, name):
    rows = [rng.choice([1, 1, 1, 5, 40]) for _ in range(rng.randint(1, 5))]
    keys = [m + rng.choice([0, 0, 30, 200]) for m in rows]
    requests = draw_requests(rng, dtype, rows, keys, rng.choice([0, 8, 20]), rng.choice([0, 3, 4]))
    for request in requests:
        request.mask = None if request.mask is None else TRIANGLE
    solved = [request.solve(*request.widened()) for request in requests]
    expected = [rounded(tokens([out for out, _, _ in solved]), 4, dtype)]
    given = packed(rng, requests, rng.random() < 0.5)
    if rng.random() < 0.5:
        expected.append((tokens([most + sums.log() for _, most, sums in solved]).float(), 1e-4))
        given |= {"softmaxLseFlag": True, "softmaxLse": Out.like(expected[1][0])}
    return arguments_of(name, **{"softmaxLseFlag": False} | given), expected


@case(V3, optional=["softmaxLse"])
def third(rng, dtype):
    return mixed_batch(rng, dtype, V3)


@case(V4, draws=4, optional=["softmaxLse"])
def fourth(rng, dtype):
    return mixed_batch(rng, dtype, V4)


@case("AttentionUpdate", listed=1)
def update(rng, dtype):
    parts, rows, size = rng.randint(2, 4), rng.randint(1, 30), rng.randint(1, 70)
    lse, outs = rng.values((parts, rows), torch.float32), rng.values((parts, rows, size), dtype)
    lse[0, 0] = -torch.inf
    expected = [near((widened(lse).softmax(0)[..., None] * outs).sum(0), dtype)]
    expected += [near(widened(lse).logsumexp(0), torch.float32)] * rng.randint(0, 1)
    results = [*(Out.like(each) for each, _ in expected), None][:2]
    return [tuple(lse), tuple(outs), len(expected) - 1, *results], expected


test_random_cases = random_cases(__name__)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("tail", [0, 16])
def test_a_token_is_the_same_alone_in_a_batch_in_chunks_and_decoded(every_configuration, tail):
    rng, rows = Rng(tail), [300, 1, 1, 37]
    requests = draw_requests(rng, F16, rows, [300, 129, 5, 200], tail)

    def attend(requests, is_paged=True):
        return call(rng, V3, *arguments_of(V3, **packed(rng, requests, is_paged)))

    whole = attend(requests)
    assert torch.equal(attend(requests, is_paged=False), whole)
    assert torch.equal(torch.cat([attend([request]) for request in requests]), whole)
    own = requests[0]
    for start, end in (0, 1), (0, 100), (100, 257), (256, 300), (128, 129), (299, 300):
        parts = own.query[:, :, start:end], own.key[:, :, :end], own.value[:, :, :end]
        chunk = Problem(*parts, mask=own.mask, mode=3)
        assert torch.equal(attend([chunk, *requests[1:]])[: end - start], whole[start:end])


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", [F16, torch.bfloat16], ids=str)
def test_a_batch_of_decodes_has_the_bits_of_prefill(every_configuration, dtype):
    def attend(requests):
        return call(rng, V3, *arguments_of(V3, **packed(rng, requests, is_paged=True)))

    rng, lengths = Rng(dtype), [1, 63, 64, 65, 130, 200, 17, 129]
    for groups, each, size in (3, 1, 64), (8, 2, 128), (2, 4, 64), (5, 6, 64), (4, 7, 72):
        prompts = [
            [rng.values((1, heads, n, size), dtype, 1) for heads in (groups * each, groups, groups)]
            for n in lengths
        ]
        whole = attend([Problem(*x, mask=TRIANGLE, mode=3) for x in prompts])
        last = attend([Problem(q[:, :, -1:], k, v) for q, k, v in prompts])
        assert torch.equal(last, whole[torch.tensor(lengths).cumsum(0) - 1])


def test_a_padded_request_has_no_keys_and_gives_zeros(every_configuration):
    rng = Rng()
    requests = draw_requests(rng, F16, [1, 1], [7, 0])
    out = call(rng, V3, *arguments_of(V3, **packed(rng, requests, is_paged=True)))
    assert out[0].all() and not out[1].any()


@pytest.mark.each_instruction_set
def test_latent_attention_decodes_from_one_cache(every_configuration):
    rng, keys = Rng(), [130, 5]
    queries, latents = rng.values((2, 4, 1, 576), F16, 0.3), rng.values((2, 1, 130, 576), F16, 1)
    table = torch.tensor([[3, 1], [0, 4]])
    cache = in_blocks([latents[:1], latents[1:, :, :5]], table, 128).transpose(1, 2)
    expected = Problem(queries, latents, latents[..., :512]).inferred("BNSD", keys=keys)[0]
    arguments = arguments_of(
        V4,
        query=queries[..., :512],
        key=(cache[..., :512],),
        value=(cache[..., :512],),
        queryRopeOptional=queries[..., 512:],
        keyRopeOptional=cache[..., 512:],
        actualSeqLengthsKvOptional=keys,
        blockTableOptional=table.int(),
        numHeads=4,
        scaleValue=0.3,
        preTokens=FAR,
        nextTokens=FAR,
        inputLayout="BNSD_NBSD",
        numKeyValueHeads=1,
        blockSize=128,
        attentionOut=Out((4, 2, 1, 512), F16),
        softmaxLse=None,
    )
    assert_same(call(rng, V4, *arguments).transpose(0, 1), *expected, signed_zeros=False)


@pytest.mark.parametrize("name", [V3, V4])
def test_the_most_workspace_serves_any_lengths(every_configuration, name):
    def size(phase, length):
        requests = draw_requests(Rng(), F16, [length, 1], [length, length], tail=20)
        made = Call(Rng(), name, *arguments_of(name, **packed(Rng(), requests, is_paged=True)))
        function, size, executor = acl.lib[made.name + phase], ctypes.c_uint64(), ctypes.c_void_p()
        function.argtypes = getattr(acl.lib, made.name + "GetWorkspaceSize").argtypes
        acl.check(function(*made.arguments, ctypes.byref(size), ctypes.byref(executor)))
        acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
        return size.value

    assert size("GetWorkspaceSize", 9000) <= size("GetMaxWorkspaceSize", 1)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"actualSeqLengthsOptional": None}, "must each have an item for each sequence"),
        ({"actualSeqLengthsOptional": [3, 1]}, "actualSeqLengthsOptional is [3, 1]"),
        ({"actualSeqLengthsOptional": [3, 5]}, "at most the 4 tokens of query"),
        ({"actualSeqLengthsKvOptional": [3, 129]}, "actualSeqLengthsKvOptional is [3, 129]"),
        ({"attenMaskOptional": None}, "needs attenMaskOptional"),
        ({"learnableSinkOptional": torch.ones(2)}, "attention sinks"),
    ],
)
def test_a_rule(every_configuration, changes, words):
    given = packed(Rng(), draw_requests(Rng(), F16, [3, 1], [3, 9]), is_paged=True)
    with refused(INVALID, words):
        call(Rng(), V4, *arguments_of(V4, **given | changes))
