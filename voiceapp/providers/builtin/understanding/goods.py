"""Putting one product in the place of any other.

An embedding of "has my trumpet gone out?" is mostly about trumpets, and no examples could name all
that shops sell. So in examples and turns alike, the classifier reads the pack's stand-in for each
product. "Has my flight left?" names none, and stays as it is.

Texts here are in lower case, with no punctuation and one space between words.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile

from tools.language import goods, packs
from tools.language.goods import MOST_NAMES, MOST_WORDS

FAMILIAR_FROM = 4  # uses in all the examples, from which an unlisted word is no product
TOPIC_SHARE = 0.05  # a word in this share of a class's examples is what the class is about


class Goods:
    def __init__(self, classes: Sequence[Sequence[str]], language: str) -> None:
        self._language, table = language, packs.read(language, "goods")
        self._stand_in: str = table["stand_in"]
        determiners = "|".join(" ".join(goods.written("determiners", language)).split())
        self._before = re.compile(rf"\b(?:{determiners})(?:(?<=')| )")
        self._names = set(goods.listed("goods", language))
        counts = Counter(word for texts in classes for text in texts for word in _words(text))
        self._kept = {word for word, count in counts.items() if count >= FAMILIAR_FROM}
        self._kept -= {_words(name)[-1] for name in self._names}
        self._kept.update(goods.listed("others", language), *map(_topics, classes))
        goods.fitted(language)  # while training, so that no turn waits for it

    def in_examples(self, texts: Sequence[str]) -> list[str]:
        """One class's examples. Only listed products are replaced, which needs no embedding.

        An example with a product that the class is about counts both ways.
        """
        topics, examples = _topics(texts), []
        for text in texts:
            names = {at: _longest(self._names, words) for at, words in self._phrases(text)}
            examples.append(self._replaced(text, names))
            if topics.intersection(" ".join(names.values()).split()):
                examples.append(text)
        return examples

    def in_turn(self, text: str) -> str:
        phrases = (
            (at, list(takewhile(self._may_name, words))) for at, words in self._phrases(text)
        )
        unfamiliar = islice(((at, words) for at, words in phrases if words), MOST_NAMES)
        return self._replaced(text, {at: self._name(words) for at, words in unfamiliar})

    def _phrases(self, text: str) -> list[tuple[int, list[str]]]:
        """Where each noun phrase starts, and the words that it may have."""
        starts = (each.end() for each in self._before.finditer(text))
        return [(at, text[at:].split(" ", MOST_WORDS)[:MOST_WORDS]) for at in starts]

    def _may_name(self, word: str) -> bool:
        return word.isalpha() and word not in self._kept

    def _name(self, words: list[str]) -> str:
        """The opening words that are most like a product: "lamp", of "lamp flickers"."""
        if listed := _longest(self._names, words):
            return listed
        best = max(_openings(words), key=lambda each: goods.likeness(each, self._language))
        return best if goods.likeness(best, self._language) >= goods.LEAST_LIKENESS else ""

    def _replaced(self, text: str, names: dict[int, str]) -> str:
        for at, name in reversed(names.items()):
            if name:
                text = text[:at] + self._stand_in + text[at + len(name) :]
        return text


def _topics(texts: Sequence[str]) -> set[str]:
    """These stay, so that a shop's tool for booking a bike repair keeps its bikes."""
    counts = Counter(word for text in texts for word in set(_words(text)))
    return {word for word, count in counts.items() if count >= TOPIC_SHARE * len(texts)}


def _longest(names: set[str], words: list[str]) -> str:
    return max(names.intersection(_openings(words)), key=len, default="")


def _openings(words: list[str]) -> list[str]:
    return [" ".join(words[:count]) for count in range(1, len(words) + 1)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
