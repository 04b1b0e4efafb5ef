import pytest

from voiceapp.calls.models import Agent

pytestmark = pytest.mark.django_db


def test_a_french_visitor_gets_a_french_page_and_is_told_if_the_agent_is_english(client):
    page = client.get("/", headers={"Accept-Language": "fr-CA"}).text
    assert "Langue de l’appel\u00a0: Anglais" in page
    assert 'data-language="en"' in page


def test_an_unknown_language_is_ignored(client):
    assert '<html lang="en"' in client.get("/?language=xx").text


def test_the_address_chooses_the_agent(client):
    Agent.objects.create(name="<b>Sales</b>", slug="sales")
    assert "<h1>&lt;b&gt;Sales&lt;/b&gt;</h1>" in client.get("/?agent=sales").text


@pytest.mark.parametrize("slug", ["nobody", "%00"])
def test_an_unknown_agent_has_no_page(client, slug):
    assert client.get(f"/?agent={slug}").status_code == 404


def test_only_the_embedded_page_may_be_framed_and_only_by_the_agents_sites(client, agent):
    agent.allowed_origins = ["https://shop.example"]
    agent.save()

    def ancestors(path):
        policy = client.get(path)["Content-Security-Policy"]
        return policy.split("frame-ancestors ")[1].split(";")[0].split()

    assert sorted(ancestors("/embed/")) == ["'self'", "https://shop.example"]
    assert ancestors("/") == ["'none'"]


@pytest.mark.parametrize(
    ("path", "way_out"), [("/gone/", "/"), ("/desk/gone/", "/desk/"), ("/admin/gone/", "/admin/")]
)
def test_a_missing_page_offers_a_way_out(admin_client, path, way_out):
    response = admin_client.get(path)

    assert response.status_code == 404
    assert f'class="button" href="{way_out}"' in response.text


@pytest.mark.parametrize(("headers", "status"), [({}, 301), ({"X-Forwarded-Proto": "https"}, 400)])
def test_an_unlisted_proxy_is_named_in_place_of_endless_redirects(
    client, settings, headers, status
):
    settings.SECURE_SSL_REDIRECT = True

    response = client.get("/admin/", headers=headers)

    assert response.status_code == status
    assert (b"VOICEAPP_TRUSTED_PROXIES" in response.content) == bool(headers)
