"""A caller's rating, from the API to the history, the reports and their spreadsheets."""

import csv
import time
from urllib.parse import urlsplit

import pytest
from django.urls import reverse

from voiceapp.calls.entry import admission, rating_tokens
from voiceapp.calls.models import Call
from voiceapp.desk.history.erasing import erase_calls


@pytest.fixture
def post(client):
    def send(token, body):
        return client.post(reverse("rate-call", args=[token]), body, "application/json")

    return send


@pytest.fixture
def rate(post):
    return lambda call, good: post(rating_tokens.token_for(call.pk), {"good": good}).status_code


def ratings(staff):
    return +staff.get("/desk/reports/").context["total"].ratings


def sheet(staff, name):
    text = staff.get(f"/desk/reports/{name}.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def test_a_call_is_rated_at_the_address_that_it_was_given(fake_xai, client, agent):
    started = client.post("/api/calls/", {}, "application/json").json()
    path = urlsplit(started["rating_url"]).path
    assert client.post(path, {"good": True}, "application/json").status_code == 404
    Call.objects.update(state="ended")
    assert client.post(path, {"good": False}, "application/json").status_code == 204
    assert Call.objects.get().rating is False


def test_only_the_caller_can_rate_and_only_for_a_day(post, add_call, monkeypatch):
    call, other = add_call(), add_call()
    theirs = rating_tokens.token_for(other.pk)
    for token in (call.pk, admission.token_for(call), theirs.replace(other.pk.hex, call.pk.hex)):
        assert post(token, {"good": True}).status_code == 403
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert post(theirs, {"good": True}).status_code == 403
    assert not Call.objects.exclude(rating=None)


@pytest.mark.parametrize("body", [{}, {"good": "no"}, {"good": None}, {"good": 1}])
def test_a_rating_that_is_not_a_boolean_is_refused(post, add_call, body):
    response = post(rating_tokens.token_for(add_call().pk), body)
    assert (response.status_code, response.json()["error"][:5]) == (400, "good:")


def test_a_rating_counts_once_whenever_it_comes_and_outlives_its_call(staff, rate, add_call):
    early, late, changed = add_call(), add_call(), add_call()
    rate(early, True)
    rate(changed, True)
    rate(add_call(is_rehearsal=True), False)
    assert ratings(staff) == {"good": 2}
    for call in (late, late, changed):
        rate(call, False)
    erase_calls(Call.objects.all())
    assert rate(late, True) == 404
    assert ratings(staff) == {"good": 1, "bad": 2}


def test_ratings_are_in_the_history_and_both_spreadsheets(staff, rate, add_call):
    good, bad, _unrated = add_call(), add_call(), add_call()
    rate(good, True)
    staff.get("/desk/calls/")
    rate(bad, False)
    for code, call in (("good", good), ("bad", bad)):
        [(caller, _)] = staff.get("/desk/calls/", {"rating": code}).context["rows"]
        assert caller.call == call
        assert f"Rated {code}" in staff.get(f"/desk/calls/{call.pk}/").text
    assert [row["rating"] for row in sheet(staff, "each-call")] == ["good", "bad", ""]
    today = sheet(staff, "calls")[-1]
    assert (today["rated_good"], today["rated_bad"]) == ("1", "1")
