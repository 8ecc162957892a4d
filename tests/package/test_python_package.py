"""The wheel, in a fresh environment outside the checkout, with nothing sourced."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from acl import TOOLKIT
from programs import ROOT, output_of

NPU_PYTHON = os.environ.get("NPU_PYTHON") or ROOT / ".python-npu/bin/python"
NOTICE = "foothill: running on Foothill, not on an Ascend card\n"
ACTIVATE = "import foothill; print(foothill.activate(), foothill.is_active())"


def wheel():
    (path,) = TOOLKIT.parent.glob("packages/foothill-*.whl")
    return path


class Environment:
    def __init__(self, folder):
        self.folder = folder
        output_of(NPU_PYTHON, "-m", "venv", "--without-pip", folder)
        (self.site,) = folder.glob("lib/python3.*/site-packages")

    def pip(self, *words):
        output_of(NPU_PYTHON, "-m", "pip", "--python", self.folder / "bin/python", *words)

    def run(self, *command, cwd=None, **settings):
        settings = {"PATH": f"{self.folder}/bin:/usr/bin:/bin", **settings}
        options = {"capture_output": True, "text": True, "timeout": 300}
        return subprocess.run(command, env=settings, cwd=cwd or self.folder, **options)

    def output(self, *command, **settings):
        done = self.run(*command, **settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """PyTorch is borrowed, since pip would extract the vendor's headers from torch-npu."""
    own = Environment(tmp_path_factory.mktemp("an environment"))
    own.pip("install", wheel(), "pytest")
    borrowed = output_of(NPU_PYTHON, "-c", "import site; print(site.getsitepackages()[0])")
    (own.site / "pytorch.pth").write_text(borrowed)
    return own


def test_it_carries_all_that_manylinux_does_not_promise(installed):
    assert "-py3-none-manylinux_" in wheel().name
    toolkit = installed.site / "foothill/toolkit"
    needed = installed.output("ldd", *toolkit.glob("lib64/**/lib*.so*"))
    outside = {name for name, path in re.findall(r"(\S+) => (.*)", needed) if "toolkit" not in path}
    promised = {"libc", "libm", "libgcc_s", "libstdc++", "libz"}
    assert {name.split(".")[0] for name in outside} <= promised
    info = installed.output("foothill", "info")
    assert f"SLEEF: {toolkit}/" in info and "LAPACK: OpenBLAS" in info and "problems: none" in info
    metadata = ZipFile(wheel()).read(wheel().name.split("-py3")[0] + ".dist-info/METADATA").decode()
    release = re.search(r"torch==(.*)", (ROOT / "requirements/npu.txt").read_text())[1]
    assert f'Requires-Dist: torch-npu=={release}; extra == "torch"' in metadata


def test_training_and_its_verdict(installed):
    done = installed.run("python", ROOT / "examples/train_on_npu.py")
    assert done.returncode == 0 and done.stderr.count(NOTICE) == 1, done.stderr
    done = installed.run("foothill", "check", "python", ROOT / "examples/written_for_a_gpu.py")
    assert done.returncode == 1 and "Refused on every chip" in done.stderr
    assert NOTICE not in done.stderr


def test_two_ranks(installed):
    launcher = "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"
    job = "--nproc-per-node", "2", ROOT / "examples/distributed.py"
    done = installed.run("python", *launcher, *job, FOOTHILL_CPU_DEVICES="2")
    assert done.returncode == 0 and done.stderr.count(NOTICE) == 1, done.stderr


def test_torch_npu_may_come_first_and_its_profiler_finds_msprof(installed, tmp_path):
    lines = f"""
import torch_npu, torch
from torch_npu import profiler
a = torch.rand(80, 80) + 80 * torch.eye(80)
with profiler.profile(on_trace_ready=profiler.tensorboard_trace_handler({str(tmp_path)!r})):
    torch.testing.assert_close(a.npu().inverse().sin().cpu(), a.inverse().sin())
"""
    installed.output("python", "-c", lines)
    (table,) = tmp_path.rglob("kernel_details.csv")
    assert "aclnnSin" in table.read_text()


def test_a_python_without_torch_loads_one_small_module(installed):
    lines = "import sys, json; print(*(name for name in sys.modules if 'foothill' in name))"
    assert installed.output("python", "-c", lines) == "_foothill_hook\n"


def test_uninstalling_leaves_nothing(tmp_path):
    own = Environment(tmp_path)
    before = set(tmp_path.rglob("*"))
    own.pip("install", wheel())
    own.output("foothill", "check", "python", "-c", "import acl; assert acl.init() == 0")
    own.pip("uninstall", "--yes", "foothill")
    assert {path for path in tmp_path.rglob("*") if path.is_file()} <= before


def test_another_toolkit_wins_unless_foothill_is_asked_for(installed, tmp_path):
    source = tmp_path / "other.c"
    source.write_text("int aclInit(void) { return 0; }")
    output_of("cc", "-shared", source, "-o", tmp_path / "libascendcl.so")
    (tmp_path / "npu-smi").write_text("#!/bin/sh\necho the other")
    (tmp_path / "npu-smi").chmod(0o755)
    for name in "ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "LD_LIBRARY_PATH":
        other = {name: str(tmp_path)}
        assert installed.output("python", "-c", ACTIVATE, **other) == "False False\n"
        assert "No module" in installed.run("python", "-c", "import acl", **other).stderr
        done = installed.run("python", "-c", ACTIVATE, **other, FOOTHILL_ENABLE=" Yes")
        assert (done.stdout, done.stderr) == ("True True\n", NOTICE)
    assert installed.output("python", "-c", ACTIVATE, FOOTHILL_ENABLE="0") == "False False\n"
    assert "must be one of" in installed.run("python", "-c", ACTIVATE, FOOTHILL_ENABLE="2").stderr
    path = f"{installed.folder}/bin:{tmp_path}"
    assert installed.output("npu-smi", "info", PATH=path) == "the other\n"
    assert "Foothill" in installed.output("npu-smi", "info", PATH=path, FOOTHILL_ENABLE="1")
    assert "Foothill" in installed.output("npu-smi", "info")


def test_a_machine_with_a_card_is_told_to_choose(installed):
    lines = "import foothill; foothill._DRIVER = foothill.TOOLKIT; " + ACTIVATE
    done = installed.run("python", "-c", lines)
    assert done.stdout == "False False\n" and "has an Ascend card" in done.stderr


def test_the_flags_of_a_c_build(installed, tmp_path):
    shutil.copy(ROOT / "tests/programs/client.cpp", tmp_path)
    script = 'eval "c++ client.cpp $(foothill flags)" && ./a.out && . "$(foothill home)/set_env.sh"'
    assert installed.output("bash", "-c", script, cwd=tmp_path).startswith("shape 2 3\n")


SUITE = """
import contextlib, torch

def refused():
    with contextlib.suppress(RuntimeError):
        torch.ones(2, dtype=torch.float64).npu().expm1()

def test_before(): assert torch.ones(2).npu().sum().item() == 2
def test_refused(): refused()
def test_refused_at_the_same_line(): refused()
def test_unwritten(): torch.empty(4, device="npu").sum()
def test_after(): assert torch.npu.get_device_name() == "Ascend910_9391"
"""


def test_pytest_fails_the_tests_that_made_findings(installed, tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    done = installed.run("pytest", "--foothill", "Ascend910_9391", "-rA", cwd=tmp_path)
    verdicts = re.findall(r"^(PASSED|FAILED) test_suite.py::test_(\w+)", done.stdout, re.MULTILINE)
    assert {name: verdict for verdict, name in verdicts} == {
        **dict.fromkeys(["before", "after"], "PASSED"),
        **dict.fromkeys(["refused", "refused_at_the_same_line", "unwritten"], "FAILED"),
    }
    assert "[refused-call] aclnnExpm1" in done.stdout and "[uninitialised-read]" in done.stdout
    assert done.returncode == 1 and re.search(r"A3 \(Ascend910_9391\) \* +fails", done.stderr)


@pytest.mark.parametrize(
    ("torch", "cuda", "body", "problem", "cure"),
    [
        ("2.9.0", "'12.8'", "", "built for a GPU", "torch==2.9.0 --index-url"),
        ("2.8.0+cpu", "None", "", "needs PyTorch 2.9.0, not 2.8.0", "torch==2.9.0 --index-url"),
        ("2.9.1", "None", "", "pybind11: v291_gcc and v290_gcc", "torch==2.9.0 --index-url"),
        ("2.9.0", "None", "import yaml", "the package pyyaml", "pip install pyyaml"),
        ("2.9.0", "None", "import ctypes; ctypes.CDLL('libx.so')", "libx.so is", "torch-npu==2.9"),
    ],
)
def test_info_names_a_problem_and_its_cure(tmp_path, torch, cuda, body, problem, cure):
    own = Environment(tmp_path)
    for name, version, library, abi in (
        ("torch", torch, "torch_python", 290 + (torch == "2.9.1")),
        ("torch_npu", "2.9.0.post9", "torch_npu", 290),
    ):
        for path, text in {
            f"{name}/__init__.py": body,
            f"{name}/lib/lib{library}.so": f"\0__pybind11_internals_v{abi}_gcc__\0",
            f"{name}/version.py": f"cuda: Optional[str] = {cuda}",
            f"{name}-{version}.dist-info/METADATA": f"Name: {name}\nVersion: {version}",
        }.items():
            Path(own.site, path).parent.mkdir(exist_ok=True, parents=True)
            Path(own.site, path).write_text(text)
    info = own.output(TOOLKIT / "bin/foothill", "info")
    assert re.search(f"problem: .*{problem}.*\n  Cure: .*{cure}", info), info
