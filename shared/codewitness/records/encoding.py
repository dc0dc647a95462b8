"""How values are written into columns and records."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

import msgspec


def to_json(value: Any) -> str:
    """JSON that either database can store. A lone surrogate, which a model may send, becomes `?`."""
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:
        return msgspec.json.encode(_mended(msgspec.to_builtins(value))).decode()


def from_json(text: str | None) -> Any:
    return None if text is None else msgspec.json.decode(text)


def storable(text: str) -> str:
    """Text that PostgreSQL accepts in a column or a comparison."""
    return text.encode("utf-8", "replace").decode().replace("\0", "\ufffd")


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def optional_timestamp(seconds: float | None) -> str | None:
    return None if seconds is None else timestamp(seconds)


def _mended(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mended(item) for item in value]
    return value
