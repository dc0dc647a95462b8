"""Laravel's Eloquent and its query builder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import classes_of, holder_of, last_name
from codewitness.frameworks.tables.findings import ANY_MODEL, Finding, Model, Scope
from codewitness.frameworks.tables.orm import Orm, Subject, by_side, table_named, words
from codewitness.frameworks.terms import Term, calls_in, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol

_PIVOTS = words("Illuminate.Pivot Illuminate.MorphPivot")
_BASES = _PIVOTS | words("Illuminate.Model Illuminate.User")
_JOINS = words("join leftJoin rightJoin crossJoin")


class Eloquent(Orm):
    name = "eloquent"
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
    sure = words("save saveMany forceDelete updateOrCreate firstOrCreate firstOrFail findOrFail paginate delete update")
    sides = by_side(
        key="belongsTo morphTo",
        reverse="hasOne hasMany morphOne morphMany",
        many_to_many="belongsToMany morphToMany morphedByMany",
        derived="hasOneThrough hasManyThrough",
    )

    def is_model(self, symbol: Symbol) -> bool:
        return bool(classes.outside_bases(symbol) & _BASES)

    def declarations(self) -> Iterator[Finding]:
        for symbol in filter(self.is_model, classes.classes_in(self.file)):
            yield self._model(symbol)
            for scope in classes.members(symbol):
                if scope.name.startswith("scope") and (name := scope.name.removeprefix("scope")):
                    yield Scope(symbol.id, name[0].lower() + name[1:])
        for call in calls_in(self.file, self.sides):
            if (method := holder_of(call)) and method.owner:
                target, name = self._related_class(call, method.owner)
                table = _pivot(call, method.owner.name, name)
                yield self.relation(method.owner.id, method.name, target, call, join_table=table or None)

    def _model(self, symbol: Symbol) -> Model:
        table = text_of(classes.inherited_attribute(symbol, "table"))
        if not table and classes.outside_bases(symbol) & _PIVOTS:
            table = inflection.underscore(inflection.singularize(symbol.name))
        if symbol.has("abstract"):
            return self.model(symbol, table=table, mapping="none")
        return self.model(symbol, table=table, mapping="own" if table else "own_unless_base")

    def _related_class(self, relation: Term, owner: Symbol) -> tuple[str, str]:
        """Its key and its name. Older code gives it as a string."""
        given = relation.part(1)
        if relation.method == "morphTo":
            return ANY_MODEL, ""
        is_own = {given.expr.text, given.part(0).expr.text} & {"self", "static", "__CLASS__"}
        if found := owner if is_own else next(classes_of(given.value), None):
            return found.id, found.name
        name = (given.expr.text if given.op == Op.STRING else given.file.dotted(given.at)).replace("\\", ".")
        name = last_name(name.removesuffix(".class"))
        return name and self.key(name), name

    def passes(self, name: str) -> bool:
        return super().passes(name) or name.startswith(("where", "orWhere", "orderBy", "select", "with", "having"))

    def own_subject(self, term: Term) -> Subject | None:
        if term.method == "table" and term.file.dotted(term.at).startswith("DB."):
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
        return model.table or inflection.tableize(model.name)


def _pivot(relation: Term, owner: str, target: str) -> str:
    if relation.method in ("morphToMany", "morphedByMany"):
        return text_of(relation.argument(2, "table")) or inflection.pluralize(text_of(relation.argument(1, "name")))
    if relation.method != "belongsToMany":
        return ""
    given = relation.argument(1, "table")
    if given is not None and any(classes_of(given.value)):
        return ""
    return text_of(given) or "_".join(sorted(map(inflection.underscore, (owner, target))))
