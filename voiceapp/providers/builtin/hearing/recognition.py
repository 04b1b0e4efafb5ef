"""Speech to text, by Whisper on CTranslate2. One model a language serves every call.

Whisper's own pipeline pads everything to 30 seconds. Ten are as accurate on a caller's turn, and
three times as quick.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

import ctranslate2
import numpy as np
from django.conf import settings
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from rapidfuzz.distance import LCSseq
from tokenizers import Tokenizer as Vocabulary

from tools import spoken
from tools.language import packs
from tools.language.model_files import loading
from voiceapp.providers.builtin import model_pool
from voiceapp.providers.builtin.hearing.hints import Hints
from voiceapp.providers.builtin.hearing.loops import said_once
from voiceapp.providers.builtin.hearing.whisper_conversion import converted
from voiceapp.providers.builtin.pcm import HEARING_RATE

BEAM = 5
SHORTEST_WINDOW_S, LONGEST_WINDOW_S = 10, 30
GLIMPSE_WINDOW_S, GLIMPSE_TOKENS = 3, 5
# Scores are mean log probabilities: clear speech is over -0.5, a cough "heard" as a word under -1.
DOUBTFUL = -0.7
UNCLEAR = -0.5  # under this, hinted words may be the prompt given back
FAR_BEHIND = 0.4
BRIEF_S = 2.0
NUMBER_FORMATS = frozenset({"order-number", "postcode", "phone", "phone-digits"})
DIGIT_OR_PAUSE = re.compile("Ġ?[0-9,.-]")  # a token; Ġ is its leading space
SOUND_EFFECT = re.compile(r"\[.*?\]|\(.*?\)|\*.*?\*")


class Reading(NamedTuple):
    text: str
    score: float = 0.0

    @property
    def is_doubtful(self) -> bool:
        return self.score < DOUBTFUL


class Recogniser:
    def __init__(self, language: str) -> None:
        self._language = language
        self._prompts = packs.read(language, "speech.recognition")
        with loading(converted(settings.RECOGNISERS[language])) as folder:
            self._model = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", inter_threads=model_pool.COUNT, intra_threads=1
            )
            vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = Tokenizer(vocabulary, self._model.is_multilingual, "transcribe", language)
        self._hints = lru_cache(maxsize=64)(
            partial(Hints, language=language, encode=self._tokenizer.encode)
        )
        self._features = FeatureExtractor(self._model.n_mels)
        tokens = vocabulary.get_vocab().items()
        self._numerals = [token for piece, token in tokens if re.search("[0-9]", piece)]
        self._all_but_digits = [
            token
            for piece, token in tokens
            if token < self._tokenizer.eot and not DIGIT_OR_PAUSE.fullmatch(piece)
        ]

    def transcribe(
        self, samples: np.ndarray, terms: Sequence[str] = (), expected: Sequence[str] = ()
    ) -> Reading:
        """The words in up to 30 seconds of audio, which may hold values of `expected` formats.

        `terms` are words to listen for, the likeliest first.
        """
        seconds = len(samples) / HEARING_RATE
        window = int(np.clip(seconds + 2, SHORTEST_WINDOW_S, LONGEST_WINDOW_S)) * HEARING_RATE
        features = self._features(np.pad(samples, (0, window - len(samples))), padding=0)
        view = ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None]))
        read = partial(self._readings, self._model.encode(view), seconds)
        hints, usual = self._hints(tuple(terms)), self._prompts["hint"]
        readings = read(hints.before(usual))
        if hints.may_be_given_back(readings[0].text, is_unclear=readings[0].score < UNCLEAR):
            unhinted = read(f"{usual}.")
            readings = readings if hints.bears_out(unhinted[0].text, readings[0].text) else unhinted
        if readings[0].is_doubtful and hints.is_part_of(usual, readings[0].text):
            return Reading("")
        readings = [each for each in readings if self._holds(expected, each.text)] or readings
        # In numerals Whisper loses count of a digit: "one zero four two" may become 10042.
        counts = {len(self._digits(each.text)) for each in readings}
        if len(counts) > 1 and self._prompts["counting"]:
            in_words = read(hints.before(self._prompts["counting"]), banned=self._numerals)[0]
            digits = self._digits(in_words.text)
            readings = [each for each in readings if self._digits(each.text) == digits] or readings
        best = readings[0]
        # Unsure of a digit, it may write a word that sounds like it: "5, 9, 5, screen".
        if best.is_doubtful and self._may_be_all_digits(expected, best.text):
            in_digits = read(f"{usual}.", banned=self._all_but_digits)[0]
            is_clear = in_digits.score >= UNCLEAR and self._holds(expected, in_digits.text)
            before, after = self._digits(best.text), self._digits(in_digits.text)
            only_adds = len(after) > len(before) == LCSseq.similarity(before, after)
            if is_clear and only_adds and hints.bears_out(best.text, in_digits.text):
                return in_digits
        return best

    def glimpse(self, samples: np.ndarray) -> str:
        """The first word or two of speech that is still going on: rough, but quick."""
        tokenizer, window = self._tokenizer, GLIMPSE_WINDOW_S * HEARING_RATE
        samples = np.pad(samples[:window], (0, max(0, window - len(samples))))
        features = np.ascontiguousarray(self._features(samples, padding=0)[None])
        hint = tokenizer.encode(f" {self._prompts['nods']}")
        prompt = [tokenizer.sot_prev, *hint, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        [result] = self._model.generate(
            ctranslate2.StorageView.from_array(features),
            [prompt],
            beam_size=1,
            max_length=len(prompt) + GLIMPSE_TOKENS,
        )
        return tokenizer.decode(result.sequences_ids[0]).strip()

    def _readings(
        self,
        sound: ctranslate2.StorageView,
        seconds: float,
        hint: str,
        banned: Sequence[int] = (),
    ) -> list[Reading]:
        """What may have been said, the likeliest first."""
        tokenizer = self._tokenizer
        prompt = [
            tokenizer.sot_prev,
            *tokenizer.encode(f" {hint}"),
            *tokenizer.sot_sequence,
            tokenizer.no_timestamps,
        ]
        max_tokens = int(12 + 7 * seconds)  # it sometimes loops
        [result] = self._model.generate(
            sound,
            [prompt],
            beam_size=BEAM,
            num_hypotheses=BEAM,
            max_length=max(2 * max_tokens, len(prompt) + max_tokens),  # it writes half at most
            suppress_tokens=[-1, *banned],
            return_scores=True,
            return_no_speech_prob=True,
        )
        readings = [
            Reading(self._text(tokens, ran_out=len(tokens) >= max_tokens), score)
            for tokens, score in zip(result.sequences_ids, result.scores, strict=True)
            if score > result.scores[0] - FAR_BEHIND
        ]
        is_brief = seconds < BRIEF_S
        is_noise = result.no_speech_prob > (0.3 if is_brief and readings[0].is_doubtful else 0.8)
        return [Reading("")] if is_noise or not re.search(r"\w", readings[0].text) else readings

    def _text(self, tokens: list[int], *, ran_out: bool) -> str:
        """Without "[Music]", and only once."""
        text = SOUND_EFFECT.sub("", self._tokenizer.decode(tokens)).strip()
        return said_once(text, self._language, ran_out=ran_out)

    def _digits(self, text: str) -> str:
        return re.sub(r"\D", "", spoken.plain(text, self._language))

    def _may_be_all_digits(self, formats: Sequence[str], text: str) -> bool:
        """A number is awaited, and it has digits and no code with letters."""
        codes = spoken.find("order-number", text, self._language)
        is_number = bool(self._digits(text)) and all(code.value.isdecimal() for code in codes)
        return is_number and not NUMBER_FORMATS.isdisjoint(formats)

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
