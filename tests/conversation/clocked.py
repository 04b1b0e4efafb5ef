"""A turn machine on a clock of the test's own."""

from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.conversation.script import Holding, Script
from voiceapp.conversation.turn import TurnMachine

LINES = {
    "still_there": "Still there?",
    "idle_goodbye": "Goodbye, then.",
    "time_is_up": "Time is up.",
    "say_again": "Say again?",
    "stuck": "I'm stuck.",
    "yes": "Yes",
    "no": "No",
}
USUAL = Holding("One moment.", ["Still checking.", "Nearly there."])
SLOW = Holding("This takes a while.", USUAL.later, slow=True)


def sound(seconds):
    return bytes(2 * round(seconds * BYTES_PER_SECOND / 2))


def script(*, clips=True):
    texts = [*LINES.values(), USUAL.start, SLOW.start, *USUAL.later, "Hello."]
    return Script(
        holding=USUAL,
        holding_by_tool={"slow": SLOW},
        hold_sound=sound(0.3),
        clips=dict.fromkeys(texts, sound(2)) if clips else {},
        asks=lambda heard, text: heard.text == text,
        **LINES,
    )


class Clocked:
    """`send` handles events now; `wait` lets time pass. `log` holds every (time, command)."""

    def __init__(self, *, clips=True, **limits):
        self.now, self.log = 0.0, []
        self.machine = TurnMachine(script(clips=clips), self.now, **limits)
        self.send(on.AgentResumed(), on.ProviderReady())
        self.log.clear()

    def send(self, *events):
        commands = [each for event in events for each in self.machine.handle(event, self.now)]
        self.log += [(self.now, command) for command in commands]
        return commands

    def wait(self, seconds):
        until, commands = self.now + seconds, []
        while self.machine.wake_at <= until:
            assert self.machine.wake_at > self.now, "The machine would spin."
            self.now = self.machine.wake_at
            commands += self.send(on.TimePassed())
        self.now = until
        return commands

    def caller_says(self, item_id="u"):
        return self.send(on.SpeechStarted(), on.SpeechStopped(item_id))

    def model_calls(self, *ids, name="quick", lead_in_s=0, response="r"):
        self.caller_says(f"u-{response}")
        lead_in = [on.AudioReceived(response, "lead-in", sound(lead_in_s))] * bool(lead_in_s)
        calls = [on.ToolRequested(each, name, "{}") for each in ids]
        return self.send(
            on.ResponseStarted(response), *lead_in, *calls, on.ResponseFinished(response)
        )

    def model_says(self, seconds, text="", response="s"):
        return self.send(
            on.ResponseStarted(response),
            on.AudioReceived(response, f"item-{response}", sound(seconds)),
            on.AgentTranscribed(response, f"item-{response}", text),
            on.ResponseFinished(response),
        )

    def times(self, kind, **fields):
        return [
            round(at, 3)
            for at, command in self.log
            if isinstance(command, kind)
            and all(getattr(command, name) == value for name, value in fields.items())
        ]

    @property
    def lines(self):
        captions = (each for _, each in self.log if isinstance(each, do.Caption))
        return [caption.text for caption in captions if caption.speaker == "line"]
