"""Runs PyTorch's OpInfo samples through the torch-npu wheel, and compares them with the CPU."""

import os

# PyTorch's portable kernels make the same samples and references on every x86 processor. It reads
# this setting once, so it comes before the import.
os.environ["ATEN_CPU_CAPABILITY"] = "default"

import argparse
import gc
import multiprocessing
import random
import re
import sys
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import baseline
import processes
import torch
from differences import find_difference
from families import SLICE
from verdicts import (
    COPIES,
    FALLS_BACK,
    KINDS,
    LISTED,
    MISSING,
    NOT_OURS,
    ON_THE_HOST,
    OPERATORS,
    PASSED,
    REFUSED,
    SKIPPED,
    WRONG,
    Verdict,
)

from cases import DTYPES, OPINFOS, cases_of, dtypes_of

QUICK_DTYPES, QUICK_SAMPLES = 3, 4
QUEUES = (1, 2)
# An OpInfo first runs a few probing cases, and stops there if the wheel leaves them to the CPU.
PROBED_DTYPES, PROBED_SAMPLES = ("float32", "int64"), 4
# Starting a process costs as much as some hundred cases, so this many OpInfos share each.
BATCH_SIZE, QUICK_BATCH_SIZE = 12, 120


class Summary(NamedTuple):
    """The verdicts on one OpInfo in one direction."""

    name: str
    direction: str
    counts: Counter  # by kind and detail
    failures: list
    reached: set  # the operators that ran in cases with the expected result


def by_kind(counts):
    return tuple(sum(n for (k, _), n in counts.items() if k == kind) for kind in KINDS)


def chosen_dtypes(name, direction, options):
    dtypes = dtypes_of(name, options.dtype or (DTYPES if direction == "forward" else ["float32"]))
    if options.quick and len(dtypes) > QUICK_DTYPES:
        return dtypes[:1] + random.Random(f"{options.seed} {name}").sample(
            dtypes[1:], QUICK_DTYPES - 1
        )
    return dtypes


def all_cases(name, direction, options):
    most = options.samples or (QUICK_SAMPLES if options.quick else None)
    return list(
        cases_of(name, direction, chosen_dtypes(name, direction, options), options.seed, most)
    )


def probing_cases(name, direction, options):
    if options.exhaustive or options.quick:
        return []
    dtypes = chosen_dtypes(name, direction, options)
    dtypes = [dtype for dtype in PROBED_DTYPES if dtype in dtypes] or dtypes[:1]
    cases = cases_of(name, direction, dtypes, options.seed, PROBED_SAMPLES)
    return [case for case in cases if not case.has_gaps and case.variant != "out"]


def is_out_of_reach(verdicts):
    """Whether the probing cases fall back to the CPU, and none ran on Foothill."""
    if any(verdict.kind in (PASSED, WRONG, REFUSED, LISTED) for verdict in verdicts):
        return False
    return any(verdict[:2] == FALLS_BACK for verdict in verdicts)


def run_groups(groups, options):
    """For each list of cases, the list of their verdicts with the wheel's task queue off."""
    verdicts = iter(processes.run(list(chain(*groups)), 0, options))
    return [list(islice(verdicts, len(group))) for group in groups]


def without_host_results(verdicts):
    """If the wheel computes one case on the host, all that only launch copies are the host's.

    The other cases may not show it: in a narrow dtype, a result may well be among the inputs.
    """
    if not any(verdict[:2] == ON_THE_HOST for verdict in verdicts):
        return verdicts
    return [
        Verdict(*ON_THE_HOST) if each.kind == PASSED and COPIES.issuperset(each.launched) else each
        for each in verdicts
    ]


def is_repeatable(case, verdict):
    """Whether the case gave the expected result, in outputs whose every byte is defined."""
    if verdict.kind == LISTED and verdict.launched:
        return not find_difference(case).partly_written
    return verdict.kind == PASSED


def check_task_queues(groups, verdicts, options):
    """Demands the same bits with the wheel's task queue on, and changes the verdicts that fail.

    Refused cases do not run again, since an error in the queue stops the device. The slice gives
    each case one of the queue's modes.
    """
    passed = [
        (g, i)
        for g, cases in enumerate(groups)
        for i, case in enumerate(cases)
        if is_repeatable(case, verdicts[g][i])
    ]
    for turn, queue in enumerate(QUEUES):
        places = passed[turn :: len(QUEUES)] if options.quick else passed
        again = processes.run([groups[g][i] for g, i in places], queue, options)
        for (g, i), verdict in zip(places, again, strict=True):
            first = verdicts[g][i]
            if verdict.kind != PASSED or verdict.checksum != first.checksum:
                detail = f"with TASK_QUEUE_ENABLE={queue}: {verdict.detail or 'other bits'}"
                verdicts[g][i] = first._replace(kind=WRONG, detail=detail)


def summarise(job, cases, verdicts):
    failures = [
        f"{verdict.kind}: {case}\n    {verdict.detail} ({' '.join(verdict.launched[:8])})"
        for case, verdict in zip(cases, verdicts, strict=True)
        if verdict.kind in (WRONG, REFUSED)
    ]
    reached = {name for each in verdicts if each.kind in (PASSED, LISTED) for name in each.launched}
    return Summary(*job, Counter(verdict[:2] for verdict in verdicts), failures, reached)


def compare_batch(options, jobs):
    """A summary for each job, which is the name of an OpInfo and a direction."""
    groups = [probing_cases(*job, options) for job in jobs]
    verdicts = run_groups(groups, options)
    in_reach = [g for g, each in enumerate(verdicts) if not is_out_of_reach(each)]
    for g in in_reach:
        groups[g] = all_cases(*jobs[g], options)
    for g, each in zip(in_reach, run_groups([groups[g] for g in in_reach], options), strict=True):
        verdicts[g] = without_host_results(each)
    check_task_queues(groups, verdicts, options)
    return list(map(summarise, jobs, groups, verdicts))


def row(title, cells, note=""):
    return f"{title:60}{''.join(f'{cell:>9}' for cell in cells)}  {note}".rstrip()


def report_opinfo(summary, options):
    lacking = sorted({detail for kind, detail in summary.counts if kind == MISSING})
    print(row(f"{summary.name} {summary.direction}", by_kind(summary.counts), ", ".join(lacking)))
    for failure in summary.failures if options.verbose else summary.failures[:3]:
        print(f"  {failure}")
    sys.stdout.flush()


def report_totals(summaries, options):
    totals = sum((summary.counts for summary in summaries), Counter())
    print(row("", KINDS), row("Total", by_kind(totals)), "", sep="\n")
    for (kind, detail), count in sorted(totals.items()):
        if kind == LISTED or (options.verbose and kind not in (PASSED, WRONG, REFUSED)):
            print(f"{count:7} {kind}: {detail}")
    for direction in options.directions:
        kinds = [{kind for kind, _ in s.counts} for s in summaries if s.direction == direction]
        ours = [each for each in (each - {NOT_OURS, SKIPPED} for each in kinds) if each]
        whole = sum(each == {PASSED} for each in ours)
        but_listed = sum(each <= {PASSED, LISTED} for each in ours) - whole
        print(
            f"\n{direction.capitalize()}, {len(ours)} OpInfos reach the device: {whole} pass every",
            f"sample, and {but_listed} more all but the listed.",
        )


def report_unreached(reached):
    library = Path(sys.modules["torch_npu"].__file__).parent / "lib" / "libtorch_npu.so"
    named = {name.decode() for name in re.findall(rb"aclnn[A-Z]\w+", library.read_bytes())}
    unreached = OPERATORS.keys() - reached
    print(f"\n{len(OPERATORS) - len(unreached)} of {len(OPERATORS)} operators ran and agreed.")
    print("Not reached:", *sorted(unreached & named))
    print("Unknown to the wheel:", *sorted(unreached - named))


def check_baseline(summaries, options):
    """Returns the number of drifts. `--write-baseline` records the rows of this run instead."""
    if not options.has_baseline:
        print("No baseline is kept for these options, so the counts were not checked.")
        return 0
    path = baseline.SLICE if options.quick else baseline.FULL
    table = baseline.read(path)
    recorded = {
        (name, direction): counts
        for (name, direction), counts in table.items()
        if direction in options.directions and re.search(options.only, name)
    }
    found = {(summary.name, summary.direction): by_kind(summary.counts) for summary in summaries}
    if options.write_baseline:
        baseline.write(path, {key: table[key] for key in table.keys() - recorded} | found)
        print(f"Wrote {path}.")
        return 0
    drifts = list(baseline.drifts(recorded, found))
    if drifts:
        print(*drifts, sep="\n")
        print(f"If that is meant, add --write-baseline to these options, and commit {path.name}.")
    return len(drifts)


def parse_options(arguments):
    parser = argparse.ArgumentParser(prog="make judge ARGS=", description=__doc__)
    add = parser.add_argument
    add("--only", default="", metavar="REGEX", help="the OpInfos whose name has a match")
    add("--backward", action="store_true", help="gradients instead, in float32 by default")
    add("--quick", action="store_true", help="the slice that make test runs, gradients included")
    add("--jit", action="store_true", help="the single-operator API, with blocked formats")
    add("--write-baseline", action="store_true", help="record this run's counts in the baseline")
    add("--dtype", action="append", choices=DTYPES, help="may be repeated; the default is all")
    add("--samples", type=int, metavar="N", help="at most N samples of an OpInfo in each dtype")
    add("--seed", type=int, default=0, help="chooses the values, and the slice's samples")
    add("--exhaustive", action="store_true", help="go on where the first cases are out of reach")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="the number of processes")
    add("--verbose", action="store_true", help="print every failure and every reason")
    add("--log", action="store_true", help="let the wheel print its log")
    options = parser.parse_args(arguments)
    options.has_baseline = not (
        options.dtype or options.samples or options.seed or options.exhaustive or options.jit
    )
    if options.write_baseline and not options.has_baseline:
        parser.error("no baseline is kept for --dtype, --samples, --seed, --exhaustive or --jit")
    options.directions = ["backward" if options.backward else "forward"]
    if options.quick and not options.backward:
        options.directions.append("backward")
    return options


def main(arguments=None):
    options, start = parse_options(arguments), time.monotonic()
    names = [
        name for name in (SLICE if options.quick else OPINFOS) if re.search(options.only, name)
    ]
    jobs = [(name, direction) for name in names for direction in options.directions]
    size = QUICK_BATCH_SIZE if options.quick else BATCH_SIZE
    batches = [jobs[first : first + size] for first in range(0, len(jobs), size)]
    warnings.simplefilter("ignore")
    torch.backends.mkldnn.set_flags(False)  # oneDNN picks its kernels by the instruction set
    torch.set_num_threads(1)  # a thread pool would not survive a fork
    gc.freeze()  # or the collector would touch, and so copy, the parent's pages in each child

    summaries = []
    print(row("OpInfo", KINDS), flush=True)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        for summary in chain.from_iterable(pool.map(partial(compare_batch, options), batches)):
            if summary.counts:
                report_opinfo(summary, options)
                summaries.append(summary)
    report_totals(summaries, options)
    reached = set().union(*(summary.reached for summary in summaries))
    if not (options.quick or options.only):
        report_unreached(reached)
    failures = sum(len(summary.failures) for summary in summaries)
    drifts = check_baseline(summaries, options)
    seconds = time.monotonic() - start
    print(f"{failures} failures and {drifts} drifts in {seconds:.0f} s, seed {options.seed}.")
    if not reached:
        print("No case ran on Foothill and agreed.")
    return 1 if failures or drifts or not reached else 0


if __name__ == "__main__":
    sys.exit(main())
