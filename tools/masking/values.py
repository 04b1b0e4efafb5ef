"""The numbers and codes in a text, each with what it was said to be."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from tools.language import packs
from tools.masking.cards import Span, cards, span
from tools.spoken.codes import APOLOGIES, BEFORE_A_LATE_CUE, BEFORE_A_MENTION, MONTHS, WRITTEN_DATE
from tools.spoken.spelling import CURRENCIES, UNITS, Piece, spellings
from tools.spoken.splitting import joined, split_codes
from tools.spoken.words import Sentence, fold


class Topic(Enum):
    REFERENCE = auto()  # of an order, a parcel or a loyalty card: no secret
    SECURITY_CODE = auto()
    EXPIRY = auto()
    CARD = auto()
    POSTCODE = auto()
    PHONE = auto()
    EMAIL = auto()
    TOTAL = auto()


def _longest_first(topic: Topic) -> str:
    return "|".join(sorted(packs.listed(f"masking.topics.{topic.name}"), key=len, reverse=True))


TOPICS = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'(?P<{t.name}>{_longest_first(t)})' for t in Topic)})(?![a-z])"
)
NUMBER_WORDS = packs.words("masking.questions.number")
REQUESTS = packs.words("masking.questions.requests")
BEFORE_A_LATE_TOPIC = BEFORE_A_LATE_CUE | packs.words("masking.questions.before_a_late_topic")
ABOUT = packs.words("masking.questions.about")
SHORT_SENTENCE_WORDS = 5  # "And your postcode", "My card number is"
REACH_WORDS = 8  # from a topic to its value
CLOSE_WORDS = 2  # "postcode, it is 75011"
NAME = re.compile(rf" ([A-Z][a-z]{{2}}|{packs.pattern('masking.addresses.streets')}\b)")
DATE_OR_TIME = re.compile(rf"{WRITTEN_DATE.pattern}|\d\d?[:h]\d\d")


class Mention(NamedTuple):
    topic: Topic
    first: int
    last: int


@dataclass(slots=True)
class Value:
    characters: str
    span: Span
    groups: list[int]  # the length of each part as it was said
    topic: Topic | None = None
    named: bool = False  # its topic is close to it
    follows_on: bool = False  # it goes on from the value or card before, or corrects it
    corrects: bool = False
    before_a_name: bool = False  # as in an address: "120 Hill Lane", "1000 Bruxelles"
    is_money: bool = False
    is_measure: bool = False  # a count, a date or a time

    @property
    def is_reference(self) -> bool:
        return self.topic is Topic.REFERENCE and self.named


class Reading:
    """A text, parsed once."""

    def __init__(self, text: str, language: str) -> None:
        self.sentence = Sentence(storable(text), language)
        self.stretches = list(spellings(self.sentence))
        self.cards = list(cards(self.sentence, self.stretches))

    @cached_property
    def mentions(self) -> list[Mention]:
        words = self.sentence.words
        firsts = {word.start: index for index, word in enumerate(words)}
        lasts = {word.end: index for index, word in enumerate(words)}
        return [
            Mention(Topic[str(match.lastgroup)], firsts[start], lasts[end])
            for match, start, end in self.sentence.search(TOPICS)
        ]

    @cached_property
    def values(self) -> list[Value]:
        """All but the whole cards."""
        values: list[Value] = []
        mentions = deque(self.mentions if self.stretches else ())
        waiting: Mention | None = None  # a topic whose value has not come
        last = -1
        for pieces in self._codes():
            value, first = self._value(pieces), pieces[0].first
            between = [word.text for word in self.sentence.words[last + 1 : first]]
            named = []
            while mentions and mentions[0].last < first:
                named.append(mentions.popleft())
            for mention in named:
                waiting = waiting if waiting and self._is_aside(mention) else mention
            last = pieces[-1].last
            value.corrects = not APOLOGIES.isdisjoint(between[-REACH_WORDS:])
            if named and named[-1] is not waiting and named[-1].last == first - 1:
                value.topic, value.named = named[-1].topic, True  # "the postcode of order 1042 is"
            elif waiting and waiting.topic is Topic.POSTCODE and ABOUT.intersection(between[-1:]):
                value.topic, value.named = Topic.REFERENCE, True  # "the postcode for 1042 is"
            elif waiting and (first - waiting.last <= REACH_WORDS or _is_surely(waiting, value)):
                value.topic, value.named = waiting.topic, first - waiting.last <= CLOSE_WORDS + 1
                waiting = waiting if value.is_measure else None
            elif mentions and self._is_named_after(last, mentions[0]):
                value.topic, value.named = mentions.popleft().topic, True
            elif values and (value.corrects or len(between) <= CLOSE_WORDS):
                value.topic, value.follows_on = values[-1].topic, True
            if value.is_reference and set(self.sentence.words[first].gap) & set(",?!"):
                value.named = False  # "Where is my order? SW1A 1AA"
            values.append(value)
        return values

    def groups_in(self, place: Span) -> list[str]:
        """The digits there, as they were grouped."""
        words = self.sentence.words
        return [
            piece.characters
            for stretch in self.stretches
            for piece in stretch
            if piece.characters.isdecimal() and words[piece.first].start in range(*place)
        ]

    def asks_for(self) -> set[Topic]:
        """The topics that it raises without giving their value."""
        given = {value.topic for value in self.values if value.named}
        if any(value.is_money for value in self.values):
            given.add(Topic.TOTAL)
        words = self.sentence.words
        return {
            topic
            for topic, first, last in self.mentions
            if words[first].start in self._in_requests
            and (
                topic not in {Topic.REFERENCE, Topic.CARD, *given}
                or any(word.text in NUMBER_WORDS for word in words[first : last + 1])
            )
        }

    @cached_property
    def _in_requests(self) -> set[int]:
        """The places in the text that are in a question, or in a sentence that may be one."""
        places: set[int] = set()
        for match in re.finditer(r"[^.!?]+[.!?]*", self.sentence.text):
            words = [fold(word) for word in re.findall(r"\w+", match[0])]
            if (
                "?" in match[0]
                or len(words) <= SHORT_SENTENCE_WORDS
                or REQUESTS.intersection(words)
            ):
                places.update(range(*match.span()))
        return places

    def _codes(self) -> Iterator[list[Piece]]:
        """Those with a digit. In capitals, a topic such as "CVV" would pass for a part of one."""
        words = self.sentence.words
        taken = {i for each in self.mentions for i in range(each.first, each.last + 1)}
        in_a_card = {place for start, end in self.cards for place in range(start, end)}

        def is_free(piece: Piece) -> bool:
            return piece.first not in taken and words[piece.first].start not in in_a_card

        for stretch in self.stretches:
            for free, pieces in groupby(stretch, is_free):
                for code in split_codes(list(pieces), is_named=False) if free else ():
                    if any(piece.characters.isdecimal() for piece in code):
                        yield code

    def _value(self, pieces: list[Piece]) -> Value:
        sentence, characters = self.sentence, joined(pieces)
        start, end = span(sentence, pieces[0], pieces[-1])
        before, after = sentence.at(pieces[0].first - 1), sentence.at(pieces[-1].last + 1)
        around = sentence.text[max(start - 1, 0) : start] + sentence.text[end : end + 2]
        return Value(
            characters,
            (start, end),
            [len(piece.characters) for piece in pieces],
            before_a_name=len(pieces) == 1 and bool(NAME.match(sentence.text, end)),
            is_money=after in CURRENCIES or not set(around).isdisjoint("€£$"),
            is_measure=(len(characters) < 4 and (after in UNITS or after in MONTHS))
            or (before in MONTHS and len(characters) <= 4)
            or bool(DATE_OR_TIME.match(sentence.text, start)),
        )

    def _is_aside(self, mention: Mention) -> bool:
        """As the order is in "the postcode for my order"."""
        before = {self.sentence.at(mention.first - step) for step in (1, 2)}
        return mention.topic in (Topic.REFERENCE, Topic.CARD) and bool(before & BEFORE_A_MENTION)

    def _is_named_after(self, last: int, mention: Mention) -> bool:
        """As in "75011 is my postcode"."""
        return self.sentence.at(last + 1) in BEFORE_A_LATE_TOPIC and mention.first - last <= 4


def _is_surely(mention: Mention, value: Value) -> bool:
    """Five digits are a postcode however long ago in the text one was promised."""
    return mention.topic is Topic.POSTCODE and len(value.characters) == 5


@lru_cache(maxsize=1024)
def topic_of_key(key: str, language: str) -> Topic | None:
    """What a key such as "order_number" or "cardCvv" says of its value."""
    mentions = Reading(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key), language).mentions
    return mentions[-1].topic if mentions else None


def storable(text: str) -> str:
    """Without what a database refuses: NUL, and half of a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()
