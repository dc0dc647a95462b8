"""TypeORM's entities, repositories, entity manager and query builder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import is_call_of, is_made_by
from codewitness.frameworks.tables.findings import Finding, Model, Option, Relation, Side
from codewitness.frameworks.tables.orm import Orm, Subject, by_side, words
from codewitness.frameworks.terms import Term, calls_in, imports, text_of
from codewitness.resolve.model import Symbol

_ENTITIES = ("Entity", "ChildEntity", "ViewEntity")
_GETTERS = words("getRepository getTreeRepository getMongoRepository from into createQueryBuilder")


class TypeOrm(Orm):
    name = "typeorm"
    describes_tables = True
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
    repository_types = words("Repository TreeRepository MongoRepository SelectQueryBuilder")
    sides = by_side(key="ManyToOne TreeParent", reverse="OneToMany OneToOne", either="ManyToMany")

    def is_model(self, symbol: Symbol) -> bool:
        found = classes.decorator(symbol, *_ENTITIES)
        return found is not None and is_call_of(found, "typeorm")

    def declarations(self) -> Iterator[Finding]:
        for scope in self.file.scopes:
            if prefix := scope.names.get("entityPrefix"):
                yield Option(self.name, "prefix", Term(self.file, prefix[0].value).text())
                break
        for schema in calls_in(self.file, ("EntitySchema",)):
            yield from self._schema(schema)
        is_imported = imports(self.file, "typeorm")
        for symbol in classes.classes_in(self.file):
            if classes.decorator(symbol, "ChildEntity"):
                yield self.model(symbol, mapping="inherited")
            elif self.is_model(symbol):
                yield self.model(symbol, table=_name_in(classes.decorator(symbol, *_ENTITIES)))
            if is_imported:
                yield from self._relations(symbol)

    def _relations(self, symbol: Symbol) -> Iterator[Relation]:
        for field in classes.members(symbol):
            if found := classes.decorator(field, *self.sides):
                target = symbol.id if found.method == "TreeParent" else self.target(classes.option(found, 0))
                column, table = classes.decorator(field, "JoinColumn"), classes.decorator(field, "JoinTable")
                side, join_table = self._side(found.method, column, table), _name_in(table) if table else None
                yield self.relation(symbol.id, field.name, target, found, side, join_table=join_table)

    def _schema(self, schema: Term) -> Iterator[Finding]:
        options = classes.entries(schema.argument(0))
        name = text_of(options.get("name"))
        yield Model(
            self.name, self.key(name), name, self.file.path, schema.expr.line, text_of(options.get("tableName"))
        )
        for field, given in classes.entries(options.get("relations")).items():
            said = classes.entries(given)
            kind, table = inflection.camelize(text_of(said.get("type")).replace("-", "_")), said.get("joinTable")
            side, target = self._side(kind, said.get("joinColumn"), table), self.target(said.get("target"))
            join_table = text_of(classes.entries(table).get("name")) if table else None
            yield self.relation(self.key(name), field, target, given, side, join_table=join_table)

    def _side(self, kind: str, join_column: Term | None, join_table: Term | None) -> Side:
        """Where both ends look alike, the one that owns the relation has a join column or a join table."""
        if join_table:
            return "many_to_many"
        return "key" if join_column and kind == "OneToOne" else self.sides.get(kind, "either")

    def subjects(self, call: Term) -> list[Subject]:
        """The entity manager and the query builder take the entity as an argument."""
        if call.method == "delete" and not call.arguments and (source := self._followed_by_from(call)):
            return self.subjects_in(source.argument(0))
        if _is_library(call) and call.method not in self.loads and (given := self.subjects_in(call.argument(0))):
            return given
        return super().subjects(call)

    def _followed_by_from(self, call: Term) -> Term | None:
        later = calls_in(self.file, ("from",))
        return next((each for each in later if each.receiver.at == call.at), None)

    def is_doubtful(self, call: Term) -> bool:
        return bool(call.arguments) and call.method not in self.loads and _is_library(call)

    def own_subject(self, term: Term) -> Subject | None:
        if term.method == "EntitySchema":
            return Subject(self.key(text_of(classes.entries(term.argument(0)).get("name"))))
        if found := super().own_subject(term):
            return found
        takes_entity = term.method in _GETTERS or term.method in self.finds or term.method == "create"
        given = self.subject(term.argument(0)) if takes_entity else None
        return given if given and (term.method in _GETTERS or _is_library(term)) else None

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        first = call.argument(0)
        if first and call.method in self.loads:
            yield from self.subjects_in(first) or [subject.then(first.text().rpartition(".")[2])]
        for argument in call.arguments if call.method in self.finds else ():
            if relations := classes.entries(argument).get("relations"):
                for path in list(classes.entries(relations)) or map(Term.text, relations.items()):
                    yield from subject.along(path.split("."))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        return settings.get("prefix", "") + (model.table or inflection.underscore(model.name))

    @staticmethod
    def join_table_of(relation: Relation, tables: tuple[str, str]) -> str:
        return inflection.underscore(f"{tables[0]}_{relation.name}_{tables[1]}")


def _name_in(decorator: Term | None) -> str:
    """From `("name")` or `({name: "name"})`."""
    given = classes.option(decorator, 0)
    options = classes.entries(given)
    return text_of(options.get("name")) if options else text_of(given)


def _is_library(call: Term) -> bool:
    """An entity manager that is handed in often has no declared type."""
    receiver = call.receiver
    return is_made_by(receiver, "typeorm") or (
        receiver.value is None and receiver.expr.text.lower().endswith("manager")
    )
