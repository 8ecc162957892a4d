"""Fetches a GPT-2 model, and handles its tokenizer. gpt2.c does the rest: `make gpt2` runs both."""

import contextlib
import json
import struct
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

ROOT = Path(__file__).parents[1]
DEFAULT_MODEL = "distilbert/distilgpt2"
FILES = ["config.json", "model.safetensors", "tokenizer.json"]
LAYER = ["ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj"]


@dataclass
class Model:
    config: dict[str, Any]
    weights: dict[str, torch.Tensor]


def find_folder(name: str) -> Path:
    from huggingface_hub import snapshot_download

    folder = Path(name).expanduser()
    if not folder.is_dir():
        try:
            folder = Path(snapshot_download(name, allow_patterns=FILES))
        except Exception as error:
            raise SystemExit(f"{name} is no folder, and Hugging Face says: {error}") from None
    if missing := [file for file in FILES if not (folder / file).exists()]:
        raise SystemExit(f"{name} lacks {', '.join(missing)}")
    return folder


def load(folder: Path) -> Model:
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_text())
    usual = {
        "model_type": "gpt2",
        "activation_function": "gelu_new",
        "scale_attn_weights": True,
        "scale_attn_by_inverse_layer_idx": False,
        "tie_word_embeddings": True,
    }
    for key, value in usual.items():
        if config.get(key, value) != value:
            raise SystemExit(f"The model's {key} is {config[key]}; this example needs {value}")
    weights = load_file(folder / "model.safetensors")
    return Model(
        config, {name.removeprefix("transformer."): each.float() for name, each in weights.items()}
    )


def export(model: Model) -> Iterator[bytes]:
    """What gpt2.c reads."""
    config, weights = model.config, model.weights
    sizes = [
        len(weights["wte.weight"]),
        *weights["wpe.weight"].shape,
        len(weights["h.0.mlp.c_fc.bias"]),
    ]
    yield struct.pack(
        "6qd", *sizes, config["n_head"], config["n_layer"], config["layer_norm_epsilon"]
    )
    yield weights["wte.weight"].numpy().tobytes()
    yield weights["wpe.weight"].numpy().tobytes()
    for name in [*(f"h.{i}.{part}" for i in range(config["n_layer"]) for part in LAYER), "ln_f"]:
        yield weights[name + ".weight"].t().contiguous().numpy().tobytes()
        yield weights[name + ".bias"].numpy().tobytes()


def run(
    model: Model, prompt: Sequence[int], count: int, runner: Sequence[str | Path] = ()
) -> Iterator[str]:
    """The lines that gpt2.c prints. `runner` is a command to run it under."""
    command = [
        *runner,
        ROOT / "scripts/run-program",
        ROOT / "examples/gpt2.c",
        *map(str, [count, *prompt]),
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=-1
    ) as program:
        assert program.stdin and program.stdout
        with contextlib.suppress(BrokenPipeError), program.stdin:  # it has said why
            program.stdin.writelines(export(model))
        yield from (line.decode() for line in program.stdout)
    if program.returncode != 0:
        raise SystemExit(program.returncode)


def main() -> None:
    from tokenizers import Tokenizer

    parser = ArgumentParser(prog="make gpt2 ARGS=", description=__doc__)
    parser.add_argument(
        "prompt", nargs="?", default="The scientists climbed the mountain and discovered"
    )
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, help="a folder, or a name on Hugging Face"
    )
    parser.add_argument("--tokens", type=int, default=24, help="how many to add (default: 24)")
    options = parser.parse_args()
    folder = find_folder(options.model)
    tokenizer, model = Tokenizer.from_file(str(folder / "tokenizer.json")), load(folder)
    tokens, shown = tokenizer.encode(options.prompt).ids or [model.config["bos_token_id"]], ""
    for number, line in enumerate(run(model, tokens[:], options.tokens)):
        if number == options.tokens:
            print(flush=True)
            print(f"{number / float(line):.1f} tokens per second", file=sys.stderr)
            continue
        tokens.append(int(line))
        # A character may take several tokens, and is held back until it is whole.
        text = tokenizer.decode(tokens, skip_special_tokens=False).rstrip("\ufffd")
        print(text[len(shown) :], end="", flush=True)
        shown = text


if __name__ == "__main__":
    main()
