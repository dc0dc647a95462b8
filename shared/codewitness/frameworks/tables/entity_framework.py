"""Entity Framework Core."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.findings import Finding, Model, Option, Relation
from codewitness.frameworks.tables.orm import Orm, Subject, chain, classes_of, last_name, words
from codewitness.frameworks.terms import Term, calls_in, lineage, text_of
from codewitness.graph.facts import NAMING_OPS, Op, Role
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, instance_of

_SETS = words("DbSet")
_BUILDERS = words("EntityTypeBuilder")


def _with_async(names: str) -> frozenset[str]:
    return words(names) | {f"{name}Async" for name in words(names)}


class EntityFramework(Orm):
    name = "entity_framework"
    writes = _with_async("Add AddRange Update UpdateRange Remove RemoveRange ExecuteUpdate ExecuteDelete")
    loads = words("Include ThenInclude")

    def is_model(self, symbol: Symbol) -> bool:
        """Any class may be. The join step keeps those that a context has."""
        return True

    def declarations(self) -> Iterator[Finding]:
        for symbol in self.file.symbols:
            entities = (
                _held(classes.declared_type(symbol), _SETS)
                if symbol.label == "Variable" or symbol.has("property")
                else []
            )
            if entities and symbol.owner and _is_context(symbol.owner):
                yield from self._entity(entities[0])
                yield Option(self.name, f"{entities[0].id} set", symbol.name)
        for call in calls_in(self.file, ("Entity", "ToTable", "UseSnakeCaseNamingConvention")):
            yield from self._configured(call)

    def _configured(self, call: Term) -> Iterator[Finding]:
        if call.method == "UseSnakeCaseNamingConvention":
            yield Option(self.name, "snake case", "")
        is_naming = call.method == "ToTable"
        for entity in _held(call.receiver if is_naming else call, _BUILDERS):
            yield from self._entity(entity)
            if is_naming and call.arguments and call.arguments[0].op != Op.DEFINITION:
                yield Option(self.name, f"{entity.id} table", call.arguments[0].text())

    def _entity(self, symbol: Symbol) -> Iterator[Finding]:
        table = text_of(classes.option(classes.decorator(symbol, "Table", "TableAttribute"), 0))
        yield self.model(symbol, table=table, mapping="own" if table else "own_unless_derived")
        for name, target in _collections(symbol):
            if symbol.name < target.name and any(each is symbol for _, each in _collections(target)):
                yield Relation(symbol.id, name, target.id, has_table=True, table=symbol.name + target.name)

    def accesses(self) -> Iterator[Finding]:
        """Whatever is done with a set reads it, unless it is one of the writes."""
        accounted = set(self.file.facts.written)
        for call in calls_in(self.file, self.writes):
            links = chain(call.receiver) if call.method.startswith("Execute") else [call.receiver]
            accounted.update(link.at for link in links)
            yield from (self.access("WRITES", call, each, is_sure=True) for each in self._written(call, links))
        for term in self._values():
            if term.at not in accounted:
                yield from (self.access("READS", term, Subject(each.id)) for each in _held(term, _SETS))
        for call in calls_in(self.file, self.loads):
            yield from (self.access("READS", call, each) for each in _rows(classes.lambda_result(call.argument(0))))
        yield from self.changed_rows(_with_async("SaveChanges"))

    def _written(self, call: Term, links: list[Term]) -> list[Subject]:
        if any(name.endswith("DbContext") for name in call.receiver.type_names()):
            return _rows(call.argument(0)) or [Subject("")]
        return [Subject(each.id) for link in links for each in _held(link, _SETS)]

    def _values(self) -> Iterator[Term]:
        """The expressions that may be a set."""
        file = self.file
        yield from calls_in(file, ("Set",))
        yield from (
            Term(file, at) for at, expr in enumerate(file.exprs) if expr.op in NAMING_OPS and expr.role == Role.VALUE
        )

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        if named := settings.get(f"{model.key} table") or model.table:
            return named
        name = settings.get(f"{model.key} set", model.name)
        return inflection.underscore(name) if "snake case" in settings else name


def _rows(given: Term | None) -> list[Subject]:
    return [Subject(each.id) for each in classes_of(given.value)] if given else []


def _is_context(symbol: Symbol) -> bool:
    """An interface may list the sets too, but only the class gives them their tables."""
    return any(name.endswith("DbContext") for name in classes.outside_bases(symbol))


def _held(term: Term, holders: frozenset[str]) -> list[Symbol]:
    """The T of a value or type `DbSet<T>`."""
    value = instance_of(term.value) or term.value
    is_holder = isinstance(value, Instance) and isinstance(value.of, str) and last_name(value.of) in holders
    return list(classes_of(value)) if is_holder else []


def _collections(symbol: Symbol) -> Iterator[tuple[str, Symbol]]:
    for field in (each for ancestor in lineage(symbol) for each in classes.members(ancestor)):
        for held in _held(classes.declared_type(field), words("List IList ICollection IEnumerable HashSet ISet")):
            yield field.name, held
