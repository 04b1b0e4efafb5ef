"""Without its key a secret switches off what needs it, and stays stored."""

import json
import shutil
from io import StringIO

import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command

from orders.models import Shop, Source
from orders.sources import signing
from tests.support.admin import errors_in, submit
from tools.definitions.credentials import credentials
from tools.definitions.declarations import import_declarations
from tools.definitions.toolbox import toolbox_for
from tools.fields import with_unreadable_secrets
from tools.models import ToolConfig
from voiceapp.doctor import installation as checks

URL = "https://stock.example/items"
STOCK = {
    "type": "function",
    "name": "stock",
    "description": "Says whether an item is in stock.",
    "secret": "hunter2",
    "http": {"url": f"{URL}?key=first&token=second"},
}
REASON = "stored under another encryption key"


@pytest.fixture
def restore_key(db, settings):
    """A tool, a source and a shop have secrets, whose key is lost until this is called."""
    import_declarations(json.dumps(STOCK))
    shop = Shop.objects.create(name="Teas", slug="teas", request_url=URL, request_secret="outgoing")
    shop.sources.create(name="Till", kind="json", secret="incoming")
    lost, settings.ENCRYPTION_KEYS = settings.ENCRYPTION_KEYS, [Fernet.generate_key().decode()]
    return lambda: settings.ENCRYPTION_KEYS.extend(lost)


def stock():
    return ToolConfig.objects.get(name="stock")


def page_of(row):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/"


def rows():
    return stock(), Shop.objects.get(slug="teas"), Source.objects.get(name="Till")


def test_the_tool_is_off_until_the_key_is_back(restore_key):
    assert toolbox_for([stock()]).tools == {}
    restore_key()
    assert list(toolbox_for([stock()]).tools) == ["stock"]


@pytest.mark.parametrize("secret", ["incoming", ""])
def test_the_source_accepts_nothing(restore_key, client, secret):
    headers = {signing.HEADER: signing.signature(b"[]", secret)}
    address = f"/webhooks/{Source.objects.get().token}/"

    assert client.post(address, b"[]", "application/json", headers=headers).status_code == 503


def test_the_admin_and_doctor_give_the_reason(restore_key, admin_client):
    for page in (*map(page_of, rows()), "/admin/orders/source/", "/admin/orders/shop/"):
        assert REASON in admin_client.get(page).text
    assert "in place of {hidden.query-key}" in admin_client.get(page_of(stock())).text
    assert [(each.level, each.text.partition(":")[0]) for each in checks.secrets()] == [
        ("fault", "The shop “Teas”"),
        ("fault", "The source “Till”"),
        ("fault", "The tool “stock”"),
    ]


def test_saving_and_reencrypting_destroy_nothing(restore_key, admin_client):
    for row in rows():
        assert errors_in(submit(admin_client, page_of(row))) == ""
        row.save()
    with pytest.raises(CommandError, match="tool “stock”"):
        call_command("reencrypt", stdout=StringIO())
    restore_key()

    tool, shop, source = rows()
    assert (shop.request_secret, source.secret) == ("outgoing", "incoming")
    assert credentials(tool) == {
        "secret": "hunter2",
        "hidden": {"query-key": "first", "query-token": "second"},
    }


def test_the_secrets_can_be_typed_again(restore_key, admin_client):
    for row in rows():
        submit(admin_client, page_of(row), new_secret="typed again", url=STOCK["http"]["url"])

    assert with_unreadable_secrets() == []
    assert list(toolbox_for([stock()]).tools) == ["stock"]


@pytest.mark.parametrize(
    ("url", "error"),
    [
        (URL + "?key=first&token={hidden.query-token}", "in place of {hidden.query-token} too"),
        ("https://elsewhere.example/", "The server has changed"),
    ],
)
def test_a_lost_secret_is_neither_dropped_nor_redirected(restore_key, admin_client, url, error):
    assert error in errors_in(submit(admin_client, page_of(stock()), url=url))


def test_commands_start_without_the_keys_and_say_what_was_lost(installation, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps(STOCK))
    installation.run("migrate")
    assert installation.run("import_tools", tmp_path / "tools.json").stderr == ""
    shutil.move(keys := tmp_path / "data/keys", tmp_path / "saved")

    said = installation.run("export_tools").stderr
    assert "tool “stock”" in said
    assert f"{keys / 'identity'} was missing" in said
    installation.env["VOICEAPP_PROVIDER"] = "xai"
    assert "staff must sign in again" in installation.run("doctor", check=False).stdout

    shutil.copytree(tmp_path / "saved", keys, dirs_exist_ok=True)
    report = installation.run("doctor", check=False).stdout
    assert "Every stored secret can be read" in report
    assert "was missing" not in report
