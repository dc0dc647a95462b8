"""Notices when Ollama has cut a prompt down to its context.

Its OpenAI route can neither set the context nor forbid the cut, but it counts the tokens that it read.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from codewitness.llm.replies import Message, Reply

_OLLAMA = "fp_ollama"
_AT_LEAST_A_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+")


class ContextWatch:
    def __init__(self) -> None:
        self._read: list[Message] = []
        self._tokens_read = 0

    def was_cut(self, messages: Sequence[Message], reply: Reply) -> bool:
        """Whether the server read fewer tokens than these messages must have."""
        if reply.fingerprint != _OLLAMA or not reply.prompt_tokens:
            return False
        known = len(self._read)
        # After a user's turn a chat template may drop earlier reasoning, so only a tool's turn must add to the count.
        if messages[-1]["role"] == "tool" and list(messages[:known]) == self._read:
            fewest = self._tokens_read + _fewest_tokens(messages[known:])
        else:
            fewest = _fewest_tokens(messages)
        if reply.prompt_tokens < fewest:
            return True
        self._read, self._tokens_read = list(messages), reply.prompt_tokens
        return False


def _fewest_tokens(messages: Sequence[Message]) -> int:
    """A template may leave out the words that go with a tool call, so the model's own do not count."""
    return sum(len(_AT_LEAST_A_TOKEN.findall(each["content"])) for each in messages if each["role"] != "assistant")
