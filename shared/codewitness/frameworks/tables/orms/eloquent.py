"""Laravel's Eloquent and its query builder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import (
    class_around,
    classes_of,
    holder_of,
    is_chosen,
    last_name,
    start_of,
)
from codewitness.frameworks.tables.findings import ANY_MODEL, Finding, Model, Option, Relation, Scope
from codewitness.frameworks.tables.orm import Orm, Subject, by_side, table_named, words
from codewitness.frameworks.terms import HOLE, Term, calls_in, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol

_PIVOTS = words("Illuminate.Pivot Illuminate.MorphPivot")
_JOINS = words("join leftJoin rightJoin crossJoin")


class Eloquent(Orm):
    name = "eloquent"
    bases = _PIVOTS | words("Illuminate.Model Illuminate.User")
    is_lazy = True
    builds = words(
        """query newQuery where whereIn whereNotIn whereNull whereNotNull orWhere orderBy orderByDesc latest oldest
        select limit take skip offset groupBy distinct when withTrashed onlyTrashed lockForUpdate"""
    )
    finds = words(
        """all get find findMany findOrFail first firstWhere firstOrFail firstOrNew sole paginate simplePaginate cursor
        lazy fresh refresh firstOrCreate updateOrCreate"""
    )
    reads = words("count sum avg min max exists doesntExist pluck value chunk chunkById")
    writes = words(
        """save saveQuietly saveMany create createMany forceCreate insert insertGetId insertOrIgnore update upsert
        updateOrCreate updateOrInsert firstOrCreate delete forceDelete destroy restore truncate
        increment decrement touch"""
    )
    links = words("attach detach sync syncWithoutDetaching toggle updateExistingPivot")
    keeps = words("fill forceFill make newInstance replicate factory getQuery toBase having addSelect scopes clone")
    loads = _JOINS | words("with load loadMissing withCount has whereHas doesntHave whereDoesntHave")
    distinctive = words(
        "save saveMany forceDelete updateOrCreate firstOrCreate firstOrFail findOrFail paginate delete update"
    )
    sides = by_side(
        key="belongsTo morphTo",
        reverse="hasOne hasMany morphOne morphMany",
        many_to_many="belongsToMany morphToMany morphedByMany",
        derived="hasOneThrough hasManyThrough",
    )

    def declarations(self) -> Iterator[Finding]:
        for symbol in filter(self.is_model, classes.classes_in(self.file)):
            yield self._model(symbol)
            for scope in classes.members(symbol):
                if scope.name.startswith("scope") and (name := scope.name.removeprefix("scope")):
                    yield Scope(symbol.id, name[0].lower() + name[1:])
        for call in calls_in(self.file, self.sides):
            if (method := holder_of(call)) and method.owner:
                yield self._relation(method.owner, method.name, call)
        for call in calls_in(self.file, ("using",)):
            yield from self._pivot_table(call)

    def _model(self, symbol: Symbol) -> Model:
        table = text_of(classes.inherited_attribute(symbol, "table"))
        if not table and classes.outside_bases(symbol) & _PIVOTS:
            table = inflection.underscore(inflection.singularize(symbol.name))
        if symbol.has("abstract"):
            return self.model(symbol, table=table, mapping="none")
        return self.model(symbol, table=table, mapping="own" if table else "own_unless_base")

    def _relation(self, owner: Symbol, name: str, call: Term) -> Relation:
        if call.method == "morphTo":
            return self.relation(owner.id, name, ANY_MODEL, call)
        target, target_name = self._class_in(call.part(1), owner)
        join_table = join_model = None
        if call.method in ("morphToMany", "morphedByMany"):
            join_table = text_of(call.argument(2, "table")) or inflection.pluralize(text_of(call.argument(1, "name")))
        elif call.method == "belongsToMany":
            given = call.argument(1, "table")
            if given is None or given.op == Op.LITERAL:
                join_table = "_".join(sorted(map(inflection.underscore, (owner.name, target_name or HOLE))))
            elif any(classes_of(given.value)) or "\\" in given.text():
                join_model, _ = self._class_in(given, owner)
            else:
                join_table = given.text()
        return self.relation(owner.id, name, target, call, join_table=join_table or None, join_model=join_model)

    def _pivot_table(self, using: Term) -> Iterator[Option]:
        """In `belongsToMany(...)->using(Pivot::class)`, the pivot class gets the relation's table."""
        call, owner = start_of(using), class_around(using)
        if owner and call.method in self.sides and (table := self._relation(owner, "", call).join_table):
            yield from (Option(self.name, pivot.id, table) for pivot in classes_of(using.part(1).value))

    def _class_in(self, given: Term, owner: Symbol) -> tuple[str, str]:
        """Its key and its name, or else empty. Older code gives it as a string."""
        is_property = given.op == Op.ATTRIBUTE and given.expr.text.startswith("$")
        if is_property or is_chosen(given):
            return "", ""
        if found := owner if given.expr.text == "__CLASS__" else next(classes_of(given.value), None):
            return found.id, found.name
        origin = given.origin()
        if origin.is_call:
            return "", ""
        written = origin.expr.text if origin.op == Op.STRING else origin.dotted
        name = last_name(written.replace("\\", "."))
        return name and self.key(name), name

    def passes(self, name: str) -> bool:
        return super().passes(name) or name.startswith(("where", "orWhere", "orderBy", "select", "with", "having"))

    def own_subject(self, term: Term) -> Subject | None:
        if term.method == "table" and term.dotted.startswith("DB."):
            return table_named(term.argument(0))
        if term.method in self.sides and term.arguments:
            return super().own_subject(term.arguments[0])
        return super().own_subject(term)

    def subjects(self, call: Term) -> list[Subject]:
        """To declare a relation, with its conditions, reads nothing yet."""
        return [] if call.receiver.method in self.sides and call.method in self.builds else super().subjects(call)

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        if call.method in _JOINS:
            yield from filter(None, [table_named(call.argument(0))])
        else:
            yield from super().related(call, subject)

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        return settings.get(model.key) or model.table or inflection.tableize(model.name)
