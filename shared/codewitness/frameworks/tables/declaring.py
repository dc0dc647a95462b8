"""Makes the node of each table that a model or a schema declares, with what is known of it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from codewitness.frameworks.tables import ddl, schemas
from codewitness.frameworks.tables.catalog import Catalog
from codewitness.frameworks.tables.findings import ANY_ACCESS, RELATES_TO, Change, Column, Creation, Finding, all_of
from codewitness.frameworks.terms import HOLE
from codewitness.graph.gaps import Gap
from codewitness.graph.links.directory import Directory
from codewitness.graph.model import Node
from codewitness.graph.ports import Ports
from codewitness.resolve.builder import GraphBuilder

PLAIN_NAME = re.compile(r"[\w$ -]*")


class Tables:
    def __init__(self, graph: GraphBuilder, catalog: Catalog, findings: list[Finding]) -> None:
        self._graph, self._catalog = graph, catalog
        self._created = schemas.surviving(each for each in findings if isinstance(each, Change | Column))
        self._names = {each.name.lower() for each in self._created}
        self._spellings = {_squeezed(each.name): each.name for each in self._created}
        # A migration's own model may be of a table that is long gone.
        self.models = [each for each in catalog.models.values() if not schemas.is_migration(each.path)]
        mapped = [(each.orm, catalog.table(each.key)) for each in self.models]
        mapped += [(each.relation.orm, each.join_table) for each in catalog.links]
        settled = {self.id(name) for orm, name in mapped if catalog.orms[orm].describes_tables}
        self.schema = [each for each in self._created if self.id(each.name) not in settled]
        """The tables of schemas and migrations, except those that a model describes in full."""

    def nodes(self) -> list[Node]:
        return [each for each in self._graph.nodes.values() if each.label == "Table"]

    def declare_all(self) -> None:
        graph, catalog = self._graph, self._catalog
        for model in self.models:
            if table := self.declare(catalog.table(model.key), model.path, model.line):
                graph.nodes[table].properties.setdefault("orm", model.orm)
                if graph.has(model.key):
                    graph.edge("MAPS_TO", model.key, table)
                else:
                    graph.nodes[table].properties.setdefault("model", model.name)
        for link in catalog.links:
            table = self.declare(link.join_table, link.relation.path, link.relation.line)
            if table and link.target and link.relation.join_model is None:
                graph.nodes[table].properties["is_join"] = True
        for created in self._created:
            table = self.declare(created.name, *created.place)
            if table and created.is_join:
                graph.nodes[table].properties["is_join"] = True
        self._admit_namesakes([(catalog.table(each.key), each.path, each.line) for each in self.models])
        self._admit_namesakes([(each.name, *each.place) for each in self._created])

    def declare(self, name: str, path: str, line: int) -> str:
        """Gives the table's id. Databases mostly ignore the case of a name, so the first spelling stands."""
        name = self.spelled(name)
        if not PLAIN_NAME.fullmatch(name):
            reason = "only a run would tell this table's name"
            self._graph.gap(Gap("runtime_value", path, line, reason, (*ANY_ACCESS, "Table", "MAPS_TO", RELATES_TO)))
            return ""
        return name and self._graph.node("Table", name.lower(), name, path=path, start_line=line or 1)

    def id(self, name: str) -> str:
        return f"Table:{self.spelled(name).lower()}"

    def spelled(self, name: str) -> str:
        """A project's own acronyms or naming strategy may part the words otherwise, and its schema shows how."""
        name = ddl.bare(name)
        return name if name.lower() in self._names else self._spellings.get(_squeezed(name), name)

    def add_columns(self) -> None:
        """A schema says them best. Schemas for several dialects may differ, and then none is known to be all."""
        declared = {self.id(self._catalog.table(each.key)): [each.columns] for each in self.models if each.columns}
        created: dict[str, list[tuple[str, ...]]] = {}
        for table in self.schema:
            if table.columns:
                created.setdefault(self.id(table.name), []).append(tuple(table.columns.values()))
        for node in self.nodes():
            versions = created.get(node.id) or declared.get(node.id) or [(HOLE,)]
            known = [each for each in versions[0] if HOLE not in each]
            if known:
                node.properties["columns"] = known
            if any(_lowered(each) != _lowered(known) for each in versions):
                name = node.properties["name"]
                reason = f"`{name}` may have other columns"
                self._graph.gap(Gap("unread_schema", *place_of(node), reason, ("columns",), (name,)))

    def add_migrations(self, findings: list[Finding]) -> None:
        """Gives each table the first migration that creates it."""
        catalog = self._catalog
        made = [each for each in all_of(Change, findings) if schemas.is_migration(each.path)]
        for each in all_of(Creation, findings):
            made.append(Change(each.path, 0, new=catalog.table(catalog.resolve(each.model, each.path))))
        for change in sorted(made, key=schemas.in_order):
            if node := self._graph.nodes.get(self.id(change.new)):
                node.properties.setdefault("migration", change.path)

    def _admit_namesakes(self, declared: list[tuple[str, str, int]]) -> None:
        """Two services that each declare a table of one name may well have a database each."""
        graph = self._graph
        directory = Directory({graph.project: Ports(services=list(graph.services))})
        first: dict[str, str] = {}
        for name, path, line in declared:
            service, table = directory.unit_of(graph.project, path).name, self.spelled(name).lower()
            if table and (other := first.setdefault(table, service)) != service:
                reason = f"{other} and {service} each declare `{table}`, which is taken for one table"
                graph.gap(Gap("runtime_value", path, line, reason, (*ANY_ACCESS, "Table", RELATES_TO), (table,)))


def place_of(table: Node) -> tuple[str, int]:
    return table.properties["path"], table.properties["start_line"]


def _lowered(names: Iterable[str]) -> set[str]:
    return {each.lower() for each in names}


def _squeezed(name: str) -> str:
    return name.replace("_", "").lower()
