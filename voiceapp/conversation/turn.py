"""The turn machine: who may speak, when the provider is asked to, and what fills a wait.

Its rules, which are kept here and nowhere else:

1. A tool starts as soon as its call is complete, once per id, beside any others.
2. Each call of ours gets one output. Tools that the provider runs get none.
3. One response is requested for a batch, when all its outputs are sent and nobody is speaking.
   It is skipped if a later response saw every output, and repeated if none starts.
4. No dead air: a wait gets holding phrases, and a soft sound between them.
5. Fixed phrases are clips that we play ourselves.
6. An interruption stops playback and cuts the item to what was heard. Tools go on.
7. Hanging up and transferring wait for the last words.
8. Every wait has a deadline and a spoken way out.
9. A read-back that the model did not say word for word, we say. Its Yes button calls the tool.
10. That a change was not made, we say in place of a model, which might say that it was.
11. A caller who is back after a gap hears again whatever was not played to its end, and is asked
    to repeat a turn that the gap cut short.

`handle` works in two steps. First the event updates a few small facts: which response is active,
which tools run, whether the caller is speaking, whether words are owed. Then `_advance` looks at
the facts alone and does whatever they now allow. So no rule depends on the order of events, on
which providers disagree. There are no timers either: each deadline is tested with `_due`, which
notes the earliest one still ahead in `wake_at`, and the owner sends `TimePassed` then.
"""

from dataclasses import dataclass, field
from math import inf

from tools.results import NeedsConfirmation, Result, from_json
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.batch import Batch
from voiceapp.conversation.connection import Connection
from voiceapp.conversation.history import Message, ToolUse, agent_messages
from voiceapp.conversation.keypad import Keypad
from voiceapp.conversation.output import AudioOutput
from voiceapp.conversation.playback import TRAILING_SILENCE_S
from voiceapp.conversation.read_back import ReadBack
from voiceapp.conversation.script import Script
from voiceapp.conversation.time_limits import TimeLimits
from voiceapp.conversation.transcript import Transcript
from voiceapp.conversation.waiting import Waiting

RESPONSE_STARTS_IN_S = 3.0
REPLACEMENT_STARTS_IN_S = 0.5  # xAI drops its own response for one that we had just asked for
RESPONSE_STALLS_IN_S = 20.0
CANCELLED_RESPONSE_ENDS_IN_S = 2.0  # xAI may drop one with no word of it
HOSTED_TOOL_S = 15.0
LONGEST_TURN_S = 60.0
LAST_WORDS_S = 20.0
HANG_UP_MARGIN_S = 0.3  # the last words are still crossing the network
MAX_MISSES = 3
MAX_TOOL_ROUNDS = 6
LOOPING = from_json({"error": "too_many_tools", "message": "Too many tool calls in a row. Stop."})


@dataclass(slots=True)
class Response:
    id: str
    ends_by: float
    settles: bool  # it saw every output and turn that was owed a response
    spoke: bool = False
    called: bool = False  # one of our tools
    awaits_hosted: bool = False  # it called one of the provider's, and has not spoken since
    cancelled: bool = False
    item_ids: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Ending:
    command: do.HangUp | do.Transfer
    by: float = inf  # set when we end the call ourselves, which the caller cannot call off
    unannounced: bool = False


class TurnMachine:
    def __init__(
        self,
        script: Script,
        now: float,
        *,
        fallbacks: int = 0,
        max_s: float = inf,
        idle_s: float = inf,
    ) -> None:
        self.wake_at = inf
        self.transcript = Transcript()
        self.connection = Connection(fallbacks)
        self.output = AudioOutput(script, now, self._order)
        self._commands: list[do.Command] = []
        self._now = now
        self._response: Response | None = None
        self._batch = Batch()
        self._ending: Ending | None = None
        self._over = False
        self._suspended, self._on_hold = True, False
        self._owed = False  # an output or a turn has had no response
        self._starts_by = inf  # a response is on its way
        self._overtaken = False  # but a typed turn has made it out of date
        self._misses = 0  # responses in a row that never came, or said nothing
        self._rounds = 0  # responses that called tools since the caller's last turn
        self._speaks_until: float | None = None  # the caller is speaking; this is the deadline
        self._caller_at = now  # when they last took a turn
        self._waiting = Waiting(self.output, self.transcript, self._order, self._due)
        self._replayed_items: set[str] = set()  # still playing, but unknown to this connection
        self._keypad = Keypad()
        self._read_back: ReadBack | None = None  # the latest
        self._on_show = ""  # the read-back that has buttons under it
        self._refusals: list[str] = []  # that we have yet to say
        self._refusal_said: Message | None = None  # until we know whether it was heard
        self._limits = TimeLimits(now, max_s, idle_s)

    def handle(self, event: on.Event, now: float) -> list[do.Command]:
        self._commands, self._now = [], now
        if not self._over:
            self._note(event)
        ordered = -1
        while ordered < len(self._commands):  # one step may allow the next
            ordered, self.wake_at = len(self._commands), inf
            if not self._over:
                self._advance()
        return self._commands

    @property
    def is_listening(self) -> bool:
        """The agent has sent all that it has to say, and waits for the caller."""
        awaited = self._owed or self._response or self._batch or self._starts_by < inf
        busy = awaited or self._ending or self._caller_has_the_floor or self.output.phrases
        return self.connection.up and not (busy or self._refusals)

    # What happened

    def _note(self, event: on.Event) -> None:
        match event:
            case on.AudioReceived(response_id, item_id, audio):
                if self._speaks(response_id, item_id):
                    self.output.play(audio, "answer", self._now, item_id)
            case on.AgentTranscribed(response_id, item_id, text, final, by_rules, aligned):
                if self._speaks(response_id, item_id):
                    item = self.output.playback.item(item_id, self._now)
                    if aligned:
                        item.alignment.append((item.length_s, self.transcript.word_count(item_id)))
                    elif final and item.alignment and not item.length_s:  # it has no voice
                        self.output.time(self._now, self._now, answer=True)
                    self.transcript.reserve(item_id, "agent").by_rules = by_rules
                    self._order(self.transcript.revise(item_id, "agent", text, final=final))
            case on.CallerTranscribed(item_id, text, final, distorted):
                self.transcript.reserve(item_id, "caller").distorted = distorted
                self._order(self.transcript.revise(item_id, "caller", text, final=final))
            case on.OperatorTranscribed(item_id, text, final):
                self.transcript.reserve(item_id, "agent").fixed = True
                self._order(self.transcript.revise(item_id, "agent", text, final=final))
            case on.SpeechStarted() if self.connection.up:
                self._interrupt(cancel=False)
                self._speaks_until = self._now + LONGEST_TURN_S
            case on.SpeechStopped(item_id, ago_s) if self.connection.up:
                self._speech_stopped(item_id, ago_s)
            case on.ResponseStarted(response_id, saw_outputs) if self.connection.up:
                self._response_started(response_id, saw_outputs)
            case on.ResponseFinished(response_id, completed):
                if self._response and self._response.id == response_id:
                    self._close_response(completed=completed)
            case on.ToolRequested(tool_call_id, name, arguments):
                self._tool_requested(ToolUse(tool_call_id, name, arguments))
            case on.ToolFinished(tool_call_id, result, then, refusal):
                self._tool_finished(tool_call_id, result, then, refusal)
            case on.HostedToolStarted(tool_call_id):
                self._join_batch().hosted.setdefault(tool_call_id, self._now + HOSTED_TOOL_S)
                if self._response:
                    self._response.awaits_hosted = True
            case on.HostedToolFinished(tool_call_id, _, needs_response):
                if self._batch.hosted.pop(tool_call_id, None) is not None:
                    self._hosted_tool_finished(needs_response)
            case on.CallerTyped(text):
                self._limits.words_at = self._now
                self._take_turn(Message("caller", text), seen=True)
            case on.ButtonPressed(yes, text) if self._read_back and self._on_show:
                if text in ("", self._on_show):
                    self._button_pressed(self._read_back, yes)
            case on.KeyPressed(key):
                self._key_pressed(key)
            case on.MarkPlayed(name):
                self.output.acknowledge(name, self._now)
            case on.CallerIsTyping():
                self._limits.note_presence(self._now)
            case on.ResumingRequested():
                self.output.playback.may_stall = True
            case on.CallerReturned():
                self._caller_returned()
            case on.PhraseOrdered():
                self._say(event)
            case on.ClipRendered(text, audio):
                self.output.clips[text] = audio
            case on.ScriptChanged(script):
                self.output.script, self.output.clips = script, dict(script.clips)
            case on.HintGiven(text):
                self._remember(Message("system", text))
            case on.ProviderReady(limit_s) if not self._suspended:
                self.connection.ready(self._now, limit_s)
                self._replayed_items = set(self.output.playback.items)
                self._order(do.Replay(self.transcript.items))
            case on.ProviderLost(cause, retry) if not self._suspended:
                self._lose_provider(cause, retry=retry)
            case on.AgentSuspended(on_hold) if not self._closing:
                self._suspend(on_hold=on_hold)
                self._limits.set_paused(not on_hold, self._now)
            case on.AgentResumed(owes_answer) if not self._closing:
                self._forget_response()
                self._owed |= owes_answer
                self._suspended = self._on_hold = False
                self._caller_at = self._now
                self._limits.set_paused(False, self._now)
                self._order(self.connection.connect(self._now))
            case on.EndOrdered(reason, last_words):
                self._end(reason, last_words)

    def _speaks(self, response_id: str, item_id: str) -> bool:
        """Note that a response has words for the caller, unless they come too late."""
        response = self._response
        if not response or response.id != response_id or response.cancelled:
            return False
        if item_id not in response.item_ids:
            response.item_ids.add(item_id)
            self.transcript.reserve(item_id, "agent").interrupted = True  # until it is complete
        response.spoke, response.awaits_hosted = True, False
        response.ends_by = self._now + RESPONSE_STALLS_IN_S
        self._batch.lead_in |= response.called
        return True

    def _speech_stopped(self, item_id: str, ago_s: float) -> None:
        self.transcript.reserve(item_id, "caller")
        self._limits.words_at = self._now
        if self._speaks_until is not None:
            self._speaks_until = None
            self._starts_by = self._now + RESPONSE_STARTS_IN_S
            self._turn_ended(self._now - ago_s)

    def _turn_ended(self, at: float) -> None:
        self._caller_at, self._limits.nudged_at, self._rounds = self._now, None, 0
        self.output.stopwatch.start(at)

    def _take_turn(self, message: Message, *, seen: bool) -> None:
        """A turn that came as text. If it came from a screen, the captions were `seen` whole."""
        self._keypad.take()  # keys that were never ended give way to it
        if not self._suspended:
            self._interrupt(cancel=True, seen=seen)
            if seen:
                self._note_captions_seen()
            self._owed, self._overtaken = True, self._starts_by < inf
        self._order(self.transcript.caption("caller", message.text))
        self._remember(message)
        self._turn_ended(self._now)

    def _note_captions_seen(self) -> None:
        """But a yes that is typed just after a read-back of ours may be to the model's version."""
        ours = self._read_back and self._read_back.said_by_us
        for message in agent_messages(self.transcript.items):
            is_whole = message.final or (message.by_rules and message.text.endswith("?"))
            message.interrupted &= message is ours or not is_whole

    def _button_pressed(self, read_back: ReadBack, yes: bool) -> None:
        """Rule 9."""
        self._limits.words_at = self._now
        text = self.output.script.yes if yes else self.output.script.no
        self._take_turn(Message("caller", text, answers=read_back.text), seen=True)
        if yes:
            use = read_back.call_again()
            self.transcript.use_tool(use)
            self._tell(do.AddItem(use))
            self._rounds = 1
            self._start_tool(use, self._join_batch())

    def _key_pressed(self, key: str) -> None:
        script = self.output.script
        if self._suspended:
            self._keypad.press(key, self._now)
        elif self._now > self._limits.keys_count_until:
            self._keypad.take()
            self._end("idle", script.idle_goodbye)
        elif self._on_show and not self._keypad.keys and key in "12":
            self._take_turn(Message("caller", script.yes if key == "1" else script.no), seen=False)
        else:
            self._interrupt(cancel=True)
            self._keypad.press(key, self._now)

    def _caller_returned(self) -> None:
        """Rule 11. A new connection forgets the start of a turn, which may be "yes, but"."""
        self._limits.note_presence(self._now)
        self.output.play_again(self._now)
        if self._speaks_until is not None:
            self._owed |= bool(self._response and self._response.settles)
            self._forget_response()
            self._order(self.connection.connect(self._now))
            self._say(on.PhraseOrdered(self.output.script.say_again, remember=True))

    def _interrupt(self, *, cancel: bool, seen: bool = False) -> None:
        """Rule 6. A provider that hears the caller speak cancels its response by itself."""
        self.output.playback.allow_for_stall(self._now)
        streaming = self._response.item_ids if self._response and self._streaming else ()
        for item_id, item in self.output.playback.items.items():
            unheard_s, is_whole = item.ends_at - self._now, item_id not in streaming
            if (
                item.length_s
                and item_id not in self._replayed_items
                and (unheard_s > 0 or not is_whole)
            ):
                self._tell(do.Truncate(item_id, int(1000 * item.heard_s(self._now))))
            if not seen and (unheard_s > TRAILING_SILENCE_S or not is_whole):
                words = self.transcript.word_count(item_id)
                heard = item.words_heard(self._now, words, all_audio_came=is_whole)
                self._order(self.transcript.cut(item_id, heard))
        self.output.stop(self._now)
        self._cancel_response(tell=cancel)
        if self._ending and isinstance(self._ending.command, do.HangUp):
            self._ending = None  # the caller has more to say

    def _cancel_response(self, *, tell: bool) -> None:
        response = self._response
        if response and not response.cancelled:
            response.cancelled = True
            response.ends_by = self._now + CANCELLED_RESPONSE_ENDS_IN_S
            if tell:
                self._tell(do.CancelResponse(response.id))

    def _response_started(self, response_id: str, saw_outputs: bool) -> None:
        self._cancel_response(tell=False)
        self._close_response(completed=False)
        settles = self._owed and saw_outputs
        self._response = Response(response_id, self._now + RESPONSE_STALLS_IN_S, settles)
        self._owed, self._starts_by = self._owed and not settles, inf
        if self._caller_has_the_floor or self._overtaken:
            self._cancel_response(tell=True)  # it crossed the caller's words on the wire
        self._overtaken = False

    def _close_response(self, *, completed: bool) -> None:
        response, self._response = self._response, None
        if response is None:
            return
        if response.spoke and not response.cancelled:
            self.output.mark()
            for item_id in response.item_ids:
                self.transcript.messages[item_id].interrupted = not completed
            if self._read_back:
                self._read_back.reopen_if_repeated(self.output.script.asks)
            if response.settles and not response.called:
                self._see_that_read_back_is_said()
        if response.spoke or response.called:
            self._misses = self.connection.failures = 0
        elif response.cancelled:
            self._owed |= response.settles
        elif not response.awaits_hosted and (response.settles or not completed):
            self._owed, self._starts_by = True, self._now + REPLACEMENT_STARTS_IN_S
        if response.awaits_hosted and not response.cancelled:
            self._owed = True
            if not response.called and self._starts_by == inf:
                self._starts_by = self._now + RESPONSE_STARTS_IN_S

    def _join_batch(self) -> Batch:
        if not self._batch and not (self._response and self._response.called):
            self._batch = Batch(quiet_since=self._now)
        self._batch.lead_in |= self._streaming
        self.output.stopwatch.resume()
        return self._batch

    def _tool_requested(self, use: ToolUse) -> None:
        """Rule 1."""
        if use.tool_call_id in self.transcript.tool_uses or not self.connection.up:
            return
        self.transcript.use_tool(use)
        batch = self._join_batch()
        first = not (self._response and self._response.called)
        self._rounds += first
        if self._response:
            self._response.called = True
        if self._rounds <= MAX_TOOL_ROUNDS:
            self._start_tool(use, batch)
            return
        self._submit(use.tool_call_id, LOOPING)
        if first:
            self._say(on.PhraseOrdered(self.output.script.stuck, remember=True))

    def _start_tool(self, use: ToolUse, batch: Batch) -> None:
        batch.running[use.tool_call_id] = use.name
        self._order(do.StartTool(use.tool_call_id, use.name, use.arguments))

    def _tool_finished(self, tool_call_id: str, result: Result, then: str, refusal: str) -> None:
        """Rule 2."""
        if self._batch.running.pop(tool_call_id, None) is None:
            return
        self._submit(tool_call_id, result)
        if self._suspended:
            return
        has_more_to_say = self._caller_has_the_floor or not self._rounds
        if then == "transfer" or (then and not has_more_to_say):
            command = do.Transfer() if then == "transfer" else do.HangUp("goodbye")
            self._ending = Ending(command, unannounced=True)
        elif refusal:
            self._refusals.append(refusal)
        else:
            self._owed = True
        if isinstance(result, NeedsConfirmation):
            use = self.transcript.tool_uses[tool_call_id]
            self._read_back = ReadBack(
                self.transcript.items, use, result.read_back, result.question
            )

    def _hosted_tool_finished(self, needs_response: bool) -> None:
        if needs_response:
            self._owed, self._starts_by = True, inf
            if self._response:
                self._response.awaits_hosted = False
        elif self._owed and not self._response:
            self._starts_by = self._now + RESPONSE_STARTS_IN_S

    def _lose_provider(self, cause: str, *, retry: bool) -> None:
        """Rule 8. Whatever was under way is asked for again, of the next connection."""
        self._order(do.RecordTrouble(cause))
        response = self._response
        unheard = self._speaks_until is not None or self.transcript.ends_unheard()
        under_way = bool(response or self._batch.hosted) or self._starts_by < inf
        self._owed |= bool(response and response.settles) or (under_way and not unheard)
        self._forget_response()
        command = self.connection.lost(self._now, retry=retry)
        if isinstance(command, do.GiveUp):
            self._suspend(on_hold=False)
        elif unheard:
            self._say(on.PhraseOrdered(self.output.script.say_again, remember=True))
        self._order(command)

    def _forget_response(self) -> None:
        self._response, self._speaks_until, self._starts_by = None, None, inf
        self._misses, self._overtaken = 0, False
        self._batch.hosted.clear()

    def _suspend(self, *, on_hold: bool) -> None:
        self._interrupt(cancel=False)
        self._forget_response()
        self._read_back, self._refusals, self._refusal_said = None, [], None
        self._suspended, self._on_hold, self._owed, self._ending = True, on_hold, False, None
        self.connection.close()
        self._order(do.Disconnect())

    def _end(self, reason: str, last_words: str) -> None:
        if self._closing:
            return
        if not self._suspended or self._on_hold:
            self._suspend(on_hold=False)
        if last_words:
            self._say(on.PhraseOrdered(last_words))
        self._ending = Ending(do.HangUp(reason), by=self._now + LAST_WORDS_S)

    # What follows from it

    def _advance(self) -> None:
        self._keep_deadlines()
        self._show_read_back()
        if self._over or self._caller_has_the_floor:
            return
        if not self._streaming:
            for message in self.output.play_phrases(self._now, self._due):
                self.transcript.move_to_end(message)  # after any answer that overtook its clip
        self._fill_the_wait()
        if self._floor_is_free():
            self._take_the_floor()

    def _keep_deadlines(self) -> None:
        """Rule 8."""
        if self._due(self._keypad.ends_at):
            self._take_turn(Message("caller", self._keypad.take()), seen=False)
        if self._speaks_until is not None and self._due(self._speaks_until):
            self._speaks_until, self._caller_at = None, self._now
        for tool_call_id, deadline in list(self._batch.hosted.items()):
            if self._due(deadline):
                del self._batch.hosted[tool_call_id]
        if self._response and self._due(self._response.ends_by):
            if self._response.cancelled:
                self._close_response(completed=False)
            else:
                self._lose_provider("The provider stopped in the middle of an answer.", retry=True)
        if self._speaks_until is None and self._due(self._starts_by):
            self._owed, self._starts_by, self._overtaken = True, inf, False
            self._misses += 1
        if self._misses >= MAX_MISSES:
            self._lose_provider("The provider does not answer.", retry=True)
        if self._due(self.connection.ready_by):
            self._lose_provider("The provider did not accept the call in time.", retry=True)
        if not self._closing and self._due(self._limits.ends_at):
            self._end("time_limit", self.output.script.time_is_up)
        if self._ending and self._due(self._ending.by):
            self._finish(self._ending)

    def _floor_is_free(self) -> bool:
        busy = self._response or self._starts_by < inf or self.output.phrases
        tools = self._batch and not self._suspended
        return not busy and not tools and self._due(self.output.playback.drained_at)

    def _take_the_floor(self) -> None:
        if self._say_refusals():
            return
        ending = self._ending
        if ending and ending.unannounced:
            # A goodbye said along with the tool's call is not to be said again.
            self._owed |= not self._batch.lead_in
            ending.unannounced = False
        if self._owed:  # rule 3
            if self.connection.up:
                self._order(do.RequestResponse())
                self._starts_by = self._now + RESPONSE_STARTS_IN_S
        elif ending:  # rule 7
            if self._due(self.output.playback.drained_at + HANG_UP_MARGIN_S):
                self._finish(ending)
        elif self._due(self.connection.renew_at):
            self._order(self.connection.connect(self._now))
        elif self.connection.up:
            self._watch_idleness()

    def _finish(self, ending: Ending) -> None:
        self._over = isinstance(ending.command, do.HangUp)
        if not self._over:
            self._suspend(on_hold=True)
        self._order(ending.command)

    def _watch_idleness(self) -> None:
        script, limits = self.output.script, self._limits
        quiet_since = max(self._caller_at, self.output.playback.speech_ends_at)
        if not self._due(limits.idle_step_at(quiet_since)):
            return
        if limits.nudged_at is None:
            limits.nudged_at = self._now
            self._say(on.PhraseOrdered(script.still_there))
            # The provider need not know of it, but a yes now answers this and no read-back.
            self.transcript.items.append(Message("agent", script.still_there, fixed=True))
        else:
            self._end("idle", script.idle_goodbye)

    def _fill_the_wait(self) -> None:
        """Rule 4."""
        awaited = self._owed or self._starts_by < inf or self._response or not self.connection.up
        busy = self._batch or self._refusal_said
        if not (self._on_hold if self._suspended else busy or awaited):
            self._waiting.end()
            return
        batch, response = self._batch, self._response
        if batch and not (self._suspended or self._words_are_coming):
            self._waiting.offer_phrase(
                batch, self._caller_at, self._now, may_lead_in=bool(response)
            )
        self._waiting.break_silence(self._caller_at, self._now)

    # Small steps

    @property
    def _caller_has_the_floor(self) -> bool:
        return self._speaks_until is not None or bool(self._keypad.keys)

    @property
    def _streaming(self) -> bool:
        return bool(self._response and self._response.spoke and not self._response.cancelled)

    @property
    def _words_are_coming(self) -> bool:
        response = self._response
        answering = response and not (response.called or response.awaits_hosted)
        starting = self._starts_by < inf and not self._batch.hosted
        return bool(answering or starting or self.output.phrases)

    @property
    def _closing(self) -> bool:
        return self._ending is not None and self._ending.by < inf

    def _due(self, deadline: float) -> bool:
        if deadline > self._now:
            self.wake_at = min(self.wake_at, deadline)
        return deadline <= self._now

    def _order(self, command: do.Command) -> None:
        self._commands.append(command)

    def _tell(self, command: do.ProviderCommand) -> None:
        """A provider that is not connected will get it all in its replay."""
        if self.connection.up:
            self._order(command)

    def _remember(self, message: Message) -> None:
        self.transcript.items.append(message)
        self._tell(do.AddItem(message))

    def _submit(self, tool_call_id: str, result: Result) -> None:
        self.transcript.finish_tool(tool_call_id, result)
        self._tell(do.SubmitOutput(tool_call_id, result))

    def _say(self, phrase: on.PhraseOrdered, *, keep: bool = True) -> Message | None:
        """Rule 5."""
        speaker: do.Speaker = "operator" if phrase.by_operator else "line"
        self._order(self.transcript.caption(speaker, phrase.text))
        message = None
        if phrase.remember:  # the output says when it has been heard
            message = Message(
                "agent", phrase.text, interrupted=True, offer=phrase.offer, fixed=True
            )
            self._remember(message)
        clip = do.RenderClip(phrase.text, keep and not phrase.by_operator, phrase.exact)
        self.output.queue(clip, self._now, message, phrase.spare_s)
        return message

    def _see_that_read_back_is_said(self) -> None:
        """Rule 9."""
        if not ((read_back := self._read_back) and read_back.is_unsaid(self.output.script.asks)):
            return
        if read_back.is_dropped:
            self._read_back = None
        else:
            phrase = on.PhraseOrdered(read_back.text, remember=True, exact=True)
            read_back.said_by_us = self._say(phrase, keep=False)

    def _say_refusals(self) -> bool:
        """Rule 10. One that is cut is said once more. One with no clip is left to the model."""
        said, self._refusal_said = self._refusal_said, None
        unheard = said.text if said and said.interrupted else ""
        again = [unheard] if self.output.clips.get(unheard) else []
        self._owed |= bool(unheard and not again)
        if text := " ".join(dict.fromkeys(again + self._refusals)):
            message = self._say(on.PhraseOrdered(text, remember=True, exact=True), keep=False)
            self._refusal_said = message if self._refusals else None
            self._refusals = []
        return bool(text)

    def _show_read_back(self) -> None:
        text = self._read_back.text if self._read_back and self._read_back.is_open else ""
        if text != self._on_show:
            self._on_show = text
            self._order(do.AskToConfirm(text))
