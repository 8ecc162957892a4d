import os
import platform
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

import acl

torch.set_num_threads(1)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def instruction_sets():
    """From the kernel's flags, so that the library cannot hide one from its tests."""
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
    with acl.started(CONFIGURATIONS[request.param]):
        yield


@pytest.fixture
def device():
    with acl.started({}):
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "every_configuration" in item.fixturenames:
            item.add_marker("results")
