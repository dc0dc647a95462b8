"""Finds the model that a name or an alias stands for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from posixpath import dirname

from codewitness.frameworks.tables.findings import Alias, Finding, Model, all_of, key_of, table_in
from codewitness.frameworks.tables.schemas import is_migration

_MAX_ALIASES = 4


class Names:
    def __init__(self, findings: list[Finding], models: Mapping[str, Model]) -> None:
        self._models = models
        declared: dict[str, set[str]] = defaultdict(set)
        defaults: dict[str, set[str]] = defaultdict(set)
        for model in all_of(Model, findings):
            # A migration may have its own copy of a model.
            meanings = defaults if is_migration(model.path) else declared
            meanings[key_of(model.orm, model.name)].add(model.key)
        for alias in all_of(Alias, findings):
            meanings = defaults if alias.is_default else declared
            meanings[alias.key].add(alias.model)
        self._meanings = defaults | declared

    def resolve(self, key: str, path: str) -> str:
        """The key of a model or table, or else empty. Of namesakes, a name means the one in the folder of `path`."""
        for _ in range(_MAX_ALIASES):
            if key in self._models or table_in(key):
                return key
            found = self._meanings.get(key, set())
            if len(found) > 1:
                found = {each for each in found if self._lies_in(each, dirname(path))}
            if len(found) != 1:
                break
            [key] = found
        return ""

    def _lies_in(self, key: str, folder: str) -> bool:
        return key in self._models and dirname(self._models[key].path) == folder
