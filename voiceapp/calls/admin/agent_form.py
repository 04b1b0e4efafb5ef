import re
from typing import Any

import phonenumbers
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from tools.admin.widgets import ByLanguageField, apply_theme
from tools.definitions.form_fields import LinesField
from tools.language import packs
from voiceapp.calls.agents import voice_names
from voiceapp.calls.models import Agent
from voiceapp.calls.models.agent import PROVIDER_CHOICES
from voiceapp.providers.realtime.xai import MAX_KEY_TERM_CHARS, MAX_KEY_TERMS

# xAI's limits, which are the tightest.
MAX_SILENCE_MS = 10_000
MIN_SILENCE_MS = 100
_SAYS_AI = re.compile(packs.pattern("speech.says_ai"))


def _key_term(term: str) -> str:
    if len(term) > MAX_KEY_TERM_CHARS:
        raise ValidationError(_("A key term may have %d characters at most.") % MAX_KEY_TERM_CHARS)
    return term


def _origin(text: str) -> str:
    """As a browser sends it: in lower case, with no path and no default port."""
    if not (match := re.fullmatch(r"(https?://[a-z\d.-]+(?::\d+)?)(/.*)?", text.lower())):
        message = _("%s is not a site's whole address, such as https://shop.example.")
        raise ValidationError(message % text)
    return re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", match[1])


def _lines(field: Any, **options: Any) -> LinesField:
    label = capfirst(field.field.verbose_name)
    return LinesField(label=label, help_text=field.field.help_text, **options)


def _international(number: str) -> str:
    if not number:
        return ""
    try:
        parsed = phonenumbers.parse(number)
    except phonenumbers.NumberParseException:
        parsed = None
    if not parsed or not phonenumbers.is_possible_number(parsed):
        raise ValidationError(_("Give the whole number with its country code, such as +44…"))
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


class VoiceInput(UnfoldAdminTextInputWidget):
    """It suggests voices, and takes any other."""

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        voices = (
            (name, " · ".join(filter(None, [str(label), description])))
            for provider, label in PROVIDER_CHOICES
            for name, description in voice_names.suggestions(provider).items()
        )
        options = format_html_join("", '<option value="{}">{}</option>', voices)
        box = super().render(*args, **kwargs)
        return format_html('{}<datalist id="{}">{}</datalist>', box, self.attrs["list"], options)


class AgentForm(forms.ModelForm):
    greeting = ByLanguageField(Agent.greeting)
    first_language = forms.ChoiceField(label=_("Calls start in"), choices=settings.LANGUAGES)
    languages = forms.MultipleChoiceField(
        label=_("Languages"),
        required=False,
        choices=settings.LANGUAGES,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Their speech models are downloaded in the background when you save."),
    )
    voice = forms.CharField(
        label=_("Voice"),
        required=False,
        max_length=100,
        widget=VoiceInput({"list": "voices", "autocomplete": "off"}),
        help_text=_(
            "Leave it empty for the default, or click for a list. The built-in engine takes any "
            "Piper voice, such as en_GB-cori-high, and downloads it when you save."
        ),
    )
    key_terms = _lines(Agent.key_terms, most=MAX_KEY_TERMS, each=_key_term)
    allowed_origins = _lines(Agent.allowed_origins, most=100, each=_origin)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A new agent speaks the language that is chosen first, and no other unless it is ticked.
        self.initial["languages"] = self.instance.languages if self.instance.pk else []
        self.initial["first_language"] = self.instance.languages[0]
        apply_theme(self)

    def clean_greeting(self) -> dict[str, str]:
        if not all(map(_SAYS_AI.search, self.cleaned_data["greeting"].values())):
            raise ValidationError(
                _("Callers must be told that they are talking to an AI. Say so in each greeting.")
            )
        return self.cleaned_data["greeting"]

    def clean_silence_ms(self) -> int | None:
        limits = forms.IntegerField(
            required=False, min_value=MIN_SILENCE_MS, max_value=MAX_SILENCE_MS
        )
        return limits.clean(self.cleaned_data["silence_ms"])

    def clean_phone_number(self) -> str:
        number = _international(self.cleaned_data["phone_number"])
        if number and Agent.objects.exclude(pk=self.instance.pk).filter(phone_number=number):
            raise ValidationError(_("Another agent answers this number."))
        return number

    def clean_transfer_number(self) -> str:
        return _international(self.cleaned_data["transfer_number"])

    def clean(self) -> None:
        super().clean()
        if first := self.cleaned_data.get("first_language"):
            others = self.cleaned_data.get("languages", [])
            self.cleaned_data["languages"] = list(dict.fromkeys([first, *others]))
            self._check_voice()

    def _check_voice(self) -> None:
        given = self.cleaned_data
        provider = given.get("provider") or settings.PROVIDER
        if problem := voice_names.problem(given.get("voice", ""), provider, given["languages"]):
            self.add_error("voice", problem)
