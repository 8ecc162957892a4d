"""Starts `vllm serve`, and prints a streamed answer. Other flags go to the server."""

import hashlib
import json
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from vllm_server import MODEL, Server, serving

STORY = "The miller ground the wheat, and the baker baked the bread. " * 25


def digest(server: Server, prompt: str, salt: str = "") -> str:
    """Of the tokens and their log-probabilities. A new salt keeps the prefix cache out."""
    options = {"max_tokens": 32, "temperature": 0, "logprobs": 5, "cache_salt": salt or uuid4().hex}
    answer = server.ask("/v1/completions", prompt=prompt, **options)
    return hashlib.sha256(json.dumps(answer["choices"][0]["logprobs"]).encode()).hexdigest()[:16]


def compare_bits(server: Server, prompt: str) -> dict[str, str]:
    found = {"alone": digest(server, prompt, "kept")}
    with ThreadPoolExecutor(16) as pool:
        prompts = [STORY[: 90 * i + 9] for i in range(15)]
        prompts.insert(8, prompt)
        found["among 15 others"] = [*pool.map(lambda each: digest(server, each), prompts)][8]
    before = server.metric("prefix_cache_hits_total")
    again = digest(server, prompt, "kept")
    hits = server.metric("prefix_cache_hits_total") - before
    return found | {f"with {hits:.0f} tokens from the prefix cache": again}


def show_same_bits(model: str, question: str, flags: list[str]) -> None:
    prompt = STORY + question
    with serving(model, *flags) as server:
        found = compare_bits(server, prompt)
    with serving(
        model, *flags, "--enforce-eager", "--max-num-batched-tokens", "48", "--max-num-seqs", "16"
    ) as server:
        found["in chunks of 48 tokens, with no graph"] = digest(server, prompt)
    for way, bits in found.items():
        print(bits, way)
    if len(set(found.values())) > 1:
        sys.exit("The answers differ.")


def main() -> None:
    parser = ArgumentParser(prog="make vllm ARGS=", description=__doc__, allow_abbrev=False)
    parser.add_argument("--question", default="Why is the sky blue?")
    parser.add_argument("--model", default=MODEL, help=f"a name or a folder (default: {MODEL})")
    parser.add_argument("--same-bits", action="store_true", help="send one request in four ways")
    options, flags = parser.parse_known_args()
    if options.same_bits:
        show_same_bits(options.model, options.question, flags)
        return
    with serving(options.model, *flags) as server:
        messages = [{"role": "user", "content": options.question}]
        for part in server.stream(
            "/v1/chat/completions", messages=messages, max_tokens=100, temperature=0
        ):
            print(part["delta"].get("content") or "", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
