"""The providers by name. Each is imported when first used, as the speech libraries are large."""

from django.utils.module_loading import import_string

from voiceapp.providers.base import Provider

PROVIDERS = {
    "builtin": "voiceapp.providers.builtin.provider.BuiltinProvider",
    "xai": "voiceapp.providers.realtime.xai.XaiProvider",
    "openai": "voiceapp.providers.realtime.openai.OpenAIProvider",
}


def provider_named(name: str) -> type[Provider]:
    return import_string(PROVIDERS[name])
