"""A real model's answers, and a server under load, short of cache, and with a dead worker."""

import json
import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import psutil
import pytest
import tiny_models

from chat_with_vllm import STORY, compare_bits
from vllm_server import MODEL, serving

FEW_GRAPHS = ["--cudagraph-capture-sizes", "1", "4", "16", "32", "--max-num-seqs", "32"]
SECONDS = float(os.environ.get("STRESS_SECONDS", "300"))
CLIENTS = 32


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tiny_models.make("qwen3", folder)
    return folder


def test_a_real_model():
    def chat(question, **options):
        messages = [{"role": "user", "content": question}]
        options |= {"messages": messages, "temperature": 0, "max_tokens": 60}
        parts = server.stream("/v1/chat/completions", **options)
        return "".join(part["delta"].get("content") or "" for part in parts)

    with serving(MODEL, "--enforce-eager", "--max-num-batched-tokens", "256") as server:
        assert "Paris" in chat("What is the capital of France?")
        schema = {"properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}
        text = chat("Name the capital of Italy in JSON.", structured_outputs={"json": schema})
        assert json.loads(text)["city"] in ("Paris", "Rome")
        assert re.fullmatch(r"\d{3}-x", chat("Count.", structured_outputs={"regex": r"\d{3}-x"}))
        assert len(set(compare_bits(server, STORY).values())) == 1


def requests(count, least_prompt=1, least_answer=1):
    """Greedy and sampled, with prefixes that some of them share."""
    rng = random.Random(0)
    prefix = rng.choices(range(3, 49152), k=300)
    sampled = {"temperature": 0.8, "top_k": 40, "top_p": 0.9, "repetition_penalty": 1.2}
    return [
        {
            "prompt": prefix[: rng.choice([0, 0, 130, 300])]
            + rng.choices(range(3, 49152), k=least_prompt + rng.randrange(60)),
            "max_tokens": least_answer + rng.randrange(40),
            "ignore_eos": True,
            "logprobs": 0,
            **(sampled | {"seed": number} if number % 4 == 0 else {"temperature": 0}),
        }
        for number in range(count)
    ]


def answer(server, request, parts=None):
    """The log-probability of each token. With `parts`, it hangs up after that many."""
    chunks = islice(server.stream("/v1/completions", **request), parts)
    return [each for chunk in chunks for each in chunk["logprobs"]["token_logprobs"]]


def processes_of(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]


def test_clients_that_stream_and_cancel(tiny):
    def client(seed):
        rng, count = random.Random(seed), 0
        while time.monotonic() < start + SECONDS:
            request, expected = rng.choice(cases)
            parts = rng.choice([None, None, 1, 3])
            found = answer(server, request, parts)
            assert found and found == (expected[: len(found)] if parts else expected)
            count += 1
        return count

    # A cache that soon fills, since each block that is used for the first time takes memory.
    with serving(tiny, *FEW_GRAPHS, "--num-gpu-blocks-override", "64") as server:
        cases = [(request, answer(server, request)) for request in requests(48)]
        start, sizes = time.monotonic(), []
        with ThreadPoolExecutor(CLIENTS) as pool:
            counts = pool.map(client, range(CLIENTS))
            for _ in range(10):
                time.sleep(SECONDS / 10)
                sizes.append(sum(each.memory_info().rss for each in processes_of(server)) >> 20)
            print(f"{sum(counts)} requests; MiB in memory: {sizes}")
    assert max(sizes[5:]) <= 1.02 * max(sizes[:5])


def test_a_full_cache_preempts(tiny):
    flags = ["--num-gpu-blocks-override", "10", "--max-model-len", "768"]
    with serving(tiny, *FEW_GRAPHS, *flags) as server, ThreadPoolExecutor(8) as pool:
        cases = requests(8, least_prompt=60, least_answer=200)
        alone = [answer(server, request) for request in cases]
        assert server.metric("num_preemptions_total") == 0
        assert [*pool.map(lambda request: answer(server, request), cases)] == alone
        assert server.metric("num_preemptions_total") > 0


def test_a_killed_worker_ends_the_server(tiny):
    flags = ["--tensor-parallel-size", "2", "--enforce-eager"]
    with serving(tiny, *flags, FOOTHILL_CPU_DEVICES="2") as server:
        parts = server.stream("/v1/completions", prompt=[5], max_tokens=2000, ignore_eos=True)
        next(parts)
        [worker] = [each for each in processes_of(server) if "Worker_TP1" in each.cmdline()[0]]
        worker.kill()
        server.process.wait(120)
        assert re.search(r"Worker proc \S+ died unexpectedly", server.log())
