"""Makes the edges between related models and between their tables, and a gap for each that may be missing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import product

from codewitness.frameworks.tables import schemas
from codewitness.frameworks.tables.catalog import Catalog, Link
from codewitness.frameworks.tables.findings import ANY_MODEL, TABLE, key_of
from codewitness.frameworks.terms import HOLE
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder

RELATES_TO = "RELATES_TO"


class Relating:
    def __init__(self, graph: GraphBuilder, catalog: Catalog, declare: Callable[[str, str, int], str]) -> None:
        """`declare` gives the id of a table that is named at some place."""
        self._graph, self._catalog, self._declare = graph, catalog, declare
        self._lines: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._flags: set[tuple[str, str, str]] = set()
        self._classes: dict[str, list[str]] = defaultdict(list)
        """By a table's id, the classes that do not merely inherit it."""
        self._described: set[str] = set()
        """The ids of the tables whose keys were read."""
        for model in catalog.models.values():
            if not schemas.is_migration(model.path) and (table := self._table(model.key, model.path, model.line)):
                self._described.add(table)
                is_heir = any(catalog.table(base) == catalog.table(model.key) for base in model.bases)
                if graph.has(model.key) and not is_heir:
                    self._classes[table].append(model.key)

    def add_schema(self, schema: list[schemas.Table]) -> None:
        for table in schema:
            own = key_of(TABLE, table.origin.new)
            if table.is_known:
                self._described.add(self._table(own, table.origin.path, table.origin.line))
            for key in table.keys:
                if HOLE in key.target:
                    self._admit(key.path, key.line, f"it is not known where `{key.new}` leads", own, "*")
                else:
                    self._add_key(own, key_of(TABLE, key.target), key.path, key.line)

    def add_links(self) -> None:
        links = [each for each in self._catalog.links if not schemas.is_migration(each.relation.path)]
        explicit = {(each.owner, each.relation.name) for each in links if not each.relation.is_default}
        # Those that leave the key to another declaration come last.
        for link in sorted(links, key=lambda each: each.relation.side == "either"):
            if not link.relation.is_default or (link.target and (link.owner, link.relation.name) not in explicit):
                self._add(link)

    def _add(self, link: Link) -> None:
        relation, owner, target, pairs = link
        place = relation.path, relation.line
        ends = [each for each in (owner, target) if self._catalog.table(each)]
        for end in ends if pairs else ():
            self._described.add(self._table(key_of(TABLE, pairs), *place))
            self._add_key(key_of(TABLE, pairs), end, *place)
        if relation.side == "derived":
            return
        if len(ends) < 2:
            self._admit_open_end(link)
        elif relation.side == "key":
            self._add_key(owner, target, *place)
        elif relation.side == "reverse":
            self._add_key(target, owner, *place)
        elif relation.side == "pairs":
            self._join("is_many_to_many", self._nodes(owner, *place)[-1:], self._nodes(target, *place)[-1:], *place)
        elif not self._are_joined(self._nodes(owner, *place), self._nodes(target, *place)):
            self._admit(*place, f"it is not known which side of `{relation.name}` holds the key", owner, target)

    def _add_key(self, holder: str, target: str, path: str, line: int) -> None:
        """Between the tables of two models, and between their classes."""
        sources, targets = self._nodes(holder, path, line), self._nodes(target, path, line)
        self._join("holds_key", sources[:1], targets[:1], path, line)
        self._join("holds_key", sources[1:], targets[1:] or targets, path, line)

    def finish(self) -> None:
        graph, catalog = self._graph, self._catalog
        for (source, target), lines in self._lines.items():
            for line in sorted(lines) or [0]:
                graph.edge(RELATES_TO, source, target, line)
        for source, target, flag in sorted(self._flags):
            graph.edges[RELATES_TO, source, target].properties[flag] = True
        related = {end for ends in self._lines for end in ends}
        for base in related.intersection(catalog.heirs):
            for heir in (catalog.models[each] for each in catalog.heirs[base]):
                reason = f"`{heir.name}` also has the relations of `{catalog.models[base].name}`"
                graph.gap(Gap("unread_schema", heir.path, heir.line, reason, (RELATES_TO,), (), holder=heir.key))
        built_in = {name for orm in catalog.in_use for name in catalog.orms[orm].built_in}
        for node in graph.nodes.values():
            name, path, line = (node.properties.get(each, "") for each in ("name", "path", "start_line"))
            if node.label == "Table" and node.id not in self._described and name not in built_in:
                # No class is in this language, so the gap bears on tables alone.
                graph.gap(
                    Gap(
                        "unread_schema",
                        path,
                        line,
                        f"the keys of `{name}` are not known",
                        (RELATES_TO,),
                        language="sql",
                    )
                )

    def _table(self, key: str, path: str, line: int) -> str:
        return self._declare(self._catalog.table(key), path, line)

    def _nodes(self, key: str, path: str, line: int) -> list[str]:
        """The id of a model's table, and then that of its class if it has one."""
        if not (table := self._table(key, path, line)):
            return []
        if self._graph.has(key):
            return [table, key]
        for orm in self._catalog.in_use:
            if table not in self._classes and (name := self._catalog.orms[orm].built_in.get(self._catalog.table(key))):
                short, package = name.rpartition(".")[2], name.partition(".")[0]
                return [table, self._graph.node("External", name, short, qualified_name=name, package=package)]
        return [table, *self._classes.get(table, ())]

    def _join(self, flag: str, sources: list[str], targets: list[str], path: str, line: int) -> None:
        """An edge has only the lines that lie in the file of its source."""
        for source, target in product((each for each in sources if not each.startswith("External:")), targets):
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
        far = () if relation.target == ANY_MODEL else (target or written or "*",)
        what = f"`{relation.name}`" if relation.name else "this key"
        reason = f"it is not known where {what} leads" if owner else f"it is not known which model has {what}"
        self._admit(relation.path, relation.line, reason, *([owner] if owner else ["*"]), *far)

    def _admit(self, path: str, line: int, reason: str, *ends: str) -> None:
        """An end is the key of a model, or else a name."""
        models = self._catalog.models
        names = {models[each].name.rpartition(".")[2] if each in models else each for each in ends}
        names.update(filter(None, map(self._catalog.table, ends)))
        self._graph.gap(Gap("unread_schema", path, line, reason, (RELATES_TO,), tuple(sorted(names))))
