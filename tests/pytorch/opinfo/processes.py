"""Runs cases in child processes, so that a crash or a stopped device costs only one verdict."""

import os
import pickle
import re
import signal
import tempfile
import traceback

import torch
from verdicts import WRONG, Verdict, run_case

SECONDS_FOR_A_CASE = 60


def is_device_usable():
    try:
        return torch.ones(1, device="npu").item() == 1
    except RuntimeError:
        return False


def serve(cases, queue, jit, replies):
    """The child's work: it sends a verdict for each case, until the wheel stops the device."""
    with tempfile.TemporaryFile("r") as trace:
        os.environ["TASK_QUEUE_ENABLE"] = str(queue)
        os.environ["TORCH_NPU_FALLBACK_CPU_DISABLE"] = "1"
        os.environ["FOOTHILL_PRIVATE_TRACE"] = f"/proc/self/fd/{trace.fileno()}"

        if jit:
            torch.npu.set_compile_mode(jit_compile=True)
            torch.npu.config.allow_internal_format = True

        def read_launches():
            """The operators that Foothill's trace has recorded since the last call."""
            return tuple(re.findall(r'"name":"(aclnn\w+|aclop:\w+|aclStft)"', trace.read()))

        for case in cases:
            signal.alarm(SECONDS_FOR_A_CASE)
            verdict, raised = run_case(case, read_launches, only_checksum=queue != 0)
            pickle.dump(verdict, replies)
            replies.flush()
            if raised and not is_device_usable():
                return


def run_in_one_child(cases, queue, options):
    """The verdicts on as many of the cases as one child gets through.

    The parent never uses the device, so that it can always fork another.
    """
    with tempfile.TemporaryFile() as replies:
        if (child := os.fork()) == 0:
            try:
                if not options.log:  # the wheel logs each failure at length
                    for stream in (1, 2):
                        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                serve(cases, queue, options.jit, replies)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        replies.seek(0)
        verdicts = []
        while replies.peek(1):
            verdicts.append(pickle.load(replies))
    if status:  # it is the fault of the case that was running, or else of the last
        verdicts[len(cases) - 1 :] = []
        verdicts.append(Verdict(WRONG, f"the process ended with status {status}"))
    return verdicts


def run(cases, queue, options):
    """A verdict for each case, with `queue` as the wheel's TASK_QUEUE_ENABLE."""
    verdicts = []
    while len(verdicts) < len(cases):
        verdicts += run_in_one_child(cases[len(verdicts) :], queue, options)
    return verdicts
