"""Calls as they have gone wrong for voice agents in the field, played through the real server."""

import threading
from collections import defaultdict

import pytest

from tests.fakes.realtime import voice
from tests.support.waiting import eventually
from tools.registry import ToolContext
from voiceapp.calls.agents import warmup
from voiceapp.calls.agents.profile import profile_for
from voiceapp.calls.models import Call


class Warehouse:
    """What lies behind the tool `lookup`. It answers at once, unless the parcel is held."""

    def __init__(self):
        self.lookups = []
        self._held = defaultdict(threading.Event)

    def hold(self, *parcels):
        for parcel in parcels:
            self._held[parcel].clear()

    def release(self, *parcels):
        for parcel in parcels or self._held:
            self._held[parcel].set()

    def wait_for(self, *parcels):
        eventually(lambda: set(parcels) <= set(self.lookups))

    def lookup(self, context: ToolContext, parcel: str) -> dict:
        self.lookups.append(parcel)
        if parcel in self._held:
            self._held[parcel].wait()
        if parcel == "cursed":
            raise RuntimeError("The database refused the password hunter2")
        return {"summary": f"Parcel {parcel} has shipped."}


@pytest.fixture
def warehouse(server, add_tool):
    warehouse = Warehouse()
    warehouse.config = add_tool(warehouse.lookup)
    yield warehouse
    warehouse.release()


@pytest.fixture
def start_call(fake_xai, fake_openai, warehouse, agent, dial):
    """Gives the caller, who has been greeted, and the provider's side of the call."""

    def start(provider, **options):
        agent.provider = provider.dialect
        agent.save()
        profile = profile_for(agent, provider.dialect, "en")
        warmup.render_clips(profile)
        caller = dial(**options)
        model = provider.connection()
        provider.wait_for(lambda: model.messages, "the greeting to be replayed")
        caller.until(lambda: voice(profile.greeting, provider.clip_seconds) in caller.audio)
        return caller, model

    return start


@pytest.fixture
def goes_on():
    """Shows that the call still works, and gives anything sent in error the time to arrive."""

    def check(caller, model):
        with model.turn("Are you there?") as response:
            response.say("I am still here.")
        caller.until(lambda: voice("I am still here.") in caller.audio)

    return check


@pytest.fixture
def record():
    """Hang up, and give the call's row once it is closed."""

    def closed(caller):
        caller.hang_up()
        return eventually(Call.objects.filter(pk=caller.id, state=Call.State.ENDED).first)

    return closed
