"""The one text embedder: texts that mean the same get vectors that point the same way.

A language's pack names its model. The multilingual one is twenty times the download of the other,
and so is fetched only for an agent that needs it. The runtimes are imported on first use, so a
process that only relays to a hosted provider never loads them.
"""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tools.language import packs
from tools.language.model_files import ModelMissing, converted, loading, mending, model_file

Vectors = NDArray[np.float32]

DIMENSIONS = 384
MAX_TOKENS = 256


class _Monolingual:
    repository = "Xenova/all-MiniLM-L6-v2"

    def __init__(self, fetch: bool) -> None:
        import onnxruntime

        self.tokenizer = _tokenizer(self.repository, fetch)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with loading(self.files(fetch)) as file:
            self.session = onnxruntime.InferenceSession(file, options)

    @classmethod
    def files(cls, fetch: bool) -> Path:
        return model_file(cls.repository, "onnx/model_quantized.onnx", fetch=fetch)

    def states(self, token_ids: list[int]) -> Vectors:
        ids = np.array([token_ids], dtype=np.int64)
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self.session.run(None, {"input_ids": ids, **masks})[0][0]


class _Multilingual:
    repository = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    def __init__(self, fetch: bool) -> None:
        import ctranslate2

        self.tokenizer = _tokenizer(self.repository, fetch)
        with loading(self.files(fetch)) as folder:
            self.encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    @classmethod
    def files(cls, fetch: bool) -> Path:
        return converted(cls.repository, _convert, fetch=fetch)

    def states(self, token_ids: list[int]) -> Vectors:
        return np.array(self.encoder.forward_batch([token_ids]).last_hidden_state)[0]


_Model = _Monolingual | _Multilingual
_KINDS: dict[str, type[_Model]] = {kind.repository: kind for kind in (_Monolingual, _Multilingual)}
_loaded: dict[type[_Model], _Model] = {}
_loading = threading.Lock()


def embed(texts: Sequence[str], language: str) -> Vectors:
    """A unit vector for each text, of which `MAX_TOKENS` are read. It may raise `ModelMissing`."""
    model = _model(language)
    vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
    # One at a time: in a quantised batch, a text's vector would depend on its neighbours.
    for row, text in enumerate(texts):
        vectors[row] = model.states(model.tokenizer.encode(text).ids).mean(axis=0)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def is_word(word: str, language: str) -> bool:
    """Whether the model knows it whole, as it does common words and no misspelt ones."""
    return len(_model(language).tokenizer.encode(word, add_special_tokens=False)) == 1


def model_id(language: str) -> str:
    """Vectors can be compared only if they come from the same model."""
    return _kind(language).repository


@mending
def prepare(language: str) -> None:
    """Download the model for a language, with progress, and load it."""
    _model(language, fetch=True)


def problem(language: str) -> str:
    """Why `embed` cannot work, or "". It loads nothing."""
    try:
        _kind(language).files(fetch=False)
        model_file(model_id(language), "tokenizer.json")
    except ModelMissing as error:
        return str(error)
    return ""


def _kind(language: str) -> type[_Model]:
    return _KINDS[packs.read(packs.supported(language), "speech.models.embedder")]


def _model(language: str, *, fetch: bool = False) -> _Model:
    kind = _kind(language)
    if kind not in _loaded:
        with _loading:
            _loaded[kind] = _loaded.get(kind) or kind(fetch)
    return _loaded[kind]


def _tokenizer(repository: str, fetch: bool) -> Tokenizer:
    with loading(model_file(repository, "tokenizer.json", fetch=fetch)) as file:
        tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _convert(repository: str, folder: Path) -> None:
    """Save a 12-layer BERT for CTranslate2, whose own converter would need torch."""
    from ctranslate2 import specs
    from safetensors.numpy import load_file

    weights = load_file(model_file(repository, "model.safetensors", fetch=True))

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma = weights[f"{name}.LayerNorm.weight"]
        spec.beta = weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        num_layers=12,
        num_heads=12,
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    words, token_types = encoder.embeddings
    words.weight = weights["embeddings.word_embeddings.weight"]
    token_types.weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        linear(layer.self_attention.linear[0], *projections)
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    spec = specs.TransformerEncoderModelSpec(encoder)
    # It is given token ids, so the vocabulary need only be of the right size.
    spec.register_vocabulary([str(number) for number in range(len(words.weight))])
    spec.config.unk_token = "3"
    spec.config.layer_norm_epsilon = 1e-12
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
