"""Download SmolLM2-135M-Instruct and write it as an 8-bit GGUF file for llama-server.

Usage: smol_gguf.py OUT.gguf
"""

# /// script
# dependencies = ["gguf", "huggingface-hub", "ml-dtypes", "safetensors"]
# ///

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0


def download(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    for add, key in [
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
        (writer.add_bos_token_id, "bos_token_id"),
        (writer.add_eos_token_id, "eos_token_id"),
    ]:
        add(config[key])


def add_tokenizer(writer: gguf.GGUFWriter) -> None:
    tokenizer = json.loads(download("tokenizer.json"))
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([" ".join(each) if isinstance(each, list) else each for each in merges])
    writer.add_add_bos_token(False)  # The chat template opens each turn itself.
    writer.add_chat_template(json.loads(download("tokenizer_config.json"))["chat_template"])


def pair_rotary_rows(matrix: np.ndarray, head_size: int) -> np.ndarray:
    """Transformers rotates row i of a head with row i + half; llama.cpp, with its neighbour."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    heads = np.arange(0, len(matrix), head_size)
    return matrix[np.add.outer(heads, within_head).ravel()]


def add_weights(writer: gguf.GGUFWriter, config: dict) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, tensor in sorted(deserialize(download("model.safetensors"))):
        weights = np.frombuffer(tensor["data"], ml_dtypes.bfloat16).reshape(tensor["shape"])
        weights = weights.astype(np.float32)
        name = names[source.removesuffix(".weight")]
        if name.endswith(("attn_q", "attn_k")):
            weights = pair_rotary_rows(weights, head_size)
        if weights.ndim == 1:
            writer.add_tensor(f"{name}.weight", weights)
        else:
            packed = gguf.quantize(weights, EIGHT_BIT)
            writer.add_tensor(f"{name}.weight", packed, raw_dtype=EIGHT_BIT)


def convert(target: Path) -> None:
    draft = target.with_suffix(".unfinished")
    target.parent.mkdir(parents=True, exist_ok=True)
    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(draft, "llama")
    add_shape(writer, config)
    add_tokenizer(writer)
    add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(target)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]))
