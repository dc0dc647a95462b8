"""What an analysis is: a name, a struct of its arguments and a function from them to an answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from codewitness.analyses.query.form import Form, Text, from_json, to_json
from codewitness.analyses.query.wording import Wording
from codewitness.answer import Answer
from codewitness.errors import InvalidInput

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_EXPECTED = {
    "string": "1 to 500 printable characters",
    "integer": "a whole number from 1 to 1000000",
    "boolean": "true or false",
    "object": "a JSON object",
}


class Arguments(msgspec.Struct, frozen=True, kw_only=True):
    """A subclass declares an analysis's own arguments, each with a description. A form is the only object."""

    only: Annotated[Form | None, Meta(description="A logical form. Only the rows that meet it are kept.")] = None


class AboutSymbol(Arguments, frozen=True):
    symbol: Annotated[Text, Meta(description="A name, such as `save`, `Cart.save` or `shop/cart.py:save`.")]


class Parameter(NamedTuple):
    """A field of such a struct, as it is listed to users."""

    name: str
    type: str
    """Its type in JSON Schema."""
    required: bool
    description: str


@dataclass(frozen=True)
class Analysis:
    name: str
    description: str
    arguments: type[Arguments]
    answer: Callable[[SnapshotReader, Any], Answer]
    """Takes an instance of `arguments`. It may raise `linking.Unlinked`."""
    ask: Callable[[Any], str]
    """A question in English that asks for this very call, leaving its filter aside."""
    by_name_only: bool = False
    """If so, the grammar does not read that question, and no model is told of the analysis."""

    @property
    def parameters(self) -> list[Parameter]:
        """Its own, without the filter that every analysis takes."""
        return [each for each in self._all_parameters if each.name != "only"]

    @cached_property
    def _all_parameters(self) -> list[Parameter]:
        schema = msgspec.json.schema(self.arguments)["$defs"][self.arguments.__name__]
        parameters = []
        for name, field in schema["properties"].items():
            shape = field.get("anyOf", [field])
            otherwise = "string" if any("enum" in each for each in shape) else "object"
            kind = next((each["type"] for each in shape if each.get("type", "null") != "null"), otherwise)
            parameters.append(Parameter(name, kind, name in schema["required"], field["description"]))
        return parameters

    def question(self, **given: Any) -> str:
        arguments = self.read(given)
        question = self.ask(arguments)
        if arguments.only is None:
            return question
        return f"{question[:-1]}, limited to {Wording().things(arguments.only)}{question[-1]}"

    def to_dict(self) -> dict[str, Any]:
        """The analysis as it is listed to users."""
        parameters = [each._asdict() for each in self._all_parameters]
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def read(self, given: Mapping[str, Any]) -> Arguments:
        arguments = self.arguments(**self._values(given))
        if (only := arguments.only) and (only.order or only.limit or only.count):
            raise InvalidInput("The filter `only` cannot have `order`, `limit` or `count`.")
        return arguments

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as JSON values of their own types, without the null ones."""
        values = msgspec.structs.asdict(self.read(given))
        kept = {name: value for name, value in values.items() if given.get(name) is not None}
        return {name: to_json(value) if isinstance(value, Form) else value for name, value in kept.items()}

    def _values(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value is not None}
        names = [each.name for each in self._all_parameters]
        if unknown := sorted(set(given) - set(names)):
            takes = ", ".join(f"`{name}`" for name in names)
            raise InvalidInput(f"The analysis `{self.name}` has no argument {unknown[0]!r:.60}. It takes {takes}.")
        for each in self._all_parameters:
            if each.required and each.name not in given:
                raise InvalidInput(f"The analysis `{self.name}` needs `{each.name}`. {each.description}")
        return {each.name: self._value(each, given[each.name]) for each in self._all_parameters if each.name in given}

    def _value(self, parameter: Parameter, given: Any) -> Any:
        """It may be given as text, as in a URL."""
        value = given.strip() if isinstance(given, str) else given
        try:
            if parameter.type == "object":
                return from_json(msgspec.json.decode(value) if isinstance(value, str) else value)
            wanted = next(each.type for each in msgspec.structs.fields(self.arguments) if each.name == parameter.name)
            return msgspec.convert(value, wanted, strict=False)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            raise InvalidInput(f"`{parameter.name}` must be {_EXPECTED[parameter.type]}, not {given!r:.60}.") from None
