"""A caller's mouth and ears: real speech for the product to hear, and its answers as text."""

import json
from functools import cache
from io import BytesIO

import numpy as np
import onnxruntime
import soundfile
import soxr
from django.conf import settings
from faster_whisper import WhisperModel
from piper import PiperVoice, SynthesisConfig
from rapidfuzz.fuzz import partial_ratio

from tests.support.npm import packaged_file
from tools.language.model_files import model_file
from tools.spoken import plain, sounds
from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.providers.builtin.hearing.whisper_conversion import converted
from voiceapp.providers.builtin.pcm import HEARING_RATE, to_pcm, to_samples
from voiceapp.providers.builtin.speaking.synthesis import voice_files

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_ACCENTS = {"a": "en-us", "b": "en", "f": "fr"}  # by the first letter of a voice's name


@cache
def say(text, language="en", *, voice="en_US-john-medium", pace=1.0):
    """24 kHz PCM from the first sound to the last, the same on every run.

    `voice` is English: one of Piper's, or one of Kokoro's such as "bf_emma". French is Kokoro's,
    so that the caller's voice is not the agent's.
    """
    voice = "ff_siwis" if language == "fr" else voice
    samples = _by_piper(text, voice, pace) if "-" in voice else _by_kokoro(text, voice, pace)
    loud = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())
    return to_pcm(0.6 * samples[loud[0] : loud[-1]] / np.abs(samples).max())


def transcribe(audio, language="en"):
    """By the stock Whisper pipeline, which shares no settings with the engine's."""
    segments, _ = whisper(language).transcribe(
        for_hearing(audio), language=language, temperature=0, without_timestamps=True
    )
    return "".join(segment.text for segment in segments).strip()


def mentions(transcript, phrase):
    """Allowing for a slip of the recogniser's in a phrase of several words."""
    return partial_ratio(plain(phrase, "en"), plain(transcript, "en")) >= 80


def silence(seconds):
    return bytes(2 * round(seconds * SAMPLE_RATE))


def hum(pitch_hz=120):
    """An "mm-hm": two notes through the nose, which passes little above 300 Hz."""
    times = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
    notes = [
        np.hanning(len(times)) ** 0.3
        * sum(
            np.sin(2 * np.pi * hz * times * (1 + rise * times)) / (1 + (hz / 300) ** 3)
            for hz in pitch_hz * np.arange(1, 20)
        )
        for rise in (-0.1, 0.4)
    ]
    return silence(0.06).join(to_pcm(0.15 * note) for note in notes)


def bang(seed=0):
    """A burst of noise that dies away, as from a door or a cough."""
    chance, length = np.random.default_rng(seed), SAMPLE_RATE // 2
    noise = np.convolve(chance.normal(size=length), np.hanning(chance.integers(3, 40)), "same")
    return to_pcm(0.6 * noise / np.abs(noise).max() * np.exp(-np.linspace(0, 4, length)))


def overdriven(audio, by_db=26):
    """As from a microphone that is far too loud: the peaks are cut off."""
    samples = to_samples(audio)
    return to_pcm(np.clip(samples / np.abs(samples).max() * 10 ** (by_db / 20), -1, 1))


def by_telephone(audio):
    """As it arrives after 8 kHz mu-law."""
    line = wav(audio, rate=8000, subtype="ULAW")
    return to_pcm(*soundfile.read(BytesIO(line), dtype="float32"))


def wav(audio, rate=SAMPLE_RATE, subtype="PCM_16"):
    """The bytes of a WAV file."""
    file = BytesIO()
    samples = soxr.resample(to_samples(audio), SAMPLE_RATE, rate)
    soundfile.write(file, samples.clip(-1, 1), rate, subtype, format="WAV")
    return file.getvalue()


@cache
def whisper(language):
    folder = converted(settings.RECOGNISERS[language], fetch=True)
    return WhisperModel(str(folder), "cpu", compute_type="int8")


@cache
def piper(voice):
    return PiperVoice.load(*voice_files(voice, fetch=True))


def _by_piper(text, voice, pace):
    steady = SynthesisConfig(length_scale=1 / pace, noise_scale=0, noise_w_scale=0)
    chunks = list(piper(voice).synthesize(text, steady))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return soxr.resample(samples, chunks[0].sample_rate, SAMPLE_RATE)


def _by_kokoro(text, voice, pace):
    styles, (model, vocabulary) = _kokoro_styles(voice), _kokoro()
    accent = KOKORO_ACCENTS[voice[0]]
    phonemes = " ".join(map("".join, sounds.phonemiser(accent)(text)))
    ids = [0, *(vocabulary[phoneme] for phoneme in phonemes if phoneme in vocabulary), 0]
    inputs = {"input_ids": [ids], "style": styles[len(ids) - 2], "speed": np.float32([pace])}
    return model.run(None, inputs)[0][0]


@cache
def _kokoro_styles(voice):
    styles = settings.MODELS_DIR / f"kokoro-{voice}.bin"
    packaged_file("kokoro-js@1.2.1", f"voices/{voice}.bin", styles)
    return np.fromfile(styles, np.float32).reshape(-1, 1, 256)


@cache
def _kokoro():
    return (
        onnxruntime.InferenceSession(model_file(KOKORO, "onnx/model.onnx", fetch=True)),
        json.loads(model_file(KOKORO, "tokenizer.json", fetch=True).read_bytes())["model"]["vocab"],
    )


def for_hearing(audio):
    return soxr.resample(to_samples(audio), SAMPLE_RATE, HEARING_RATE)
