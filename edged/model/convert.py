"""Safetensors into GGUF, for the Llama and BERT layouts, with no PyTorch."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy to read bfloat16)
import numpy as np
from gguf import GGMLQuantizationType as Quant
from numpy.typing import NDArray
from safetensors import safe_open

from edged.core.errors import ModelError

Config: TypeAlias = dict[str, Any]
Tensor: TypeAlias = NDArray[np.float32]

_FILE_TYPES = {
    "f16": (Quant.F16, gguf.LlamaFileType.MOSTLY_F16),
    "q8_0": (Quant.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0),
    "q4_0": (Quant.Q4_0, gguf.LlamaFileType.MOSTLY_Q4_0),
}
_UNUSED = re.compile(r"pooler\.|position_ids")
_ROWS_AT_ONCE = 4096


def convert(folder: Path, target: Path, quantisation: str) -> None:
    """Write the model in `folder`, as the hub lays one out, to `target`."""
    config, tokenizer, settings = (
        json.loads((folder / name).read_text("utf-8"))
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json")
    )
    layout = config["model_type"]
    if layout not in ("llama", "bert"):
        raise ModelError(
            f"edged converts only the Llama and BERT layouts, not '{layout}'; pull a GGUF"
        )
    kind, file_type = _FILE_TYPES[quantisation]
    writer = gguf.GGUFWriter(target, layout)
    writer.add_file_type(file_type)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    (_describe_llama if layout == "llama" else _describe_bert)(writer, config, tokenizer, settings)
    for name, tensor in _tensors(folder, config):
        if tensor.ndim == 1 or name.startswith(("position_embd", "token_types")):
            writer.add_tensor(name, tensor)
            continue
        # The embeddings are also the output layer, where four bits would blur every score.
        own = Quant.Q8_0 if kind == Quant.Q4_0 and name.startswith("token_embd") else kind
        blocks = range(0, len(tensor), _ROWS_AT_ONCE)
        rows = [gguf.quants.quantize(tensor[row : row + _ROWS_AT_ONCE], own) for row in blocks]
        writer.add_tensor(name, np.concatenate(rows), raw_dtype=own)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(folder: Path, config: Config) -> Iterator[tuple[str, Tensor]]:
    llama = config["model_type"] == "llama"
    names = gguf.get_tensor_name_map(
        gguf.MODEL_ARCH.LLAMA if llama else gguf.MODEL_ARCH.BERT, config["num_hidden_layers"]
    )
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        for source in weights.offset_keys():
            if _UNUSED.search(source):
                continue
            name = names.get_name(source, try_suffixes=(".weight", ".bias"))
            if name is None:
                raise ModelError(f"GGUF has no place for the tensor '{source}'")
            tensor = weights.get_tensor(source).astype(np.float32)
            if llama and (projection := re.search(r"attn_([qk])\.", name)):
                heads = config[
                    "num_attention_heads" if projection[1] == "q" else "num_key_value_heads"
                ]
                tensor = _interleave(tensor, heads)
            yield name, tensor


def _interleave(tensor: Tensor, heads: int) -> Tensor:
    """The hub keeps each head's rotary pairs in two halves, and GGUF keeps them side by side."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _vocabulary(tokenizer: Config) -> tuple[list[str], list[int]]:
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    return tokens, [
        gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens
    ]


def _describe_llama(
    writer: gguf.GGUFWriter, config: Config, tokenizer: Config, settings: Config
) -> None:
    splitters = [
        step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])
    ]
    if splitters != ["Digits", "ByteLevel"]:
        raise ModelError("edged converts Llama models only with SmolLM's tokenizer; pull a GGUF")
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    tokens, types = _vocabulary(tokenizer)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_merges(
        [one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if template := settings.get("chat_template"):
        writer.add_chat_template(template)


def _describe_bert(
    writer: gguf.GGUFWriter, config: Config, tokenizer: Config, _settings: Config
) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    tokens, types = _vocabulary(tokenizer)
    ids = tokenizer["model"]["vocab"]
    writer.add_tokenizer_model("bert")
    writer.add_token_list([_word_piece(token) for token in tokens])
    writer.add_token_types(types)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])
    writer.add_pad_token_id(ids["[PAD]"])


def _word_piece(token: str) -> str:
    """WordPiece marks a word's later pieces, and llama.cpp marks its first."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else "\u2581" + token
