"""The syntax tree of read-only Cypher. A write has no node here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

import msgspec


class Offset(int):
    """A place in the query's text. All compare equal, so that two trees are equal when their shapes are."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Offset)

    def __ne__(self, other: object) -> bool:
        return not isinstance(other, Offset)

    def __hash__(self) -> int:
        return 0


class Tree(msgspec.Struct, kw_only=True):
    at: Offset = Offset(0)


class Expression(Tree):
    pass


class Clause(Tree):
    pass


class Label(Tree):
    """A label or relationship type. None is the wildcard, `%`."""

    name: str | None


class LabelOperation(Tree):
    operator: Literal["|", "&", "!"]
    operands: list[Labels]


Labels = Label | LabelOperation


class Constant(Expression):
    value: str | int | float | bool | None


class Parameter(Expression):
    name: str


class Variable(Expression):
    name: str


class Property(Expression):
    subject: Expression
    key: str


class Subscript(Expression):
    subject: Expression
    index: Expression


class Slice(Expression):
    subject: Expression
    start: Expression | None
    end: Expression | None


class ListOf(Expression):
    items: list[Expression]


class Entry(Tree):
    """`key: value`. In a map projection a missing value means `.key`."""

    key: str
    value: Expression | None


class MapOf(Expression):
    entries: list[Entry]


class MapProjection(Expression):
    subject: Variable
    entries: list[Entry]
    everything: bool = False


class Prefix(Expression):
    """`NOT`, `-` or `+`."""

    operator: str
    operand: Expression


class Postfix(Expression):
    """`IS NULL`, `IS NOT NULL` or a type test."""

    operator: str
    operand: Expression


class Operation(Expression):
    """A run of operators of one precedence. It is flat, so that a long `OR` makes no deep tree."""

    operators: list[str]
    operands: list[Expression]


class HasLabels(Expression):
    subject: Expression
    labels: Labels


class Call(Expression):
    name: str
    arguments: list[Expression]
    distinct: bool = False


class CountRows(Expression):
    """`count(*)`."""


class When(Tree):
    condition: Expression
    result: Expression


class Case(Expression):
    subject: Expression | None
    branches: list[When]
    otherwise: Expression | None


class Comprehension(Expression):
    """`[x IN list WHERE test | value]`, or with a quantifier, `any(x IN list WHERE test)`."""

    variable: str
    source: Expression
    where: Expression | None
    value: Expression | None
    quantifier: str | None = None


class Reduce(Expression):
    accumulator: str
    initial: Expression
    variable: str
    source: Expression
    step: Expression


class PatternTest(Expression):
    path: Path


class PatternComprehension(Expression):
    path: Path
    where: Expression | None
    value: Expression


class Subquery(Expression):
    kind: Literal["EXISTS", "COUNT", "COLLECT"]
    query: Query


class Repeat(Tree):
    """A number of hops or repetitions. A `high` of None is unbounded."""

    low: int
    high: int | None


class NodePattern(Tree):
    variable: str | None = None
    labels: Labels | None = None
    properties: list[Entry] = []
    where: Expression | None = None


Direction = Literal["right", "left", "either"]
OPPOSITE: dict[Direction, Direction] = {"right": "left", "left": "right", "either": "either"}


class EdgePattern(Tree):
    direction: Direction
    variable: str | None = None
    labels: Labels | None = None
    properties: list[Entry] = []
    where: Expression | None = None
    repeat: Repeat | None = None
    quantified: bool = False
    """Whether `repeat` is written `-[]->{1,3}` and not `-[*1..3]->`."""


class Group(Tree):
    """A quantified path pattern: `((a)-->(b) WHERE test){1,3}`."""

    path: Path
    where: Expression | None
    repeat: Repeat


class Path(Tree):
    parts: list[NodePattern | EdgePattern | Group]
    variable: str | None = None
    function: str | None = None
    """`shortestPath` or `allShortestPaths`."""
    selector: str | None = None
    """Such as `SHORTEST 1`."""


class Match(Clause):
    paths: list[Path]
    where: Expression | None = None
    optional: bool = False


class Unwind(Clause):
    source: Expression
    variable: str


class Item(Tree):
    value: Expression
    alias: str | None = None
    end: Offset = Offset(0)

    @property
    def name(self) -> str | None:
        """The variable that the item binds, if any."""
        if self.alias is None and isinstance(self.value, Variable):
            return self.value.name
        return self.alias


class SortKey(Tree):
    value: Expression
    descending: bool = False


class Projection(Clause):
    keyword: Literal["WITH", "RETURN"]
    items: list[Item]
    star: bool = False
    distinct: bool = False
    order: list[SortKey] = []
    skip: Expression | None = None
    limit: Expression | None = None
    where: Expression | None = None


class CallSubquery(Clause):
    query: Query
    imports: list[Variable] | None = None
    """None is the older form, in which a leading WITH imports."""
    imports_all: bool = False
    optional: bool = False


class CallProcedure(Clause):
    name: str
    arguments: list[Expression]
    yields: list[Entry]
    """Each field, with the variable that it is bound to."""
    where: Expression | None = None


class Branch(Tree):
    clauses: list[Clause]

    @property
    def result(self) -> Projection | None:
        """The closing RETURN."""
        last = self.clauses[-1]
        return last if isinstance(last, Projection) and last.keyword == "RETURN" else None


class Query(Tree):
    """One branch, or the UNION of several."""

    branches: list[Branch]
    union_all: bool = False


T = TypeVar("T", bound=Tree)


def children(tree: Tree) -> Iterator[Tree]:
    for value in msgspec.structs.astuple(tree):
        if isinstance(value, Tree):
            yield value
        elif isinstance(value, list):
            yield from (item for item in value if isinstance(item, Tree))


def walk(tree: Tree) -> list[Tree]:
    """The tree and all below it, parents first and in the order of the text."""
    found, pending = [], [tree]
    while pending:
        found.append(pending.pop())
        pending += reversed([*children(found[-1])])
    return found


def find(tree: Tree, *kinds: type[T]) -> list[T]:
    return [node for node in walk(tree) if isinstance(node, kinds)]


def map_children(tree: Tree, change: Callable[[Any], Tree]) -> None:
    """Put `change(child)` in the place of each child."""
    for field in tree.__struct_fields__:
        value = getattr(tree, field)
        if isinstance(value, Tree):
            setattr(tree, field, change(value))
        elif isinstance(value, list):
            value[:] = [change(item) if isinstance(item, Tree) else item for item in value]


def rewrite(tree: Tree, change: Callable[[Tree], Tree | None]) -> None:
    """Replace, from the leaves up, each node below `tree` for which `change` gives another."""

    def visit(node: Tree) -> Tree:
        map_children(node, visit)
        return change(node) or node

    map_children(tree, visit)


def clone(tree: T) -> T:
    lists = {field: value[:] for field in tree.__struct_fields__ if isinstance(value := getattr(tree, field), list)}
    copy = msgspec.structs.replace(tree, **lists)
    map_children(copy, clone)
    return copy


def conjuncts(test: Expression | None) -> list[Expression]:
    """The tests that must all hold."""
    if isinstance(test, Operation) and test.operators[0] == "AND":
        return [part for operand in test.operands for part in conjuncts(operand)]
    return [] if test is None else [test]


def joined(operator: str, operands: list[Expression]) -> Expression:
    return operands[0] if len(operands) == 1 else Operation([operator] * (len(operands) - 1), operands)


def all_of(*tests: Expression | None) -> Expression | None:
    parts = [part for test in tests for part in conjuncts(test)]
    return joined("AND", parts) if parts else None


def passing(variables: Iterable[str | None]) -> list[Item]:
    """The items of a WITH or RETURN that pass these variables on."""
    return [Item(Variable(name)) for name in variables if name]


def subquery_of(kind: Literal["EXISTS", "COUNT"], path: Path) -> Subquery:
    return Subquery(kind, Query([Branch([Match([path])])]), at=path.at)


def is_call(tree: Tree | None, *names: str) -> bool:
    """Whether it calls one of these functions, which are given in lower case."""
    return isinstance(tree, Call) and tree.name.lower() in names


def variable_names(tree: Tree) -> set[str]:
    """Every variable that the tree binds or uses."""
    fields = ("variable", "alias", "accumulator")
    nodes = walk(tree)
    bound = {name for node in nodes for field in fields if (name := getattr(node, field, None))}
    return bound | {node.name for node in nodes if isinstance(node, Variable)}
