"""Checking what a form sent, so that a mistake can be shown at its field."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TypeVar

import msgspec

from codewitness.errors import InvalidInput, about_field

Body = TypeVar("Body")


def checked(given: Mapping[str, object], kind: type[Body]) -> Body:
    """A form's values as the body that the REST route takes."""
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        place, limit = re.search(r"`\$\.(\w+)", str(error)), re.search(r"length <= (\d+)", str(error))
        with about_field(place[1] if place else None):
            raise InvalidInput(f"Use at most {int(limit[1]):,} characters." if limit else "Choose a value.") from None
