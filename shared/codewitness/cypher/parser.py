"""The grammar of read-only queries: clauses and patterns."""

from __future__ import annotations

from typing import Literal, NoReturn

from codewitness.cypher import tree as t
from codewitness.cypher.expressions import ExpressionParser
from codewitness.cypher.lexer import Refusal

_WRITES = {"CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "DETACH", "NODETACH", "FOREACH"}
_COMMANDS = {
    "LOAD",
    "USE",
    "SHOW",
    "DROP",
    "ALTER",
    "RENAME",
    "GRANT",
    "DENY",
    "REVOKE",
    "START",
    "STOP",
    "TERMINATE",
} | {"CYPHER", "EXPLAIN", "PROFILE", "USING", "FINISH", "COPY", "ATTACH", "IMPORT", "EXPORT", "INSTALL"}
_FROM_SQL = {
    "GROUP": "Cypher has no GROUP BY: it groups by the items of RETURN or WITH that are not aggregates.",
    "HAVING": "Cypher has no HAVING. Aggregate in a WITH, and filter with its WHERE.",
    "LIKE": "Cypher has no LIKE. Use CONTAINS, STARTS WITH, ENDS WITH or =~.",
    "NOT": "NOT goes before the whole test, as in `NOT x IN list`.",
}
_PATH_FUNCTIONS = {"SHORTESTPATH": "shortestPath", "ALLSHORTESTPATHS": "allShortestPaths"}


def parse(text: str) -> t.Query:
    """The tree of one read-only statement. Raises `Refusal`."""
    return _Parser(text).statement()


class _Parser(ExpressionParser):
    def statement(self) -> t.Query:
        if self.peek().kind == "end":
            raise Refusal("empty", "The query is empty.")
        query = self.query()
        ended = False
        while self.accept(";"):
            ended = True
        if self.peek().kind != "end":
            if ended:
                raise Refusal("multiple_statements", "Only one statement is allowed.", self.peek().start)
            self.refuse("the end of the query")
        _require_return(query)
        return query

    def refuse(self, expected: str) -> NoReturn:
        """Fail at a word that no clause starts with, saying why where the word is a known one."""
        token = self.peek()
        if token.key in _WRITES:
            raise Refusal("write", f"{token.key} would change the graph. Only reading is allowed.", token.start)
        if token.key in _COMMANDS:
            raise Refusal("forbidden_clause", f"{token.key} is not allowed. Write MATCH ... RETURN.", token.start)
        if token.key in _FROM_SQL:
            raise Refusal("syntax", _FROM_SQL[token.key], token.start)
        self.fail(expected)

    def query(self, first: t.Clause | None = None) -> t.Query:
        query = t.Query([self.branch(first)], at=self.peek().start)
        while self.accept("UNION"):
            union_all = self.accept("ALL")
            if not union_all:
                self.accept("DISTINCT")
            if len(query.branches) > 1 and union_all != query.union_all:
                raise Refusal("syntax", "UNION and UNION ALL cannot be mixed.", self.peek().start)
            query.union_all = union_all
            query.branches.append(self.branch())
        if len(query.branches) > 1 and any(branch.result for branch in query.branches):
            _require_return(query)
        return query

    def inner_query(self) -> t.Query:
        """A query in braces. One that starts with a pattern is read as if MATCH stood before it."""
        self.expect("{")
        with self.nested():
            bare = self.sees("(") or self.sees("=", ahead=1) or self.peek().key in _PATH_FUNCTIONS
            query = self.query(self.match(optional=False) if bare else None)
        if not self.accept("}"):
            self.refuse("`}`")
        return query

    def branch(self, first: t.Clause | None = None) -> t.Branch:
        branch = t.Branch([first or self.clause()])
        while not (branch.result or self.peek().kind == "end" or self.peek().key in ("UNION", "}", ";")):
            branch.clauses.append(self.clause())
        return branch

    def clause(self) -> t.Clause:
        at = self.peek().start
        optional = self.accept("OPTIONAL")
        clause: t.Clause
        if self.accept("MATCH"):
            clause = self.match(optional)
        elif self.sees("CALL", "{") or self.sees("CALL", "("):
            clause = self.call_subquery(optional)
        elif optional:
            self.fail("`MATCH`")
        elif self.accept("CALL"):
            clause = self.call_procedure()
        elif self.accept("UNWIND"):
            source = self.expression()
            self.expect("AS")
            clause = t.Unwind(source, self.name("a variable"))
        elif self.accept("WITH"):
            clause = self.projection("WITH")
        elif self.accept("RETURN"):
            clause = self.projection("RETURN")
        elif self.peek().key in ("ORDER", "SKIP", "OFFSET", "LIMIT"):
            clause = self.paged(t.Projection("WITH", [], star=True))
        else:
            self.refuse("MATCH, OPTIONAL MATCH, WITH, UNWIND, CALL or RETURN")
        clause.at = at
        return clause

    def match(self, optional: bool) -> t.Match:
        return t.Match(self.separated(self.path), self.where(), optional)

    def call_subquery(self, optional: bool) -> t.CallSubquery:
        self.expect("CALL")
        imports_all = self.accept("(", "*", ")")
        imports = self.bracketed("(", self.variable, ")") if self.sees("(") else [] if imports_all else None
        query = self.inner_query()
        _require_return(query)
        return t.CallSubquery(query, imports, imports_all, optional)

    def variable(self) -> t.Variable:
        at = self.peek().start
        return t.Variable(self.name("a variable"), at=at)

    def call_procedure(self) -> t.CallProcedure:
        name = ".".join(self.separated(self.name, "."))
        call = t.CallProcedure(name, self.bracketed("(", self.expression, ")"), [])
        if self.accept("YIELD"):
            call.yields, call.where = self.separated(self.yielded), self.where()
        return call

    def yielded(self) -> t.Entry:
        field = self.variable()
        return t.Entry(field.name, self.variable() if self.accept("AS") else field, at=field.at)

    def projection(self, keyword: Literal["WITH", "RETURN"]) -> t.Projection:
        distinct, star = self.accept("DISTINCT"), self.accept("*")
        items = self.separated(self.item) if not star or self.accept(",") else []
        projection = self.paged(t.Projection(keyword, items, star, distinct))
        if keyword == "WITH":
            projection.where = self.where()
        return projection

    def paged(self, projection: t.Projection) -> t.Projection:
        if self.accept("ORDER"):
            self.expect("BY")
            projection.order = self.separated(self.sort_key)
        if self.accept("SKIP") or self.accept("OFFSET"):
            projection.skip = self.expression()
        if self.accept("LIMIT"):
            projection.limit = self.expression()
        return projection

    def item(self) -> t.Item:
        at = self.peek().start
        value, end = self.expression(), self.peek(-1).end
        return t.Item(value, self.name("an alias") if self.accept("AS") else None, end, at=at)

    def sort_key(self) -> t.SortKey:
        value = self.expression()
        if self.accept("ASC") or self.accept("ASCENDING"):
            return t.SortKey(value)
        return t.SortKey(value, self.accept("DESC") or self.accept("DESCENDING"))

    def path(self) -> t.Path:
        path = t.Path([], at=self.peek().start)
        if self.sees_name() and self.sees("=", ahead=1):
            path.variable = self.take().value
            self.take()
        if self.peek().key in _PATH_FUNCTIONS:
            path.function = _PATH_FUNCTIONS[self.take().key]
            self.expect("(")
            path.parts = self.parts()
            self.expect(")")
            if [type(part) for part in path.parts] != [t.NodePattern, t.EdgePattern, t.NodePattern]:
                raise Refusal("syntax", f"{path.function}() takes a pattern of exactly one relationship.", path.at)
        else:
            path.selector, path.parts = self.selector(), self.parts()
        return path

    def selector(self) -> str | None:
        if self.accept("ALL", "SHORTEST"):
            selector = "ALL SHORTEST"
        elif self.accept("ANY", "SHORTEST"):
            selector = "SHORTEST 1"
        elif self.peek().key in ("SHORTEST", "ANY"):
            selector = f"{self.take().key} {self.count() or 1}"
        else:
            return None
        _ = self.accept("PATH") or self.accept("PATHS")
        return f"{selector} GROUPS" if self.accept("GROUP") or self.accept("GROUPS") else selector

    def parts(self) -> list[t.NodePattern | t.EdgePattern | t.Group]:
        parts = self.node_or_group()
        while True:
            if self.sees("-") or self.sees("<", "-"):
                if isinstance(parts[-1], t.Group):
                    self.fail("a node")
                parts += [self.edge(), self.node()]
            elif self.sees("(", "(") or (self.sees("(") and isinstance(parts[-1], t.Group)):
                following = self.node_or_group()
                if isinstance(parts[-1], t.NodePattern) and isinstance(following[0], t.NodePattern):
                    self.fail("a quantifier, such as {1,3}")
                parts += following
            else:
                return parts

    def node_or_group(self) -> list[t.NodePattern | t.EdgePattern | t.Group]:
        if not self.sees("(", "("):
            return [self.node()]
        at = self.take().start
        with self.nested():
            parts, where = self.parts(), self.where()
        self.expect(")")
        if repeat := self.quantifier():
            return [t.Group(t.Path(parts, at=at), where, repeat, at=at)]
        if where:
            self.fail("a quantifier, such as {1,3}")
        return parts

    def node(self) -> t.NodePattern:
        node = t.NodePattern(at=self.peek().start)
        self.expect("(")
        self.name_and_labels(node)
        self.conditions(node)
        self.expect(")")
        return node

    def edge(self) -> t.EdgePattern:
        edge = t.EdgePattern("either", at=self.peek().start)
        left = self.accept("<")
        self.expect("-")
        if self.accept("["):
            self.name_and_labels(edge)
            edge.repeat = self.hops()
            self.conditions(edge)
            self.expect("]")
        self.expect("-")
        if left != self.accept(">"):
            edge.direction = "left" if left else "right"
        if edge.repeat is None and (repeat := self.quantifier()):
            edge.repeat, edge.quantified = repeat, True
        return edge

    def name_and_labels(self, pattern: t.NodePattern | t.EdgePattern) -> None:
        if self.sees_name() and self.peek().key not in ("WHERE", "IS"):
            pattern.variable = self.take().value
        if self.accept(":") or self.accept("IS"):
            pattern.labels = self.labels()

    def conditions(self, pattern: t.NodePattern | t.EdgePattern) -> None:
        if self.sees("{"):
            pattern.properties = self.entries()
        pattern.where = self.where()

    def hops(self) -> t.Repeat | None:
        at = self.peek().start
        if not self.accept("*"):
            return None
        low = self.count()
        high = self.count() if self.accept("..") else low
        return t.Repeat(1 if low is None else low, high, at=at)

    def quantifier(self) -> t.Repeat | None:
        at = self.peek().start
        if self.peek().key in ("+", "*"):
            return t.Repeat(int(self.take().key == "+"), None, at=at)
        if not self.accept("{"):
            return None
        low = self.count()
        high = self.count() if self.accept(",") else low
        self.expect("}")
        return t.Repeat(low or 0, high, at=at)

    def count(self) -> int | None:
        token = self.peek()
        if token.kind not in ("number", "parameter"):
            return None
        value = self.number() if token.kind == "number" else None
        if not isinstance(value, int):
            raise Refusal("syntax", "A path's length must be written out as a whole number.", token.start)
        return value


def _require_return(query: t.Query) -> None:
    for branch in query.branches:
        if branch.result is None:
            raise Refusal("no_return", "The query must end with RETURN.", branch.clauses[-1].at)
