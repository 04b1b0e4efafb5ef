import ast
import io
import re
import shutil
from pathlib import Path

import pytest
from babel.messages.extract import extract
from django.core.checks import run_checks
from django.utils import translation

from tools.language import packs

ROOT = Path(__file__).parents[3]
# Where the languages are listed, and the default of a field that a migration imports.
MAY_NAME_A_LANGUAGE = re.compile(r'(DEFAULT_LANGUAGE|LANGUAGES) = |    return \["en"\]')
NAMES_A_LANGUAGE = re.compile(r"^(en|fr)([-_][A-Z]{2}\b.*)?$|[àâçéèêîôùû]")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the packs, to be damaged."""
    monkeypatch.setattr(packs, "FOLDER", shutil.copytree(packs.FOLDER, tmp_path / "packs"))
    return packs.FOLDER


def errors():
    return [each.msg for each in run_checks(tags=["translation"]) if each.id == "voiceapp.E001"]


def sources(pattern):
    for top in ("voiceapp", "orders", "tools", "templates"):
        yield from (each for each in (ROOT / top).rglob(pattern) if "migrations" not in each.parts)


def test_the_listed_languages_are_complete():
    assert errors() == []


def test_the_check_names_a_missing_file_and_a_missing_key(folder):
    (folder / "fr/yes_no.toml").unlink()
    spoken = folder / "fr/spoken.toml"
    spoken.write_text(spoken.read_text("utf-8").replace("cues.PHONE", "cues.FONE"), "utf-8")

    assert errors() == [
        f"The language fr lacks the key codes.cues.PHONE in {spoken}.",
        f"The language fr lacks the file {folder / 'fr/yes_no.toml'}.",
    ]


def test_a_language_with_only_a_pack_lacks_its_catalogue_and_sounds(folder, settings):
    settings.LANGUAGES = [*settings.LANGUAGES, ("de", "Deutsch")]
    shutil.copytree(folder / "en", folder / "de")

    catalogue, *sounds = errors()

    assert catalogue.endswith("de/LC_MESSAGES/django.po.")
    assert {sound[-8:] for sound in sounds} == {".de.ogg."}


def test_a_union_is_over_the_listed_languages_only(settings):
    assert packs.words("spoken.words.ones") == {"one", "un", "une"}
    settings.LANGUAGES = settings.LANGUAGES[:1]
    assert packs.words("spoken.words.ones") == {"one"}
    assert not re.match(packs.pattern("spoken.dates.ago.before"), "")


@pytest.mark.parametrize(("tag", "language"), [("fr-CA", "fr"), ("FR", "fr"), ("de", "en")])
def test_a_tag_gives_its_language_or_the_default(tag, language):
    assert packs.supported(tag) == language


def test_all_that_the_tools_say_to_callers_is_translated():
    said = {
        message
        for path in sources("*.py")
        if {"agent_tools", "speech"} & set(path.parts)
        for _line, message, *_rest in extract("python", io.BytesIO(path.read_bytes()))
    }
    singulars = {each if isinstance(each, str) else each[0] for each in said}

    with translation.override("fr"):
        same = {each for each in singulars if translation.gettext(each) == each}

    assert len(singulars) > 200
    assert same == set()


def test_no_python_outside_the_packs_names_a_language():
    found = []
    for path in sources("*.py"):
        source = path.read_text("utf-8")
        nodes, lines = list(ast.walk(ast.parse(source))), source.split("\n")
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        found += [
            f"{path}:{node.lineno}"
            for node in nodes
            if isinstance(node, ast.Constant)
            and NAMES_A_LANGUAGE.search(str(node.value))
            and node not in docstrings
            and not MAY_NAME_A_LANGUAGE.match(lines[node.lineno - 1])
        ]
    assert found == []


def test_no_script_or_template_names_a_language():
    assert not [
        f"{path}: {text}"
        for path in (*sources("*.js"), *sources("*.html"))
        for text in re.split(r"[\"'`]", path.read_text("utf-8"))
        if NAMES_A_LANGUAGE.search(text)
    ]


@pytest.mark.parametrize("table", ["phrases", "formats"])
def test_nothing_that_the_engine_says_is_a_pattern(table):
    said = [
        text for each in packs.by_language(f"wording.{table}").values() for text in each.values()
    ]

    assert not [text for text in said if re.search(r"[|\\]", text)]
