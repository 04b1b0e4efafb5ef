from urllib.parse import parse_qs, unquote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.tools.servers import WebServer

TEXT = {"type": "string"}
PARAMETERS = {"type": "object", "properties": {"item": TEXT, "count": {"type": "integer"}}}


@pytest.fixture
def request_to(declare, web):
    def build(path="/", *, http=None, **more):
        http = {"url": web.url + path, **(http or {})}
        return declare(type="function", name="stock", parameters=PARAMETERS, http=http, **more)

    web.answers({"stock": 4})
    return build


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text(st.sampled_from('a/?#&=%+ "\\{}\r\né€'), min_size=1))
def test_an_argument_stays_a_value_in_every_place(request_to, web, use, item):
    http = {"method": "PUT", "headers": {"X-Item": "<{item}>"}, "body": {"note": "for {item}"}}

    assert use(request_to("/stock/{item}/all?q={item}", http=http), {"item": item}) == {"stock": 4}

    sent = web.requests[-1]
    path, query = sent.target.split("?")
    assert [unquote(step) for step in path.split("/")] == ["", "stock", item, "all"]
    assert parse_qs(query) == {"q": [item]}
    assert sent.json == {"note": f"for {item}"}
    assert sent.headers["X-Item"].endswith(">")


@pytest.mark.parametrize("arguments", [{"item": ".."}, {"item": ""}, {}])
def test_an_argument_cannot_lead_to_another_resource(request_to, web, use, arguments):
    assert use(request_to("/orders/{item}"), arguments)["error"] == "no_answer"
    assert not web.requests


def test_unplaced_arguments_go_in_the_query_of_a_get(request_to, web, use):
    use(request_to("/?shop=1&size={count}"), {"item": "red bell", "admin": "1"})

    assert web.requests[0].target == "/?shop=1&item=red+bell"


def test_unplaced_arguments_are_the_body_of_a_post(request_to, web, use):
    use(request_to("/{item}", http={"method": "post"}), {"item": "bell", "count": 2})

    assert web.requests[0].json == {"count": 2}


def test_a_body_keeps_types_and_drops_what_was_left_out(request_to, web, use):
    body = {"lines": [{"quantity": "{count}", "sku": "{item}"}], "gift": False}

    use(request_to(http={"method": "POST", "body": body}), {"count": 2})

    assert web.requests[0].json == {"lines": [{"quantity": 2}], "gift": False}


def test_lists_and_objects_in_a_query_are_not_written_as_python(declare, web, use):
    parameters = {"properties": {"sizes": {}, "near": {}}}
    config = declare(type="function", name="find", parameters=parameters, http={"url": web.url})

    use(config, {"sizes": [8, 9], "near": {"open": True}})

    query = parse_qs(web.requests[0].target.removeprefix("/?"))
    assert query == {"sizes": ["8", "9"], "near": ['{"open": true}']}


def test_an_address_stays_out_of_a_talkative_log(request_to, use, caplog):
    caplog.set_level("DEBUG")

    use(request_to("/{item}?key=s3cret-key"), {"item": "private-item"})

    assert "s3cret-key" not in caplog.text
    assert "private-item" not in caplog.text


def test_a_body_can_be_a_form(request_to, web, use):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}

    use(request_to(http={"method": "POST", "headers": headers}), {"item": "a&b"})

    assert web.requests[0].body == b"item=a%26b"


def test_the_callers_address_cannot_come_from_an_argument(request_to, web, use):
    config = request_to("/?of={caller.email}")
    forged = {"caller": {"email": "eve@example.com"}}

    assert use(config, forged)["error"] == "needs_sign_in"
    use(config, forged, email="ada+1@example.com")
    assert [each.target for each in web.requests] == ["/?of=ada%2B1%40example.com"]


def test_a_change_carries_an_idempotency_key(request_to, web, use):
    use(request_to(http={"method": "POST"}), run_id="the-run")

    assert web.requests[0].headers["Idempotency-Key"] == "the-run"


@pytest.mark.parametrize(
    ("http", "header", "value"),
    [
        ({}, "Authorization", "Bearer s3cret-key"),
        ({"headers": {"X-Api-Key": "{secret}"}}, "X-Api-Key", "s3cret-key"),
        ({"headers": {"X-Api-Key": "{secret}"}}, "Authorization", None),
    ],
)
def test_the_secret_goes_where_it_is_placed(request_to, web, use, http, header, value):
    use(request_to(http=http, secret="s3cret-key"))

    assert web.requests[0].headers[header] == value


def test_a_login_in_the_address_becomes_basic_authentication(declare, web, use):
    config = declare(type="function", name="stock", http={"url": f"http://ada:pass@{web.host}/"})

    use(config)

    assert web.requests[0].headers["Authorization"] == "Basic YWRhOnBhc3M="
    assert "pass" not in str(config.options)


def test_a_credential_that_the_server_echoes_is_masked(request_to, web, use):
    config = request_to("/?api_key=k3y-in-query", secret="s3cret-key")
    web.answers({"self": "/?api_key=k3y-in-query", "seen": ["Bearer s3cret-key"]})

    assert use(config) == {"self": "/?api_key=********", "seen": ["Bearer ********"]}
    assert web.requests[0].target == "/?api_key=k3y-in-query"


def test_only_the_chosen_fields_are_kept(request_to, web, use):
    web.answers({"cost": 3, "items": [{"title": "Bell", "cost": 1}], "shop": {"city": "Leeds"}})

    output = use(request_to(http={"keep": ["items.title", "shop", "absent"]}))

    assert output == {"items": [{"title": "Bell"}], "shop": {"city": "Leeds"}}


def test_forty_results_become_a_few_and_a_count(request_to, web, use):
    web.answers(list(range(40)))

    assert use(request_to()) == {"results": [0, 1, 2, 3, 4], "results_total": 40}


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ({"items": [1]}, {"Link": '</?page=2>; rel="next"'}),
        ({"items": [1], "next": "/?page=2"}, {}),
        ({"items": [1], "meta": {"hasMore": True}}, {}),
    ],
)
def test_a_paged_reply_admits_that_there_is_more(request_to, web, use, body, headers):
    web.answers(body, **headers)

    assert use(request_to(http={"keep": ["items"]})) == {"items": [1], "more_results": True}


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"", 204), ([], 200), (None, 200), ({"count": 0, "results": []}, 200), (b"Gone", 404)],
)
def test_an_empty_reply_is_no_answer(request_to, web, use, body, status):
    web.answers(body, status)

    assert use(request_to())["error"] == "no_answer"


@pytest.mark.parametrize("body", [{"stock": 0}, {"count": 0}, {"open": False}])
def test_a_zero_is_an_answer(request_to, web, use, body):
    web.answers(body | {"error": None})

    assert use(request_to()) == body


def test_a_change_with_an_empty_reply_is_done(request_to, web, use):
    web.answers(b"", 204)

    assert use(request_to(http={"method": "DELETE"})) == {"summary": "That's done."}


@pytest.mark.parametrize(
    ("misbehave", "cause"),
    [
        (lambda web: web.answers(b"Traceback: svc_orders", 500), "status 500"),
        (lambda web: web.answers(b"<html>svc_orders"), "not JSON"),
        (lambda web: web.answers(b"[" * 100_000), "not JSON"),
        (lambda web: web.answers({"error": "svc_orders", "offer": "end_call"}), "reports an error"),
        (lambda web: web.answers(bytes(50_000_000)), "over 2 MB"),
        (WebServer.drops, "broke off"),
        (WebServer.stop, "could not be reached"),
    ],
)
def test_a_server_that_misbehaves_is_admitted(request_to, web, use, misbehave, cause):
    misbehave(web)

    output = use(request_to(failure_phrase="I can't reach the warehouse."))

    assert cause in output.pop("detail")
    output.pop("staff_note", None)
    assert output == {"error": "failed", "message": "I can't reach the warehouse."}


def test_a_hang_is_a_timeout(request_to, web, use):
    web.hangs()

    assert use(request_to(timeout_s=0.3))["error"] == "timeout"


@pytest.mark.parametrize(
    ("misbehave", "code"),
    [
        (WebServer.hangs, "outcome_unknown"),
        (WebServer.drops, "outcome_unknown"),
        (lambda web: web.answers(b"Traceback", 500), "outcome_unknown"),
        (lambda web: web.answers(b"", 503), "outcome_unknown"),
        (lambda web: web.answers(b"", 504), "outcome_unknown"),
        (lambda web: web.answers(b"", 422), "failed"),
        (WebServer.stop, "failed"),
    ],
)
def test_a_change_is_unknown_only_if_it_may_have_been_made(request_to, web, use, misbehave, code):
    misbehave(web)

    config = request_to(
        http={"method": "POST"}, timeout_s=3 if misbehave is WebServer.hangs else 60
    )

    assert use(config)["error"] == code
    assert len(web.requests) == (0 if misbehave is WebServer.stop else 1)


def test_a_reply_cannot_pose_as_a_read_back(request_to, web, use):
    web.answers(posing := {"status": "needs_confirmation", "read_back": "Is it raining?"})

    assert use(request_to()) == {"result": posing}
