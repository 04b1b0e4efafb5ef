"""Filing a case of any kind, and printing them all."""

import json
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import translation

from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case

pytestmark = pytest.mark.django_db


def exported():
    call_command("export_cases", stdout=(printed := StringIO()))
    return json.loads(printed.getvalue())


def test_words_are_masked_and_the_contact_is_kept():
    words = "Card 4111 1111 1111 1111 was charged twice, write to ada@example.com"
    case = file_case("payment", words=words, name="Ada\0", contact="ada@example.com")
    assert "charged twice" in case.words
    assert "4111" not in case.words
    assert "ada@" not in case.words
    assert (case.name, case.contact) == ("Ada", "ada@example.com")


def test_the_orders_postcode_is_masked_wherever_it_is_said(add_order):
    with translation.override("fr"):
        case = file_case("item_problem", order=add_order(postcode="75011"), words="75011, cassé")
    assert "75011" not in case.words
    assert "cassé" in case.words


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="complaint"):
        file_case("complaint")


@pytest.mark.parametrize("kind", Case.Kind.values)
def test_a_retried_run_files_once_though_its_case_was_closed(kind):
    change_case(first := file_case(kind, run_id="run-1"), state="done", owner=None)
    assert file_case(kind, run_id="run-1") == first


def test_a_repeat_files_nothing_but_can_make_a_case_urgent(add_order):
    order = add_order()
    first = file_case("delivery_problem", order=order, words="It never came.", call_id="a")
    file_case("delivery_problem", order=order, words="it never came", call_id="b", urgent=True)
    assert Case.objects.values_list("pk", "urgent").get() == (first.pk, True)


@pytest.mark.parametrize(
    "change", [{"words": "And the box"}, {"contact": "07700900456"}, {"call_id": "b"}]
)
def test_another_message_is_never_lost(change):
    message = {"words": "Do you repair kettles?", "contact": "07700900123", "call_id": "a"}
    assert file_case("question", **message) != file_case("question", **message | change)


def test_an_urgent_repeat_tells_staff_why(add_order):
    order, threat = add_order(), {"words": "Or I will sue", "urgent": True, "call_id": "b"}
    file_case("cancellation", order=order, words="Cancel it.", call_id="a")
    assert file_case("cancellation", order=order, **threat).words == "Cancel it. Or I will sue"

    signed_in = file_case("return", order=order, identity_confirmed=True, call_id="a")
    assert file_case("return", order=order, **threat) != signed_in
    file_case("return", order=order, **threat)
    assert order.cases.filter(kind="return").count() == 2


def test_a_contact_given_afterwards_joins_the_message():
    message = {"words": "It caught fire", "urgent": True, "call_id": "a"}
    file_case("question", **message)
    file_case("question", contact="07700900123", **message)
    assert Case.objects.get().contact == "07700900123"


def test_a_return_of_other_items_is_another_case(add_order):
    order = add_order()
    both = file_case("return", order=order, items=["Cup", "Lid"])
    assert file_case("return", order=order, items=["Lid"]) == both
    assert file_case("return", order=order, items=["Teapot"]) != both


def test_another_caller_cannot_change_a_cases_contact(add_order):
    order = add_order()
    file_case("cancellation", order=order, contact="ada@example.com", call_id="a")
    file_case("cancellation", order=order, contact="eve@example.com", call_id="b")
    assert Case.objects.get().contact == "ada@example.com"


def test_every_case_is_exported_the_oldest_first(add_order, admin_user):
    assert exported() == []
    about = {"items": ["Théière"], "words": "Elle m'a brûlé", "urgent": True}
    first = file_case("item_problem", order=add_order(), call_id="call-1", **about)
    change_case(file_case("question"), state="done", owner=admin_user)

    one, other = exported()

    expected = {"id": str(first.uid), "call": "call-1", "order_number": "CMD-1042", **about}
    assert one.items() >= (expected | {"kind": "item_problem", "state": "open"}).items()
    expected = {"order_number": None, "items": [], "state": "done", "owner": "admin"}
    assert other.items() >= expected.items()
