"""Masking a call's texts, with what is known of the call so far.

Once a value has been hidden it is a secret, and hidden wherever it comes. A bare number that may
yet prove to be a postcode or the start of a card is in doubt. It is left out of what is stored
until that is settled, as a database keeps copies of whatever it has once been given.
"""

import re
from collections import deque
from collections.abc import Collection, Hashable, Sized
from enum import Enum, auto

from tools.language import packs
from tools.masking import shapes
from tools.masking.awaited import Awaited
from tools.masking.cards import MASK, OPENING, Span, is_known, is_usual_card, parts_of
from tools.masking.corrected_emails import CorrectedEmails
from tools.masking.passage import Passage
from tools.masking.secrets import Secrets
from tools.masking.split_emails import SplitEmails
from tools.masking.values import Reading, Topic, Value, topic_of_key
from tools.spoken import FORMATS, plain

TURNS_IN_MIND = 2  # a question or a card is forgotten after this many turns without a number
MOST_PARTS = 20  # of a card that is given bit by bit
SHORTEST_PART = 4  # anything shorter, in an address, is more likely a house's number
LONGEST_REPEAT = 24  # nobody says more again, and looking for it would be slow
LONGEST_POSTCODE = 5  # in digits
STREET = re.compile(rf"\b{packs.pattern('masking.streets')}\b")
PROOF_IN_DIGITS = re.compile(r"\d{4,5}|\d{9}|\d{4}[A-Z]{2}")
LIKE_A_POSTCODE = re.compile(r"\d{5}|\d{9}|\d{4}[A-Z]{2}")  # and four digits, if they are bare


class Source(Enum):
    CALLER = auto()  # a turn, which may answer a question or go on with a card
    PERSON = auto()  # staff's words, or the caller's as a tool's argument quotes them
    MACHINE = auto()  # the agent and its tools, whose prices and addresses are the shop's own


class Gate:
    """One call's masking. The work for a text does not grow with what came before it."""

    def __init__(self) -> None:
        self.secrets = Secrets()
        self.proved_parts: set[str] = set()  # of a card whose check digit was right
        self.security_codes: set[str] = set()  # of three digits: four may be a PIN for a tool
        self._card_parts = Secrets()  # all that was said to be of a card
        self._doubted: set[str] = set()
        self._cleared: set[str] = set()
        self._bare: set[str] = set()  # four digits each, that nothing in their turn explained
        self._corrections = CorrectedEmails(self.secrets)
        self._emails = SplitEmails(self.secrets, self._corrections.expect)
        self._asked: set[Topic] = set()
        self._awaited = Awaited()
        self._answered = self._in_a_card = False
        self._quiet_turns = 0
        self._numbers: deque[tuple[Hashable, Passage, Value]] = deque(maxlen=MOST_PARTS)

    @property
    def knowledge(self) -> tuple[int, ...]:
        """Changes whenever an earlier passage may read differently."""
        known: list[Sized] = [self.secrets, self._card_parts, self._doubted, self._cleared]
        return *map(len, known), self._emails.revisions

    def read(
        self,
        text: str,
        language: str,
        source: Source,
        *,
        key: Hashable = None,
        asks: bool = False,
        final: bool = True,
    ) -> Passage:
        """Take in a text, which `asks` if it is said to the caller.

        Nothing is learnt from one that is not `final`. A turn replaces the one with its `key`.
        """
        reading = Reading(text, language)
        passage = self._passage(reading, source, learn=final)
        if source is Source.CALLER:
            self._corrections.look_in(passage, reading, self._asked, learn=final)
        if final and source is Source.CALLER:
            self._emails.take_turn(key, passage, reading, self._asked)
            self._end_turn(key, reading, passage)
        elif final and asks and ((asked := reading.asks_for()) or self._answered):
            self._asked, self._answered, self._quiet_turns = asked, False, 0
            self._awaited.expect(asked.intersection(shapes.OF_A_CARD))
        self._look_for_secrets(passage, reading)
        return passage

    def read_field(self, name: str, text: str, language: str, source: Source) -> Passage:
        """Take in a value of some JSON, whose key may say what it is."""
        reading, topic = Reading(text, language), topic_of_key(name, language)
        if topic and len(reading.values) == 1 and not (value := reading.values[0]).topic:
            value.topic, value.named = topic, True
            # The agent tries any bare number as an order's, which does not make it one.
            is_tried = topic is Topic.REFERENCE and source is Source.PERSON
            if is_tried and not self._may_be_postcode(value.characters):
                self._clear(value)
        passage = self._passage(reading, source, learn=True)
        if topic is Topic.EMAIL:
            passage.proofs += (found[1:] for found in FORMATS["email"](reading.sentence))
        self._look_for_secrets(passage, reading)
        return passage

    def close(self) -> None:
        """Nothing more will be learnt, so what may still be a postcode is taken for one."""
        for characters in filter(self._may_be_postcode, self._doubted):
            self.secrets.add(characters)

    def masked(self, passage: Passage, *, cautious: bool = False) -> str:
        """How it reads with all that is now known. If `cautious`, without what is in doubt too."""
        if passage.secrets_known != len(self.secrets):
            self._look_for_secrets(passage, Reading(passage.text, passage.language))
        spans = passage.card_details + passage.proofs + passage.repeats
        if cautious:
            spans += (value.span for value in passage.values if value.characters in self._doubted)
            spans += passage.doubts
        return _hide(passage.text, spans)

    def without_cards(self, passage: Passage, also: Collection[Span] = ()) -> str:
        """For whoever needs the address or phone number in it."""
        spans = [*passage.card_details, *also]
        if passage.repeats and self._card_parts:
            spans += self._card_parts.found_in(Reading(passage.text, passage.language))
        return _hide(passage.text, spans)

    def _look_for_secrets(self, passage: Passage, reading: Reading) -> None:
        passage.repeats, passage.secrets_known = self.secrets.found_in(reading), len(self.secrets)

    def _passage(self, reading: Reading, source: Source, *, learn: bool) -> Passage:
        sentence = reading.sentence
        cards = reading.cards
        passage = Passage(sentence.text, sentence.language, reading.values, cards, list(cards))
        if source is Source.MACHINE:
            found = list(shapes.in_a_machines_words(reading))
        elif source is Source.CALLER:
            found = list(shapes.in_a_persons_words(reading, self._asked, self._in_a_card))
            found += self._awaited.found_in(reading, self._asked)
            if learn:
                self._awaited.take_turn(reading, {topic for _, topic in found})
        else:
            found = list(shapes.in_a_persons_words(reading, set(), False))
        for value, topic in found:
            is_of_a_card = topic in shapes.OF_A_CARD
            (passage.card_details if is_of_a_card else passage.proofs).append(value.span)
            if learn:
                self._learn(value, topic)
        if learn:
            for place in cards + [value.span for value, topic in found if topic is Topic.CARD]:
                self._learn_parts(reading.groups_in(place))
        if source is not Source.MACHINE:
            secrets = self.secrets if learn else Secrets()
            for address, start, end in shapes.emails(reading, self._asked):
                passage.proofs.append((start, end))
                secrets.add(address)
            for amount, start, end in shapes.totals(reading, found):
                passage.proofs.append((start, end))
                secrets.add_amount(amount)
        return passage

    def _learn(self, value: Value, topic: Topic) -> None:
        if len(value.characters) > LONGEST_REPEAT:
            return
        self.secrets.add(value.characters)
        if topic is Topic.SECURITY_CODE and len(value.characters) < SHORTEST_PART:
            self.security_codes.add(value.characters)
        is_telling = topic is not Topic.CARD or len(value.characters) >= SHORTEST_PART
        if topic in shapes.OF_A_CARD and is_telling:
            self._card_parts.add(value.characters)

    def _learn_parts(self, groups: list[str]) -> None:
        """The agent may take any part of a card for an order's number, and pass it to a tool."""
        if sum(map(len, groups)) <= LONGEST_REPEAT:
            for part in parts_of(groups):
                self.secrets.add(part)

    def _end_turn(self, key: Hashable, reading: Reading, passage: Passage) -> None:
        while key is not None and self._numbers and self._numbers[-1][0] == key:
            self._numbers.pop()
        has_a_number = bool(passage.card_details)
        # House numbers and postcodes, said twice, pass for a card one time in ten.
        is_an_address = STREET.search(plain(passage.text, passage.language))
        for value in passage.values:
            if value.is_reference:
                self.security_codes.discard(value.characters)
            if value.is_reference or (self._asked == {Topic.REFERENCE} and not value.follows_on):
                self._clear(value)
            if value.is_money or value.is_measure or (value.is_reference and len(value.groups) < 2):
                continue
            if not value.is_reference and self._may_be_secret(value.characters):
                self._doubted.add(value.characters)
                if shapes.is_bare_four_digits(value, reading):
                    self._bare.add(value.characters)
            if value.characters.isdecimal() and not is_an_address:
                has_a_number = True
                self._numbers.append((key, passage, value))
                self._look_for_card()
        has_a_secret = bool(passage.proofs or passage.card_details)
        has_moved_on = bool(passage.proofs) or any(each.is_reference for each in passage.values)
        self._in_a_card = bool(passage.card_details) or (self._in_a_card and not has_moved_on)
        self._answered |= has_a_secret
        self._quiet_turns = 0 if has_a_number else self._quiet_turns + 1
        if self._quiet_turns >= TURNS_IN_MIND:
            self._asked, self._in_a_card = set(), False
            self._numbers.clear()
        if announced := reading.asks_for() - {Topic.REFERENCE}:  # "I'll give you my postcode"
            self._asked, self._answered, self._quiet_turns = self._asked | announced, True, 0

    def _may_be_secret(self, characters: str) -> bool:
        if characters in self._cleared:
            return False
        may_be_part = characters[2:].isdecimal() and (self._numbers or OPENING.match(characters))
        return bool(may_be_part or PROOF_IN_DIGITS.fullmatch(characters))

    def _may_be_postcode(self, characters: str) -> bool:
        has_its_shape = characters in self._bare or LIKE_A_POSTCODE.fullmatch(characters)
        return bool(has_its_shape) and not is_known(characters)

    def _clear(self, reference: Value) -> None:
        """A long number may stay in doubt: the agent can take half a card for an order's number."""
        characters = reference.characters
        if len(characters) <= LONGEST_POSTCODE or (
            characters in self._doubted and is_known(characters)
        ):
            self._cleared.add(characters)
            self._doubted.discard(characters)

    def _look_for_card(self) -> None:
        """Whether the latest numbers make a card, as they came or as they were corrected."""
        parts: list[tuple[Passage, Value]] = []
        said = meant = ""
        for _, passage, value in reversed(self._numbers):
            if not (parts and parts[-1][1].corrects):
                meant = value.characters + meant
            said = value.characters + said
            parts.append((passage, value))
            # Within a turn, and with no correction, `cards` has looked already.
            is_new = meant != said or passage is not parts[0][0]
            openings = {digits[:length] for digits in (said, meant) for length in (15, 16)}
            if is_new and any(map(is_usual_card, openings)):
                break
        else:
            return
        for passage, value in parts:
            passage.card_details.append(value.span)
            self._learn(value, Topic.CARD)
            self._learn_parts([value.characters])
            self.proved_parts.add(value.characters)
        self._numbers.clear()


def mask(text: str, language: str, secrets: Collection[str] = ()) -> str:
    """Somebody's words, on their own, without card details, proofs or these secrets."""
    gate = Gate()
    for secret in secrets:
        gate.secrets.add_as_said(secret, language)
    return gate.masked(gate.read(text, language, Source.CALLER))


def _hide(text: str, spans: list[Span]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:]
