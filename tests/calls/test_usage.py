"""The admin says which agents use a thing, and why none does."""

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Permission
from django.utils import timezone
from playwright.sync_api import expect

from orders.models import TrackingService
from tests.support.admin import errors_in, submit
from tests.support.pages import visit
from tools.models import Collection, Document, ToolConfig
from voiceapp.calls.models import Agent

TOOLS, DOCUMENTS = "/admin/tools/toolconfig/", "/admin/tools/document/"


def column(response, name):
    """Each row's name, and its text in this column."""
    rows = BeautifulSoup(response.text, "lxml").select("#result_list tbody tr")
    return {row.a.text: row.select_one(f".field-{name}").text.strip() for row in rows}


def document(title, collection="default", language="en", **fields):
    documents = Collection.objects.get_or_create(name=collection)[0].documents
    made = documents.create(
        title=title, file_name=title, language=language, state="ready", **fields
    )
    made.passages.create(text="We open at nine.", language=language)
    return made


@pytest.fixture
def sales(agent):
    return Agent.objects.create(name="Sales", slug="sales")


@pytest.fixture
def shared(agent, sales):
    sales.tools.add(config := ToolConfig.objects.get(name="check_order"))
    return config


def test_the_list_of_tools_says_why_one_is_not_in_use(admin_client, agent, sales, shared):
    agent.tools.remove(*ToolConfig.objects.filter(name__in=["end_call", "list_orders"]))
    sales.tools.add(ToolConfig.objects.get(name="list_orders"))
    Agent.objects.filter(pk=sales.pk).update(enabled=False)
    ToolConfig.objects.filter(name="request_data").update(enabled=False)

    page = admin_client.get(TOOLS)

    assert column(page, "state").items() >= {
        ("check_order", "On"),
        ("email_tracking_link", "Needs a mail server: set EMAIL_URL"),
        ("end_call", "No agent has it"),
        ("list_orders", "Its agents are switched off"),
        ("request_data", "Switched off"),
    }
    assert column(page, "agent_names")["check_order"] == "Customer service, Sales"


def test_the_lists_of_documents_say_why_one_is_not_read(admin_client, agent):
    document("Policy")
    document("Manual", collection="manuals")
    document("Demo", is_demo=True)
    document("Retours", language="fr")
    document("Both", language="fr").passages.create(text="We close at five.", language="en")

    assert column(admin_client.get(DOCUMENTS), "progress") == {
        "Policy": "Ready",
        "Manual": "No agent searches its collection",
        "Demo": "Replaced by your own documents",
        "Retours": "No agent speaks its language",
        "Both": "Ready",
    }
    assert column(admin_client.get("/admin/tools/collection/"), "use") == {
        "default": "Customer service",
        "manuals": "No agent searches it",
    }


@pytest.mark.parametrize(
    ("model", "why"),
    [
        (ToolConfig, "The tool search_documents is switched off"),
        (Agent, "The agents that search it are switched off"),
    ],
)
def test_the_lists_of_documents_say_what_is_off(admin_client, agent, model, why):
    document("Policy")
    model.objects.update(enabled=False)

    assert column(admin_client.get(DOCUMENTS), "progress") == {"Policy": why}
    assert column(admin_client.get("/admin/tools/collection/"), "use") == {"default": why}


@pytest.mark.parametrize(
    ("provider", "voice", "fault"),
    [
        ("builtin", "British female", "such as en_GB-cori-high"),
        ("builtin", "fr_FR-siwis-medium", "none of the agent's languages"),
        ("xai", "British female", "such as eve"),
        ("xai", "marin", "such as eve"),
        ("openai", "en_GB-cori-high", "such as marin"),
    ],
)
def test_a_voice_that_would_be_ignored_is_refused(admin_client, agent, provider, voice, fault):
    page = f"/admin/calls/agent/{agent.pk}/change/"

    assert fault in errors_in(submit(admin_client, page, provider=provider, voice=voice))


def test_the_list_of_documents_follows_their_indexing(server, chromium, admin_client, agent):
    document("Policy")
    Document.objects.update(state="pending", worked_at=timezone.now())
    cookie = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    with visit(chromium(), f"{server.url}/admin/login/") as page:
        page.context.add_cookies([cookie | {"url": server.url}])
        page.goto(server.url + DOCUMENTS)
        page.locator(".action-select").check()
        expect(page.locator(".field-progress")).to_contain_text("Waiting to be indexed")

        Document.objects.update(state="ready")

        expect(page.locator(".field-progress")).to_contain_text("Ready")
        expect(page.locator(".action-select")).to_be_checked()


def test_the_list_of_agents_says_why_one_cannot_help(fake_xai, admin_client, sales):
    Agent.objects.create(name="Old", slug="old", enabled=False)
    Agent.objects.create(name="Keyless", slug="keyless", provider="openai")

    assert column(admin_client.get("/admin/calls/agent/"), "state") == {
        "Customer service": "On",
        "Sales": "No tools",
        "Old": "Switched off",
        "Keyless": "A provider cannot work yet",
    }


def test_the_tracking_service_says_why_it_is_not_asked(admin_client, agent):
    def use():
        return [*column(admin_client.get("/admin/orders/trackingservice/"), "use").values()]

    TrackingService.objects.create(key="key")
    assert use() == ["On"]
    agent.tools.clear()
    assert use() == ["No agent has it"]


def test_saving_a_tool_names_the_agents_that_it_touches(admin_client, sales, shared):
    page = submit(admin_client, f"{TOOLS}{shared.pk}/change/", agents=[sales.pk]).text

    assert "It applies from the next call to: Sales." in page
    assert "These agents no longer have it: Customer service." in page


def test_deleting_a_tool_names_the_agents_that_lose_it(admin_client, shared):
    page = admin_client.get(f"{TOOLS}{shared.pk}/delete/").text

    assert "check_order, which these agents will lose: Customer service, Sales" in page


def test_one_who_may_only_view_a_tool_sees_its_agents(client, django_user_model, shared):
    viewer = django_user_model.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_toolconfig"))
    client.force_login(viewer, "django.contrib.auth.backends.ModelBackend")

    page = client.get(f"{TOOLS}{shared.pk}/change/").text

    assert "Customer service, Sales" in page
    assert "Agent.None" not in page
