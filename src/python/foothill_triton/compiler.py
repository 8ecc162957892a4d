from typing import Any, NoReturn

from triton.backends.compiler import BaseBackend


def _refuse(*arguments: object, **options: object) -> NoReturn:
    raise NotImplementedError("Foothill compiles no Triton kernels; it serves some by name")


class Compiler(BaseBackend):  # type: ignore[misc]
    @staticmethod
    def supports_target(target: Any) -> bool:
        return bool(target.backend == "npu")

    hash = parse_options = add_stages = load_dialects = get_module_map = _refuse
