import json

import pytest
from bs4 import BeautifulSoup
from django.contrib.admin.models import LogEntry

from tests.support.admin import errors_in, submit
from tests.support.waiting import eventually
from tools.models import ToolConfig
from voiceapp.calls.models import Agent, Call
from voiceapp.runtime.worker import start_embedded_worker


@pytest.fixture
def save(admin_client, agent):
    def submit_and_reload(**typed):
        response = submit(admin_client, f"/admin/calls/agent/{agent.pk}/change/", **typed)
        agent.refresh_from_db()
        return errors_in(response)

    return submit_and_reload


def test_lists_are_typed_as_lines_and_tidied(save, agent):
    save(
        key_terms="CMD\r\n\r\nVélo Bleu\r\nCMD",
        allowed_origins="https://Shop.example:443/help\nhttp://localhost:3000",
        phone_number="+44 20 7946 0000",
        greeting_fr="Bonjour, je suis une IA.",
    )

    assert agent.key_terms == ["CMD", "Vélo Bleu"]
    assert agent.allowed_origins == ["https://shop.example", "http://localhost:3000"]
    assert agent.phone_number == "+442079460000"
    assert agent.greeting == {"fr": "Bonjour, je suis une IA."}


def test_the_first_language_is_always_spoken(save, agent):
    save(first_language="fr")

    assert agent.languages == ["fr", "en"]


def test_an_edit_is_in_the_history(save):
    save(instructions="Be brief.")

    assert LogEntry.objects.get().get_change_message() == "Changed Instructions."


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"greeting_en": "Hi, I'm Sam."}, "talking to an AI"),
        ({"greeting_fr": "Bonjour, j'ai hâte de vous aider."}, "talking to an AI"),
        ({"key_terms": "\n".join(map(str, range(101)))}, "at most 100"),
        ({"key_terms": "a" * 51}, "50 characters"),
        ({"silence_ms": 10_001}, "10000"),
        ({"allowed_origins": "*.shop.example"}, "whole address"),
        ({"transfer_number": "020 7946 0000"}, "country code"),
    ],
)
def test_what_would_break_a_call_is_refused(save, typed, error):
    assert error in save(**typed)


def test_a_new_agent_needs_only_a_name(admin_client, agent):
    submit(admin_client, "/admin/calls/agent/add/", name="Sales", slug="sales")

    sales = Agent.objects.get(slug="sales")
    assert (sales.languages, sales.enabled) == (["en"], True)
    assert set(sales.tools.all()) == set(agent.tools.all()) != set()


def test_an_agents_page_links_to_its_call_page(admin_client):
    sales = Agent.objects.create(name="Sales", slug="sales")

    assert 'href="/?agent=sales"' in admin_client.get(f"/admin/calls/agent/{sales.pk}/change/").text


def test_a_new_french_agent_speaks_no_english_unless_that_is_ticked(admin_client, agent):
    submit(admin_client, "/admin/calls/agent/add/", name="Ventes", slug="v", first_language="fr")

    assert Agent.objects.get(slug="v").languages == ["fr"]


def test_an_agent_that_is_switched_off_refuses_callers(admin_client, agent, save):
    save(enabled="")

    refusal = admin_client.post("/api/calls/", {}, "application/json")

    assert (refusal.status_code, Call.objects.count()) == (503, 0)
    assert "switched off" in refusal.json()["error"]


def test_an_agent_is_deleted_with_its_rehearsals_but_not_with_real_calls(admin_client, agent):
    sales = Agent.objects.create(name="Sales", slug="sales")
    url = f"/admin/calls/agent/{sales.pk}/delete/"
    sales.calls.create(is_rehearsal=True, state="ended")
    real = sales.calls.create(state="ended")

    assert "Its calls in History: 1." in admin_client.post(url, {"post": "yes"}).text
    real.delete()
    admin_client.post(url, {"post": "yes"})

    assert (list(Agent.objects.all()), Call.objects.count()) == ([agent], 0)


def test_the_default_agent_cannot_be_deleted(admin_client, agent):
    assert admin_client.get(f"/admin/calls/agent/{agent.pk}/delete/").status_code == 403


def test_a_provider_that_cannot_work_is_pointed_out(admin_client, agent, save):
    save(provider="xai")

    assert "XAI_API_KEY" in admin_client.get(f"/admin/calls/agent/{agent.pk}/change/").text


def test_saving_has_a_worker_prepare_each_language(fake_xai, server, no_clips, save):
    start_embedded_worker()

    save(languages=["en", "fr"], greeting_fr="Bonjour, ici votre IA.")

    assert eventually(lambda: "Bonjour, ici votre IA." in fake_xai.clips)


@pytest.mark.parametrize("name", ["xai", "openai"])
def test_the_preview_shows_what_is_sent_but_no_credential(admin_client, agent, save, name):
    options = {"server_url": "https://tools.example/mcp", "run_by": "provider"}
    server = ToolConfig.objects.create(name="crm", kind="mcp", options=options, secret="k3y")
    server.server_tools.create(name="find", enabled=True, changes_things=False)
    agent.tools.add(server)
    save(instructions="Be </pre> brief.")

    page = admin_client.get(f"/admin/calls/agent/{agent.pk}/preview/?provider={name}").text

    sent = json.loads(BeautifulSoup(page, "lxml").find(id="preview").text)
    assert sent["instructions"].endswith("Be </pre> brief.")
    assert sent["tools"][-1]["authorization"].endswith("********")
    assert "k3y" not in page
