"""The tables of the cases, and their targets."""

import statistics
from collections.abc import Iterator, Sequence

from bench.cases import GIB, MIB
from bench.measure import Result, Timing
from bench.tables import table

# Each target is the least speed-up over the fastest baseline, for every case that names it.
TARGETS = {
    "beyond cache": ("Contiguous fill and frac, beyond the cache", 1.2),
    "float32 in cache": ("Contiguous float32, inside the cache", 1.0),
    "half in cache": ("float16 and bfloat16 frac, inside the cache", 2.5),
    "transposed frac": ("Transposed frac", 4.0),
    "stepped half": ("Stepped float16 frac", 2.5),
    "large put": ("Put, 4M random updates into 256 MiB", 1.3),
    "large put+": ("The same, accumulating", 3.5),
    "put in cache": ("Put into a target that fits the cache", 1.1),
    "transposed put": ("Put into a transposed target", 2.0),
    "small call": ("A whole call on 4 elements, over PyTorch's", 3.0),
    "gpu contiguous": ("Contiguous fill and frac", 1.0),
    "gpu transposed": ("Transposed frac", 1.5),
    "gpu put": ("Put, over PyTorch's deterministic index_put_", 1.5),
    "gpu queuing": ("Queuing a small call", 2.0),
}


# Each family has its cases' `target` keys, a target for their mean speed-up and a floor for each.
FAMILIES = {
    "Elementwise, all": (["copies", "unary", "binary", "mixed", "transposed"], 1.5, 0.9),
    "Creation and copies": (["copies"], 0, 0.9),
    "Unary": (["unary"], 0, 0.9),
    "Binary": (["binary"], 0, 0.9),
    "Mixed dtypes": (["mixed"], 2, 2),
    "Transposed operands": (["transposed"], 2, 2),
    "Indexing": (["indexing"], 1.5, 0),
    "Reductions, softmax and norms": (["reductions"], 1.2, 0.9),
    "float32 matmuls": (["products"], 0.9, 0.9),
    "16-bit matmuls": (["half products"], 0, 0),
    "Layers of models, all": (
        ["linear", "training", "attention", "norms", "activations", "convolutions", "pooling"],
        2,
        1,
    ),
    "Linear layers": (["linear"], 0, 1),
    "The matmuls of a training step": (["training"], 0, 1),
    "Attention": (["attention"], 0, 1),
    "Norms and activations": (["norms", "activations"], 0, 1),
    "Convolutions and pooling": (["convolutions", "pooling"], 0, 1),
    "Elementwise, softmax and norms on a GPU": (["gpu memory"], 0, 1),
    "Products on a GPU": (["gpu products"], 0, 0.95),
    "Convolutions on a GPU": (["gpu convolutions"], 0, 0.9),
}

# The least share of the hardware's limit, for the cases that are timed beside one.
LIMITS = {
    "products": ("Large float32 matmuls, of the multiply-add peak", 0.9),
    "training": ("The matmuls of a training step, of the multiply-add peak", 0.9),
    "linear": ("One row beyond the cache, of the read rate", 0.9),
    "gpu memory": ("Elementwise, softmax and norms, of the copy rate", 0.85),
}


def time_text(timing: Timing) -> str:
    scale, unit = next(
        pair for pair in ((1e-3, "ms"), (1e-6, "us"), (0, "ns")) if timing.seconds >= pair[0]
    )
    return f"{timing.seconds / (scale or 1e-9):.4g} {unit} ±{timing.spread / 2:.0%}"


def case_row(result: Result) -> list[str]:
    peer, of_limit = result.peers[0], result.of_limit
    return [
        *(result.name, time_text(result.foothill), time_text(peer), peer.name),
        *(f"{result.speedup:.2f}x", f"{of_limit:.0%}" if of_limit else ""),
    ]


def case_table(results: Sequence[Result]) -> str:
    heading = ["Case", "Foothill", "Fastest peer", "Which", "Speed", "Of limit"]
    return table([heading, *map(case_row, results)])


def target_speedup(result: Result) -> float:
    """Two targets name their baseline. The others take the fastest."""
    prefix = {"small call": "torch", "gpu put": "torch index_put_"}.get(result.target, "")
    baseline = next(peer for peer in result.peers if peer.name.startswith(prefix))
    return baseline.seconds / result.foothill.seconds


def target_row(
    title: str, goal: float, values: Sequence[float], form: str = "{:.2f}x"
) -> list[str]:
    misses = sum(value < goal for value in values)
    figures = [goal, min(values), statistics.geometric_mean(values), max(values)]
    verdict = f"missed in {misses} of {len(values)}" if misses else "met"
    return [title, *map(form.format, figures), verdict]


def target_rows(results: Sequence[Result], on_gpu: bool) -> Iterator[list[str]]:
    for key, (title, goal) in TARGETS.items():
        if chosen := [result for result in results if result.target == key]:
            yield target_row(title, goal, [target_speedup(result) for result in chosen])
            if key == "gpu put":
                speeds = [result.speedup for result in chosen]
                yield [*target_row("The same, over its racing put_", 0, speeds)[:-1], "no target"]
            if key in ("beyond cache", "gpu contiguous"):
                shares = [result.of_limit or 0 for result in chosen]
                yield target_row("The same, of the machine's limit", 0.9, shares, "{:.0%}")
    if not on_gpu:
        yield target_row("Every case", 0.95, [result.speedup for result in results])
        if large := [result.speedup for result in results if result.size >= 64 * 1024]:
            yield target_row("Every case of 64 KiB or more", 1.0, large)


def growth_lines(results: Sequence[Result]) -> Iterator[str]:
    for large in (result for result in results if result.size == GIB):
        for small in results:
            if small.series == large.series and round(small.size / MIB) == 100:
                growth = large.foothill.seconds / large.size / (small.foothill.seconds / small.size)
                yield f"- {large.series}: {growth:.2f}x the time per byte at 1 GiB as at 100 MiB."


def summary(results: Sequence[Result], on_gpu: bool) -> str:
    heading = ["Cases", "Target", "Least", "Geometric mean", "Most", "Verdict"]
    if on_gpu:
        return table([heading, *target_rows(results, on_gpu)])
    mean = statistics.geometric_mean(result.speedup for result in results)
    memory = max(result.extra_memory for result in results) / MIB
    lines = [
        table([heading, *target_rows(results, on_gpu)]),
        f"- Geometric mean of all {len(results)} cases: {mean:.2f}x (target 2.4x).",
        f"- Most memory that a call took beyond its tensors: {memory:.1f} MiB.",
        *growth_lines(results),
    ]
    return "\n".join(lines) + "\n"


def family_table(results: Sequence[Result]) -> str:
    rows = [["Family", "Cases", "Geometric mean", "Its target", "Range", "Under the floor"]]
    for title, (keys, goal, floor) in FAMILIES.items():
        if speeds := [result.speedup for result in results if result.target in keys]:
            mean = statistics.geometric_mean(speeds)
            verdict = f"{goal}x, {'met' if mean >= goal else 'missed'}" if goal else ""
            under = f"{sum(speed < floor for speed in speeds)} under {floor}x" if floor else ""
            rows.append(
                [
                    title,
                    str(len(speeds)),
                    f"{mean:.2f}x",
                    verdict,
                    f"{min(speeds):.2f}x to {max(speeds):.2f}x",
                    under,
                ]
            )
    for key, (title, share) in LIMITS.items():
        if shares := [r.of_limit for r in results if r.target == key and r.of_limit]:
            _, goal_text, least, mean_text, most, verdict = target_row("", share, shares, "{:.0%}")
            count = str(len(shares))
            rows.append([title, count, mean_text, goal_text, f"{least} to {most}", verdict])
    return table(rows)
