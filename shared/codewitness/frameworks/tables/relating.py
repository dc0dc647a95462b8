"""Makes the edges between related models and between their tables, and a gap for each that may be missing."""

from __future__ import annotations

from collections import defaultdict
from itertools import product

from codewitness.frameworks.tables import schemas
from codewitness.frameworks.tables.catalog import Catalog, Link
from codewitness.frameworks.tables.declaring import Tables, place_of
from codewitness.frameworks.tables.findings import ANY_MODEL, RELATES_TO, Relation, table_key
from codewitness.frameworks.terms import HOLE
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder

_TABLES_ONLY = "sql"
"""As the language of a gap, it keeps the gap from bearing on any class."""


class Relating:
    def __init__(self, graph: GraphBuilder, catalog: Catalog, tables: Tables) -> None:
        self._graph, self._catalog, self._tables = graph, catalog, tables
        self._lines: dict[tuple[str, str], set[int]] = defaultdict(set)
        """By the source and target of each edge."""
        self._flags: set[tuple[str, str, str]] = set()
        self._built_in = {table: name for orm in catalog.in_use for table, name in catalog.orms[orm].built_in.items()}
        self._classes: dict[str, list[str]] = defaultdict(list)
        """By a table's id, the classes that do not merely inherit it."""
        for model in tables.models:
            table = catalog.table(model.key)
            if graph.has(model.key) and table not in map(catalog.table, model.bases):
                self._classes[tables.id(table)].append(model.key)

    def add_edges(self) -> None:
        for table in self._tables.schema:
            self._add_schema_keys(table)
        links = [each for each in self._catalog.links if not schemas.is_migration(each.relation.path)]
        explicit = {(each.owner, each.relation.name) for each in links if not each.relation.is_default}
        # Those that leave the key to another declaration come last.
        for link in sorted(links, key=lambda each: each.relation.side == "either"):
            is_overruled = not link.target or (link.owner, link.relation.name) in explicit
            if not (link.relation.is_default and is_overruled):
                self._add(link)
        for (source, target), lines in self._lines.items():
            for line in sorted(lines) or [0]:
                self._graph.edge(RELATES_TO, source, target, line)
        for source, target, flag in sorted(self._flags):
            self._graph.edges[RELATES_TO, source, target].properties[flag] = True

    def admit_inherited_relations(self) -> None:
        """An edge leads to or from the base alone."""
        catalog = self._catalog
        for base in catalog.heirs.keys() & {end for ends in self._lines for end in ends}:
            for heir in (catalog.models[each] for each in catalog.heirs[base]):
                reason = f"`{heir.name}` also has the relations of its base"
                self._graph.gap(Gap("unread_schema", heir.path, heir.line, reason, (RELATES_TO,), (), holder=heir.key))

    def admit_undescribed_tables(self) -> None:
        catalog, tables = self._catalog, self._tables
        names = [
            *self._built_in,
            *(catalog.table(each.key) for each in tables.models),
            *(each.join_table for each in catalog.links),
            *(each.name for each in tables.schema if each.columns),
        ]
        described = set(map(tables.id, names))
        for node in tables.nodes():
            if node.id not in described:
                reason = f"the keys of `{node.properties['name']}` are not known"
                self._graph.gap(Gap("unread_schema", *place_of(node), reason, (RELATES_TO,), language=_TABLES_ONLY))

    def _add_schema_keys(self, table: schemas.Table) -> None:
        # The table that a migration's key leads to may be long gone, or its name may be a guess.
        known = [each for each in table.keys if self._tables.id(each.target) in self._graph.nodes]
        for key in known:
            self._add_key(table_key(table.name), table_key(key.target), key.path, key.line)
        if known != table.keys or HOLE in "".join(table.columns):
            reason = f"`{table.name}` may have other keys"
            language = "" if self._tables.id(table.name) in self._classes else _TABLES_ONLY
            self._graph.gap(Gap("unread_schema", *table.place, reason, (RELATES_TO,), language=language))

    def _add(self, link: Link) -> None:
        relation, owner, target, join_table = link
        place = relation.path, relation.line
        ends = [each for each in (owner, target) if self._catalog.table(each)]
        # Where models describe their tables in full, the one in between declares its own keys.
        has_own_keys = relation.join_model is not None and self._catalog.orms[relation.orm].describes_tables
        if join_table and not has_own_keys:
            for end in ends:
                self._add_key(table_key(join_table), end, *place)
        elif relation.join_model is not None and not join_table:
            self._admit(*place, f"it is not known which model {_called(relation)} goes through", "*")
        if relation.side == "derived":
            return
        if len(ends) < 2:
            self._admit_open_end(link)
        elif relation.side == "key":
            self._add_key(owner, target, *place)
        elif relation.side == "reverse":
            self._add_key(target, owner, *place)
        elif relation.side == "many_to_many":
            # Between the classes, or the tables where there are none.
            self._join("is_many_to_many", self._nodes(owner, *place)[-1:], self._nodes(target, *place)[-1:], *place)
        elif not self._are_joined(self._nodes(owner, *place), self._nodes(target, *place)):
            self._admit(*place, f"it is not known which side of `{relation.name}` holds the key", owner, target)

    def _add_key(self, holder: str, target: str, path: str, line: int) -> None:
        """Between the tables of two models, and between their classes."""
        sources, targets = self._nodes(holder, path, line), self._nodes(target, path, line)
        self._join("holds_key", sources[:1], targets[:1], path, line)
        # A class's key leads to the table itself where that has no class.
        self._join("holds_key", sources[1:], targets[1:] or targets, path, line)

    def _nodes(self, key: str, path: str, line: int) -> list[str]:
        """The id of a model's table, and then that of its class if it has one."""
        name = self._catalog.table(key)
        if not (table := self._tables.declare(name, path, line)):
            return []
        if self._graph.has(key):
            return [table, key]
        if table not in self._classes and (outside := self._built_in.get(name)):
            short, package = outside.rpartition(".")[2], outside.partition(".")[0]
            return [table, self._graph.node("External", outside, short, qualified_name=outside, package=package)]
        return [table, *self._classes.get(table, ())]

    def _join(self, flag: str, sources: list[str], targets: list[str], path: str, line: int) -> None:
        """An edge has only the lines that lie in the file of its source."""
        for source, target in product(sources, targets):
            if source.startswith("External:"):
                continue
            model = self._catalog.models.get(source)
            home = model.path if model else self._graph.nodes[source].properties["path"]
            self._lines[source, target].update([line] if line and home == path else [])
            self._flags.add((source, target, flag))

    def _are_joined(self, ones: list[str], others: list[str]) -> bool:
        return any((one, other) in self._lines or (other, one) in self._lines for one in ones for other in others)

    def _admit_open_end(self, link: Link) -> None:
        """A polymorphic key is joined to those models that declare its other side."""
        relation, owner, target, _ = link
        written = relation.target.rpartition(":")[2].rpartition(".")[2]
        # What names a constant, or is no name at all, may stand for any model.
        is_model_name = written.isidentifier() and not written.isupper()
        far = [] if relation.target == ANY_MODEL else [target or (written if is_model_name else "*")]
        what = _called(relation)
        reason = f"it is not known where {what} leads" if owner else f"it is not known which model has {what}"
        self._admit(relation.path, relation.line, reason, owner or "*", *far)

    def _admit(self, path: str, line: int, reason: str, *ends: str) -> None:
        """An end is the key of a model, or else a name."""
        models = self._catalog.models
        names = {models[each].name.rpartition(".")[2] if each in models else each for each in ends}
        names.update(filter(None, map(self._catalog.table, ends)))
        self._graph.gap(Gap("unread_schema", path, line, reason, (RELATES_TO,), tuple(sorted(names))))


def _called(relation: Relation) -> str:
    return f"`{relation.name}`" if relation.name else "this key"
