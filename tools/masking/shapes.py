"""Which secret a value is, going by its shape, what it was said to be, and what was asked."""

import re
from collections.abc import Iterator, Set

from tools.masking.cards import OPENING, is_known
from tools.masking.values import Reading, Topic, Value
from tools.spoken import FORMATS, Found
from tools.spoken.emails import LEAD_INS, SIGNS
from tools.spoken.splitting import LETTERED_POSTCODE
from tools.spoken.words import fold

OF_A_CARD = (Topic.CARD, Topic.SECURITY_CODE, Topic.EXPIRY)
SHAPES = {
    Topic.CARD: re.compile(r"[2-6]\d{3,}|\d{6,}"),
    Topic.SECURITY_CODE: re.compile(r"\d{3,9}"),
    Topic.EXPIRY: re.compile(r"\d{2,9}"),
    Topic.POSTCODE: re.compile(r"\w{3,14}"),
    Topic.PHONE: re.compile(r"\d{4,15}"),
    Topic.TOTAL: re.compile(r"[A-Z]{0,3}\d{1,7}[A-Z]{0,3}"),
}
WHOLE_PHONE = re.compile(r"0[1-9]\d{8,9}|00[1-9]\d{9,12}|1?[2-9]\d\d[2-9]\d{6}")
PREFIXED = re.compile(r"[A-Z]{3,}\d+")  # "CMD-1042" is an order's number, whatever was asked
AT = "|".join(word for word, sign in SIGNS.items() if sign == "@")
PHRASE = re.compile(rf"(\w+ )*\w{{2,}} \w+ ({AT}) ", re.I)  # two words or more, then "at"
CLAUSE_END = re.compile(r"[,.;:!?]")

Secret = tuple[Value, Topic]


def in_a_persons_words(reading: Reading, asked: Set[Topic], in_a_card: bool) -> Iterator[Secret]:
    """With `in_a_card`, a card's details were being given just before."""
    text, values = reading.sentence.text, reading.values
    card_ends = [end for _, end in reading.cards]
    order_lengths = _order_lengths(values)
    for value in values:
        if value.is_reference:
            # Whatever it is called, "(212) 555-0147" is written as no order's number is.
            shape = _evident(value, text, set()) if len(value.groups) > 1 else None
            if shape is Topic.PHONE or (shape is Topic.POSTCODE and len(value.characters) > 5):
                yield value, shape
            continue
        start, is_order = value.span[0], Topic.REFERENCE in asked and value is values[0]
        in_a_card |= bool(card_ends) and start > card_ends[0]
        is_near_a_card = in_a_card or (bool(card_ends) and len(value.characters) == 3)
        is_alone = value.follows_on or len(reading.sentence.words) <= len(value.groups) + 2
        topic = (
            _named(value)
            or (Topic.CARD if start - 1 in card_ends and value.characters[1:].isdecimal() else None)
            or (is_near_a_card and _rest_of_a_card(value, is_alone and not is_order))
            or (not is_order and _answer(value, asked, is_alone))
            or _evident(value, text, order_lengths)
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


def emails(reading: Reading, asked: Set[Topic]) -> Iterator[Found]:
    """Unless an address was expected, "I bought 2 at example.com" is none."""
    sentence = reading.sentence
    for found in FORMATS["email"](sentence):
        said, name = sentence.text[found.start : found.end], found.value.partition("@")[0]
        is_a_phrase = name.isalnum() and PHRASE.match(said) and "@" not in said
        if not is_a_phrase or Topic.EMAIL in {*asked, *(each.topic for each in reading.mentions)}:
            yield found


def totals(reading: Reading, secrets: list[Secret]) -> Iterator[Found]:
    """The whole of each total among the secrets: "55 pounds 20" is two values."""
    starts = {value.span[0] for value, topic in secrets if topic is Topic.TOTAL}
    amounts = FORMATS["amount"](reading.sentence) if starts else ()
    return (amount for amount in amounts if amount.start in starts)


def is_bare_four_digits(value: Value, reading: Reading) -> bool:
    """As a postcode is given: "it's 2000", "order 1042, 2000", "2000 Antwerpen".

    Among other words, four digits are more often a year, a quantity or an order's number.
    """
    if len(value.characters) != 4 or not value.characters.isdecimal():
        return False
    text, (start, end) = reading.sentence.text, value.span
    before, after = CLAUSE_END.split(text[:start])[-1], CLAUSE_END.split(text[end:])[0]
    opening = [fold(word) for word in before.split()]
    is_given = not opening or (len(opening) <= 2 and not LEAD_INS.isdisjoint(opening))
    is_asked_about = bool(opening) and text[end:].lstrip().startswith("?")
    return value.before_a_name or (is_given and not after.strip() and not is_asked_about)


def _order_lengths(values: list[Value]) -> set[int]:
    """How many digits the order numbers have, if there is something to tell from them."""
    if len(values) < 2 or not any(len(each.characters) == 5 for each in values):
        return set()
    return {
        sum(map(str.isdecimal, each.characters))
        for each in values
        if each.is_reference or PREFIXED.fullmatch(each.characters) or is_known(each.characters)
    }


def _fits(value: Value, topic: Topic | None) -> bool:
    if topic not in SHAPES or value.is_measure or PREFIXED.fullmatch(value.characters):
        return False
    if value.is_money and topic is not Topic.TOTAL:
        return False
    if topic is Topic.POSTCODE and value.before_a_name and len(value.characters) < 4:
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
    elif value.groups == [5, 4]:  # ZIP+4
        topic = Topic.POSTCODE
    elif value.groups[:2] in ([4, 4], [4, 6]) and OPENING.match(characters):
        topic = Topic.CARD
    elif len(characters) == 5 and (value.before_a_name or order_lengths) and 5 not in order_lengths:
        topic = Topic.POSTCODE  # "75011 Paris", "order 1042, 75011"
    else:
        return None
    return None if is_known(characters) else topic
