import socket
import threading
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.utils import timezone

from orders.models import Shop, Upload
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tests.test_doctor import doctor
from tools.models import Collection, ToolConfig
from voiceapp.calls.models import Agent

pytestmark = pytest.mark.usefixtures("fake_xai")


@pytest.fixture
def first_page(admin_client):
    return lambda **headers: BeautifulSoup(admin_client.get("/admin/", **headers).text, "lxml")


def levels(page):
    return {
        step["id"].removeprefix("step-"): step["data-level"] for step in page.select(".steps > li")
    }


def add_document(title, **fields):
    documents = Collection.objects.get_or_create(name=Collection.DEFAULT)[0].documents
    made = documents.create(title=title, file_name=title, **{"state": "ready"} | fields)
    made.passages.create(text="We open at nine.", language=made.language)


@pytest.fixture
def set_up(agent, settings, django_user_model, smtp):
    shop = Shop.default()
    save_orders(shop, [OrderRecord("1001", "shipped")])
    shop.delivery_options.create(name="Express", min_days=1, max_days=2)
    add_document("FAQ")
    agent.calls.create(state="ended").entries.create(kind="agent", text="It has shipped.")
    Agent.objects.update(allowed_origins=["https://shop.example"])
    settings.PUBLIC_URL, settings.TRUSTED_PROXIES = "https://voice.shop.example", ["10.0.0.1"]
    settings.TWILIO_AUTH_TOKEN = "token"
    django_user_model.objects.create_superuser("sam")


def test_the_demo_completes_no_step(first_page):
    call_command("load_demo")

    found = levels(first_page())

    assert found.pop("voice") == "ok"
    assert set(found.values()) == {"todo"}


def test_each_step_is_done_once_it_is_set_up(set_up, first_page):
    page = first_page()

    assert {name for name, level in levels(page).items() if level != "ok"} == set()
    assert "Steps needed to go live: 6 of 6 done." in page.text


def test_what_goes_wrong_shows_at_its_step_in_the_words_of_doctor(set_up, first_page, agent):
    Shop.default().sources.create(name="Export", fresh_at=timezone.now() - timedelta(days=3))
    add_document("Scan", state="failed")
    Agent.objects.update(fallback_provider="openai", languages=["en", "fr"])
    agent.calls.create(state="ended", failure="The key was refused.")
    agent.tools.add(ToolConfig.objects.create(name="forgotten"))

    page, report = first_page(), doctor()

    assert levels(page).items() >= {
        ("orders", "warning"),
        ("documents", "warning"),
        ("voice", "fault"),
        ("call", "warning"),
    }
    for words in ("3\xa0days old", "Not indexed: Scan", "written in it: Français", "forgotten"):
        assert words in page.text
    assert [each.text for each in page.select(".findings li") if each.text not in report] == []


def test_an_agent_that_is_switched_off_is_not_ready(first_page):
    Agent.objects.update(enabled=False)

    assert "No agent is switched on" in first_page().select_one("#step-voice .warning").text


def test_each_agent_has_its_snippet_once_it_lists_a_site(set_up, first_page):
    sales = Agent.objects.create(name="Sales", slug="sales")
    step = first_page().select_one("#step-widget")
    assert len(step.select("code")) == 1
    assert "No site may show the widget of Sales" in step.select_one(".todo a").text

    Agent.objects.filter(pk=sales.pk).update(allowed_origins=["https://trade.example"])

    assert [each.text for each in first_page().select("#step-widget code")] == [
        '<script src="https://voice.shop.example/widget.js" async></script>',
        '<script src="https://voice.shop.example/widget.js" data-agent="sales" async></script>',
    ]


def test_a_default_agent_that_is_off_is_given_as_the_reason(set_up, first_page):
    Agent.objects.update(enabled=False)
    Agent.objects.create(name="Sales", slug="sales")

    page = first_page()

    assert "the default agent, is switched off" in page.select_one("#step-voice .warning").text
    for step in "orders", "documents", "rules", "widget":
        assert "switched off" in page.select_one(f"#step-{step} .warning").text


@pytest.mark.parametrize(
    ("step", "tool"), [("orders", "check_order"), ("rules", "delivery_schedule")]
)
def test_a_step_is_not_done_without_the_tool_that_tells_it(set_up, first_page, agent, step, tool):
    def warning():
        return first_page().select_one(f"#step-{step} .warning a").text

    config = ToolConfig.objects.get(name=tool)
    config.agents.set([Agent.objects.create(name="Sales", slug="sales")])
    assert f"as it lacks {tool}" in warning()
    ToolConfig.objects.filter(name=tool).update(enabled=False)
    assert f"{tool} is not in use: switched off" in warning()
    config.delete()
    assert f"{tool} is not in use: deleted" in warning()


@pytest.mark.parametrize(
    ("voice", "level"), [("British female", "fault"), ("Emma", "warning"), ("Ara", "ok")]
)
def test_a_stored_voice_is_checked(first_page, voice, level):
    Agent.objects.update(voice=voice)

    assert levels(first_page())["voice"] == level


def test_a_file_that_waits_to_be_imported_is_linked(first_page):
    waiting = Upload.objects.create(
        shop=Shop.default(), name="Jan.csv", state="checked", exported_at=timezone.now()
    )

    link = first_page().select_one("#step-orders .todo a")

    assert "Jan.csv" in link.text
    assert link["href"] == f"/admin/orders/upload/{waiting.pk}/change/"


def test_the_delivery_options_are_one_click_away_and_near_the_top(first_page, admin_client):
    link = first_page().select_one("#step-rules nav a")

    page = admin_client.get(link["href"], follow=True).text

    assert page.index("delivery_options-group") < page.index("id_postcode_is_proof")


def test_every_link_leads_to_a_page(first_page, admin_client):
    addresses = {link["href"] for link in first_page().select(".steps a")}

    assert {admin_client.get(each, follow=True).status_code for each in addresses} == {200}


def test_no_server_is_asked_anything(set_up, first_page, settings, monkeypatch):
    settings.LLM_URL, settings.REDIS_URL = "http://127.0.0.1:1/v1", "redis://127.0.0.1:1"
    Agent.objects.update(fallback_provider="builtin")
    askers, connect = [], socket.socket.connect

    def watched(self, address):
        askers.append(threading.current_thread())
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", watched)

    assert levels(first_page())["email"] == "ok"
    assert threading.current_thread() not in askers


def test_it_speaks_french(first_page):
    assert "Aucune de vos commandes" in first_page(headers={"Accept-Language": "fr"}).text


def test_other_staff_get_neither_the_steps_nor_a_trial(client, django_user_model, agent):
    user = django_user_model.objects.create_user("viewer", is_staff=True)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    assert "Getting started" not in client.get("/admin/").text
    assert client.post(f"/admin/try/{agent.pk}/").status_code == 403


def test_it_says_what_a_guest_cannot_hear(first_page):
    told = first_page().select_one("#step-widget").text

    assert "A guest hears no tracking number or total" in told
    assert "Once email is set up" in told


@pytest.mark.parametrize(
    ("address", "offered"),
    [("", []), ("https://voice.shop.example", ["https://voice.shop.example/twilio/voice/"])],
)
def test_only_a_webhook_that_twilio_can_call_is_offered(first_page, settings, address, offered):
    settings.PUBLIC_URL = address

    assert [code.text for code in first_page().select("#step-phone code")] == offered
