"""Which names an agent's voice may have. A provider may ignore a wrong one, and say nothing."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from tools.language import packs
from tools.language.model_files import VOICE_NAME
from voiceapp.providers.realtime.openai import OpenAI
from voiceapp.providers.realtime.xai import Xai

_HOSTED = {"xai": Xai.voices, "openai": OpenAI.voices}


def suggestions(provider: str) -> dict[str, str]:
    """Each name, with its description if it has one."""
    if provider in _HOSTED:
        return dict.fromkeys(_HOSTED[provider], "")
    return dict(
        pair for each in packs.by_language("speech.models.voices").values() for pair in each
    )


def problem(voice: str, provider: str, languages: Sequence[str]) -> str:
    if not voice:
        return ""
    piper = VOICE_NAME.fullmatch(voice)
    if provider in _HOSTED:
        is_anothers = piper or any(voice.lower() in _HOSTED[p] for p in _HOSTED if p != provider)
        is_possible = bool(re.fullmatch(r"[\w-]+", voice)) and not is_anothers
    elif piper and piper["language"] not in languages:
        return _("The voice %s speaks none of the agent's languages.") % voice
    else:
        is_possible = bool(piper)
    text = _("“%(voice)s” is not one of this provider's voices, such as %(names)s.")
    return "" if is_possible else text % _about(voice, provider)


def doubt(voice: str, provider: str) -> str:
    """A hosted provider may have newer voices than we know, and ones made for the shop."""
    if not voice or provider not in _HOSTED or voice.lower() in _HOSTED[provider]:
        return ""
    text = _("Check in a call that the provider has the voice “%(voice)s”. We know of %(names)s.")
    return text % _about(voice, provider)


def _about(voice: str, provider: str) -> dict[str, str]:
    return {"voice": voice, "names": ", ".join(suggestions(provider))}
