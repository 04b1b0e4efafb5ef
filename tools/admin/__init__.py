"""The admin of documents, and that of tools, which is registered where agents are known."""

from tools.admin import documents  # noqa: F401
