"""The `foothill` command, apart from the checker's findings."""

import json
import os
import pty
import re
import subprocess

import pytest

from acl import TOOLKIT
from programs import ROOT, compile_program, foothill, output_of


def test_help_and_version():
    for words in (["--help"], ["check", "-h"]):
        assert foothill(*words).stdout.startswith("Usage: foothill")
    assert re.fullmatch(r"foothill \d+\.\d+\.\d+\n", foothill("--version").stdout)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "a command is needed"),
        ("chekc", 2, "no command chekc"),
        ("check", 2, "a program to run"),
        ("check --json true", 2, "does not take --json"),
        ("info --fast", 2, "--fast"),
        ("ops add", 2, "does not take add"),
        ("ops --soc 910", 2, "Ascend910B3"),
        ("check --backend npu true", 2, "cpu, cuda"),
        ("trace true", 2, "-o FILE"),
        ("trace -o /no/such/place true", 2, "No such file"),
        ("check ./no-such-program", 127, "No such file"),
        ("check false", 1, "nothing was checked"),
    ],
)
def test_misuse(words, status, message):
    done = foothill(*words.split())
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_options_reach_the_program_and_its_own_stay_its_own():
    script = 'echo "$FOOTHILL_SOC $FOOTHILL_BACKEND $0"'
    done = foothill(
        "check", "--soc", "ascend310p3", "--backend", "CPU", "sh", "-c", script, "--help"
    )
    assert done.stdout == "ascend310p3 CPU --help\n"
    assert foothill("check", "sh", "-c", "kill -9 $$").returncode == 128 + 9


def test_info():
    settings = {"FOOTHILL_CPU_DEVICES": "3", "FOOTHILL_THREADS": "5", "FOOTHILL_ISA": "portable"}
    done = foothill(
        "info", "--soc", "ascend910a", "--backend", "cpu", FOOTHILL_CHECK="1", **settings
    )
    facts = dict(line.split(": ", 1) for line in done.stdout.splitlines())
    expected = {"chip": "Ascend910A", "back end": "cpu", "devices": "3", "threads": "5"}
    expected |= {"instruction set": "portable", "toolkit": str(TOOLKIT.resolve())}
    expected["bfloat16 instructions"] = "not used"
    assert facts.items() >= expected.items() and done.stderr == ""


def threads_with(ours, openmp):
    done = foothill("info", "--backend", "cpu", FOOTHILL_THREADS=ours, OMP_NUM_THREADS=openmp)
    assert done.returncode == 0
    return int(re.search(r"^threads: (\d+)$", done.stdout, re.MULTILINE)[1])


@pytest.mark.parametrize(
    ("ours", "openmp", "threads"),
    [
        ("", "1", 1),
        ("", " 7 ", 7),
        ("", "7,2", 7),
        ("", "7 , 2", 7),
        ("", "5000", 1024),
        ("5", "7", 5),
    ],
)
def test_openmps_thread_count_is_the_default(ours, openmp, threads):
    assert threads_with(ours, openmp) == threads


@pytest.mark.parametrize("openmp", [" ", "0", "-7", "all", "77 cores", "77.5", ",77"])
def test_a_bad_thread_count_for_openmp_is_ignored(openmp):
    assert threads_with("", openmp) == threads_with("", "")


def test_ops_lists_what_is_exported_and_follows_the_chip():
    def listed(*words):
        return {op["name"]: op for op in json.loads(foothill("ops", "--json", *words).stdout)}

    symbols = output_of("nm", "-D", "--defined-only", TOOLKIT / "lib64/libopapi.so")
    assert set(listed()) == set(re.findall(r"(\w+)GetWorkspaceSize", symbols))
    assert "ACL_BF16" in listed()["aclnnFrac"]["dtypes"]
    assert "ACL_BF16" not in listed("--soc", "Ascend910A")["aclnnFrac"]["dtypes"]
    assert "aclnnFrac" not in listed("--soc", "Ascend310P3")


def test_ops_says_what_a_back_end_lacks(tmp_path):
    note = "note: cpu may refuse an operator with a step of these kinds: .*formula.* needs SLEEF"
    (tmp_path / "libsleef.so.3").touch()
    lacking = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert re.search(note, foothill("ops", **lacking).stdout)
    done = foothill("ops", "--json", **lacking)
    assert re.search(note, done.stderr) and "cpu" in json.loads(done.stdout)[0]["backends"]
    done = foothill("ops", "--markdown", **lacking)
    assert "note:" not in done.stdout + done.stderr
    assert "note: cpu" not in foothill("ops").stdout


def test_the_reference_in_the_manual_is_current():
    assert (ROOT / "docs/reference.md").read_text().endswith(foothill("ops", "--markdown").stdout)


def test_colour_only_on_a_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\033" not in foothill("ops").stdout
    ours, theirs = pty.openpty()
    with subprocess.Popen([TOOLKIT / "bin/foothill", "ops"], stdout=theirs) as process:
        seen = b""
        while b"aclnn" not in seen:
            seen += os.read(ours, 256)
        process.kill()
    assert b"\033[1m" in seen


def test_trace(tmp_path):
    program = compile_program(ROOT / "tests/programs/mistakes.c", tmp_path)
    path = tmp_path / 'a "trace".json'
    assert foothill("trace", "-o", path, program, "fine-carved").returncode == 0
    events = json.loads(path.read_text())["traceEvents"]
    tracks = {event["tid"] for event in events if event["name"] == "thread_name"}
    assert len(tracks) == 2
    for track in tracks:
        fill, frac = (event for event in events if event["ph"] == "X" and event["tid"] == track)
        assert (fill["name"], fill["args"]) == (
            "aclnnInplaceFillScalar",
            {"selfRef": "ACL_FLOAT [32]"},
        )
        assert frac["args"] == {"input": "ACL_FLOAT [32]", "out": "ACL_FLOAT [32]"}
        assert 0 <= fill["dur"] <= frac["ts"] - fill["ts"] + 0.01
    assert foothill("trace", "-o", path, program, "fine-graph").returncode == 0
    slices = [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]
    assert [event["name"] for event in slices] == ["aclnnInplaceFillScalar", "aclnnFrac"]
    assert slices[1]["args"] == {"input": "ACL_FLOAT [64]", "out": "ACL_FLOAT [64]"}
    assert foothill("trace", "-o", path, program, "crash").returncode == 128 + 6
    assert json.loads(path.read_text())["traceEvents"]
