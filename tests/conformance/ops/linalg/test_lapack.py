"""Matrices of several tiles, which the CPU gives to LAPACK, against PyTorch in double precision and
against the decomposition."""

import os
import sys

import pytest
import torch

import acl
from calls import Out, Rng, assert_same, call
from cases import KEEP_GOING
from composed import widened
from programs import ROOT, foothill, output_of

pytestmark = pytest.mark.skipif(os.environ.get("FOOTHILL_BACKEND") == "cuda", reason="the CPU's")
REAL = [torch.float32, torch.float64]
COMPLEX = [torch.complex64, torch.complex128]


def problem(name, shape, dtype):
    """The arguments, and the exact results."""
    rng = Rng(name)
    a = rng.values(shape, dtype)
    if name == "LinalgQr":
        exact = torch.linalg.qr(widened(a), "complete")
        return [a, 1, *(Out.like(each, dtype) for each in exact)], exact
    if name == "Svd":
        exact, none = torch.linalg.svdvals(widened(a)), torch.zeros(0)
        outputs = Out.like(exact, dtype), Out.like(none), Out.like(none)
        return [a, False, False, *outputs], [exact, none, none]
    a = a / shape[-1] + torch.eye(shape[-1], dtype=dtype)
    if name == "LinalgCholesky":
        a = a @ a.mT
        return [a.tril(), False, Out.like(a)], [torch.linalg.cholesky(widened(a))]
    if name == "TriangularSolve":
        b = rng.values((*shape[:-1], 75), dtype)
        x = torch.linalg.solve_triangular(widened(a), widened(b), upper=True)
        return [b, a, True, False, False, Out.like(b), Out.like(a)], [x, a]
    a = a[..., torch.randperm(shape[-1], generator=rng.generator), :]
    if name == "Inverse":
        return [a, Out.like(a)], [widened(a).inverse()]
    outputs = Out(shape[:-2], dtype), Out(shape[:-2], dtype.to_real())
    return [a, *outputs], widened(a).slogdet()


def results_of(name, arguments, **settings):
    with acl.started(
        KEEP_GOING | {f"FOOTHILL_{key}": str(value) for key, value in settings.items()}
    ):
        results = call(Rng(), name, *arguments)
    return results if isinstance(results, list) else [results]


SQUARES, OBLONGS = [(300, 300), (5, 97, 97), (9, 24, 24)], [(260, 70), (2, 45, 270), (3, 30, 13)]
PROBLEMS = [
    (name, shape, dtypes[(number + len(name)) % len(dtypes)])
    for name, shapes, kinds in [
        ("Inverse", SQUARES, [REAL, COMPLEX]),
        ("Slogdet", SQUARES, [REAL, COMPLEX]),
        ("TriangularSolve", SQUARES, [REAL, COMPLEX]),
        ("LinalgCholesky", SQUARES, [REAL]),
        ("LinalgQr", SQUARES + OBLONGS, [REAL, COMPLEX]),
        ("Svd", SQUARES[1:] + OBLONGS, [[torch.float32]]),
    ]
    for dtypes in kinds
    for number, shape in enumerate(shapes)
]


@pytest.mark.parametrize(("name", "shape", "dtype"), PROBLEMS, ids=str)
def test_lapack_and_the_decomposition_round_the_exact_result(name, shape, dtype):
    arguments, exact = problem(name, shape, dtype)
    for decomposes in 0, 1:
        results = results_of(name, arguments, DECOMPOSE=decomposes)
        for result, each in zip(results, exact, strict=True):
            bound = torch.finfo(dtype).eps * each.abs() + 1e-10
            assert_same(result, each.to(result.dtype), bound)


def test_the_number_of_threads_changes_no_bit():
    """In a new process, since the number of LAPACK's callers is settled when it is loaded."""
    script = """
from ops.linalg.test_lapack import *
for name, shape, dtype in PROBLEMS:
    arguments, _ = problem(name, shape, dtype)
    runs = [results_of(name, arguments, THREADS=threads) for threads in (7, 2, 1)]
    for first, *others in zip(*runs):
        assert all(torch.equal(first, other) for other in others), (name, shape)
"""
    assert run_script(script) == ""


def run_script(script):
    """Returns all that it prints."""
    paths = os.pathsep.join([str(ROOT / "python"), str(ROOT / "tests/conformance")])
    script = "import os; os.dup2(1, 2)\n" + script
    return output_of(sys.executable, "-c", script, env=os.environ | {"PYTHONPATH": paths})


def test_bad_matrices_make_lapack_print_nothing():
    script = """
from ops.linalg.test_lapack import *
for name, shape, dtype in PROBLEMS:
    for bad in (torch.nan, torch.inf, 0) if len(shape) == 3 else ():
        arguments, _ = problem(name, shape, dtype)
        a = arguments[name == "TriangularSolve"]
        a[-1, 11], a[-1, :, 11] = bad, bad
        try:
            results = results_of(name, arguments)
        except acl.AclError as error:
            assert "not positive definite" in str(error) and name == "LinalgCholesky"
            continue
        assert all(each[0].isfinite().all() for each in results if each.numel())
        is_finite = all(each[-1].isfinite().all() for each in results if each.numel())
        assert is_finite == (bad == 0 and name in ("LinalgQr", "Svd")), (name, shape, bad)
"""
    assert run_script(script) == ""


def test_loading_lapack_starts_no_thread_and_shows_no_symbol():
    script = """
import ctypes
from ops.linalg.test_lapack import *
def state():
    found = hasattr(ctypes.CDLL(None), "openblas_get_config")
    try:
        ctypes.CDLL("libopenblas.so.0", os.RTLD_NOLOAD)
    except OSError:
        found = None
    return found, len(os.listdir("/proc/self/task")), torch.get_num_threads()
torch.ones(1 << 20).sum()
arguments, _ = problem("Inverse", (20, 20), torch.float32)
with acl.started({"FOOTHILL_THREADS": "1"}):
    call(Rng(), "Neg", *arguments)
    before = state()
    call(Rng(), "Inverse", *arguments)
    assert state() == before
assert "libopenblas" in open("/proc/self/maps").read()
"""
    assert run_script(script) == ""


def test_info_says_whether_there_is_a_lapack(tmp_path):
    assert "LAPACK: OpenBLAS" in foothill("info").stdout
    (tmp_path / "libopenblas.so.0").touch()
    assert "LAPACK: missing" in foothill("info", LD_LIBRARY_PATH=str(tmp_path)).stdout


def test_a_rank_deficient_matrix_has_the_determinant_zero():
    a = torch.eye(40, dtype=torch.float64)
    a[-3:, -3:] = torch.tensor([[2, 3, 4], [5, 6, 7], [11, 13, 15]])
    assert results_of("Slogdet", [a, Out((), a.dtype), Out((), a.dtype)]) == [0, -torch.inf]


@pytest.mark.parametrize("shape", [(150, 150), (200, 70), (70, 200)], ids=str)
def test_singular_vectors_of_several_tiles(shape):
    a, (rows, columns), count = Rng().values(shape, torch.float32), shape, min(shape)
    outputs = (Out(each, a.dtype) for each in [(count,), (rows, rows), (columns, columns)])
    values, u, v = map(widened, results_of("Svd", [a, True, True, *outputs]))
    assert (((u[:, :count] * values) @ v[:, :count].mT - a).abs() <= 1e-6 * values[0]).all()
    for each in u, v:
        assert ((each.mT @ each - torch.eye(len(each))).abs() <= 1e-6).all()


@pytest.mark.parametrize("shape", [(200, 200), (192, 300)], ids=str)
def test_a_large_svd_has_the_accuracy_of_float(shape):
    a, (rows, columns) = Rng().values(shape, torch.float32), shape
    outputs = (Out(each, a.dtype) for each in [(rows,), (rows, rows), (columns, rows)])
    values, u, v = map(widened, results_of("Svd", [a, False, True, *outputs]))
    exact = torch.linalg.svdvals(widened(a))
    assert ((values - exact).abs() <= 1e-5 * exact[0]).all()
    assert (((u * values) @ v.mT - a).abs() <= 1e-5 * exact[0]).all()
    for each in u, v:
        assert ((each.mT @ each - torch.eye(rows)).abs() <= 1e-5).all()
