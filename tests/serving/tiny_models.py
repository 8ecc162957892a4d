"""Models of two layers with random weights, as `transformers` runs them and as vLLM loads them."""

import json

import torch
import transformers
from safetensors.torch import load_file, save_file

from vllm_server import MODEL

SHARED = {
    "vocab_size": 49152,
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 2048,
    "initializer_range": 0.05,
}
GROUPED = {"num_key_value_heads": 2, "head_dim": 128}
EXPERTS = {"moe_intermediate_size": 128, "num_experts_per_tok": 2, "norm_topk_prob": True}
CONFIGS = {
    "qwen3": transformers.Qwen3Config(**SHARED, **GROUPED),
    "w8a8": transformers.Qwen3Config(**SHARED, **GROUPED),
    "moe": transformers.Qwen3MoeConfig(**SHARED, **GROUPED, **EXPERTS, num_experts=8),
    "deepseek": transformers.DeepseekV3Config(
        **SHARED,
        **EXPERTS,
        num_key_value_heads=4,
        n_routed_experts=8,
        n_group=2,
        topk_group=1,
        first_k_dense_replace=1,
        q_lora_rank=128,
        topk_method="noaux_tc",
        scoring_func="sigmoid",
    ),
}


def quantised(x):
    """Whole numbers, and a scale for each row."""
    scale = x.float().abs().amax(-1, True) / 127
    return (x / scale).round(), scale


def quantise(model, folder):
    """To ModelSlim's W8A8_DYNAMIC. The model then rounds its weights and activations likewise."""
    tensors = load_file(folder / "model.safetensors")
    kinds = dict.fromkeys(tensors, "FLOAT")
    for name, layer in model.named_modules():
        if name.endswith("_proj"):
            weight, scale = quantised(layer.weight.data)
            scale = scale.bfloat16()
            own = {"weight": weight.char(), "weight_scale": scale, "weight_offset": scale * 0}
            tensors |= {f"{name}.{key}": value for key, value in own.items()}
            kinds |= {f"{name}.{key}": "W8A8_DYNAMIC" for key in own}
            layer.weight.data = weight * scale
            layer.register_forward_pre_hook(lambda _, x: torch.mul(*quantised(*x)).to(x[0].dtype))
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    (folder / "quant_model_description.json").write_text(json.dumps(kinds))


def make(name, folder):
    """Saves it in bfloat16, and returns it in float32."""
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(CONFIGS[name], dtype=torch.bfloat16)
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
    model.float().eval()
    if name == "w8a8":
        quantise(model, folder)
    return model
