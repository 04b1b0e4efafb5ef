"""Calls in a language whose voice is not installed."""

from django.core.management import call_command

from voiceapp.calls.models import Call
from voiceapp.demo import loading


def test_a_call_that_is_answered_in_captions_is_not_abandoned(transactional_db, agent, settings):
    settings.VOICES = dict.fromkeys(settings.VOICES, "none")
    loading.load()

    call_command("call", "Where is order 1042? My postcode is 75011")

    assert Call.objects.get().outcome == Call.Outcome.RESOLVED
