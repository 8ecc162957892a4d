#!/usr/bin/env python3
"""Turns what aclprofStop recorded into the reports that torch_npu.profiler reads."""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

DEVICE_ROWS = 1 << 23  # above every process number


class Activity(NamedTuple):
    """One call's work on a stream. The times are in nanoseconds."""

    call: str
    device: int
    stream: int
    process: int
    thread: int
    queued: int
    start: int
    end: int


def read_activities(path: Path) -> list[Activity]:
    with path.open(newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return sorted((Activity(call, *map(int, rest)) for call, *rest in rows), key=lambda a: a.start)


def microseconds(time: int) -> str:
    """As text, since a float cannot hold the nanoseconds since 1970."""
    return f"{time // 1000}.{time % 1000:03}"


def timeline(activities: Sequence[Activity]) -> Iterator[dict[str, object]]:
    """Chrome's trace events, with a flow from each call to its work."""
    for device in {each.device for each in activities}:
        name = {"name": "Ascend Hardware"}
        yield {
            "ph": "M",
            "name": "process_name",
            "pid": DEVICE_ROWS + device,
            "tid": 0,
            "args": name,
        }
    for number, each in enumerate(activities, 1):
        work = {
            "pid": DEVICE_ROWS + each.device,
            "tid": each.stream,
            "ts": microseconds(each.start),
        }
        call = {"pid": each.process, "tid": each.thread, "ts": microseconds(each.queued)}
        flow = {"name": f"HostToDevice{number}", "cat": "HostToDevice", "id": number}
        details = {"Task Type": "AI_CORE", "Stream Id": each.stream, "Task Id": number}
        yield {
            "ph": "X",
            "name": each.call,
            "dur": (each.end - each.start) / 1000,
            "args": details,
            **work,
        }
        yield {"ph": "s", **flow, **call}
        yield {"ph": "f", "bp": "e", **flow, **work}


def summary(activities: Sequence[Activity]) -> Iterator[Sequence[object]]:
    yield (
        "Device_id",
        "Stream ID",
        "Op Name",
        "OP Type",
        "Task Type",
        "Task Start Time(us)",
        "Task Duration(us)",
        "Task Wait Time(us)",
        "Block Num",
    )
    ends: dict[int, int] = {}
    for each in activities:
        wait = max(each.start - ends.get(each.stream, each.start), 0)
        ends[each.stream] = each.end
        times = map(microseconds, (each.start, each.end - each.start, wait))
        yield (each.device, each.stream, each.call, each.call, "AI_CORE", *times, 1)


def statistics(activities: Sequence[Activity]) -> Iterator[Sequence[object]]:
    yield (
        "Device_id",
        "OP Type",
        "Core Type",
        "Count",
        "Total Time(us)",
        "Min Time(us)",
        "Avg Time(us)",
        "Max Time(us)",
        "Ratio(%)",
    )
    groups = defaultdict(list)
    for each in activities:
        groups[each.device, each.call].append(each.end - each.start)
    whole = max(sum(map(sum, groups.values())), 1)
    for (device, call), times in sorted(groups.items(), key=lambda item: -sum(item[1])):
        total = sum(times)
        figures = map(microseconds, (total, min(times), total // len(times), max(times)))
        yield (device, call, "AI_CORE", len(times), *figures, f"{100 * total / whole:.3f}")


def export(table: Path) -> None:
    activities = read_activities(table)
    folder = table.with_name("mindstudio_profiler_output")
    folder.mkdir(mode=0o750, exist_ok=True)
    (folder / "msprof_0.json").write_text(json.dumps(list(timeline(activities))))
    # torch_npu reads on as soon as it sees a table, so each appears whole.
    for name, rows in (("op_summary_0", summary), ("op_statistic_0", statistics)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows(activities))
        (folder / name).rename(folder / f"{name}.csv")


def main() -> None:
    parser = argparse.ArgumentParser(prog="msprof", description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--export", choices=["on"], help="write the timeline and the tables")
    action.add_argument("--analyze", choices=["on"], help="for collectives; it adds nothing here")
    parser.add_argument("--output", type=Path, required=True, help="a folder PROF_*, or its parent")
    options = parser.parse_args()
    tables = [*options.output.glob("activities.tsv"), *options.output.glob("PROF_*/activities.tsv")]
    if not tables:
        parser.error(f"{options.output} holds no profile")
    for table in tables if options.export else []:
        export(table)


if __name__ == "__main__":
    main()
