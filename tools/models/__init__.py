from tools.models.config import ServerTool, ToolConfig
from tools.models.document import Collection, Document, Embedding, Passage
from tools.models.lesson import Lesson
from tools.models.run import ToolRun

__all__ = [
    "Collection",
    "Document",
    "Embedding",
    "Lesson",
    "Passage",
    "ServerTool",
    "ToolConfig",
    "ToolRun",
]
