"""Keeps what is sent to a model short."""

from __future__ import annotations

import json
from typing import Any

OUTPUT_LENGTH = 6000

_VALUE_LENGTH = 300


def dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value]
    return value[:_VALUE_LENGTH] + "…" if isinstance(value, str) and len(value) > _VALUE_LENGTH else value


def fitting(items: list[Any], length: int) -> list[Any]:
    """The first items, as many as fit in so many characters."""
    for count, item in enumerate(items):
        length -= len(dump(item))
        if length < 0:
            return items[:count]
    return items
