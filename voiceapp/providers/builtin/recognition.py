"""Speech to text, by Whisper on CTranslate2. One model a language serves every call."""

import re
from collections.abc import Sequence
from functools import cache

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from tokenizers import Tokenizer as Vocabulary

from voiceapp.providers.builtin import workers
from voiceapp.providers.builtin.conversion import converted
from voiceapp.providers.builtin.sound import HEARING_RATE

MODELS = {"en": "openai/whisper-base.en", "fr": "openai/whisper-small"}
# No example number: Whisper would give it back as the caller's whenever the audio is unclear.
PROMPTS = {"en": "Order", "fr": "Commande"}
BEAM = 5
SHORTEST_WINDOW_S = 10


class Recogniser:
    def __init__(self, language: str) -> None:
        folder = converted(MODELS[language])
        self.language = language
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", inter_threads=workers.COUNT, intra_threads=1
        )
        vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = Tokenizer(vocabulary, self._model.is_multilingual, "transcribe", language)
        self._features = FeatureExtractor(self._model.n_mels)

    def transcribe(self, samples: np.ndarray, key_terms: Sequence[str] = ()) -> str:
        """The words in up to 30 seconds of speech."""
        seconds = len(samples) / HEARING_RATE
        window = int(min(30, max(SHORTEST_WINDOW_S, seconds + 2))) * HEARING_RATE
        features = self._features(np.pad(samples, (0, window - len(samples))), padding=0)
        tokenizer = self._tokenizer
        hint = tokenizer.encode(f" {' '.join([PROMPTS[self.language], *key_terms])}.")
        prompt = [tokenizer.sot_prev, *hint, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        [result] = self._model.generate(
            ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None])),
            [prompt],
            beam_size=BEAM,
            max_length=2 * int(12 + 8 * seconds),
        )
        text = tokenizer.decode(result.sequences_ids[0]).strip()
        return text if re.search(r"\w", text) else ""


@cache
def recogniser(language: str) -> Recogniser:
    """Loaded on first use, which blocks. It raises `ModelMissing` if it was never fetched."""
    return Recogniser(language)
