"""Whether the shop's own documents can answer callers."""

from collections import defaultdict
from collections.abc import Iterator

from django.conf import settings
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from tools.models import Document, Passage
from voiceapp.calls.agents.usage import Searches
from voiceapp.calls.models import Agent
from voiceapp.doctor.findings import Finding, ok, todo, warning

MOST_TITLES_CHARS = 200


def documents() -> Iterator[Finding]:
    own = Document.objects.filter(is_demo=False).select_related("collection")
    if not own:
        yield todo(_("You have no document yet. The agent needs them to answer general questions."))
        return
    searches, by_obstacle = Searches(), defaultdict(list)
    for document in own:
        is_ready = document.state == Document.State.READY
        why = searches.why_unread(document) if is_ready else document.get_state_display()
        by_obstacle[why].append(document)
    if in_use := by_obstacle.pop("", []):
        yield ok(_("Documents that answer callers: %d.") % len(in_use))
        yield from _languages(in_use)
    for why, unread in by_obstacle.items():
        titles = Truncator(", ".join(map(str, unread))).chars(MOST_TITLES_CHARS)
        yield warning(_("%(why)s: %(titles)s.") % {"why": why, "titles": titles})


def _languages(in_use: list[Document]) -> Iterator[Finding]:
    spoken = {code for agent in Agent.objects.filter(enabled=True) for code in agent.languages}
    passages = Passage.objects.filter(document__in=in_use)
    for code, name in settings.LANGUAGES:
        if code in spoken and not passages.filter(language=code).exists():
            lack = _("An agent speaks this language, but no document is written in it: %s.")
            yield warning(lack % name)
