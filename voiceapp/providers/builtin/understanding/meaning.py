"""What a caller's turn was understood to mean."""

from dataclasses import dataclass
from enum import StrEnum, auto

SURE = 0.45  # a classifier's score


class Remark(StrEnum):
    """A turn that asks for no tool. Each has examples in a pack's `remarks.toml`."""

    GIVING = auto()  # a value, or a choice from a list
    GREETING = auto()
    NOD = auto()  # "uh-huh", which is no yes
    THANKS = auto()
    REPEAT = auto()
    NEVER_MIND = auto()
    WAIT = auto()
    UNKNOWN = auto()
    HELP = auto()
    IDENTITY = auto()
    WHY = auto()  # "why do you need that?"
    UPSET = auto()
    PRIVATE = auto()  # it asks to be told an address or a payment
    OUT_OF_SCOPE = auto()


@dataclass(frozen=True)
class Request:
    tool: str
    words: str  # the part of the turn that asks for it


@dataclass(frozen=True)
class Meaning:
    text: str
    # It has one of these three.
    requests: tuple[Request, ...] = ()
    remark: Remark | None = None
    maybe: tuple[str, ...] = ()  # the tools that it might ask for

    score: float = 0.0
    refused: str = ""  # a tool that the caller said not to use
    yes: bool | None = None  # if it can be read as a yes or a no
    is_yes_or_no: bool = False  # and no more, unlike "no, where is it?" or "okay, thanks"
    is_question: bool = False
    is_command: bool = False
    is_leaving: bool = False  # for a person, or for good
    is_farewell: bool = False  # if it is a goodbye, it is one beyond doubt
    opens_with_value: bool = False  # as in "it's 1042, and do you deliver on Sundays?"

    @property
    def sure(self) -> bool:
        return self.score >= SURE

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(request.tool for request in self.requests)

    @property
    def is_aside(self) -> bool:
        """It is about the conversation itself, as "hold on" and "never mind" are."""
        return self.sure and self.remark not in (None, Remark.GIVING, Remark.OUT_OF_SCOPE)
