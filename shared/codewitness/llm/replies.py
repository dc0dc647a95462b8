"""Reads chat completions, in the forms that compatible servers send them."""

from __future__ import annotations

import json
import re
from typing import Any

import msgspec

from codewitness.llm.extraction import strip_reasoning

Message = dict[str, Any]

_LONGEST_REPLY = 200_000
# Terminals obey these, and PostgreSQL cannot store NUL.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class ToolCall(msgspec.Struct, frozen=True):
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may be malformed."""


class Reply(msgspec.Struct, frozen=True):
    content: str
    tool_calls: list[ToolCall]
    finish_reason: str | None
    prompt_tokens: int | None
    completion_tokens: int | None

    @property
    def text(self) -> str:
        """The content without its reasoning."""
        return strip_reasoning(self.content)

    @property
    def is_cut(self) -> bool:
        return self.finish_reason == "length"

    def as_message(self) -> Message:
        """The reply as the next request must repeat it."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _valid(call.arguments)}}
            for call in self.tool_calls
        ]
        return {"role": "assistant", "content": self.text, **({"tool_calls": calls} if calls else {})}


class _Function(msgspec.Struct):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(msgspec.Struct):
    function: _Function
    id: str | None = None


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def parse_reply(body: str) -> Reply:
    """Raises ValueError if the body is no chat completion. Reasoning that comes in a field of its own is ignored."""
    try:
        completion = msgspec.json.decode(body, type=_Completion)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if not completion.choices:
        raise ValueError("There are no choices.")
    choice, usage = completion.choices[0], completion.usage or _Usage()
    content = choice.message.content or choice.message.refusal or ""
    if not isinstance(content, str):
        content = "".join(part.text for part in content if part.type == "text")
    return Reply(
        _CONTROLS.sub("", content[:_LONGEST_REPLY]),
        [_tool_call(call, number) for number, call in enumerate(choice.message.tool_calls or ())],
        "length" if len(content) > _LONGEST_REPLY else choice.finish_reason,
        usage.prompt_tokens,
        usage.completion_tokens,
    )


def server_message(body: str) -> str:
    """The message in a JSON error, or else the body."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return body
    for key in ("error", "message", "detail"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return found if isinstance(found, str) else body


def _valid(arguments: str) -> str:
    """Servers parse the tool calls in a history, and refuse the request if one is malformed."""
    try:
        msgspec.json.decode(arguments, type=dict)
    except (msgspec.DecodeError, RecursionError):
        return "{}"
    return arguments


def _tool_call(call: _Call, number: int) -> ToolCall:
    arguments = call.function.arguments or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(call.id or f"call_{number}", _CONTROLS.sub("", call.function.name), _CONTROLS.sub("", text))
