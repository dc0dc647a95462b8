"""What stands above an item: attributes, doc comments, and the `cfg` conditions under which it is compiled."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field

from tree_sitter import Node

_TOKEN = re.compile(r'\w+(?:\s*=\s*"[^"]*")?|[()]')
_USUAL = re.compile(
    r'test|unix|debug_assertions|target_has_atomic.*|target_(os="linux"|family="unix"|env="gnu"'
    r'|arch="x86_64"|endian="little"|pointer_width="64")'
)
_MAX_TOKENS = 400


@dataclass
class Preamble:
    attributes: list[Node] = field(default_factory=list)
    comments: list[Node] = field(default_factory=list)


def holds_usually(condition: str, features: Collection[str]) -> bool:
    """Whether a `cfg(...)` holds for tests on 64-bit Linux."""
    return _holds(deque("".join(token.split()) for token in _TOKEN.findall(condition)[:_MAX_TOKENS]), features)


def _holds(tokens: deque[str], features: Collection[str]) -> bool:
    word = tokens.popleft() if tokens else ""
    if not tokens or tokens[0] != "(":
        return word[9:-1] in features if word.startswith("feature=") else bool(_USUAL.fullmatch(word))
    tokens.popleft()
    parts = []
    while tokens and tokens[0] != ")":
        parts.append(_holds(tokens, features))
    if tokens:
        tokens.popleft()
    return any(parts) if word == "any" else not any(parts) if word == "not" else all(parts)


def needs_test(condition: str) -> bool:
    """Whether a `cfg(...)` holds in tests alone."""
    return bool(re.match(r"cfg\((test\)|all\(([^()]*,)?test[,)])", "".join(condition.split())))
