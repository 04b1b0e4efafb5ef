"""Tools that leave a problem, or a request for an invoice, with staff."""

from typing import Annotated, Literal, Unpack

from orders.agent_tools.changes import edit
from orders.agent_tools.drafts import Draft, case_tool
from orders.agent_tools.parameters import Items, WhichOrder, Words
from orders.agent_tools.problems import problem
from orders.agent_tools.query import Query
from orders.models import Case
from orders.models.order import SENT, UNSENT
from tools.language import packs
from tools.registry import ToolContext, parameter

Kind = Case.Kind
Problem = Annotated[
    Literal["delivery_problem", "item_problem", "payment"],
    parameter(
        "delivery_problem: a parcel is late, lost, or marked delivered but not received. "
        "item_problem: an item is damaged, faulty, wrong or missing. "
        "payment: a wrong charge, or a refund that has not come.",
        ask=packs.by_language("labels.questions.problem"),
    ),
]


@case_tool()
def report_problem(
    context: ToolContext,
    kind: Problem,
    words: Words = "",
    items: Items = "",
    **which: Unpack[WhichOrder],
) -> Draft:
    """Report a problem with a delivery, an item or a payment to the shop's team. This passes it on:
    never promise a refund, a replacement or a date.
    """
    query = Query(context, which, words, items)
    wants_an_edit = query.is_about("removal") or query.wants_a_change
    if kind == Kind.ITEM_PROBLEM and wants_an_edit and not query.lacks_number:
        order = query.order(SENT if query.is_about("fault") else (*UNSENT, *SENT))
        if order.status in UNSENT:
            return edit(query, order)
    return problem(Kind(kind), query)


@case_tool()
def request_invoice(context: ToolContext, words: Words = "", **which: Unpack[WhichOrder]) -> Draft:
    """Ask the shop's team to send or correct an order's invoice. This passes a request on."""
    return problem(Kind.INVOICE, Query(context, which, words))
