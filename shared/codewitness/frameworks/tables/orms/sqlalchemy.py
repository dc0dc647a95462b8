"""SQLAlchemy, with Flask-SQLAlchemy and SQLModel."""

from __future__ import annotations

import re
from collections.abc import Iterator

import inflection
from msgspec.structs import replace

from codewitness.frameworks import classes
from codewitness.frameworks.tables import columns
from codewitness.frameworks.tables.expressions import (
    class_around,
    holder_of,
    inherited_member,
    is_call_of,
    is_chosen,
    is_made_by,
    last_name,
)
from codewitness.frameworks.tables.findings import Finding, Model, Relation, table_in, table_key
from codewitness.frameworks.tables.orm import Orm, Subject, table_named, words
from codewitness.frameworks.terms import HOLE, Term, calls_in, lineage, once_per_symbol, returned, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol

_PACKAGES = ("sqlalchemy", "sqlmodel", "flask_sqlalchemy")
_BASES = words("sqlalchemy.DeclarativeBase sqlalchemy.DeclarativeBaseNoMeta sqlmodel.SQLModel flask_sqlalchemy.Model")
_STATEMENTS = words("select query insert update delete")
_TAKING_ROWS = words("add add_all merge delete bulk_save_objects bulk_insert_mappings bulk_update_mappings")
_TAKING_MODELS = words("get get_one get_or_404 refresh join outerjoin join_from select_from")
_NAMING_MODELS = _STATEMENTS | _TAKING_ROWS | _TAKING_MODELS
_GIVING_FIRST_ARGUMENT = _STATEMENTS | words("exec execute scalars scalar get get_one get_or_404 first_or_404")
"""What these give is about the same model as their first argument."""
_RELATIONSHIPS = words("relationship Relationship")
_KEYS = words("ForeignKey ForeignKeyConstraint Field")
_FLASK_WORD = re.compile(r"((?<=[a-z0-9])[A-Z]|(?!^)[A-Z](?=[a-z]))")


class SqlAlchemy(Orm):
    name = "sqlalchemy"
    describes_tables = True
    is_lazy = True
    builds = words("select query")
    finds = _TAKING_MODELS | words("all first one one_or_none first_or_404 paginate")
    reads = words("count")
    writes = _TAKING_ROWS | words("insert update")
    links = words("add append extend remove")
    keeps = words(
        """query __table__ filter filter_by where order_by limit offset options distinct unique scalars scalar
        scalar_one scalar_one_or_none values returning"""
    )

    def is_model(self, symbol: Symbol) -> bool:
        return _is_model(symbol)

    def declarations(self) -> Iterator[Finding]:
        for symbol in classes.classes_in(self.file):
            if (symbol.definition.bases or symbol.definition.decorators) and self.is_model(symbol):
                yield self._model(symbol)
                yield from self._keys_by_helpers(symbol)
            if not self.file.facts.calls_by_name.keys().isdisjoint(_RELATIONSHIPS):
                yield from self._relations(symbol)
        yield from self._tables_and_keys()

    def _tables_and_keys(self) -> Iterator[Finding]:
        tables_around: dict[int, str] = {}
        for call in calls_in(self.file, ("Table",)):
            if table := _core_table(call):
                yield self.table(table, call, (each.new for each in columns.of_alembic(table, call, first=2)))
                for column in call.parts:
                    tables_around |= {each.at: table_key(table) for each in (column, *column.parts)}
        for call in calls_in(self.file, _KEYS):
            holder, around = holder_of(call), class_around(call)
            owner = tables_around.get(call.at) or (around.id if around else "")
            # The key of a helper that gives a column is found where the helper is called.
            is_in_helper = not owner and holder and holder.definition.returns
            if (target := _referred(call)) and not is_in_helper:
                yield self.relation(owner, "", self._referred_key(target), call, "key")

    def _referred_key(self, column: Term) -> str:
        table = "" if is_chosen(column) else column.text().rpartition(".")[0]
        return table_key(table) if table and HOLE not in table else self.target(column)

    def _model(self, symbol: Symbol) -> Model:
        if table := _table(symbol):
            return self.model(symbol, table=table)
        return self.model(symbol, mapping="inherited")

    def _relations(self, symbol: Symbol) -> Iterator[Relation]:
        """A relationship follows the keys that columns declare."""
        attributes = classes.attributes(symbol)
        for field in classes.members(symbol):
            value = attributes.get(field.name)
            if field.label == "Function":
                # A mixin gives it from a `declared_attr`.
                value = Term(self.file, field.definition.returns[-1]) if field.definition.returns else None
            if value and value.method in _RELATIONSHIPS:
                yield self._relationship(symbol, field, value)

    def _relationship(self, model: Symbol, field: Symbol, call: Term) -> Relation:
        named, back = call.argument(0, "argument"), call.argument(None, "backref")
        target = self.target(named) if named else self.model_in(classes.declared_type(field))
        inverse = text_of(classes.option(back, 0, "name") or back)
        relation = self.relation(model.id, field.name, target, call, "either", inverse=inverse)
        between = call.argument(None, "secondary", "link_model")
        if between is None:
            return relation
        between = classes.lambda_result(between) or between
        subject = self.subject(between)
        if subject and not subject.steps and not table_in(subject.key):
            return replace(relation, side="many_to_many", join_model=subject.key)
        name = (subject and table_in(subject.key)) or between.text()
        return replace(relation, side="many_to_many", join_table=name if name and HOLE not in name else None)

    def _keys_by_helpers(self, symbol: Symbol) -> Iterator[Relation]:
        """As in `user_id = reference_col("users")`."""
        for value in classes.attributes(symbol).values():
            column = returned(value)
            for target in filter(None, map(_referred, [column, *column.parts] if column else ())):
                # Where the helper leaves the table open, its first argument is taken to name it.
                table = text_of(value.argument(0)) if target.text().startswith(HOLE) else HOLE
                key = self._referred_key(target) if HOLE in table else table_key(table)
                yield self.relation(symbol.id, "", key if table else "", value, "key")

    def accesses(self) -> Iterator[Finding]:
        yield from super().accesses()
        yield from self.changed_rows(words("commit flush"))

    def subjects(self, call: Term) -> list[Subject]:
        if call.method in _TAKING_ROWS and (relation := self.subject(call.receiver)):
            return [relation]
        if call.method in _NAMING_MODELS and call.arguments and _is_library(call):
            count = None if call.method in ("select", "query", "join_from") else 1
            found = [each for argument in call.arguments[:count] for each in self._named_in(argument)]
            if found or call.method in _TAKING_ROWS:
                return found
        return super().subjects(call)

    def _named_in(self, argument: Term) -> list[Subject]:
        """A column stands for its model, within a function such as `count` too."""
        while argument.is_call and argument.arguments and argument.receiver.expr.text == "func":
            argument = argument.arguments[0]
        found = self.subjects_in(argument)
        is_column = argument.op == Op.ATTRIBUTE and argument.part(0).expr.text[:1].isupper()
        # That of a `Table` is reached as in `orders.c.id`.
        if is_column or any("c" in each.steps for each in found):
            return [Subject(each.key) for each in found]
        return found

    def is_doubtful(self, call: Term) -> bool:
        is_write = call.method in _TAKING_ROWS or call.method in ("insert", "update")
        return is_write and bool(call.arguments) and _is_library(call)

    def own_subject(self, term: Term) -> Subject | None:
        if found := super().own_subject(term):
            return found
        if not term.is_call:
            return None
        if _core_table(term):
            return table_named(term.argument(0, "name"))
        if term.method in _GIVING_FIRST_ARGUMENT and term.arguments and _is_library(term):
            return self.subject(term.arguments[0], depth=8)
        return self.subject(term.receiver, depth=2) if term.method == "model_validate" else None


@once_per_symbol
def _is_model(symbol: Symbol) -> bool:
    if classes.outside_bases(symbol) & _BASES:
        return True
    if inherited_member(symbol, "__tablename__"):
        return True
    return any(base.origin().method == "declarative_base" for base in classes.written_bases(symbol))


def _referred(call: Term) -> Term | None:
    """The column that a foreign key refers to."""
    if call.method not in _KEYS:
        return None
    if call.method == "Field":
        return call.argument(None, "foreign_key")
    is_library = is_call_of(call, *_PACKAGES) or call.receiver.expr.text == "db"
    given = call.argument(0, "column") if call.method == "ForeignKey" else call.argument(1, "refcolumns")
    return next(iter(given.items()), None) if given and is_library else None


def _is_library(call: Term) -> bool:
    """A session that is handed in often has no declared type, so its customary names count too."""
    receiver = call.receiver
    is_customary = receiver.value is None and re.fullmatch(r"(\w*_)?(session|db|sess)", receiver.expr.text)
    return bool(is_customary) or is_call_of(call, *_PACKAGES) or is_made_by(receiver, *_PACKAGES)


def _core_table(call: Term) -> str:
    is_table = any(name.startswith(_PACKAGES) and last_name(name) == "Table" for name in call.callee_names())
    return text_of(call.argument(0, "name")) if is_table else ""


def _table(symbol: Symbol) -> str:
    """Empty for an abstract class, and for one that shares the table of its base."""
    own = classes.attributes(symbol)
    if "__table__" in own:
        return _core_table(own["__table__"].origin()) or HOLE
    is_sqlmodel = "sqlmodel.SQLModel" in classes.outside_bases(symbol)
    if classes.flag(own.get("__abstract__")) or (is_sqlmodel and not _says_table(symbol)):
        return ""
    if "__tablename__" in own:
        return own["__tablename__"].text()
    return symbol.name.lower() if is_sqlmodel else _made_up_name(symbol)


def _made_up_name(symbol: Symbol) -> str:
    """By a base's `declared_attr`, or by Flask-SQLAlchemy. A subclass needs a key of its own to get a table."""
    bases = lineage(symbol)[1:]
    if bases and not _has_key(symbol) and symbol not in lineage(bases[0]) and _table(bases[0]):
        return ""
    computed = next(filter(None, (classes.member(each, "__tablename__") for each in bases)), None)
    if computed is not None and computed.label == "Function":
        return _computed(computed, symbol)
    outside = classes.outside_bases(symbol)
    if "flask_sqlalchemy.Model" in outside:
        # Unlike `db.Model`, the class that the package exports maps nothing.
        is_mixin = all(base.origin().op == Op.IMPORTED for base in classes.written_bases(symbol)) and not bases
        return "" if is_mixin else _FLASK_WORD.sub(r"_\1", symbol.name).lower().lstrip("_")
    # With a key it is mapped, so something that was not seen names its table. The declarative base itself never is.
    is_base = not bases and "sqlalchemy.DeclarativeBase" in outside
    return HOLE if _has_key(symbol) and not is_base else ""


def _has_key(symbol: Symbol) -> bool:
    return any(classes.option(value, None, "primary_key") for value in classes.attributes(symbol).values())


def _computed(function: Symbol, model: Symbol) -> str:
    """The usual `declared_attr` gives the class's name in lower case or in snake case, perhaps with more around it."""
    results = [Term(function.file, each) for each in function.file.policy.result_expressions(function)]
    if len(results) != 1:
        return HOLE
    pieces = results[0].parts if results[0].op in (Op.TEMPLATE, Op.BINARY) else results
    return "".join(_piece_of_name(each, model.name) for each in pieces)


def _piece_of_name(piece: Term, name: str) -> str:
    if piece.method == "lower" and piece.receiver.expr.text == "__name__":
        return name.lower()
    if re.search("snake|underscore|decamel", piece.method) and piece.part(1).expr.text == "__name__":
        return inflection.underscore(name)
    return piece.expr.text if piece.op == Op.STRING else HOLE


def _says_table(symbol: Symbol) -> bool:
    """Whether `table=True` stands among the bases."""
    file, own = symbol.file, symbol.definition
    keywords = (each for each in file.exprs if each.op == Op.KEYWORD and each.text == "table")
    given = (each for each in keywords if each.scope == own.scope and own.start_line <= each.line <= own.end_line)
    return any(Term(file, each.parts[0]).flag() for each in given)
