"""The kernels of vLLM and vllm-ascend 0.23, as calls of operators. So a graph can capture them."""

from collections.abc import Callable
from types import SimpleNamespace

import torch
import torch_npu
from torch import Tensor

# Each takes the kernel's arguments, under the kernel's own names.
Arguments = SimpleNamespace


def _refuse(what: str) -> NotImplementedError:
    return NotImplementedError(
        f"Foothill does not have the Triton kernel {what}. This is a gap in Foothill. "
        "TRITON_INTERPRET=1 runs kernels slowly, outside graphs."
    )


def _matrix(start: Tensor, rows: int, columns: int, stride: int, step: int = 1) -> Tensor:
    return start.as_strided((rows, columns), (stride, step))


def _map_slots(own: Arguments) -> None:
    if own.TOTAL_CP_WORLD_SIZE != 1:
        raise _refuse("_compute_slot_mapping_kernel for context parallelism")
    count, requests = own.num_tokens, own.grid[0] - 1
    positions = own.positions_ptr[:count]
    tokens = torch.arange(count, device=positions.device)
    owners = (tokens[:, None] >= own.query_start_loc_ptr[1:requests]).sum(1)
    entries = torch.add(positions // own.block_size, owners, alpha=own.block_table_stride)
    blocks = own.block_table_ptr.view(-1).index_select(0, entries)
    own.slot_mapping_ptr[:count] = torch.add(
        positions % own.block_size, blocks, alpha=own.block_size
    )
    own.slot_mapping_ptr[count : own.max_num_tokens] = own.PAD_ID


def _turned(own: Arguments, query: Tensor, key: Tensor) -> tuple[Tensor, Tensor]:
    count, half = own.num_tokens, own.rope_dim // 2
    if own.USE_COS_SIN:
        positions, cache = own.pos_ptr[:count], own.cos_sin_ptr[:, : 2 * half]
    else:
        positions = torch.arange(count, device=query.device)
        cache = torch.cat([own.cos_ptr[:, :half], own.sin_ptr[:, :half]], 1)
    mode = "half" if own.IS_NEOX_STYLE else "interleave"
    query, key = torch_npu.npu_mrope(positions, query, key, cache, own.hd, rotary_mode=mode)
    return query, key


def _rope(own: Arguments) -> None:
    query = _matrix(own.q_ptr, own.num_tokens, own.n_qh * own.hd, own.q_row_stride)
    key = _matrix(own.k_ptr, own.num_tokens, own.n_kh * own.hd, own.k_row_stride)
    for out, result in zip((query, key), _turned(own, query, key), strict=True):
        out.copy_(result)


def _rope_of_one(own: Arguments) -> None:
    heads = _matrix(own.qk_ptr, own.num_tokens, own.n_h * own.hd, own.qk_row_stride)
    # The operator needs a key, and one head is the least.
    heads.copy_(_turned(own, heads, heads[:, : own.hd])[0])


def _split_normalise_and_turn(own: Arguments) -> None:
    def normalised(heads: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        result: Tensor = torch_npu.npu_rms_norm(
            heads.view(len(heads), -1, own.HEAD_DIM), weight, own.eps
        )[0]
        return (result + bias if own.BIAS else result).flatten(1)

    query, key, value = torch.split(
        own.input_gm_ptr, [own.q_hidden_size, *[own.kv_hidden_size] * 2], 1
    )
    turned = torch_npu.npu_mrope(
        own.positions_gm_ptr[: len(query)],
        normalised(query, own.q_weight_ptr, own.q_bias_ptr),
        normalised(key, own.k_weight_ptr, own.k_bias_ptr),
        own.cos_sin_cache_gm_ptr,
        own.HEAD_DIM,
    )
    for out, result in zip(
        (own.q_gm_ptr, own.k_gm_ptr, own.v_gm_ptr), (*turned, value), strict=True
    ):
        out.copy_(result)


def _count_tokens(own: Arguments) -> None:
    tokens = own.tokens_ptr - own.tp_rank * own.vocab_size
    is_known = (tokens >= 0) & (tokens < own.vocab_size)
    counts = own.bin_counts_ptr
    counts.scatter_add_(1, (tokens * is_known).long(), is_known.to(counts.dtype))


def _penalise(own: Arguments) -> None:
    logits, is_output = own.logits_ptr.float(), own.output_mask_ptr
    factors = torch.where(own.prompt_mask_ptr | is_output, own.repetition_penalties_ptr[:, None], 1)
    logits = logits * torch.where(logits > 0, factors.reciprocal(), factors)
    logits -= own.frequency_penalties_ptr[:, None] * own.output_bin_counts_ptr
    logits -= own.presence_penalties_ptr[:, None] * is_output
    own.logits_ptr.copy_(logits)


def _scale_and_add(own: Arguments) -> None:
    torch.add(own.y_ptr, own.x_ptr, alpha=own.scale, out=own.output_ptr)


KERNELS: dict[str, Callable[[Arguments], None]] = {
    "_compute_slot_mapping_kernel": _map_slots,
    "_triton_rope": _rope,
    "_triton_rope_siso": _rope_of_one,
    "split_qkv_rmsnorm_rope_kernel": _split_normalise_and_turn,
    "token_bin_counts_and_mask_kernel": _count_tokens,
    "apply_all_penalties_kernel": _penalise,
    "muls_add_kernel": _scale_and_add,
}


def launch(kernel: SimpleNamespace, *values: object, warmup: bool, **named: object) -> None:
    """Stands for JITFunction.run."""
    module, name = kernel.fn.__module__, kernel.fn.__name__
    if name not in KERNELS or not module.startswith("vllm"):
        raise _refuse(f"{module}.{name}")
    if not warmup:
        KERNELS[name](Arguments(**dict(zip(kernel.arg_names, values, strict=False)), **named))
