"""A form that was opened before a colleague saved theirs."""

import json

import pytest

from orders.models import Shop
from tests.support.admin import errors_in, submit, submit_page
from voiceapp.calls.agents.tool_import import import_for
from voiceapp.calls.models import Agent

BOOK = {
    "type": "function",
    "name": "book",
    "http": {"url": "https://shop.example/book"},
    "parameters": {"type": "object", "properties": {"day": {"type": "string"}}},
}


@pytest.fixture
def agent_url(agent):
    return f"/admin/calls/agent/{agent.pk}/change/"


@pytest.fixture
def book(agent):
    return import_for(agent, json.dumps(BOOK))[0].config


def url_of(config):
    return f"/admin/tools/toolconfig/{config.pk}/change/"


def test_changes_to_different_fields_are_all_kept(admin_client, agent, agent_url):
    older = admin_client.get(agent_url)
    theirs = {"instructions": "Be\r\nbrief.", "record_calls": "on", "voice": "eve"}
    submit(admin_client, agent_url, greeting_fr="Ici votre IA.", provider="xai", **theirs)

    assert not errors_in(submit_page(older, name="Help", greeting_en="I am an AI."))

    agent.refresh_from_db()
    assert (agent.name, agent.instructions, agent.voice) == ("Help", "Be\nbrief.", "eve")
    assert (agent.record_calls, agent.provider) == (True, "xai")
    assert agent.greeting == {"en": "I am an AI.", "fr": "Ici votre IA."}


def test_two_changes_to_one_field_are_shown_and_a_second_save_decides(
    admin_client, agent, agent_url
):
    older = admin_client.get(agent_url)
    submit(admin_client, agent_url, name="Theirs", instructions="Be brief.")

    refused = submit_page(older, name="Ours", model="small")

    assert "to “Theirs”" in errors_in(refused)
    assert Agent.objects.values_list("name", "model").get() == ("Theirs", "")
    assert not errors_in(submit_page(refused))
    saved = Agent.objects.values_list("name", "model", "instructions").get()
    assert saved == ("Ours", "small", "Be brief.")


def test_the_same_change_twice_is_no_clash(admin_client, agent_url):
    page = admin_client.get(agent_url)
    submit_page(page, instructions="Be\r\nbrief. ")

    assert not errors_in(submit_page(page, instructions="Be\r\nbrief. "))


def test_only_the_ticks_that_were_changed_are_saved(admin_client, agent, agent_url):
    older = admin_client.get(agent_url)
    _unticked, removed, *rest = agent.tools.values_list("pk", flat=True)
    added = import_for(agent, json.dumps(BOOK))[0].config
    agent.tools.remove(removed)

    assert not errors_in(submit_page(older, tools=[removed, *rest]))

    assert {each.pk for each in agent.tools.all()} == {added.pk, *rest}


def test_a_tool_keeps_its_new_agents_parameters_and_switch(admin_client, agent, book):
    older = admin_client.get(url_of(book))
    other = Agent.objects.create(name="Other", slug="other")
    other.tools.add(book)
    book.parameters["properties"]["size"] = {"type": "integer"}
    book.enabled = False
    book.save()

    assert not errors_in(submit_page(older, timeout_s=5))

    book.refresh_from_db()
    assert (book.timeout_s, book.enabled) == (5, False)
    assert list(book.parameters["properties"]) == ["day", "size"]
    assert set(book.agents.all()) == {agent, other}


def test_a_typed_secret_outlasts_a_clash(admin_client, book):
    older = admin_client.get(url_of(book))
    submit(admin_client, url_of(book), timeout_s=9)

    submit_page(submit_page(older, timeout_s=5, new_secret="hunter2"))

    book.refresh_from_db()
    assert (book.timeout_s, book.secret) == (5, "hunter2")


def test_the_rows_of_a_shops_form_are_merged_too(admin_client):
    shop = Shop.default()
    gone, kept = (shop.delivery_options.create(name=n, min_days=1, max_days=2) for n in "AB")
    older = admin_client.get(f"/admin/orders/shop/{shop.pk}/change/")
    shop.delivery_options.update(max_days=4, weekdays="05")
    shop.delivery_options.create(name="C", min_days=1, max_days=1)
    gone.delete()

    assert not errors_in(submit_page(older, **{"delivery_options-1-name": "Express"}))

    kept.refresh_from_db()
    assert (kept.name, kept.max_days, kept.weekdays) == ("Express", 4, "05")
    assert [each.name for each in shop.delivery_options.all()] == ["Express", "C"]


def test_a_row_is_offered_no_other_shop_after_an_error(admin_client):
    shop = Shop.default()
    shop.status_words.create(word="Packed")

    page = submit(admin_client, f"/admin/orders/shop/{shop.pk}/change/", name="")

    assert errors_in(page)
    assert 'type="hidden" name="status_words-0-shop"' in page.text


def test_access_that_was_withdrawn_is_not_given_back(admin_client, django_user_model):
    user = django_user_model.objects.create_superuser("sam")
    older = admin_client.get(f"/admin/auth/user/{user.pk}/change/")
    django_user_model.objects.filter(pk=user.pk).update(is_active=False)

    assert not errors_in(submit_page(older, first_name="Sam"))

    user.refresh_from_db()
    assert (user.first_name, user.is_active) == ("Sam", False)
