"""Speech to text, by Whisper on CTranslate2. One model a language serves every call.

Whisper's own pipeline pads everything to 30 seconds. Ten are as accurate on a caller's turn, and
three times as quick.
"""

import re
from collections.abc import Sequence
from functools import cache

import ctranslate2
import numpy as np
from django.conf import settings
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from tokenizers import Tokenizer as Vocabulary

from tools import spoken
from voiceapp.providers.builtin import workers
from voiceapp.providers.builtin.conversion import converted
from voiceapp.providers.builtin.sound import HEARING_RATE

BEAM = 5
SHORTEST_WINDOW_S, LONGEST_WINDOW_S = 10, 30
MAX_HINT_TOKENS = 60
SOUND_EFFECT = re.compile(r"\[.*?\]|\(.*?\)|\*.*?\*")


class Recogniser:
    def __init__(self, language: str) -> None:
        folder = converted(settings.RECOGNISERS[language])
        self._language = language
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", inter_threads=workers.COUNT, intra_threads=1
        )
        vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = Tokenizer(vocabulary, self._model.is_multilingual, "transcribe", language)
        self._features = FeatureExtractor(self._model.n_mels)
        self._numerals = [
            token for piece, token in vocabulary.get_vocab().items() if re.search("[0-9]", piece)
        ]

    def transcribe(
        self, samples: np.ndarray, key_terms: Sequence[str] = (), expected: Sequence[str] = ()
    ) -> str:
        """The words in up to 30 seconds of audio, which may hold values of `expected` formats."""
        seconds = len(samples) / HEARING_RATE
        window = int(np.clip(seconds + 2, SHORTEST_WINDOW_S, LONGEST_WINDOW_S)) * HEARING_RATE
        features = self._features(np.pad(samples, (0, window - len(samples))), padding=0)
        view = ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None]))
        sound = self._model.encode(view)
        readings = self._readings(sound, seconds, ", ".join(key_terms))
        readings = [text for text in readings if self._holds(expected, text)] or readings
        return readings[0]

    def _readings(self, sound, seconds, hint, banned=()) -> list[str]:
        """What may have been said, the likeliest first."""
        tokenizer = self._tokenizer
        hinted = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}.")[:MAX_HINT_TOKENS]]
        prompt = [*(hinted if hint else ()), *tokenizer.sot_sequence, tokenizer.no_timestamps]
        [result] = self._model.generate(
            sound,
            [prompt],
            beam_size=BEAM,
            num_hypotheses=BEAM,
            max_length=len(prompt) + 2 * int(12 + 6 * seconds),
            suppress_tokens=[-1, *banned],
        )
        return [tokenizer.decode(tokens).strip() for tokens in result.sequences_ids]

    def _holds(self, formats: Sequence[str], text: str) -> bool:
        """Whether it has a value that would be known for one even without the words around it."""
        return any(
            spoken.find(format, found.value, self._language)
            for format in formats
            for found in spoken.find(format, text, self._language)
        )


@cache
def recogniser(language: str) -> Recogniser:
    """Loaded on first use, which blocks. It raises `ModelMissing` if it was never fetched."""
    return Recogniser(language)
