"""Setting up on machines that differ from this one, played by stand-ins for their programs."""

import os
import shutil
import subprocess

import pytest

from programs import ROOT


def run_with(programs, folder, *command):
    for name, lines in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{lines}\n")
        (folder / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_an_old_nvcc_costs_only_the_cuda_module(tmp_path):
    old = {"nvcc": "echo 'Cuda compilation tools, release 11.8, V11.8.89'"}
    options = ["-S", ROOT, "-B", tmp_path / "build", f"-DCMAKE_CUDA_COMPILER={tmp_path}/nvcc"]
    done = run_with(old, tmp_path, "cmake", *options, "-DFOOTHILL_CUDA=ON")
    assert done.returncode == 0, done.stderr
    assert "needs nvcc 12.5 or later" in " ".join(done.stderr.split())
    assert ".cu" not in (tmp_path / "build/compile_commands.json").read_text()


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="it needs dpkg")
@pytest.mark.parametrize(
    ("architectures", "installs"), [(["amd64", "i386"], False), (["all"], False), (["i386"], True)]
)
def test_a_package_of_several_architectures(tmp_path, architectures, installs):
    entry = (
        "Package: python3-venv\nStatus: install ok installed\nArchitecture: {}\nVersion: 1\n"
        "Maintainer: none\nDescription: none\n"
    ) + "Multi-Arch: same\n" * (architectures != ["all"])
    (tmp_path / "status").write_text("\n".join(map(entry.format, architectures)))
    programs = {
        "dpkg-query": f'exec {shutil.which("dpkg-query")} --admindir="{tmp_path}" "$@"',
        "dpkg": "echo amd64",
        "apt-get": "true",
        "sudo": '"$@"',
    }
    done = run_with(programs, tmp_path, ROOT / "scripts/install-packages", "venv")
    assert done.returncode == 0 and ("Installing" in done.stderr) == installs


def test_progress_leaves_the_messages_and_the_status_of_a_command():
    script = "echo '[ 40%] Building'; echo 'a warning'; printf 'no end'; exit 3"
    command = [ROOT / "scripts/with-progress", "Title", "sh", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, "", "a warning\nno end")
