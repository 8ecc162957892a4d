"""The CUDA module without a GPU: how it is built, and how it fails."""

import os
import re
import shutil

import pytest

from acl import TOOLKIT
from programs import ROOT, output_of, run_program

MODULE = TOOLKIT / "lib64/libfoothill_cuda.so"
KEPT = TOOLKIT.parent / "src/cuda"
SIMULATED = TOOLKIT.parent / "simulated/toolkit"
pytestmark = pytest.mark.skipif(
    os.environ.get("FOOTHILL_BACKEND") == "cuda", reason="for the CPU's run"
)
needs_module = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")


def first_failure(toolkit, **settings):
    settings |= {"FOOTHILL_BACKEND": " CUDA ", "FOOTHILL_TOOLKIT": str(toolkit)}
    return run_program(ROOT / "tests/programs/first_failure.c", **settings)


def test_the_core_needs_no_cuda():
    for name in ("ascendcl", "nnopbase", "opapi"):
        assert "cuda" not in output_of("ldd", TOOLKIT / f"lib64/lib{name}.so")


def test_no_module(tmp_path):
    shutil.copytree(TOOLKIT, tmp_path / "toolkit", ignore=shutil.ignore_patterns(MODULE.name))
    message = first_failure(tmp_path / "toolkit")
    assert message.startswith(
        "aclInit: FOOTHILL_BACKEND is cuda, but the CUDA module cannot be loaded"
    )
    assert "error 207004" in message


@needs_module
def test_no_driver_or_no_card():
    missing = (
        "no GPU" if "libcuda.so.1" in output_of("/sbin/ldconfig", "-p") else "no NVIDIA driver"
    )
    assert re.match(
        f"aclInit: .*{missing}.*207004", first_failure(TOOLKIT, CUDA_VISIBLE_DEVICES="")
    )


@pytest.mark.parametrize(
    ("failure", "pattern"),
    [
        ("no-card", "aclInit: .*no GPU.*207004"),
        ("old-driver", "aclInit: .*driver is for CUDA 11.*207004"),
        ("old-card", "aclInit: .*compute capability 7.*207004"),
        ("sticky", "aclrtSynchronizeStream: .*cudaErrorIllegalAddress.*all further work.*507000"),
        ("", "nothing failed"),
    ],
)
def test_failures_of_a_simulated_gpu(failure, pattern):
    assert re.match(pattern, first_failure(SIMULATED, SIMULATED_GPU=failure))


@needs_module
def test_the_module_has_code_for_each_card_and_exports_one_name():
    assert {path.stem[-2:] for path in KEPT.glob("map.*.cubin")} == {"80", "90"}
    symbols = output_of("nm", "-D", "--defined-only", MODULE).split()[2::3]
    assert set(symbols) == {"FOOTHILL_PRIVATE", "fh_cuda_backend@@FOOTHILL_PRIVATE"}


@needs_module
def test_the_kernels_of_fill_frac_and_put_never_divide_or_add_floats_atomically():
    kernels = "".join(path.read_text() for path in KEPT.glob("*_90.ptx")).split(".entry ")
    names = "contiguous_kernel|strided_kernel|transposed_kernel|put_updates|apply_runs"
    ours = [text for text in kernels if re.search(names, text.partition("(")[0])]
    assert len(ours) > 50
    for text in ours:
        assert not re.search(r"\b(div|rem)\.|\b(atom|red)\.\S*\.f\d", text)
        if "contiguous_kernel" in text.partition("(")[0]:
            assert re.search(r"st\.\S*v(4\.\w32|2\.\w64)", text)
