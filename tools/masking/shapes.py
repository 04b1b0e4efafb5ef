"""Which secret a value is, going by its shape, what it was said to be, and what was asked."""

import re
from collections.abc import Iterator, Set

from tools.masking.cards import OPENING, is_known
from tools.masking.values import Reading, Topic, Value
from tools.spoken.splitting import LETTERED_POSTCODE

OF_A_CARD = (Topic.CARD, Topic.SECURITY_CODE, Topic.EXPIRY)
SHAPES = {
    Topic.CARD: re.compile(r"[2-6]\d{3,}|\d{6,}"),
    Topic.SECURITY_CODE: re.compile(r"\d{3,9}"),
    Topic.EXPIRY: re.compile(r"\d{2,9}"),
    Topic.POSTCODE: re.compile(r"\w{3,14}"),
    Topic.PHONE: re.compile(r"\d{4,15}"),
    Topic.TOTAL: re.compile(r"[A-Z]{0,3}\d{1,7}[A-Z]{0,3}"),
}
WHOLE_PHONE = re.compile(r"0[1-9]\d{8,9}|00[1-9]\d{9,12}")
PREFIXED = re.compile(r"[A-Z]{3,}\d+")  # "CMD-1042" is an order's number, whatever was asked

Secret = tuple[Value, Topic]


def in_a_persons_words(reading: Reading, asked: Set[Topic], in_a_card: bool) -> Iterator[Secret]:
    """With `in_a_card`, a card's details were being given just before."""
    card_at = min(reading.cards)[0] if reading.cards else len(reading.sentence.text)
    orders = [each for each in reading.values if each.is_reference]
    order_lengths = {sum(map(str.isdecimal, each.characters)) for each in orders}
    for value in reading.values:
        if value.is_reference:
            continue
        in_a_card |= value.span[0] > card_at
        is_alone = value.follows_on or len(reading.sentence.words) <= len(value.groups) + 2
        may_be_the_order = Topic.REFERENCE in asked and value is reading.values[0]
        topic = (
            _named(value)
            or (in_a_card and _rest_of_a_card(value, is_alone))
            or (not may_be_the_order and _answer(value, asked, is_alone))
            or _evident(value, reading.sentence.text, order_lengths)
        )
        if topic:
            in_a_card |= topic in OF_A_CARD
            yield value, topic


def in_a_machines_words(reading: Reading) -> Iterator[Secret]:
    """The agent may repeat a secret before the caller's own words are transcribed."""
    for value in reading.values:
        topic = _named(value) if value.named else None
        is_the_shops = topic in (Topic.PHONE, Topic.EXPIRY) and len(value.characters) != 4
        if topic and topic is not Topic.TOTAL and not is_the_shops:
            yield value, topic


def _fits(value: Value, topic: Topic | None) -> bool:
    if topic not in SHAPES or value.is_measure or PREFIXED.fullmatch(value.characters):
        return False
    if value.is_money and topic is not Topic.TOTAL:
        return False
    return bool(SHAPES[topic].fullmatch(value.characters))


def _named(value: Value) -> Topic | None:
    if not _fits(value, value.topic):
        return None
    is_long = len(value.characters) > 5
    if value.topic is Topic.CARD and not (value.named or is_long):
        return None  # "my card was charged twice for 4012"
    is_sure = value.named and not is_long
    return value.topic if is_sure or not is_known(value.characters) else None


def _rest_of_a_card(value: Value, is_alone: bool) -> Topic | None:
    characters = value.characters
    if value.topic is Topic.EXPIRY:  # "September 2029"
        return Topic.EXPIRY
    if value.is_money or value.is_measure or value.before_a_name or not characters.isdecimal():
        return None
    if value.groups == [5]:  # a postcode, unless its check digit ends a card
        return None
    return Topic.CARD if is_alone or (len(characters) > 2 and not is_known(characters)) else None


def _answer(value: Value, asked: Set[Topic], is_alone: bool) -> Topic | None:
    if Topic.EXPIRY in asked and value.is_measure:
        return Topic.EXPIRY
    if len(value.characters) < 4 and value.characters.isdecimal() and not is_alone:
        asked = asked - {Topic.POSTCODE}  # a house's number
    if len(value.characters) > 12 and is_known(value.characters):
        return None
    return next((topic for topic in SHAPES if topic in asked and _fits(value, topic)), None)


def _evident(value: Value, text: str, order_lengths: set[int]) -> Topic | None:
    characters, start = value.characters, value.span[0]
    if LETTERED_POSTCODE.fullmatch(characters):
        topic = Topic.POSTCODE
    elif value.is_money or value.is_measure or not characters.isdecimal():
        return None
    elif WHOLE_PHONE.fullmatch(characters) or (text[start - 1 : start] == "+" and characters[8:]):
        topic = Topic.PHONE
    elif value.groups[:2] in ([4, 4], [4, 6]) and OPENING.match(characters):
        topic = Topic.CARD
    elif len(characters) == 5 and order_lengths and 5 not in order_lengths:
        topic = Topic.POSTCODE  # "order 1042, 75011"
    else:
        return None
    return None if is_known(characters) else topic
