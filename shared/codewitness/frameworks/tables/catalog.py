"""Gives each model its table and each relation its ends, and follows an access to the tables that it touches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from codewitness.frameworks.tables.findings import (
    ANY_MODEL,
    TABLE,
    Access,
    Finding,
    Model,
    Option,
    Relation,
    Scope,
    all_of,
    key_of,
    table_in,
    table_key,
)
from codewitness.frameworks.tables.names import Names
from codewitness.frameworks.tables.orm import Orm
from codewitness.frameworks.terms import HOLE

_PREFERENCE = ("own", "inherited", "none", "own_unless_base", "own_unless_derived")
"""Several files may tell of one model. The mapping that comes first here stands."""
_NAMES_OF_JOIN_ROWS = ("through", "pivot")
"""What Django and Laravel call the rows that make up a many-to-many relation."""


class Link(NamedTuple):
    """A relation, with the keys of the models at its ends. One that is not known is empty."""

    relation: Relation
    owner: str
    target: str
    join_table: str


class Catalog:
    def __init__(self, findings: list[Finding], orms: Mapping[str, type[Orm]]) -> None:
        self.orms = orms
        self.models = _merged(all_of(Model, findings))
        self.in_use = {TABLE, *(model.orm for model in self.models.values())}
        self.resolve = Names(findings, self.models).resolve
        self.heirs: dict[str, list[str]] = defaultdict(list)
        for model in self.models.values():
            for base in model.bases:
                self.heirs[base].append(model.key)
        self._settings: dict[str, dict[str, str]] = defaultdict(dict)
        for option in all_of(Option, findings):
            self._settings[option.orm][option.name] = option.value
        self._scopes = {(scope.model, scope.name) for scope in all_of(Scope, findings)}
        self.links: list[Link] = []
        self._steps: dict[tuple[str, str], Link] = {}
        """By the key of a model and a name."""
        # One that goes through others needs those to be there.
        for relation in sorted(dict.fromkeys(all_of(Relation, findings)), key=lambda each: bool(each.through)):
            for owner in self._owners(relation):
                self._add(self._link(relation, owner))
        self._relation_names = {name for _, name in (*self._steps, *self._scopes)}

    def table(self, key: str) -> str:
        """Empty for what has none."""
        model = self.models.get(key)
        if model is None:
            return table_in(key)
        owners = [base for base in model.bases if base in self.models and self.models[base].mapping.startswith("own")]
        if model.mapping == "inherited" or (model.mapping == "own_unless_derived" and owners):
            return self.table(owners[0]) if owners and key not in self.models[owners[0]].bases else ""
        if model.mapping == "none" or (model.mapping == "own_unless_base" and key in self.heirs):
            return ""
        return self.orms[model.orm].table_of(model, self._settings[model.orm])

    def touched(self, access: Access) -> list[str] | None:
        """None if the model, or a relation on the way, is not known. A HOLE stands for a table that is not."""
        key = self.resolve(access.subject, access.path)
        if not key and access.is_sql and not access.steps:
            return [access.subject.partition(":")[2]]
        is_linking = access.only_links and access.label == "WRITES"
        join_table = ""
        for name in access.steps:
            if join_table and name in _NAMES_OF_JOIN_ROWS:
                key, join_table = table_key(join_table), ""
            elif link := self._step(key, name):
                key, join_table = link.target, link.join_table
                if is_linking and link.relation.side == "many_to_many" and not join_table:
                    return [HOLE]
            elif not any((owner, name) in self._scopes for owner in self._lineage(key)):
                return None
        # With no join table, to link a row is to write its key. Prisma's reader reports such writes apart.
        writes_no_row = join_table or not access.steps or access.orm == "prisma"
        if is_linking and writes_no_row:
            return [join_table]
        table = self.table(key)
        return [table, join_table] if table else None

    def lazy_loads(self) -> Iterator[tuple[Relation, str, str]]:
        """Each relation whose mere use reads a table, with one of its names and that table, which may be `*`."""
        for (_, name), (relation, _, target, join_table) in self._steps.items():
            if not self.orms[relation.orm].is_lazy:
                continue
            if target or join_table:
                yield from ((relation, name, table) for table in (self.table(target), join_table) if table)
            elif relation.target in ("", ANY_MODEL):
                yield relation, name, "*"

    def may_follow(self, access: Access) -> bool:
        """Whether an access on an unknown object goes by the name of some model's relation."""
        return not access.subject and not self._relation_names.isdisjoint(access.steps)

    def _lineage(self, key: str) -> tuple[str, ...]:
        return (key, *self.models[key].bases) if key in self.models else (key,)

    def _step(self, key: str, name: str) -> Link | None:
        return next(filter(None, (self._steps.get((owner, name)) for owner in self._lineage(key))), None)

    def _owners(self, relation: Relation) -> list[str]:
        """The models that have a relation. An empty key stands for one that is not known."""
        declarer = self.resolve(relation.model, relation.path)
        if self.table(declarer):
            return [declarer]
        if declarer or relation.model in self.heirs:
            # That of an abstract class or a mixin goes to the topmost heirs with a table.
            heirs = [each for each in self.heirs.get(relation.model, ()) if self.table(each)]
            return [each for each in heirs if set(self.models[each].bases).isdisjoint(heirs)]
        # A class that is no model may use the same words, as a serializer does with `has_many`.
        is_unknown = not relation.model or relation.model.startswith(key_of(relation.orm, ""))
        return [""] if is_unknown and (relation.orm in self.in_use or relation.join_table) else []

    def _link(self, relation: Relation, owner: str) -> Link:
        target = self.resolve(relation.target, relation.path)
        if relation.through and (first := self._step(owner, relation.through[0])):
            second = next(filter(None, (self._step(first.target, name) for name in relation.through[1:])), None)
            if second:
                target = second.target or target
                if (first.relation.side, second.relation.side) == ("reverse", "key"):
                    relation = replace(relation, side="many_to_many")
        join_table = relation.join_table
        if relation.join_model is not None:
            join_table = self.table(self.resolve(relation.join_model, relation.path))
        elif join_table == "" and owner:
            join_table = self.orms[relation.orm].join_table_of(relation, (self.table(owner), self.table(target)))
        return Link(relation, owner, target, join_table or "")

    def _add(self, link: Link) -> None:
        relation, owner, target, join_table = link
        self.links.append(link)
        if owner and relation.name:
            self._steps[owner, relation.name] = link
        if target and relation.inverse:
            self._steps.setdefault((target, relation.inverse), Link(relation, target, owner, join_table))


def _merged(models: list[Model]) -> dict[str, Model]:
    found: dict[str, Model] = {}
    for model in models:
        known = found.get(model.key, model)
        best = min(known, model, key=lambda each: _PREFERENCE.index(each.mapping))
        found[model.key] = replace(best, line=known.line or model.line)
    return found
