"""The GPT-2 example on a tiny random model."""

import pytest
import torch

import gpt2
from acl import TOOLKIT
from gpt2_in_pytorch import Gpt2
from programs import findings


def tiny_model():
    generator, width = torch.Generator().manual_seed(5), 48
    shapes = {
        "wte.weight": (211, width),
        "wpe.weight": (64, width),
        "ln_f.weight": (width,),
        "ln_f.bias": (width,),
    }
    layer = [(width,), (width, 3 * width), (width, width), (width,), (width, 100), (100, width)]
    for i in range(3):
        for part, shape in zip(gpt2.LAYER, layer, strict=True):
            shapes |= {f"h.{i}.{part}.weight": shape, f"h.{i}.{part}.bias": shape[-1:]}
    weights = {
        name: torch.randn(shape, generator=generator)
        / (4 if len(shape) == 2 or "bias" in name else 1)
        for name, shape in shapes.items()
    }
    return gpt2.Model({"n_head": 4, "n_layer": 3, "layer_norm_epsilon": 1e-5}, weights)


@pytest.mark.parametrize("prompt", [[7], [3, 200, 41, 41, 0, 99, 150]], ids=len)
def test_the_tokens_are_pytorchs_and_the_checker_finds_nothing(prompt, monkeypatch, capfd):
    monkeypatch.setenv("FOOTHILL_TOOLKIT", str(TOOLKIT))
    *tokens, _ = gpt2.run(tiny_model(), prompt, 40, [TOOLKIT / "bin/foothill", "check"])
    expected = Gpt2(tiny_model()).generate(prompt, 40)
    assert list(map(int, tokens)) == expected
    assert len(set(expected)) > 8
    assert findings(capfd.readouterr().err) == "foothill: 0 errors, 0 warnings\n"


def test_a_text_too_long_is_refused(monkeypatch, capfd):
    monkeypatch.setenv("FOOTHILL_TOOLKIT", str(TOOLKIT))
    with pytest.raises(SystemExit):
        list(gpt2.run(tiny_model(), [1], 64))
    assert "fit the model's positions" in capfd.readouterr().err
