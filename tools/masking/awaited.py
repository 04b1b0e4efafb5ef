"""Secrets that were spoken of and are yet to come: "My CVV? Hang on, let me get my wallet".

Unlike the answer to a question, they may come after other turns and other questions, so only a
number with just the right shape is taken for one.
"""

import re
from collections.abc import Iterable, Set

from tools.language import packs
from tools.masking import shapes
from tools.masking.cards import OPENING, is_known
from tools.masking.values import Reading, Topic, Value
from tools.spoken.codes import MONTHS
from tools.spoken.words import fold

TURNS_AWAITED = 6  # of the caller's
ALWAYS_SECRET = {Topic.SECURITY_CODE, Topic.EXPIRY, Topic.POSTCODE}  # so any mention announces one
MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])(20)?[23]\d")
YEAR = re.compile(r"(20)?[23]\d")
STREET = re.compile(rf",?( [^\W\d]+){{0,3}} {packs.pattern('masking.addresses.kinds')}\b", re.I)


class Awaited:
    def __init__(self) -> None:
        self._turns_left: dict[Topic, int] = {}

    @property
    def topics(self) -> Set[Topic]:
        return self._turns_left.keys()

    def expect(self, topics: Iterable[Topic]) -> None:
        self._turns_left |= dict.fromkeys(topics, TURNS_AWAITED)

    def take_turn(self, reading: Reading, given: set[Topic]) -> None:
        """A card's details stay awaited once `given`, as they come together and get corrected."""
        named = {mention.topic for mention in reading.mentions} & ALWAYS_SECRET
        explained = {value.topic for value in reading.values if value.named}
        self._turns_left = {topic: left - 1 for topic, left in self._turns_left.items() if left > 1}
        self.expect(((named - explained) | reading.asks_for()) - {Topic.REFERENCE})
        for topic in given.difference(shapes.OF_A_CARD):
            self._turns_left.pop(topic, None)
        if reading.cards or Topic.CARD in given:
            self.expect([Topic.SECURITY_CODE, Topic.EXPIRY])

    def found_in(self, reading: Reading, asked: Set[Topic]) -> list[shapes.Secret]:
        return [
            (value, topic)
            for value in (reading.values if self.topics else ())
            if not value.is_reference
            and (topic := self._surely(value, reading) or self._likely(value, reading, asked))
            and not is_known(value.characters)
        ]

    def _surely(self, value: Value, reading: Reading) -> Topic | None:
        """Whatever has been asked since."""
        characters, text = value.characters, reading.sentence.text
        if value.is_money or not characters.isdecimal():
            return None
        if Topic.EXPIRY in self.topics and _is_expiry(value, text):
            return Topic.EXPIRY
        if value.is_measure:
            return None
        if Topic.SECURITY_CODE in self.topics and len(characters) == 3:
            is_a_house = STREET.match(text, value.span[1])
            return None if is_a_house or value.topic is Topic.TOTAL else Topic.SECURITY_CODE
        is_a_postcode = Topic.POSTCODE in self.topics and len(characters) == 5
        return Topic.POSTCODE if is_a_postcode else None

    def _likely(self, value: Value, reading: Reading, asked: Set[Topic]) -> Topic | None:
        """With no other question open."""
        characters = value.characters
        if asked or value.is_measure or value.before_a_name:
            return None
        is_alone = len(reading.sentence.words) <= len(value.groups) + 3
        is_amount = value.is_money or (len(value.groups) == 2 and value.groups[1] == 2)
        if Topic.TOTAL in self.topics and is_amount and is_alone:
            return Topic.TOTAL
        if value.is_money or not characters.isdecimal():
            return None
        if Topic.CARD in self.topics and len(characters) >= 4 and OPENING.match(characters):
            return Topic.CARD
        if not shapes.is_bare_four_digits(value, reading):
            return None
        if not self.topics.isdisjoint(shapes.OF_A_CARD):
            return Topic.CARD
        return next((each for each in (Topic.POSTCODE, Topic.PHONE) if each in self.topics), None)


def _is_expiry(value: Value, text: str) -> bool:
    """As in "09/29", "oh nine twenty-nine" and "September 2029", but not "15 March 2027"."""
    characters, (start, _) = value.characters, value.span
    *_, day, month = "", "", *fold(text[max(start - 20, 0) : start]).split()
    if month in MONTHS:
        return bool(YEAR.fullmatch(characters)) and not day[:1].isdecimal()
    is_no_order_number = len(value.groups) > 1 or characters.startswith("0")
    return is_no_order_number and bool(MONTH_AND_YEAR.fullmatch(characters))
