"""`foothill check python script.py`, with nothing set beforehand."""

import json
import subprocess

from sourced import NPU_PYTHON

from acl import TOOLKIT
from programs import ROOT

SCRIPT = ROOT / "examples/written_for_a_gpu.py"


def foothill(*words):
    command = [TOOLKIT / "bin/foothill", *words]
    return subprocess.run(command, env={}, capture_output=True, text=True, timeout=300)


def check(folder, *words, options=()):
    done = foothill("check", *options, "--report", folder / "report.json", NPU_PYTHON, *words)
    return done, json.loads((folder / "report.json").read_text())["families"]


def problems(family):
    lines = SCRIPT.read_text().splitlines()
    return {
        each["call"]: (lines[each["line"] - 1], each["count"])
        for each in family["refusals"] + family["overflows"]
    }


def test_five_problems_from_one_run_and_none_once_they_are_fixed(tmp_path):
    done, families = check(tmp_path, SCRIPT, options=["--keep-going"])
    found = problems(families["310P"])
    planted = {
        "aclnnFlashAttentionScore": "npu_fusion_attention",
        "aclnnFrac": "frac()",
        "aclnnIndex": "[positions].real",
        "aclnnInplaceCopy": "bfloat16",
        "aclnnMatmul": "seconds @",
    }
    assert found.keys() == planted.keys() and done.returncode == 1
    assert all(words in found[call][0] and found[call][1] == 3 for call, words in planted.items())
    assert problems(families["A2"]).keys() == {"aclnnIndex"}

    done, families = check(tmp_path, SCRIPT, "--fixed")
    assert done.returncode == 0 and "foothill: 0 errors, 0 warnings" in done.stderr
    assert [family["verdict"] for family in families.values()] == ["passes"] * 4


ODDITIES = """import torch
x = torch.rand(4, 8).npu()
for _ in range(2):
    torch.special.i0(x)
x.cpu().npu().sum().item(), x.nonzero(), print(x)
torch.nn.functional.adaptive_max_pool3d(x.cpu().double().view(1, 2, 2, 8).npu(), 1)
torch.nn.functional.gelu(x)
torch.nn.functional.conv2d(x.view(1, 1, 4, 8), x[:2, :2].reshape(1, 1, 2, 2))
torch.ceil(x.int())
big = torch.empty(2**24, device="npu")
del big
assert torch.arange(5, device="npu").clamp(min=1e-9).dtype == torch.float32
"""


def test_the_other_parts_of_the_verdict(tmp_path):
    script = tmp_path / 'odd "one".py'
    script.write_text(ODDITIES)
    done, families = check(tmp_path, script)
    assert done.returncode == 0, done.stderr

    def places(kind):
        return {(each["line"], each["count"]) for each in families["A2"][kind]}

    assert places("cpu_fallbacks") == {(4, 2), (6, 1)}
    assert places("differences") == {(7, 1), (8, 1)}
    assert places("outside_dated_rules") == {(9, 1)}
    assert "64.0 MiB of 24 GiB" in done.stderr

    assert foothill("trace", "-o", tmp_path / "trace.json", NPU_PYTHON, script).returncode == 0
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    (gelu,) = (event["args"] for event in events if event["name"] == "aclnnGelu")
    assert (gelu["file"], gelu["line"]) == (str(script), 7)


def test_an_exception_ends_with_its_cause_alone():
    script = "import torch; torch.ones(2, dtype=torch.float64).npu().expm1()"
    done = foothill("trace", "-o", "/dev/null", NPU_PYTHON, "-c", script)
    exception = done.stderr.split("RuntimeError")[1]
    (cause,) = (line for line in exception.splitlines() if line.startswith("acl"))
    assert "self has dtype ACL_DOUBLE" in cause and "A card refuses this" in cause
