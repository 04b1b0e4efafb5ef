"""Why no call uses a tool, a collection or a document."""

from collections import defaultdict

from django.utils.translation import gettext as _

from tools.documents.index import answering
from tools.kinds.file_search import FileSearch
from tools.models import Document, ToolConfig


def why_no_agent(config: ToolConfig) -> str:
    agents = config.agents.all()
    if any(agent.enabled for agent in agents):
        return ""
    return _("Its agents are switched off") if agents else _("No agent has it")


def why_unused(name: str) -> str:
    """Of a ready-made tool."""
    if not (config := ToolConfig.objects.filter(name=name).first()):
        return _("Deleted")
    return why_no_agent(config) if config.enabled else _("Switched off")


class Searches:
    """What the agents that take calls can read of our own documents."""

    def __init__(self) -> None:
        self.agents: dict[str, set[str]] = defaultdict(set)  # their names, by collection
        self._languages: dict[int, set[str]] = defaultdict(set)  # that a document is read in
        self._switched_off: dict[str, str] = {}  # what would search a collection, if it were on
        configs = ToolConfig.objects.filter(kind=ToolConfig.Kind.FILE_SEARCH)
        for search in map(FileSearch, configs.prefetch_related("agents")):
            if search.stores or not search.config.agents.all():
                continue
            if why := _what_is_off(search.config):
                self._switched_off |= dict.fromkeys(search.collections, why)
                continue
            agents = [agent for agent in search.config.agents.all() if agent.enabled]
            for collection in search.collections:
                self.agents[collection].update(agent.name for agent in agents)
            for pk in answering(search.collections).values_list("pk", flat=True):
                self._languages[pk].update(code for agent in agents for code in agent.languages)

    def what_is_off(self, collection: str) -> str:
        return self._switched_off.get(collection, "")

    def _why_unsearched(self, collection: str) -> str:
        if collection in self.agents:
            return ""
        return self.what_is_off(collection) or _("No agent searches its collection")

    def why_unread(self, document: Document) -> str:
        """Of a document that has been indexed."""
        if why := self._why_unsearched(document.collection.name):
            return why
        if not (languages := self._languages.get(document.pk)):
            return _("Replaced by your own documents")
        if (
            document.language in languages
            or document.passages.filter(language__in=languages).exists()
        ):
            return ""
        return _("No agent speaks its language")


def _what_is_off(config: ToolConfig) -> str:
    if not config.enabled:
        return _("The tool %s is switched off") % config.name
    return _("The agents that search it are switched off") if why_no_agent(config) else ""
