"""Knex's query builder."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.tables.findings import TABLE, Finding
from codewitness.frameworks.tables.orm import Orm, Subject, chain, table_named, words
from codewitness.frameworks.terms import Term, calls_in

_INSTANCES = words("knex db trx database")
_TAKING_A_TABLE = words("from into table join innerJoin leftJoin rightJoin leftOuterJoin")


class Knex(Orm):
    name = TABLE
    writes = words("insert update upsert del delete truncate increment decrement")

    def accesses(self) -> Iterator[Finding]:
        """A query names its table in one call of a chain, and another call may make it a write."""
        calls = [
            call
            for call in calls_in(self.file, _TAKING_A_TABLE | _INSTANCES)
            if call.arguments and _names_a_table(call)
        ]
        chains = [{link.at for link in chain(call)} for call in calls_in(self.file, self.writes)] if calls else []
        for call in calls:
            is_written = any(call.at in links for links in chains) or any(
                each.method in self.writes for each in chain(call)
            )
            label = "WRITES" if is_written and not call.method.lower().endswith("join") else "READS"
            yield self.access(label, call, table_named(call.argument(0)) or Subject(""), is_sure=True)


def _names_a_table(call: Term) -> bool:
    if call.method in _TAKING_A_TABLE:
        links = chain(call.receiver)
        return all(link.expr.text != "schema" for link in links) and any(
            _is_instance(each.part(0) if each.is_call else each) for each in links
        )
    return call.method in _INSTANCES and _is_instance(call.part(0))


def _is_instance(term: Term) -> bool:
    """The library's own function, which makes an instance, is often called `knex` too."""
    if any(name.startswith("knex") for name in term.origin().callee_names() | term.type_names()):
        return True
    return term.expr.text == "knex" and term.value is None
