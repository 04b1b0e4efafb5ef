import pytest

from tests.support.talk import Talk, ready_made_tools
from tools.definitions.spec import ToolSpec
from voiceapp.providers.base import Setup


@pytest.fixture
def talk_with():
    """`talk_with(check_order=[output, ...])`: each tool gives its outputs in turn, then "Done."."""

    def start(*added, language="en", languages=("en", "fr"), **outputs):
        async def run_tool(name, arguments):
            return outputs[name].pop(0) if outputs.get(name) else {"summary": "Done."}

        return Talk(Setup(language, languages, tools=[*ready_made_tools(), *added]), run_tool)

    return start


@pytest.fixture
def stock_tool():
    """As staff would add it in the admin."""

    def make(properties=None, *, optional=(), reply=""):
        properties = properties or {}
        required = [name for name in properties if name not in optional]
        return ToolSpec(
            "check_stock",
            "Says whether a product is in stock.",
            {"type": "object", "properties": properties, "required": required},
            examples={
                "en": [
                    "Is the blue kettle in stock?",
                    "Do you have the oak table available?",
                    "Have you got any desk lamps left?",
                    "When will the wool blanket be back in stock?",
                    "Check the stock",
                ]
            },
            reply={"en": reply},
        )

    return make
