from tools.models.config import ToolConfig
from tools.models.run import ToolRun

__all__ = ["ToolConfig", "ToolRun"]
