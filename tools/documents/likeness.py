"""Whether a caller's question is one that has a written answer, in a lesson or a FAQ.

A sentence's vector tells what it is about, and hardly what it asks: "Do you sell bikes?" is nearer
to "Do you rent bikes?" than "Can I hire a bicycle?" is. So questions are compared by their ideas,
which are their keywords, with the packs' synonyms counted as one.
"""

import re
from collections.abc import Set
from enum import IntEnum
from functools import cache, lru_cache
from itertools import permutations

from tools.documents import excerpt, places
from tools.documents.keywords import bare, keywords, words_of
from tools.documents.subjects import is_general
from tools.documents.vectors import KEPT_VECTORS, vector_of
from tools.language import goods, packs
from tools.language.sentences import last_question

Idea = str | int  # its name in the packs, or else a keyword

SELLING = "sell"  # a shop is asked this of anything that it has
NEAR_WORD = 0.68  # the cosine of two words that may stand for each other
NEAR_QUESTION = 0.55  # the cosine needed by a question that says more than the written one
NEAR_IN_FEWER_WORDS = 0.75  # and by one that only says less


class Likeness(IntEnum):
    OTHER = 0
    BROADER = 1  # the same act, of nothing in particular: the answer is better than none
    NEAR = 2  # the answer is of use, but its yes or no may be false
    SAME = 3


class Comparison:
    """Of what a caller asked with a written question and its answer.

    The caller has *added* some ideas to the written question, and *dropped* some. The added ones
    that the answer does not tell of are *unknown*. The dropped ones are *lacked*, unless they are
    only aspects, such as the price.
    """

    def __init__(self, query: str, question: str, answer: str, language: str) -> None:
        self._query, self._language = query, language
        self._texts = question, f"{question} {answer}"
        self._asked, self._written = _ideas(query, language), _ideas(question, language)
        self._told = _told(answer, language)
        self._asked_acts, self._written_acts = _acts(query, language), _acts(question, language)
        self._aspects = {SELLING, *packs.read(language, "search.aspects")}
        self._added = self._asked.keys() - self._written.keys()
        self._dropped = self._written.keys() - self._asked.keys()
        self._unknown = self._added - self._told - {SELLING}
        self._lacked = self._dropped - self._aspects

    def likeness(self) -> Likeness:
        if not self._asked.keys() - self._aspects or self.is_another_matter():
            return Likeness.OTHER
        if self._added | self._dropped <= {SELLING}:
            return Likeness.SAME
        if not self.needs_no_question():
            return Likeness.OTHER
        if self._is_near():
            return Likeness.NEAR
        is_broader = not self._added and self._asked.keys() <= self._written_acts
        return Likeness.BROADER if is_broader else Likeness.OTHER

    def is_another_matter(self) -> bool:
        """The caller asks of another act, as selling is to renting, or only names the thing."""
        if self._takes_an_act_for_goods():
            return True
        acts = packs.read(self._language, "search.acts").keys()
        asked, written = self._asked.keys() & acts, self._written.keys() & acts
        if written - {SELLING}:
            is_spoken_of = asked & (written | (self._told - {SELLING}))
            return not (is_spoken_of if asked else self._added - self._aspects)
        if asked:
            return asked != {SELLING} and asked.isdisjoint(self._told)
        # Whoever has one already is not asking if it is sold.
        owning = packs.read(self._language, "search.owning")
        return bool(written and re.search(owning, _plain(self._query)))

    def needs_no_question(self) -> bool:
        """Whether the answer, without its yes or no, cannot be taken for one to another question.

        Either it has all that the caller added, or it says itself what it is about.
        """
        is_about = (self._written.keys() - self._aspects) & self._told
        return self._has_all() or (bool(is_about) and self._lacked <= self._told)

    def substitutes(self) -> bool:
        """The caller has other words in place of the question's, as "cats" for "dogs".

        They may as well mean the same, as "spaniel" does. Vectors cannot tell which.
        """
        return bool(self._lacked) and self.asks_more()

    def asks_more(self) -> bool:
        """The caller has words that neither the question nor its answer accounts for."""
        return bool(self._unknown - self._aspects)

    def shares_an_idea(self) -> bool:
        return not self._asked.keys().isdisjoint(self._written)

    def is_in_the_answer(self) -> bool:
        """Some of what the caller added is, and what is not names no other goods."""
        is_told = (self._added - self._aspects) & self._told
        return bool(is_told) and not self._goods(self._asked, self._unknown)

    def is_on_other_goods(self) -> bool:
        """The question is on goods that the caller did not name, as "Can I return tea?" may be."""
        if named := self._goods(self._written, self._lacked):
            is_left_unsaid = self._texts[0].endswith("?") and named.isdisjoint(self._told)
            return self.substitutes() or is_left_unsaid
        # What a heading names and its answer repeats is what the rule is for, whatever it is.
        repeated = self._particulars(self._written, self._lacked & self._told)
        return bool(repeated and self._goods(self._asked, self._unknown))

    def meaning(self) -> float:
        """The cosine of the two, whatever story the caller told first."""
        queries = self._query, last_question(self._query)
        return max(self._cosine(query, text) for query in queries for text in self._texts)

    def _particulars(self, words: dict[Idea, str], ideas: Set[Idea]) -> dict[Idea, str]:
        """Those of the ideas that are no act, and no part of a shop's usual subjects."""
        language = self._language
        acts, is_embedded = (
            packs.read(language, "search.acts"),
            vector_of(self._query, language).any(),
        )
        names = {idea: words[idea] for idea in ideas if is_embedded and idea not in acts}
        return {idea: name for idea, name in names.items() if not is_general(name, language)}

    def _goods(self, words: dict[Idea, str], ideas: Set[Idea]) -> set[Idea]:
        names = self._particulars(words, ideas).items()
        return {
            idea
            for idea, name in names
            if goods.likeness(name, self._language) >= goods.LEAST_LIKENESS
        }

    def _takes_an_act_for_goods(self) -> bool:
        """Chain oil is not the oiling of chains, nor a sharpener sharpening, whatever the stems."""
        shared = self._asked.keys() & self._written.keys()
        if any(self._is_implement(self._asked[each], self._written[each]) for each in shared):
            return True
        sold, done = sorted([self._asked_acts, self._written_acts], key=lambda s: SELLING not in s)
        return sold == {SELLING} and SELLING not in done and not shared.isdisjoint(done)

    def _is_implement(self, *words: str) -> bool:
        """Whether one of the two names what does the other."""
        ending = packs.read(self._language, "search.implement_ending")
        for one, other in permutations(map(_plain, words)):
            found = re.match(rf"(\w{{3,}})(?:{ending})(?=s?$)", one)
            if found and other.startswith(found[1]) and not other.startswith(found[0]):
                return True
        return False

    def _has_all(self) -> bool:
        """A caller who leaves something out must have put the answer's own words in its place."""
        is_made_up_for = not self._lacked or bool(self._added - self._aspects)
        return bool(self._told) and not self._unknown and is_made_up_for

    def _is_near(self) -> bool:
        """No word of the question is replaced by an unlike one, and little is left out."""
        if self._has_all():
            return not self._lacked or self.meaning() >= NEAR_QUESTION
        if not self._unknown:
            return SELLING not in self._added and self.meaning() >= NEAR_IN_FEWER_WORDS
        return self.meaning() >= NEAR_QUESTION and self._makes_up_for_all()

    def _makes_up_for_all(self) -> bool:
        return all(any(self._are_alike(new, old) for new in self._unknown) for old in self._lacked)

    def _are_alike(self, new: Idea, old: Idea) -> bool:
        """No two acts are, nor two of the packs' ideas or countries, however near their vectors."""
        words = self._asked[new], self._written[old]
        if isinstance(new, str) and isinstance(old, str):
            return False
        if new in self._asked_acts or old in self._written_acts or self._is_implement(*words):
            return False
        if any(places.countries_in(each, self._language) for each in words):
            return False
        return self._cosine(*words) >= NEAR_WORD

    def _cosine(self, one: str, other: str) -> float:
        return float(vector_of(one, self._language) @ vector_of(other, self._language))


def listed_words(text: str, language: str) -> str:
    """Those of its words that the packs list as an idea."""
    ideas = _ideas(text, language).items()
    return " ".join(words for idea, words in ideas if isinstance(idea, str) and " " not in words)


@lru_cache(maxsize=KEPT_VECTORS)
def _told(answer: str, language: str) -> frozenset[Idea]:
    """Its ideas, and the aspects that it gives, as "25 euros" gives a price."""
    rest, aspects = excerpt.without_yes(answer), packs.read(language, "search.aspects")
    given = [name for name, each in aspects.items() if re.search(each["given"], _plain(rest))]
    return frozenset([*_ideas(rest, language), *given])


@lru_cache(maxsize=KEPT_VECTORS)
def _ideas(text: str, language: str) -> dict[Idea, str]:
    """Each with the words that gave it."""
    pattern, plain = _listed(language), _plain(text)
    ideas: dict[Idea, str] = {
        each.lastgroup: each[0] for each in pattern.finditer(plain) if each.lastgroup
    }
    left = set(words_of(pattern.sub(" ", plain)))
    noun = packs.read(language, "search.act_noun")
    for word in words_of(text):
        if bare(word) in left:
            as_verb = re.sub(noun["ending"], noun["as_verb"], word)
            ideas.update(dict.fromkeys(keywords(as_verb, language), word))
    return ideas


@lru_cache(maxsize=KEPT_VECTORS)
def _acts(question: str, language: str) -> frozenset[Idea]:
    """Those that the packs list, and whatever else the shop is asked to do."""
    pack = packs.read(language, "search")
    verbs = re.findall(pack["shops_verb"], _plain(question))
    ideas = _ideas(question, language).items()
    return frozenset(idea for idea, word in ideas if idea in pack["acts"] or bare(word) in verbs)


def _plain(text: str) -> str:
    return " ".join(re.sub("[-'’]", " ", bare(text.casefold())).split())


@cache
def _listed(language: str) -> re.Pattern[str]:
    pack = packs.read(language, "search")
    aspects = {name: each["asked"] for name, each in pack["aspects"].items()}
    tables = pack["acts"] | pack["synonyms"] | aspects
    named = [f"(?P<{name}>{written})" for name, written in tables.items()]
    every = "|".join([*named, *pack["incidental"]])
    return re.compile(rf"(?<!\w)(?:{every})(?!\w)")
