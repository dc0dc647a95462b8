"""`.codewitness.toml`, in which a repository says what its code cannot show."""

from __future__ import annotations

import tomllib
from typing import Annotated

import msgspec

from codewitness.errors import InvalidInput

PROJECT_FILE = ".codewitness.toml"


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    never: Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
    """A question in English that must have no rows."""


class ProjectFile(msgspec.Struct, forbid_unknown_fields=True):
    entry_points: list[str] = []
    """Each is `path` or `path:name`, and both parts may hold wildcards."""
    rules: Annotated[list[Rule], msgspec.Meta(max_length=200)] = []


def parse(text: str) -> ProjectFile:
    try:
        return msgspec.convert(tomllib.loads(text), ProjectFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise InvalidInput(f"{PROJECT_FILE} is malformed: {str(error)[:200]}.") from None
