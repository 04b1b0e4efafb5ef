"""What a caller's turn was understood to mean."""

from dataclasses import dataclass
from enum import StrEnum, auto

SURE = 0.45  # a classifier's score
CERTAIN = 0.75  # from here, a turn is not overruled by a clause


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
class Intent:
    tool: str
    words: str  # the part of the turn that asks for it
    choice: str = ""  # of the tool's enum parameter
    fact: str = ""  # the one thing that is asked about its result
    then: str = ""  # for a question to the documents, the tool that does what it is about


@dataclass(frozen=True)
class Meaning:
    text: str
    # It has one of these three.
    intents: tuple[Intent, ...] = ()
    remark: Remark | None = None
    maybe: tuple[Intent, ...] = ()  # what it might ask for

    score: float = 0.0
    refused: str = ""  # a tool that the caller said not to use
    yes: bool | None = None  # if it can be read as a yes or a no
    opening: bool | None = None  # the same, of its first word or clause
    is_taught: bool = False  # a lesson decided it
    is_yes_or_no: bool = False  # and no more, unlike "no, where is it?" or "okay, thanks"
    is_question: bool = False
    is_general: bool = False  # a question on how things are, and not on the caller's own affair
    is_command: bool = False
    is_leaving: bool = False  # it may ask for a person, or be a goodbye
    wants_person: bool = False
    is_closing: bool = False  # it has only such words as "that's all, thanks"
    is_goodbye: bool = False  # and nothing else
    opens_with_value: bool = False  # as in "it's 1042, and do you deliver on Sundays?"

    @property
    def sure(self) -> bool:
        return self.score >= SURE

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(intent.tool for intent in self.intents)

    @property
    def possible_tools(self) -> set[str]:
        return {intent.tool for intent in (*self.intents, *self.maybe)}

    @property
    def is_aside(self) -> bool:
        """It is about the conversation itself, as "hold on" and "never mind" are."""
        return self.sure and self.remark not in (None, Remark.GIVING, Remark.OUT_OF_SCOPE)
