"""Lays out clients' wheels from PyPI, without their dependencies and without the vendor's files.

The vendor's licence does not allow their use here, and nothing needs them, so they are never
extracted. With no arguments it takes the torch-npu that goes with this interpreter's PyTorch.
"""

import re
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

VENDORS = r"^torch_npu/include/|/_cann_ops_custom/|vllm_ascend_C[^/]*\.so$|libvllm_ascend_kernels"
# vLLM's own compiled parts are for CUDA and another PyTorch.
USELESS = r"^vllm/.*\.so$"


def install(wanted: str) -> None:
    site = Path(sysconfig.get_path("platlib"))
    print(f"Installing {wanted} from PyPI, without the vendor's files", file=sys.stderr)
    with TemporaryDirectory() as folder:
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        if subprocess.run([sys.executable, "-m", "pip", *download, wanted]).returncode:
            raise SystemExit(f"pip could not download {wanted}")
        with ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            left_out = re.compile(f"{VENDORS}|{USELESS}")
            kept = [name for name in wheel.namelist() if not left_out.search(name)]
            wheel.extractall(site, kept)
    # As pip would, so that the first import does not print the compiler's warnings.
    packages = {site / Path(name).parts[0] for name in kept}
    subprocess.run([sys.executable, "-W", "ignore", "-m", "compileall", "-qq", "-j0", *packages])


if __name__ == "__main__":
    for each in sys.argv[1:] or ["torch-npu==" + version("torch").partition("+")[0]]:
        install(each)
