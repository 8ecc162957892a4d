"""Each architecture follows `transformers`, and gives a request the same bits in any company."""

import copy
import random

import pytest
import tiny_models
import torch

from chat_with_vllm import STORY, compare_bits
from vllm_server import serving

FEW_GRAPHS = "--cudagraph-capture-sizes 1 4 16"
WAYS = [
    *(f"{name} {way}" for name in tiny_models.CONFIGS for way in ("--enforce-eager", FEW_GRAPHS)),
    f"qwen3 {FEW_GRAPHS} --tensor-parallel-size 2",
    "moe --enforce-eager --tensor-parallel-size 2",
]


@pytest.fixture(scope="module", params=WAYS)
def served(request, tmp_path_factory):
    (name, *flags), folder = request.param.split(), tmp_path_factory.mktemp("model")
    model = tiny_models.make(name, folder)
    flags += ["--max-num-batched-tokens", "256", "--max-num-seqs", "16"]
    with serving(folder, *flags, FOOTHILL_CPU_DEVICES="2") as server:
        yield server, model, name


@torch.no_grad()
def log_probabilities(model, tokens, count):
    return model(torch.tensor([tokens[:-1]])).logits[0, -count:].float().log_softmax(1)


def test_log_probabilities(served):
    """The error may be twice that which bfloat16 gives `transformers` itself. A quantile, since a
    rounding that chooses another expert changes a token's values altogether."""
    server, model, _ = served
    rng, rounded = random.Random(0), copy.deepcopy(model).bfloat16()
    prompts = [rng.choices(range(3, 49152), k=length) for length in (5, 6, 326)]
    options = {"max_tokens": 24, "temperature": 0, "logprobs": 20, "ignore_eos": True}
    answer = server.ask(
        "/v1/completions",
        prompt=prompts,
        return_tokens_as_token_ids=True,
        return_token_ids=True,
        **options,
    )
    for prompt, choice in zip(prompts, answer["choices"], strict=True):
        rows = choice["logprobs"]["top_logprobs"]
        ids = torch.tensor([[int(key.split(":")[1]) for key in row][:20] for row in rows])
        found = torch.tensor([[*row.values()][:20] for row in rows])
        exact, theirs = (
            log_probabilities(each, prompt + choice["token_ids"], len(rows)).gather(1, ids)
            for each in (model, rounded)
        )
        errors = [(x - exact).abs().mean(1).quantile(0.75).item() for x in (found, theirs)]
        print("Errors of vLLM and of transformers in bfloat16:", errors)
        assert errors[0] <= 2 * errors[1]


def test_the_same_bits_in_a_batch(served):
    def answers(prompt):
        options = {"max_tokens": 24, "temperature": 0, "logprobs": 5}
        choices = served[0].ask("/v1/completions", prompt=prompt, **options)["choices"]
        return [choice["logprobs"] for choice in choices]

    prompts = [STORY[: 9 * i + 9] for i in range(10)]
    assert answers(prompts) == [answers(prompt)[0] for prompt in prompts]


def test_the_same_bits_in_chunks_and_from_the_cache(served):
    if served[2] == "deepseek":
        pytest.skip("for MLA the plugin rounds each chunk's attention before it merges them")
    found = compare_bits(served[0], STORY)
    assert len(set(found.values())) == 1, found
    assert "with 256 tokens from the prefix cache" in found
