"""Makes the tables, and the edges to them, from the findings of all files and from the schema files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from codewitness.frameworks.tables import ddl, schemas, sql
from codewitness.frameworks.tables.catalog import Catalog
from codewitness.frameworks.tables.declaring import PLAIN_NAME, Tables
from codewitness.frameworks.tables.findings import ANY_ACCESS, TABLE, Access, Change, Finding, Option, Statement, all_of
from codewitness.frameworks.tables.mybatis import Mappers
from codewitness.frameworks.tables.orm import Orm
from codewitness.frameworks.tables.orms import jpa, prisma
from codewitness.frameworks.tables.relating import Relating
from codewitness.frameworks.tables.statements import accesses
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder

_OF_THE_DATABASE = re.compile(r"(?i)(information_schema|pg_catalog|sys|mysql)\..*|(pg|sqlite)_\w+|dual")
_QUERY = re.compile(r"(?im)^\s*(select|update|delete)\s")


def join(graph: GraphBuilder, findings: list[Finding], orms: Mapping[str, type[Orm]]) -> None:
    findings = [*findings, *_from_resources(graph, findings)]
    catalog = Catalog(findings, orms)
    tables = Tables(graph, catalog, findings)
    tables.declare_all()
    relating = Relating(graph, catalog, tables)
    relating.add_edges()
    _add_accesses(graph, catalog, tables, findings)
    _admit_lazy_loads(graph, catalog, tables)
    # A key or an access may have shown a table that nothing declares.
    tables.add_columns()
    tables.add_migrations(findings)
    relating.admit_inherited_relations()
    relating.admit_undescribed_tables()


def _add_accesses(graph: GraphBuilder, catalog: Catalog, tables: Tables, findings: list[Finding]) -> None:
    removed = {(each.path, each.old.lower()) for each in all_of(Change, findings)}
    # Those that may show a table to exist come first.
    for access in sorted(
        all_of(Access, findings), key=lambda each: (schemas.is_migration(each.path), not each.is_sure)
    ):
        touched = catalog.touched(access)
        is_open = touched is None and access.orm in catalog.in_use and (access.is_sure or catalog.may_follow(access))
        for name in filter(None, touched or ()):
            if not PLAIN_NAME.fullmatch(ddl.bare(name)):
                is_open = True
            elif tables.id(name) in graph.nodes or _proves_table(access, name, removed):
                graph.edge(access.label, access.holder, tables.declare(name, access.path, access.line), access.line)
        if is_open:
            reason = f"it is not known which table this {access.label.lower()}"
            graph.gap(Gap("runtime_value", access.path, access.line, reason, (access.label,), holder=access.holder))


def _admit_lazy_loads(graph: GraphBuilder, catalog: Catalog, tables: Tables) -> None:
    for relation, name, table in catalog.lazy_loads():
        what = "some table" if table == "*" else f"`{table}`"
        reason = f"any use of `{name}` reads {what}"
        graph.gap(Gap("lazy_load", relation.path, relation.line, reason, ("READS",), (tables.spelled(table),)))


def _proves_table(access: Access, name: str, removed: set[tuple[str, str]]) -> bool:
    """Whether a use shows that there is a table which nothing declares. `removed` has those that each file drops."""
    is_guess = access.is_sql and not access.is_sure
    may_be_gone = schemas.is_migration(access.path) or (access.path, name.lower()) in removed
    return not (is_guess or may_be_gone or _OF_THE_DATABASE.fullmatch(name))


def _from_resources(graph: GraphBuilder, findings: list[Finding]) -> Iterator[Finding]:
    def files(suffix: str) -> dict[str, str]:
        return {path: text for path, text in graph.manifests.items() if path.endswith(suffix)}

    yield from prisma.read_schemas(files(".prisma"))
    for path, text in files(".sql").items():
        yield from ddl.read_file(path, text)
        # sqlc copies each named query into the code that it generates.
        if not schemas.is_migration(path) and _QUERY.search(text) and "-- name:" not in text:
            _admit_unread(graph, path, "it is not known which code runs this SQL", text)
    yield from _from_mappers(graph, files(".xml"), findings)
    if any("springframework.boot" in text or "spring-boot" in text for text in graph.manifests.values()):
        yield Option(jpa.Jpa.name, jpa.SPRING_BOOT, "")


def _from_mappers(graph: GraphBuilder, files: Mapping[str, str], findings: list[Finding]) -> Iterator[Access]:
    mappers = Mappers()
    for path, text in files.items():
        try:
            mappers.add(path, text)
        except ElementTree.ParseError:
            _admit_unread(graph, path, "this file is malformed", text)
    methods = {each.name: each for each in all_of(Statement, findings)}
    for path, name, text in mappers.statements():
        if method := methods.get(name):
            yield from accesses(graph, text, Access(TABLE, "", method.holder, method.path, method.line, ""))
        else:
            _admit_unread(graph, path, f"it is not known which code runs {name}", text)


def _admit_unread(graph: GraphBuilder, path: str, reason: str, text: str) -> None:
    names = {ddl.bare(name) for name, _ in sql.likely_tables(text)}
    if names:
        graph.gap(Gap("unread_file", path, 0, reason, ANY_ACCESS, tuple(sorted(names))))
