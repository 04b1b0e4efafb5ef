"""Which models an agent needs in a language: fetching them, and having them warm."""

from collections.abc import Iterator

import numpy as np
from django.conf import settings

from tools.language import embedding
from tools.language.model_files import ModelDamaged, ModelMissing, mending
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing.recognition import recogniser
from voiceapp.providers.builtin.hearing.vad import VoiceDetector
from voiceapp.providers.builtin.hearing.whisper_conversion import converted
from voiceapp.providers.builtin.pcm import HEARING_RATE
from voiceapp.providers.builtin.speaking.synthesis import Voice, voice_files, voice_named
from voiceapp.providers.builtin.understanding.intents import Understanding


def voice_name(setup: Setup) -> str:
    """The agent's own voice is used only for the language that it speaks."""
    fits = setup.voice.startswith(f"{setup.language}_")
    return setup.voice if fits else settings.VOICES[setup.language]


def voice_for(setup: Setup) -> Voice | None:
    try:
        return voice_named(voice_name(setup))
    except ModelMissing:
        return None


def missing(setup: Setup) -> str:
    """What keeps a call from starting. A voice does not: its captions stand in for it."""
    try:
        converted(settings.RECOGNISERS[setup.language])
    except ModelMissing as error:
        return str(error)
    return embedding.problem(setup.language)


def damage(setup: Setup) -> Iterator[str]:
    """Load each speech model, and say which files are damaged."""
    for load, name in ((recogniser, setup.language), (voice_named, voice_name(setup))):
        try:
            load(name)
        except ModelDamaged as error:
            yield str(error)
        except ModelMissing:
            pass


@mending
def prepare(setup: Setup) -> None:
    """A model's first run is slow, so each is run once. The voice is last, as calls can lack it."""
    embedding.prepare(setup.language)
    Understanding(setup.tools, setup.language)
    converted(settings.RECOGNISERS[setup.language], fetch=True)
    recogniser(setup.language).transcribe(np.zeros(HEARING_RATE, np.float32))
    VoiceDetector()
    try:
        voice_files(voice_name(setup), fetch=True)
    except ModelMissing as error:
        raise ModelMissing(f"{error} Without it, the agent answers in captions alone.") from error
    voice_named(voice_name(setup)).synthesise("1, 2, 3.")
