"""Running one tool. Whatever happens, the result is short, and an agent can say it."""

import json
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import translation
from django.utils.translation import gettext as _
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry

from tools.concurrency.shares import ShareUsedUp, share_of
from tools.definitions.credentials import redact, without_credentials
from tools.kinds.base import Tool
from tools.kinds.reasons import fit_to_say
from tools.kinds.sentences import facts_from, read_back_for
from tools.kinds.verdicts import NotDone
from tools.outbound import OutboundError
from tools.registry import Confirmation, Json, ToolContext, ToolError
from tools.results import STAFF_NOTE, Done, Result, from_json
from tools.trimming import MAX_OUTPUT_CHARS, storable, trim

logger = logging.getLogger(__name__)


def run(tool: Tool, context: ToolContext, arguments: Json) -> Result:
    """Run a tool. The caller of this function owns the deadline, and the yes to a change."""
    return _attempt(tool, context, arguments, tool.run, may_change=tool.spec.changes_things)


def read_back(tool: Tool, context: ToolContext, arguments: Json) -> Result:
    """What a tool that changes things answers until the caller has said yes."""

    def ask(context: ToolContext, arguments: Json) -> Json:
        asked = (tool.read_back or partial(read_back_for, tool))(context, arguments)
        if isinstance(asked, dict):
            return asked
        parts = (Confirmation(asked) if isinstance(asked, str) else asked)._asdict()
        text = f"{parts['preface']} {parts.pop('question')}".strip()
        output = {"status": "needs_confirmation", "read_back": text}
        return output | {key: value for key, value in parts.items() if value}

    return _attempt(tool, context, arguments, ask, may_change=False)


def failure(tool: Tool | None, language: str, code: str = "failed", detail: str = "") -> Result:
    """The result of a tool that did not work, with one of `FAILURES` as its code."""
    with translation.override(language):
        if code == "outcome_unknown":
            message = _(
                "I can't tell whether that went through. I have asked a colleague to check."
            )
        else:
            own = tool.config.failure_phrase.get(language) if tool else ""
            message = own or _("Sorry, that didn't work. Please try again in a moment.")
    return from_json({"error": code, "message": message} | ({"detail": detail} if detail else {}))


def tidy(tool: Tool, arguments: Json) -> Json:
    """Forgive what models do to arguments: null for one left out, and a number for a string."""
    properties = tool.spec.parameters.get("properties", {})

    def typed(name: str, value: Any) -> Any:
        wants_text = properties.get(name, {}).get("type") == "string"
        return str(value) if wants_text and type(value) is int else value

    return {name: typed(name, value) for name, value in arguments.items() if value is not None}


def _attempt(
    tool: Tool,
    context: ToolContext,
    arguments: Json,
    act: Callable[[ToolContext, Json], Json],
    *,
    may_change: bool,
) -> Result:
    may_have_changed = False
    with translation.override(context.language):
        try:
            if tool.config.needs_verified_caller and not context.email:
                message = _("For that, please sign in on our website and call again from there.")
                raise ToolError(message, code="needs_sign_in")
            # The empty registry keeps a schema's `$ref` from being fetched.
            validator = Draft202012Validator(tool.spec.parameters, registry=Registry())
            if fault := best_match(validator.iter_errors(arguments)):
                # The fault's own message would quote a value, which may be secret.
                names = fault.validator in ("required", "additionalProperties")
                rule = f"{fault.json_path} must have {fault.validator} {fault.validator_value}"
                detail = fault.message if names else rule
                return failure(tool, context.language, "bad_arguments", detail[:300])
            with share_of(tool.spec.name):
                may_have_changed = may_change
                output = act(context, arguments)
            result = from_json(trim(_as_json(output), tool.most_items))
            return _with_facts(result, tool, context.language, arguments)
        except ToolError as error:
            return from_json(error.output)
        except ShareUsedUp as error:
            return failure(tool, context.language, detail=str(error))
        except NotDone as error:
            return _not_done(tool, context.language, error, may_have_changed)
        except OutboundError as error:
            return _failed(tool, context.language, error, may_have_changed)
        except Exception:
            logger.exception("Tool %s raised", tool.spec.name, extra={"call": context.call_id})
            code = "outcome_unknown" if may_have_changed else "failed"
            return failure(tool, context.language, code)


def _with_facts(result: Result, tool: Tool, language: str, arguments: Json) -> Result:
    if isinstance(result, Done) and (facts := facts_from(tool, language, arguments, result.json)):
        return from_json(result.json | {"facts": result.facts | facts})
    return result


def _as_json(output: Any) -> Any:
    try:
        return json.loads(json.dumps(output, cls=DjangoJSONEncoder, allow_nan=False))
    except (TypeError, ValueError) as error:  # by now, a change may have been made
        raise OutboundError(f"The tool's answer is not JSON: {error}.", unsure=True) from None


def _failed(tool: Tool, language: str, error: OutboundError, may_have_changed: bool) -> Result:
    code = "timeout" if error.timed_out else "failed"
    if error.unsure and may_have_changed:
        code = "outcome_unknown"
    return failure(tool, language, code, redact(str(error), tool.config))


def _not_done(tool: Tool, language: str, error: NotDone, may_have_changed: bool) -> Result:
    """Staff get all the server's reasons. The caller gets one, if it is fit to say."""
    reasons = [without_credentials(reason, tool.config) for reason in error.reasons]
    if error.refused:
        message = fit_to_say(reasons)
        if tool.spec.changes_things or not message:
            message = " ".join([_("I'm afraid that could not be done."), message]).strip()
        output = {"error": "refused", "message": message, "detail": str(error)}
    else:
        output = _failed(tool, language, error, may_have_changed).json
    note = storable("\n".join(reasons), MAX_OUTPUT_CHARS)
    return from_json(output | {STAFF_NOTE: note} if note else output)
