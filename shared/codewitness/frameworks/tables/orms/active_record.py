"""Rails's Active Record."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property, partial

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import class_around, holder_of
from codewitness.frameworks.tables.findings import ANY_MODEL, Alias, Finding, Model, Option, Relation, Scope
from codewitness.frameworks.tables.orm import Orm, Subject, by_side, with_variants, words
from codewitness.frameworks.terms import Term, binding_scope, calls_in, lineage, terms_in, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol

_LOOPS = words("each find_each each_with_index map flat_map tap in_batches find_in_batches")
_with_bangs = partial(with_variants, pattern="{}!")


class ActiveRecord(Orm):
    name = "active_record"
    bases = words("ActiveRecord.Base ApplicationRecord.ApplicationRecord")
    is_lazy = True
    builds = words(
        """all where not or and order reorder limit offset select distinct group having unscoped unscope rewhere merge
        lock readonly references from none"""
    )
    finds = _with_bangs("find find_by first last take sole find_or_create_by find_or_initialize_by first_or_create")
    finds |= words("reload find_by_sql to_a")
    reads = _LOOPS - {"tap"} | words("count sum average minimum maximum pluck pick ids exists? any? empty? many? size")
    writes = _with_bangs(
        """save create update destroy insert insert_all increment decrement toggle find_or_create_by create_or_find_by
        first_or_create"""
    ) | words(
        """delete delete_all delete_by destroy_all destroy_by update_all update_attribute update_attributes
        update_column update_columns update_counters increment_counter decrement_counter upsert upsert_all touch"""
    )
    keeps = words("new build dup class tap presence")
    loads = words("includes joins left_joins left_outer_joins preload eager_load")
    distinctive = _with_bangs("save destroy") | words(
        "create! update! update_all delete_all destroy_all update_column update_columns update_attribute pluck find_by"
    )
    sides = by_side(key="belongs_to delegated_type", reverse="has_one has_many", many_to_many="has_and_belongs_to_many")

    def declarations(self) -> Iterator[Finding]:
        for symbol in classes.classes_in(self.file):
            prefix = classes.member(symbol, "self.table_name_prefix")
            if prefix and prefix.file is self.file and prefix.definition.returns:
                yield Option(self.name, _full_name(symbol), Term(self.file, prefix.definition.returns[0]).text())
            if self.is_model(symbol):
                yield from self._model(symbol)
        for macro in calls_in(self.file, (*self.sides, "scope")):
            # It may stand in a block, as in the `included` of a concern.
            holder, name = holder_of(macro), text_of(macro.argument(0))
            if holder and holder.label == "Class" and name:
                yield Scope(holder.id, name) if macro.method == "scope" else self._association(holder, macro, name)
        for call in calls_in(self.file, ("isolate_namespace",)):
            engine = self.file.dotted(call.part(1).at)
            yield Option(self.name, engine, inflection.underscore(engine).replace(".", "_") + "_")

    def _model(self, symbol: Symbol) -> Iterator[Finding]:
        table = next((text_of(each.argument(0)) for each in _macros(symbol) if each.method == "table_name="), "")
        parents = [each for each in lineage(symbol)[1:] if each.definition.kind == "class" and not _is_abstract(each)]
        mapping = "none" if _is_abstract(symbol) else "inherited" if parents and not table else "own"
        yield self.model(symbol, name=_full_name(symbol), table=table, mapping=mapping)
        yield Alias(self.key(symbol.name), symbol.id, is_default=True)
        outer = symbol.enclosing()
        if outer and outer.label == "Class" and self.is_model(outer):
            yield Option(self.name, _full_name(outer), inflection.underscore(outer.name) + "_")

    def _association(self, model: Symbol, macro: Term, name: str) -> Relation:
        noun = text_of(macro.argument(None, "source")) or name
        guessed = inflection.camelize(inflection.singularize(noun) if macro.method.endswith("many") else noun)
        named = (text_of(macro.argument(None, "class_name", "source_type")) or guessed).strip(":").replace("::", ".")
        target = ANY_MODEL if macro.argument(None, "polymorphic", "types") else self.key(named)
        if through := text_of(macro.argument(None, "through")):
            path = through, noun, inflection.singularize(noun)
            return self.relation(model.id, name, target, macro, "derived", through=path)
        join_table = text_of(macro.argument(None, "join_table")) if macro.method == "has_and_belongs_to_many" else None
        return self.relation(model.id, name, target, macro, join_table=join_table)

    def passes(self, name: str) -> bool:
        return super().passes(name) or name.startswith("find_by_")

    def subjects(self, call: Term) -> list[Subject]:
        own = self._self_at(call) if call.part(0).op == Op.NAME else None
        return [own] if own else super().subjects(call)

    def own_subject(self, term: Term) -> Subject | None:
        if found := super().own_subject(term):
            return found
        if term.is_call and term.part(0).op == Op.NAME:
            return self._on_self(term, term.method)
        if term.op != Op.NAME or term.origin() != term:
            return None
        if term.expr.text.startswith("@"):
            return self._instance_variables.get(term.expr.text)
        scope = binding_scope(term)
        if scope is None:
            return self._on_self(term, term.expr.text) if term.expr.text.islower() else None
        loop = term.beside(scope.symbol.definition.context if scope.symbol else 0)
        return self.subject(loop.receiver, depth=8) if loop.method in _LOOPS else None

    def _on_self(self, term: Term, name: str) -> Subject | None:
        own = self._self_at(term)
        return own and self.follow(own, name)

    def _self_at(self, term: Term) -> Subject | None:
        owner = class_around(term)
        return Subject(owner.id) if owner and self.is_model(owner) else None

    @cached_property
    def _instance_variables(self) -> dict[str, Subject | None]:
        """One method often sets what another uses. It counts if all assignments that say anything agree."""
        # An assignment may use another of these variables, which must not start this again.
        self.__dict__["_instance_variables"] = {}
        found: dict[str, set[Subject]] = {}
        for binding in self.file.facts.bindings:
            if binding.name.startswith("@") and (subject := self.subject(Term(self.file, binding.value))):
                found.setdefault(binding.name, set()).add(subject)
        return {name: subjects.pop() for name, subjects in found.items() if len(subjects) == 1}

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        """A setting is the prefix of a module's tables. The innermost module that has one gives it."""
        *outer, name = model.name.split(".")
        prefixes = (settings.get(".".join(outer[:count])) for count in range(len(outer), 0, -1))
        return model.table or next(filter(None, prefixes), "") + inflection.tableize(name)

    @staticmethod
    def join_table_of(relation: Relation, tables: tuple[str, str]) -> str:
        """In the order of the alphabet, with a prefix that both share written once."""
        first, second = sorted(tables)
        prefix = first[: first.rfind("_") + 1]
        return f"{first}_{second.removeprefix(prefix)}"


def _full_name(symbol: Symbol) -> str:
    return ".".join(symbol.nesting())


def _macros(symbol: Symbol) -> list[Term]:
    """The calls in a class's own body."""
    file, body = symbol.file, symbol.definition.body
    return [call for call in terms_in(file, Op.CALL) if call.expr.scope == body]


def _is_abstract(symbol: Symbol) -> bool:
    if symbol.name.endswith("ApplicationRecord"):
        return True
    return any(each.method == "abstract_class=" and classes.flag(each.argument(0)) for each in _macros(symbol))
