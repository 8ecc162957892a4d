"""`pytest --foothill=CHIP` runs under the checker, and fails each test that makes a finding."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

from foothill import TOOLKIT, _loaded_runtime
from foothill.commands import execute

# Without -m, which would add the working directory to the path.
RESTART = "import sys; sys.path[0] = sys.argv.pop(1); import pytest; sys.exit(pytest.main())"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("foothill").addoption(
        "--foothill",
        metavar="CHIP",
        help="run under `foothill check` as this chip, such as Ascend910B3 or Ascend310P3",
    )


# A wrapper, so that it comes before pytest captures the output and loads any conftest.py.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    chip = early_config.known_args_namespace.foothill
    if chip is not None:
        os.environ["FOOTHILL_SOC"] = chip
        if "FOOTHILL_PRIVATE_TALLY" not in os.environ:
            pytest_again = sys.executable, "-c", RESTART, sys.path[0]
            arguments = map(str, early_config.invocation_params.args)
            execute(TOOLKIT / "bin/foothill", "check", *pytest_again, *arguments)
    yield


def take_findings() -> str:
    runtime, text = _loaded_runtime(), ctypes.create_string_buffer(4096)
    npu = sys.modules.get("torch_npu.npu")
    if npu and npu.is_initialized():
        # Queued work may yet fail, and the checker then has the cause.
        with contextlib.suppress(RuntimeError):
            npu.synchronize()
    if runtime:
        runtime.foothillTakeFindings(text, ctypes.c_size_t(len(text)))
    return text.value.decode(errors="replace")


class Blame:
    def pytest_collection_finish(self) -> None:
        take_findings()  # those of imports are no test's, but the verdict has them

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not (findings := take_findings()):
            return
        if report.passed:
            report.outcome, report.longrepr = "failed", f"foothill: {findings}"
        else:
            report.sections.append(("Foothill's findings", findings))


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("foothill") is not None:
        config.pluginmanager.register(Blame())
