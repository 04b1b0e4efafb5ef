from tools.kinds.base import Kind
from tools.kinds.file_search import FileSearch
from tools.kinds.http import HttpFunction
from tools.kinds.mcp import McpServer
from tools.kinds.python import PythonFunction
from tools.kinds.web_search import WebSearch
from tools.kinds.x_search import XSearch
from tools.models import ToolConfig
from tools.registry import python_tools

KINDS: dict[str, type[Kind]] = {
    "function": HttpFunction,
    "mcp": McpServer,
    "file_search": FileSearch,
    "web_search": WebSearch,
    "x_search": XSearch,
}


def kind_of(config: ToolConfig) -> Kind:
    """A function with no address is the Python tool of its name, if there is one."""
    if config.kind == "function" and config.name in python_tools and "url" not in config.options:
        return PythonFunction(config)
    return KINDS[config.kind](config)
