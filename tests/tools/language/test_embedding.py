import numpy as np
import pytest

from tools.language import embedding

SENTENCES = {
    "en": ["Where is my parcel?", "My package has not arrived.", "I love eating apples."],
    "fr": ["Où est mon colis ?", "Mon paquet n'est pas arrivé.", "J'adore manger des pommes."],
}


@pytest.fixture(params=SENTENCES)
def language(request):
    embedding.prepare(request.param)
    return request.param


def test_texts_that_mean_the_same_are_closest(language):
    question, paraphrase, unrelated = embedding.embed(SENTENCES[language], language)

    assert question @ paraphrase > question @ unrelated + 0.25


def test_any_text_gives_a_unit_vector(language):
    vectors = embedding.embed(["", "word " * 5000, "🙂"], language)

    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_vector_does_not_depend_on_the_other_texts(language):
    texts = SENTENCES[language]

    assert (embedding.embed(texts, language)[0] == embedding.embed(texts[:1], language)[0]).all()


def test_no_texts_give_no_vectors(language):
    assert embedding.embed([], language).shape == (0, embedding.DIMENSIONS)


def test_the_multilingual_model_matches_a_translation():
    embedding.prepare("fr")
    french, english = embedding.embed([SENTENCES["fr"][2], SENTENCES["en"][2]], "fr")

    assert french @ english > 0.9


def test_a_model_that_is_not_there_is_named_with_how_to_get_it(settings, tmp_path):
    settings.MODELS_DIR = tmp_path

    assert "MiniLM-L12-v2 is not downloaded yet: run `voiceapp fetch_models`" in embedding.problem(
        "fr"
    )
