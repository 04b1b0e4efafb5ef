"""A tool that leaves a case only drafts it. Reading it back and filing it are done here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from django.core.cache import cache
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from orders.access import lookup
from orders.agent_tools import at_once
from orders.agent_tools.query import Query
from orders.cases.filing import already_filed, earlier_case, file_case
from orders.models import Case, Order
from orders.speech import case_news, facts, refusals
from tools import spoken
from tools.registry import Confirmation, Json, Role, ToolContext, tool
from tools.results import NEXT_STEP

READ_BACK_KEPT_S = 3600
CHANGES = (*Case.REQUESTS, Case.Kind.EXCHANGE, Case.Kind.ORDER_EDIT)


@dataclass(frozen=True)
class Draft:
    kind: Case.Kind
    query: Query
    order: Order | None
    wish: str  # the read-back, up to its question
    items: Sequence[str] = ()
    detail: str = ""
    preface: str = ""  # what comes before the wish, the first time
    name: str = ""
    contact: str = ""
    urgent: bool = False
    may_name_order: bool = True  # not to a caller who found it without its number

    @property
    def is_urgent(self) -> bool:
        return self.urgent or self.query.is_urgent

    @property
    def is_signed_in(self) -> bool:
        context = self.query.context
        return lookup.owns(context, self.order) if self.order else bool(context.email)

    @property
    def goes_through_at_once(self) -> bool:
        is_allowed = at_once.is_allowed(self.kind, self.order, is_signed_in=self.is_signed_in)
        return is_allowed and at_once.is_asked_plainly(self.kind, self.query)

    def case_to_join(self) -> Case | None:
        """What has become urgent is read back as a new report."""
        if not (self.order and self.may_name_order) or self.goes_through_at_once:
            return None
        about = (self.kind, self.detail, self.is_signed_in, self.items)
        first = earlier_case(self.order, *about, self.query.context.call_id)
        return first if first and first.urgent >= self.is_urgent else None

    def answered_case(self) -> Case | None:
        """What staff said of the same problem may be all that the caller rang for."""
        if not (self.order and self.may_name_order) or self.is_urgent:
            return None
        outcomes = lookup.outcomes_told(self.query.context, self.order)
        if self.kind == Case.Kind.QUESTION and self.query.is_about("earlier_request"):
            return outcomes.first()
        return outcomes.filter(Case.about(self.kind)).first()


def case_tool(*, role: Role = "") -> Callable[[Callable[..., Draft]], Callable[..., Json]]:
    """Register a function that drafts a case, as a tool that reads it back and then files it."""

    def register(draft: Callable[..., Draft]) -> Callable[..., Json]:
        def read_back(context: ToolContext, **arguments: Any) -> Confirmation | Json:
            drafted = draft(context, **arguments)
            if role != "message" and (news := _news(drafted)):
                return news
            question = _read_back(drafted)
            cache.set(_key(draft.__name__, drafted), _from_the_lines(drafted), READ_BACK_KEPT_S)
            return question

        @wraps(draft)
        def run(context: ToolContext, **arguments: Any) -> Json:
            drafted = draft(context, **arguments)
            return _file(replace(drafted, **cache.get(_key(draft.__name__, drafted), {})))

        return tool(read_back=read_back, role=role)(run)

    return register


def _from_the_lines(draft: Draft) -> dict[str, Any]:
    """What the order's lines decide. They may change before the yes, which is to what was said."""
    if not draft.order or draft.kind == Case.Kind.ADDRESS_CHANGE:
        return {}
    return {"kind": draft.kind, "items": draft.items, "detail": draft.detail}


def _key(tool_name: str, draft: Draft) -> str:
    """Hashed, as the caller's words may hold a proof."""
    query, order = draft.query, draft.order and draft.order.pk
    request = (query.context.call_id, tool_name, order, query.said, query.answer)
    return salted_hmac("orders.read_back", repr(request), algorithm="sha256").hexdigest()


def _read_back(draft: Draft) -> Confirmation:
    is_report = draft.kind not in (*CHANGES, Case.Kind.DATA_REQUEST)
    if first := draft.case_to_join():
        question = " ".join([draft.wish, _("Shall I add this call to that request?")])
        return Confirmation(question, case_news.outcome(first), is_report)
    if draft.order and _is_a_repeat(draft, draft.order):
        reason = _("That request for order %(number)s has already been passed on.")
        error = refusals.for_staff(reason % {"number": draft.order.number}, draft.query.words)
        error.output["error"] = "already_requested"
        raise error
    question = " ".join([draft.wish, _question(draft)])
    answered = draft.answered_case()
    preface = f"{draft.preface} {case_news.outcome(answered) if answered else ''}".strip()
    return Confirmation(question, preface, is_report, has_particulars=bool(draft.items))


def _news(draft: Draft) -> Json:
    """One who asks what became of a problem is told, and is not asked to report it again."""
    answered = draft.answered_case() if draft.query.is_about("news") else None
    if not (answered and draft.order) or draft.case_to_join():
        return {}
    if not lookup.note_told(draft.query.context, answered):
        return {}  # they have heard it, and want more
    told = facts.of(draft.order, to_owner=draft.is_signed_in, case=answered)
    return {"summary": told["case"], "order_number": draft.order.number, "facts": told}


def _is_a_repeat(draft: Draft, order: Order) -> bool:
    if draft.kind == Case.Kind.QUESTION or not draft.may_name_order:
        return False
    first = already_filed(order, draft.kind, draft.detail, draft.is_signed_in, draft.items)
    if not first or (draft.is_urgent and not first.urgent):
        return False
    if draft.kind in Case.REQUESTS:
        return True
    if first.call_id == draft.query.context.call_id and draft.kind not in CHANGES:
        return False  # more words for the same report
    return first.detail == draft.detail and first in lookup.cases_told(draft.query.context, order)


def _question(draft: Draft) -> str:
    if not draft.goes_through_at_once:
        return _("Shall I pass that request on?")
    warning = _("That is the whole order, and it can't be undone.")
    question = _("Shall I do that now?")
    return f"{warning} {question}" if draft.kind == Case.Kind.CANCELLATION else question


def _file(draft: Draft) -> Json:
    context, first = draft.query.context, draft.case_to_join()
    case = file_case(
        draft.kind,
        order=draft.order,
        items=draft.items,
        words=draft.query.own_words,
        detail=draft.detail,
        name=draft.name,
        contact=draft.contact,
        urgent=draft.is_urgent,
        identity_confirmed=draft.is_signed_in,
        call_id=context.call_id,
        run_id=context.run_id,
    )
    number = draft.order.number if draft.order and draft.may_name_order else ""
    joined = _("I have added this call to your earlier request, for our team to read.")
    summary = joined if case == first and not draft.is_urgent else _receipt(draft, case, number)
    answer: Json = {"summary": summary, "status": "passed_on", "request": case.kind}
    answer["facts"] = {NEXT_STEP: case_news.next_step(case)}
    if draft.is_urgent and not (draft.order or draft.contact):
        question = _("Would you like us to call you back?")
        answer |= {"offer": "request_callback", "offer_question": question}
    if draft.goes_through_at_once and case.kind == draft.kind:
        answer |= at_once.carry_out(case)
    return answer | {"order_number": number} if number else answer


def _receipt(draft: Draft, case: Case, number: str) -> str:
    is_first_word_of_danger = draft.urgent and spoken.is_dangerous(draft.query.said)
    advice = _("Please stop using the item, and call the emergency services if anyone needs them.")
    advice = advice if is_first_word_of_danger else ""
    if draft.urgent and number and case.call_id != draft.query.context.call_id:
        return f"{case_news.joined(case)} {'' if draft.query.is_about('news') else advice}".strip()
    if draft.kind in CHANGES:
        receipt = _(
            "I have passed on your request for order %(number)s. Our team still has to confirm it."
        )
    elif number:
        receipt = _("I have passed that on to our team, with order %(number)s.")
    else:
        receipt = _("I have passed that on to our team.")
    urgency = _("I have marked it as urgent.") if draft.is_urgent else ""
    sentences = [_last_alarms_outcome(draft), receipt % {"number": number}, urgency, advice]
    return " ".join(filter(None, sentences))


def _last_alarms_outcome(draft: Draft) -> str:
    """It answers one who asks for news. Their words may hold more, so they are still filed."""
    if not (draft.urgent and draft.order and draft.query.is_about("news")):
        return ""
    answered = lookup.outcomes_told(draft.query.context, draft.order).filter(urgent=True).first()
    return case_news.outcome(answered) if answered else ""
