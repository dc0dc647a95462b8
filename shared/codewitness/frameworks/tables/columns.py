"""The columns and keys that migrations declare by calls: those of Rails, Laravel, Knex, Sequelize and Alembic."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import chain, last_name, start_of
from codewitness.frameworks.tables.findings import Column
from codewitness.frameworks.tables.orm import words
from codewitness.frameworks.terms import HOLE, Term, binding_scope, calls_in, returned, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import File

_NO_COLUMN = re.compile(
    r"(drop_|remove_)?(index|unique|primary|full_text|spatial_index|\w+_constraint)|engine|charset|collat\w+|comment"
)
"""Calls that declare no column. These and the following names are in snake case."""
_IMPLIED = {
    **dict.fromkeys(("id", "increments", "big_increments"), "id"),
    **dict.fromkeys(("timestamps", "timestamps_tz", "nullable_timestamps"), "created_at updated_at"),
    **dict.fromkeys(("soft_deletes", "soft_deletes_tz"), "deleted_at"),
    "remember_token": "remember_token",
    "uuid": "uuid",
}
"""The columns of a call that names none."""
_DROPS = words("drop_column drop_columns remove remove_column remove_columns drop_constrained_foreign_id")
_REFERENCES = words("references belongs_to add_reference")


def calls_by_block(file: File) -> dict[int, list[Term]]:
    """For each call that takes a function, the last call of each chain that uses that function's parameter."""
    found, calls = defaultdict(list), calls_in(file)
    followed = {each.receiver.at for each in calls}
    for last in calls:
        if last.at in followed:
            continue
        first = start_of(last)
        builder = first.receiver if first.receiver.op == Op.NAME else first.part(1)
        scope = binding_scope(builder)
        if scope and scope.symbol and next(iter(scope.names)) == builder.expr.text:
            found[scope.symbol.definition.context].append(last)
    return found


def of_builder(table: str, call: Term, given: list[Term]) -> Iterator[Column]:
    """`call` ends a chain such as `t.integer("user_id").references("users.id")`. `given` are its first arguments."""
    links = {inflection.underscore(each.method): each for each in takewhile(attrgetter("is_call"), chain(call))}
    verb, first = list(links.items())[-1]
    names = [text_of(item) for each in given for item in each.items()]
    place = call.file.path, first.expr.line, table
    if _NO_COLUMN.fullmatch(verb):
        return
    if verb in _IMPLIED and (not names or HOLE in names[0]):
        yield from (Column(*place, name) for name in _IMPLIED[verb].split())
    elif verb in _DROPS and names:
        yield from (Column(*place, old=name) for name in names)
    elif verb in ("rename", "rename_column") and len(names) == 2:
        yield Column(*place, old=names[0], new=names[1])
    elif verb == "drop_foreign" and names:
        yield Column(*place, constraint=f"{names[0]}_foreign")
    elif not names or verb.startswith(("drop", "remove")):
        yield Column(*place, HOLE)
    elif verb.endswith("morphs") or first.argument(None, "polymorphic"):
        yield from (Column(*place, f"{names[0]}_{ending}") for ending in ("type", "id"))
    elif verb.endswith("foreign_key"):
        name = text_of(first.argument(None, "column")) or f"{inflection.singularize(names[0])}_id"
        yield Column(*place, name, target=names[0])
    else:
        name, noun = _column_and_noun(verb, names, given[0])
        yield Column(*place, name, target=_referred(inflection.pluralize(noun), first, links))


def _column_and_noun(verb: str, names: list[str], given: Term) -> tuple[str, str]:
    """The name of a column, and of what it would refer to as a key: `user_id` and `user`."""
    if verb in _REFERENCES:
        return f"{names[0]}_id", names[0]
    if verb == "foreign_id_for":
        noun = inflection.underscore(last_name(given.dotted.removesuffix(".class")))
        return names[1] if len(names) > 1 else f"{noun}_id", noun
    return names[0], names[0].rpartition("_")[0]


def _referred(guessed: str, first: Term, links: dict[str, Term]) -> str:
    """The table that a column is a key to. Empty if it is no key."""
    if (option := first.argument(None, "foreign_key")) and option.flag() is not False:
        return text_of(classes.entries(option).get("to_table")) or guessed
    if named := links.get("on") or links.get("in_table") or links.get("constrained"):
        return text_of(named.argument(0, "table")) or guessed
    if (reference := links.get("references")) and reference != first:
        return text_of(reference.argument(0)).rpartition(".")[0] or HOLE
    return ""


def of_attributes(table: str, call: Term, attributes: dict[str, Term]) -> Iterator[Column]:
    """As in `{userId: {references: {model: "Users"}}}`."""
    for name, attribute in attributes.items():
        target = classes.entries(attribute).get("references")
        for part in ("model", "tableName"):
            target = classes.entries(target).get(part) or target
        yield Column(call.file.path, call.expr.line, table, name, target=text_of(target).partition("(")[0])


def of_alembic(table: str, creation: Term, first: int = 1) -> Iterator[Column]:
    """Of `create_table` or `Table`, whose columns start at the argument `first`."""
    for item in _spread_out(creation.arguments[first:]):
        line = item.expr.line if item.file is creation.file else creation.expr.line
        place = creation.file.path, line, table
        given = [text_of(next(iter(each.items()), None)) for each in item.arguments]
        if item.method == "Column" and given:
            key = next((each for each in item.arguments if each.method == "ForeignKey"), None)
            yield Column(*place, given[0], target=text_of(classes.option(key, 0)).rpartition(".")[0])
        elif item.method == "ForeignKeyConstraint" and len(given) > 1:
            yield Column(*place, given[0], target=given[1].rpartition(".")[0] or HOLE)
        elif not item.method.endswith(("Constraint", "Index")):
            yield Column(*place, HOLE)


def _spread_out(arguments: list[Term]) -> Iterator[Term]:
    """A function may give several columns, as in `*timestamps()`."""
    for argument in arguments:
        given = returned(argument.part(0)) if argument.op == Op.SPREAD else None
        yield from (item.origin() for item in (given or argument).items())
