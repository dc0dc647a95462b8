"""JPA and Spring Data, and the libraries that annotate classes in the same way: MyBatis-Plus and Room."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import classes_of, holder_of, last_name, own_classes
from codewitness.frameworks.tables.findings import Access, Finding, Model, Option, Relation, Statement
from codewitness.frameworks.tables.orm import UNKNOWN, Orm, Subject, by_side, words
from codewitness.frameworks.terms import Term, lineage, text_of
from codewitness.resolve.model import Symbol

SPRING_BOOT = "spring boot"
"""The option that is set if the project builds on Spring Boot, which spells all names in snake case."""
_ENTITIES = ("Entity", "Table", "TableName")
_MANAGERS = re.compile(r"(.*\.)?EntityManager|org\.hibernate\.(Stateless)?Session")
_READS = re.compile(r"(find|read|get|query|search|stream|count|exists|select|list|page)([A-Z].*)?")
_WRITES = re.compile(r"(save|delete|remove|insert|update|persist|merge)([A-Z].*)?")
_QUERIES = ("Query", "NativeQuery", "Select", "Insert", "Update", "Delete")


class Jpa(Orm):
    name = "jpa"
    is_lazy = True
    repository_types = words(
        """Repository CrudRepository ListCrudRepository PagingAndSortingRepository ListPagingAndSortingRepository
        JpaRepository JpaSpecificationExecutor ReactiveCrudRepository R2dbcRepository CoroutineCrudRepository
        PanacheRepository PanacheRepositoryBase BaseMapper"""
    )
    sides = by_side(key="ManyToOne OneToOne", reverse="OneToMany", either="ManyToMany", derived="ElementCollection")

    def is_model(self, symbol: Symbol) -> bool:
        return classes.decorator(symbol, *_ENTITIES) is not None

    def declarations(self) -> Iterator[Finding]:
        for symbol in classes.classes_in(self.file):
            if classes.decorator(symbol, "SpringBootApplication"):
                yield Option(self.name, SPRING_BOOT, "")
            elif self.is_model(symbol):
                yield from self._model(symbol)
            elif symbol.definition.kind == "interface":
                yield from self._interface(symbol)
            if symbol.definition.decorators and any(each in self.file.facts.words for each in self.sides):
                yield from self._relations(symbol)

    def _model(self, symbol: Symbol) -> Iterator[Finding]:
        entity, named = classes.decorator(symbol, "Entity"), classes.decorator(symbol, "Table", "TableName")
        table = text_of(classes.option(named, 0, "name", "value") or classes.option(entity, None, "tableName", "name"))
        parents = [each for each in lineage(symbol)[1:] if classes.decorator(each, "Entity")]
        strategy = classes.option(classes.decorator(parents[-1], "Inheritance"), None, "strategy") if parents else None
        if parents and (strategy is None or strategy.expr.text == "SINGLE_TABLE"):
            yield self.model(symbol, mapping="inherited")
        else:
            yield self.model(symbol, table=table)
        if entity and parents and strategy and strategy.expr.text == "JOINED":
            yield self.relation(symbol.id, "", parents[0].id, entity, "key")
        if keys := classes.option(entity, None, "foreignKeys"):
            # Room's are not read.
            yield self.relation(symbol.id, "", "", keys, "key")

    def _relations(self, symbol: Symbol) -> Iterator[Relation]:
        owner = "" if classes.decorator(symbol, "Embeddable") else symbol.id
        for field in classes.members(symbol):
            if found := classes.decorator(field, *self.sides):
                yield self._relation(owner, field, found)

    def _relation(self, owner: str, field: Symbol, annotation: Term) -> Relation:
        side = self.sides[annotation.last_name]
        is_mapped = classes.option(annotation, None, "mappedBy")
        # A collection has a join table, unless it names a column or leaves the matter to the other side.
        has_column = side == "key" or is_mapped or classes.decorator(field, "JoinColumn", "JoinColumns")
        named = classes.decorator(field, "JoinTable", "CollectionTable")
        join_table = text_of(classes.option(named, None, "name")) if named or not has_column else None
        if side != "derived" and (is_mapped or join_table is not None):
            side = "either" if is_mapped else "many_to_many"
        target = self._target(classes.option(annotation, None, "targetEntity") or classes.declared_type(field))
        return self.relation(owner, field.name, target, annotation, side, join_table=join_table)

    def _target(self, declared: Term) -> str:
        """Kotlin's collections are not resolved, so their type arguments are read as they are written."""
        types = [declared, *reversed(declared.parts)]
        return next((each.id for written in types for each in classes_of(written.value) if self.is_model(each)), "")

    def _interface(self, symbol: Symbol) -> Iterator[Finding]:
        """A repository's methods have no bodies. Their names say what they do, unless they carry a query."""
        subject = self._repository_of(symbol)
        is_mapper = classes.decorator(symbol, "Mapper") or symbol.name.endswith(("Mapper", "Dao", "DAO", "Repository"))
        for method in classes.members(symbol) if subject or is_mapper else ():
            place = method.id, self.file.path, method.definition.start_line
            if is_mapper and method.label == "Function":
                yield Statement(f"{self.file.policy.qualified_name(symbol)}.{method.name}", *place)
            if subject and (label := _label(method.name)) and not classes.decorator(method, *_QUERIES):
                yield Access(self.name, label, *place, subject.key)

    def _repository_of(self, symbol: Symbol) -> Subject | None:
        bases = (base for base in classes.written_bases(symbol) if last_name(base.dotted) in self.repository_types)
        held = (each for base in bases for each in classes_of(base.part(1).value))
        return next((Subject(each.id) for each in held if self.is_model(each)), None)

    def accesses(self) -> Iterator[Finding]:
        for at, site in self.file.sites.items():
            call = Term(self.file, at)
            if call.method.startswith("set") and self._is_transactional(call):
                yield from (self.access("WRITES", call, each) for each in self.subjects_in(call.receiver))
            elif (label := _label(call.method)) and not site.functions:
                yield from (self.access(label, call, each, is_sure=True) for each in self.subjects(call))
            elif call.method == "from" and call.arguments:
                yield from (self.access("READS", call, each) for each in self.subjects_in(call.arguments[0]))

    def subjects(self, call: Term) -> list[Subject]:
        receiver = call.receiver
        if any(map(_MANAGERS.fullmatch, receiver.type_names())):
            is_verb = call.method in ("find", "get", "persist", "merge", "remove", "save", "update", "delete")
            return (self.subjects_in(call.argument(0)) or [UNKNOWN]) if is_verb else []
        if own := own_classes(receiver.value):
            return list(filter(None, map(self._repository_of, own)))
        return [Subject(each.id) for each in classes_of(receiver.value, self.repository_types) if self.is_model(each)]

    def _is_transactional(self, call: Term) -> bool:
        """At the end of a transaction, the entities that have changed are written."""
        holder = holder_of(call)
        around = (each for each in (holder, holder and holder.owner) if each)
        found = next(filter(None, (classes.decorator(each, "Transactional") for each in around)), None)
        return found is not None and not classes.flag(classes.option(found, None, "readOnly"))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        name = model.table or model.name
        is_quoted = name.startswith(("`", '"', "\\"))
        return _spring_case(name) if SPRING_BOOT in settings and not is_quoted else name

    @staticmethod
    def join_table_of(relation: Relation, tables: tuple[str, str]) -> str:
        """Spring Boot, whose names are in lower case, ends it with the field. JPA ends it with the other table."""
        if tables[0].islower():
            return f"{tables[0]}_{inflection.underscore(relation.name)}"
        return f"{tables[0]}_{tables[1] or relation.name}"


def _spring_case(name: str) -> str:
    """Only a capital between two small letters starts a word."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z0-9])", "_", name).lower()


def _label(method: str) -> str:
    return "WRITES" if _WRITES.fullmatch(method) else "READS" if _READS.fullmatch(method) else ""
