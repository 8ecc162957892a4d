import os
import platform
import zlib
from pathlib import Path

import pytest
import torch

import acl
from cases import KEEP_GOING

torch.set_num_threads(1)

IS_MATRIX = bool(os.environ.get("MATRIX"))


def instruction_sets():
    """Read from Linux's CPU flags, so that the library cannot hide one from its tests."""
    if platform.machine() == "aarch64":
        return ["portable", "neon"]
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs = {"portable": set(), "avx2": {"avx2", "fma", "f16c", "bmi2"}}
    needs["avx512"] = needs["avx2"] | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}
    return [name for name, needed in needs.items() if needed <= flags]


def configurations():
    if os.environ.get("FOOTHILL_BACKEND") == "cuda":
        return {"cuda": {}}
    if os.environ.get("FOOTHILL_CHECK"):
        return {"checked": {}}
    *lower, best = instruction_sets()
    pairs = [(isa, 3) for isa in lower] + [(best, 1), (best, 2), (best, 11)]
    return {
        f"{isa}-{threads}threads": {"FOOTHILL_ISA": isa, "FOOTHILL_THREADS": str(threads)}
        for isa, threads in pairs
    }


CONFIGURATIONS = configurations()


@pytest.fixture(scope="module", params=CONFIGURATIONS)
def every_configuration(request):
    with acl.started(CONFIGURATIONS[request.param] | KEEP_GOING):
        yield


@pytest.fixture
def device():
    with acl.started({}):
        yield


@pytest.fixture
def lenient_device():
    with acl.started(KEEP_GOING):
        yield


def is_one_of_many(item):
    """Whether it only varies a dtype or a layout of its test's first case, with no new operator."""
    params, indices = item.callspec.params, item.callspec.indices
    return any(indices.values()) and f"aclnn{params.get('name')}" not in acl.OPERATORS


def is_chosen(item):
    """A test's name picks its configuration, so that a new test moves no other."""
    own = item.callspec.params["every_configuration"]
    rivals = list(CONFIGURATIONS)
    if item.get_closest_marker("each_instruction_set"):
        isa = CONFIGURATIONS[own].get("FOOTHILL_ISA")
        rivals = [name for name in rivals if CONFIGURATIONS[name].get("FOOTHILL_ISA") == isa]
    number = zlib.crc32(item.name.replace(own, "").encode())
    if own == "checked" and is_one_of_many(item):
        return number % 3 == 0
    return own == rivals[number % len(rivals)]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    results = [item for item in items if "every_configuration" in item.fixturenames]
    for item in results:
        item.add_marker("results")
    if not IS_MATRIX:
        left_out = {item for item in results if not is_chosen(item)}
        items[:] = [item for item in items if item not in left_out]
