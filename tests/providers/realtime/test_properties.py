from contextlib import suppress
from dataclasses import fields

from hypothesis import given, settings
from hypothesis import strategies as st

from voiceapp.providers.base import Setup
from voiceapp.providers.realtime.client import UNREADABLE
from voiceapp.providers.realtime.faults import Fault
from voiceapp.providers.realtime.ledger import Ledger
from voiceapp.providers.realtime.openai import OpenAI
from voiceapp.providers.realtime.reader import HANDLERS, Reader
from voiceapp.providers.realtime.xai import Xai

WORDS = ["", "a", "{}", "AAAA", "completed", "function_call", "mcp_call", "web_search"]
TEXT_KEYS = "id item_id response_id call_id name arguments delta transcript status type message"
NUMBER_KEYS = "input_tokens output_tokens billable_audio_seconds"

scalars = st.sampled_from([*WORDS, None, True, 7, [1], {"a": 1}])
flat = st.fixed_dictionaries(
    {}, optional=dict.fromkeys(f"{TEXT_KEYS} {NUMBER_KEYS}".split(), scalars)
)
nested = st.dictionaries(st.sampled_from(["item", "response", "error", "usage"]), flat | scalars)
wire_events = st.builds(
    lambda kind, *parts: parts[0] | parts[1] | {"type": kind},
    st.sampled_from(sorted(HANDLERS)),
    flat,
    nested,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from([Xai, OpenAI]), st.lists(wire_events, min_size=1, max_size=5))
def test_whatever_a_provider_sends_only_well_typed_events_come_out(dialect, sent):
    reader = Reader(dialect(Setup(hosted_tools=[{"type": "web_search"}])), Ledger())
    happened = []
    for event in [{"type": "session.updated"}, *sent]:
        with suppress(Fault, *UNREADABLE):
            happened.extend(reader.read(event))

    for event in happened:
        for field in fields(event):
            kind = (int, float) if field.type is float else field.type
            assert isinstance(getattr(event, field.name), kind)
