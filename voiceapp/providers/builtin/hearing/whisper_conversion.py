"""Whisper as OpenAI publishes it, turned into CTranslate2's 8-bit format once, without torch."""

import json
import shutil
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec
from ctranslate2.specs.common_spec import LayerNormSpec, LinearSpec
from safetensors import safe_open
from tokenizers import Tokenizer

from tools.language import model_files


def converted(repository: str, *, fetch: bool = False) -> Path:
    """The folder of the converted model. Only with `fetch` is it downloaded and made."""
    return model_files.converted(repository, _convert, fetch=fetch)


def _convert(repository: str, folder: Path) -> None:
    config, generation, vocabulary, tensors = (
        model_files.model_file(repository, name, fetch=True)
        for name in ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
    )
    sizes, tokens = json.loads(config.read_bytes()), json.loads(generation.read_bytes())
    spec = WhisperSpec(
        sizes["encoder_layers"],
        sizes["encoder_attention_heads"],
        sizes["decoder_layers"],
        sizes["decoder_attention_heads"],
    )
    _Weights(tensors).fill(spec)
    tokenizer = Tokenizer.from_file(str(vocabulary))
    spec.register_vocabulary([tokenizer.id_to_token(i) for i in range(sizes["vocab_size"])])
    spec.config.suppress_ids = tokens["suppress_tokens"]
    spec.config.suppress_ids_begin = tokens["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(tokens.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    shutil.copyfile(vocabulary, folder / "tokenizer.json")


class _Weights:
    """Puts each published tensor where CTranslate2 expects it."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "numpy")

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(f"model.{name}")

    def fill(self, spec: WhisperSpec) -> None:
        for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self[f"{side}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for index, layer in enumerate(stack.layer):
                name = f"{side}.layers.{index}"
                self._attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
                if side == "decoder":
                    self._attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
                self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
                self._linear(layer.ffn.linear_0, f"{name}.fc1")
                self._linear(layer.ffn.linear_1, f"{name}.fc2")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self["decoder.embed_tokens.weight"]
        spec.decoder.projection.weight = spec.decoder.embeddings.weight

    def _attention(self, spec: MultiHeadAttentionSpec, name: str, groups: list[str]) -> None:
        for linear, group in zip(spec.linear[:-1], groups, strict=True):
            self._linear(linear, *(f"{name}.{letter}_proj" for letter in group))
        self._linear(spec.linear[-1], f"{name}.out_proj")
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _linear(self, spec: LinearSpec, *names: str) -> None:
        """Several names are joined into one layer. Whisper's keys have no bias."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            np.zeros(len(weight), weight.dtype) if name.endswith("k_proj") else self[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, spec: LayerNormSpec, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]
