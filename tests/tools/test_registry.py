from typing import Annotated, Literal

import pytest

from tests.support.programs import Installation
from tools import running
from tools.definitions.toolbox import toolbox_for
from tools.registry import ToolContext, ToolError, parameter, python_tools


def stock(
    context: ToolContext,
    product: Annotated[str, parameter("What to look for", ask={"en": "Which product?"})],
    pin: Annotated[str, parameter("A code", secret=True)] = "",
    count: int = 1,
):
    """Says how many
    are in stock."""
    return {"product": product, "count": count, "for": context.email}


def tool_of(config):
    return toolbox_for([config]).tools[config.name]


def test_a_function_is_described_by_its_signature_and_docstring(add_tool):
    declaration = tool_of(add_tool(stock)).spec.declaration()

    assert declaration["description"] == "Says how many are in stock."
    assert declaration["parameters"]["required"] == ["product"]
    assert declaration["parameters"]["properties"] == {
        "product": {"type": "string", "description": "What to look for"},
        "pin": {"type": "string", "description": "A code", "default": ""},
        "count": {"type": "integer", "default": 1},
    }
    assert python_tools["stock"].parameters["properties"]["pin"]["writeOnly"]


def test_the_caller_comes_from_the_context(add_tool, use):
    output = use(add_tool(stock), {"product": "bell"}, email="ada@example.com")

    assert output == {"product": "bell", "count": 1, "for": "ada@example.com"}


@pytest.mark.parametrize(
    ("arguments", "detail"),
    [
        ({}, "'product' is a required property"),
        ({"product": "bell", "context": {"email": "x"}}, "'context' was unexpected"),
        ({"product": "bell", "pin": ["s3cret"]}, "$.pin must have type string"),
    ],
)
def test_bad_arguments_are_named_without_their_values(add_tool, use, arguments, detail):
    output = use(add_tool(stock), arguments)

    assert output["error"] == "bad_arguments"
    assert detail in output["detail"]
    assert "s3cret" not in str(output)


def test_a_null_and_a_number_for_a_text_are_forgiven(add_tool):
    tidied = running.tidy(tool_of(add_tool(stock)), {"product": 12, "pin": None, "count": 2})

    assert tidied == {"product": "12", "count": 2}


def test_a_crash_gives_the_failure_phrase_and_nothing_of_the_cause(add_tool, use):
    def crash(context: ToolContext):
        raise RuntimeError("the database refused user svc_orders")

    config = add_tool(crash, failure_phrase={"en": "The warehouse is not answering."})

    assert use(config) == {"error": "failed", "message": "The warehouse is not answering."}


def test_a_result_that_is_not_json_is_a_failure(add_tool, use):
    def odd(context: ToolContext):
        return {"ratio": float("nan")}

    assert use(add_tool(odd))["error"] == "failed"


def test_a_refusal_says_what_would_help(add_tool, use):
    def shy(context: ToolContext):
        raise ToolError("What is your postcode?", code="needs_proof", ask=["postcode"])

    output = use(add_tool(shy))

    assert output == {
        "error": "needs_proof",
        "message": "What is your postcode?",
        "ask": ["postcode"],
    }


def test_a_tool_for_verified_callers_refuses_an_anonymous_one(add_tool, use):
    config = add_tool(stock, needs_verified_caller=True)

    assert use(config, {"product": "bell"})["error"] == "needs_sign_in"


def test_a_read_back_keeps_the_underscores_of_all_but_names_and_choices(add_tool):
    def join_list(context: ToolContext, email: str, how_often: Literal["every_week", "daily"]):
        return {}

    tool = tool_of(add_tool(join_list, changes_things=True))
    arguments = {"email": "jo_b@example.com", "how_often": "every_week"}

    assert running.read_back(tool, ToolContext("call"), arguments).read_back == (
        "Here is your request: join list, email jo_b@example.com, how often every week."
        " Shall I go ahead?"
    )


@pytest.mark.parametrize(
    ("wording", "question"),
    [
        ({"en": "Shall I reserve {product}{pin}?"}, "Shall I reserve a bell?"),
        ({}, "Here is your request: stock, product a bell. Shall I go ahead?"),
    ],
)
def test_a_change_is_read_back(add_tool, wording, question):
    tool = tool_of(add_tool(stock, changes_things=True))
    tool.config.read_back = wording

    output = running.read_back(tool, ToolContext(), {"product": "a bell"})

    assert output.json == {"status": "needs_confirmation", "read_back": question}


def test_a_tool_that_is_switched_off_is_not_offered(add_tool):
    assert not toolbox_for([add_tool(stock, enabled=False)]).tools


def test_a_mistyped_module_is_named_without_a_traceback(tmp_path):
    done = Installation(tmp_path, VOICEAPP_TOOL_MODULES="shop.tols").run("check", check=False)

    assert done.returncode == 1
    assert done.stderr.startswith("VOICEAPP_TOOL_MODULES lists shop.tols")
