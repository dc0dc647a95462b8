"""Knex's query builder."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.tables.expressions import chain
from codewitness.frameworks.tables.findings import TABLE, Finding
from codewitness.frameworks.tables.orm import UNKNOWN, Orm, table_named, words
from codewitness.frameworks.terms import Term, calls_in

_INSTANCES = words("knex db trx database")
_TAKING_A_TABLE = words("from into table join innerJoin leftJoin rightJoin leftOuterJoin")


class Knex(Orm):
    name = TABLE
    writes = words("insert update upsert del delete truncate increment decrement")

    def accesses(self) -> Iterator[Finding]:
        """A query names its table in one call of a chain, and another call may make it a write."""
        named = calls_in(self.file, _TAKING_A_TABLE | _INSTANCES)
        calls = [call for call in named if call.arguments and _names_a_table(call)]
        if not calls:
            return
        before_writes = {link.at for write in calls_in(self.file, self.writes) for link in chain(write)}
        for call in calls:
            is_written = call.at in before_writes or any(link.method in self.writes for link in chain(call))
            label = "WRITES" if is_written and not call.method.lower().endswith("join") else "READS"
            yield self.access(label, call, table_named(call.argument(0)) or UNKNOWN, is_sure=True)


def _names_a_table(call: Term) -> bool:
    if call.method in _TAKING_A_TABLE:
        links = chain(call.receiver)
        if any(link.expr.text == "schema" for link in links):
            return False
        return any(_is_instance(link.head) for link in links)
    return call.method in _INSTANCES and _is_instance(call.part(0))


def _is_instance(term: Term) -> bool:
    """The library's own function, which makes an instance, is often called `knex` too."""
    if any(name.startswith("knex") for name in term.origin().callee_names() | term.type_names()):
        return True
    return term.expr.text == "knex" and term.value is None
