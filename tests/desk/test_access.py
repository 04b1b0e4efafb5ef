import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client
from django.urls import resolve, reverse
from websockets import InvalidStatus

from orders.cases.approving import approve
from orders.cases.filing import file_case
from tests.support.desk import PASSWORD, colleague, signed_in
from voiceapp.desk import inbox, roles
from voiceapp.desk.models import AuditEvent
from voiceapp.desk.roles import Role, role_of
from voiceapp.desk.urls import urlpatterns
from voiceapp.mail import outbox

PUBLIC = {"sign-in", "sign-out"}
NEEDS = {
    **dict.fromkeys(["board", "password", "inbox", "case", "history", "call"], Role.OPERATOR),
    **dict.fromkeys(["approval", "settle", "undo", "email", "send-again"], Role.OPERATOR),
    **dict.fromkeys(["recording", "rehearsal", "reports", "spreadsheet"], Role.SUPERVISOR),
    **dict.fromkeys(["hours", "audit", "correct", "call-list"], Role.SUPERVISOR),
    **dict.fromkeys(["teaching", "teach-topic", "teach-turn", "dismiss"], Role.SUPERVISOR),
    **dict.fromkeys(["lessons", "new-lesson", "undo-lesson"], Role.SUPERVISOR),
    **dict.fromkeys(["team", "role", "privacy"], Role.ADMIN),
}
# The answers to a GET and an empty POST, for routes that take only one of them.
STATUSES = {"case": [200, 302], "undo": [405, 302], "role": [405, 302], "recording": [200, 405]}
STATUSES |= {"approval": [200, 302], "settle": [405, 302], "correct": [405, 400]}
STATUSES |= {"send-again": [405, 302]}
STATUSES |= {"teach-topic": [302, 302], "dismiss": [405, 302], "undo-lesson": [405, 302]}


@pytest.fixture
def routes(add_call, add_order):
    """Every guarded route. One that is missing from NEEDS fails the walk."""
    call = add_call("Where is my order?", recorded=True)
    case = inbox.file_callback(call, "07700900123")
    request = file_case("cancellation", order=add_order())
    arguments = {
        "approval": [request.pk],
        "settle": [approve(request, "cancel", {}, "operator").pk],
        "case": [case.pk],
        "undo": [case.events.create(kind="change").pk],
        "send-again": [outbox.add("test", "once", "ana@example.com", "en", {}).pk],
        "teach-turn": [call.entries.get().pk],
        **{name: [0] for name in ("teach-topic", "dismiss", "undo-lesson")},
        "role": [colleague("other").pk],
        **{name: [call.pk] for name in ("call", "recording", "rehearsal", "correct")},
    }
    names = {route.name for route in urlpatterns} - PUBLIC
    return {reverse(f"desk:{name}", args=arguments.get(name)): NEEDS[name] for name in names}


def test_nobody_is_sent_to_sign_in_from_every_route(client, routes):
    for url in routes:
        for response in (client.get(url), client.post(url)):
            assert response.url == f"/desk/sign-in/?next={url}"


@pytest.mark.parametrize("role", Role)
def test_each_role_reaches_its_own_routes_and_no_others(role, routes):
    client = signed_in(colleague("walker", role))
    for url, needed in routes.items():
        responses = client.get(url), client.post(url)
        allowed = STATUSES.get(resolve(url).url_name, [200, 200])
        statuses = [response.status_code for response in responses]
        assert statuses == (allowed if role >= needed else [403, 403]), url
        assert all("no-store" in response["Cache-Control"] for response in responses)


@pytest.mark.parametrize("role", Role)
def test_every_page_of_the_admin_site_is_for_admins_alone(role, db):
    client = signed_in(colleague("walker", role))
    for model in admin.site._registry:
        url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        response = client.get(url)
        expected = (200, None) if role == Role.ADMIN else (302, f"/admin/login/?next={url}")
        assert (response.status_code, response.get("Location")) == expected


def test_the_sidebar_offers_only_what_the_role_may_open(operator):
    page = signed_in(operator).get("/desk/").text
    assert "/desk/inbox/" in page
    assert "/desk/reports/" not in page


def test_signing_in_is_paused_after_five_wrong_passwords(client, operator):
    for _ in range(5):
        client.post("/desk/sign-in/", {"username": "operator", "password": "wrong"})
    response = client.post("/desk/sign-in/", {"username": "operator", "password": PASSWORD})
    assert response.status_code == 429
    assert "Too many attempts" in response.text


def test_an_admin_adds_a_colleague_who_can_then_change_their_password(staff, client):
    fields = {"username": "new", "role": 2, "password1": PASSWORD, "password2": PASSWORD}
    staff.post("/desk/team/", fields)
    assert client.post("/desk/sign-in/", {"username": "new", "password": PASSWORD}).url == "/desk/"
    new = dict.fromkeys(["new_password1", "new_password2"], "another long one")
    client.post("/desk/password/", {"old_password": PASSWORD, **new})

    assert client.get("/desk/reports/").status_code == 200
    assert User.objects.get(username="new").check_password("another long one")
    assert AuditEvent.objects.get().detail == "new: supervisor"


def test_a_page_fetched_with_the_old_session_leaves_the_new_cookie(operator):
    (late := Client()).cookies["sessionid"] = (client := signed_in(operator)).session.session_key
    new = dict.fromkeys(["new_password1", "new_password2"], "another long one")
    client.post("/desk/password/", {"old_password": PASSWORD, **new})

    response = late.get("/desk/")

    assert response.url == "/desk/sign-in/?next=/desk/"
    assert "sessionid" not in response.cookies
    assert client.post("/desk/sign-out/").cookies["sessionid"].value == ""


def test_an_admin_who_is_made_an_operator_loses_the_admin_site(staff):
    other = colleague("other", Role.ADMIN)
    staff.post(f"/desk/team/{other.pk}/", {"role": 1})
    other.refresh_from_db()
    assert (role_of(other), other.is_staff, other.is_superuser) == (Role.OPERATOR, False, False)


def test_an_admin_cannot_give_up_their_own_role(staff):
    me = User.objects.get(username="admin")
    assert staff.post(f"/desk/team/{me.pk}/", {"role": 0}).status_code == 404


def test_the_socket_is_refused_to_nobody_and_to_an_account_with_no_role(sit):
    for client in (Client(), signed_in(colleague("guest", Role.NONE))):
        with pytest.raises(InvalidStatus, match="403"):
            sit(client=client)


def test_the_socket_is_refused_from_any_origin_but_our_own(sit, server, operator):
    for origin in (None, "null", "http://127.0.0.1:1", server.url.replace("http", "https")):
        with pytest.raises(InvalidStatus, match="403"):
            sit(operator, origin=origin)
    sit(operator).sees(waiting=0)


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda user, client: roles.assign(user, Role.NONE),
        lambda user, client: user.groups.clear(),
        lambda user, client: user.delete(),
        lambda user, client: User.objects.update(is_active=False),
        lambda user, client: User.objects.update(password="changed"),
        lambda user, client: client.post("/desk/sign-out/"),
    ],
    ids=["role", "group", "account", "deactivated", "password", "signed out"],
)
def test_an_open_socket_closes_when_access_is_withdrawn(sit, operator, withdraw):
    headset = sit(client=(client := signed_in(operator)))
    headset.sees(waiting=0)
    withdraw(operator, client)
    assert headset.is_closed_with() == 4403


@pytest.mark.parametrize(("path", "marked"), [("", 1), ("calls/", 1), ("password/", 0)])
def test_the_sidebar_marks_only_the_section_that_is_open(staff, path, marked):
    assert staff.get(f"/desk/{path}").text.count('aria-current="page"') == marked
