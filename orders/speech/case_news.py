"""What has become of a case, and what will, as a caller is told it."""

from django.utils.translation import gettext as _

from orders.models import Approval, Case, Status
from orders.speech import policies


def outcome(case: Case) -> str:
    """With what staff wrote for the customer.

    Never its words or staff's notes: another caller may have the same proof.
    """
    requests = {
        "cancellation": _("Your cancellation request"),
        "address_change": _("Your request to change the address"),
        "return": _("Your return request"),
        "exchange": _("Your exchange request"),
        "order_edit": _("Your request to change the order"),
        "delivery_problem": _("Your request about the delivery"),
        "item_problem": _("Your request about an item"),
        "payment": _("Your request about a payment"),
        "invoice": _("Your request for an invoice"),
    }
    states = {
        "open": _("%(request)s is waiting for our team."),
        "done": _("%(request)s has been dealt with by our team."),
        "declined": _(
            "%(request)s was declined by our team, and you can ask for a person about it."
        ),
    }
    sentence = (_carried_out(case) or states[case.state]) % {
        "request": requests.get("" if case.first_kind else case.kind, _("Your request"))
    }
    if case.state == Case.State.OPEN and case.withdrawn_at:
        return f"{sentence} {next_step(case)}"
    if case.state == Case.State.OPEN or not case.outcome:
        return sentence
    message = case.outcome + "." * (case.outcome[-1] not in ".!?…")
    return " ".join([sentence, _("Here is their message: %(message)s") % {"message": message}])


def joined(case: Case) -> str:
    """To a caller whose urgent words went to an earlier call's case."""
    added = _("I have added this call to it, and it is marked as urgent.")
    return " ".join([outcome(case), added])


def _carried_out(case: Case) -> str:
    """Blank unless the shop has confirmed the change that the case asked for."""
    sentences: dict[str, str] = {
        Approval.Action.CANCEL: _("%(request)s was accepted, and the order is cancelled."),
        Approval.Action.READDRESS: _(
            "%(request)s was accepted, and the order has the new address."
        ),
        Approval.Action.RETURN: _("%(request)s was accepted, and the return has been opened."),
    }
    made = case.approvals.filter(state=Approval.State.DONE, action__in=sentences).first()
    if not made or case.state == Case.State.DECLINED:
        return ""
    # A case stays open after the shop has cancelled the order, if staff must make the refund.
    is_open = made.action == Approval.Action.CANCEL and case.state == Case.State.OPEN
    if is_open and not made.order.refunds.exists():
        return " ".join([sentences[made.action], _("Any refund is now with our team.")])
    return sentences[made.action]


def next_step(case: Case) -> str:
    if case.withdrawn_at:
        return _("Our team will see that you no longer want it.")
    if case.kind == Case.Kind.CALLBACK:
        return _("A colleague will call you as soon as one is free. I can't give you a time.")
    sentence = _("Our team will go through it. I can't say how long they will need.")
    if case.kind == Case.Kind.PAYMENT and case.order and case.order.status == Status.RETURNED:
        return " ".join([sentence, policies.refund_time(Case.Kind.RETURN)]).strip()
    if case.contact:
        return " ".join([sentence, _("They have the contact that you gave.")])
    if case.order and (case.order.email or case.order.phone):
        return " ".join([sentence, _("They have the contact details on your order.")])
    return sentence


def refund_outlook(case: Case) -> str:
    is_back = case.order and case.order.status in (Status.RETURNED, Status.REFUNDED)
    delay = policies.refund_time(Case.Kind.RETURN if is_back else case.kind)
    return f"{_('Any refund is for our team to decide.')} {delay}".strip()
