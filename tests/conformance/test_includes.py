"""The includes of src/ keep to the layers of docs/architecture.md, and make no circle."""

import graphlib
import re
from pathlib import Path

import pytest

SOURCES = Path(__file__).parents[2] / "src"

# From the top. A folder may use those in later rows, and not its neighbours in its own.
LAYERS = [
    {"atb", "command", "hccl", "legacy", "profiler"},
    {"ops"},
    {"meta"},
    {"runtime"},
    {"check"},
    {"cpu", "cuda"},
    {"backend"},
    {"plan"},
    {"math", "json", "card"},
    {"base"},
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}


def read_modules(root):
    """Each module, which is the files that differ only in their suffix, and those it includes."""
    modules = {}
    for path in root.glob("*/**/*"):
        if path.suffix not in {".c", ".h", ".cpp", ".cu", ".cuh", ".def"}:
            continue
        names = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)
        files = [folder / name for name in names for folder in (path.parent, root)]
        own, *used = (
            file.resolve().relative_to(root.resolve()).with_suffix("")
            for file in [path, *files]
            if file.is_file()
        )
        modules.setdefault(own, set()).update(set(used) - {own})
    return modules


def upward_includes(modules):
    return sorted(
        f"{user} includes {used}"
        for user, all_used in modules.items()
        for used in all_used
        if used.parts[0] != user.parts[0] and DEPTH[used.parts[0]] <= DEPTH[user.parts[0]]
    )


def circle_in(modules):
    try:
        graphlib.TopologicalSorter(modules).prepare()
    except graphlib.CycleError as error:
        return [str(module) for module in reversed(error.args[1])]
    return []


@pytest.fixture(scope="module")
def modules():
    return read_modules(SOURCES)


def test_every_folder_has_a_layer(modules):
    assert {module.parts[0] for module in modules} == set(DEPTH)


def test_a_folder_uses_only_those_below_it(modules):
    assert upward_includes(modules) == []


@pytest.mark.parametrize("folder", sorted(DEPTH))
def test_no_modules_include_each_other(modules, folder):
    circle = circle_in({k: v for k, v in modules.items() if k.parts[0] == folder})
    assert not circle, " includes ".join(circle)


def test_both_faults_would_be_found(tmp_path):
    files = {"base/a.h": "", "base/a.c": '#include "plan/b.h"', "plan/b.h": "#include <base/a.h>"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert upward_includes(read_modules(tmp_path)) == ["base/a includes plan/b"]
    assert set(circle_in(read_modules(tmp_path))) == {"base/a", "plan/b"}
