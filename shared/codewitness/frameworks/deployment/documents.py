"""Reads YAML and JSON whose shape is not to be trusted: a part that is not as expected is passed over."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

_MAX_LEAVES = 20_000
"""Aliases can make a small document stand for a vast one."""
_MAX_DEPTH = 16


def load_yaml(text: str) -> list[dict[Any, Any]]:
    """The documents before the first that is malformed, as a template is."""
    import yaml

    class Loader(yaml.SafeLoader):
        def fetch_flow_collection_start(self, token: Any) -> None:
            # The scanner takes a time of the square of the depth.
            if self.flow_level > _MAX_DEPTH:
                raise yaml.YAMLError("nested too deeply")
            super().fetch_flow_collection_start(token)

    # Compose has tags of its own, such as `!reset`.
    Loader.add_multi_constructor("!", lambda *_: None)
    found: list[Any] = []
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        found.extend(yaml.load_all(text, Loader))
    return [each for each in found if isinstance(each, dict)]


def at(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def table(data: Any, *keys: str) -> dict[str, Any]:
    found = at(data, *keys)
    return {str(key): value for key, value in found.items()} if isinstance(found, dict) else {}


def listed(data: Any, *keys: str) -> list[Any]:
    found = at(data, *keys)
    return found if isinstance(found, list) else []


def string(data: Any, *keys: str) -> str:
    found = at(data, *keys)
    return str(found) if isinstance(found, str | int) else ""


def flattened(data: Any) -> list[tuple[str, Any]]:
    """The leaves under the names that a .properties file would give them: `a.b[0].c`."""
    return [(name, value) for name, value in islice(_walk(data, "", 0), _MAX_LEAVES) if value is not None]


def _walk(data: Any, name: str, depth: int) -> Iterator[tuple[str, Any]]:
    is_leaf = not isinstance(data, dict | list)
    yield name, data if is_leaf else None
    if not is_leaf and depth < _MAX_DEPTH:
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            step = f".{key}" if isinstance(data, dict) else f"[{key}]"
            yield from _walk(value, (name + step).lstrip("."), depth + 1)
