"""axe-core finds no fault with the call page or the desk, in either colour scheme."""

import pytest
from django.conf import settings
from django.urls import reverse
from playwright.sync_api import expect

from orders.models import Case
from tests.support.call_page import call, press, type_message
from tests.support.desk import colleague, sign_in
from tests.support.npm import packaged_file
from tests.support.pages import visit
from tests.support.past import add_past_calls
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.demo.loading import load
from voiceapp.desk.roles import Role

AXE = "axe-core@4.14.1"
RUN = """async () => (await axe.run({ resultTypes: ["violations"] })).violations.flatMap(
    ({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`))"""


@pytest.fixture
def page(fake_xai, server, chromium):
    load()
    with visit(chromium(), server.url, reduced_motion="reduce") as page:
        yield page


def faults_of(page):
    script = packaged_file(AXE, "axe.min.js", settings.MODELS_DIR / f"{AXE}.js")
    page.evaluate(f"() => {{ {script.read_text()} }}")
    faults = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        faults += [f"{page.url} ({scheme}) {fault}" for fault in page.evaluate(RUN)]
    return faults


def test_the_call_page(page, fake_xai, add_tool, admin_user):
    def book(context) -> dict:
        return {}

    add_tool(book, read_back=lambda context: "Shall I book it?", changes_things=True)
    faults = faults_of(page)

    call(page)
    fake_xai.will_call("book")
    type_message(page, "Book it")
    expect(page.get_by_role("group", name="Shall I book it?")).to_be_visible()
    press(page, "Push to talk")
    press(page, "Keypad")
    faults += faults_of(page)

    control.take_over(call_id := Call.objects.get().pk, admin_user)
    expect(page.get_by_text("has joined the call")).to_be_visible()
    control.say(call_id, admin_user, "Hello, this is the shop.")
    expect(page.locator(".bubble.operator")).to_be_visible()
    press(page, "Hang up")
    faults += faults_of(page)
    assert not faults, "\n".join(faults)


def test_the_desk(page, server, dial):
    add_past_calls(30)
    past, case = Call.objects.first(), Case.objects.create(kind="callback", contact="07700900123")
    page.goto(server.url + reverse("desk:sign-in"))
    faults = faults_of(page)

    sign_in(page, colleague("admin", Role.ADMIN))
    listed = page.locator(".sidebar a[href^='/desk/']").evaluate_all("all => all.map(a => a.href)")
    assert server.url + reverse("desk:reports") in listed
    others = [reverse("desk:call", args=[past.pk]), reverse("desk:case", args=[case.pk])]
    for url in dict.fromkeys([*listed, *(server.url + path for path in others)]):
        page.goto(url)
        faults += faults_of(page)

    caller = dial()
    caller.ask("Hello")
    page.goto(f"{server.url}{reverse('desk:board')}?call={caller.id}")
    page.locator("#take").click()
    expect(page.locator("#write input")).to_be_visible()
    faults += faults_of(page)
    assert not faults, "\n".join(faults)
