"""torchrun with backend="hccl", on the loopback."""

import re
from pathlib import Path

import pytest
from sourced import NPU_PYTHON, run_sourced

from programs import ROOT


def torchrun(ranks, **settings):
    options = f"--nproc-per-node {ranks} --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
    return run_sourced(
        *(NPU_PYTHON, "-m", "torch.distributed.run", *options.split(), "--local-addr", "127.0.0.1"),
        Path(__file__).with_name("collectives.py"),
        PYTHONPATH=str(ROOT / "examples"),
        FOOTHILL_CPU_DEVICES=str(ranks),
        **settings,
    )


def training_in(done):
    return re.findall(r"^\S+ +((?:\d\.\d{5} ){4})(\w{16})$", done.stdout, re.MULTILINE)


def test_collectives_training_and_a_disagreement():
    first = torchrun(3, PYTORCH_NPU_ALLOC_CONF="expandable_segments:True")
    assert first.returncode == 0, first.stdout + first.stderr
    alone, *shared = ([*map(float, losses.split())] for losses, _ in training_in(first))
    assert shared == [pytest.approx(alone, abs=1e-3)] * 3 and alone[-1] < alone[0] / 2

    second = torchrun(3, DISAGREES="1", FOOTHILL_ISA="portable", TASK_QUEUE_ENABLE="1")
    assert training_in(second) == training_in(first)
    assert second.returncode != 0
    assert re.search(
        r"disagree on the count: rank \d calls HcclAllReduce with \d FP32", second.stderr
    )
