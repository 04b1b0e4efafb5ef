"""Why no call uses a tool, a collection or a document."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from tools.documents.index import answering
from tools.kinds.file_search import FileSearch
from tools.models import Document, ToolConfig


def why_no_agent(config: ToolConfig) -> str:
    agents = config.agents.all()
    if any(agent.enabled for agent in agents):
        return ""
    return _("Its agents are switched off") if agents else _("No agent has it")


class Searches:
    """What the agents that take calls can read of our own documents."""

    def __init__(self) -> None:
        self.agents: dict[str, set[str]] = defaultdict(set)  # their names, by collection
        self._languages: dict[int, set[str]] = defaultdict(set)  # that a document is read in
        for search in _in_use():
            agents = [agent for agent in search.config.agents.all() if agent.enabled]
            for collection in search.collections:
                self.agents[collection].update(agent.name for agent in agents)
            for pk in answering(search.collections).values_list("pk", flat=True):
                self._languages[pk].update(code for agent in agents for code in agent.languages)

    def why_unsearched(self, collection: str) -> str:
        return "" if collection in self.agents else _("No agent searches its collection")

    def why_unread(self, document: Document) -> str:
        """Of a document that has been indexed."""
        if why := self.why_unsearched(document.collection.name):
            return why
        if not (languages := self._languages.get(document.pk)):
            return _("Replaced by your own documents")
        if (
            document.language in languages
            or document.passages.filter(language__in=languages).exists()
        ):
            return ""
        return _("No agent speaks its language")


def _in_use() -> Iterator[FileSearch]:
    configs = ToolConfig.objects.filter(kind=ToolConfig.Kind.FILE_SEARCH, enabled=True)
    for config in configs.prefetch_related("agents"):
        if not (why_no_agent(config) or (search := FileSearch(config)).stores):
            yield search
