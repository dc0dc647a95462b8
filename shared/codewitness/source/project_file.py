"""`.codewitness.toml`, in which a repository says what its code cannot show."""

from __future__ import annotations

import tomllib

import msgspec

from codewitness.errors import InvalidInput

PROJECT_FILE = ".codewitness.toml"


class ProjectFile(msgspec.Struct, forbid_unknown_fields=True):
    entry_points: list[str] = []
    """Each is `path` or `path:name`, and both parts may hold wildcards."""


def parse(text: str) -> ProjectFile:
    try:
        return msgspec.convert(tomllib.loads(text), ProjectFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise InvalidInput(f"{PROJECT_FILE} is malformed: {str(error)[:200]}.") from None
