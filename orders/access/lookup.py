"""Which orders a call may hear about. Every order tool gets its order from here.

Until a caller has proved an order, nothing that they are told depends on whether it exists.
"""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.core.cache import cache
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from orders import numbers
from orders.access.guess_limits import Guesses
from orders.access.proofs import COMPARABLE, enabled_proofs, proofs_of
from orders.emails import mailbox
from orders.models import Case, Enquiry, Miss, Order
from orders.speech import refusals
from orders.store.database import locked
from tools import spoken
from tools.registry import ToolContext, ToolError

_FORMATS = {
    "postcode": "postcode",
    "phone_digits": "phone-digits",
    "email": "email",
    "total": "amount",
}
NEWS_FOR = timedelta(days=30)  # how long a closed case is told without being asked about
_LONGEST_CALL_S = 3600
_MOST_COMPARED = 200  # of a customer's orders, when looking for a near miss


def orders_of_call(call_id: str | UUID, email: str = "") -> QuerySet[Order]:
    """The orders that a call has proved or that its signed-in customer owns, newest first."""
    ids = Enquiry.objects.filter(call_id=str(call_id)).values("order")
    if email := mailbox(email):
        ids = ids.union(Order.objects.filter(customer__email=email).values("pk"), all=True)
    return _orders().filter(pk__in=ids).order_by(F("placed_at").desc(nulls_last=True), "-pk")


def discussed(context: ToolContext) -> list[Order]:
    """The orders that this call has asked about, latest first."""
    return list(_orders().filter(enquiries__call_id=context.call_id).order_by("-enquiries__at"))


def only_discussed(context: ToolContext) -> Order | None:
    orders = discussed(context)
    return orders[0] if len(orders) == 1 else None


def owns(context: ToolContext, order: Order) -> bool:
    return bool(context.email) and order.email == context.email.lower()


def remember(context: ToolContext, orders: Sequence[Order]) -> None:
    """From now on, this call needs no proof for these orders."""
    if context.call_id:
        Enquiry.objects.bulk_create(
            [Enquiry(call_id=context.call_id, order=o, at=timezone.now()) for o in orders],
            update_conflicts=True,
            unique_fields=["call_id", "order"],
            update_fields=["at"],
        )


def cases_told(context: ToolContext, order: Order) -> QuerySet[Case]:
    """Newest first. What a signed-in customer asked for is not told to one who only has a proof."""
    cases = order.cases.exclude(kind__in=Case.UNTOLD).order_by("-created_at")
    if owns(context, order):
        return cases
    return cases.filter(Q(identity_confirmed=False) | Q(call_id=context.call_id))


def outcomes_told(context: ToolContext, order: Order) -> QuerySet[Case]:
    """The cases that staff have lately closed with words for the customer, the latest first."""
    lately = cases_told(context, order).filter(closed_at__gt=timezone.now() - NEWS_FOR)
    return lately.exclude(outcome="").order_by("-closed_at")


def note_told(context: ToolContext, case: Case) -> bool:
    """Whether this is the first time that the call hears its outcome."""
    return cache.add(f"outcome-told:{context.call_id}:{case.uid}", True, _LONGEST_CALL_S)


def heard(format: str, text: str, language: str) -> str:
    """One reading of an argument, which a model may pass as it is written or as it was said."""
    text = text.strip()
    is_written = any(map(str.isdigit, text)) and (" " not in text or text == text.upper())
    if is_written and format != "amount":
        return text
    found = spoken.find(format, text, language)
    return str(found[0].value) if found else text


def find_order(
    context: ToolContext, order_number: str, proofs: dict[str, str], *, or_closest: bool = False
) -> Order:
    """The one order that is meant and is the caller's. Anything else raises `ToolError`.

    With `or_closest`, a signed-in caller's only near miss will do, and must be read back.
    """
    if order_number.endswith(")"):  # one of two shops' orders that share a number
        for order in discussed(context):
            if refusals.with_shop(order) == order_number:
                return order
    said = heard("order-number", order_number, context.language)
    core = numbers.core(said)
    if not core:
        raise refusals.number_needed()
    namesakes = list(_orders().filter(core=core))
    enquiries = Enquiry.objects.filter(call_id=context.call_id)
    proved = enquiries.values_list("order", flat=True)  # only fetched if it is needed
    theirs = [order for order in namesakes if owns(context, order) or order.pk in proved]
    if not any(numbers.fits(said, order.number) for order in theirs):
        theirs = _prove(context, core, namesakes, proofs) or theirs
    if not theirs:
        theirs = _near_misses(context, said)
        if not (or_closest and len(theirs) == 1 and owns(context, theirs[0])):
            raise _no_such_order(context, said, theirs)
    fitting = [order for order in theirs if numbers.fits(said, order.number)] or theirs
    exact = [order for order in fitting if numbers.spelled(order.number) == numbers.spelled(said)]
    if len(fitting) > 1 and not numbers.spelled(said).isdigit():
        fitting = exact or fitting
    if len(fitting) > 1:
        fitting = [order for order in fitting if order.number == said] or fitting
    remember(context, fitting)
    if len(fitting) > 1:
        raise refusals.which_order(fitting)
    return fitting[0]


def _prove(
    context: ToolContext, core: str, namesakes: list[Order], proofs: dict[str, str]
) -> list[Order]:
    """The orders that these proofs unlock: none if no proof was given, and a refusal if wrong."""
    if not any(text.strip() for text in proofs.values()):
        return []
    enabled = enabled_proofs()
    # Four digits may be a postcode or the end of a phone number. Given as both, they are one guess.
    given: dict[str, dict[str, str]] = {}
    for kind, text in proofs.items():
        if kind in enabled and text.strip():
            said = heard(_FORMATS[kind], text, context.language)
            given.setdefault(said, {})[kind] = COMPARABLE[kind](said)
    if not given:
        return []
    namesakes = [*namesakes, *_orders().filter(core__in=numbers.miscounts(core))]
    answers = [(order, proofs_of(order, order.shop, order.source)) for order in namesakes]
    # Tries that run side by side take turns here, so that none slips past a limit.
    with locked("proofs"):
        guesses = Guesses(context, numbers.uncounted(core))  # or each miscount would have its own
        for guess in given.values():
            if guesses.are_spent():
                break
            if unlocked := [order for order, right in answers if right.items() & guess.items()]:
                return unlocked
            guesses.add(guess)
    if guesses.are_spent():
        raise refusals.too_many_tries()
    raise refusals.not_verified(enabled, _misses(context))


def _no_such_order(context: ToolContext, said: str, near: list[Order]) -> ToolError:
    enabled = enabled_proofs()
    if not context.email:
        return refusals.proof_needed(enabled, near)
    Miss.objects.create(call_id=context.call_id)
    if near:
        return refusals.near_miss(said, near, enabled, _misses(context))
    return refusals.not_on_account(said, enabled, _misses(context))


def _near_misses(context: ToolContext, said: str) -> list[Order]:
    theirs = orders_of_call(context.call_id, context.email)
    numbered = theirs.values_list("pk", "number")[:_MOST_COMPARED]
    near = [pk for pk, number in numbered if numbers.is_near(said, number)]
    return list(theirs.filter(pk__in=near)) if near else []


def _misses(context: ToolContext) -> int:
    return Miss.objects.filter(call_id=context.call_id).count() if context.call_id else 1


def _orders() -> QuerySet[Order]:
    orders = Order.objects.select_related("shop", "source")
    return orders.defer("shop__request_secret", "source__secret", "source__mapping")
