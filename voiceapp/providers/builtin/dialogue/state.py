"""All that the dialogue knows of a call. It is never changed in place."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

from tools.results import Json
from voiceapp.conversation.events import Event
from voiceapp.providers.builtin.understanding.parameters import Doubt


@dataclass(frozen=True)
class Request:
    """A tool that the caller wants. It waits while it has a question, and is then called."""

    tool: str
    arguments: Json = field(default_factory=dict)
    words: str = ""  # the caller's own, for the parameter that takes them
    facts: tuple[str, ...] = ()  # all that is to be said of its result, if any are named
    then: str = ""  # a tool to offer once it has answered
    question: str = ""
    asked: tuple[str, ...] = ()  # parameters, any one of which answers the question
    confirming: bool = False  # the question is a read-back
    preface: str = ""  # of its read-back, which has been said
    is_report: bool = False  # a yes to its read-back only tells staff of something
    guess: Json = field(default_factory=dict)  # what a yes to the question would mean
    amendments: Json = field(default_factory=dict)  # the question asks which one was meant
    refused: str = ""  # a read-back of it that got a no, and is not to be said again
    failures: int = 0  # times that the tool has turned down what it was given

    @property
    def is_urgent(self) -> bool:
        return self.arguments.get("urgent") is True

    def is_same_call_as(self, other: Self) -> bool:
        return (self.tool, self.arguments) == (other.tool, other.arguments)

    def having(self, arguments: Json) -> Self:
        """With these arguments in place of its own, and no question left open."""
        return replace(
            self,
            amendments={},
            arguments=arguments,
            question="",
            asked=(),
            confirming=False,
            guess={},
        )

    def without_doubt(self, name: str) -> Self:
        """With no question left open, and no guess at this parameter."""
        kept = {n: v for n, v in self.arguments.items() if n != name or not isinstance(v, Doubt)}
        return self.having(kept)

    def adding(self, words: str) -> Self:
        return self if words in self.words else replace(self, words=joined(self.words, words))


@dataclass(frozen=True)
class Focus:
    """What was last spoken of: the meaning of "it", "the second one" and "who is bringing it?"."""

    tool: str = ""
    arguments: Json = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    offer: Request | None = None  # the next step that its result proposed
    offer_question: str = ""
    codes: Json = field(default_factory=dict)  # which outlast the tool that they were given to
    listed: tuple[Json, ...] = ()


class Expects(Enum):
    """The kind of answer that a response asks for."""

    ANYTHING = auto()
    VALUE = auto()
    CONSENT = auto()  # to a read-back
    CHOICE = auto()  # of what was offered
    MORE = auto()  # "Is there anything else?"


@dataclass(frozen=True)
class Response:
    """It has one question at most, and that comes last, so an answer can only be to it."""

    statements: tuple[str, ...] = ()
    question: str = ""
    expects: Expects = Expects.ANYTHING
    offers: tuple[Request, ...] = ()  # what a yes would start; of two, the caller picks one
    calls: tuple[Request, ...] = ()  # with any, the statements wait for their results
    events: tuple[Event, ...] = ()
    asks_for: tuple[str, ...] = ()  # a tool and its parameter, if it expects a value
    times_asked: int = 0  # for that, in a row
    is_miss: bool = False  # it gets the caller no further
    is_repeat: bool = False  # which the caller asked for
    tells_next_step: bool = False  # of the request that its calls leave with staff
    answers_a_nod: bool = False  # the turn only acknowledged what was said
    is_holding: bool = False  # it only asks the caller to wait, or lets them

    @property
    def text(self) -> str:
        return " ".join(filter(None, (*self.statements, self.question)))


@dataclass(frozen=True)
class State:
    requests: tuple[Request, ...] = ()  # under way. The first is the one being asked about
    set_aside: tuple[Request, ...] = ()  # a value or a correction can still take them up again
    called: tuple[Request, ...] = ()  # whose results have not come
    focus: Focus = field(default_factory=Focus)
    answered: Request | None = None  # the last look-up, whose facts outlast a change of focus
    question: str = ""  # that the documents have just answered
    entries: tuple[Request, ...] = ()  # of theirs, which were offered and got a yes or a no
    told: str = ""  # the last answer of a tool that changes nothing
    matter: tuple[str, ...] = ()  # the caller's turns on what is not yet settled
    misses: int = 0  # in a row
    is_spoken: bool = False  # any turn was, so that values may be misheard
    is_distorted: bool = False  # a turn was, since a tool last answered or the caller was told
    hint: Request | None = None  # from a supervisor, and still to be offered
    changed: str = ""  # the tool that last changed something
    filed: Request | None = None  # what was last left with staff, while the talk is still of it
    next_step: str = ""  # what becomes of that
    is_busy: bool = False  # a tool is running
    nobody_is_free: bool = False
    last: Response = field(default_factory=Response)  # what the caller is answering
    next: Response = field(default_factory=Response)
    # While a turn awaits its response: the statements that the caller spoke over.
    spoken_over: tuple[str, ...] | None = None

    @property
    def read_back(self) -> Request | None:
        """The request that awaits a yes."""
        return next((each for each in self.requests[:1] if each.confirming), None)

    @property
    def has_matter_to_leave(self) -> bool:
        """Urgent words are kept for a fuller request, but staff have them already."""
        return bool(self.matter) and not (self.filed and self.filed.is_urgent)

    def responding(self, **changes: object) -> Self:
        return replace(self, next=replace(self.next, **changes))  # type: ignore[arg-type]

    def saying(self, words: str) -> Self:
        said = self.next.statements
        return self if words in said else self.responding(statements=(*said, words))

    def asking(self, question: str, expects: Expects, *offers: Request) -> Self:
        return self.responding(question=question, expects=expects, offers=offers)

    def noting(self, event: Event) -> Self:
        return self.responding(events=(*self.next.events, event))

    def with_first(self, *requests: Request) -> Self:
        """These in place of the first request."""
        return replace(self, requests=(*requests, *self.requests[1:]))


def joined(*turns: str) -> str:
    """Several turns as one text, each still a sentence."""
    *earlier, last = [turn for turn in turns if turn] or [""]
    return " ".join([*(f"{turn}." if turn[-1].isalnum() else turn for turn in earlier), last])
