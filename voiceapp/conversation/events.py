"""What happened. Providers, transports and the session say it in these terms."""

from tools.results import Result
from voiceapp.conversation.frozen import Frozen
from voiceapp.conversation.script import Script


class Event(Frozen):
    pass


# From the provider


class ProviderReady(Event):
    """The provider has taken our settings, and can be sent audio and commands."""

    limit_s: float = float("inf")  # the longest that it lets a connection last


class ProviderLost(Event):
    """It could not be reached, refused us, or went away. Nothing more comes from it."""

    cause: str  # for staff: what happened and what to do, with no secret in it
    retry: bool = True  # false when trying again is pointless, as with a bad key


class SpeechStarted(Event):
    """The caller began to speak. The provider cancels its own active response."""


class SpeechStopped(Event):
    """The caller's turn is over, and the provider will start a response by itself."""

    item_id: str
    ago_s: float = 0.0  # how long ago the last word ended


class CallerTranscribed(Event):
    item_id: str
    text: str  # all of the turn so far; it replaces what came before
    final: bool = True
    distorted: bool = False  # the sound was, so the words may be wrong


class ResponseStarted(Event):
    response_id: str
    saw_outputs: bool = True  # false if it began before something we sent had arrived


class AudioReceived(Event):
    response_id: str
    item_id: str
    audio: bytes


class AgentTranscribed(Event):
    response_id: str
    item_id: str
    text: str  # all of the item so far
    final: bool = True
    by_rules: bool = False
    aligned: bool = False  # the new words are those of the audio that comes next


class ToolRequested(Event):
    """A complete call of a tool that is ours to run. It may be reported more than once."""

    tool_call_id: str
    name: str
    arguments: str


class HostedToolStarted(Event):
    """The provider runs this one itself: we wait and record, but never answer."""

    tool_call_id: str
    name: str
    arguments: str = "{}"


class HostedToolFinished(Event):
    tool_call_id: str
    ok: bool = True
    needs_response: bool = False  # the provider will not speak the result unless asked


class ResponseFinished(Event):
    response_id: str
    completed: bool = True  # false if it was cancelled or failed


# From the provider, for the record alone


class UsageReported(Event):
    """What has been used since the last report."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # estimated, in dollars


class ToolChosen(Event):
    """The tool that this turn works towards, even if its arguments must first be asked for."""

    name: str


class TurnUnderstood(Event):
    """What was made of the caller's turn, and why. Only a provider that is asked to says."""

    text: str


class QuestionUnanswered(Event):
    text: str


class TroubleNoted(Event):
    """Something that staff should know of, and that the call survives."""

    text: str
    tell_caller: bool = False


class LanguageRequested(Event):
    """The caller asked for another of the agent's languages."""

    language: str


# From the caller


class TokenPresented(Event):
    """On a transport whose address cannot carry the call's token."""

    token: str


class CallerTyped(Event):
    text: str


class CallerIsTyping(Event):
    pass


class KeyPressed(Event):
    key: str  # 0 to 9, *, # or backspace


class ButtonPressed(Event):
    """The answer to a read-back, given on the screen that shows it."""

    yes: bool
    read_back: str = ""  # the one that was on show, if the client says


class MarkPlayed(Event):
    name: str


class CallerReturned(Event):
    """After a gap in which no sound passed, either way."""


class CallerLeft(Event):
    pass


# From the caller's client, about its socket


class Pinged(Event):
    pass


class PageLeft(Event):
    """The socket is about to close because the caller is going to another page."""


class ResumingRequested(Event):
    """If the socket closes with no hang-up, the client means to come back."""


# From the session


class TimePassed(Event):
    pass


class ClipRendered(Event):
    text: str
    audio: bytes  # empty if there will be none


class ScriptChanged(Event):
    """The call goes on in another language or voice."""

    script: Script


class ToolFinished(Event):
    tool_call_id: str
    result: Result
    then: str = ""  # "hang_up" or "transfer", once the last words are played
    refusal: str = ""  # that a change was not made, for us to say in place of a response


class PhraseOrdered(Event):
    """A fixed phrase is to be said as soon as nobody else is speaking."""

    text: str
    remember: bool = False  # it is part of the conversation, so the provider is told
    offer: str = ""
    by_operator: bool = False  # an operator typed it
    exact: bool = False  # it asks for consent, so a clip that is nearly right will not do
    spare_s: float = 0.0  # this much of its end may be spoken over, and it still counts as heard


class OperatorTranscribed(Event):
    """What an operator says aloud to the caller."""

    item_id: str
    text: str  # all of it so far
    final: bool = True


class HintGiven(Event):
    text: str


class AgentSuspended(Event):
    """The caller now waits in the queue (`on_hold`) or talks to a person."""

    on_hold: bool


class AgentResumed(Event):
    """The agent takes the call (back), on a new connection."""

    owes_answer: bool = False  # to the caller's last turn


class EndOrdered(Event):
    reason: str
    last_words: str = ""
