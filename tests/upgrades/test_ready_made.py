"""A later release, made by editing copies of the data files, reaches a database in use."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier

import pytest
from django.core.management import call_command
from django.db import connection

from tests.support.admin import errors_in, submit
from tools.definitions.form_fields import MOST_SENTENCES
from tools.kinds.catalogue import kind_of
from tools.kinds.http import HttpFunction
from tools.language import packs
from tools.models import ToolConfig
from tools.registry import python_tools
from voiceapp.calls.models import Agent
from voiceapp.demo import loading
from voiceapp.ready_made import catalogue
from voiceapp.ready_made.installing import install
from voiceapp.ready_made.merging import merge

pytestmark = pytest.mark.django_db


class Release:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = shutil.copytree(packs.FOLDER, folder), monkeypatch
        shutil.copy(catalogue.SETTINGS, folder)

    def reword(self, name, language, old, new):
        self._replace(self.folder / language / "tools" / f"{name}.toml", old, new)

    def configure(self, old, new):
        self._replace(self.folder / "tools.toml", old, new)

    def add(self, name):
        self.configure("end_call = ", f"{name} = {{ slow = true }}\nend_call = ")
        for language in packs.languages():
            (self.folder / language / "tools" / f"{name}.toml").write_text('examples = ["Wrap it"]')

    def arrive(self):
        """Each release has a folder of its own, since a pack's files are read only once."""
        installed, self.folder = self.folder, shutil.copytree(self.folder, Path(f"{self.folder}+"))
        self.monkeypatch.setattr(packs, "FOLDER", installed)
        self.monkeypatch.setattr(catalogue, "SETTINGS", installed / "tools.toml")
        call_command("migrate", verbosity=0)

    def _replace(self, file, old, new):
        text = file.read_text("utf-8")
        assert old in text
        file.write_text(text.replace(old, new, 1), "utf-8")


@pytest.fixture
def release(tmp_path, monkeypatch):
    return Release(tmp_path / "release", monkeypatch)


def config(name):
    return ToolConfig.objects.get(name=name)


def page_of(name):
    return f"/admin/tools/toolconfig/{config(name).pk}/change/"


@pytest.mark.parametrize(
    ("old", "new", "owned", "merged"),
    [
        pytest.param("abc", "cxa", "abc", "cxa", id="an untouched list follows"),
        pytest.param("abc", "abx", "abcm", "abmx", id="additions stay, and retired ones go"),
        pytest.param("abc", "abcx", "ac", "acx", id="removed ones stay removed"),
        pytest.param("abc", "xabc", "mabc", "mabcx", id="their first stays first"),
        pytest.param("abc", "ab", "cab", "cab", id="even if it is retired"),
        pytest.param("abc", "xabc", "abcm", "xabcm", id="our first follows"),
        pytest.param("abc", "bac", "acm", "acm", id="unless they removed it"),
        pytest.param("ab", "abm", "amb", "amb", id="nothing is there twice"),
        pytest.param("ab", "abx", "", "", id="an emptied list stays empty"),
    ],
)
def test_lists_are_merged_sentence_by_sentence(old, new, owned, merged):
    assert merge(list(old), list(new), list(owned)) == list(merged)


def test_wording_is_merged_language_by_language():
    old = {"edited": "a", "cleared": "a", "untouched": "a", "retired": "a"}
    new = {"edited": "b", "cleared": "b", "untouched": "b", "added": "b"}
    owned = {"edited": "mine", "untouched": "a", "retired": "a", "own": "mine"}
    assert merge(old, new, owned) == {
        "edited": "mine",
        "untouched": "b",
        "added": "b",
        "own": "mine",
    }


def test_new_wording_and_settings_arrive_around_the_owners_edits(release, admin_client):
    first, second, *rest = config("end_call").examples["en"]
    typed = "\r\n".join(["Cheerio, then", first, *rest])
    submit(admin_client, page_of("end_call"), examples_en=typed, reply_fr="Salut", timeout_s=3)
    release.reword("end_call", "en", f'"{rest[0]}"', '"Toodle-oo"')
    for language in ("en", "fr"):
        release.reword("end_call", language, "examples =", 'reply = "{summary}!"\nexamples =')
    release.configure("end_call = {", "end_call = { timeout_s = 9, slow = true")
    release.arrive()

    tool = config("end_call")
    assert tool.examples["en"] == ["Cheerio, then", first, *rest[1:], "Toodle-oo"]
    assert second not in tool.examples["en"]
    assert tool.reply == {"en": "{summary}!", "fr": "Salut"}
    assert (tool.timeout_s, tool.slow) == (3, True)


def test_a_setting_that_is_no_longer_shipped_goes_back_to_its_default(release):
    release.configure("end_call = {", "end_call = { timeout_s = 9")
    release.arrive()
    assert config("end_call").timeout_s == 9
    release.configure(" timeout_s = 9", "")
    release.arrive()
    assert config("end_call").timeout_s == 15


def test_what_was_deleted_detached_switched_off_or_renamed_stays_so(release, agent):
    config("list_orders").delete()
    agent.tools.remove(config("end_call"))
    ToolConfig.objects.filter(name="check_order").update(enabled=False)
    ToolConfig.objects.filter(name="search_documents").update(name="policies")
    for name in ("list_orders", "end_call", "check_order", "search_documents"):
        release.reword(name, "fr", '    "', '    "Du nouveau",\n    "')
    release.arrive()

    assert not ToolConfig.objects.filter(name__in=["list_orders", "search_documents"])
    assert not agent.tools.filter(name="end_call")
    assert not config("check_order").enabled
    for name in ("end_call", "check_order", "policies"):
        assert config(name).examples["fr"][0] == "Du nouveau"


def test_a_new_tool_joins_the_default_agent_alone(release, agent):
    Agent.objects.create(name="Sales", slug="sales").tools.add(config("end_call"))
    release.add("gift_wrap")
    release.arrive()

    tool = config("gift_wrap")
    assert (tool.slow, tool.examples) == (True, {"en": ["Wrap it"], "fr": ["Wrap it"]})
    assert list(tool.agents.all()) == [agent]


def test_a_shops_tool_with_the_name_of_a_new_one_goes_on_working(
    release, monkeypatch, admin_client
):
    options = {"method": "GET", "url": "https://shop.example/wrap"}
    ToolConfig.objects.create(name="gift_wrap", description="Says what we wrap", options=options)
    monkeypatch.setitem(python_tools, "gift_wrap", python_tools["end_call"])
    release.add("gift_wrap")
    release.arrive()
    release.reword("gift_wrap", "en", "Wrap it", "Wrap it up")
    release.arrive()

    tool = config("gift_wrap")
    assert (tool.options, tool.examples, tool.slow, tool.agents.count()) == (options, {}, False, 0)
    assert isinstance(kind_of(tool), HttpFunction)
    assert not errors_in(submit(admin_client, page_of("gift_wrap"), url=f"{options['url']}ping"))
    assert config("gift_wrap").options["url"] == "https://shop.example/wrapping"


def test_a_shops_python_tool_is_not_switched_on_by_a_new_one_of_its_name(release, add_tool):
    def gift_wrap(context):
        """Wraps a present."""

    add_tool(gift_wrap).delete()
    release.add("gift_wrap")
    release.arrive()
    assert not ToolConfig.objects.filter(name="gift_wrap")


def test_new_examples_take_only_the_room_that_the_owner_left(release, admin_client):
    examples = config("check_order").examples["en"]
    examples += [f"Mine {number}" for number in range(MOST_SENTENCES - len(examples) - 1)]
    submit(admin_client, page_of("check_order"), examples_en="\n".join(examples))
    release.reword("check_order", "en", "\n]", '\n"One more",\n"One too many",\n]')
    release.arrive()

    assert config("check_order").examples["en"] == [*examples, "One more"]
    assert not errors_in(submit(admin_client, page_of("check_order")))


def test_saving_a_tool_in_the_admin_is_no_edit(admin_client):
    install(*catalogue.ON_REQUEST)
    for name, fields in catalogue.shipped_tools().items():
        assert not errors_in(submit(admin_client, page_of(name))), name
        assert ToolConfig.objects.values(*fields).get(name=name) == fields


def test_the_carrier_is_upgraded_only_where_the_demo_has_added_it(release):
    release.reword("track_parcel", "en", "Let me ask", "I will ask")
    release.arrive()
    assert not ToolConfig.objects.filter(name="track_parcel")
    loading.load()
    release.reword("track_parcel", "en", "I will ask", "I shall ask")
    release.arrive()
    assert config("track_parcel").start_phrase["en"] == "I shall ask the carrier."

    call_command("load_demo", "--remove")
    release.arrive()
    assert not ToolConfig.objects.filter(name="track_parcel")
    loading.load()
    assert config("track_parcel").agents.exists()


def test_version_1s_renamed_search_and_demo_carrier_are_recognised(transactional_db, release):
    version_1 = Path(catalogue.__file__).with_name("migrations") / "version_1.json"
    for name, fields in json.loads(version_1.read_bytes()).items():
        ToolConfig.objects.update_or_create(name=name, defaults=fields)
    ToolConfig.objects.filter(name="search_documents").update(name="policies")
    ToolConfig.objects.create(name="search_documents", options={"url": "https://shop.example/"})
    for name in ("search_documents", "track_parcel"):
        release.reword(name, "en", '    "', '    "Something new",\n    "')
    call_command("migrate", "ready_made", "0001", verbosity=0)  # no record, as in version 1
    release.arrive()

    assert "Something new" in config("policies").examples["en"]
    assert "Something new" in config("track_parcel").examples["en"]
    assert config("search_documents").examples == {}


def test_any_command_brings_new_wording_to_the_embedded_database(installation, tmp_path):
    installation.run("migrate")
    with closing(sqlite3.connect(tmp_path / "data" / "voiceapp.sqlite3")) as database, database:
        older = "replace({0}, '{{summary}}', 'Older wording')"
        database.execute(f"UPDATE tools_toolconfig SET reply = {older.format('reply')}")
        database.execute(f"UPDATE ready_made_shippedtool SET fields = {older.format('fields')}")
    tools = json.loads(installation.run("export_tools").stdout)
    assert {tool["reply"] for tool in tools} == {"{summary}"}


def test_with_nothing_new_it_costs_one_query(django_assert_num_queries):
    with django_assert_num_queries(1):
        install()


def test_installers_that_start_together_add_each_tool_once(transactional_db):
    call_command("flush", interactive=False, inhibit_post_migrate=True)
    together = Barrier(4)

    def start(_):
        together.wait()
        install()
        connection.close()

    with ThreadPoolExecutor(together.parties) as pool:
        list(pool.map(start, range(together.parties)))
    names = Agent.objects.get().tools.values_list("name", flat=True)
    assert set(names) == set(catalogue.shipped_tools()) - catalogue.ON_REQUEST
