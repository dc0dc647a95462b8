"""Gives each model its table, and follows an access to the tables that it touches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from codewitness.frameworks.tables.findings import TABLE, Access, Alias, Finding, Model, Option, Relation, key_of
from codewitness.frameworks.tables.orm import Orm

_PREFERENCE = ("own", "inherited", "none", "own_unless_base", "own_unless_derived")
_NAMES_OF_PAIRS = ("through", "pivot")
"""What Django and Laravel call the rows that make up a many-to-many relation."""
_MAX_ALIASES = 4


class Catalog:
    def __init__(self, findings: Iterable[Finding], orms: Mapping[str, type[Orm]]) -> None:
        self.models: dict[str, Model] = {}
        self._orms = orms
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._settings: dict[str, dict[str, str]] = defaultdict(dict)
        relations: list[Relation] = []
        defaults: dict[str, set[str]] = defaultdict(set)
        for each in findings:
            if isinstance(each, Model):
                known = self.models.setdefault(each.key, each)
                best = min(known, each, key=lambda model: _PREFERENCE.index(model.mapping))
                self.models[each.key] = replace(best, line=known.line or each.line)
                self._aliases[key_of(each.orm, each.name)].add(each.key)
            elif isinstance(each, Alias):
                (defaults if each.is_default else self._aliases)[each.key].add(each.model)
            elif isinstance(each, Option):
                self._settings[each.orm][each.name] = each.value
            elif isinstance(each, Relation):
                relations.append(each)
        self._aliases = defaults | self._aliases
        self._bases = {base for model in self.models.values() for base in model.bases}
        self.pairs: list[tuple[str, Model]] = []
        """The tables of many-to-many relations, each with the model that declares it."""
        self._steps: dict[tuple[str, str], tuple[str, str]] = {}
        """By a model and a name, the model that it leads to and the table of pairs on the way."""
        for relation in dict.fromkeys(relations):
            self._relate(relation)
        self._relation_names = {name for _, name in self._steps}

    def table(self, key: str) -> str:
        """Empty for what has none."""
        model = self.models.get(key)
        if model is None:
            return key.partition(":")[2] if key.startswith(key_of(TABLE, "")) else ""
        owners = [base for base in model.bases if base in self.models and self.models[base].mapping.startswith("own")]
        if model.mapping == "inherited" or (model.mapping == "own_unless_derived" and owners):
            return self.table(owners[0]) if owners and key not in self.models[owners[0]].bases else ""
        if model.mapping == "none" or (model.mapping == "own_unless_base" and key in self._bases):
            return ""
        return self._orms[model.orm].table_of(model, self._settings[model.orm])

    def touched(self, access: Access) -> list[str] | None:
        """None if the model, or a relation on the way, is not known."""
        key = self._model(access.subject, access.path)
        if not key and access.is_sql and not access.steps:
            return [access.subject.partition(":")[2]]
        pairs = ""
        for name in access.steps:
            if (step := self._step(key, pairs, name)) is None:
                return None
            key, pairs = step
        if access.only_pairs and access.label == "WRITES" and (pairs or not access.steps or access.orm == "prisma"):
            return [pairs]
        table = self.table(key)
        return [table, pairs] if table else None

    def lazy_loads(self) -> Iterator[tuple[Model, str, str]]:
        """Each model and name of a relation whose mere use reads a table, with that table."""
        for (key, name), (target, pairs) in self._steps.items():
            model, is_scope = self.models.get(key), (target, pairs) == (key, "")
            if model and self._orms[model.orm].is_lazy and not is_scope:
                yield from ((model, name, table) for table in (self.table(target), pairs) if table)

    def may_follow(self, access: Access) -> bool:
        """Whether an access on an unknown object goes by the name of some model's relation."""
        return not access.subject and not self._relation_names.isdisjoint(access.steps)

    def _step(self, key: str, pairs: str, name: str) -> tuple[str, str] | None:
        if pairs and name in _NAMES_OF_PAIRS:
            return key_of(TABLE, pairs), ""
        for owner in (key, *self.models[key].bases) if key in self.models else (key,):
            if step := self._steps.get((owner, name)):
                is_scope = step == (owner, "")
                return (key, pairs) if is_scope else step
        return None

    def _model(self, key: str, path: str) -> str:
        """Of namesakes, a name means the one in the same folder."""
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
        owner = self.models.get(self._model(relation.model, ""))
        if owner is None:
            return
        target, table = self._model(relation.target, owner.path), ""
        if relation.has_table and self.table(owner.key):
            ends = self.table(owner.key), self.table(target)
            table = relation.table or self._orms[owner.orm].table_of_pairs(relation, ends)
            self.pairs.append((table, owner))
        self._steps[owner.key, relation.name] = target, table
        if relation.inverse:
            self._steps.setdefault((target, relation.inverse), (owner.key, table))
