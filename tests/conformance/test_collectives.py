"""HCCL between processes, all on the loopback. ranks.py has what each of them does."""

import json
import os
import random
import re
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from acl import TOOLKIT
from programs import ROOT, output_of

IS_ON_GPU = os.environ.get("FOOTHILL_BACKEND") == "cuda"
pytestmark = pytest.mark.skipif(
    IS_ON_GPU and "simulated" not in str(TOOLKIT), reason="it needs two GPUs"
)


class Job:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, scenario, rank, size, device=None, machine=None, under=(), **settings):
        # The simulated machine has two GPUs.
        device = (rank % 2 if IS_ON_GPU else rank) if device is None else device
        machine = rank // 2 * IS_ON_GPU if machine is None else machine
        defaults = {
            "PYTHONPATH": str(ROOT / "python"),
            "OPENBLAS_NUM_THREADS": "1",
            "FOOTHILL_CPU_DEVICES": "8",
            "FOOTHILL_HCCL_TIMEOUT": "120",
            "HCCL_IF_IP": f"127.0.0.{1 + machine}",
            **({} if self.processes else {"IS_ROOT": "1"}),
        }
        arguments = [
            Path(__file__).with_name("ranks.py"),
            scenario,
            rank,
            size,
            device,
            self.folder,
        ]
        self.processes.append(
            subprocess.Popen(
                [*under, sys.executable, *map(str, arguments)],
                env=os.environ | defaults | settings,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        )

    def outputs(self):
        return [process.communicate(timeout=300)[0] for process in self.processes]

    def run(self, scenario, size, spread=False, **settings):
        for rank in range(size):
            self.start(
                scenario,
                rank,
                size,
                machine=rank // 2 + rank % 2 * 9 if spread else None,
                **settings,
            )
        return self.outputs()

    def root_address(self):
        deadline = time.monotonic() + 60
        while not (self.folder / "root-info").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return "127.0.0.1", struct.unpack_from("i", (self.folder / "root-info").read_bytes(), 64)[0]


@pytest.fixture
def job(tmp_path):
    own = Job(tmp_path)
    yield own
    for process in own.processes:
        process.kill()
        process.communicate()


def assert_all(outputs, pattern):
    for output in outputs:
        assert re.search(pattern, output), outputs


@pytest.mark.parametrize("size", [1, 2, 3, 8])
def test_every_operation(job, size):
    assert job.run("everything", size) == ["done\n"] * size


def test_every_operation_on_two_machines(job):
    for rank, machine in enumerate([0, 1, 0]):
        job.start("everything", rank, 3, device=rank // 2, machine=machine)
    assert job.outputs() == ["done\n"] * 3


def test_streams_events_and_graphs_under_the_checker(job):
    outputs = job.run("on_streams", 2, FOOTHILL_CHECK="1", FOOTHILL_CHECK_SUPPRESS="leak")
    assert_all(outputs, r"^done\nfoothill: 0 errors, 0 warnings")


def test_a_full_stream_behind_a_collective_does_not_deadlock(job):
    assert job.run("fills_its_stream", 2) == ["done\n"] * 2


def test_the_checker_sees_a_read_before_the_wait(job):
    assert_all(job.run("races", 2, FOOTHILL_CHECK="1"), "Earlier, HcclAllReduce writes recvBuf")


def test_the_checker_reports_a_failure_at_its_call(job):
    outputs = job.run("disagrees", 2, RIGHT="Barrier", WRONG="Send data 4 4 0", FOOTHILL_CHECK="1")
    assert_all(outputs, r"(?s)\[collective-failed\].*ranks disagree.*at disagrees .*ranks.py")


def test_a_trace_has_rows_for_each_rank(job):
    for rank in range(2):
        job.start(
            "races",
            rank,
            2,
            under=[TOOLKIT / "bin/foothill", "trace", "-o", job.folder / f"{rank}.json"],
        )
    job.outputs()
    for rank in range(2):
        text = (job.folder / f"{rank}.json").read_text()
        assert json.loads(text) and f'"name":"rank {rank}"' in text
        assert re.search(r'"name":"HcclAllReduce".*"bytes":32', text)


def test_extra_memory_does_not_grow_with_the_message(job):
    size = 2**31 + 2**24 + 4 if os.environ.get("MATRIX") else 2**26 + 4
    assert job.run("huge", 2, MESSAGE_BYTES=str(size)) == ["done\n"] * 2


@pytest.mark.parametrize(
    ("right", "wrong", "pattern"),
    [
        (
            "AllReduce data data 4 4 0",
            "AllReduce data data 8 4 0",
            "count: .* 4 FP32.*rank 2 .* 8 FP32",
        ),
        (
            "AllReduce data data 4 4 0",
            "AllReduce data data 0 4 0",
            "count: .* 4 FP32.*rank 2 .* 0 FP32",
        ),
        ("AllReduce data data 4 4 0", "AllReduce data data 4 2 0", "dtype: .*FP32.*rank 2 .*INT32"),
        (
            "AllReduce data data 4 4 0",
            "AllReduce data data 4 4 2",
            "reduction: .*SUM.*rank 2 .*MAX",
        ),
        ("Broadcast data 4 4 0", "Broadcast data 4 4 1", "root: .*root 0; rank 2 .*root 1"),
        ("Barrier", "Broadcast data 4 4 1", "order.*HcclBarrier; rank 2 calls HcclBroadcast"),
        ("Barrier", "Send data 4 4 0", "order.*rank 0 calls HcclBarrier; rank 2 calls HcclSend"),
        (
            "Send data 4 4 2",
            "Send data 5 4 0",
            "both send first.*rank 0 .* 4 FP32; rank 2 .* 5 FP32",
        ),
        ("Recv data 4 4 2", "Recv data 4 4 0", "both receive first"),
        (
            "Send data 4 4 2",
            "Recv data 5 4 0",
            "count: rank 0 calls HcclSend .*rank 2 calls HcclRecv",
        ),
    ],
)
def test_every_rank_is_told_of_a_disagreement(job, right, wrong, pattern):
    outputs = job.run("disagrees", 3, RIGHT=right, WRONG=wrong)
    assert_all(outputs, rf"\A(507000|21): .*{pattern}.*\n\Z")


@pytest.mark.parametrize("spread", [False, True])
@pytest.mark.parametrize(
    ("how", "pattern"),
    [
        ("killed", "rank 2 has ended"),
        ("midway", "rank 2 has ended"),
        ("exits", "rank 2 has ended"),
        ("leaves", "rank 2 calls HcclCommDestroy"),
    ],
)
def test_a_rank_that_goes_is_named(job, how, pattern, spread):
    """Its parent has not waited for it by then."""
    assert_all(job.run("deserts", 3, spread, HOW=how)[:2], pattern)


def test_a_rank_that_never_issues_is_named(job):
    outputs = job.run("deserts", 3, HOW="idles", FOOTHILL_HCCL_TIMEOUT="", HCCL_EXEC_TIMEOUT="1.5")
    assert_all(outputs[:2], r"waited 1.5 s in HcclAllReduce \(operation 2 of \w+\) for rank 2 ")


def test_a_rank_that_never_comes_is_named(job):
    job.start("meets", 1, 3, FOOTHILL_HCCL_TIMEOUT=" 0.5 ")
    assert_all(job.outputs(), r"^9: .*after 0.5 s, 2 of the 3 ranks had not come: rank 0 rank 2")


@pytest.mark.parametrize(
    ("second", "pattern"),
    [
        ((1, 2, 0), "rank 0 and rank 1 are both on device 0"),
        ((0, 2, 1), "rank 0 came twice"),
        ((1, 3, 1), r"disagree on nRanks: rank \d has \d, and rank \d has \d"),
    ],
)
def test_ranks_that_do_not_fit_together(job, second, pattern):
    job.start("meets", 0, 2)
    job.start("meets", *second)
    assert_all(job.outputs(), "^1: .*" + pattern)


def send_junk(address):
    rng = random.Random(0)
    for size in (1, 40, 41, 100_000):
        with socket.create_connection(address) as junk, suppress(ConnectionError):
            junk.sendall(rng.randbytes(size))


def test_strangers_at_the_root_are_dropped(job):
    job.start("meets", 0, 2)
    address = job.root_address()
    with ExitStack() as silent:
        for _ in range(200):
            silent.enter_context(socket.create_connection(address))
        send_junk(address)
        with socket.create_connection(address) as impostor:
            impostor.sendall(bytes(16) + struct.pack("4iQ", 1, 2, 1, 1, 0))
            assert impostor.recv(1) == b""
        job.start("meets", 1, 2)
        assert job.outputs() == ["done\n"] * 2


@pytest.mark.parametrize("spread", [False, True])
def test_only_a_job_on_several_machines_goes_on_listening(job, spread):
    for rank in range(2):
        job.start("shows_ports", rank, 2, machine=rank * spread)
    for process in job.processes:
        ports = process.stdout.readline().split()
        assert len(ports) == spread and all(port.startswith("0100007F:") for port in ports)
        for port in ports:
            send_junk(("127.0.0.1", int(port[9:], 16)))
    (job.folder / "go").touch()
    assert_all(job.outputs(), "done\n")


@pytest.fixture
def namespace():
    """Makes namespaces, runs shell lines in them, and gives the command that enters them."""
    kinds = ["--user", "--mount", "--ipc", "--net"]
    if subprocess.run(["unshare", "--map-root-user", *kinds, "true"]).returncode:
        pytest.skip("this user may not make namespaces")
    with ExitStack() as holders:

        def make(lines):
            script = f"PATH=$PATH:/usr/sbin; ip link set lo up; {lines}; echo ready; cat"
            command = ["unshare", "--map-root-user", *kinds, "sh", "-ec", script]
            holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert holders.enter_context(holder).stdout.readline() == b"ready\n"
            return ["nsenter", "--preserve-credentials", f"--target={holder.pid}", *kinds]

        yield make


# UCX leaves out an interface that has no carrier, so the bridge has a cable.
BRIDGE = """
    mount -t sysfs sysfs /sys
    ip link add br0 type bridge; ip link add near type veth peer name far
    ip link set near master br0; for name in br0 near far; do ip link set $name up; done
    for host in 1 2 3; do ip address add 10.9.0.$host/24 dev br0; done
    until ip link show br0 | grep -q 'state UP'; do sleep 0.05; done"""


@pytest.mark.parametrize("spread", [False, True])
def test_ucx_leaves_the_process_as_it_was(job, spread):
    assert job.run("is_a_guest", 2, spread) == ["done\n"] * 2


@pytest.mark.parametrize("scope", [0, 1])
def test_the_transport_that_would_lift_yamas_limit_on_tracing_is_not_loaded(job, namespace, scope):
    under = namespace(
        "cd /proc/sys/kernel; boot=$(cat random/boot_id); mount -t tmpfs tmpfs .; cd ../kernel; "
        f"mkdir yama random; echo $boot >random/boot_id; echo {scope} >yama/ptrace_scope"
    )
    assert job.run("shows_cma", 2, under=under) == [f"{scope == 0}\ndone\n"] * 2


def test_eight_ranks_with_a_dozen_groups_fit_a_small_dev_shm(job, namespace):
    under = namespace("mount -t tmpfs -o size=256k tmpfs /dev/shm")
    assert job.run("makes_groups", 8, under=under, FOOTHILL_HCCL_TIMEOUT="30") == ["done\n"] * 8


def test_running_out_of_shared_memory_is_named(job, namespace):
    under = namespace("echo 65536 >/proc/sys/kernel/shmmax")
    outputs = job.run("meets", 2, under=under)
    assert_all(outputs, r"\A(19|21): .*\n\Z")
    assert re.search("UCX cannot .*shmget", "".join(outputs)), outputs


def test_data_moves_at_the_chosen_address_of_a_bridge(job, namespace):
    under = namespace(BRIDGE)
    (job.folder / "go").touch()
    for rank in range(2):
        job.start("shows_ports", rank, 2, under=under, HCCL_IF_IP=f"10.9.0.{2 + rank}")
    for rank, output in enumerate(job.outputs()):
        assert re.fullmatch(rf"0{2 + rank}00090A:\w+\ndone\n", output), output


@pytest.mark.parametrize(
    ("launcher", "host"),
    [
        ({}, "127.0.0.1"),
        ({"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "MASTER_ADDR": "node-0"}, "127.0.0.1"),
        ({"MASTER_ADDR": "localhost"}, "127.0.0.1"),
        ({"WORLD_SIZE": "4", "LOCAL_WORLD_SIZE": "2"}, "10.9.0.1"),
        ({"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_LOCAL_SIZE": "1"}, "10.9.0.1"),
        ({"MASTER_ADDR": "node-0"}, "10.9.0.1"),
    ],
)
def test_the_root_leaves_the_loopback_only_for_a_job_on_several_machines(
    job, namespace, launcher, host
):
    outputs = job.run("meets", 2, under=namespace(BRIDGE), HCCL_IF_IP="", **launcher)
    assert outputs == ["done\n"] * 2
    assert (job.folder / "root-info").read_bytes()[16:62].rstrip(b"\0") == host.encode()


def table_of(port, *servers):
    ranks = iter(range(8))
    return {
        "status": "completed",
        "version": "1.0",
        "server_count": str(len(servers)),
        "server_list": [
            {
                "server_id": name,
                "device": [
                    {"device_id": str(number), "rank_id": str(next(ranks)), "host_port": str(port)}
                    for number in range(count)
                ],
            }
            for name, count in servers
        ],
    }


@pytest.fixture
def port():
    """Held against others, though a listener that asks may share it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.mark.parametrize("servers", [[("node_0", 2)], [("127.0.0.1", 1), ("127.0.0.2", 1)]])
def test_a_rank_table_as_windows_saves_it(job, port, servers):
    path = job.folder / "my table.json"
    path.write_text(json.dumps(table_of(port, *servers), indent=1), "utf-8-sig", newline="\r\n")
    for rank in (1, 0):
        job.start("meets", rank, 2, device=rank % servers[0][1], TABLE=str(path))
    assert job.outputs() == ["done\n"] * 2


@pytest.mark.parametrize(
    ("old", "new", "pattern"),
    [
        ("}]}]}", "}]}]", "is not JSON in UTF-8: at line 1"),
        pytest.param("{", "{" + " " * 2**20, r"^10: .*the limit is 4 MiB", id="too-large"),
        ("completed", "initializing", 'status is "initializing"'),
        ('"rank_id": "1"', '"rank_id": "0"', "rank_id 0 stands twice"),
        ('"rank_id": "1"', '"rank_id": "2"', "none has rank_id 1"),
        ('"rank_id": "1"', '"rank_id": 1', "rank_id .* a number in quotes"),
        ('"device_id": "0"', '"device_id": "1"', "puts rank 0 on device 1"),
        ('"server_count": "2"', '"server_count": "3"', "server_list has 2 servers"),
        ('"127.0.0.1"', '"node_0"', '"node_0" is no IP address'),
        ("", "", r"^7: .*port \d+ of 127.0.0.1 is in use"),
    ],
)
def test_a_bad_rank_table_or_a_port_in_use(job, old, new, pattern):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        text = json.dumps(table_of(taken.getsockname()[1], ("127.0.0.1", 1), ("127.0.0.2", 1)))
        (job.folder / "table.json").write_text(text.replace(old, new))
        job.start("meets", 0, 2, TABLE=str(job.folder / "table.json"))
        assert_all(job.outputs(), pattern)


@pytest.mark.parametrize(
    ("settings", "pattern"),
    [
        ({"HCCL_IF_IP": "", "HCCL_SOCKET_IFNAME": " nothing, lo"}, "^done"),
        ({"HCCL_IF_IP": "", "HCCL_SOCKET_IFNAME": "=lo"}, "^done"),
        (
            {"HCCL_IF_IP": "", "HCCL_SOCKET_IFNAME": "=l"},
            r'"=l", which fits none .*lo \(127.0.0.1\)',
        ),
        ({"HCCL_IF_IP": "localhost"}, 'HCCL_IF_IP is "localhost", which fits none'),
        ({"HCCL_CONNECT_TIMEOUT": "5"}, "HCCL_CONNECT_TIMEOUT .* 120 to 7200"),
        ({"HCCL_EXEC_TIMEOUT": "1,5"}, "HCCL_EXEC_TIMEOUT .* a number of seconds"),
        ({"HCCL_DETERMINISTIC": "TRUE", "HCCL_EXEC_TIMEOUT": "0", "HCCL_BUFFSIZE": "1"}, "^done"),
    ],
)
def test_settings(job, settings, pattern):
    assert_all(job.run("meets", 1, **settings), pattern)


def test_a_program_that_does_not_communicate_needs_no_engine():
    assert not re.search("ucp|jansson", output_of("ldd", TOOLKIT / "lib64/libhcomm.so"))
