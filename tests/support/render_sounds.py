"""Renders the fixed phrases that ship as audio: `python -m tests.support.render_sounds`.

English is Piper's ljspeech voice, and French is Kokoro's ff_siwis.
"""

import os

import django
import numpy as np
import soundfile
from django.utils import translation

from tools.language import packs


def main():
    from tests.fakes.voice import say
    from voiceapp.calls.agents import clips, phrases
    from voiceapp.conversation.audio import SAMPLE_RATE

    for language in packs.languages():
        for name, line in phrases.SHIPPED.items():
            with translation.override(language):
                audio = say(str(line), language, voice="en_US-ljspeech-medium")
            path = clips.SHIPPED / f"{name}.{language}.ogg"
            soundfile.write(path, np.frombuffer(audio, "<i2"), SAMPLE_RATE, compression_level=0.9)


os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
main()
