import functools
from typing import Any, NoReturn

from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

# Kernels size their grids by these, which are an Atlas A2's. The grids are then ignored.
PROPERTIES = {"num_aicore": 20, "num_vectorcore": 40}


def _unsupported(*arguments: object, **options: object) -> NoReturn:
    raise NotImplementedError("Foothill's Triton back end only serves kernels by name")


@functools.cache
def _install() -> None:
    """Not on import, since Triton imports its back ends before the rest of itself."""
    import triton

    from foothill_triton.kernels import launch

    triton.JITFunction.run = launch
    # vllm-ascend looks these up as it starts. Only the bodies of kernels would call them.
    for name in "insert_slice", "extract_slice", "get_element":
        vars(triton.language).setdefault(name, _unsupported)


class Utilities:
    def get_device_properties(self, device: int) -> dict[str, int]:
        return dict(PROPERTIES)


class Driver(DriverBase):  # type: ignore[misc]
    utils = Utilities()

    @classmethod
    def is_active(cls) -> bool:
        import torch

        if hasattr(torch, "npu"):
            _install()
        return hasattr(torch, "npu")

    def get_current_target(self) -> Any:
        return GPUTarget("npu", "foothill", 0)

    def get_current_device(self) -> int:
        import torch

        return torch.accelerator.current_device_index()

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("npu", self.get_current_device())

    map_python_to_cpp_type = get_benchmarker = _unsupported
