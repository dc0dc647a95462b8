"""Drizzle's table declarations and query builder."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import chain, properties
from codewitness.frameworks.tables.findings import Alias, Finding, Relation, Side, table_key
from codewitness.frameworks.tables.orm import Orm, Subject, words
from codewitness.frameworks.terms import HOLE, Term, text_of
from codewitness.graph.facts import Op

_MAKERS = words("pgTable mysqlTable sqliteTable singlestoreTable")
_QUERIES = words("findMany findFirst")


class Drizzle(Orm):
    name = "drizzle"
    describes_tables = True
    reads = _QUERIES | words("from leftJoin rightJoin innerJoin fullJoin crossJoin $count")
    writes = words("insert update delete")

    def declarations(self) -> Iterator[Finding]:
        for name, bindings in self.file.scope.names.items():
            call = Term(self.file, bindings[0].value)
            if table := _declared_table(call):
                yield self.table(table, call, _columns(call))
                yield Alias(self.key(name), table_key(table))
                yield from self._keys(table_key(table), call)
            elif call.method == "relations" and len(call.arguments) == 2:
                yield from self._relations(*call.arguments)

    def _keys(self, owner: str, table: Term) -> Iterator[Relation]:
        """A column has `.references(() => users.id)`, or the third argument has `foreignKey({foreignColumns})`."""
        extras = classes.lambda_result(table.argument(2)) or Term(self.file, 0)
        given = [*properties(table.part(2)).values(), *classes.entries(extras).values(), *extras.items()]
        for call in (link for each in given for link in chain(each) if link.method in ("references", "foreignKey")):
            listed = classes.entries(call.argument(0)).get("foreignColumns")
            far = listed.part(0) if listed else classes.lambda_result(call.argument(0)) or call
            is_own = far.part(0).origin().op == Op.PARAMETER
            yield self.relation(owner, "", owner if is_own else _key(far.part(0)), call, "key")

    def _relations(self, table: Term, listing: Term) -> Iterator[Relation]:
        for name, call in classes.entries(classes.lambda_result(listing)).items():
            if target := classes.option(call, 0):
                fields = classes.entries(call.argument(1)).get("fields")
                side: Side = "key" if fields and fields.part(0).expr.text != "id" else "either"
                yield self.relation(_key(table), name, _key(target), call, side)

    def subjects(self, call: Term) -> list[Subject]:
        if call.method in _QUERIES:
            is_query = call.receiver.op == Op.ATTRIBUTE and call.receiver.part(0).expr.text == "query"
            return [Subject(self.key(call.receiver.expr.text))] if is_query else []
        given = call.arguments[0].origin() if call.arguments else call
        if given.method in ("alias", "aliasedTable") and given.arguments:
            given = given.arguments[0].origin()
        table = _declared_table(given)
        return [Subject(table_key(table))] if table else []

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        loaded = classes.entries(call.argument(0)).get("with") if call.method in _QUERIES else None
        return (subject.then(name) for name in classes.entries(loaded))


def _declared_table(call: Term) -> str:
    if call.op != Op.CALL or len(call.arguments) < 2:
        return ""
    maker, name = call.part(0).origin(), text_of(call.argument(0))
    if any(each.startswith("drizzle-orm") and each.rpartition(".")[2] in _MAKERS for each in call.callee_names()):
        return name
    if call.method == "table" and call.receiver.origin().method in ("pgSchema", "mysqlSchema"):
        return name
    return _created_name(maker, name) if maker.method.removesuffix("Creator") in _MAKERS else ""


def _created_name(creator: Term, name: str) -> str:
    """`pgTableCreator((name) => "app_" + name)` gives a function that declares tables with that prefix."""
    result = classes.lambda_result(creator.argument(0))
    return result.text().replace(HOLE, name, 1) if result else HOLE


def _columns(table: Term) -> Iterator[str]:
    """A column has the name of its property, unless it is given one."""
    for name, column in properties(table.part(2)).items():
        given = next((each for each in reversed(chain(column)) if each.is_call), column).part(1)
        yield given.text() if given.op == Op.STRING else name


def _key(table: Term) -> str:
    name = _declared_table(table.origin())
    return name and table_key(name)
