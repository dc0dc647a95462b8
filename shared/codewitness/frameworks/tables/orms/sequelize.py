"""Sequelize, with sequelize-typescript."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import classes_of, properties
from codewitness.frameworks.tables.findings import Alias, Finding, Model, Option, Relation, table_key
from codewitness.frameworks.tables.orm import Orm, Subject, by_side, words
from codewitness.frameworks.terms import HOLE, Term, calls_in, text_of
from codewitness.graph.facts import NAMING_OPS, Op

_NAMING_OPTIONS = ("freezeTableName", "underscored")
_MAX_DEPTH = 5


class Sequelize(Orm):
    name = "sequelize"
    bases = words("sequelize.Model sequelize-typescript.Model core.Model")
    finds = words("findAll findOne findByPk findById findOrCreate findOrBuild findCreateFind reload")
    reads = words("findAndCountAll count max min sum")
    writes = words(
        "create bulkCreate update upsert destroy save restore truncate increment decrement findOrCreate findCreateFind"
    )
    keeps = words("build scope unscoped schema")
    distinctive = words("findByPk findAndCountAll bulkCreate findOrCreate")
    sides = by_side(
        key="belongsTo BelongsTo ForeignKey",
        reverse="hasOne HasOne hasMany HasMany",
        many_to_many="belongsToMany BelongsToMany",
    )

    def declarations(self) -> Iterator[Finding]:
        for symbol in filter(self.is_model, classes.classes_in(self.file)):
            if table := classes.decorator(symbol, "Table"):
                yield from self._model(symbol.id, symbol.name, classes.option(table, 0), symbol.definition.start_line)
            for field in classes.members(symbol):
                if found := classes.decorator(field, *self.sides):
                    yield self._association(symbol.id, field.name, found, classes.option(found, 1))
        for call in calls_in(self.file, ("define", "init", "Sequelize", *self.sides)):
            if name := _defined_name(call):
                yield from self._model(self.key(name), name, call.argument(2), call.expr.line, call.part(2))
            elif call.method == "init":
                for symbol in filter(self.is_model, classes_of(call.receiver.value)):
                    yield from self._model(symbol.id, symbol.name, call.argument(1), call.expr.line, call.part(1))
            elif call.method in self.sides and call.receiver.at:
                options = classes.entries(call.argument(1))
                name = text_of(options.get("as"))
                yield self._association(self.target(call.receiver), name, call, options.get("through"))
            elif call.method == "Sequelize":
                yield from self._defaults(call)

    def _defaults(self, connection: Term) -> Iterator[Option]:
        options = classes.entries(connection.arguments[-1] if connection.arguments else connection)
        defaults = classes.entries(options.get("define"))
        yield from (Option(self.name, name, "true") for name in _NAMING_OPTIONS if classes.flag(defaults.get(name)))

    def _model(
        self, key: str, name: str, given: Term | None, line: int, attributes: Term | None = None
    ) -> Iterator[Finding]:
        options = classes.entries(given)
        name = text_of(options.get("modelName")) or name
        declared = properties(attributes) if attributes else {}
        # The library adds columns of its own, for keys and times.
        columns = (*(text_of(classes.entries(each).get("field")) or field for field, each in declared.items()), HOLE)
        yield Model(self.name, key, name, self.file.path, line, text_of(options.get("tableName")), columns=columns)
        yield from self._keys(key, declared.values())
        # Applications register a model under its name, and often capitalise the variable that holds it.
        yield Alias(self.key(name[0].upper() + name[1:]), key)
        yield Alias(self.key(inflection.singularize(name).lower()), key, is_default=True)
        for option in _NAMING_OPTIONS:
            if (value := classes.flag(options.get(option))) is not None:
                yield Option(self.name, f"{key} {option}", str(value).lower())

    def _keys(self, owner: str, attributes: Iterable[Term]) -> Iterator[Relation]:
        for attribute in attributes:
            if given := classes.entries(attribute).get("references"):
                far = classes.entries(given).get("model") or given
                target = table_key(far.text()) if far.origin().op == Op.STRING else self.target(far)
                yield self.relation(owner, "", target, far, "key")

    def _association(self, owner: str, name: str, call: Term, through: Term | None) -> Relation:
        target = self.target(classes.option(call, 0))
        if through is None or not call.method.endswith("ToMany"):
            return self.relation(owner, name, target, call)
        through = classes.entries(through).get("model") or through
        if through.origin().op == Op.STRING:
            return self.relation(owner, name, target, call, join_table=through.text())
        return self.relation(owner, name, target, call, join_model=self.target(through))

    def model_in(self, given: Term) -> str:
        """Where a model is certain, as in `db.user.hasMany(db.post)`, a name in lower case will do."""
        return super().model_in(given) or (self.key(given.expr.text) if given.op in NAMING_OPS else "")

    def own_subject(self, term: Term) -> Subject | None:
        """Models are mostly gathered at run time in an object, as in `db.User`, so there they go by their names."""
        if found := super().own_subject(term):
            return found
        if name := _defined_name(term):
            return Subject(self.key(name))
        is_unknown = term.op in (*NAMING_OPS, Op.IMPORTED) and term.value is None and term.origin().op != Op.CALL
        return Subject(self.key(term.expr.text)) if is_unknown and term.expr.text[:1].isupper() else None

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        for argument in call.arguments:
            yield from self._included(argument, _MAX_DEPTH)

    def _included(self, options: Term, depth: int) -> Iterator[Subject]:
        included = classes.entries(options).get("include") if depth else None
        for item in included.items() if included else ():
            yield from self.subjects_in(classes.entries(item).get("model") or item)
            yield from self._included(item, depth - 1)

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        is_frozen, is_underscored = (
            settings.get(f"{model.key} {option}", settings.get(option)) == "true" for option in _NAMING_OPTIONS
        )
        if model.table or is_frozen:
            return model.table or model.name
        plural = inflection.pluralize(model.name)
        return inflection.underscore(plural) if is_underscored else plural


def _defined_name(call: Term) -> str:
    """The instance is often a parameter with no type, under its customary name."""
    if call.method != "define" or len(call.arguments) < 2:
        return ""
    receiver = call.receiver
    is_library = "sequelize" in receiver.expr.text.lower() or any("sequelize" in name for name in receiver.types())
    return call.arguments[0].text() if is_library else ""
