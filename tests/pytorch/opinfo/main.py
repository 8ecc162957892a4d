"""Runs PyTorch's OpInfo samples through the torch-npu wheel, and compares them with the CPU."""

import argparse
import gc
import multiprocessing
import os
import pickle
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import torch
from verdicts import (
    COPIES,
    KINDS,
    LISTED,
    MISSING,
    NOT_OURS,
    ON_THE_HOST,
    OPERATORS,
    PASSED,
    RANDOM,
    REFUSED,
    SKIPPED,
    WRONG,
    Verdict,
    excused,
    run_case,
)

from cases import DTYPES, OPINFOS, cases_of

SECONDS_FOR_A_CASE = 60
QUICK_OPINFOS, QUICK_DTYPES, QUICK_SAMPLES = 80, 3, 4
QUEUES = (1, 2)
# An OpInfo is left at these few cases if they are out of reach and none runs on Foothill.
PROBED_DTYPES, PROBED_SAMPLES = ("float32", "int64"), 4
OURS = (PASSED, WRONG, REFUSED, LISTED)


def is_out_of_reach(verdict):
    return verdict.kind == MISSING or verdict[:2] == (NOT_OURS, "on the CPU")


def serve(cases, queue, replies):
    """The life of a process that uses the device."""
    with tempfile.TemporaryFile("r") as trace:
        os.environ["TASK_QUEUE_ENABLE"] = str(queue)
        os.environ["TORCH_NPU_FALLBACK_CPU_DISABLE"] = "1"
        os.environ["FOOTHILL_PRIVATE_TRACE"] = f"/proc/self/fd/{trace.fileno()}"

        def read_launches():
            return tuple(re.findall(r'"name":"(aclnn\w+)"', trace.read()))

        for case in cases:
            signal.alarm(SECONDS_FOR_A_CASE)
            verdict = run_case(case, read_launches)
            pickle.dump(verdict, replies)
            replies.flush()
            if verdict.needs_restart:
                return


def until_restart(cases, queue, shows_log):
    """The verdicts on the first cases, from a fork of this process, which never uses the device."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            if not shows_log:  # the wheel logs each failure at length
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            serve(cases, queue, os.fdopen(writer, "wb"))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    os.close(writer)
    verdicts = []
    with os.fdopen(reader, "rb") as replies:
        while replies.peek(1):
            verdicts.append(pickle.load(replies))
    if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        verdicts[len(cases) - 1 :] = []
        verdicts.append(Verdict(WRONG, f"the process ended with status {status}"))
    return verdicts


def run(cases, queue, options):
    verdicts = []
    while len(verdicts) < len(cases):
        verdicts += until_restart(cases[len(verdicts) :], queue, options.log)
    return [excused(case, verdict) for case, verdict in zip(cases, verdicts, strict=True)]


def compare_opinfo(options, name):
    """Returns the name, the count of each kind and detail, the failures and the operators run."""
    dtypes, rng = options.dtype, random.Random(f"{options.seed} {name}")
    if options.quick:
        dtypes = dtypes[:1] + rng.sample(dtypes[1:], min(QUICK_DTYPES, len(dtypes)) - 1)
    make_cases = partial(cases_of, name, options=options)
    most = QUICK_SAMPLES if options.quick else options.samples

    probes = [
        case
        for dtype in ([d for d in PROBED_DTYPES if d in dtypes] or dtypes[:1])
        for case in make_cases([dtype], most=PROBED_SAMPLES)
        if not case.has_gaps and case.variant != "out"
    ]
    cases, verdicts = probes, [] if options.exhaustive else run(probes, 0, options)
    if not any(map(is_out_of_reach, verdicts)) or any(v.kind in OURS for v in verdicts):
        cases = list(make_cases(dtypes, most=most))
        verdicts = run(cases, 0, options)

    # In a narrow dtype, a value that the host computed may well be among the inputs.
    if any(verdict[:2] == ON_THE_HOST[:2] for verdict in verdicts):
        verdicts = [
            ON_THE_HOST if verdict.launched and COPIES.issuperset(verdict.launched) else verdict
            for verdict in verdicts
        ]

    # A failure in the wheel's queue costs a process, so only what passed without it goes there.
    for queue in [rng.choice(QUEUES)] if options.quick else QUEUES:
        passed = [i for i, verdict in enumerate(verdicts) if verdict.kind == PASSED]
        for i, verdict in zip(passed, run([cases[i] for i in passed], queue, options), strict=True):
            if verdict[:2] == RANDOM[:2]:  # it had agreed by chance
                verdicts[i] = verdict
            elif verdict.kind != PASSED:
                detail = f"with TASK_QUEUE_ENABLE={queue}, {verdict.kind}: {verdict.detail}"
                verdicts[i] = Verdict(WRONG, detail)

    failures = [
        f"{verdict.kind}: {case}\n    {verdict.detail} {' '.join(verdict.launched[:8])}"
        for case, verdict in zip(cases, verdicts, strict=True)
        if verdict.kind in (WRONG, REFUSED)
    ]
    reached = {name for verdict in verdicts if verdict.kind == PASSED for name in verdict.launched}
    return name, Counter(verdict[:2] for verdict in verdicts), failures, reached


def row(title, cells, note=""):
    return f"{title:44}{''.join(f'{cell:>9}' for cell in cells)}  {note}".rstrip()


def count_row(title, counts, note=""):
    return row(title, [sum(n for (k, _), n in counts.items() if k == kind) for kind in KINDS], note)


def report_unreached(reached):
    library = Path(sys.modules["torch_npu"].__file__).parent / "lib" / "libtorch_npu.so"
    named = {name.decode() for name in re.findall(rb"aclnn[A-Z]\w+", library.read_bytes())}
    unreached = OPERATORS.keys() - reached
    print(f"\n{len(OPERATORS) - len(unreached)} of {len(OPERATORS)} operators ran in passed cases.")
    print("Not reached:", *sorted(unreached & named))
    print("Unknown to the wheel:", *sorted(unreached - named))


def report_share(outcomes):
    whole, but_listed = (
        sum(each <= kinds for each in outcomes) for kinds in ({PASSED}, {PASSED, LISTED})
    )
    print(
        f"\nOf {len(outcomes)} OpInfos that reach the device, {whole} pass every sample,", end=" "
    )
    print(f"and {but_listed - whole} more all but the listed.")


def parse_options():
    parser = argparse.ArgumentParser(prog="make judge ARGS=", description=__doc__)
    add = parser.add_argument
    add("--only", default="", metavar="REGEX", help="the OpInfos whose name has a match")
    add("--dtype", action="append", choices=DTYPES, help="may be repeated; the default is all")
    add("--samples", type=int, metavar="N", help="at most N samples of an OpInfo in each dtype")
    add("--quick", action="store_true", help="a slice of the OpInfos, dtypes and samples")
    add("--seed", type=int, default=0, help="chooses the values, and the slice")
    add("--backward", action="store_true", help="gradients instead, in float32 by default")
    add("--exhaustive", action="store_true", help="go on where the first cases are out of reach")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--verbose", action="store_true", help="print every failure and every reason")
    add("--log", action="store_true", help="let the wheel print its log")
    options = parser.parse_args()
    options.dtype = options.dtype or (["float32"] if options.backward else list(DTYPES))
    return options


def main():
    options, start = parse_options(), time.monotonic()
    names = [name for name in OPINFOS if re.search(options.only, name)]
    if options.quick and len(names) > QUICK_OPINFOS:
        names = random.Random(options.seed).sample(names, QUICK_OPINFOS)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # a team of threads would not survive a fork
    gc.freeze()

    totals, failures, reached, outcomes = Counter(), [], set(), []
    print(row("OpInfo", KINDS), flush=True)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        for name, counts, failed, launched in pool.map(partial(compare_opinfo, options), names):
            lacking = sorted({detail for kind, detail in counts if kind == MISSING})
            print(count_row(name, counts, " ".join(lacking)), flush=True)
            for failure in failed if options.verbose else failed[:3]:
                print(f"  {failure}", flush=True)
            totals += counts
            outcomes.append({kind for kind, _ in counts} - {NOT_OURS, SKIPPED})
            failures += failed
            reached |= launched
    print(row("", KINDS), count_row("Total", totals), "", sep="\n")
    for (kind, detail), count in sorted(totals.items()):
        if kind == LISTED or (options.verbose and kind not in (PASSED, WRONG, REFUSED)):
            print(f"{count:7} {kind}: {detail}")
    report_share([each for each in outcomes if each])
    if not (options.quick or options.only):
        report_unreached(reached)
    print(f"{len(failures)} failures in {time.monotonic() - start:.0f} s, seed {options.seed}.")
    return 1 if failures or not totals[PASSED, ""] else 0


if __name__ == "__main__":
    sys.exit(main())
