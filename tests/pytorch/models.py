"""Tiny random models on npu beside the CPU. Prints what test_models.py compares, as JSON."""

import copy
import hashlib
import json
import sys

import torch
import transformers as hf

TEXT = {"vocab_size": 211, "max_position_embeddings": 64, "pad_token_id": 0}
WORDS = {**TEXT, "bos_token_id": 1, "eos_token_id": None}


def make(name, dropout):
    torch.manual_seed(0)
    if name == "gpt2":
        drops = dict.fromkeys(["attn_pdrop", "embd_pdrop", "resid_pdrop"], dropout)
        return hf.GPT2LMHeadModel(hf.GPT2Config(n_embd=32, n_layer=2, n_head=2, **drops, **WORDS))
    if name == "llama":
        sizes = {"hidden_size": 32, "intermediate_size": 80, "num_hidden_layers": 2}
        heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "attention_dropout": dropout}
        return hf.LlamaForCausalLM(hf.LlamaConfig(**sizes, **heads, **WORDS))
    if name == "distilbert":
        drops = dict.fromkeys(["dropout", "attention_dropout", "seq_classif_dropout"], dropout)
        config = hf.DistilBertConfig(dim=32, hidden_dim=64, n_layers=2, n_heads=2, **drops, **TEXT)
        return hf.DistilBertForSequenceClassification(config)
    config = hf.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], layer_type="basic"
    )
    return hf.ResNetForImageClassification(config)


def batch_of(name, device):
    generator = torch.Generator().manual_seed(1)
    batch = {"labels": torch.tensor([0, 1, 1, 0])}
    if name == "resnet":
        batch["pixel_values"] = torch.randn(4, 3, 32, 32, generator=generator)
    else:
        batch["input_ids"] = torch.randint(2, 211, (4, 12), generator=generator)
        batch["attention_mask"] = (torch.arange(12) >= torch.tensor([[0], [0], [0], [3]])).long()
    if name in ("gpt2", "llama"):
        batch["labels"] = batch["input_ids"].masked_fill(torch.arange(12) < 4, -100)
    return {key: value.to(device) for key, value in batch.items()}


def train(model, optimiser, batch, steps):
    losses = []
    for _ in range(steps):
        loss = model.train()(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
    return losses


def run(name, device):
    model, batch = make(name, 0.0).to(device).eval(), batch_of(name, device)
    with torch.no_grad():
        found = {"logits": model(**batch).logits[:3].flatten()[:500].tolist()}
    if model.can_generate():
        prompt = {key: batch[key] for key in ("input_ids", "attention_mask")}
        found["tokens"] = model.generate(**prompt, max_new_tokens=8).tolist()
        sampled = model.generate(**prompt, max_new_tokens=8, do_sample=True, top_k=5, top_p=0.9)
        found["sampled"] = sampled.tolist()
    found["losses"] = train(model, torch.optim.AdamW(model.parameters(), 2e-3), batch, 8)
    return found


def mixed(name, dtype):
    """The dtype of the logits, and the losses, under autocast with a scaler."""
    model, batch = make(name, 0.0).npu().train(), batch_of(name, "npu")
    optimiser = torch.optim.AdamW(model.parameters(), 2e-3)
    scaler, losses = torch.amp.GradScaler("npu", init_scale=256), []
    for _ in range(4):
        with torch.autocast("npu", getattr(torch, dtype)):
            output = model(**batch)
        scaler.scale(output.loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        losses.append(output.loss.item())
    return str(output.logits.dtype), losses


def digest(model):
    weights = (each.cpu().numpy().tobytes() for each in model.state_dict().values())
    return hashlib.sha256(b"".join(weights)).hexdigest()


def digests(name):
    """Of the weights after training with dropout, and after resuming it from halfway."""
    model, batch = make(name, 0.1).npu(), batch_of(name, "npu")
    optimiser = torch.optim.AdamW(model.parameters(), 2e-3)
    train(model, optimiser, batch, 2)
    saved = copy.deepcopy([model.state_dict(), optimiser.state_dict(), torch.npu.get_rng_state()])
    train(model, optimiser, batch, 2)
    resumed = make(name, 0.1).npu()
    optimiser = torch.optim.AdamW(resumed.parameters(), 2e-3)
    resumed.load_state_dict(saved[0])
    optimiser.load_state_dict(saved[1])
    torch.npu.set_rng_state(saved[2])
    train(resumed, optimiser, batch, 2)
    return [digest(model), digest(resumed)]


print(
    json.dumps(
        {
            name: {"cpu": run(name, "cpu"), "npu": run(name, "npu"), "digests": digests(name)}
            | {dtype: mixed(name, dtype) for dtype in ("float16", "bfloat16")}
            for name in sys.argv[1:]
        }
    )
)
