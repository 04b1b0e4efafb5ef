"""What a caller's turn asks of the dialogue. One turn may hold several."""

from dataclasses import dataclass, field

from tools.results import Json
from voiceapp.providers.builtin.dialogue.state import Request
from voiceapp.providers.builtin.understanding.meaning import Meaning, Remark


@dataclass(frozen=True)
class Start:
    request: Request
    is_besides: bool = False  # the request that was read back is still wanted


@dataclass(frozen=True)
class Give:
    """Values that were asked for, in the requests that they complete."""

    requests: tuple[Request, ...]


@dataclass(frozen=True)
class Correct:
    """The request that was read back, put right."""

    request: Request


@dataclass(frozen=True)
class AskFor:
    """The caller speaks of a value without giving it: "my email?", or "not that order"."""

    request: Request
    parameter: str


@dataclass(frozen=True)
class DoWithout:
    """The caller does not have the value that was asked for."""

    words: str = ""


@dataclass(frozen=True)
class AskFact:
    request: Request  # for the tool that knows it


@dataclass(frozen=True)
class AskDocuments:
    question: str
    then: str = ""  # the tool that does what the question is about


@dataclass(frozen=True)
class Add:
    """More on the request that is being read back, or that was left with staff."""

    words: str


@dataclass(frozen=True)
class AskNextStep:
    """What will become of that request: "when will I hear back?"."""


@dataclass(frozen=True)
class Yes:
    on_button: bool = False
    place: int | None = None  # among the offers, if it picks one
    values: Json = field(default_factory=dict)  # given in the same breath


@dataclass(frozen=True)
class No:
    wants_more: bool = False  # it goes on in words that were not understood


@dataclass(frozen=True)
class Drop:
    tool: str = ""  # if the caller named it


@dataclass(frozen=True)
class Repeat:
    codes_only: bool = False  # to take them down


@dataclass(frozen=True)
class Retell:
    """The last answer again, though other things have been said since."""


@dataclass(frozen=True)
class Person:
    pass


@dataclass(frozen=True)
class Urgent:
    request: Request | None = None  # what else the turn asks for, which can wait


@dataclass(frozen=True)
class Goodbye:
    """A turn that is nothing else."""

    is_refusal: bool = False  # of the read-back that it answers


@dataclass(frozen=True)
class Unclear:
    candidates: tuple[Request, ...] = ()  # what it might ask for
    unanswered: str = ""  # its words, if they were clear and no tool is for them


@dataclass(frozen=True)
class SmallTalk:
    remark: Remark


@dataclass(frozen=True)
class SwitchLanguage:
    language: str


Command = (
    Start | Give | Correct | AskFor | DoWithout | AskFact | AskDocuments | Add | AskNextStep | Yes
    | No | Drop | Repeat | Retell | Person | Urgent | Goodbye | Unclear | SmallTalk | SwitchLanguage
)  # fmt: skip
Commands = list[Command]


@dataclass(frozen=True)
class Turn:
    commands: tuple[Command, ...]
    words: str = ""  # the turn itself, if it says something about the caller's matter
    meaning: Meaning | None = field(default=None, compare=False)  # that the commands came from
