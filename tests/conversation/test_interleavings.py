"""Thousands of seeded calls in which anything may happen at any time. The rules must hold in all.

`World` plays the caller, a provider with every quirk, and the tools. It keeps its own account of
what is true, and checks each command against that and never against the machine's state.
"""

import random
from itertools import count

import pytest

from tests.conversation.clocked import Clocked, sound
from tools.results import from_json
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.audio import seconds
from voiceapp.conversation.history import ToolUse

EPSILON = 1e-6
AUDIO = [sound(length) for length in (0.1, 0.6, 3)]


class World(Clocked):
    def __init__(self, seed):
        self.random, self.ids = random.Random(seed), map(str, count())
        self.up = self.connecting = self.speaking = self.requested = False
        self.over = self.suspended = False
        self.response, self.response_at, self.saw = None, 0.0, set()
        self.started, self.running, self.hosted = set(), set(), set()
        self.answered = set()  # on the present connection
        self.unspoken = set()  # outputs that no response has put into words
        self.audio_s = {}
        self.silent_at = self.speech_ends_at = self.caller_at = 0.0
        super().__init__(clips=seed % 4 > 0, fallbacks=seed % 2, idle_s=60)

    def send(self, *events):
        for event in events:
            if self.running and not (self.speaking or self.suspended or self.over):
                since = max(self.silent_at, self.caller_at)
                assert self.now - since <= 2.5 + EPSILON, "rule 4: dead air"
            self.up |= isinstance(event, on.ProviderReady)
            for command in super().send(event):
                assert not self.over, "nothing follows a hang-up"
                self.check(command)
        return []

    def check(self, command):
        assert self.up or not isinstance(command, do.ProviderCommand)
        match command:
            case do.StartTool(tool_call_id):
                assert tool_call_id not in self.started, "rule 1: once per id"
                self.started.add(tool_call_id)
                self.caller_at = self.caller_at if self.running else self.now
                self.running.add(tool_call_id)
            case do.SubmitOutput(tool_call_id):
                assert tool_call_id not in self.answered | self.hosted, "rule 2: one output"
                self.answered.add(tool_call_id)
            case do.Replay(history):
                uses = [item for item in history if isinstance(item, ToolUse)]
                assert {use.tool_call_id for use in uses if use.result is None} == self.running
                self.answered = {use.tool_call_id for use in uses if use.result is not None}
            case do.RequestResponse():
                assert not (self.running or self.speaking or self.response), "rule 3"
                assert self.now >= self.speech_ends_at - EPSILON, "rule 3: playback has drained"
                self.requested = True
            case do.Play(audio, kind):
                assert not self.speaking, "rule 6: not over the caller"
                self.silent_at = max(self.silent_at, self.now) + seconds(audio)
                self.speech_ends_at = self.speech_ends_at if kind == "hold" else self.silent_at
            case do.ClearPlayback():
                self.silent_at = self.speech_ends_at = self.now
            case do.Truncate(item_id, heard_ms):
                assert 0 <= heard_ms <= 1000 * self.audio_s[item_id] + EPSILON, "rule 6"
            case do.CancelResponse():
                self.response = None  # and, like xAI, we may never say so
            case do.Connect() | do.Disconnect():
                self.connecting = isinstance(command, do.Connect)
                self.suspended = not self.connecting
                self.up = self.speaking = self.requested = False
                self.response, self.caller_at = None, self.now
                self.unspoken = self.unspoken if self.connecting else set()
            case do.HangUp() | do.Transfer():
                assert self.now >= self.speech_ends_at - EPSILON, "rule 7"
                self.over = isinstance(command, do.HangUp)

    # What may happen

    def connect(self):
        if self.connecting:
            self.connecting = False
            self.send(on.ProviderReady())

    def drop(self):
        if not self.suspended and self.random.random() < 0.3:
            self.caller_at = self.now if self.speaking else self.caller_at
            self.up = self.speaking = False
            self.send(on.ProviderLost("gone", retry=self.random.random() < 0.9))

    def speak(self):
        if self.up:
            self.speaking, self.caller_at = not self.speaking, self.now
            self.response = None if self.speaking else self.response
            self.send(on.SpeechStarted() if self.speaking else on.SpeechStopped(next(self.ids)))

    def type(self):
        self.caller_at = self.now
        self.send(on.CallerTyped("Hello"))

    def come_back(self):
        self.send(on.CallerReturned())

    def start_response(self):
        if self.up and not self.response:
            self.response, self.saw, self.requested = next(self.ids), set(self.unspoken), False
            self.send(on.ResponseStarted(self.response))

    def say(self):
        if self.response:
            audio, item_id = self.random.choice(AUDIO), f"item-{self.response}"
            self.audio_s[item_id] = self.audio_s.get(item_id, 0) + seconds(audio)
            self.unspoken -= self.saw
            self.send(on.AudioReceived(self.response, item_id, audio))

    def call_tool(self):
        if self.response:
            call = on.ToolRequested(next(self.ids), self.random.choice(["quick", "slow"]), "{}")
            self.unspoken -= self.saw  # the model has moved on, and will speak for both
            self.send(*[call] * self.random.randint(1, 3))

    def use_hosted_tool(self):
        if self.response and self.random.random() < 0.3:
            self.hosted.add(tool_call_id := next(self.ids))
            self.send(on.HostedToolStarted(tool_call_id, "search"))
        elif self.hosted:
            self.send(on.HostedToolFinished(min(self.hosted), True, self.random.random() < 0.5))

    def finish_response(self):
        if response := self.response:
            self.response = None
            self.send(on.ResponseFinished(response, completed=self.random.random() < 0.8))

    def finish_tool(self):
        if self.running:
            self.running.remove(tool_call_id := self.random.choice(sorted(self.running)))
            then = self.random.choices(["", "hang_up", "transfer"], [30, 1, 1])[0]
            self.unspoken |= set() if then or self.suspended else {tool_call_id}
            self.send(on.ToolFinished(tool_call_id, from_json({}), then))

    def hand_back(self):
        if self.suspended:
            self.send(on.AgentResumed())

    def pause(self):
        self.wait(self.random.choice([0.01, 0.2, 0.8, 2.1, 5]))

    def play(self):
        steps = [self.connect, self.drop, self.speak, self.type, self.start_response, self.say]
        steps += [self.call_tool, self.use_hosted_tool, self.finish_response, self.finish_tool]
        steps += [self.hand_back, self.pause, self.come_back]
        for step in self.random.choices(steps, [6, 1, 3, 1, 5, 4, 3, 1, 5, 4, 1, 6, 1], k=60):
            if not self.over:
                step()

    def calm_down(self):
        """Everyone behaves from now on, and the caller says no more."""
        for _ in range(200):
            if self.over:
                return
            self.hand_back()
            self.connect()
            self.finish_tool()
            if self.speaking:
                self.speak()
            if self.requested:
                self.start_response()
            self.say()
            self.finish_response()
            self.wait(1)
            if self.machine.is_listening:
                assert not self.unspoken, "rule 3: every batch is spoken"


@pytest.mark.parametrize("thousand", range(3))
def test_the_rules_hold_in_any_order(thousand):
    for seed in range(1000 * thousand, 1000 * (thousand + 1)):
        world = World(seed)
        try:
            world.play()
            world.calm_down()
            assert world.over, "rule 8: every wait ends"
        except AssertionError as error:
            error.add_note(f"Seed {seed}, at {world.now:.2f} s")
            raise
