"""Reads chat completions, in the forms that compatible servers send them."""

from __future__ import annotations

import json
import re
from typing import Any

import msgspec

from codewitness.llm.extraction import strip_reasoning

Message = dict[str, Any]

_LONGEST_REPLY = 200_000
_ECHOED = ("extra_content", "reasoning_content", "reasoning_details")
# Terminals obey these, and PostgreSQL cannot store NUL.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class ToolCall(msgspec.Struct, frozen=True):
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may be malformed."""
    echo: dict[str, Any] = {}
    """What the server wants back with the call, such as Gemini's thought signature."""

    def as_sent(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": _valid(self.arguments)}
        return {"id": self.id, "type": "function", "function": function, **self.echo}


class Reply(msgspec.Struct, frozen=True):
    content: str
    tool_calls: list[ToolCall]
    finish_reason: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    fingerprint: str | None
    echo: dict[str, Any]
    """What the server wants back with the message, such as DeepSeek's `reasoning_content`."""

    @property
    def text(self) -> str:
        """The content without its reasoning."""
        return strip_reasoning(self.content)

    @property
    def is_cut(self) -> bool:
        return self.finish_reason in ("length", "model_length", "content_filter")

    @property
    def has_failed(self) -> bool:
        """Whether the server broke off for a reason of its own, though it answered 200."""
        return self.finish_reason in ("error", "abort", "insufficient_system_resource")

    def as_message(self) -> Message:
        """The reply as the next request must repeat it."""
        message = {"role": "assistant", "content": self.text, **self.echo}
        if self.tool_calls:
            message["tool_calls"] = [call.as_sent() for call in self.tool_calls]
        return message


class _Function(msgspec.Struct):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(msgspec.Struct):
    function: _Function
    id: str | None = None
    extra_content: Any = None


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    extra_content: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None
    system_fingerprint: str | None = None


def parse_reply(body: str) -> Reply:
    """Raises ValueError if the body is no chat completion."""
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
        completion.system_fingerprint,
        _echo_of(choice.message),
    )


def without_echoes(message: Message) -> Message:
    """A message as a record keeps it. What only goes back to the server is long, and often encrypted."""
    kept = {key: value for key, value in message.items() if key not in _ECHOED}
    if "tool_calls" in kept:
        kept["tool_calls"] = [without_echoes(call) for call in kept["tool_calls"]]
    return kept


def server_message(body: str) -> str:
    """The message in a JSON error, or else the body."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if isinstance(found, list) and found:
        found = found[0]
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
    name = _CONTROLS.sub("", call.function.name)
    return ToolCall(call.id or f"call_{number}", name, _CONTROLS.sub("", text), _echo_of(call))


def _echo_of(part: _Message | _Call) -> dict[str, Any]:
    """An empty value goes back too: DeepSeek refuses a history in which the field is missing."""
    return {name: value for name in _ECHOED if (value := getattr(part, name, None)) is not None}
