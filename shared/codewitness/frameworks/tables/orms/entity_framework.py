"""Entity Framework Core."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import ClassVar

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import all_members, chain, classes_of, last_name, own_classes
from codewitness.frameworks.tables.findings import Finding, Model, Option, Relation, Side
from codewitness.frameworks.tables.orm import UNKNOWN, Orm, Subject, with_variants, words
from codewitness.frameworks.terms import Term, calls_in, text_of
from codewitness.graph.facts import NAMING_OPS, Op, Role
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, instance_of

_SETS = words("DbSet")
_IDENTITY = {"IdentityUser": "AspNetUsers", "IdentityRole": "AspNetRoles"}
_BUILDERS = words("EntityTypeBuilder")
_LISTS = words("List IList ICollection Collection IEnumerable HashSet ISet IReadOnlyCollection IReadOnlyList")


class EntityFramework(Orm):
    name = "entity_framework"
    describes_tables = True
    writes = with_variants("Add AddRange Update UpdateRange Remove RemoveRange ExecuteUpdate ExecuteDelete", "{}Async")
    loads = words("Include ThenInclude")
    sides: ClassVar[Mapping[str, Side]] = {
        "HasOne WithMany": "key",
        "HasMany WithOne": "reverse",
        "HasMany WithMany": "many_to_many",
    }

    def is_model(self, symbol: Symbol) -> bool:
        """Any class may be. The join step keeps those that a context has."""
        return True

    def declarations(self) -> Iterator[Finding]:
        for symbol in self.file.symbols:
            entities = _held(classes.declared_type(symbol), _SETS) if _is_property(symbol) else []
            if entities and symbol.owner and _is_context(symbol.owner):
                yield from self._entity(entities[0], set())
                yield Option(self.name, f"{entities[0].id} set", symbol.name)
        for call in calls_in(self.file, ("Entity", "ToTable", "UseSnakeCaseNamingConvention")):
            yield from self._configured(call)
        for call in calls_in(self.file, ("WithOne", "WithMany")):
            yield from self._configured_relation(call.receiver, call)

    def _configured(self, call: Term) -> Iterator[Finding]:
        if call.method == "UseSnakeCaseNamingConvention":
            yield Option(self.name, "snake case", "")
        is_naming = call.method == "ToTable"
        for entity in _held(call.receiver if is_naming else call, _BUILDERS):
            yield from self._entity(entity, set())
            if is_naming and call.arguments and call.arguments[0].op != Op.DEFINITION:
                yield Option(self.name, f"{entity.id} table", call.arguments[0].text())

    def _configured_relation(self, has: Term, back: Term) -> Iterator[Relation]:
        """Of `HasOne(...).WithOne(...)`, a later `HasForeignKey<T>` says which side holds the key."""
        named, inverse = (classes.lambda_result(each.argument(0)) or Term(self.file, 0) for each in (has, back))
        owner = next((each.id for each in _held(has.receiver, _BUILDERS)), "")
        target = next((each.key for each in _rows(named) or _rows(_type_argument(has))), "")
        side = self.sides.get(f"{has.method} {back.method}", "either")
        for later in calls_in(self.file, ("HasForeignKey",)) if side == "either" else ():
            if back in chain(later) and (holders := _rows(_type_argument(later))):
                side = "key" if holders[0].key == owner else "reverse"
        yield self.relation(owner, named.expr.text, target, has, side)
        if inverse.at:
            yield self.relation(target, inverse.expr.text, owner, has, "derived")

    def _entity(self, symbol: Symbol, seen: set[Symbol]) -> Iterator[Finding]:
        """What an entity leads to is one too, if it has a key. With none it can only be a value."""
        seen.add(symbol)
        table = text_of(classes.option(classes.decorator(symbol, "Table", "TableAttribute"), 0))
        table = table or next((_IDENTITY[each] for each in _library_bases(symbol) if each in _IDENTITY), "")
        yield self.model(symbol, table=table, mapping="own" if table else "own_unless_derived")
        for field, target, is_many in _navigations(symbol):
            side, at = _side(symbol, field, target, is_many), classes.declared_type(field)
            join_table = "".join(sorted((symbol.name, target.name))) if side == "many_to_many" else None
            yield self.relation(symbol.id, field.name, target.id, at, side, join_table=join_table, is_default=True)
            if target not in seen and _has_key(target):
                yield from self._entity(target, seen)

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
        yield from self.changed_rows(words("SaveChanges SaveChangesAsync"))

    def _written(self, call: Term, links: list[Term]) -> list[Subject]:
        if any(name.endswith("DbContext") for name in call.receiver.type_names()):
            return _rows(call.argument(0)) or [UNKNOWN]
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


def _type_argument(call: Term) -> Term:
    return call.part(0).part(1)


def _is_context(symbol: Symbol) -> bool:
    """An interface may list the sets too, but only the class gives them their tables."""
    return any(name.endswith("DbContext") for name in classes.outside_bases(symbol))


def _held(term: Term, holders: frozenset[str]) -> list[Symbol]:
    """The T of a value or type `DbSet<T>`."""
    value = instance_of(term.value) or term.value
    is_holder = isinstance(value, Instance) and isinstance(value.of, str) and last_name(value.of) in holders
    return list(classes_of(value)) if is_holder else []


def _is_property(symbol: Symbol) -> bool:
    return symbol.label == "Variable" or symbol.has("property")


def _properties(symbol: Symbol) -> list[Symbol]:
    """Those that are mapped."""
    kept = (each for each in all_members(symbol) if _is_property(each) and not each.has("static"))
    return [each for each in kept if each.definition.is_public and not classes.decorator(each, "NotMapped")]


def _navigations(symbol: Symbol) -> Iterator[tuple[Symbol, Symbol, bool]]:
    """Each property that may lead to an entity, its class, and whether to many. Only a collection may be computed."""
    for field in _properties(symbol):
        declared = classes.declared_type(field)
        many = _held(declared, _LISTS)
        for target in many or (own_classes(declared.value) if field.label == "Variable" else ()):
            if target.definition.kind == "class":
                yield field, target, bool(many)


def _library_bases(symbol: Symbol) -> list[str]:
    return sorted(map(last_name, classes.outside_bases(symbol)))


def _has_key(symbol: Symbol) -> bool:
    if any(each in _IDENTITY or "Entity" in each for each in _library_bases(symbol)):
        return True
    keys = ("id", f"{symbol.name}id".lower())
    return any(each.name.lower() in keys or classes.decorator(each, "Key") for each in _properties(symbol))


def _side(entity: Symbol, field: Symbol, target: Symbol, is_many: bool) -> Side:
    """By convention. Of two references to each other, the one with a property for the key holds it."""
    ways_back = {many for other, each, many in _navigations(target) if each is entity and other is not field}
    if is_many:
        has_only_lists_back = ways_back == {True}
        return "many_to_many" if has_only_lists_back else "reverse"
    is_one_to_one = ways_back == {False}
    keys = {f"{field.name}id".lower(), f"{target.name}id".lower()}
    has_key = classes.decorator(field, "ForeignKey") or any(each.name.lower() in keys for each in _properties(entity))
    return "either" if is_one_to_one and not has_key else "key"
