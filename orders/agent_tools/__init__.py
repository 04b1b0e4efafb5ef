"""The order tools. They register as a shop's own Python tools would."""

from orders.agent_tools import changes, delivery, item_terms, lookups, own_tools, reports, tracking

__all__ = ["changes", "delivery", "item_terms", "lookups", "own_tools", "reports", "tracking"]
