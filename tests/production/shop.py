"""A shop's own tools, for servers and workers in other processes. Files are their signals."""

import os
from pathlib import Path

from tests.support.waiting import eventually
from tools.registry import ToolContext, tool


def _work(name):
    folder = Path(os.environ["VOICEAPP_DATA_DIR"])
    with (folder / name).open("a") as started:
        started.write(f"{os.getpid()}\n")
    eventually((folder / "go").exists, 120)


@tool
def look(context: ToolContext) -> dict:
    """Looks for a parcel."""
    _work("looked")
    return {"summary": "Found it."}


@tool(read_back=lambda context: "Shall I book it?")
def book(context: ToolContext) -> dict:
    """Books a delivery."""
    _work("booked")
    return {"summary": "Booked."}
