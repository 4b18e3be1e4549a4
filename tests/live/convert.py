"""Downloads SmolLM2 and writes it as GGUF, since conda-forge's llama.cpp has no converter. Argument: FILE."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"

Weights = NDArray[np.float32]


def fetch(name: str) -> bytes:
    return Path(hf_hub_download(REPOSITORY, name)).read_bytes()


def tensors(safetensors: bytes) -> Iterator[tuple[str, Weights]]:
    """numpy has no bfloat16, which is the upper half of a float32."""
    start = 8 + int.from_bytes(safetensors[:8], "little")
    header = json.loads(safetensors[8:start])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, and only BF16 is converted")
        first, end = (start + offset for offset in entry["data_offsets"])
        halves = np.frombuffer(safetensors[first:end], "<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleaved(weights: Weights, heads: int) -> Weights:
    """The checkpoint pairs each rotary dimension with one half a head away; llama.cpp pairs neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_name(REPOSITORY.split("/")[1])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    tokenizer = json.loads(fetch("tokenizer.json"))
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(fetch("tokenizer_config.json"))["chat_template"])


def add_weights(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in tensors(fetch("model.safetensors")):
        if heads := rotated.get(name.split(".")[-2]):
            weights = interleaved(weights, heads)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        own_name = f"{names[name.removesuffix('.weight')]}.weight"
        writer.add_tensor(own_name, gguf.quantize(weights, kind), raw_dtype=kind)


def convert(target: Path) -> None:
    config, staging = json.loads(fetch("config.json")), target.with_suffix(".new")
    writer = gguf.GGUFWriter(staging, "llama")
    for add in (add_shape, add_tokenizer, add_weights):
        add(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    # Renamed last, so that an interrupted conversion is never taken for the model.
    staging.rename(target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
