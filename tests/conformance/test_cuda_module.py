"""The CUDA module without a GPU: how it is built, and how it fails."""

import json
import os
import re
import shutil
import subprocess

import pytest

from acl import TOOLKIT
from programs import ROOT, compile_program, output_of, run_program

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


def test_ops_lists_the_module_only_if_it_answers(tmp_path):
    toolkit = shutil.copytree(SIMULATED, tmp_path / "toolkit", symlinks=True)
    module = toolkit / "lib64" / MODULE.name

    def asked():
        command = [toolkit / "bin/foothill", "ops", "--json"]
        settings = os.environ | {"SIMULATED_GPU": "no-card"}
        done = subprocess.run(command, capture_output=True, text=True, env=settings, check=True)
        return json.loads(done.stdout)[0]["backends"], done.stderr

    assert asked() == (["cpu", "cuda"], "")
    source = b"const int fh_cuda_backend = -1;"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", module], input=source, check=True)
    names, notes = asked()
    assert names == ["cpu"] and "another release" in notes
    module.write_text("no library")
    names, notes = asked()
    assert names == ["cpu"] and "cannot be loaded" in notes
    module.unlink()
    assert asked() == (["cpu"], "")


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


@pytest.mark.parametrize("rule", ["second-only", "strict-exit", "sticky"])
def test_more_of_cudas_rules(tmp_path, rule):
    program = compile_program(ROOT / "tests/programs/cuda_rules.c", tmp_path)
    tool = ["trace", "-o", tmp_path / "trace.json"]
    done = subprocess.run(
        [SIMULATED / "bin/foothill", *tool, program, rule],
        env=os.environ | {"FOOTHILL_BACKEND": "cuda", "SIMULATED_GPU": rule, "FOOTHILL_CHECK": "1"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 0 and "foothill: 0 errors" in done.stderr, done.stderr
    assert "aclrtMemcpyAsync" in (tmp_path / "trace.json").read_text() or rule == "sticky"


@needs_module
def test_the_module_has_code_for_each_card_and_exports_one_name():
    assert {path.stem[-2:] for path in KEPT.glob("*.cubin")} == {"80", "90"}
    symbols = output_of("nm", "-D", "--defined-only", MODULE).split()[2::3]
    assert set(symbols) == {"FOOTHILL_PRIVATE", "fh_cuda_backend@@FOOTHILL_PRIVATE"}


@needs_module
def test_the_kernels_of_fill_frac_and_put_never_divide_or_add_floats_atomically():
    kernels = "".join(path.read_text() for path in KEPT.glob("*_90.ptx")).split(".entry ")
    names = "contiguous_kernel|strided_kernel|transposed_kernel|flat_updates|apply_runs"
    ours = [text for text in kernels if re.search(names, text.partition("(")[0])]
    assert len(ours) > 50
    for text in ours:
        assert not re.search(r"\b(div|rem)\.|\b(atom|red)\.\S*\.f\d", text)


WIDE = r"\S*v(4\.\w32|2\.\w64)"


@needs_module
@pytest.mark.parametrize(
    ("name", "instructions"),
    [
        ("contiguous_kernel", [rf"st\.{WIDE}"]),
        (r"transposed_kernel.*ELi16EEEEE", [rf"ld\.{WIDE}", rf"st\.{WIDE}"]),
        ("packed_kernel", [r"cp\.async.*, 16", rf"st\.{WIDE}"]),
        ("normalise_kernelIfLb1", [rf"ld\.{WIDE}", rf"st\.{WIDE}", "shfl"]),
        ("reduce_kernel.*readingE[12]", [rf"ld\.{WIDE}", "shfl"]),
        (r"\d(attention|gradient|grouped)_kernel", [r"cp\.async.*, 16", "ldmatrix", "mma.sync"]),
    ],
)
def test_hot_kernels_use_wide_accesses_and_no_atomics(name, instructions):
    kernels = "".join(path.read_text() for path in KEPT.glob("*_90.ptx")).split(".entry ")
    chosen = [text for text in kernels if re.search(name, text.partition("(")[0])]
    assert chosen
    for text in chosen:
        assert all(re.search(each, text) for each in instructions), text.partition("(")[0]
        assert not re.search(r"\b(atom|red)\.", text)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("no-barrier", "shared memory that (its block has not|another thread has) written"),
        ("no-second-barrier", "barrier is missing: it reads .* has written"),
        ("no-warp-barrier", "barrier is missing: it writes .* has read"),
        ("unwritten", "its block has not written"),
        ("two-barriers", "waits at the barrier of line"),
        ("lost-lane", "deadlock"),
        ("no-wait", "without waiting for its asynchronous copies"),
        ("past-the-end", "past the shared memory of its launch"),
        ("misaligned", "^$"),
    ],
)
def test_the_simulator_traps_a_planted_fault(fault, message):
    program = TOOLKIT.parent / "tests/simulated_gpu/planted_gpu_faults"
    assert output_of(program, "none") == "right\n"
    done = subprocess.run([program, fault], capture_output=True, text=True)
    assert done.returncode < 0 and re.search(message, done.stderr)


def selftest(toolkit, backend, **settings):
    command = [toolkit / "bin/foothill", "selftest", "--backend", backend]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)


def kinds_that_ran(done):
    assert done.returncode == 0 and re.search(r"^(\d+) of \1 tests passed", done.stdout, re.M)
    return set(re.search("kinds of step that ran:(.*)", done.stdout)[1].split())


def kinds_in(folder, pattern):
    sources = "".join(path.read_text() for path in (ROOT / "src" / folder).rglob("*.c*"))
    return set(re.findall(pattern, sources, re.M))


def test_the_selftest_has_every_kind_of_step_that_has_a_kernel():
    on_gpu = kinds_that_ran(selftest(SIMULATED, "cuda"))
    assert on_gpu == kinds_in("cuda", r"^const step_kernels (\w+)_step")
    on_cpu = kinds_in("cpu", r"^const struct fh_cpu_step fh_cpu_(\w+)_step")
    assert len(on_cpu) > 30 and on_gpu | kinds_that_ran(selftest(TOOLKIT, "cpu")) >= on_cpu


def test_the_selftest_names_what_a_faulty_card_gets_wrong():
    done = selftest(SIMULATED, "cuda", SIMULATED_GPU="wrong")
    assert done.returncode == 1 and "ok     sorts, ACL_FLOAT" in done.stdout
    assert re.search(r"FAILED attention, ACL_BF16: output \d+ has .* on the CPU", done.stdout)
    done = selftest(SIMULATED, "cuda", SIMULATED_GPU="no-card")
    assert done.returncode == 2 and "no GPU" in done.stderr


def test_kernels_stand_in_for_absent_libraries(tmp_path):
    toolkit = shutil.copytree(SIMULATED, tmp_path / "toolkit", symlinks=True)
    for name in "cublasLt", "cudnn":
        (toolkit / f"lib64/lib{name}.so.0").unlink()
    done = selftest(toolkit, "cuda")
    assert "cuBLASLt: absent" in done.stdout and "cuDNN: absent" in done.stdout
    assert "convolution" not in kinds_that_ran(done)
