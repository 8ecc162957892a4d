"""Lays out the torch-npu wheel for this interpreter's PyTorch, less the vendor's headers.

Their licence does not allow their use here, and nothing needs them, so they are never extracted.
"""

import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile


def main() -> None:
    wanted = "torch-npu==" + version("torch").partition("+")[0]
    print(f"Installing {wanted} from PyPI, without its headers", file=sys.stderr)
    with TemporaryDirectory() as folder:
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        if subprocess.run([sys.executable, "-m", "pip", *download, wanted]).returncode:
            raise SystemExit(f"pip could not download {wanted}")
        with ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            kept = [name for name in wheel.namelist() if not name.startswith("torch_npu/include/")]
            wheel.extractall(sysconfig.get_path("platlib"), kept)


if __name__ == "__main__":
    main()
