"""Mongoose, with Nest's decorators for it. A collection counts as a table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import classes_of, is_call_of, properties
from codewitness.frameworks.tables.findings import ANY_MODEL, Alias, Finding, Model, Relation
from codewitness.frameworks.tables.orm import Orm, Subject, words
from codewitness.frameworks.terms import HOLE, Term, calls_in, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol

_PACKAGES = ("mongoose", "@nestjs/mongoose")
_MAX_DEPTH = 6


class Mongoose(Orm):
    name = "mongoose"
    describes_tables = True
    _changes = words(
        """findOneAndUpdate findByIdAndUpdate findOneAndDelete findByIdAndDelete findOneAndRemove findByIdAndRemove
        findOneAndReplace"""
    )
    finds = _changes | words("find findOne findById")
    reads = words("countDocuments estimatedDocumentCount count exists distinct aggregate paginate")
    writes = _changes | words(
        "save create insertMany update updateOne updateMany replaceOne deleteOne deleteMany remove bulkWrite bulkSave"
    )
    keeps = words("where select sort limit skip lean exec orFail session then")
    loads = words("populate")
    distinctive = _changes | words("save findOne findById countDocuments insertMany updateOne deleteOne")
    repository_types = words("Model HydratedDocument")

    def is_model(self, symbol: Symbol) -> bool:
        return _is_library(classes.decorator(symbol, "Schema"))

    def declarations(self) -> Iterator[Finding]:
        for call in calls_in(self.file, ("model", "forFeature", "forFeatureAsync")):
            if not _is_library(call) or self.file.policy.is_test_file(self.file):
                continue
            if call.method != "model":
                yield from (each for listed in call.part(1).items() for each in self._feature(call, listed))
            elif len(call.arguments) > 1:
                yield from self._model(call.part(1).text(), call, call.part(2).origin())
        for symbol in filter(self.is_model, classes.classes_in(self.file)):
            # Until a module registers it, it may be a part of other documents.
            yield self.model(symbol, mapping="none")
            for field in classes.members(symbol):
                if given := classes.option(classes.decorator(field, "Prop"), 0):
                    yield from self._references(symbol.id, field.name, given)

    def _model(self, name: str, call: Term, schema: Term) -> Iterator[Finding]:
        key, options = self.key(name), classes.entries(schema.argument(1) if schema.is_call else None)
        fields = properties(schema.part(1) if schema.method == "Schema" else schema)
        columns = ["_id", *fields]
        if classes.flag(options.get("timestamps")):
            columns += ["createdAt", "updatedAt"]
        if any(each.receiver.origin() == schema for each in calls_in(schema.file, ("plugin", "add"))):
            columns.append(HOLE)
        table = text_of(call.argument(2) or options.get("collection"))
        yield Model(self.name, key, name, self.file.path, call.expr.line, table, columns=tuple(dict.fromkeys(columns)))
        for field, given in fields.items():
            yield from self._references(key, field, given)
        if HOLE in fields:
            yield self.relation(key, "", "", call, "key")

    def _feature(self, call: Term, listed: Term) -> Iterator[Finding]:
        """`{name: Cat.name, schema: CatSchema}`."""
        entry = classes.entries(listed)
        if not (named := entry.get("name")):
            return
        schema = entry.get("schema", named).origin()
        of_class = schema.part(1) if schema.method == "createForClass" else named.part(0)
        if symbol := next(filter(self.is_model, classes_of(of_class.value)), None):
            name = symbol.name if named.expr.text == "name" else named.text()
            options = classes.entries(classes.option(classes.decorator(symbol, "Schema"), 0))
            yield self.model(symbol, name, table=text_of(entry.get("collection") or options.get("collection")))
            yield Alias(self.key(name), symbol.id)
        else:
            yield from self._model(named.text(), call, schema)

    def _references(self, owner: str, name: str, given: Term, depth: int = _MAX_DEPTH) -> Iterator[Relation]:
        """A `ref` may lie deep in a field, within lists, objects and other schemas."""
        if not depth:
            return
        for item in map(Term.origin, given.items()):
            if item.is_call and item.method != "Schema":
                continue
            inner = classes.entries(item.part(1) if item.is_call else item)
            if named := inner.get("ref"):
                target = self.target(named.part(0) if named.op == Op.ATTRIBUTE and named.expr.text == "name" else named)
                yield self.relation(owner, name, target, item, "key")
            elif "refPath" in inner:
                yield self.relation(owner, name, ANY_MODEL, item, "key")
            for key, value in inner.items():
                yield from self._references(owner, name if key == "type" else f"{name}.{key}", value, depth - 1)

    def own_subject(self, term: Term) -> Subject | None:
        if term.method == "model" and term.arguments and _is_library(term):
            return Subject(self.key(term.part(1).text()))
        if term.op == Op.ATTRIBUTE and any(name.startswith("mongoose.models") for name in term.part(0).names()):
            return Subject(self.key(term.expr.text))
        return super().own_subject(term) or (self.subject(term.part(0), depth=8) if term.op == Op.NEW else None)

    def is_doubtful(self, call: Term) -> bool:
        """In a schema's own functions, `this` is its model or a document."""
        is_likely = call.receiver.expr.text == "this" or (call.method == "remove" and not call.arguments)
        return super().is_doubtful(call) or (is_likely and call.receiver.value is None)

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        for item in call.part(1).items() if call.method in self.loads else ():
            paths = classes.entries(item).get("path") or item
            yield from map(subject.then, paths.text().split())

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        return model.table or inflection.pluralize(model.name.lower())


def _is_library(call: Term | None) -> bool:
    """A connection is often handed in with no type, so a schema among the arguments counts too."""
    given = [call, *(each.origin() for each in call.arguments[1:2])] if call and call.is_call else []
    return any(is_call_of(each, *_PACKAGES) for each in given)
