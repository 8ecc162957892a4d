"""A client outside the checkout, built in each way that the toolkit can be had."""

import shutil

import pytest

from acl import TOOLKIT
from programs import ROOT, output_of

BUILD = TOOLKIT.parent
PRINTED = "shape 2 3\n1.5 0 1.5 0 1.5 0\n"


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    shutil.copytree(ROOT / "tests/package/client", tmp_path / "client")
    shutil.copy(ROOT / "tests/programs/client.cpp", tmp_path / "client")
    return tmp_path / "client"


@pytest.fixture(params=["install", "tarball", "deb"])
def toolkit(request, tmp_path):
    """Unpacked, and then moved to a path with spaces."""
    root = tmp_path / "first"
    if request.param == "install":
        output_of("cmake", "--install", BUILD, "--prefix", root)
    elif request.param == "tarball":
        root.mkdir()
        output_of("tar", "-xf", *BUILD.glob("packages/*.tar.gz"), "-C", root)
        (root,) = root.iterdir()
    else:
        output_of("dpkg-deb", "--extract", *BUILD.glob("packages/*.deb"), root)
        assert [path.name for path in root.iterdir()] == ["opt"]
        root /= "opt/foothill"
    return root.rename(tmp_path / "my tool kit")


def in_shell(toolkit, directory, script):
    return output_of("bash", "-euc", f'source "$0/set_env.sh"; {script}', toolkit, cwd=directory)


def build_with_cmake(client, *options):
    output_of("cmake", "-S", client, "-B", client / "build", *options)
    output_of("cmake", "--build", client / "build", "-j2")
    assert output_of(client / "build/client") == PRINTED
    output_of("ctest", "--test-dir", client / "build", "--no-tests=error")


def test_the_vendors_variables_and_library_names(toolkit, client):
    script = """
    c++ client.cpp -include aclnnop/level2/aclnn_frac.h -I"$ASCEND_TOOLKIT_HOME/include" \\
        -L"$ASCEND_HOME_PATH/lib64" -Wl,--no-as-needed \\
        -lascendcl -lruntime -lnnopbase -lopapi -lacl_op_compiler
    test -f "$DDK_PATH/runtime/include/acl/acl.h" -a -d "$ASCEND_OPP_PATH"
    foothill check ./a.out
    """
    assert in_shell(toolkit, client, script) == PRINTED
    needs = output_of("readelf", "-dV", client / "a.out")
    for name in ("ascendcl", "runtime", "nnopbase", "opapi", "acl_op_compiler"):
        assert f"[lib{name}.so]" in needs
    assert "foothill" not in needs.lower()
    assert f"toolkit: {toolkit}\n" in output_of(toolkit / "bin/foothill", "info")
    assert output_of(toolkit / "bin/foothill", "check", client / "a.out") == PRINTED


def test_pkg_config(toolkit, client):
    script = 'eval "c++ client.cpp $(pkg-config --cflags --libs foothill)"; ./a.out'
    assert in_shell(toolkit, client, script) == PRINTED


def test_find_package(toolkit, client):
    build_with_cmake(client, f"-DCMAKE_PREFIX_PATH={toolkit}")


def test_fetch_content(client, tmp_path, monkeypatch):
    """From a repository of the working tree, so that what is not committed yet counts too."""
    git = ["git", f"--git-dir={tmp_path}/foothill.git", f"--work-tree={ROOT}"]
    output_of("git", "init", "--bare", "--initial-branch=main", tmp_path / "foothill.git")
    output_of(*git, "add", "--all", cwd=ROOT)
    output_of(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All", cwd=ROOT)
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    url = f"file://{tmp_path}/foothill.git"
    build_with_cmake(client, f"-DFOOTHILL_URL={url}", "-DFOOTHILL_CUDA=OFF")
