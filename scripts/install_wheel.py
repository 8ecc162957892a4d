"""Lays out the torch-npu wheel for this interpreter's PyTorch, less the vendor's headers.

Their licence does not allow their use here, and nothing needs them, so they are never extracted.
An argument chooses another version of the wheel.
"""

import compileall
import subprocess
import sys
import sysconfig
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile


def main() -> None:
    site = Path(sysconfig.get_path("platlib"))
    wanted = "torch-npu==" + (sys.argv[1:] or version("torch").split("+"))[0]
    print(f"Installing {wanted} from PyPI, without its headers", file=sys.stderr)
    with TemporaryDirectory() as folder:
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        if subprocess.run([sys.executable, "-m", "pip", *download, wanted]).returncode:
            raise SystemExit(f"pip could not download {wanted}")
        with ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            kept = [name for name in wheel.namelist() if not name.startswith("torch_npu/include/")]
            wheel.extractall(site, kept)
    # As pip would, so that the first import does not print the compiler's warnings.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compileall.compile_dir(site / "torch_npu", quiet=2)


if __name__ == "__main__":
    main()
