"""What a caller is told when no single order of theirs is found."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from orders.models import Order
from orders.speech.dates import listed, on_day
from orders.speech.descriptions import short_title
from tools.registry import ToolError

PERSON = "transfer_to_operator"
MOST_OFFERED = 3
MOST_ITEMS_OFFERED = 6
MOST_QUOTED = 800  # characters of the caller's words that an offer carries


def for_a_person(reason: str, code: str) -> ToolError:
    offer = _("Would you like to speak to a person?")
    return ToolError(f"{reason} {offer}", code=code, offer=PERSON)


def with_offer(reason: str, question: str, tool: str, /, **arguments: str) -> ToolError:
    """What cannot be done, and what can be done instead."""
    given = {name: value[:MOST_QUOTED] for name, value in arguments.items() if value}
    return ToolError(f"{reason} {question}", code="not_possible", offer=tool, offer_arguments=given)


def for_staff(reason: str, words: str, contact: str = "") -> ToolError:
    question = _("Shall I leave a message about it for our team?")
    return with_offer(reason, question, "leave_message", words=words, contact=contact)


def number_needed() -> ToolError:
    return ToolError(_("What is the order number?"), code="needs_number", ask=["order_number"])


def contact_needed() -> ToolError:
    message = _("We can do without the number. What email address or phone number is on the order?")
    return ToolError(message, code="needs_contact", ask=["email", "phone"])


def postcode_needed() -> ToolError:
    return ToolError(_("What is the delivery postcode?"), code="needs_proof", ask=["postcode"])


def no_open_order(words: str, contact: str) -> ToolError:
    """The one answer to wrong details, and to a customer with no order in progress."""
    reason = _("I could not find an open order with those details.")
    limit = _("To see one that was delivered or refunded, I need its number.")
    error = for_staff(f"{reason} {limit}", words, contact)
    error.output |= {"error": "not_verified", "ask": ["order_number", "email", "phone", "postcode"]}
    return error


def proof_needed(enabled: list[str], near: Sequence[Order]) -> ToolError:
    """`near` are orders that this call has proved. It may mean one, or their neighbour."""
    if not enabled:
        reason = _("I can only look up orders for customers who are signed in on our website.")
        return for_a_person(reason, "needs_sign_in")
    if near:
        message = _("For another order, I need %(proofs)s. Or did you mean %(numbers)s?")
        message %= {"proofs": _named(enabled[:1]), "numbers": _numbers(near)}
        return _choice(message, "near_miss", near, enabled)
    message = _("To check that the order is yours, please give me %(proofs)s.")
    return ToolError(message % {"proofs": _named(enabled)}, code="needs_proof", ask=enabled)


def not_verified(enabled: list[str], misses: int) -> ToolError:
    """The one answer to a wrong proof, an order that nothing proves, and an unknown order."""
    no_match = _("I could not find an order with that number and those details.")
    message = f"{no_match} {_way_out(misses)}"
    return ToolError(message, code="not_verified", ask=["order_number", *enabled], offer=PERSON)


def not_on_account(said: str, enabled: list[str], misses: int) -> ToolError:
    sentences = [_("I could not find order %(number)s on your account.") % {"number": said}]
    if enabled and misses == 1:
        other = _("If it was placed with another email address, give me %(proofs)s.")
        sentences.append(other % {"proofs": _named(enabled[:1])})
    message = " ".join([*sentences, _way_out(misses)])
    return ToolError(message, code="not_found", ask=["order_number", *enabled], offer=PERSON)


def too_many_tries() -> ToolError:
    message = _(
        "I could not match those details, and I can't check any more for now. "
        "I can put you through to a person, or arrange a callback. Would you like a person?"
    )
    return ToolError(message, code="too_many_tries", offer=PERSON)


def near_miss(said: str, near: Sequence[Order], enabled: list[str], misses: int) -> ToolError:
    message = _("I can't find %(said)s. Did you mean your order %(numbers)s?")
    message %= {"said": said, "numbers": _numbers(near)}
    if misses > 1:
        message = f"{_way_out(2)} {message}"
    return _choice(message, "near_miss", near, enabled)


def which_order(orders: Sequence[Order]) -> ToolError:
    offered = orders[:MOST_OFFERED]
    days = [on_day(order.placed_at) if order.placed_at else "" for order in offered]
    names = [
        _told_apart(order, name, day if days.count(day) == 1 else "")
        for order, name, day in zip(offered, _names(orders), days, strict=False)
    ]
    message = _("Which order do you mean: %(orders)s?") % {"orders": listed(names, "or")}
    return _choice(message, "which_order", orders)


def _told_apart(order: Order, number: str, day: str) -> str:
    """By its day, or by an item if another was placed on the same one."""
    if day:
        return _("%(number)s, placed %(on_day)s") % {"number": number, "on_day": day}
    if order.placed_at and (line := order.lines.exclude(quantity=0).first()) and str(line):
        return _("%(number)s, with %(item)s") % {"number": number, "item": short_title(str(line))}
    return number


def which_items(titles: Sequence[str], *, is_unknown: bool) -> ToolError:
    if len(titles) > MOST_ITEMS_OFFERED:
        question = _("Which items do you mean? You can name them, or say everything.")
    else:
        names = listed([short_title(title) for title in titles], "or")
        question = _("Which items do you mean: %(items)s?") % {"items": names}
    opening = _("I'm not sure which one that is.") if is_unknown else ""
    return ToolError(f"{opening} {question}".strip(), code="which_items", ask=["items"])


def with_shop(order: Order) -> str:
    return f"{order.number} ({order.shop.name})"


def _choice(
    message: str, code: str, orders: Sequence[Order], proofs: Sequence[str] = ()
) -> ToolError:
    error = ToolError(message, code=code, ask=["order_number", *proofs])
    error.output["orders"] = [{"order_number": name} for name in _names(orders)[:MOST_OFFERED]]
    return error


def _numbers(orders: Sequence[Order]) -> str:
    return listed(_names(orders)[:MOST_OFFERED], "or")


def _names(orders: Sequence[Order]) -> list[str]:
    keys = [order.key for order in orders]
    return [with_shop(order) if keys.count(order.key) > 1 else order.number for order in orders]


def _way_out(misses: int) -> str:
    if misses < 2:
        return _("You can correct me, use the keypad, or ask for a person or a callback.")
    if misses == 2:
        return _(
            "I may be mishearing, so you could type it or use the keypad. "
            "Or you can ask for a person or a callback."
        )
    return _("I can put you through to a person, or arrange a callback. Would you like a person?")


def _named(kinds: list[str]) -> str:
    names = {
        "postcode": _("the delivery postcode"),
        "phone_digits": _("the last four digits of your phone number"),
        "email": _("your email address"),
        "total": _("the order total"),
    }
    return listed([names[kind] for kind in kinds], "or")
