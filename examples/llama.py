"""Answers a question with llama.cpp, every layer of which runs on its CANN back end."""

from argparse import ArgumentParser
from pathlib import Path

from llama_cpp import Llama
from llama_cpp._logger import set_verbose

import llama_models


def main() -> None:
    parser = ArgumentParser(prog="make llama ARGS=", description=__doc__)
    parser.add_argument("question", nargs="?", default="Why is the sky blue?")
    parser.add_argument("--format", type=str.upper, choices=llama_models.FORMATS, default="Q8_0")
    parser.add_argument("--model", type=Path, help=f"a GGUF file (default: {llama_models.SMALL})")
    parser.add_argument("--tokens", type=int, default=100, help="the most to generate")
    parser.add_argument("--verbose", action="store_true", help="show llama.cpp's log")
    options = parser.parse_args()
    set_verbose(options.verbose)
    path = options.model or llama_models.find(llama_models.SMALL, options.format)
    if not path.is_file():
        parser.error(f"{path} is not a file")
    model = Llama(str(path), n_gpu_layers=-1, n_ctx=2048, flash_attn=True, verbose=options.verbose)
    messages = [{"role": "user", "content": options.question}]
    for part in model.create_chat_completion(
        messages, max_tokens=options.tokens, temperature=0, stream=True
    ):
        print(part["choices"][0]["delta"].get("content", ""), end="", flush=True)
    print()


if __name__ == "__main__":
    main()
