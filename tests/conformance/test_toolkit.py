"""The toolkit as programs meet it: headers, libraries, settings, exit and fork."""

import ctypes
import re
import sys

import pytest

import acl
from acl import TOOLKIT
from programs import ROOT, output_of, run_program

INCLUDE = (TOOLKIT / "include").resolve()
LIBRARIES = {"ascendcl": "acl", "nnopbase": "aclnn", "opapi": "aclnnop", "hccl": "hccl"}
COMPANIONS = {"hccl": ["libhcomm.so"], "ascendcl": ["libacl_op_compiler.so"]}
LINK_ONLY = set(
    re.findall(r"(?:\nLACKS\(\w+,|uint64_t) (\w+)", (ROOT / "src/legacy/link_only.c").read_text())
)


def template_of(header):
    """A generated header's distinct lines, without their names and parameter lists."""
    text = re.sub(r"\(.*?\)|(?i:aclnn)\w+(?=\(|\.h|$)", "", header.read_text(), flags=re.M | re.S)
    return frozenset(text.splitlines())


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_the_headers_compile(language, standard, tmp_path):
    """All of them together, then alone: each hand-written one, and one of each generated kind."""
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    generated = sorted(INCLUDE.glob("aclnnop/**/*.h"))
    assert INCLUDE / "aclnnop/level2/aclnn_put.h" in generated
    hand_written = sorted(set(INCLUDE.glob("**/*.h")) - set(generated))
    samples = {template_of(header): header for header in generated}.values()
    # Generated headers come first and declare no types, so none can lean on another's includes.
    together = tmp_path / "together.h"
    together.write_text("".join(f'#include "{header}"\n' for header in generated + hand_written))
    assert output_of("cc", *flags, "-x", language, together, *hand_written, *samples) == ""


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_exports_its_headers_and_nothing_else_in_public(library):
    path = TOOLKIT / f"lib64/lib{library}.so"
    assert f"soname: [lib{library}.so]" in output_of("readelf", "-d", path)
    text = "".join(
        path.read_text() for path in (TOOLKIT / "include" / LIBRARIES[library]).glob("*.h")
    )
    declared = set(
        re.findall(r"^(?:ACL_FUNC_VISIBILITY|FOOTHILL_API) [^(]*?(\w+)\(", text, re.MULTILINE)
    )
    companions = [path.with_name(name) for name in COMPANIONS.get(library, [])]
    exported = {
        line.split()[-1]
        for line in output_of("nm", "-D", "--defined-only", path, *companions).splitlines()
        if " " in line
    }
    assert {name for name in exported if "FOOTHILL_PRIVATE" not in name} - LINK_ONLY == declared


def test_the_link_only_functions_refuse():
    acl.lib.aclGetRecentErrMsg()
    library = ctypes.CDLL(str(TOOLKIT / "lib64/libacl_op_compiler.so"))
    assert len(LINK_ONLY) == 20
    for name in LINK_ONLY:
        getattr(library, name)()
        assert acl.lib.aclGetRecentErrMsg().decode().startswith(name + ": Foothill has no")


def test_libraries_opened_apart_share_one_runtime():
    script = f"""
import ctypes
names = "opapi", "nnopbase", "ascendcl"
opapi, meta, runtime = (ctypes.CDLL("{TOOLKIT}/lib64/lib%s.so" % name) for name in names)
runtime.aclGetRecentErrMsg.restype = ctypes.c_char_p
print(meta.aclnnInit(None), runtime.aclrtSetDevice(0), opapi.aclnnFrac(None, 0, None, None))
print(runtime.aclGetRecentErrMsg().decode())
"""
    assert output_of(sys.executable, "-c", script).startswith(
        "0 0 161001\naclnnFrac: executor is NULL"
    )


def test_the_example_counts_every_visit():
    lines = run_program(ROOT / "examples/busiest_hour.c").splitlines()
    assert sum(int(line.split()[1]) for line in lines[:24]) == 1_000_000
    assert lines[24].endswith("starts at 20:00.")


def test_a_cpp_client_with_an_awkward_name(tmp_path):
    source = tmp_path / "my $program; v2.cpp"
    source.write_text((ROOT / "tests/programs/client.cpp").read_text())
    assert run_program(source) == "shape 2 3\n1.5 0 1.5 0 1.5 0\n"


@pytest.mark.parametrize("scenario", ["exit-busy", "exit-held", "fork-before", "fork-after"])
def test_process_life(scenario):
    assert run_program(ROOT / "tests/programs/process_life.c", scenario) == "done\n"


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("FOOTHILL_SOC", "Ascend9000", ["Ascend910B3", "Ascend310P7"]),
        ("FOOTHILL_SOC", "%s%n", ["Ascend910B3"]),
        ("FOOTHILL_BACKEND", "npu", ["cpu, cuda"]),
        ("FOOTHILL_ISA", "sse9", ["portable"]),
        ("FOOTHILL_THREADS", "0", ["1 to 1024"]),
        ("FOOTHILL_THREADS", "2 cores", ["1 to 1024"]),
        ("FOOTHILL_THREADS", "9" * 30, ["1 to 1024"]),
        ("FOOTHILL_MEMORY", "8 gallons", ["chip, or a size"]),
        ("FOOTHILL_MEMORY", "0G", ["chip, or a size"]),
        ("FOOTHILL_MEMORY", "9" * 30, ["chip, or a size"]),
        ("FOOTHILL_CPU_DEVICES", "65", ["1 to 64"]),
        ("ASCEND_LAUNCH_BLOCKING", "maybe", ["0, 1"]),
    ],
)
def test_a_bad_setting_fails_with_the_choices(variable, value, words):
    with (
        pytest.raises(acl.AclError) as error,
        acl.started({"FOOTHILL_BACKEND": "cpu", variable: value}),
    ):
        pass
    assert error.value.code == 100000
    for word in ["aclInit", variable, value, *words]:
        assert word in error.value.message


def test_settings_as_people_type_them():
    settings = {"FOOTHILL_SOC": "", "FOOTHILL_ISA": " Portable\t", "FOOTHILL_THREADS": " 2 "}
    with acl.started({**settings, "ASCEND_LAUNCH_BLOCKING": "TRUE", "FOOTHILL_CPU_DEVICES": "  "}):
        assert acl.lib.aclrtGetSocName() == b"Ascend910B3"
