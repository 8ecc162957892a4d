"""Each mistake gives its finding and no other, at its line. Correct programs give none."""

import os
import re
import signal
import socket
import subprocess

import pytest

from acl import TOOLKIT
from programs import ROOT, compile_program, findings, foothill, with_binding

SOURCE = ROOT / "tests/programs/mistakes.c"
ERRORS = {
    "stream-race": "write-read read-write event-too-early late-race strided-race indexed-race "
    "shared-workspace mapping-race graph-race",
    "blocking-copy-race": "blocking-copy race-in-callback",
    "free-while-in-use": "free-in-use freed-workspace freed-empty-workspace mapping-in-use",
    "use-after-free": "launch-after-free copy-after-free graph-after-free",
    "double-free": "free-twice",
    "invalid-free": "interior-free",
    "pinned-source-changed": "changed-source refilled-source relayed-source half-replaced-source",
    "uninitialised-read": "unwritten-input unwritten-gap unwritten-sum mapping-unwritten "
    "graph-unwritten unwritten-in-callback",
    "out-of-bounds": "long-view long-copy mapping-gone",
    "host-pointer": "pageable-tensor pinned-tensor",
    "workspace-too-small": "small-workspace small-size",
    "workspace-overlap": "tensor-as-workspace",
    "device-mismatch": "other-device",
    "executor-reused": "launch-twice",
    "wrong-executor": "other-operator",
    "destroyed-handle": "after-list before-list dead-stream dead-rebinding",
    "no-device": "thread thread-default-stream thread-copy",
    "index-out-of-range": "bad-index crash",
    "invalid-data": "indefinite-matrix",
    "collective-failed": "",  # in test_collectives.py
    "wrong-context": "launch-elsewhere destroy-elsewhere",
    "early-host-access": "early-read early-write early-system-call early-with-handler",
    "non-finite": "",  # below
    "endless-wait": "no-update",
}
WARNINGS = {
    "leak": "lost-memory lost-tensor",
    "copy-kind": "wrong-kind",
    "fill-value": "large-value infinite-value",
    "refused-call": "refusal",
}
CLEAN = "foothill: 0 errors, 0 warnings\n"


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    return compile_program(SOURCE, tmp_path_factory.mktemp("programs"), "-g")


def skip_unless_possible(scenario):
    if (
        re.search("mapping|^early-|guard", scenario)
        and os.environ.get("FOOTHILL_BACKEND") == "cuda"
    ):
        pytest.skip("on a GPU the pages are CUDA's")


def lines_of(scenario):
    """A statement may start on the line before its comment."""
    lines = enumerate(SOURCE.read_text().splitlines(), start=1)
    (number,) = (n for n, line in lines if scenario in line.partition("//")[2].split())
    return number, number - 1


@pytest.mark.parametrize(
    ("finding", "scenario"),
    [(name, one) for name, many in (ERRORS | WARNINGS).items() for one in many.split()],
)
def test_a_mistake(mistakes, finding, scenario):
    if (
        scenario == "other-device"
        and "devices: 1\n" in foothill("info", FOOTHILL_CPU_DEVICES="2").stdout
    ):
        pytest.skip("there is one GPU")
    skip_unless_possible(scenario)
    done = foothill("check", mistakes, scenario)
    severity = "error" if finding in ERRORS else "warning"
    assert re.findall(r"^foothill: (\w+) \[(.*)\]", done.stderr, re.M) == [(severity, finding)]
    stack = re.search(r"(    at .*\n)+", done.stderr)[0]
    assert any(f"mistakes.c:{line})" in stack for line in lines_of(scenario))
    assert "Cure: " in done.stderr and "\033" not in done.stderr
    assert re.search(rf"  {finding}: \d+ times? in 1 place\n$", findings(done.stderr))
    assert done.returncode == (finding in ERRORS or finding == "refused-call")


@pytest.mark.parametrize("scenario", sorted(set(re.findall(r'"(fine-.*?)"', SOURCE.read_text()))))
def test_no_false_alarm(mistakes, scenario):
    skip_unless_possible(scenario)
    done = foothill("check", mistakes, scenario)
    assert (findings(done.stderr), done.returncode) == (
        CLEAN,
        42 if scenario == "fine-status" else 0,
    )


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("write-read", ["aclnnFrac reads input (bytes 0 to 255 of 256", "writes selfRef"]),
        ("launch-after-free", ["Freed by aclrtFree", "Allocated by aclrtMalloc"]),
        ("after-list", ["Created by aclCreateTensor", "Destroyed by aclDestroyTensorList"]),
        ("tensor-as-workspace", ["workspace (256 bytes at", "overlaps input (32 bytes at"]),
        ("graph-race", ["aclnnFrac reads input", "In aclnnFrac"]),
        ("unwritten-input", ["nothing has written byte 252"]),
        ("changed-source", ["from its byte 22 on"]),
        ("bad-index", ["index[0] is 64, outside [-64, 64)"]),
        (
            "indefinite-matrix",
            ["is not positive definite: the number of such matrices", "is 1; it must"],
        ),
        ("lost-memory", ["300 bytes in 3 allocations"]),
        ("large-value", ["value is 70000, which ACL_UINT8 cannot hold; 255 is stored"]),
        ("repeats", ["stream-race: 999 times in 1 place"]),
    ],
)
def test_a_finding_has_the_facts(mistakes, scenario, words):
    report = foothill("check", mistakes, scenario).stderr
    assert [word for word in words if word not in report] == []


def test_every_failed_call_is_in_the_summary(mistakes):
    done = foothill("check", mistakes, "tolerated")
    assert done.returncode == 0 and done.stderr.splitlines() == [
        "foothill: 0 errors, 0 warnings, 3 failed calls",
        "  aclInit failed with 100002: 1 time",
        "  aclrtGetDevice failed with 107002: 2 times",
    ]


def test_an_early_access_that_no_wait_follows_is_reported_at_exit(mistakes):
    skip_unless_possible("guard")
    assert "[early-host-access]" in foothill("check", mistakes, "early-at-exit").stderr


def test_the_programs_own_fault_still_ends_it(mistakes):
    skip_unless_possible("guard")
    assert foothill("check", mistakes, "fault-after-guard").returncode == 128 + signal.SIGSEGV


def test_the_first_operator_to_make_a_nan_is_named_at_its_line(tmp_path):
    script = tmp_path / "my script.py"
    script.write_text(
        "import math, torch, acl\n"
        "from calls import Rng, Out, Scalar, call\n"
        "with acl.started({}):\n"
        "    x = torch.tensor([[1.0, 2], [-3, 4]])\n"
        "    call(Rng(), 'Adds', x, Scalar(-math.inf), Scalar(1), Out.like(x))\n"
        "    y = call(Rng(), 'Log', x, Out.like(x))\n"
        "    call(Rng(), 'Exp', y, Out.like(x))\n"
    )
    done = foothill("check", "--nan", *with_binding(script))
    assert re.findall(r"\[non-finite\]\n  (.*)", done.stderr) == [
        "aclnnLog has only finite inputs, and makes out[1, 0] NaN."
    ]
    assert f"at <module> ({script}:6)" in done.stderr and done.returncode == 1


def test_steps_with_absent_operands(tmp_path):
    """A pooling has no indices here, and a norm's gradient no first output."""
    script, trace = tmp_path / "script.py", tmp_path / "trace.json"
    script.write_text(
        "import torch, acl\n"
        "from calls import Rng, Out, call\n"
        "with acl.started({}):\n"
        "    x, ones, mask = torch.ones(3, 40), torch.ones(3, 1), [False, True, False]\n"
        "    call(Rng(), 'LayerNormBackward', x, x, [40], ones, ones, None, None, mask,\n"
        "         None, Out.like(x[0]), None)\n"
        "    memory = acl.Memory(512)\n"
        "    image, out = (acl.Tensor(memory.address + start, x.dtype, acl.Layout.dense(1, n, n))\n"
        "                  for start, n in ((0, 8), (256, 4)))\n"
        "    two, zero = acl.IntArray([2]), acl.IntArray([0])\n"
        "    acl.run('aclnnAvgPool2d', image, two, two, zero, False, True, 0, 0, out)\n"
    )
    checked = [TOOLKIT / "bin/foothill", "check", "--nan", *with_binding(script)]
    done = foothill("trace", "-o", trace, *checked)
    assert re.findall(r"error \[(.*)\]\n  (\w+)", done.stderr) == [
        ("uninitialised-read", "aclnnAvgPool2d")
    ]
    assert "aclnnLayerNormBackward" in trace.read_text() and "Traceback" not in done.stderr


def test_suppression(mistakes):
    done = foothill(
        "check", "--suppress", "Leak, STREAM-RACE ", "--suppress=copy-kind", mistakes, "write-read"
    )
    assert (findings(done.stderr), done.returncode) == (
        "foothill: 0 errors, 0 warnings, 1 suppressed\n",
        0,
    )
    done = foothill("check", "--suppress", "races", mistakes, "write-read")
    assert done.returncode == 2
    assert re.findall(r"[a-z-]+", done.stderr.split("one of")[1])[:-1] == [
        *ERRORS,
        *WARNINGS,
        "overflow",
    ]


def test_the_variable_alone(mistakes):
    settings = {"FOOTHILL_CHECK": " On ", "LD_LIBRARY_PATH": str(TOOLKIT / "lib64")}
    done = subprocess.run(
        [mistakes, "free-twice"], capture_output=True, text=True, env=os.environ | settings
    )
    assert "[double-free]" in done.stderr and "foothill: 1 error, 0 warnings" in done.stderr


def test_a_finding_is_one_write_so_that_ranks_do_not_mix_their_lines(mistakes):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = [TOOLKIT / "bin/foothill", "check", mistakes, "free-twice"]
    with ours, subprocess.Popen(command, stderr=theirs):
        theirs.close()
        writes = list(iter(lambda: ours.recv(1 << 16).decode(), ""))
    (finding,) = (each for each in writes if "[double-free]" in each)
    assert "    at main" in finding and "  Cure: " in finding


def test_an_error_in_any_process_fails_the_run(mistakes):
    done = foothill("check", "sh", "-c", '"$0" free-twice; "$0" fine-chain', mistakes)
    assert done.returncode == 1 and done.stderr.count("1 error, 0 warnings") == 1


def test_a_stack_without_debug_information(tmp_path):
    report = foothill("check", compile_program(SOURCE, tmp_path), "free-twice").stderr
    assert re.search(r"at memory \(.*mistakes\+0x", report)


def test_the_example_is_clean(tmp_path):
    done = foothill("check", compile_program(ROOT / "examples/busiest_hour.c", tmp_path))
    assert (findings(done.stderr), done.returncode) == (CLEAN, 0)


def test_random_programs_against_a_model():
    script = ROOT / "tests/conformance/checker_model.py"
    done = foothill("check", *with_binding(script))
    assert done.stdout == "agreed\n", done.stderr[-2000:]


def test_the_manual_has_every_finding():
    manual = (ROOT / "docs/checker.md").read_text()
    assert re.findall(r"^foothill: \w+ \[(.*)\]", manual, re.M) == [*ERRORS, *WARNINGS]
