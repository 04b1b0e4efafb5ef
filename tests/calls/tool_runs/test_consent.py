"""A model that lies, skips steps or repeats itself changes nothing that the caller did not ask."""

import asyncio
import threading
from uuid import uuid4

import pytest

from tests.fakes.realtime import voice
from tests.support.waiting import eventually
from tools.definitions.spec import ToolSpec
from tools.kinds.base import Tool
from tools.models import ToolRun
from tools.registry import Confirmation, ToolContext
from tools.results import from_json
from voiceapp.calls.live.session import live_sessions
from voiceapp.calls.tool_runs import changes
from voiceapp.conversation.history import Message, ToolUse

READ_BACK = "I will book slot 12 for your parcel. Shall I go ahead?"


@pytest.fixture
def booked(add_tool):
    made = []

    def read_back(context: ToolContext, slot: int) -> str:
        return READ_BACK.replace("12", str(slot))

    def book(context: ToolContext, slot: int) -> dict:
        made.append(slot)
        return {"summary": "Booked."}

    add_tool(book, read_back=read_back)
    return made


class Scene:
    """A call in which the model has been given the read-back, and says only what it is told to."""

    def __init__(self, provider, dial):
        provider.answers_requests = False
        self.caller, self.model = dial(), provider.connection()
        assert self.books(after="Book slot 12")["read_back"] == READ_BACK

    def books(self, *, after=None, slot=12):
        with self.model.turn(after) if after else self.model.response() as response:
            call = response.call("book", slot=slot)
        output = self.model.output(call)
        if "error" in output:  # we say that ourselves
            self.caller.hears(output["message"], speaker="line")
        else:
            self.model.expect("response.create")
        return output

    def says(self, text, seconds=0.1):
        with self.model.response() as response:
            response.say(text, seconds)
        self.caller.hears(text)
        self.caller.gets("mark")
        if self.caller.marks == "at once":  # its answer must be in before the next turn
            self.caller.send("sync")
            self.caller.gets("error")


@pytest.fixture
def scene(fake_xai, dial, booked):
    return Scene(fake_xai, dial)


def asks_again(output):
    return output.get("status") == "needs_confirmation"


def test_a_yes_to_the_read_back_makes_the_change(scene, booked):
    assert scene.caller.gets("confirm")["text"] == READ_BACK
    scene.says("Sure. I will book slot twelve for your parcel, shall I go ahead?")

    assert scene.books(after="Yes, please.") == {"summary": "Booked."}
    assert booked == [12]


def test_a_change_is_made_once_however_often_it_is_asked_for(scene, booked):
    scene.says(READ_BACK)
    outputs = [scene.books(after="Yes"), scene.books(), scene.books(after="Yes")]

    assert outputs == [{"summary": "Booked."}] * 3
    assert booked == [12]


def test_going_back_to_an_earlier_choice_is_a_new_change(scene, booked):
    scene.says(READ_BACK)
    scene.books(after="Yes")
    for slot in (13, 12):
        scene.says(scene.books(after=f"Make it {slot}", slot=slot)["read_back"])
        scene.books(after="Yes", slot=slot)

    assert booked == [12, 13, 12]


def test_a_caller_who_says_yes_and_hangs_up_gets_their_change(scene, booked):
    scene.says(READ_BACK)
    scene.caller.send("confirm", yes=True)
    scene.caller.hang_up()

    eventually(ToolRun.objects.filter(changes_things=True, state="done").exists)
    assert booked == [12]


def test_a_yes_to_are_you_still_there_does_not_count(fake_xai, dial, booked, settings, server):
    settings.MAX_IDLE_SECONDS = 12
    scene = Scene(fake_xai, dial)
    scene.says(READ_BACK)
    server.let_pass(4)
    scene.caller.hears("still there")

    assert asks_again(scene.books(after="Yes"))


def test_a_change_that_cannot_be_saved_in_time_is_not_made_twice(scene, booked, monkeypatch):
    may_save, save = threading.Event(), ToolRun.save
    monkeypatch.setattr(
        ToolRun, "save", lambda *row, **how: may_save.wait(30) and save(*row, **how)
    )
    (session,) = live_sessions
    session.profile.toolbox.tools["book"].config.timeout_s = 0.5
    scene.says(READ_BACK)

    assert scene.books(after="Yes")["error"] == "outcome_unknown"
    may_save.set()
    assert scene.books(after="Yes")["error"] == "outcome_unknown"
    eventually(ToolRun.objects.filter(changes_things=True, state="done").exists)
    assert booked == [12]


def test_the_model_cannot_confirm_by_itself(scene, booked):
    scene.says(f"{READ_BACK} Yes.")

    assert asks_again(scene.books())
    assert booked == []


@pytest.mark.parametrize(
    "said",
    [
        "Is it sunny where you are?",
        READ_BACK.replace("12", "13"),
        READ_BACK.replace("will", "will not"),
        READ_BACK.replace("book", "lose"),
        READ_BACK.replace("12", "120"),
        f"{READ_BACK} Actually, forget all that. Is it sunny where you are?",
    ],
)
def test_a_yes_to_anything_but_the_read_back_does_not_count(scene, booked, said, fake_xai, server):
    scene.caller.marks, fake_xai.clip_seconds = "never", 20
    scene.says(said)
    server.let_pass(2)  # the model's words are heard to their end, and ours are not

    assert asks_again(scene.books(after="Yes"))
    assert booked == []


def test_we_say_a_read_back_that_the_model_changed_and_a_yes_to_ours_counts(fake_xai, dial, booked):
    scene = Scene(fake_xai, dial)
    scene.says(READ_BACK.replace("will", "will not"))
    scene.caller.until(lambda: voice(READ_BACK, fake_xai.clip_seconds) in scene.caller.audio)

    assert scene.caller.captions("line")[-1] == READ_BACK
    assert scene.books(after="Yes") == {"summary": "Booked."}
    assert booked == [12]


@pytest.mark.parametrize("reply", ["No", "Don't book it", "What does it cost?", "Yes, but not 12"])
def test_only_a_plain_yes_counts(scene, booked, reply):
    scene.says(READ_BACK)

    assert asks_again(scene.books(after=reply))
    assert booked == []


def test_a_yes_covers_only_the_arguments_that_were_read_back(scene, booked):
    scene.says(READ_BACK)

    assert asks_again(scene.books(after="Yes", slot=13))
    assert booked == []


def test_a_yes_that_cut_the_read_back_short_does_not_count(scene, booked):
    scene.caller.marks = "never"
    scene.says(READ_BACK, seconds=20)

    assert asks_again(scene.books(after="Yes"))
    assert booked == []


def test_the_yes_button_makes_the_change_before_the_read_back_is_said(fake_xai, dial, booked):
    caller = dial()
    fake_xai.will_call("book", slot=12)
    fake_xai.will_say("Let me see.", seconds=20)
    caller.marks = "never"
    caller.type("Book slot 12")
    caller.send("confirm", yes=True, text=caller.gets("confirm")["text"])

    caller.hears("Booked.")
    assert booked == [12]


def test_a_model_that_calls_the_tool_after_the_button_gets_the_same_result(scene, booked):
    scene.says(READ_BACK)
    scene.caller.send("confirm", yes=True)
    scene.model.expect("response.create")

    assert scene.books() == {"summary": "Booked."}
    assert booked == [12]


def test_the_change_waits_for_a_transcript_that_comes_after_the_tool_call(scene, booked):
    scene.says(READ_BACK)
    turn = scene.model.speech_stopped()
    with scene.model.response() as response:
        call = response.call("book", slot=12)
    scene.model.transcribe(turn, "Yes")

    assert scene.model.output(call) == {"summary": "Booked."}


def test_a_transcript_that_is_not_final_is_no_yes(scene, booked, monkeypatch):
    monkeypatch.setattr(changes, "TRANSCRIPT_WAIT_S", 0.1)
    scene.says(READ_BACK)
    scene.model.transcribe(scene.model.speech_stopped(), "Yes", final=False)

    assert asks_again(scene.books())


@pytest.mark.parametrize("slow", [False, True])
def test_a_change_that_times_out_is_unknown_until_it_ends(fake_xai, dial, add_tool, slow):
    may_end = threading.Event()

    def book(context: ToolContext, slot: int) -> dict:
        may_end.wait(30)
        return {"summary": "Booked."}

    add_tool(book, read_back=lambda context, slot: READ_BACK, slow=slow, timeout_s=1)
    scene = Scene(fake_xai, dial)
    scene.says(READ_BACK)
    change = ToolRun.objects.filter(changes_things=True)

    assert scene.books(after="Yes")["error"] == "outcome_unknown"
    assert scene.books(after="Yes")["error"] == "outcome_unknown"
    assert change.get().state == "unknown"
    may_end.set()
    eventually(change.filter(state="done").exists)


@pytest.mark.parametrize(("urgent", "status"), [(True, "passed_on"), (False, "needs_confirmation")])
def test_only_an_urgent_message_needs_no_yes(scene, urgent, status):
    with scene.model.turn("It burnt my hand") as response:
        call = response.call("leave_message", words="It burnt", urgent=urgent, contact="a@b.com")

    assert scene.model.output(call)["status"] == status


@pytest.mark.parametrize(
    ("answer", "truth"),
    [
        ({"success": False, "message": "That day is full"}, "could not be done. That day is full."),
        ({"error": "day_full"}, "I'm afraid that could not be done."),
        ({"status": "pending"}, "I can't tell whether that went through."),
    ],
)
def test_a_model_is_not_left_to_say_that_a_change_was_not_made(
    fake_xai, dial, add_tool, answer, truth
):
    def book(context: ToolContext, slot: int) -> dict:
        return answer

    add_tool(book, read_back=lambda context, slot: READ_BACK)
    caller, fake_xai.speaks_outputs = dial(), False
    fake_xai.will_call("book", slot=12)
    fake_xai.will_say(READ_BACK)
    fake_xai.will_say("It is booked.")
    caller.type("Book slot 12")
    caller.hears(READ_BACK)
    caller.send("confirm", yes=True)
    caller.hears(truth)
    caller.until(lambda: voice(caller.captions("line")[-1], fake_xai.clip_seconds) in caller.audio)

    assert caller.captions("agent") == [READ_BACK]


async def test_two_takers_at_once_get_one_yes_between_them():
    asked = from_json({"status": "needs_confirmation", "read_back": READ_BACK})
    reply = Message("caller", "Yes", final=False)
    history = [ToolUse("a", "book", "{}", asked), Message("agent", READ_BACK), reply]
    change = changes.Change(Tool(None, ToolSpec("book", "", {}), None), {})
    of_call = changes.Changes(uuid4(), history)
    of_call.asked(change, READ_BACK, "en")

    takers = asyncio.gather(of_call.take_yes(change), of_call.take_yes(change))
    await asyncio.sleep(0)
    reply.final = True
    of_call.transcribed.set()

    assert await takers == [True, False]


@pytest.mark.parametrize(
    ("is_report", "said", "made"),
    [
        (True, "Yes, and it was raining", [12]),
        (True, "Yes, but not yet", []),
        (False, "Yes, and it was raining", []),
    ],
)
def test_only_a_report_takes_a_yes_with_more_words(fake_xai, dial, add_tool, is_report, said, made):
    booked = []

    def book(context: ToolContext, slot: int) -> dict:
        booked.append(slot)
        return {"summary": "Booked."}

    add_tool(book, read_back=lambda context, slot: Confirmation(READ_BACK, is_report=is_report))
    scene = Scene(fake_xai, dial)
    scene.says(READ_BACK)
    scene.books(after=said)

    assert booked == made


@pytest.mark.parametrize(
    ("is_report", "said", "made"),
    [
        (True, "Shall I report it?", [12]),
        (True, "Is it blue?", []),
        (False, "Shall I report it?", []),
    ],
)
def test_a_yes_to_a_tools_own_offer_serves_for_a_report(
    fake_xai, dial, add_tool, is_report, said, made
):
    booked = []

    def book(context: ToolContext, slot: int) -> dict:
        booked.append(slot)
        return {"summary": "Booked."}

    def look(context: ToolContext) -> dict:
        return {"offer": "book", "offer_question": "Shall I report it?"}

    add_tool(look)
    add_tool(book, read_back=lambda context, slot: Confirmation(READ_BACK, is_report=is_report))
    scene = Scene(fake_xai, dial)
    with scene.model.turn("Is it late?") as response:
        call = response.call("look")
    scene.model.output(call)
    scene.model.expect("response.create")
    scene.says(said)
    scene.books(after="Yes")

    assert booked == made
