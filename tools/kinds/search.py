"""What the three searches share: each answers a question briefly, and names its source."""

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from tools import outbound
from tools.kinds.base import Kind, Tool
from tools.kinds.replies import json_of, nothing_found
from tools.language.sentences import opening
from tools.registry import Json, ToolContext

MAX_QUERY_CHARS = 1000
PARAMETERS = {
    "properties": {
        "query": {
            "type": "string",
            "description": "The caller's question, in full and in their language",
            "format": "utterance",
        }
    },
    "required": ["query"],
}
_CITATION = re.compile(r"\s*\[\[\d+\]\]\([^)]*\)|\]\([^)]*\)|[\[*#`]")


class SearchOptions(forms.Form):
    either: ClassVar[tuple[str, str]]  # two lists that cannot both be given

    run_by = forms.ChoiceField(
        label=_("Run by"),
        required=False,
        choices=[("", _("The provider, where it can")), ("us", _("This server"))],
        help_text=_("When this server runs it, callers hear your holding phrases."),
    )

    def clean(self) -> None:
        super().clean()
        if all(self.cleaned_data.get(name) for name in self.either):
            one, other = (self[name].label for name in self.either)
            raise ValidationError(
                _("Fill in “%(one)s” or “%(other)s”, not both.") % {"one": one, "other": other}
            )


class Search(Kind):
    description: ClassVar[str]
    default_results: ClassVar[int] = 3

    @property
    def most_results(self) -> int:
        return self.options.get("max_num_results", self.default_results)

    @abstractmethod
    def search(self, query: str, language: str) -> Json: ...

    def tools(self) -> list[Tool]:
        def run(context: ToolContext, arguments: Json) -> Json:
            if not (query := arguments["query"].strip()[:MAX_QUERY_CHARS]):
                raise nothing_found()
            return self.search(query, context.language)

        spec = self.spec(self.description, PARAMETERS)
        return [Tool(self.config, spec, run, most_items=self.most_results)]

    def hosted(self, provider: str) -> Json | None:
        return None if self.options.get("run_by") == "us" else self.declaration()

    def declaration(self) -> Json:
        theirs = {key: value for key, value in self.options.items() if key != "run_by"}
        return {"type": self.config.kind, **theirs}

    def post(self, url: str, key: str, request: Json, **headers: str) -> Any:
        """Ask a provider's API, whose address comes from the environment."""
        headers["Authorization"] = f"Bearer {key}"
        return json_of(
            outbound.send(
                "POST", url, json=request, headers=headers, timeout_s=self.timeout_s, trusted=True
            )
        )

    def ask_grok(
        self, query: str, language: str, tool: Json, allows: Callable[[str], bool]
    ) -> Json:
        """Search through xAI's Responses API. An answer that cites a barred source is dropped."""
        request = {
            "model": settings.XAI_SEARCH_MODEL,
            "input": (
                "Search, then answer in one or two plain sentences to be read aloud, in the "
                f"language with code {language}. If you find nothing, answer only NONE.\n\n{query}"
            ),
            "tools": [tool],
            "max_turns": 2,
            "store": False,  # or xAI keeps the caller's question for 30 days
        }
        reply = self.post(f"{settings.XAI_API_URL}/responses", settings.XAI_API_KEY, request)
        messages = [item for item in (reply or {}).get("output", []) if item["type"] == "message"]
        parts = [p for m in messages[-1:] for p in m["content"] if p["type"] == "output_text"]
        text = _CITATION.sub("", " ".join(part["text"] for part in parts)).strip()
        notes = [note for part in parts for note in part.get("annotations") or []]
        sources = list(dict.fromkeys(n["url"] for n in notes if n["type"] == "url_citation"))
        if text.rstrip(".") in ("", "NONE") or not all(map(allows, sources)):
            raise nothing_found()
        source = site_of(sources[0]) if sources else ""
        return {"summary": sourced(opening(text), source), "answer": text, "sources": sources}


def lacking(key: str) -> str:
    """The problem of a search that needs a provider's key, or ""."""
    if getattr(settings, key):
        return ""
    return _("It needs %s in the server's environment.") % key


def sourced(answer: str, source: str) -> str:
    if not source:
        return answer
    return _("According to %(source)s: %(answer)s") % {"source": source, "answer": answer}


def site_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")
