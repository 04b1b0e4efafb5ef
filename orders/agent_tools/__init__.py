"""The order tools. They register as a shop's own Python tools would."""

from orders.agent_tools import changes, delivery, lookups, own_tools, reports, tracking

__all__ = ["changes", "delivery", "lookups", "own_tools", "reports", "tracking"]
