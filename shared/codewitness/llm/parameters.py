"""The parameters of a chat request, changed as a server refuses them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from codewitness.llm.replies import Message
from codewitness.settings import Settings

_OTHER_TOKEN_PARAMETER = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_LIMIT_TOO_HIGH = re.compile(
    r"(?is)max_(?:completion_|new_)?tokens.*(?:too large|at most|range|less than|maximum|<=|exceed)"
    r"|in the completion|requested \d+ output tokens"
)


class Parameters:
    """Each is changed once at most, and stays changed for later requests."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._token_parameter: str | None = settings.llm_token_parameter
        self._sends_temperature = True
        self._sends_tool_choice = True
        self._reasons_with_tools = True

    def body(self, messages: Sequence[Message], tools: Sequence[Message], may_call: bool) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._settings.llm_model, "messages": list(messages)}
        if self._token_parameter:
            body[self._token_parameter] = self._settings.llm_max_tokens
        if self._sends_temperature:
            body["temperature"] = 0
        if tools:
            body["tools"] = list(tools)
            if self._sends_tool_choice and not may_call:
                body["tool_choice"] = "none"
            if not self._reasons_with_tools:
                body["reasoning_effort"] = "none"
        return body

    def adapt(self, body: dict[str, Any], complaint: str) -> bool:
        """Change the parameter that a server's complaint about this request names, if there is one."""
        token_parameter = self._token_parameter
        if "temperature" in body and "temperature" in complaint:
            self._sends_temperature = False
        elif "tool_choice" in body and "tool_choice" in complaint:
            self._sends_tool_choice = False
        elif "tools" in body and "reasoning_effort" not in body and "reasoning_effort" in complaint:
            self._reasons_with_tools = False
        elif token_parameter and _LIMIT_TOO_HIGH.search(complaint):
            # The server's own limit is the lower one, so it is enough.
            self._token_parameter = None
        elif token_parameter == self._settings.llm_token_parameter and token_parameter in complaint:
            self._token_parameter = _OTHER_TOKEN_PARAMETER[token_parameter]
        else:
            return False
        return True
