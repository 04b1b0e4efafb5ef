"""Teaching in real Chromium, with the built-in engine."""

import pytest
from playwright.sync_api import expect

from tests.support.desk import colleague, sign_in
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.calls.agents import warmup
from voiceapp.calls.models import Call
from voiceapp.desk.roles import Role

ANSWER = "We sharpen any knife for five euros."


@pytest.mark.xdist_group("speech")
def test_a_missed_question_is_taught_and_another_wording_is_answered(agent, server, dial, chromium):
    warmup.fetch_models(warmup.profiles(agent)[0])
    caller = dial()
    assert ANSWER not in caller.ask("Do you sharpen knives?")
    caller.hang_up()
    eventually(Call.objects.filter(state=Call.State.ENDED).exists)

    with visit(chromium(allow_microphone=False), f"{server.url}/desk/") as page:
        sign_in(page, colleague("sam", Role.SUPERVISOR))
        page.get_by_role("link", name="Teaching").click()
        page.get_by_role("link", name="Do you sharpen knives?").click()
        page.get_by_label("What the agent answers").fill(ANSWER)
        page.get_by_role("button", name="Teach", exact=True).click()
        expect(page.get_by_role("status")).to_contain_text("The next call will use this lesson.")
        expect(page.get_by_role("main")).to_contain_text("Nothing here")

        page.goto(server.url)
        page.get_by_label("Your message").fill("Can I get my knife sharpened?")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text(ANSWER)
