"""Damaged models are named and replaced. The hub is a fake, or else is never asked."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants

from tools.language import embedding, example_vectors, model_files
from tools.language.model_files import (
    ModelDamaged,
    ModelMissing,
    converted,
    loading,
    mending,
    model_file,
)

REPOSITORY = "openai/whisper-base.en"
WEIGHTS = b"weights" * 100
DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "empty": lambda content: b"",
    "overwritten": lambda content: content[:-80] + b"x" * 40 + content[-40:],
}


@pytest.fixture(params=DAMAGE)
def damage(request):
    return lambda file: file.write_bytes(DAMAGE[request.param](file.read_bytes()))


@pytest.fixture
def hub(monkeypatch, settings, tmp_path):
    """The revisions that were asked for. Every file is `WEIGHTS`, and the caches are empty."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(revision := self.path.split("/")[-2])
            self.send_response(200)
            self.send_header("X-Repo-Commit", "a" * 40 if revision == "main" else revision)
            self.send_header("ETag", hashlib.sha256(WEIGHTS).hexdigest())
            self.send_header("Content-Length", str(len(WEIGHTS)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(WEIGHTS)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        settings.MODELS_DIR = tmp_path / "models"
        yield asked
        server.shutdown()


def convert(repository, folder):
    shutil.copyfile(model_file(repository, "weights", fetch=True), folder / "model.bin")


def test_a_default_model_is_downloaded_at_its_pinned_revision(hub):
    assert model_file(REPOSITORY, "weights", fetch=True).read_bytes() == WEIGHTS
    assert set(hub) == {model_files.REVISIONS[REPOSITORY]}


def test_every_default_model_is_pinned(settings):
    embedders = [embedding.model_id(code) for code, _ in settings.LANGUAGES]
    assert {*settings.RECOGNISERS.values(), *embedders} <= set(model_files.REVISIONS)


def test_a_model_that_was_cached_at_another_revision_is_still_found(hub):
    cached = model_files.hf_hub_download(REPOSITORY, "weights")

    assert str(model_file(REPOSITORY, "weights", fetch=True)) == cached
    assert set(hub) == {"main"}


def test_a_damaged_download_is_named_and_fetched_again(hub, damage):
    damage(file := model_file(REPOSITORY, "weights", fetch=True))

    with pytest.raises(ModelDamaged, match=f"{file} is damaged"), loading(file):
        pass
    with pytest.raises(ModelDamaged):
        model_file(REPOSITORY, "weights")
    assert model_file(REPOSITORY, "weights", fetch=True).read_bytes() == WEIGHTS
    assert model_file(REPOSITORY, "weights") == file


def test_a_damaged_conversion_is_named_and_made_again_from_a_sound_source(hub, damage):
    folder = converted(REPOSITORY, convert, fetch=True)
    damage(folder / "model.bin")
    damage(model_file(REPOSITORY, "weights"))

    with pytest.raises(ModelDamaged, match=r"model\.bin is damaged"), loading(folder):
        pass
    assert (converted(REPOSITORY, convert, fetch=True) / "model.bin").read_bytes() == WEIGHTS


def test_a_conversion_without_checksums_is_made_again_once_it_fails_to_load(hub, damage):
    folder = converted(REPOSITORY, convert, fetch=True)
    (folder / "checksums.json").unlink()
    damage(folder / "model.bin")

    @mending
    def prepare():
        with loading(converted(REPOSITORY, convert, fetch=True)):
            assert (folder / "model.bin").read_bytes() == WEIGHTS

    prepare()
    assert (folder / "model.bin").read_bytes() == WEIGHTS


def test_a_model_that_never_loads_is_reported_with_the_cause(hub):
    @mending
    def prepare():
        with loading(model_file(REPOSITORY, "weights", fetch=True)):
            raise RuntimeError("unknown operator")

    with pytest.raises(ModelMissing, match="unknown operator"):
        prepare()


def test_damaged_example_vectors_are_named_and_made_again(settings, tmp_path, damage):
    settings.MODELS_DIR = tmp_path
    embedding.prepare("en")
    vectors = example_vectors.embedded(["Where is my parcel?"], "en")
    damage(file := next(tmp_path.glob("examples/*")))

    assert example_vectors.damaged() == [file]
    assert np.array_equal(example_vectors.embedded(["Where is my parcel?"], "en"), vectors)
    assert example_vectors.damaged() == []
