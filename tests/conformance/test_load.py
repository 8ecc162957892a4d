"""Short of memory, threads or disk, and under a Python host's signals and forks."""

import json
import os
import re
import resource
import signal
import subprocess
import sys

import pytest

from acl import TOOLKIT
from programs import ROOT, compile_program, output_of

pytestmark = pytest.mark.skipif(
    os.environ.get("FOOTHILL_BACKEND") == "cuda", reason="for the CPU's run"
)
SETTINGS = os.environ | {
    "LD_LIBRARY_PATH": str(TOOLKIT / "lib64"),
    "PYTHONPATH": str(ROOT / "python"),
}


@pytest.fixture(scope="module")
def scarcity(tmp_path_factory):
    return compile_program(ROOT / "tests/programs/scarcity.c", tmp_path_factory.mktemp("programs"))


@pytest.mark.parametrize("what", ["memory", "threads"])
def test_it_works_with_fewer_threads(scarcity, what):
    output_of(scarcity, what, env=SETTINGS | {"FOOTHILL_THREADS": "4"})


@pytest.mark.parametrize("setting", ["COUNTS_LEAKS", "FOOTHILL_CHECK"])
def test_each_allocation_fails_in_turn(scarcity, setting):
    output = output_of(
        scarcity, "allocations", env=SETTINGS | {"FOOTHILL_THREADS": "1", setting: "1"}
    )
    runs, kept = map(int, re.match(r"(\d+) runs, status 7, (-?\d+) more", output).groups())
    # A communicator that has failed keeps the text of the cause.
    assert runs > 50 and (kept <= 1 or setting == "FOOTHILL_CHECK")


@pytest.mark.parametrize("room", [700, 701, 1000, 1500])
def test_a_trace_that_runs_out_of_room_stays_whole(scarcity, tmp_path, room):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [TOOLKIT / "bin/foothill", "trace", "-o", tmp_path / "trace", scarcity, "threads"]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, timeout=120)
    assert "status 7" in done.stdout and "the trace ends early" in done.stderr
    assert len(json.loads((tmp_path / "trace").read_text())["traceEvents"]) > 2


HOST = """
import os, signal, threading
from ctypes import c_size_t, c_void_p
import hccl as h

rank, size = h.Rank(0, 1, 0), 1 << 24
data, length = c_void_p(h.allocate(size)), c_size_t(size)

def work(value):
    for _ in range(3):
        h.check(h.runtime.aclrtMemsetAsync(data, length, value, length, rank.stream))

for value in range(10):
    try:
        threading.Timer(0.001 * value, os.kill, (os.getpid(), signal.SIGINT)).start()
        while True:
            work(0)
            rank.wait()
    except KeyboardInterrupt:
        work(value)
    if (child := os.fork()) == 0:
        failed = h.runtime.aclrtSynchronizeStream(rank.stream)
        raise SystemExit(0 if failed and b"forked" in h.runtime.aclGetRecentErrMsg() else 1)
    assert os.waitpid(child, 0)[1] == 0
    rank.wait()
    assert (h.download(data.value, size, "int8") == value).all()
work(0)
print("done")
"""


@pytest.mark.parametrize("checks", ["0", "1"])
def test_interrupts_and_forks_under_python(checks):
    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    settings = SETTINGS | {"FOOTHILL_CHECK": checks}
    assert output_of(sys.executable, "-c", HOST, env=settings, preexec_fn=listen) == "done\n"
