"""The verdict of `foothill check`, on a C program."""

import json
import shutil

import pytest

from programs import ROOT, compile_program, foothill

SOURCE = ROOT / "tests/programs/for_a_card.c"
FAMILIES = ["A2", "A3", "910", "310P"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program(SOURCE, tmp_path_factory.mktemp("verdict"), "-g")


@pytest.fixture
def check(program, tmp_path):
    def run(*words, options=(), program=program):
        path = tmp_path / "report.json"
        done = foothill("check", "--suppress=leak", "--report", path, *options, program, *words)
        return done, json.loads(path.read_text())

    return run


def line_of(word):
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    return next(number for number, line in lines if line.endswith(f"// {word}"))


def verdicts(report):
    return " ".join(report["families"][name]["verdict"] for name in FAMILIES)


def places(report, family, kind):
    return [
        (each["call"], each["line"], each["count"]) for each in report["families"][family][kind]
    ]


def test_one_run_speaks_for_every_family(check):
    done, report = check("frac", "frac", "frac")
    assert (done.returncode, verdicts(report)) == (0, "passes passes passes fails")
    assert places(report, "310P", "refusals") == [("aclnnFrac", line_of("frac"), 3)]
    assert f"for_a_card.c:{line_of('frac')}: aclnnFrac, 3 times\n" in done.stderr
    assert "Cure: Write x - x.trunc()." in done.stderr
    assert (report["format_version"], report["chip"], report["calls"]) == (1, "Ascend910B3", 3)


def test_the_chosen_chip_decides_the_status(check):
    done, report = check("frac", "double", options=["--soc", "Ascend310P3"])
    assert (done.returncode, verdicts(report)) == (1, "unknown unknown unknown fails")
    assert len(places(report, "310P", "refusals")) == 1 and "--keep-going" in done.stderr

    done, report = check("frac", "double", options=["--soc", "Ascend310P3", "--keep-going"])
    assert (done.returncode, report["program_status"]) == (1, 0)
    assert places(report, "310P", "refusals") == [
        ("aclnnFrac", line_of("frac"), 1),
        ("aclnnExpm1", line_of("double"), 1),
    ]
    assert places(report, "A2", "refusals") == [("aclnnExpm1", line_of("double"), 1)]

    done, _ = check("double", options=["--keep-going", "--suppress", "refused-call"])
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("word", "overflowing", "differing"),
    [
        ("180:0", [], ["910", "310P"]),  # 2 * 180 * 180 is 64,800
        ("181:0", ["910", "310P"], ["910", "310P"]),
        ("-7e4:1", ["910", "310P"], FAMILIES),
        ("inf:1", [], FAMILIES),
        ("181:2", FAMILIES, FAMILIES),
    ],
)
def test_lowered_precision(check, word, overflowing, differing):
    done, report = check(word)
    place, at_the_launch = ([("aclnnMm", line_of("square") + later, 1)] for later in (0, 1))
    for family in FAMILIES:
        assert places(report, family, "overflows") == at_the_launch * (family in overflowing)
        assert places(report, family, "differences") == place * (family in differing)
    assert done.returncode == ("A2" in overflowing)


def test_a_pass_says_what_it_is_worth(check):
    _, report = check("1", "frac")
    counts = [report["families"][name]["unconfirmed_calls"] for name in FAMILIES]
    assert counts == [0, 0, 1, 1]
    assert places(report, "910", "unconfirmed") == [("aclnnMm", line_of("square"), 1)]


def test_a_gap_is_no_verdict_on_the_program(check):
    done, report = check("gap")
    assert (done.returncode, verdicts(report)) == (0, "unknown unknown unknown unknown")
    assert "gap in Foothill" in report["families"]["A2"]["failed_here"][0]["detail"]


def test_the_peak_of_memory(check):
    _, report = check("memory", "memory", "frac")
    assert report["peak_memory_bytes"] == 3 * 4096 + 2**20
    assert [report["families"][name]["memory_bytes"] >> 30 for name in FAMILIES] == [64, 64, 32, 24]


def test_processes_add_up_and_a_crash_loses_nothing(check, program):
    done, report = check("-c", '"$0" frac; "$0" frac frac crash', program, program="sh")
    assert places(report, "310P", "refusals") == [("aclnnFrac", line_of("frac"), 3)]
    assert done.returncode == 128 + 6 and verdicts(report) == "unknown unknown unknown fails"


def test_a_files_name_stays_text(check, tmp_path):
    folder = tmp_path / 'é "\\\033[2J\udcff'
    folder.mkdir()
    program = compile_program(shutil.copy(SOURCE, folder / "odd.c"), folder, "-g")
    path = tmp_path / "odd.json"
    printed = foothill("check", "--suppress=leak", "--report", path, program, "frac").stderr
    assert "\033" not in printed and 'é "\\?[2J' in printed
    (refusal,) = json.loads(path.read_text())["families"]["310P"]["refusals"]
    assert refusal["file"].endswith('é "\\\033[2J/odd.c')


def test_a_report_that_cannot_be_written(program):
    done = foothill("check", "--report", "/no/such/place", program, "frac")
    assert (
        done.returncode == 2
        and done.stderr == "foothill: /no/such/place: No such file or directory\n"
    )
    done = foothill("check", "--suppress=leak", "--report", "/dev/full", program, "frac")
    assert done.returncode == 2 and "No space left" in done.stderr
