"""A spoken call in Firefox, from its microphone to its loudspeaker, on the built-in engine."""

import pytest
from django.core.management import call_command
from marionette_driver.keys import Keys

from tests.fakes.sound_card import SoundCard
from tests.fakes.voice import mentions, say, silence, transcribe
from tests.support.caller import identity
from tests.support.firefox import firefox
from tests.support.waiting import eventually
from voiceapp.calls.models import Call

pytestmark = pytest.mark.xdist_group("speech")

ATTEMPTS = 4  # the sound card runs in real time, so a busy machine may lose a word


def reply_to(speech, sound):
    """What the loudspeaker plays next, up to a silence longer than any that a wait may have."""
    eventually(lambda: sound.played.endswith(silence(3)), 120)
    since = len(sound.played)
    sound.speak(speech)
    eventually(lambda: any(played := sound.played[since:]) and played.endswith(silence(3)), 120)
    return sound.played[since:]


def test_a_call_is_spoken_and_heard_after_a_reload(server, tmp_path):
    call_command("load_demo")
    call_command("fetch_models")
    question = silence(1) + say("Where is my order?") + silence(1)

    with SoundCard() as sound, firefox(tmp_path, sound.environ) as browser:

        def shows(words):
            return words in browser.execute_script("return document.body.innerText")

        browser.navigate(f"{server.url}/#identity={identity('jordan@example.com')}")
        browser.find_element("id", "call").click()
        eventually(lambda: shows("How can I help?"), 60)
        browser.find_element("id", "message").send_keys("Good morning", Keys.ENTER)
        eventually(lambda: shows("Good morning"), 60)  # so the address to resume at has come
        browser.refresh()
        eventually(lambda: shows("Good morning") and shows("Mute"), 60)

        replies = (transcribe(reply_to(question, sound)) for _ in range(ATTEMPTS))
        assert any(mentions(reply, "is being prepared") for reply in replies)
        assert shows("CMD-1043")
        browser.find_element("id", "hang-up").click()
        eventually(lambda: Call.objects.get().end_reason == "caller_left")
