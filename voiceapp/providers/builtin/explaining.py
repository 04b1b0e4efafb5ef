"""What the rules made of a caller's turn, and why, for an admin who is trying the agent.

It names parameters and never their values, which may be proofs.
"""

from collections.abc import Iterator

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.state import Request
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import Meaning
from voiceapp.providers.builtin.understanding.parameters import UTTERANCE, parameters_of

_TAUGHT = gettext_lazy("It is like a lesson that was taught on the desk.")
_PLAIN = {
    c.DoWithout: gettext_lazy("The caller does not have what was asked for."),
    c.Add: gettext_lazy("More on the same request."),
    c.AskNextStep: gettext_lazy("A question on what happens next."),
    c.Yes: gettext_lazy("A yes."),
    c.No: gettext_lazy("A no."),
    c.Drop: gettext_lazy("The caller drops the request."),
    c.Repeat: gettext_lazy("A request to hear it again."),
    c.Retell: gettext_lazy("A request to hear it again."),
    c.Person: gettext_lazy("A request for a person, which wins over the rest of the turn."),
    c.Urgent: gettext_lazy("An urgent matter, which goes to staff at once."),
    c.Goodbye: gettext_lazy("A goodbye, and nothing else."),
    c.SmallTalk: gettext_lazy("A remark that needs no tool."),
    c.SwitchLanguage: gettext_lazy("A wish for another language."),
}


def explain(turn: c.Turn, understanding: Understanding) -> str:
    """A line for each of its commands, in the call's language."""
    with translation.override(understanding.phrasebook.language):
        lines = (_sentences(each, turn.meaning, understanding) for each in turn.commands)
        return "\n".join(" ".join(sentences) for sentences in lines)


def _sentences(
    command: c.Command, meaning: Meaning | None, understanding: Understanding
) -> Iterator[str]:
    match command:
        case c.Start(request) if understanding.tools[request.tool].role == "documents":
            yield from _for_the_documents(request.words, meaning, understanding)
        case c.AskDocuments(question):
            yield from _for_the_documents(question, meaning, understanding)
        case c.Start(request):
            yield _("A request for %s.") % request.tool
            yield from _values(request, understanding)
            yield _why(request, meaning, understanding)
        case c.AskFact(request):
            about = {"tool": request.tool, "facts": ", ".join(request.facts)}
            yield _("A follow-up question to %(tool)s, on: %(facts)s.") % about
        case c.Give(requests):
            yield _("An answer to the agent's question.")
            for request in requests[:1]:
                yield from _values(request, understanding)
        case c.Correct(request):
            yield _("A correction to the request for %s.") % request.tool
        case c.AskFor(request, name):
            parameter = parameters_of(understanding.tools[request.tool])[name]
            noun = parameter.noun(understanding.phrasebook)
            yield _("The caller speaks of %s, but does not give it.") % noun
        case c.Unclear(candidates) if candidates:
            tools = ", ".join(dict.fromkeys(each.tool for each in candidates))
            yield _("Not sure. It is a little like the examples of: %s.") % tools
        case c.Unclear():
            yield _("Nothing that the agent can act on: no tool's examples or document fit it.")
            yield _("Add it to a tool's examples, or answer it in your FAQ.")
        case _:
            yield str(_PLAIN.get(type(command), ""))


def _for_the_documents(
    question: str, meaning: Meaning | None, understanding: Understanding
) -> Iterator[str]:
    yield _("A question for the documents.")
    if meaning and meaning.is_taught:
        yield str(_TAUGHT)
    elif understanding.is_documented(meaning.text if meaning else question):
        yield _("One of their passages is on this subject.")
    else:
        yield _("It is worded as a general question, rather than as one on an order.")


def _values(request: Request, understanding: Understanding) -> Iterator[str]:
    """The caller's whole request is no value that was picked out of it."""
    nouns = [
        parameter.noun(understanding.phrasebook)
        for name, parameter in parameters_of(understanding.tools[request.tool]).items()
        if name in request.arguments and parameter.format != UTTERANCE
    ]
    if nouns:
        yield _("Values so far: %s.") % ", ".join(nouns)


def _why(request: Request, meaning: Meaning | None, understanding: Understanding) -> str:
    if not (meaning and request.tool in meaning.tools):
        return _("That follows from the values in the turn and from the call so far.")
    if meaning.is_taught:
        return str(_TAUGHT)
    words = next(each.words for each in meaning.intents if each.tool == request.tool)
    example = understanding.example_like(request.tool, words)
    if meaning.sure:
        return _("It is clearly like that tool's examples, such as “%s”.") % example
    return _("It is only somewhat like that tool's examples, such as “%s”.") % example
