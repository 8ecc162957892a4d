"""The counts of verdicts that stand in git, and how a run has drifted from them.

A table maps (OpInfo, direction) to a count for each kind of verdict. A pair with no cases has no
row.
"""

from pathlib import Path

from verdicts import KINDS

FULL = Path(__file__).with_name("baseline.tsv")
SLICE = Path(__file__).with_name("baseline_of_slice.tsv")
NO_CASES = (0,) * len(KINDS)


def read(path):
    rows = (line.split("\t") for line in path.read_text().splitlines()[1:])
    return {(name, direction): tuple(map(int, counts)) for name, direction, *counts in rows}


def write(path, table):
    rows = [(*key, *counts) for key, counts in sorted(table.items()) if counts != NO_CASES]
    rows.insert(0, ("OpInfo", "direction", *KINDS))
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def drifts(recorded, found):
    """A sentence for each row that differs, for better or for worse."""
    for key in sorted(recorded | found):
        counts = zip(KINDS, recorded.get(key, NO_CASES), found.get(key, NO_CASES), strict=True)
        if changes := [f"{kind} {old} -> {new}" for kind, old, new in counts if old != new]:
            yield f"{' '.join(key)} has drifted from the baseline: {', '.join(changes)}"
