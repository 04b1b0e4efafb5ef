"""The classes that a turn is scored against: the tools' examples, and the packs' remarks."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tools.definitions.form_fields import MOST_SENTENCES
from tools.definitions.spec import ToolSpec
from tools.language import DEFAULT_LANGUAGE, packs
from voiceapp.providers.builtin.understanding.classifier import Classifier
from voiceapp.providers.builtin.understanding.meaning import Remark
from voiceapp.providers.builtin.understanding.phrasebook import name_in_words

KEPT_CLASSIFIERS = 16
FEW_EXAMPLES = 20
MAX_EXAMPLES = MOST_SENTENCES  # of a class, in each language


class Label(NamedTuple):
    """A tool, perhaps with a choice of its enum parameter or one of its facts; or a remark."""

    tool: str = ""
    choice: str = ""
    fact: str = ""
    remark: Remark | None = None

    def __str__(self) -> str:
        marked = {"": self.tool, "=": self.choice, "?": self.fact, ":": self.remark}
        return "".join(mark + name for mark, name in marked.items() if name)


class ExampleSet(NamedTuple):
    label: Label
    texts: tuple[str, ...]
    is_few: bool = False


_locks = threading.Lock()


def classifier_for(tools: Sequence[ToolSpec], language: str) -> Classifier[Label]:
    """Calls with the same examples share one. It blocks while it trains on new ones."""
    sets = example_sets(tools, language)
    with _locks:
        lock = _lock_for(sets, language)
    with lock:
        return trained(sets, language)


def example_sets(tools: Sequence[ToolSpec], language: str) -> tuple[ExampleSet, ...]:
    # Only the dialogue can tell that words add to a request.
    asked_for = [tool for tool in tools if tool.role != "adds_words"]
    sets = [each for tool in asked_for for each in _tool_sets(tool, language)]
    sets += [
        ExampleSet(Label(remark=remark), _texts(packs.by_language(f"remarks.{remark}"), language))
        for remark in Remark
    ]
    return tuple(each for each in sets if each.texts)


@lru_cache(maxsize=KEPT_CLASSIFIERS)
def _lock_for(sets: tuple[ExampleSet, ...], language: str) -> threading.Lock:
    """Calls that need the same classifier wait for one training, and no other call waits."""
    return threading.Lock()


@lru_cache(maxsize=KEPT_CLASSIFIERS)
def trained(sets: tuple[ExampleSet, ...], language: str) -> Classifier[Label]:
    return Classifier(
        {each.label: each.texts for each in sets},
        language,
        background=Label(remark=Remark.OUT_OF_SCOPE),
        small_sets=[each.label for each in sets if each.is_few],
    )


def _tool_sets(tool: ToolSpec, language: str) -> Iterator[ExampleSet]:
    choices, facts = _by_name(tool.choice_examples), _by_name(tool.follow_ups)
    count = sum(len(each.get(language, ())) for each in (tool.examples, *choices.values()))
    is_few = count < FEW_EXAMPLES
    texts = _texts(tool.examples, language)
    if is_few:
        texts += tuple(filter(None, [name_in_words(tool.name), tool.description.split(". ")[0]]))
    yield ExampleSet(Label(tool.name), texts, is_few)
    for choice, examples in choices.items():
        yield ExampleSet(Label(tool.name, choice=choice), _texts(examples, language), is_few)
    for fact, examples in facts.items():
        yield ExampleSet(Label(tool.name, fact=fact), _texts(examples, language))


def _by_name(table: Mapping[str, Mapping[str, list[str]]]) -> dict[str, dict[str, list[str]]]:
    """A table by language and then by name, the other way round."""
    names = sorted({name for each in table.values() for name in each})
    return {name: {code: each.get(name, []) for code, each in table.items()} for name in names}


def _texts(examples: Mapping[str, list[str]], language: str) -> tuple[str, ...]:
    """The embedder of any other language reads English too, and so learns from both."""
    sources = dict.fromkeys([language, DEFAULT_LANGUAGE])
    return tuple(text for each in sources for text in list(examples.get(each, ()))[:MAX_EXAMPLES])
