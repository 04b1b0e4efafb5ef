"""Which turns of an ended call went wrong. Its transcript tells, whatever the provider was."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tools.documents.keywords import keywords
from tools.masking import MASK
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.answers import is_ask, is_miss
from voiceapp.calls.record.masked_record import Row
from voiceapp.calls.record.protests import is_protest, without_protests
from voiceapp.desk.history.timeline import SHORTEST_REQUEST_WORDS
from voiceapp.desk.models import BadTurn
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for

MOST_OF_A_CALL = 5
MOST_QUESTION_CHARS = 300
FEWEST_WORDS = 2
VALUE = re.compile(rf"\d{{3}}|@|{MASK}")


def bad_turns(call: Call, rows: Sequence[Row]) -> list[BadTurn]:
    """Not saved. A bad rating is put down to the misses or, with none, to every request."""
    exchanges = list(_exchanges(rows))
    found = [turn for each in exchanges for turn in _faults(each, call.language)]
    found = [*_disputed(exchanges, call.language), *found]
    if call.outcome in (Call.Outcome.UNRESOLVED, Call.Outcome.ABANDONED):
        found = [*_stalled(exchanges, call.language), *found]
    if not found and call.rating is False:
        found = [
            BadTurn(entry=turn, reply=_reply(rest), kind=BadTurn.Kind.BADLY_RATED)
            for turn, *rest in exchanges
            if isinstance(turn, Entry) and turn.kind == Entry.Kind.CALLER
            if MASK not in turn.text and _asks(turn.text, call.language, SHORTEST_REQUEST_WORDS)
        ]
    return list({each.entry.text: each for each in found}.values())[:MOST_OF_A_CALL]


def question_in(text: str) -> str:
    """A turn as a lesson would have it."""
    return " ".join(text.replace(MASK, "").split())[:MOST_QUESTION_CHARS]


def _exchanges(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Each turn, with all that follows it before the next."""
    exchange: list[Row] = []
    for row in rows:
        if exchange and isinstance(row, Entry) and row.kind == Entry.Kind.CALLER:
            yield exchange
            exchange = []
        exchange.append(row)
    if exchange:
        yield exchange


def _faults(exchange: list[Row], language: str) -> Iterator[BadTurn]:
    """A tool that ran was understood, though it may have found no order."""
    entries = [row for row in exchange if isinstance(row, Entry)]
    reply = _reply(exchange)
    if unanswered := [each for each in entries if each.kind == Entry.Kind.UNANSWERED]:
        if _asks(unanswered[0].text, language):
            yield BadTurn(entry=unanswered[0], reply=reply, kind=BadTurn.Kind.UNANSWERED)
    elif reply and is_miss(reply.text) and entries == exchange:
        turn = entries[0]
        if turn.kind == Entry.Kind.CALLER and _asks(turn.text, language):
            yield BadTurn(entry=turn, reply=reply, kind=BadTurn.Kind.MISSED)


def _disputed(exchanges: list[list[Row]], language: str) -> Iterator[BadTurn]:
    """The question before "that's wrong". No lesson mends an order's details or a read-back."""
    book = phrasebook_for(language)
    for (turn, *rest), (protest, *_) in pairwise(exchanges):
        text, reply = _words_of(turn), _reply(rest)
        if not (isinstance(turn, Entry) and reply and is_protest(_words_of(protest))):
            continue
        is_answer = not (is_ask(reply.text) or is_miss(reply.text) or any(map(_is_held_up, rest)))
        is_own_affair = VALUE.search(text) or book.has("about_an_order", text)
        if is_answer and not is_own_affair and _asks(text, language):
            yield BadTurn(entry=turn, reply=reply, kind=BadTurn.Kind.DISPUTED)


def _is_held_up(row: Row) -> bool:
    return isinstance(row, ToolRun) and row.state != ToolRun.State.DONE


def _stalled(exchanges: list[list[Row]], language: str) -> Iterator[BadTurn]:
    """A question that is sent to the wrong tool is asked for an order number, and gives none.

    One that speaks of an order was sent to the right place.
    """
    given = [place for place, (turn, *_) in enumerate(exchanges) if VALUE.search(_words_of(turn))]
    book, was_asked = phrasebook_for(language), bool(given)
    for turn, *rest in exchanges[max(given, default=-1) + 1 :]:
        text, reply = _words_of(turn), _reply(rest)
        is_request = _asks(text, language) and (not was_asked or book.is_question(text))
        was_asked = bool(reply and is_ask(reply.text) and not is_miss(reply.text))
        is_astray = was_asked and is_request and not book.has("about_an_order", text)
        if is_astray and isinstance(turn, Entry):
            yield BadTurn(entry=turn, reply=reply, kind=BadTurn.Kind.STALLED)


def _words_of(row: Row) -> str:
    return row.text if isinstance(row, Entry) and row.kind == Entry.Kind.CALLER else ""


def _reply(rows: Sequence[Row]) -> Entry | None:
    said = [row for row in rows if isinstance(row, Entry) and row.kind == Entry.Kind.AGENT]
    return said[-1] if said else None


def _asks(text: str, language: str, fewest_words: int = FEWEST_WORDS) -> bool:
    """Unlike "um, yes", "that's wrong" or a bare number, from which nothing could be learnt."""
    words = re.findall(r"\b[^\W\d_]+\b", without_protests(text))
    return len(words) >= fewest_words and bool(keywords(" ".join(words), language))
