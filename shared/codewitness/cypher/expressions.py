"""The grammar of expressions."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeVar

from codewitness.cypher import tree as t
from codewitness.cypher.lexer import Cursor, Refusal

MAX_NESTING = 40

NOT, COMPARISON, PREDICATE, POWER, SIGN, ATOM = 4, 5, 6, 9, 10, 11
PRECEDENCE = {
    "OR": 1,
    "XOR": 2,
    "AND": 3,
    **dict.fromkeys(("=", "<>", "<", ">", "<=", ">="), COMPARISON),
    **dict.fromkeys(("IN", "=~", "CONTAINS", "STARTS WITH", "ENDS WITH"), PREDICATE),
    **dict.fromkeys(("+", "-", "||"), 7),
    **dict.fromkeys(("*", "/", "%"), 8),
    "^": POWER,
}
CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
# Cypher lets a variable have these names, but a bare one is nearly always a slip, such as a trailing comma.
RESERVED = frozenset(
    {"MATCH", "OPTIONAL", "WHERE", "WITH", "RETURN", "UNWIND", "UNION", "AS", "AND", "OR", "XOR", "IN", "IS"}
    | {"WHEN", "THEN", "ELSE", "DISTINCT", "NOT", "CASE", *CONSTANTS}
)
_TYPES = ("BOOLEAN", "STRING", "INTEGER", "FLOAT", "NODE", "RELATIONSHIP", "PATH", "MAP", "ANY")
_SUBQUERIES: tuple[Literal["EXISTS", "COUNT", "COLLECT"], ...] = ("EXISTS", "COUNT", "COLLECT")

Parsed = TypeVar("Parsed")


class ExpressionParser(Cursor, ABC):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.projection_bars: set[int] = set()

    @abstractmethod
    def path(self) -> t.Path: ...

    @abstractmethod
    def inner_query(self) -> t.Query: ...

    @contextmanager
    def nested(self) -> Iterator[None]:
        before = self.depth
        self.descend()
        yield
        self.depth = before

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Refusal("too_deep", f"The query nests more than {MAX_NESTING} levels deep.", self.peek().start)

    def separated(self, parse: Callable[[], Parsed], separator: str = ",") -> list[Parsed]:
        items = [parse()]
        while self.accept(separator):
            items.append(parse())
        return items

    def bracketed(self, opener: str, parse: Callable[[], Parsed], closer: str) -> list[Parsed]:
        self.expect(opener)
        items = [] if self.sees(closer) else self.separated(parse)
        self.expect(closer)
        return items

    def where(self) -> t.Expression | None:
        return self.expression() if self.accept("WHERE") else None

    def expression(self) -> t.Expression:
        with self.nested():
            return self.operation(1)

    def operation(self, lowest: int) -> t.Expression:
        """An expression whose operators bind at least as tightly as `lowest`."""
        at = self.peek().start
        left = self.prefixed(lowest)
        while True:
            level = PREDICATE if self.sees("IS") or self.sees("::") else PRECEDENCE.get(self.operator(), 0)
            if level < lowest:
                return left
            if not self.operator():
                self.descend()
                left = self.null_or_type_test(left)
                continue
            left = t.Operation([], [left], at=at)
            while PRECEDENCE.get(operator := self.operator()) == level:
                if level == PREDICATE and left.operators:
                    self.fail("brackets around the test before this one")
                self.index += len(operator.split())
                left.operators.append(operator)
                left.operands.append(self.operation(level + 1))

    def operator(self) -> str:
        """The infix operator that comes next, if any."""
        key = self.peek().key
        if key in ("STARTS", "ENDS") and self.sees("WITH", ahead=1):
            return f"{key} WITH"
        return "<>" if key == "!=" else key if key in PRECEDENCE else ""

    def prefixed(self, lowest: int) -> t.Expression:
        token = self.peek()
        if token.key in ("-", "+") or (token.key == "NOT" and lowest <= NOT):
            self.take()
            with self.nested():
                return t.Prefix(token.key, self.operation(NOT if token.key == "NOT" else SIGN), at=token.start)
        with self.nested():
            return self.accessed(self.atom())

    def null_or_type_test(self, operand: t.Expression) -> t.Expression:
        self.accept("IS")
        operator = "IS NOT" if self.accept("NOT") else "IS"
        if self.accept("NULL"):
            return t.Postfix(f"{operator} NULL", operand, at=operand.at)
        if self.accept("::") or self.accept("TYPED"):
            return t.Postfix(f"{operator} :: {self.type_name()}", operand, at=operand.at)
        if operator == "IS NOT" or self.peek().key in RESERVED:
            self.fail("`NULL`")
        return t.HasLabels(operand, self.labels(), at=operand.at)

    def type_name(self) -> str:
        if self.accept("LIST", "<"):
            with self.nested():
                name = f"LIST<{self.type_name()}>"
            self.expect(">")
        elif self.peek().key in _TYPES:
            name = self.take().key
        else:
            self.fail("a type, such as STRING or LIST<INTEGER>")
        return f"{name} NOT NULL" if self.accept("NOT", "NULL") else name

    def accessed(self, subject: t.Expression) -> t.Expression:
        """`subject` with the properties, subscripts and labels that follow it."""
        while True:
            if self.accept("."):
                at = self.peek().start
                subject = t.Property(subject, self.name("a property name"), at=at)
            elif self.accept("["):
                subject = self.subscript(subject)
            elif self.accept(":"):
                return t.HasLabels(subject, self.labels(), at=subject.at)
            else:
                return subject
            self.descend()

    def subscript(self, subject: t.Expression) -> t.Expression:
        start = None if self.sees("..") else self.expression()
        if start is not None and self.accept("]"):
            return t.Subscript(subject, start, at=start.at)
        if not self.accept(".."):
            self.fail("`]`")
        end = None if self.sees("]") else self.expression()
        self.expect("]")
        return t.Slice(subject, start, end, at=subject.at)

    def labels(self) -> t.Labels:
        options = [self.label_conjunction()]
        while self.index not in self.projection_bars and self.accept("|"):
            self.accept(":")
            options.append(self.label_conjunction())
        return options[0] if len(options) == 1 else t.LabelOperation("|", options, at=options[0].at)

    def label_conjunction(self) -> t.Labels:
        parts = [self.label()]
        while self.accept("&") or self.accept(":"):
            parts.append(self.label())
        return parts[0] if len(parts) == 1 else t.LabelOperation("&", parts, at=parts[0].at)

    def label(self) -> t.Labels:
        at = self.peek().start
        with self.nested():
            if self.accept("!"):
                return t.LabelOperation("!", [self.label()], at=at)
            if self.accept("("):
                inner = self.labels()
                self.expect(")")
                return inner
        return t.Label(None if self.accept("%") else self.name("a label or relationship type"), at=at)

    def atom(self) -> t.Expression:
        token = self.peek()
        if token.kind == "number":
            return t.Constant(self.number(), at=token.start)
        if token.kind == "string":
            return t.Constant(self.take().value, at=token.start)
        if token.kind == "parameter":
            return t.Parameter(self.take().value, at=token.start)
        if token.key == "[":
            return self.list_or_comprehension()
        if token.key == "{":
            return t.MapOf(self.entries(), at=token.start)
        if self.sees_pattern():
            return t.PatternTest(self.path(), at=token.start)
        if self.accept("("):
            inner = self.operation(1)
            self.expect(")")
            return inner
        return self.named()

    def number(self) -> int | float:
        token = self.take()
        text = token.value.replace("_", "")[:400]
        if text[:2] in ("0x", "0o"):
            value: int | float = int(text, 0)
        else:
            value = int(text) if text.isdigit() else float(token.value)
        if value >= (2**63 if isinstance(value, int) else math.inf):
            raise Refusal("syntax", f"The number {text[:30]} is too large.", token.start)
        return value

    def named(self) -> t.Expression:
        token = self.peek()
        if token.key in CONSTANTS:
            return t.Constant(CONSTANTS[self.take().key], at=token.start)
        if self.accept("CASE"):
            return self.case(token.start)
        for kind in _SUBQUERIES:
            if self.sees(kind, "{") and not self.sees(".", ahead=2):
                self.take()
                return t.Subquery(kind, self.inner_query(), at=token.start)
        if not self.sees_name() or token.key in RESERVED:
            self.fail("an expression")
        ahead = 1
        while self.sees(".", ahead=ahead) and self.sees_name(ahead + 1):
            ahead += 2
        if self.sees("(", ahead=ahead):
            return self.call()
        variable = t.Variable(self.take().value, at=token.start)
        return self.map_projection(variable) if self.sees("{") else variable

    def call(self) -> t.Expression:
        token = self.peek()
        if self.accept("COUNT", "(", "*", ")"):
            return t.CountRows(at=token.start)
        if token.key in ("SHORTESTPATH", "ALLSHORTESTPATHS"):
            return self.shortest_path_value()
        if token.key in ("ALL", "ANY", "NONE", "SINGLE") and self.accept(token.key, "("):
            variable, source = self.iteration()
            self.expect("WHERE")
            test = t.Comprehension(variable, source, self.expression(), None, token.key.lower(), at=token.start)
            self.expect(")")
            return test
        if self.sees("REDUCE", "("):
            return self.reduce()
        if token.key in ("FILTER", "EXTRACT") and self.sees("IN", ahead=3):
            raise Refusal(
                "syntax", f"Neo4j 5 has no {token.value}(). Write [x IN list WHERE test | value].", token.start
            )
        name = ".".join(self.separated(self.name, "."))
        self.expect("(")
        distinct = self.accept("DISTINCT")
        arguments = [] if self.sees(")") else self.separated(self.expression)
        self.expect(")")
        return t.Call(name, arguments, distinct, at=token.start)

    def shortest_path_value(self) -> t.Expression:
        """`shortestPath(...)` as a value, read as the subquery that it stands for."""
        path = self.path()
        path.variable = "shortest_path"
        result = t.Projection("RETURN", [t.Item(t.Variable(path.variable))])
        paths = t.Subquery("COLLECT", t.Query([t.Branch([t.Match([path]), result])]), at=path.at)
        return t.Call("head", [paths], at=path.at) if path.function == "shortestPath" else paths

    def iteration(self) -> tuple[str, t.Expression]:
        variable = self.name("a variable")
        self.expect("IN")
        return variable, self.expression()

    def reduce(self) -> t.Expression:
        at = self.take().start
        self.expect("(")
        accumulator = self.name("a variable")
        self.expect("=")
        initial = self.expression()
        self.expect(",")
        variable, source = self.iteration()
        self.expect("|")
        step = self.expression()
        self.expect(")")
        return t.Reduce(accumulator, initial, variable, source, step, at=at)

    def case(self, at: t.Offset) -> t.Expression:
        subject = None if self.sees("WHEN") else self.expression()
        branches = []
        while self.accept("WHEN"):
            conditions = self.separated(self.expression) if subject else [self.expression()]
            self.expect("THEN")
            result = self.expression()
            if len(conditions) > 1 and len(t.walk(result)) > 20:
                self.fail("one value for each WHEN")
            branches += [t.When(condition, t.clone(result)) for condition in conditions]
        if not branches:
            self.fail("`WHEN`")
        otherwise = self.expression() if self.accept("ELSE") else None
        self.expect("END")
        return t.Case(subject, branches, otherwise, at=at)

    def entries(self) -> list[t.Entry]:
        return self.bracketed("{", self.entry, "}")

    def entry(self) -> t.Entry:
        at = self.peek().start
        key = self.name("a key")
        self.expect(":")
        return t.Entry(key, self.expression(), at=at)

    def map_projection(self, subject: t.Variable) -> t.Expression:
        entries = self.bracketed("{", self.projected_entry, "}")
        return t.MapProjection(subject, [entry for entry in entries if entry], None in entries, at=subject.at)

    def projected_entry(self) -> t.Entry | None:
        """None stands for `.*`."""
        at = self.peek().start
        if self.accept("."):
            return None if self.accept("*") else t.Entry(self.name("a property name"), None, at=at)
        if self.sees(":", ahead=1):
            return self.entry()
        name = self.name("a key")
        return t.Entry(name, t.Variable(name, at=at), at=at)

    def list_or_comprehension(self) -> t.Expression:
        at, inside = self.peek().start, self.enclosed()
        bar = self.projection_bar(inside)
        named = self.sees_name(1) and self.peek(1).key not in RESERVED
        iterates = named and self.sees("IN", ahead=2)
        matches = bar is not None and self.sees_pattern(3 if named and self.sees("=", ahead=2) else 1)
        if not (iterates or matches) or (bar is None and any(self.sees(",", ahead=step) for step in inside)):
            return t.ListOf(self.bracketed("[", self.expression, "]"), at=at)
        if bar is not None:
            self.projection_bars.add(self.index + bar)
        self.take()
        made: t.Expression
        if iterates:
            variable, source = self.iteration()
            where = self.where()
            made = t.Comprehension(variable, source, where, self.expression() if self.accept("|") else None, at=at)
        else:
            path, where = self.path(), self.where()
            self.expect("|")
            made = t.PatternComprehension(path, where, self.expression(), at=at)
        self.expect("]")
        return made

    def projection_bar(self, inside: list[int]) -> int | None:
        """Which `|` of a comprehension starts its value: the last that does not join two labels, as in `n:A|B`."""
        bars = [step for step in inside if self.sees("|", ahead=step)]
        for step in reversed(bars):
            following = self.peek(step + 1)
            if not (
                self.peek(step - 2).key in (":", "|", "&", "!")
                and following.value[:1].isupper()
                and following.kind == "word"
                and following.key not in RESERVED
                and self.peek(step + 2).key not in (".", "(", "[", "{")
            ):
                return step
        return None

    def sees_pattern(self, ahead: int = 0) -> bool:
        """Whether a `(` opens a node with a relationship after it, and not a bracketed expression."""
        if not self.sees("(", ahead=ahead):
            return False
        if self.peek(ahead + 1 + self.sees_name(ahead + 1)).key not in (")", ":", "{", "WHERE"):
            return False
        after = self.enclosed(ahead)[-1] + 1
        after += self.sees("<", ahead=after)
        return any(self.sees("-", *keys, ahead=after) for keys in (("[",), ("-", "("), ("-", ">")))
