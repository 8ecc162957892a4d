"""Runs under `foothill check`: random work on three streams, beside a model that keeps every access
as a set of elements, and every ordering as a set of accesses. The checker's counts must agree."""

import mmap
import os
import random
from collections import Counter
from ctypes import byref, c_void_p

import torch

import acl
from acl import Layout, lib
from test_checker import ERRORS, WARNINGS

RACE, BLOCKING_RACE, UNINITIALISED, FINDINGS = 0, 1, 7, len(ERRORS | WARNINGS) + 1  # and overflow
COUNT = 20_000  # more than one of the checker's chunks


def open_counts():
    with open(os.environ["FOOTHILL_PRIVATE_TALLY"], "rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)).cast("Q")[
            2 + FINDINGS : 2 + 2 * FINDINGS
        ]


def created(create):
    handle = c_void_p()
    acl.check(create(byref(handle)))
    return handle


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.memory, self.kept = acl.Memory(4 * COUNT), []
        self.streams = [created(lib.aclrtCreateStream) for _ in range(3)]
        self.event = created(lib.aclrtCreateEvent)
        self.accesses, self.written = [], set()
        self.before, self.recorded, self.covered = [set(), set(), set()], set(), set()

    def view(self):
        pick = self.random.choice
        shape, strides = (
            (pick([1, 2, 5]), pick([1, 3, 9])),
            (pick([40, 47, 1000]), pick([1, 1, 2, 3])),
        )
        self.shape = shape
        layout = Layout(shape, strides, pick([0, 8150]) + self.random.randrange(60))
        elements = layout.over(torch.arange(COUNT)).flatten().tolist()
        return acl.Tensor(self.memory.address, torch.float32, layout), elements

    def uploaded(self, values):
        self.kept.append(acl.Memory(values.nbytes))
        self.kept[-1].write(values)
        return acl.Tensor(self.kept[-1].address, values.dtype, Layout.dense(*values.shape))

    def access(self, stream, elements, reads, writes):
        ordered = self.covered | (set() if stream is None else self.before[stream])
        expected = set()
        for number, (others, other_writes) in enumerate(self.accesses):
            if number not in ordered and (writes or other_writes) and others & set(elements):
                expected.add(BLOCKING_RACE if stream is None else RACE)
        if reads and not self.written >= set(elements):
            expected.add(UNINITIALISED)
        if writes:
            self.written |= set(elements)
        if stream is not None:
            self.before[stream].add(len(self.accesses))
            self.accesses.append((set(elements), writes))
        return expected

    def launch(self, stream, operator, *arguments):
        size, executor = acl.plan(operator, *arguments)
        self.kept.append(acl.Memory(size + 1))
        acl.check(
            getattr(lib, operator)(self.kept[-1].address, size, executor, self.streams[stream])
        )

    def select_row(self, stream, tensor, elements, gathers):
        rows, length = self.shape
        row = self.random.randrange(rows)
        index, dense = self.uploaded(torch.tensor([row])), self.uploaded(torch.ones(1, length))
        self.launch(
            stream,
            "aclnnIndexSelect" if gathers else "aclnnInplaceIndexCopy",
            tensor,
            0,
            index,
            dense,
        )
        return self.access(stream, elements[row * length :][:length], gathers, not gathers)

    def add_to_row(self, stream, tensor, elements):
        """With one tensor as both self and out."""
        rows, length = self.shape
        row = self.random.randrange(rows)
        index, dense = self.uploaded(torch.tensor([row])), self.uploaded(torch.ones(1, length))
        one = acl.Scalar(torch.tensor(1))
        self.launch(stream, "aclnnIndexAdd", tensor, 0, index, dense, one, tensor)
        return self.access(stream, elements[row * length :][:length], True, True)

    def choose(self, stream, tensor, elements):
        """Work that touches the whole view, and passes on only the elements in `used`."""
        way, shape, dense = self.random.randrange(4), self.shape, torch.ones(self.shape)
        has_data = torch.tensor([each in self.written for each in elements]).view(shape)
        used = has_data.clone()
        used.view(-1)[self.random.randrange(len(elements))] = self.random.random() < 0.5
        one, out = acl.Scalar(torch.tensor(1)), self.uploaded(dense)
        if way == 0:
            self.launch(
                stream, "aclnnSWhere", self.uploaded(used), tensor, self.uploaded(dense), out
            )
        elif way == 1:
            diagonal = self.random.randrange(-5, 3)
            used = dense.tril(diagonal).bool()
            self.launch(stream, "aclnnTril", tensor, diagonal, out)
        elif way == 2:
            rows = (~used).any(1)
            rows[0] = True
            used = ~rows[:, None].expand(shape)
            self.launch(
                stream, "aclnnIndexFill", tensor, 0, self.uploaded(rows.nonzero()[:, 0]), one, out
            )
        else:
            used = torch.tensor([self.random.random() < 0.5 for _ in elements]).view(shape)
            self.launch(stream, "aclnnInplaceMaskedFillScalar", tensor, self.uploaded(~used), one)
            found = self.access(stream, elements, False, True)
            self.written -= set(torch.tensor(elements).view(shape)[used & ~has_data].tolist())
            return found
        found = self.access(stream, elements, False, False)
        return found | ({UNINITIALISED} if (used & ~has_data).any() else set())

    def step(self):
        stream, (tensor, elements) = self.random.randrange(3), self.view()
        handle, action = self.streams[stream], self.random.randrange(14)
        if action < 2:
            self.launch(stream, "aclnnInplaceFillScalar", tensor, acl.Scalar(torch.tensor(1)))
            return self.access(stream, elements, False, True)
        if action == 2:
            target = self.uploaded(torch.zeros(len(elements)))
            index = self.uploaded(torch.arange(len(elements)))
            self.launch(stream, "aclnnInplacePut", target, index, tensor, False)
            return self.access(stream, elements, True, False)
        if action == 3:
            positions, adds = (
                self.random.choices(range(len(elements)), k=3),
                self.random.random() < 0.5,
            )
            index, source = self.uploaded(torch.tensor(positions)), self.uploaded(torch.ones(3))
            self.launch(stream, "aclnnInplacePut", tensor, index, source, adds)
            return self.access(stream, [elements[i] for i in positions], adds, True)
        if action == 4:
            self.memory.read(4 * elements[0], 8)
            return self.access(None, [elements[0], elements[0] + 1], True, False)
        if action >= 12:
            return self.choose(stream, tensor, elements)
        if action == 11:
            return self.add_to_row(stream, tensor, elements)
        if action >= 9:
            return self.select_row(stream, tensor, elements, gathers=action == 9)
        if action == 5:
            acl.check(lib.aclrtRecordEvent(self.event, handle))
            self.recorded = set(self.before[stream])
        elif action == 6:
            acl.check(lib.aclrtStreamWaitEvent(handle, self.event))
            self.before[stream] |= self.recorded
        elif action == 7:
            acl.check(lib.aclrtSynchronizeEvent(self.event))
            self.covered |= self.recorded
        elif self.random.random() < 0.3:
            acl.check(lib.aclrtSynchronizeStream(handle))
            self.covered |= self.before[stream]
        return set()


def main():
    counts, seen = open_counts(), Counter()
    with acl.started({}):
        for seed in range(60):
            program = Program(seed)
            for step in range(100):
                before = counts.tolist()
                expected = program.step()
                found = {kind for kind in range(FINDINGS) if counts[kind] > before[kind]}
                assert found == expected, (seed, step, found, expected)
                seen.update(found)
            for stream in program.streams:
                acl.check(lib.aclrtDestroyStream(stream))
    assert min(seen[RACE], seen[BLOCKING_RACE], seen[UNINITIALISED]) > 20, seen
    print("agreed")


main()
