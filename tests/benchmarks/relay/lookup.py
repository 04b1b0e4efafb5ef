"""The benchmark's tool, written as a shop would write its own."""

import time

from tools.registry import ToolContext, tool


@tool
def lookup(context: ToolContext, delay_s: float) -> dict:
    """Looks an order up in the warehouse and returns its shipping status."""
    if delay_s:
        time.sleep(delay_s)
    return {"status": "shipped"}
