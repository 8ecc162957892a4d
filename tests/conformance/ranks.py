"""What each rank does in test_collectives.py. Usage: ranks.py SCENARIO RANK RANKS DEVICE FOLDER

Every rank draws every rank's data from one seed, and so knows the right result by itself.
A failure of a call is printed, for the test to judge.
"""

import copy
import ctypes
import functools
import os
import random
import resource
import signal
import sys
import time
from ctypes import byref, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np

import hccl as h
from hccl import DTYPES, MAX, MIN, PROD, SUM, check, download, hccl, runtime, upload

FP32, INT32 = DTYPES.index("float32"), DTYPES.index("int32")
REDUCED = ["int8", "int16", "int32", "int64", "float16", "float32", "bfloat16"]
FUNCTIONS = {SUM: np.add, PROD: np.multiply, MAX: np.maximum, MIN: np.minimum}
# Around a small reduction's limit, and several pieces.
COUNTS = [0, 1, 5, 1000, 4099, 150_001]
rng = random.Random(0)


def draw(dtype, *shape):
    generator = np.random.default_rng(rng.getrandbits(32))
    if "float" not in dtype:
        return generator.integers(0, 2**63, shape).astype(dtype)
    values = generator.standard_normal(shape, np.float32)
    return (
        (values.view(np.uint32) >> 16).astype(np.uint16)
        if dtype == "bfloat16"
        else values.astype(dtype)
    )


def reduced(terms, dtype, op):
    """In rank order, and for floats in float32."""
    if dtype == "bfloat16":
        bits = reduced((terms.astype(np.uint32) << 16).view(np.float32), "float32", op).view(
            np.uint32
        )
        return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
    terms = terms.astype(np.float32) if "float" in dtype else terms
    return functools.reduce(FUNCTIONS[op], terms).astype(dtype)


def expect(address, values):
    assert download(address, values.size, values.dtype).tobytes() == values.tobytes()


def room_for(values):
    return upload(np.full_like(values, 7))


def scattered(blocks):
    """In a shuffled order and with gaps: the buffer, the counts and the displacements."""
    starts, end = [0] * len(blocks), 0
    for number in rng.sample(range(len(blocks)), len(blocks)):
        starts[number] = end = end + rng.randrange(3)
        end += len(blocks[number])
    whole = np.full(end, 7, blocks[0].dtype)
    for block, start in zip(blocks, starts, strict=True):
        whole[start : start + len(block)] = block
    return whole, [len(block) for block in blocks], starts


def reductions(rank, count, in_place):
    own, size, dtype = rank.number, rank.size, rng.choice(REDUCED)
    op = rng.choice([SUM, SUM, MAX, MIN, *[PROD] * (dtype not in ("int16", "bfloat16"))])
    code, root, terms = DTYPES.index(dtype), rng.randrange(size), draw(dtype, size, count)
    result = reduced(terms, dtype, op)
    for name, rest in [("AllReduce", []), ("Reduce", [root])]:
        source = upload(terms[own])
        target = source if in_place else room_for(result)
        before = download(target, count, result.dtype)
        rank.run(name, source, target, count, code, op, *rest)
        expect(target, before if rest and own != root else result)

    each = count // size
    source, block = upload(terms[own]), result[own * each : (own + 1) * each]
    target = source + own * block.nbytes if in_place else room_for(block)
    rank.run("ReduceScatter", source, target, each, code, op)
    expect(target, block)

    if dtype != "int64" and op != PROD:
        ends = sorted(rng.randint(0, count) for _ in range(size))
        starts = [0, *ends[:-1]]
        counts = [end - start for start, end in zip(starts, ends, strict=True)]
        source, block = upload(terms[own]), result[starts[own] : ends[own]]
        target = source + starts[own] * block.itemsize if in_place else room_for(block)
        rank.run("ReduceScatterV", source, counts, starts, target, counts[own], code, op)
        expect(target, block)


def moves(rank, count, in_place):
    own, size, dtype = rank.number, rank.size, rng.choice(DTYPES)
    code, root, rows = DTYPES.index(dtype), rng.randrange(size), draw(dtype, size, count)
    buffer = upload(rows[own])
    rank.run("Broadcast", buffer, count, code, root)
    expect(buffer, rows[root])

    target = room_for(rows)
    source = target + rng.choice([0, own]) * rows[0].nbytes if in_place else room_for(rows[0])
    h.copy(source, rows[own].ctypes.data, rows[own].nbytes)
    rank.run("AllGather", source, target, count, code)
    expect(target, rows)

    source = upload(rows) if own == root else 0
    target = source if in_place and own == root else room_for(rows[0])
    rank.run("Scatter", source, target, count, code, root)
    expect(target, rows[own])

    blocks = [row[: rng.choice([0, rng.randint(0, count)])] for row in rows]
    whole, counts, starts = scattered(blocks)
    target = room_for(whole)
    rank.run("AllGatherV", upload(blocks[own]), counts[own], target, counts, starts, code)
    expect(target, whole)

    each = count // size
    table = rows[:, : size * each].reshape(size, size, each)
    target = room_for(table[own])
    rank.run("AlltoAll", upload(table[own]), each, code, target, each, code)
    expect(target, table[:, own])

    table = [[cell[: rng.choice([0, rng.randint(0, each)])] for cell in row] for row in table]
    (sent, *sending), (whole, *receiving) = (
        scattered(table[own]),
        scattered([row[own] for row in table]),
    )
    target = room_for(whole)
    rank.run("AlltoAllV", upload(sent), *sending, code, target, *receiving, code)
    expect(target, whole)
    rank.run("Barrier")


def pairs(rank, count, as_group):
    own, size, rows = rank.number, rank.size, draw("int32", rank.size, 2, count)
    later, earlier = (own + 1) % size, (own - 1) % size
    targets = [room_for(row) for row in rows[own]]
    items = [h.Item(0, upload(row), count, INT32, later) for row in rows[own]]
    items += [h.Item(1, target, count, INT32, earlier) for target in targets]
    if as_group:
        check(h.hcomm.HcclGroupStart())
        for item in items:
            rank.issue(
                "Recv" if item.is_receive else "Send", item.buffer or 0, count, INT32, item.peer
            )
        check(h.hcomm.HcclGroupEnd())
    elif own == 1:  # alone, against the batches of the others
        for item in items[2:] + items[:2]:
            rank.issue(
                "Recv" if item.is_receive else "Send", item.buffer or 0, count, INT32, item.peer
            )
    else:
        rank.issue("BatchSendRecv", (h.Item * 4)(*items), 4)
    rank.wait()
    for target, row in zip(targets, rows[earlier], strict=True):
        expect(target, row)


def sub_communicator(rank, members, number=1):
    sub = copy.copy(rank)
    sub.comm, sub.size, sub.number = c_void_p(), len(members), members.index(rank.number)
    listed = (c_uint32 * len(members))(*members)
    options = [c_uint64(number), sub.number, None, byref(sub.comm)]
    check(hccl.HcclCreateSubCommConfig(byref(rank.comm), len(members), listed, *options))
    return sub


def everything(rank):
    np.seterr(all="ignore")
    for count in COUNTS * (1 + 2 * (rank.size < 4)):
        for choice in (False, True):
            for family in (reductions, moves, pairs):
                family(rank, count, choice)
    for _ in range(2):
        sub = sub_communicator(rank, list(range(rank.number % 2, rank.size, 2))[::-1])
        reductions(sub, 20_000, True)
        sub.leave()


def on_streams(rank):
    """Behind other work, on two streams that an event orders, and in a graph."""
    count, other, event, graph = 1 << 18, copy.copy(rank), c_void_p(), c_void_p()
    data, size = c_void_p(h.allocate(4 * count)), ctypes.c_size_t(4 * count)
    total, other.stream = h.allocate(4 * count), c_void_p()
    check(runtime.aclrtCreateStream(byref(other.stream)))
    check(runtime.aclrtCreateEvent(byref(event)))
    time.sleep(0.1 * rank.number)
    check(runtime.aclrtMemsetAsync(data, size, 1, size, rank.stream))
    rank.issue("AllReduce", data, data, count, INT32, SUM)
    check(runtime.aclrtRecordEvent(event, rank.stream))
    check(runtime.aclrtStreamWaitEvent(other.stream, event))
    other.run("AllReduce", data, total, count, INT32, SUM)
    expect(total, np.full(count, 0x01010101 * rank.size**2, np.int32))

    check(runtime.aclmdlRICaptureBegin(rank.stream, 0))
    rank.issue("AllReduce", total, total, count, INT32, SUM)
    check(runtime.aclmdlRICaptureEnd(rank.stream, byref(graph)))
    for _ in range(3):
        check(runtime.aclmdlRIExecuteAsync(graph, rank.stream))
    rank.wait()
    expect(total, np.full(count, 0x01010101 * rank.size**5, np.int32))
    check(runtime.aclmdlRIDestroy(graph))


def fills_its_stream(rank):
    """Rank 0 queues thousands of launches behind a collective, and only then lets rank 1 issue."""
    data, size = c_void_p(upload(np.ones(1, np.int32))), ctypes.c_size_t(4)
    while rank.number == 1 and not (FOLDER / "go").exists():
        time.sleep(0.01)
    rank.issue("AllReduce", data, data, 1, INT32, SUM)
    for _ in range(3000):
        check(runtime.aclrtMemsetAsync(data, size, 3, size, rank.stream))
    (FOLDER / "go").touch()
    rank.wait()
    expect(data.value, np.full(1, 0x03030303, np.int32))


def races(rank):
    data = upload(np.ones(4, np.float32))
    rank.issue("AllReduce", data, data, 4, FP32, SUM)
    download(data, 4, np.float32)
    rank.wait()


def huge(rank):
    size = int(os.environ["MESSAGE_BYTES"])
    data, length = h.allocate(size), ctypes.c_size_t(size)
    check(runtime.aclrtMemset(c_void_p(data), length, 1 + rank.number, length))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rank.run("AllReduce", data, data, size, DTYPES.index("int8"), SUM)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 16 << 10
    check(runtime.aclrtMemset(c_void_p(data), length, 0, length) if rank.number else 0)
    rank.run("Broadcast", data, size, DTYPES.index("int8"), 0)
    for start in range(0, size, 1 << 24):
        assert (download(data + start, min(1 << 24, size - start), np.int8) == 3).all()


def listening_ports():
    files = Path("/proc/self/fd").iterdir()
    own = {os.path.realpath(file).rpartition("[")[2].rstrip("]") for file in files}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return [row[1] for row in rows if row[3] == "0A" and row[9] in own]


def shows_ports(rank):
    rank.run("Barrier")
    print(*listening_ports(), flush=True)
    while rank.number == 0 and not (FOLDER / "go").exists():
        time.sleep(0.01)
    reductions(rank, 100_000, False)


def host_state():
    """What belongs to the program: libc's code, the signals' stack, and who handles faults."""
    libc, stack = ctypes.CDLL(None), ctypes.create_string_buffer(24)
    libc.sigaltstack(None, stack)
    code = [ctypes.string_at(getattr(libc, name), 32) for name in ("mmap", "munmap", "mremap")]
    caught = int(Path("/proc/self/status").read_text().split("SigCgt:")[1].split()[0], 16)
    return code, stack.raw, caught & (1 << 31) - 1


def is_a_guest(rank):
    reductions(rank, 1 << 20, False)
    assert host_state() == STATE_BEFORE, (host_state(), STATE_BEFORE)
    assert "/dev/shm" not in Path("/proc/self/maps").read_text()


def shows_cma(rank):
    reductions(rank, 1 << 20, False)
    print("libuct_cma" in Path("/proc/self/maps").read_text())


def makes_groups(rank):
    """As many as a framework does, each with shared memory of its own."""
    groups = [copy.copy(rank) for _ in range(12)]
    for number, group in enumerate(groups):
        group.comm = c_void_p()
        group.join(h.carry_root_info(FOLDER / f"group-{number}", rank.number == 0))
        reductions(group, 100_000, False)
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    sizes = [int(row[3]) for row in rows if int(row[4]) == os.getpid()]
    assert sum(sizes) < 16 << 20, sizes
    for group in groups:
        group.leave()


def disagrees(rank):
    """The last rank does what WRONG says."""
    values = np.arange(64, dtype=np.float32)
    data = upload(values)
    name, *rest = os.environ["WRONG" if rank.number == rank.size - 1 else "RIGHT"].split()
    try:
        rank.run(name, *(data if word == "data" else int(word) for word in rest))
    finally:
        expect(data, values)
        error = ctypes.c_int()
        check(hccl.HcclGetCommAsyncError(rank.comm, byref(error)))
        assert error.value == 21 and b"comm has failed" in runtime.aclGetRecentErrMsg()


def deserts(rank):
    """The last rank stops in the way that HOW says."""
    how, count = os.environ["HOW"], 1 << 22
    data = upload(np.zeros(count, np.float32))
    rank.run("Barrier")
    if rank.number < rank.size - 1 or how == "midway":
        if rank.number == rank.size - 1:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
        while True:
            rank.run("AllReduce", data, data, count, FP32, SUM)
    elif how == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    elif how == "exits":
        sys.exit()
    elif how == "idles":
        time.sleep(3)


def meets(rank):
    rank.run("Barrier")


def join(rank):
    if table := os.environ.get("TABLE"):
        check(hccl.HcclCommInitClusterInfo(table.encode(), rank.number, byref(rank.comm)))
        assert hccl.HcclCommInitClusterInfo(table.encode(), rank.number, byref(c_void_p())) == 7
    else:
        rank.join(h.carry_root_info(FOLDER / "root-info", "IS_ROOT" in os.environ))


if __name__ == "__main__":
    scenario, *numbers, folder = sys.argv[1:]
    FOLDER, this = Path(folder), h.Rank(*map(int, numbers))
    STATE_BEFORE = host_state()
    try:
        join(this)
        globals()[scenario](this)
        this.leave()
        print("done")
    except h.Failure as failure:
        print(failure)
