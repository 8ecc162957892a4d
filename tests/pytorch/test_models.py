"""Unchanged transformers code on npu: tiny random models, with no download."""

import json
from pathlib import Path

import pytest
from sourced import NPU_PYTHON, run_sourced

MODELS = ["gpt2", "llama", "distilbert", "resnet"]


def results_with(settings):
    done = run_sourced(NPU_PYTHON, Path(__file__).with_name("models.py"), *MODELS, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_models_follow_the_cpu_and_repeat_bit_for_bit():
    results = results_with({"FOOTHILL_THREADS": "1"})
    for name in MODELS:
        cpu, npu = results[name]["cpu"], results[name]["npu"]
        assert npu["logits"] == pytest.approx(cpu["logits"], abs=1e-5), name
        assert npu.get("tokens") == cpu.get("tokens"), name
        assert npu["losses"] == pytest.approx(cpu["losses"], abs=1e-4), name
        assert npu["losses"][-1] < npu["losses"][0], name
        for dtype, tolerance in ("float16", 2e-3), ("bfloat16", 2e-2):
            found, losses = results[name][dtype]
            assert found == f"torch.{dtype}", name
            assert losses == pytest.approx(cpu["losses"][:4], abs=tolerance), name
        straight, resumed = results[name]["digests"]
        assert straight == resumed, name
    assert results["llama"]["npu"]["sampled"] != results["llama"]["npu"]["tokens"]
    others = results_with({"FOOTHILL_THREADS": "3", "FOOTHILL_ISA": "portable"})
    for name in MODELS:
        assert others[name]["digests"] == results[name]["digests"], name
