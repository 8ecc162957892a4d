"""The unchanged torch-npu wheel, as its users meet it."""

import json
import re
from pathlib import Path

import pytest
from sourced import NPU_PYTHON, output_of_lines, run_sourced

from acl import TOOLKIT
from programs import ROOT, output_of, run_program

EXAMPLE = ROOT / "examples/on_npu.py"
QUEUE_MODES = pytest.mark.parametrize("mode", ["0", "1", "2"])


def test_the_example_and_no_vendor_headers():
    lines = run_program(EXAMPLE, NPU_PYTHON=NPU_PYTHON).splitlines()
    assert lines[-2].endswith("device='npu:0')")
    assert lines[-1] == "The busiest hour starts at 20:00."
    (package,) = Path(NPU_PYTHON).parents[1].glob("lib/python3.??/site-packages/torch_npu")
    assert not (package / "include").exists()


@QUEUE_MODES
def test_everyday_use(mode, tmp_path):
    lines = f"""
        import threading
        assert torch.version.cann == "9.1.0" and torch.npu.device_count() == 2
        assert torch.npu.get_device_properties(0).vector_core_num == 3

        x, target = torch.randn(64, 8), torch.randn(64, 3)
        def train(device):
            w = torch.zeros(8, 3, device=device, requires_grad=True)
            optimiser = torch.optim.SGD([w], lr=0.1, foreach=False)
            for _ in range(5):
                optimiser.zero_grad()
                ((x.to(device) @ w).sin() - target.to(device)).pow(2).mean().backward()
                optimiser.step()
            return w.detach().cpu()
        torch.testing.assert_close(train("npu"), train("cpu"))

        pinned, side = torch.arange(1e6).pin_memory(), torch.npu.Stream()
        start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
        start.record()
        with torch.npu.stream(side):
            doubled = pinned.to("npu", non_blocking=True) * 2
        torch.npu.current_stream().wait_stream(side)
        result = doubled + 1
        end.record()
        end.synchronize()
        assert start.elapsed_time(end) > 0 and torch.equal(result.cpu(), pinned * 2 + 1)

        other = result.to("npu:1") - 1
        assert other.device.index == 1 and torch.equal(other.cpu(), pinned * 2)
        torch.save(other, "{tmp_path}/saved")
        assert torch.equal(torch.load("{tmp_path}/saved").cpu(), pinned * 2)

        thread = threading.Thread(target=lambda: print(torch.tensor([0.5, 2]).npu().frac()))
        thread.start()
        thread.join()
    """
    settings = {"TASK_QUEUE_ENABLE": mode, "FOOTHILL_CPU_DEVICES": "2", "FOOTHILL_THREADS": "3"}
    assert output_of_lines(lines, **settings) == "tensor([0.5000, 0.0000], device='npu:0')\n"


def test_torch_compile_runs_without_inductor():
    lines = """
        from torch import nn
        def trained(device, backend=None):
            torch.manual_seed(0)
            torch.compiler.reset()
            model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.LayerNorm(8)).to(device)
            run = torch.compile(model, backend=backend, fullgraph=True) if backend else model
            result = run(torch.randn(5, 4).to(device))
            result.sin().sum().backward()
            return [result.cpu(), *(each.grad.cpu() for each in model.parameters())]
        for backend in "eager", "aot_eager":
            torch.testing.assert_close(trained("npu", backend), trained("cpu"))
    """
    output_of_lines(lines)


def test_a_script_that_never_waits_is_only_a_little_ahead_of_the_device():
    """So its memory stays flat, and Ctrl-C finds little left to wait for."""
    lines = """
        x, small = torch.ones(1024, 1024).npu(), torch.ones(4).npu()
        ends = [torch.npu.Event() for _ in range(40)]
        for step, end in enumerate(ends):
            x @ x
            for _ in range(10):
                small.add_(1)
            end.record()
            assert step < 4 or ends[step - 4].query(), step
        print(small[0].item())
    """
    assert output_of_lines(lines) == "401.0\n"


def test_the_wheels_queue_is_off_unless_asked_for():
    shows = ("sh", "-c", "echo $TASK_QUEUE_ENABLE")
    assert run_sourced(*shows).stdout == "0\n"
    assert run_sourced(*shows, TASK_QUEUE_ENABLE="2").stdout == "2\n"


def test_an_older_chip():
    lines = "print(torch.ones(2).npu().fill_(3).cpu())"
    assert output_of_lines(lines, FOOTHILL_SOC="Ascend310P3") == "tensor([3., 3.])\n"


@pytest.mark.parametrize("mode", ["0", "1"])
def test_failures_are_exceptions_with_their_cause(mode):
    """Some end the process's use of the device, so each has a child that exits as a script does."""
    lines = """
        import json, os, sys
        def bad_put():
            return torch.ones(4).npu().put_(torch.tensor([9]).npu(), torch.ones(1).npu())
        failures = {
            "copy": lambda: bad_put().cpu(),
            "item": lambda: bad_put()[0].item(),
            "print": lambda: print(bad_put()),
            "synchronise": lambda: (bad_put(), torch.npu.synchronize()),
            "memory": lambda: torch.empty(1 << 46, dtype=torch.uint8, device="npu"),
            "dtype": lambda: torch.ones(4, dtype=torch.bool).npu().frac().cpu(),
            "missing": lambda: torch.ops.npu.npu_ps_roi_pooling(
                torch.ones(1, 4, 2, 2).npu(), torch.ones(1, 5, 1).npu(), 1.0, 2, 1
            ).cpu(),
        }
        for name, failure in failures.items():
            if os.fork() == 0:
                # The wheel aborts if it exits while its queue's threads are still starting.
                torch.ones(4, device="npu").add(1).cpu()
                try:
                    failure()
                except RuntimeError as error:
                    print(json.dumps([name, f"{type(error).__name__}: {error}"]), flush=True)
                sys.exit()
            assert os.wait()[1] == 0
    """
    raised = dict(map(json.loads, output_of_lines(lines, TASK_QUEUE_ENABLE=mode).splitlines()))
    for name in ("copy", "item", "print", "synchronise"):
        assert re.search(r"aclnnInplacePut failed.*index\[0\] is 9, outside", raised[name])
    assert re.match("OutOfMemoryError: .*Tried to allocate 65536.00 GiB", raised["memory"])
    assert "input has dtype ACL_BOOL" in raised["dtype"]
    assert "Foothill has no operator PSROIPooling" in raised["missing"]


def test_the_checker_finds_a_race_and_nothing_else(tmp_path):
    script = tmp_path / "race.py"
    script.write_text(
        EXAMPLE.read_text() + "with torch.npu.stream(torch.npu.Stream()):\n    ones.fill_(2)\n"
        "ones.frac_()\n"
    )
    done = run_sourced("foothill", "check", "--suppress", "leak", NPU_PYTHON, script)
    assert done.returncode == 1
    assert re.findall(r"foothill: \w+ \[(.*)\]", done.stderr) == ["stream-race"]


def test_a_free_hides_no_race_and_the_scripts_own_wait_cures_it(tmp_path):
    lines = """
import torch
x, spare = torch.zeros(8).npu(), torch.zeros(8).npu()
with torch.npu.stream(torch.npu.Stream()):
    x.fill_(2)
{}
del spare
x.frac_()
"""
    for cure, findings in ("", ["stream-race"]), ("torch.npu.synchronize()", []):
        done = run_sourced("foothill", "check", NPU_PYTHON, "-c", lines.format(cure))
        assert re.findall(r"foothill: \w+ \[(.*)\]", done.stderr) == findings
        assert done.returncode == len(findings)


def test_the_checker_knows_what_attention_and_pooling_read(tmp_path):
    script = tmp_path / "cache.py"
    script.write_text(
        "import faulthandler, torch, torch.nn.functional as F\n"
        "query = torch.ones(1, 2, 1, 16).npu()\n"
        "cache = torch.empty(1, 2, 8, 16, device='npu')\n"
        "cache[:, :, :4] = 1\n"
        "four, five = ((torch.arange(8) < n).view(1, 1, 1, 8).npu() for n in (4, 5))\n"
        "print(F.scaled_dot_product_attention(query, cache, cache, four).sum().item())\n"
        "F.scaled_dot_product_attention(query, cache, cache, five)\n"
        "F.avg_pool2d(cache, 2)\n"
        "F.max_pool2d(cache, 2)\n"
        "early = query.to('cpu', non_blocking=True)\n"
        "faulthandler.enable()\n"
        "torch.npu.synchronize()\n"
        "print(early.sum().item())\n"
    )
    command = ("foothill", "check", "--suppress", "leak", NPU_PYTHON, script)
    done = run_sourced(*command, PYTORCH_NO_NPU_MEMORY_CACHING="1")
    assert done.stdout == "32.0\n32.0\n", done.stderr
    found = re.findall(r"(?s)foothill: \w+ \[(.*?)\].*?cache.py:(\d+)", done.stderr)
    assert set(found) == {("uninitialised-read", line) for line in "789"}


def test_a_trace(tmp_path):
    done = run_sourced("foothill", "trace", "-o", tmp_path / "trace", NPU_PYTHON, EXAMPLE)
    assert done.returncode == 0, done.stderr
    names = {event["name"] for event in json.loads((tmp_path / "trace").read_text())["traceEvents"]}
    assert {"aclnnFrac", "aclnnInplacePut", "aclnnInplaceFillScalar", "aclnnMaskedSelect"} <= names


def test_nothing_is_exported_that_would_switch_a_missing_feature_on():
    exported = output_of("nm", "-D", "--defined-only", *TOOLKIT.glob("lib64/*.so"))
    assert "aclrtGetSysParamOpt" in exported
    assert not re.search("PTA|HugeMem|CannAttribute|FormatCast", exported)


def test_what_is_listed_as_missing_is_absent_and_known_to_the_wheel():
    present = output_of(TOOLKIT / "bin/foothill", "ops")
    missing = run_sourced("foothill", "ops", "--missing", PATH=f"{Path(NPU_PYTHON).parent}:/bin")
    names = set(re.findall(r"aclnn\w+", missing.stdout))
    (wheel,) = Path(NPU_PYTHON).parents[1].glob("lib/python3.??/*/torch_npu/lib/libtorch_npu.so")
    known = output_of("grep", "-aoE", "aclnn[A-Z][A-Za-z0-9]+", wheel).split()
    assert names and names <= set(known) and names.isdisjoint(present.split())


def test_the_operators_of_several_steps(tmp_path):
    script = ROOT / "tests/pytorch/compositions.py"
    done = run_sourced("foothill", "trace", "-o", tmp_path / "trace", NPU_PYTHON, script)
    assert done.returncode == 0, done.stderr
    for name in re.findall(r"^# (aclnn\w+)$", script.read_text(), re.MULTILINE):
        assert f'"{name}"' in (tmp_path / "trace").read_text()
