"""TypeORM's entities, repositories, entity manager and query builder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import ClassVar

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.findings import Finding, Model, Option, Relation, Side, key_of
from codewitness.frameworks.tables.orm import Orm, Subject, along, chain, words
from codewitness.frameworks.terms import Term, calls_in, imports, text_of
from codewitness.resolve.model import Symbol

_ENTITIES = ("Entity", "ChildEntity", "ViewEntity")
_GETTERS = words("getRepository getTreeRepository getMongoRepository from into createQueryBuilder")


class TypeOrm(Orm):
    name = "typeorm"
    declares_columns = True
    finds = words(
        """find findBy findOne findOneBy findOneOrFail findOneByOrFail findByIds findAndCount findAndCountBy preload
        getOne getOneOrFail getMany getManyAndCount"""
    )
    reads = words(
        "count countBy exist exists existsBy sum average minimum maximum getCount getExists getRawOne getRawMany stream"
    )
    writes = words(
        "save insert into update upsert delete softDelete restore remove softRemove recover increment decrement clear"
    )
    loads = words("leftJoin innerJoin leftJoinAndSelect innerJoinAndSelect")
    keeps = _GETTERS | words(
        """create merge where andWhere orWhere whereInIds select addSelect orderBy addOrderBy groupBy having limit
        offset skip take set values setParameter setParameters withDeleted cache extend"""
    )
    holders = words("Repository TreeRepository MongoRepository SelectQueryBuilder")
    sides: ClassVar[Mapping[str, Side]] = {
        "ManyToOne": "key",
        "TreeParent": "key",
        "OneToMany": "reverse",
        "OneToOne": "reverse",
        "ManyToMany": "either",
    }

    def is_model(self, symbol: Symbol) -> bool:
        found = classes.decorator(symbol, *_ENTITIES)
        return found is not None and any(name.startswith("typeorm") for name in found.callee_names())

    def declarations(self) -> Iterator[Finding]:
        if prefix := next(
            (scope.names["entityPrefix"] for scope in self.file.scopes if "entityPrefix" in scope.names), None
        ):
            yield Option(self.name, "prefix", Term(self.file, prefix[0].value).text())
        for schema in calls_in(self.file, ("EntitySchema",)):
            yield from self._schema(schema)
        is_imported = imports(self.file, "typeorm")
        for symbol in classes.classes_in(self.file):
            if classes.decorator(symbol, "ChildEntity"):
                yield self.model(symbol, mapping="inherited")
            elif self.is_model(symbol):
                yield self.model(symbol, table=_name_in(classes.decorator(symbol, *_ENTITIES)))
            for field in classes.members(symbol) if is_imported else ():
                if found := classes.decorator(field, *self.sides):
                    target = symbol.id if found.method == "TreeParent" else self.target(classes.option(found, 0))
                    column, pairs = classes.decorator(field, "JoinColumn"), classes.decorator(field, "JoinTable")
                    side = self._side(found.method, column, pairs)
                    yield self.relation(
                        symbol.id, field.name, target, found, side, has_table=bool(pairs), table=_name_in(pairs)
                    )

    def _schema(self, schema: Term) -> Iterator[Finding]:
        options = classes.entries(schema.argument(0))
        name, table = text_of(options.get("name")), text_of(options.get("tableName"))
        yield Model(self.name, key_of(self.name, name), name, self.file.path, schema.expr.line, table)
        for field, given in classes.entries(options.get("relations")).items():
            said = classes.entries(given)
            kind, pairs = inflection.camelize(text_of(said.get("type")).replace("-", "_")), said.get("joinTable")
            side, target = self._side(kind, said.get("joinColumn"), pairs), self.target(said.get("target"))
            table = text_of(classes.entries(pairs).get("name"))
            yield self.relation(key_of(self.name, name), field, target, given, side, has_table=bool(pairs), table=table)

    def _side(self, kind: str, column: Term | None, pairs: Term | None) -> Side:
        """Where both ends look alike, the one that owns the relation has a join column or a join table."""
        return "pairs" if pairs else "key" if column and kind == "OneToOne" else self.sides.get(kind, "either")

    def subjects(self, call: Term) -> list[Subject]:
        """The entity manager and the query builder take the entity as an argument."""
        if call.method == "delete" and not call.arguments and (source := self._followed_by_from(call)):
            return self.given(source.argument(0))
        if _is_library(call) and call.method not in self.loads and (given := self.given(call.argument(0))):
            return given
        return super().subjects(call)

    def _followed_by_from(self, call: Term) -> Term | None:
        later = calls_in(self.file, ("from",))
        return next((each for each in later if each.receiver.at == call.at), None)

    def is_doubtful(self, call: Term) -> bool:
        return bool(call.arguments) and call.method not in self.loads and _is_library(call)

    def own_subject(self, term: Term) -> Subject | None:
        if term.method == "EntitySchema":
            return Subject(key_of(self.name, text_of(classes.entries(term.argument(0)).get("name"))))
        takes_entity = term.method in _GETTERS or term.method in self.finds or term.method == "create"
        given = self.subject(term.arguments[0]) if takes_entity and term.arguments else None
        return super().own_subject(term) or (
            given if given and (term.method in _GETTERS or _is_library(term)) else None
        )

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        first = call.argument(0)
        if first and call.method in self.loads:
            yield from self.given(first) or [subject.then(first.text().rpartition(".")[2])]
        for argument in call.arguments if call.method in self.finds else ():
            if relations := classes.entries(argument).get("relations"):
                for path in list(classes.entries(relations)) or map(Term.text, relations.items()):
                    yield from along(subject, path.split("."))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        return settings.get("prefix", "") + (model.table or inflection.underscore(model.name))

    @staticmethod
    def table_of_pairs(relation: Relation, tables: tuple[str, str]) -> str:
        return inflection.underscore(f"{tables[0]}_{relation.name}_{tables[1]}")


def _name_in(decorator: Term | None) -> str:
    """From `("name")` or `({name: "name"})`."""
    given = classes.option(decorator, 0)
    options = classes.entries(given)
    return text_of(options.get("name")) if options else text_of(given)


def _is_library(call: Term) -> bool:
    links = chain(call.receiver)
    is_typed = any(name.startswith("typeorm") for link in links for name in link.types() | link.callee_names())
    return is_typed or (call.receiver.value is None and call.receiver.expr.text.lower().endswith("manager"))
