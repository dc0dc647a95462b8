"""Tests of a property that ignore its type. They hold for no row, or for different rows on each engine."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings, Type, declared_properties
from codewitness.cypher.printer import show
from codewitness.cypher.verdict import Review

_COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_TEXT_TESTS = ("CONTAINS", "STARTS WITH", "ENDS WITH", "=~")
_CONSTANT_TYPES: dict[type, str] = {str: "string", bool: "boolean", int: "integer", float: "integer"}
_DESCRIBED = {"string": "text", "integer": "a number", "boolean": "true or false"}


def mend_null_tests(query: t.Query, review: Review) -> None:
    def mended(test: t.Tree) -> t.Tree | None:
        match test:
            case t.Operation(["=" | "<>" as operator], [t.Property() as subject, t.Constant(None)]):
                meant = "IS NULL" if operator == "=" else "IS NOT NULL"
                review.repaired(f"Read `{operator} null`, which never holds, as `{meant}`.")
                return t.Postfix(meant, subject, at=test.at)
        return None

    t.rewrite(query, mended)


def check_types(query: t.Query, review: Review) -> None:
    checker = _Checker(Bindings(query, review.schema), review)
    for node in t.walk(query):
        checker.check(node)
        for condition in _conditions(node):
            checker.condition(condition)


def _conditions(node: t.Tree) -> Iterator[t.Tree]:
    """The parts that must be true or false."""
    match node:
        case t.Prefix("NOT", operand):
            yield operand
        case t.Operation(["AND" | "OR" | "XOR", *_], operands):
            yield from operands
        case t.Case(None, branches):
            yield from (branch.condition for branch in branches)
    if where := getattr(node, "where", None):
        yield where


class _Checker:
    def __init__(self, bindings: Bindings, review: Review) -> None:
        self.bindings, self.review = bindings, review

    def check(self, node: t.Tree) -> None:
        match node:
            case t.NodePattern(properties=entries) | t.EdgePattern(properties=entries):
                for entry in entries:
                    self._compare(self.bindings.type_of(node), entry.key, entry.value)
            case t.Operation([operator], [left, right]) if operator in _COMPARISONS:
                for side, other in ((left, right), (right, left)):
                    if isinstance(side, t.Property):
                        self._compare(self.bindings.type_of(side.subject), side.key, other)
            case t.Operation(["IN"], [t.Property(subject, key), t.ListOf(items)]):
                for item in items:
                    self._compare(self.bindings.type_of(subject), key, item)
            case t.Operation(["IN"], [_, t.Property() as whole]) if self._type(whole) == "string":
                self._refuse(whole, f"`{whole.key}` is text, not a list. Write `{show(whole)} CONTAINS 'text'`.")
            case t.Operation([operator], [t.Property() as text, _]) if operator in _TEXT_TESTS:
                if (kind := self._type(text)) in ("integer", "boolean"):
                    self._refuse(text, f"`{text.key}` is {_DESCRIBED[kind]}, and {operator} needs text.")

    def condition(self, test: t.Tree) -> None:
        if isinstance(test, t.Property) and self._type(test) not in (None, "boolean"):
            self._refuse(test, f"`{test.key}` is not true or false. Compare it, or write `{show(test)} IS NOT NULL`.")

    def _compare(self, owner: Type, key: str, value: t.Expression | None) -> None:
        kind = self._declared(owner, key)
        if kind is None or not isinstance(value, t.Constant):
            return
        written = _CONSTANT_TYPES.get(type(value.value), kind)
        if written == kind or (written == "string" and kind.endswith("[]")):
            return  # A list taken for text has an error of its own.
        if kind.endswith("[]"):
            self._refuse(value, f"`{key}` is a list. Test `size(n.{key})`, or `any(x IN n.{key} WHERE ...)`.")
        elif (meant := _read_as(kind, value.value)) is None:
            self._refuse(value, f"`{key}` is {_DESCRIBED[kind]}, so it cannot be compared with {show(value)}.")
        else:
            self.review.repaired(f"Read {show(value)} as {show(t.Constant(meant))}: `{key}` is {_DESCRIBED[kind]}.")
            value.value = meant

    def _type(self, access: t.Property) -> str | None:
        return self._declared(self.bindings.type_of(access.subject), access.key)

    def _declared(self, owner: Type, key: str) -> str | None:
        """The property's type, where all that the owner may be agree on it."""
        tables = declared_properties(self.review.schema, owner) if owner.is_entity else []
        kinds = {table[key] for table in tables if table and key in table}
        return kinds.pop() if len(kinds) == 1 and None not in tables else None

    def _refuse(self, place: t.Tree, message: str) -> None:
        self.review.reject(place, "wrong_type", message)


def _read_as(kind: str, value: object) -> int | bool | None:
    text = str(value).lower()
    if kind == "boolean":
        return {"true": True, "1": True, "false": False, "0": False}.get(text)
    return int(text) if kind == "integer" and re.fullmatch(r"[0-9]{1,18}", text) else None
