"""Answers the foothill command's questions about the Python environment that runs this file."""

import ctypes
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata, util
from pathlib import Path

TOOLKIT = Path(__file__).resolve().parents[2]
PIP = f"{shlex.quote(sys.executable)} -m pip install"
CPU_BUILDS = "--index-url https://download.pytorch.org/whl/cpu"
TESTED_RELEASE = "2.13.0"
TRIAL = "import torch, torch_npu; assert torch.ones(2, device='npu').sum().item() == 2"

# What each is for, and its Debian packages.
MODULES = {
    "libfoothill_json.so": ("the configuration that torch-npu passes", "libjansson-dev"),
    "libfoothill_ucx.so": ("collectives of several ranks", "libucx-dev libjansson-dev"),
}

Problem = tuple[str, str]  # with its cure


def folder_of(package: str) -> Path | None:
    spec = util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


def version_of(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "none"


def release_of(version: str) -> str:
    return ".".join(re.findall(r"\d+", version)[:3])


def print_operators() -> None:
    """The wheel looks each first phase up by name, so its library holds them all as strings."""
    text = ((folder_of("torch_npu") or sys.exit(1)) / "lib/libtorch_npu.so").read_bytes()
    names = re.findall(rb"(aclnn[A-Z]\w+)GetWorkspaceSize\0", text)
    print(*sorted({name.decode() for name in names}))


def problems_of_the_toolkit() -> Iterator[Problem]:
    for name, (use, packages) in MODULES.items():
        path, cure = TOOLKIT / "lib64" / name, f"sudo apt-get install {packages}"
        if not path.exists():
            yield f"Foothill was built without {name}, for {use}", f"{cure}, and build it again"
            continue
        try:
            ctypes.CDLL(str(path))
        except OSError as error:
            yield f"a library for {use} is missing: {error}", cure


def reinstalling(release: str) -> str:
    return f"{PIP} --force-reinstall torch=={release} {CPU_BUILDS}"


def pybind11_of(package: str, library: str) -> str:
    """Two extensions can share C++ types only if this is the same in both."""
    path = (folder_of(package) or Path()) / "lib" / library
    found = re.search(
        rb"__pybind11_internals_(\w+?)__", path.read_bytes() if path.exists() else b""
    )
    return found[1].decode() if found else "none"


def problems_of_the_packages(torch: str, npu: str) -> Iterator[Problem]:
    folder, release = folder_of("torch"), release_of(npu)
    abis = pybind11_of("torch", "libtorch_python.so"), pybind11_of("torch_npu", "libtorch_npu.so")
    if not folder:
        yield "torch-npu is installed without PyTorch", reinstalling(release)
    elif re.search(r"^(cuda|hip)\b.*= *['\"]", (folder / "version.py").read_text(), re.MULTILINE):
        yield "PyTorch is built for a GPU, which torch-npu refuses", reinstalling(release)
    elif release_of(torch).split(".")[:2] == release.split(".")[:2] and abis[0] != abis[1]:
        cause = f"PyTorch and torch-npu are built with different pybind11: {' and '.join(abis)}"
        yield cause, reinstalling(release)
    elif release_of(torch) != release:
        yield f"torch-npu {npu} needs PyTorch {release}, not {torch}", reinstalling(release)


def problems_of_a_trial(torch: str, npu: str) -> Iterator[Problem]:
    done = subprocess.run([sys.executable, "-c", TRIAL], capture_output=True, errors="replace")
    if done.returncode == 0:
        return
    if problems := list(problems_of_the_packages(torch, npu)):
        yield from problems
    elif found := re.search(r"No module named '(\w+)", done.stderr):
        name = {"yaml": "pyyaml"}.get(found[1], found[1])
        yield f"torch-npu needs the package {name}", f"{PIP} {name}"
    elif found := re.search(r"(\S+): cannot open shared object", done.stderr):
        yield f"the library {found[1]} is missing", f"{PIP} --force-reinstall torch-npu=={npu}"
    else:
        causes = re.findall(r"^\w*Error: .*", done.stderr, re.MULTILINE)
        cause = causes[0] if causes else f"it ends with the status {done.returncode}"
        yield f"a sum on npu fails: {cause}", reinstalling(release_of(npu))


def print_diagnosis() -> None:
    torch, npu = version_of("torch"), version_of("torch-npu")
    print(f"python: {sys.executable}\ntorch: {torch}\ntorch-npu: {npu}")
    problems = list(problems_of_the_toolkit())
    if npu == "none":
        both = f"{PIP} torch=={TESTED_RELEASE} {CPU_BUILDS} && {PIP} torch-npu=={TESTED_RELEASE}"
        print(f"  To run PyTorch, in an environment of its own: {both}")
    else:
        problems += problems_of_a_trial(torch, npu)
    for problem, cure in problems:
        print(f"problem: {problem}\n  Cure: {cure}")
    if not problems:
        print("problems: none")


if __name__ == "__main__":
    {"operators": print_operators, "diagnosis": print_diagnosis}[sys.argv[1]]()
