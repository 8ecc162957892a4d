"""Tables in Markdown, which read well on a terminal too."""

from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def verdict(ratio: float, target: float, is_met: bool) -> str:
    return f"{ratio:.2f}x (target {target}x, {'met' if is_met else 'missed'})"
