"""A vLLM plugin that stands in for the compiled parts of vllm-ascend. It is on Python's path only
where Foothill is the toolkit."""

import functools
import os
from importlib.util import find_spec
from typing import Any

_GATING = (
    "moe_gating_top_k(Tensor x, int k, int k_group, int group_count, int group_select_mode, "
    "int renorm, int norm_type, bool out_flag, float routed_scaling_factor, float eps, "
    "Tensor? bias_opt=None) -> (Tensor, Tensor, Tensor)"
)
_ROUTING = (
    "npu_moe_init_routing_custom(Tensor x, Tensor expert_idx, *, Tensor? scale=None, "
    "Tensor? offset=None, int active_num=-1, int expert_capacity=-1, int expert_num=-1, "
    "int drop_pad_mode=0, int expert_tokens_num_type=0, bool expert_tokens_num_flag=False, "
    "int quant_mode=0, int[] active_expert_range=[], int row_idx_type=0) "
    "-> (Tensor, Tensor, Tensor, Tensor)"
)


def _choose_defaults() -> None:
    # Those instructions would give a row other bits in a large batch than alone.
    os.environ.setdefault("FOOTHILL_BF16_INSTRUCTIONS", "0")
    # vLLM fills nine tenths of a device with its cache, and here that is the machine's memory.
    if os.environ.get("FOOTHILL_BACKEND", "").strip().lower() in ("", "cpu"):
        import psutil

        devices = os.environ.get("FOOTHILL_CPU_DEVICES", "").strip()
        share = (
            psutil.virtual_memory().available
            // 2
            // max(int(devices) if devices.isdigit() else 1, 1)
        )
        os.environ.setdefault("FOOTHILL_MEMORY", f"{share >> 20}M")


@functools.cache
def _define_operators() -> object:
    """The definitions last as long as the library that this returns."""
    import torch
    import torch_npu

    def gate(x: Any, k: int, *options: Any) -> Any:
        names = "k_group", "group_count", "group_select_mode", "renorm", "norm_type", "out_flag"
        named = zip((*names, "routed_scaling_factor", "eps", "bias"), options, strict=False)
        return torch_npu.npu_moe_gating_top_k(x, k, **dict(named))

    def route(x: Any, experts: Any, **options: Any) -> Any:
        return torch_npu.npu_moe_init_routing_v2(x, experts, **{"quant_mode": 0, **options})

    library: Any = torch.library.Library("_C_ascend", "FRAGMENT")  # type: ignore[no-untyped-call]
    for schema, function in (_GATING, gate), (_ROUTING, route):
        library.impl(library.define(schema), function, "CompositeImplicitAutograd")
    return library


def register() -> None:
    if not find_spec("vllm_ascend"):
        return
    _choose_defaults()
    from vllm_ascend.utils import enable_custom_op

    # Its first call must come before Dynamo's trace, where a failed import is fatal.
    if not enable_custom_op():
        _define_operators()
