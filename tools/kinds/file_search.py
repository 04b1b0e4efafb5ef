"""Document search: in our own collections, or in stores that a provider keeps."""

from dataclasses import replace

from django import forms
from django.conf import settings
from django.db import OperationalError, close_old_connections, connection
from django.utils.translation import gettext_lazy as _

from tools.definitions.form_fields import LinesField
from tools.definitions.spec import Knows, ToolSpec
from tools.documents import taught
from tools.documents.keywords import unnumbered
from tools.documents.search import Hit, knows, search
from tools.kinds.remote import in_url
from tools.kinds.replies import nothing_found
from tools.kinds.search import Search, SearchOptions, lacking, sourced
from tools.language.sentences import opening, title_of
from tools.models import Collection, Passage
from tools.registry import Json, ToolError

MOST_RELATED = 3


class Options(SearchOptions):
    either = ("collections", "vector_store_ids")
    field_order = ["collections", "max_num_results", "vector_store_ids"]

    collections = LinesField(
        label=_("Collections"), most=50, help_text=_("With none, the default one is searched.")
    )
    max_num_results = forms.IntegerField(
        label=_("Most results"), required=False, min_value=1, max_value=50
    )
    vector_store_ids = LinesField(
        label=_("The provider's own stores"),
        most=10,
        help_text=_("In place of collections: ids from xAI or OpenAI (vs_…), one a line."),
    )


class FileSearch(Search):
    options_form = Options
    default_name = "search_files"
    role = "documents"
    default_results = 5
    description = "Searches the shop's own documents, such as its policies, manuals and FAQ."

    @property
    def stores(self) -> list[str]:
        return self.options.get("vector_store_ids", [])

    @property
    def collections(self) -> list[str]:
        return self.options.get("collections", [Collection.DEFAULT])

    def problem(self) -> str:
        key = "OPENAI_API_KEY" if self._at_openai() else "XAI_API_KEY"
        return lacking(key) if self.stores else ""

    def notice(self) -> str:
        passages = Passage.objects.filter(document__collection__name__in=self.collections)
        return "" if self.stores or passages.exists() else str(_("It has no documents yet."))

    def hosted(self, provider: str) -> Json | None:
        if not self.stores or (self._at_openai() and settings.OPENAI_API_KEY):
            return None
        return super().hosted(provider)

    def spec(self, description: str, parameters: Json, changes_things: bool = False) -> ToolSpec:
        spec = super().spec(description, parameters)
        return spec if self.stores else replace(spec, knows=self._knows)

    def is_remote(self) -> bool:
        return bool(self.stores)

    def search(self, query: str, language: str) -> Json:
        most = self.most_results
        if not self.stores:
            hits = self._search_ours(query, language)
        else:
            hits = (self._ask_openai if self._at_openai() else self._ask_xai)(query, most)[:most]
        if not hits:
            raise nothing_found()
        best, results = hits[0], [_result(hit) for hit in hits]
        if not (words := opening(best.text) if self.stores else best.excerpt):
            error = self._offer_of(best.section) if best.is_offered else nothing_found()
            error.output["related"] = results[:MOST_RELATED]  # a language model may see an answer
            raise error
        return {"summary": sourced(words, best.source if best.titled else ""), "results": results}

    def _offer_of(self, heading: str) -> ToolError:
        """A heading is a query that finds its own passage."""
        if heading.endswith("?"):
            message = _("I'm not sure about that. Would you like our answer to “%s”?")
        else:
            message = _("I'm not sure about that. Would you like to hear what we say under “%s”?")
        return ToolError(
            message % unnumbered(heading).rstrip(" \xa0?:."),
            code="no_answer",
            offer=self.config.name,
            offer_arguments={"query": heading},
        )

    def _search_ours(self, query: str, language: str) -> list[Hit]:
        """A taught answer comes alone: a passage beside it may be what it was to put right."""
        if answer := taught.answer(query, language, self.config.name, self.collections):
            return [answer]
        hits = search(query, language, self.collections, self.most_results)
        near = taught.related(query, language, self.config.name, self.collections)
        return [*hits[:1], near, *hits[1:]][: self.most_results] if near else hits

    def _knows(self, question: str, language: str) -> Knows:
        try:
            if taught.answer(question, language, self.config.name, self.collections):
                return Knows.TAUGHT
            return knows(question, language, self.collections)
        except OperationalError:
            return Knows.NOT_AT_ALL
        finally:
            if not connection.in_atomic_block:
                close_old_connections()  # the thread is not ours

    def _at_openai(self) -> bool:
        return all(store.startswith("vs_") for store in self.stores)

    def _ask_openai(self, query: str, most: int) -> list[Hit]:
        found = [
            each
            for store in self.stores
            for each in self.post(
                f"{settings.OPENAI_API_URL}/vector_stores/{in_url(store)}/search",
                settings.OPENAI_API_KEY,
                {"query": query, "max_num_results": most},
                **{"OpenAI-Beta": "assistants=v2"},
            )["data"]
        ]
        return [
            Hit(title_of(each["filename"]), " ".join(part["text"] for part in each["content"]))
            for each in sorted(found, key=lambda each: -each["score"])
        ]

    def _ask_xai(self, query: str, most: int) -> list[Hit]:
        request = {"query": query, "source": {"collection_ids": self.stores}, "limit": most}
        reply = self.post(f"{settings.XAI_API_URL}/documents/search", settings.XAI_API_KEY, request)
        source = str(_("our documents"))  # its matches carry no file name
        return [Hit(source, each["chunk_content"]) for each in reply.get("matches", [])]


def _result(hit: Hit) -> Json:
    fields = {"source": hit.source, "section": hit.section, "text": hit.text}
    return {key: text for key, text in fields.items() if text}
