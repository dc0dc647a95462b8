"""Makes the tables, and the edges to them, from the findings of all files and from the schema files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from codewitness.frameworks.tables import ddl, jpa, prisma, schemas, sql
from codewitness.frameworks.tables.catalog import Catalog
from codewitness.frameworks.tables.findings import TABLE, Access, Change, Column, Creation, Finding, Option, Statement
from codewitness.frameworks.tables.mybatis import Mappers
from codewitness.frameworks.tables.orm import Orm
from codewitness.frameworks.tables.relating import RELATES_TO, Relating
from codewitness.frameworks.tables.statements import ANY_ACCESS, accesses
from codewitness.frameworks.terms import HOLE
from codewitness.graph.gaps import Gap
from codewitness.graph.links.directory import Directory
from codewitness.graph.ports import Ports
from codewitness.resolve.builder import GraphBuilder

_OF_THE_DATABASE = re.compile(r"(?i)(information_schema|pg_catalog|sys|mysql)\..*|(pg|sqlite)_\w+|dual")
_PLAIN_NAME = re.compile(r"[\w$ -]*")
_QUERY = re.compile(r"(?im)^\s*(select|update|delete)\s")


def join(graph: GraphBuilder, findings: list[Finding], orms: Mapping[str, type[Orm]]) -> None:
    findings = [*findings, *_from_resources(graph, findings)]
    changes = [each for each in findings if isinstance(each, Change)]
    schema = schemas.surviving(each for each in findings if isinstance(each, Change | Column))
    created, catalog = [each.origin for each in schema], Catalog(findings, orms)
    tables = _Tables(graph, catalog, [each.new for each in created], changes)
    tables.add_models()
    for change in created:
        tables.declare(change.new, change.path, change.line)
    relating = Relating(graph, catalog, tables.declare)
    relating.add_schema(tables.left_to(schema))
    relating.add_links()
    tables.admit_namesakes(created)
    tables.admit_lazy_loads()
    tables.add_accesses([each for each in findings if isinstance(each, Access)])
    tables.add_columns(schema)
    tables.add_migrations(findings)
    relating.finish()


class _Tables:
    def __init__(self, graph: GraphBuilder, catalog: Catalog, created: list[str], changes: list[Change]) -> None:
        self._graph = graph
        self._catalog = catalog
        self._created = {name.lower() for name in created}
        self._removed = {(each.path, each.old.lower()) for each in changes}
        self._spellings = {_squeezed(name): name for name in created}

    def add_models(self) -> None:
        """A migration's own model may be of a table that is long gone."""
        for model in self._catalog.models.values():
            name = "" if schemas.is_migration(model.path) else self._catalog.table(model.key)
            if table := self.declare(name, model.path, model.line):
                self._set(name, "orm", model.orm)
                if self._graph.has(model.key):
                    self._graph.edge("MAPS_TO", model.key, table)
                else:
                    self._set(name, "model", model.name)
        for link in (each for each in self._catalog.links if each.pairs):
            self.declare(link.pairs, link.relation.path, link.relation.line)
            if link.target:
                self._set(link.pairs, "is_join", True)

    def _set(self, table: str, name: str, value: object) -> None:
        """The first value stands."""
        if node := self._graph.nodes.get(self._id(table)):
            node.properties.setdefault(name, value)

    def left_to(self, schema: list[schemas.Table]) -> list[schemas.Table]:
        """Those of a schema that no model says all of."""
        catalog = self._catalog
        declaring = (each for each in catalog.models.values() if catalog.orms[each.orm].declares_columns)
        declared = {self._id(catalog.table(each.key)) for each in declaring if not schemas.is_migration(each.path)}
        declared.update(
            self._id(each.pairs) for each in catalog.links if catalog.orms[each.relation.orm].declares_columns
        )
        return [each for each in schema if self._id(each.origin.new) not in declared]

    def add_columns(self, schema: list[schemas.Table]) -> None:
        """A schema says them best. Where several do, as for several dialects, the first stands."""
        nodes, catalog = self._graph.nodes, self._catalog
        listed = [(each.origin.new, list(each.columns.values())) for each in self.left_to(schema)]
        listed += [(catalog.table(each.key), list(each.columns)) for each in catalog.models.values()]
        for each in (each for each in schema if each.is_join):
            self._set(each.origin.new, "is_join", True)
        said: dict[str, list[str]] = {}
        for name, columns in listed:
            if any(HOLE not in each for each in columns):
                said.setdefault(self._id(name), columns)
        for node in (each for each in nodes.values() if each.label == "Table"):
            columns, table = said.get(node.id, [HOLE]), node.properties
            if known := [each for each in columns if HOLE not in each]:
                table["columns"] = known
            if known != columns:
                reason, place = f"`{table['name']}` may have more columns", (table["path"], table["start_line"])
                self._graph.gap(Gap("unread_schema", *place, reason, ("columns",), (table["name"],)))

    def add_migrations(self, findings: list[Finding]) -> None:
        """Gives each table the first that has it."""
        catalog = self._catalog
        made = [each for each in findings if isinstance(each, Change) and schemas.is_migration(each.path)]
        for each in (each for each in findings if isinstance(each, Creation)):
            made.append(Change(each.path, 0, new=catalog.table(catalog.resolve(each.model, each.path))))
        for change in sorted(made, key=schemas.in_order):
            self._set(change.new, "migration", change.path)

    def _id(self, name: str) -> str:
        return f"Table:{self._spelled(name).lower()}"

    def admit_namesakes(self, created: list[Change]) -> None:
        """Two services that each declare a table of one name may well have a database each."""
        graph, catalog = self._graph, self._catalog
        directory = Directory({graph.project: Ports(services=list(graph.services))})
        mapped = [(catalog.table(each.key), each.path, each.line) for each in catalog.models.values()]
        for declared in (mapped, [(each.new, each.path, each.line) for each in created]):
            first: dict[str, str] = {}
            for name, path, line in declared:
                service, table = directory.unit_of(graph.project, path).name, self._spelled(name).lower()
                if table and (other := first.setdefault(table, service)) != service:
                    reason = f"{other} and {service} each declare `{table}`, which is taken for one table"
                    graph.gap(Gap("runtime_value", path, line, reason, (*ANY_ACCESS, "Table"), (table,)))

    def admit_lazy_loads(self) -> None:
        for relation, name, table in self._catalog.lazy_loads():
            reason = f"any use of `{name}` reads {'some table' if table == '*' else f'`{table}`'}"
            self._graph.gap(Gap("lazy_load", relation.path, relation.line, reason, ("READS",), (self._spelled(table),)))

    def add_accesses(self, listed: list[Access]) -> None:
        catalog = self._catalog
        # Those that may show a table to exist come first.
        for access in sorted(listed, key=lambda each: (schemas.is_migration(each.path), not each.is_sure)):
            touched = catalog.touched(access)
            for name in filter(None, touched or ()):
                self.link(access, name)
            if touched is None and access.orm in catalog.in_use and (access.is_sure or catalog.may_follow(access)):
                self.doubt(access)

    def declare(self, name: str, path: str, line: int) -> str:
        """Gives the table's id. Databases mostly ignore the case of a name, so the first spelling stands."""
        name = self._spelled(name)
        if not _PLAIN_NAME.fullmatch(name):
            reason = "only a run would tell this table's name"
            self._graph.gap(Gap("runtime_value", path, line, reason, (*ANY_ACCESS, "Table", "MAPS_TO", RELATES_TO)))
            return ""
        return name and self._graph.node("Table", name.lower(), name, path=path, start_line=line or 1)

    def _spelled(self, name: str) -> str:
        """A project's own acronyms or naming strategy may part the words otherwise, and its schema shows how."""
        name = ddl.bare(name)
        return name if name.lower() in self._created else self._spellings.get(_squeezed(name), name)

    def link(self, access: Access, name: str) -> None:
        is_known = self._id(name) in self._graph.nodes
        if not _PLAIN_NAME.fullmatch(ddl.bare(name)):
            self.doubt(access)
        elif is_known or self._proves(access, name):
            self._graph.edge(access.label, access.holder, self.declare(name, access.path, access.line), access.line)

    def _proves(self, access: Access, name: str) -> bool:
        """Whether a use shows that there is a table which nothing declares."""
        is_guess = access.is_sql and not access.is_sure
        may_be_gone = schemas.is_migration(access.path) or (access.path, name.lower()) in self._removed
        return not (is_guess or may_be_gone or _OF_THE_DATABASE.fullmatch(name))

    def doubt(self, access: Access) -> None:
        reason = f"it is not known which table this {access.label.lower()}"
        self._graph.gap(Gap("runtime_value", access.path, access.line, reason, (access.label,), holder=access.holder))


def _squeezed(name: str) -> str:
    return name.replace("_", "").lower()


def _from_resources(graph: GraphBuilder, findings: list[Finding]) -> Iterator[Finding]:
    def files(suffix: str) -> dict[str, str]:
        return {path: text for path, text in graph.manifests.items() if path.endswith(suffix)}

    yield from prisma.read_schemas(files(".prisma"))
    for path, text in files(".sql").items():
        yield from ddl.read_file(path, text)
        # sqlc copies each named query into the code that it generates.
        if not schemas.is_migration(path) and _QUERY.search(text) and "-- name:" not in text:
            _unread(graph, path, "it is not known which code runs this SQL", text)
    yield from _from_mappers(graph, files(".xml"), findings)
    if any("springframework.boot" in text or "spring-boot" in text for text in graph.manifests.values()):
        yield Option(jpa.Jpa.name, jpa.SPRING_BOOT, "")


def _from_mappers(graph: GraphBuilder, files: Mapping[str, str], findings: list[Finding]) -> Iterator[Access]:
    mappers = Mappers()
    for path, text in files.items():
        try:
            mappers.add(path, text)
        except ElementTree.ParseError:
            _unread(graph, path, "this file is malformed", text)
    methods = {each.name: each for each in findings if isinstance(each, Statement)}
    for path, name, text in mappers.statements():
        if method := methods.get(name):
            yield from accesses(graph, text, Access(TABLE, "", method.holder, method.path, method.line, ""))
        else:
            _unread(graph, path, f"it is not known which code runs {name}", text)


def _unread(graph: GraphBuilder, path: str, reason: str, text: str) -> None:
    names = {ddl.bare(name) for name, _ in sql.likely_tables(text)}
    if names:
        graph.gap(Gap("unread_file", path, 0, reason, ANY_ACCESS, tuple(sorted(names))))
