"""Drizzle's table declarations and query builder."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks import classes
from codewitness.frameworks.tables.findings import TABLE, Alias, Finding, Model, Relation, key_of
from codewitness.frameworks.tables.orm import Orm, Subject, words
from codewitness.frameworks.terms import HOLE, Term, text_of
from codewitness.graph.facts import Op

_MAKERS = words("pgTable mysqlTable sqliteTable singlestoreTable")
_QUERIES = words("findMany findFirst")


class Drizzle(Orm):
    name = "drizzle"
    reads = _QUERIES | words("from leftJoin rightJoin innerJoin fullJoin crossJoin $count")
    writes = words("insert update delete")

    def declarations(self) -> Iterator[Finding]:
        for name, bindings in self.file.scope.names.items():
            call = Term(self.file, bindings[0].value)
            if table := declared_table(call):
                yield Model(self.name, key_of(TABLE, table), table, self.file.path, call.expr.line, table)
                yield Alias(key_of(self.name, name), key_of(TABLE, table))
            elif call.method == "relations" and len(call.arguments) == 2:
                yield from _relations(*call.arguments)

    def subjects(self, call: Term) -> list[Subject]:
        if call.method in _QUERIES:
            is_query = call.receiver.op == Op.ATTRIBUTE and call.receiver.part(0).expr.text == "query"
            return [Subject(key_of(self.name, call.receiver.expr.text))] if is_query else []
        given = call.arguments[0].origin() if call.arguments else call
        if given.method in ("alias", "aliasedTable") and given.arguments:
            given = given.arguments[0].origin()
        table = declared_table(given)
        return [Subject(key_of(TABLE, table))] if table else []

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        loaded = classes.entries(call.argument(0)).get("with") if call.method in _QUERIES else None
        return (subject.then(name) for name in classes.entries(loaded))


def declared_table(call: Term) -> str:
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


def _relations(table: Term, listing: Term) -> Iterator[Relation]:
    owner = key_of(TABLE, declared_table(table.origin()))
    for name, relation in classes.entries(classes.lambda_result(listing)).items():
        if target := classes.option(relation, 0):
            yield Relation(owner, name, key_of(TABLE, declared_table(target.origin())))
