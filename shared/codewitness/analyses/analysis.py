"""What an analysis is: a name, typed parameters and a function from them to an answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from codewitness.answer import Answer
from codewitness.errors import InvalidInput

MAX_TEXT_LENGTH = 500
MAX_NUMBER = 1_000_000

_TYPES: dict[str, Any] = {"string": str, "integer": int, "boolean": bool, "object": dict[str, Any]}
_EXPECTED = {"string": "text", "integer": "a whole number", "boolean": "true or false", "object": "a JSON object"}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Literal["string", "integer", "boolean", "object"]
    description: str
    required: bool = False
    check: Callable[[Any], object] | None = None
    """Raises `InvalidInput` for a value that has the right type and still cannot be used."""

    def parse(self, given: Any) -> Any:
        """The value in its own type. It may be given as text, as in a URL."""
        try:
            if self.type == "object" and isinstance(given, str):
                value = msgspec.json.decode(given, type=_TYPES["object"])
            else:
                value = msgspec.convert(given, _TYPES[self.type], strict=False)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            raise InvalidInput(f"`{self.name}` must be {_EXPECTED[self.type]}, not {given!r:.60}.") from None
        if self.type == "integer" and not 1 <= value <= MAX_NUMBER:
            raise InvalidInput(f"`{self.name}` must be from 1 to {MAX_NUMBER}, not {value}.")
        if self.type == "string":
            value = value.strip()
            if not 0 < len(value) <= MAX_TEXT_LENGTH or not value.isprintable():
                raise InvalidInput(f"`{self.name}` must be 1 to {MAX_TEXT_LENGTH} printable characters.")
        if self.check:
            self.check(value)
        return value


@dataclass(frozen=True)
class Analysis:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    answer: Callable[..., Answer]
    """Takes the session, then the arguments by keyword. It may raise `linking.Unlinked`."""
    question: Callable[..., str]
    """Takes the arguments by keyword, and gives a question in English that asks for this very call."""

    def input_schema(self) -> dict[str, Any]:
        """The JSON Schema of the arguments."""
        return {
            "type": "object",
            "properties": {
                parameter.name: {"type": parameter.type, "description": parameter.description}
                | ({"minimum": 1, "maximum": MAX_NUMBER} if parameter.type == "integer" else {})
                for parameter in self.parameters
            },
            "required": [parameter.name for parameter in self.parameters if parameter.required],
            "additionalProperties": False,
        }

    def to_dict(self) -> dict[str, Any]:
        """The analysis as it is listed to users."""
        return {
            "name": self.name,
            "description": self.description,
            "parameters": [
                {"name": each.name, "type": each.type, "required": each.required, "description": each.description}
                for each in self.parameters
            ],
        }

    def parse(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments in their own types, without the null ones."""
        given = {name: value for name, value in arguments.items() if value is not None}
        names = [parameter.name for parameter in self.parameters]
        if unknown := sorted(set(given) - set(names)):
            takes = ", ".join(f"`{name}`" for name in names) or "no arguments"
            raise InvalidInput(f"The analysis `{self.name}` has no argument {unknown[0]!r:.60}. It takes {takes}.")
        for parameter in self.parameters:
            if parameter.required and parameter.name not in given:
                raise InvalidInput(f"The analysis `{self.name}` needs `{parameter.name}`. {parameter.description}")
        return {each.name: each.parse(given[each.name]) for each in self.parameters if each.name in given}


SYMBOL = Parameter("symbol", "string", "A name, such as `save`, `Cart.save` or `shop/cart.py:save`.", required=True)
