"""npu-smi and pyACL, read as their callers read them."""

import os
import re
import subprocess
import sys

import pytest

from acl import TOOLKIT

pytestmark = pytest.mark.skipif(os.environ.get("FOOTHILL_BACKEND") == "cuda", reason="the CPU's")


def run(*command, **settings):
    script = ["bash", "-c", 'source "$0" && exec "$@"', TOOLKIT / "set_env.sh", *command]
    settings = {"PATH": "/usr/bin:/bin", **settings}
    return subprocess.run(script, env=settings, capture_output=True, text=True, cwd="/", timeout=60)


def fields(*words, **settings):
    lines = run("npu-smi", "info", *words, **settings).stdout
    return re.findall(r"\t(\S.*?) +: (.*)", lines)


def test_the_table_has_each_device_and_its_memory():
    settings = {"FOOTHILL_CPU_DEVICES": "3", "FOOTHILL_MEMORY": "1G", "FOOTHILL_SOC": "Ascend310P3"}
    lines = run("npu-smi", "info", **settings, ASCEND_RT_VISIBLE_DEVICES="1").stdout.splitlines()
    assert lines[6].split()[2] == "310P3" and "Foothill" in lines[1]
    assert len(set(map(len, lines))) == 1
    assert [line.split()[1] for line in lines if "OK" in line] == ["0", "1", "2"]
    assert sum(bool(re.search(r" 0 +/ 1024 ", line)) for line in lines) == 3


def test_the_list_and_the_map():
    listed = fields("-l", FOOTHILL_CPU_DEVICES="2")
    assert listed[0] == ("Total Count", "2")
    assert [value for name, value in listed if name == "NPU ID"] == ["0", "1"]
    header, *rows = run("npu-smi", "info", "-m", FOOTHILL_CPU_DEVICES="2").stdout.splitlines()
    assert re.split(r"\s\s+", header.strip())[:3] == ["NPU ID", "Chip ID", "Chip Logic ID"]
    assert [row.split()[:3] for row in rows] == [["0", "0", "0"], ["1", "0", "1"]]
    assert dict(fields("-i", "0", "-t", "health"))["Health"] == "OK"


@pytest.mark.parametrize("chip", ["Ascend910B4-1", "Ascend910_9382", "Ascend910A", "Ascend310P1"])
def test_the_board_gives_back_the_name_of_the_chip(chip):
    board = dict(fields("-t", "board", "-i", "0", "-c", "0", FOOTHILL_SOC=chip))
    if "Chip Type" in board:
        assert board["Chip Type"] + board["Chip Name"] == chip and "NPU Name" not in board
    else:
        assert f"{board['Chip Name']}_{board['NPU Name']}" == chip


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("set -t reset", "Usage"),
        ("info -t power -i 0", "Usage"),
        ("info -t board", "Usage"),
        ("info -t board -i 0 -c 1", "Usage"),
        ("info -t board -i 1", "it must be 0 to 0"),
    ],
)
def test_what_npu_smi_lacks_fails(words, message):
    done = run("npu-smi", *words.split())
    assert done.returncode != 0 and not done.stdout and message in done.stderr


PYACL = """
import acl, numpy, threading
from acl.rt import memcpy

def result(both):
    assert both[-1] == 0, acl.get_recent_err_msg()
    return both[0]

assert (acl.init(), acl.rt.set_device(0), acl.get_soc_name()) == (0, 0, "Ascend910B3")
assert acl.rt.get_device_count() == (1, 0) and acl.data_type_size(1) == 2
stream = result(acl.rt.create_stream())
first, last = result(acl.rt.create_event()), result(acl.rt.create_event())
data = numpy.arange(64, dtype="u1")
device, host = result(acl.rt.malloc(64, 0)), result(acl.rt.malloc_host(64))
assert memcpy(device, device + 128, acl.util.numpy_to_ptr(data), 64, 1) == 0

seen = []
subscribed = threading.Event()
def serve(context):
    subscribed.wait()
    acl.rt.set_context(context)
    acl.rt.process_report(20000)
thread = result(acl.util.start_thread(serve, result(acl.rt.get_context())))
def look(arguments):
    seen.append(acl.util.ptr_to_bytes(*arguments))
assert not any([
    acl.rt.record_event(first, stream),
    acl.rt.memset_async(device, 64, 9, 4, stream),
    acl.rt.memcpy_async(host, 64, device, 64, 2, stream),
    acl.rt.record_event(last, stream),
    acl.rt.subscribe_report(thread, stream),
    subscribed.set(),
    acl.rt.launch_callback(look, [host, 64], 1, stream),
    acl.rt.synchronize_stream(stream),
    acl.util.stop_thread(thread),
])
assert seen == [bytes([9] * 4) + data[4:].tobytes()]
assert result(acl.rt.event_elapsed_time(first, last)) >= 0
assert memcpy(device, 64, acl.util.bytes_to_ptr(bytes(65)), 65, 1) == 100000
assert "aclrtMemcpy" in acl.get_recent_err_msg() and not hasattr(acl, "mdl")
assert (acl.rt.free(device), acl.rt.free_host(host), acl.finalize()) == (0, 0, 0)
"""


def test_a_program_in_pyacl():
    done = run(sys.executable, "-c", PYACL)
    assert done.returncode == 0, done.stderr
