"""Web search: by xAI's voice model itself, or else through SearXNG or xAI's Responses API."""

import re
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from tools import outbound
from tools.definitions.form_fields import LinesField, PairsField
from tools.kinds.replies import json_of, nothing_found
from tools.kinds.search import Search, SearchOptions, site_of, sourced
from tools.language import packs
from tools.language.sentences import opening
from tools.registry import Json

MAX_DOMAINS = 5
_PLACE = ("country", "city", "region", "timezone")


def bare_domain(text: str) -> str:
    domain = re.sub(r"^(https?://|\*\.)|/$", "", text.lower())
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)+", domain):
        raise ValidationError(_("%s is not a domain, such as shop.example.") % text)
    return domain


class Options(SearchOptions):
    either = ("allowed_domains", "excluded_domains")

    allowed_domains = LinesField(
        label=_("Allowed domains"),
        most=MAX_DOMAINS,
        each=bare_domain,
        help_text=_("One a line, five at most. Leave it empty to search the whole web."),
    )
    excluded_domains = LinesField(label=_("Excluded domains"), most=MAX_DOMAINS, each=bare_domain)
    location = PairsField(
        label=_("Location"),
        help_text=_("For xAI's own search. Lines such as country: FR and city: Lyon."),
    )
    enable_image_understanding = forms.BooleanField(label=_("Look at images"), required=False)

    def clean_location(self) -> dict[str, str]:
        place = {k: v for k, v in self.cleaned_data["location"].items() if k != "type"}
        if set(place) - set(_PLACE):
            raise ValidationError(_("A location has only these parts: %s.") % ", ".join(_PLACE))
        return place


class WebSearch(Search):
    options_form = Options
    default_name = "search_web"
    description = "Searches the web for news and current facts that no other tool covers."
    examples = packs.by_language("search.examples.web")

    def problem(self) -> str:
        if settings.SEARXNG_URL or settings.XAI_API_KEY:
            return ""
        return str(_("It needs XAI_API_KEY or VOICEAPP_SEARXNG_URL in the server's environment."))

    def search(self, query: str, language: str) -> Json:
        if settings.SEARXNG_URL:
            return self._ask_searxng(query, language)
        filters = {key: self.options[key] for key in Options.either if key in self.options}
        tool = {"type": "web_search"} | ({"filters": filters} if filters else {})
        return self.ask_grok(query, language, tool, self._allows)

    def _ask_searxng(self, query: str, language: str) -> Json:
        # A word that starts with one of these marks would choose an engine or a redirect.
        words = re.sub(r"(?<!\S)[!:<]+", "", query)
        sites = " OR ".join(f"site:{each}" for each in self.options.get("allowed_domains", []))
        response = outbound.send(
            "GET",
            f"{settings.SEARXNG_URL.rstrip('/').removesuffix('/search')}/search",
            params={"q": f"{words} {sites}".strip(), "format": "json", "language": language},
            timeout_s=self.timeout_s,
            trusted=True,
        )
        if response.status_code == 403:
            raise outbound.OutboundError("SearXNG refused: add json to its search.formats.")
        results = [
            {"source": site_of(each["url"]), "title": each.get("title"), "text": each["content"]}
            for each in (json_of(response) or {}).get("results", [])
            if each.get("content") and self._allows(each["url"])  # not every engine obeys `site:`
        ][: self.most_results]
        if not results:
            raise nothing_found()
        best = results[0]
        return {"summary": sourced(opening(best["text"]), best["source"]), "results": results}

    def _allows(self, url: str) -> bool:
        host = f".{urlsplit(url).hostname}"
        allowed, excluded = (
            tuple(f".{domain}" for domain in self.options.get(key, [])) for key in Options.either
        )
        return host.endswith(allowed) if allowed else not host.endswith(excluded)
