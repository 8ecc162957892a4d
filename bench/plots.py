"""Plots of the rates and speed-ups of fill, frac and put."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from bench.measure import Result

SWEEPS = ["fill float32 contiguous", "frac float32 contiguous", "frac float32 transposed"]
COLOURS = {"fill": "tab:green", "frac": "tab:blue", "put": "tab:orange"}


def draw_sweep(axes: Axes, results: Sequence[Result]) -> None:
    lines = {
        "Foothill": [(r.size, r.foothill) for r in results],
        "fastest peer": [(r.size, r.peers[0]) for r in results],
        "bare fill or copy": [(r.size, r.limits[0]) for r in results if r.limits],
    }
    for (label, points), style in zip(lines.items(), ["o-", "s-", ":"], strict=True):
        rates = [size / timing.seconds / 1e9 for size, timing in points]
        axes.plot([size for size, _ in points], rates, style, label=label, markersize=4)
    axes.set(xscale="log", xlabel="bytes written", ylabel="GB/s written", ylim=(0, None))
    axes.legend(frameon=False)


def draw_speedups(axes: Axes, results: Sequence[Result]) -> None:
    for operator, colour in COLOURS.items():
        chosen = [result for result in results if result.name.startswith(operator)]
        times, speedups = [r.foothill.seconds for r in chosen], [r.speedup for r in chosen]
        axes.scatter(times, speedups, s=14, color=colour, label=operator)
    axes.axhline(1, color="grey", linewidth=1)
    axes.set(xscale="log", yscale="log", title="every case", xlabel="seconds for a call")
    axes.set(ylabel="speed over the fastest peer")
    axes.set_yticks([1, 2, 5, 10, 20], ["1x", "2x", "5x", "10x", "20x"])
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(frameon=False)


def draw(results: Sequence[Result], title: str, path: Path) -> None:
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(title)
    for place, series in enumerate(SWEEPS, start=1):
        axes = figure.add_subplot(2, 2, place, title=series)
        draw_sweep(axes, [result for result in results if result.series == series])
    draw_speedups(figure.add_subplot(2, 2, 4), results)
    figure.savefig(path, dpi=90)
