"""Checks the parts of a request: its text, its parameters and its row limit."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from codewitness.answer import ALL_ROWS
from codewitness.errors import InvalidInput
from codewitness.records.encoding import to_json

MAX_PARAMETERS_LENGTH = 100_000
MAX_PARAMETER_DEPTH = 32

_RowLimit = Annotated[int, msgspec.Meta(ge=1, le=ALL_ROWS)]


def limited_to(limit: Any) -> dict[str, int]:
    """The part of a request that replaces the default row limit. It may be given as text, as in a URL."""
    if limit is None:
        return {}
    try:
        return {"limit": msgspec.convert(ALL_ROWS if limit == "all" else limit, _RowLimit, strict=False)}
    except msgspec.ValidationError:
        raise InvalidInput(f"`limit` must be `all` or a number from 1 to {ALL_ROWS:,}, not {limit!r:.60}.") from None


def check_text(what: str, text: str, limit: int) -> None:
    if not isinstance(text, str) or not text.strip():
        raise InvalidInput(f"The {what} is empty.")
    if len(text) > limit:
        raise InvalidInput(f"The {what} has {len(text):,} characters, and the limit is {limit:,}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInput(f"The {what} is not valid Unicode. Send it as UTF-8.") from None


def checked_parameters(parameters: Mapping[str, Any]) -> Any:
    try:
        text = json.dumps(dict(parameters), allow_nan=False, ensure_ascii=False)
        check_text("set of parameters", text, MAX_PARAMETERS_LENGTH)
        values = json.loads(to_json(json.loads(text)))
    except (TypeError, ValueError, RecursionError, OverflowError) as error:
        raise InvalidInput(f"Parameters must be plain JSON values. {error}") from None
    # Deep nesting overflows the graph engine's stack, which a worker would take for an outage and try again.
    level = list(values.values())
    for _ in range(MAX_PARAMETER_DEPTH + 1):
        holders = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not holders:
            return values
        level = [item for holder in holders for item in holder]
    raise InvalidInput(f"A parameter may nest lists and objects up to {MAX_PARAMETER_DEPTH} deep.")
