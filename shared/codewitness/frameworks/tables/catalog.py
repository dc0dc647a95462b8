"""Gives each model its table and each relation its ends, and follows an access to the tables that it touches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from codewitness.frameworks.tables.findings import (
    ANY_MODEL,
    TABLE,
    Access,
    Alias,
    Finding,
    Model,
    Option,
    Relation,
    Scope,
    key_of,
)
from codewitness.frameworks.tables.orm import Orm
from codewitness.frameworks.tables.schemas import is_migration

_PREFERENCE = ("own", "inherited", "none", "own_unless_base", "own_unless_derived")
_NAMES_OF_PAIRS = ("through", "pivot")
"""What Django and Laravel call the rows that make up a many-to-many relation."""
_MAX_ALIASES = 4


class Link(NamedTuple):
    """A relation, with the keys of the models at its ends. One that is not known is empty."""

    relation: Relation
    owner: str
    target: str
    pairs: str
    """The table between them."""


class Catalog:
    def __init__(self, findings: Iterable[Finding], orms: Mapping[str, type[Orm]]) -> None:
        self.models: dict[str, Model] = {}
        self.orms = orms
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._settings: dict[str, dict[str, str]] = defaultdict(dict)
        self._scopes: set[tuple[str, str]] = set()
        relations: dict[Relation, None] = {}
        defaults: dict[str, set[str]] = defaultdict(set)
        for each in findings:
            if isinstance(each, Model):
                known = self.models.setdefault(each.key, each)
                best = min(known, each, key=lambda model: _PREFERENCE.index(model.mapping))
                self.models[each.key] = replace(best, line=known.line or each.line)
                (defaults if is_migration(each.path) else self._aliases)[key_of(each.orm, each.name)].add(each.key)
            elif isinstance(each, Alias):
                (defaults if each.is_default else self._aliases)[each.key].add(each.model)
            elif isinstance(each, Option):
                self._settings[each.orm][each.name] = each.value
            elif isinstance(each, Scope):
                self._scopes.add((each.model, each.name))
            elif isinstance(each, Relation):
                relations[each] = None
        self._aliases = defaults | self._aliases
        self.in_use = {TABLE, *(model.orm for model in self.models.values())}
        self.heirs: dict[str, list[str]] = defaultdict(list)
        for model in self.models.values():
            for base in model.bases:
                self.heirs[base].append(model.key)
        self.links: list[Link] = []
        self._steps: dict[tuple[str, str], Link] = {}
        """By the key of a model and a name."""
        for relation in sorted(relations, key=lambda each: bool(each.through)):
            self._relate(relation)
        self._relation_names = {name for _, name in (*self._steps, *self._scopes)}

    def table(self, key: str) -> str:
        """Empty for what has none."""
        model = self.models.get(key)
        if model is None:
            return key.partition(":")[2] if key.startswith(key_of(TABLE, "")) else ""
        owners = [base for base in model.bases if base in self.models and self.models[base].mapping.startswith("own")]
        if model.mapping == "inherited" or (model.mapping == "own_unless_derived" and owners):
            return self.table(owners[0]) if owners and key not in self.models[owners[0]].bases else ""
        if model.mapping == "none" or (model.mapping == "own_unless_base" and key in self.heirs):
            return ""
        return self.orms[model.orm].table_of(model, self._settings[model.orm])

    def touched(self, access: Access) -> list[str] | None:
        """None if the model, or a relation on the way, is not known."""
        key = self.resolve(access.subject, access.path)
        if not key and access.is_sql and not access.steps:
            return [access.subject.partition(":")[2]]
        pairs = ""
        for name in access.steps:
            if pairs and name in _NAMES_OF_PAIRS:
                key, pairs = key_of(TABLE, pairs), ""
            elif link := self._step(key, name):
                key, pairs = link.target, link.pairs
            elif not any((owner, name) in self._scopes for owner in self._lineage(key)):
                return None
        if access.only_pairs and access.label == "WRITES" and (pairs or not access.steps or access.orm == "prisma"):
            return [pairs]
        table = self.table(key)
        return [table, pairs] if table else None

    def lazy_loads(self) -> Iterator[tuple[Relation, str, str]]:
        """Each relation whose mere use reads a table, with one of its names and that table, which may be `*`."""
        for (_, name), (relation, _, target, pairs) in self._steps.items():
            if self.orms[relation.orm].is_lazy:
                is_open = not (target or pairs) and relation.target in ("", ANY_MODEL)
                yield from ((relation, name, each) for each in (self.table(target), pairs, "*" * is_open) if each)

    def may_follow(self, access: Access) -> bool:
        """Whether an access on an unknown object goes by the name of some model's relation."""
        return not access.subject and not self._relation_names.isdisjoint(access.steps)

    def _lineage(self, key: str) -> tuple[str, ...]:
        return (key, *self.models[key].bases) if key in self.models else (key,)

    def _step(self, key: str, name: str) -> Link | None:
        return next(filter(None, (self._steps.get((owner, name)) for owner in self._lineage(key))), None)

    def resolve(self, key: str, path: str) -> str:
        """The key of the model that some name stands for. Of namesakes, a name means the one in the same folder."""
        for _ in range(_MAX_ALIASES):
            if key in self.models or key.startswith(key_of(TABLE, "")):
                return key
            found = self._aliases.get(key, set())
            if len(found) > 1:
                folder = path.rpartition("/")[0]
                found = {
                    each
                    for each in found
                    if each in self.models and self.models[each].path.rpartition("/")[0] == folder
                }
            if len(found) != 1:
                break
            [key] = found
        return ""

    def _relate(self, relation: Relation) -> None:
        declarer = self.resolve(relation.model, relation.path)
        if self.table(declarer):
            owners = [declarer]
        elif declarer or relation.model in self.heirs:
            having = [each for each in self.heirs.get(relation.model, ()) if self.table(each)]
            owners = [each for each in having if set(self.models[each].bases).isdisjoint(having)]
        else:
            is_unknown = not relation.model or relation.model.startswith(key_of(relation.orm, ""))
            owners = [""] if is_unknown and (relation.orm in self.in_use or relation.table) else []
        for owner in owners:
            link = self._link(relation, owner)
            self.links.append(link)
            if owner and relation.name:
                self._steps[owner, relation.name] = link
            if link.target and relation.inverse:
                self._steps.setdefault((link.target, relation.inverse), link._replace(owner=link.target, target=owner))

    def _link(self, relation: Relation, owner: str) -> Link:
        target, pairs = self.resolve(relation.target, relation.path), ""
        if relation.through and (first := self._step(owner, relation.through[0])):
            second = next(filter(None, (self._step(first.target, name) for name in relation.through[1:])), None)
            target = (second and second.target) or target
            if second and (first.relation.side, second.relation.side) == ("reverse", "key"):
                relation = replace(relation, side="pairs")
        if relation.has_table and (relation.table or owner):
            ends = self.table(owner), self.table(target)
            pairs = relation.table or self.orms[relation.orm].table_of_pairs(relation, ends)
        return Link(relation, owner, target, pairs)
