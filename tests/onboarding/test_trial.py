import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from orders.models import Case
from tests.support.call_page import status
from tests.support.pages import visit
from voiceapp.calls.agents import warmup
from voiceapp.calls.models import Agent, Call


@pytest.mark.xdist_group("speech")
def test_an_admin_sees_how_each_turn_was_answered(server, chromium, admin_client, agent):
    call_command("load_demo")
    agent.provider = "builtin"
    agent.save()
    warmup.fetch_models(warmup.profiles(agent)[0])
    cookie = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    with visit(chromium(), f"{server.url}/admin/login/") as page:
        page.context.add_cookies([cookie | {"url": server.url}])
        page.goto(f"{server.url}/admin/calls/agent/{agent.pk}/try/")

        def say(words):
            box = page.frame_locator("#phone").get_by_label("Your message")
            box.fill(words)
            box.press("Enter")
            turn = page.locator(".turns > li", has_text=words[:15])
            expect(turn).to_contain_text("Answered")
            return turn

        order = say("Where is my order CMD-1042? My postcode is 75011.")
        expect(order).to_contain_text("A request for check_order.")
        expect(order.get_by_role("link", name="check_order")).to_be_visible()
        expect(order).to_contain_text("Values so far: order number, postcode.")
        expect(order).not_to_contain_text("75011")
        page.frame_locator("#phone").get_by_label("Your message").fill("How lo")
        page.get_by_role("heading", name="Try a conversation").last.click()
        page.reload()
        expect(order).to_contain_text("A request for check_order.")
        expect(page.frame_locator("#phone").get_by_label("Your message")).to_have_value("How lo")
        expect(status(page.frame_locator("#phone"))).to_have_text("With the AI assistant")
        policy = say("How long is the warranty?")
        expect(policy).to_contain_text("A question for the documents.")
        expect(policy.locator("blockquote")).to_contain_text("warranty")
        with page.expect_popup() as lesson:
            policy.get_by_role("link", name="Teach").click()
        expect(lesson.value.locator("textarea").first).to_have_value("How long is the warranty?")

    assert Call.objects.get().is_rehearsal
    assert not Case.objects.exists()


def test_an_agent_that_is_off_can_be_tried_as_a_signed_in_customer(admin_client, agent):
    Agent.objects.update(enabled=False)

    answer = admin_client.post(f"/admin/try/{agent.pk}/", {"email": "Ann@example.com"}).json()

    call = Call.objects.get(pk=answer["call"])
    assert (call.email, call.is_rehearsal) == ("ann@example.com", True)


def test_a_mistyped_email_address_starts_no_call(admin_client, agent):
    refusal = admin_client.post(f"/admin/try/{agent.pk}/", {"email": "ann"})

    assert refusal.json() == {"error": "Enter a valid email address."}
    assert not Call.objects.exists()


def test_a_hosted_models_turn_shows_its_tool_and_claims_no_reason(admin_client, agent):
    call = agent.calls.create(provider="xai", is_rehearsal=True, state="ended")
    call.entries.create(key="1", kind="caller", text="<b>Bye</b>")
    agent.tools.get(name="end_call").runs.create(call_id=call.pk, name="end_call", state="done")

    page = admin_client.get(f"/admin/try/{agent.pk}/{call.pk}/").text

    for part in ("&lt;b&gt;Bye", ">end_call</a>", "gives no reasons", "data-ended"):
        assert part in page


def test_a_real_call_is_not_shown(admin_client, agent):
    call = agent.calls.create()

    assert admin_client.get(f"/admin/try/{agent.pk}/{call.pk}/").status_code == 404
