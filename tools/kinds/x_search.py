"""X search: by xAI's voice model itself, or else through its Responses API."""

import re
from datetime import date, timedelta
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from tools.definitions.form_fields import LinesField
from tools.kinds.search import Search, SearchOptions, lacking
from tools.language import packs
from tools.registry import Json

MAX_HANDLES = 20


def bare_handle(text: str) -> str:
    if not (match := re.fullmatch(r"(?:@|https://x\.com/)?(\w{1,15})", text, re.ASCII)):
        raise ValidationError(_("%s is not a handle on X.") % text)
    return match[1]


class DayField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, help_text=_("Such as 2027-01-31."), **kwargs)

    def to_python(self, value: Any) -> str:
        day = forms.DateField(input_formats=["%Y-%m-%d"]).to_python(str(value or ""))
        return day.isoformat() if day else ""


class Options(SearchOptions):
    either = ("allowed_x_handles", "excluded_x_handles")

    allowed_x_handles = LinesField(
        label=_("Allowed handles"),
        most=MAX_HANDLES,
        each=bare_handle,
        help_text=_("One a line, twenty at most. Leave it empty to search all of X."),
    )
    excluded_x_handles = LinesField(label=_("Excluded handles"), most=MAX_HANDLES, each=bare_handle)
    from_date = DayField(label=_("Posted from"))
    to_date = DayField(label=_("Posted until"))
    enable_image_understanding = forms.BooleanField(label=_("Look at images"), required=False)
    enable_video_understanding = forms.BooleanField(label=_("Look at videos"), required=False)

    def clean(self) -> None:
        super().clean()
        first, last = (self.cleaned_data.get(key) for key in ("from_date", "to_date"))
        if first and last and first > last:
            raise ValidationError({"to_date": _("The last day is before the first.")})


class XSearch(Search):
    options_form = Options
    default_name = "search_x"
    description = "Searches recent posts on X (Twitter) for announcements and news."
    examples = packs.by_language("search.examples.x")

    def problem(self) -> str:
        return lacking("XAI_API_KEY")

    def declaration(self) -> Json:
        """Our `to_date` is the last day to search, and xAI's is the first day to leave out."""
        declaration = super().declaration()
        last_day = date.fromisoformat(declaration.pop("to_date", date.max.isoformat()))
        if last_day < date.max:
            declaration["to_date"] = (last_day + timedelta(days=1)).isoformat()
        return declaration

    def search(self, query: str, language: str) -> Json:
        return self.ask_grok(query, language, self.declaration(), self._allows)

    def _allows(self, url: str) -> bool:
        """xAI's filters do not bind the threads that it opens, so citations are checked too."""
        handle = urlsplit(url).path.strip("/").partition("/")[0].lower()
        allowed, excluded = (
            {h.lower() for h in self.options.get(key, [])} for key in Options.either
        )
        names_no_author = handle == "i"
        return names_no_author or (handle in allowed if allowed else handle not in excluded)
