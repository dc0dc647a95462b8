"""Analyses that are one query: routes, environment variables and a dependency's users."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import SYMBOL_ITEMS, answer_from_query
from codewitness.analyses.lookup.linking import Unlinked, near_words
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Answer, Row
from codewitness.graph.vocabulary import CODE, RELATIONSHIPS
from codewitness.text.names import NAME

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_ROUTES = """{match}RETURN r.method AS method, r.url AS url, coalesce(n.name, r.name) AS name,
  coalesce(n.qualified_name, r.name) AS qualified_name, coalesce(n.kind, 'route') AS kind,
  coalesce(n.path, r.path) AS path, coalesce(n.start_line, r.start_line) AS start_line,
  coalesce(n.end_line, r.start_line) AS end_line, r.project AS project,
  coalesce(r.is_test, n.is_test, false) AS is_test, coalesce(r.middleware, []) AS middleware
ORDER BY is_test, url, method, project, path, start_line"""
_ENV_VARS = """MATCH (e:EnvVar)<-[:READS_ENV]-(n)
{where}RETURN e.name AS variable, {symbol}
ORDER BY variable, project, path, start_line, qualified_name"""
_USERS = """MATCH (e:External)<-[r]-(n) WHERE e.package IN $packages
{where}WITH n, e, r ORDER BY e.qualified_name
WITH n, collect(DISTINCT e.qualified_name) AS uses, min(r.lines[0]) AS line
RETURN {symbol}, uses, line
ORDER BY project, path, start_line, qualified_name"""


class AboutDependency(Arguments, frozen=True):
    symbol: Annotated[Text, Meta(description="A dependency's name, such as `requests`.")]


def routes(reader: SnapshotReader, arguments: Arguments) -> Answer:
    def prose(rows: list[Row]) -> str:
        each = (f"{row['method']} {row['url']} (`{row['name']}`, {row['path']}:{row['start_line']})" for row in rows)
        return f"{counted(len(rows), 'route')}: {listed(each)}." if rows else "No HTTP route was found."

    only = Filter(reader, arguments.only)
    if only.allows("Route"):
        where = only.where("r", ("Route",))
        match = f"MATCH (r:Route)\n{where.cypher}OPTIONAL MATCH (r)<-[:HANDLES]-(n)\n"
    else:
        where = only.where("n", RELATIONSHIPS["HANDLES"].sources)
        match = f"MATCH (r:Route)<-[:HANDLES]-(n)\n{where.cypher}"
    answer = answer_from_query(reader, _ROUTES.format(match=match), where.parameters, prose, only.caveats)
    return only.gap_check().all_of(("Route", "HANDLES")).qualify(answer)


def env_vars(reader: SnapshotReader, arguments: Arguments) -> Answer:
    def prose(rows: list[Row]) -> str:
        first = {row["variable"]: row for row in reversed(rows)}
        each = (f"`{name}` ({row['path']}:{row['start_line']})" for name, row in sorted(first.items()))
        found = f"The code reads {counted(len(first), 'environment variable')}: {listed(each, 50)}."
        return found if rows else "No read of an environment variable was found."

    only = Filter(reader, arguments.only)
    where = only.where("n", CODE) if any(map(only.allows, CODE)) else only.where("e", ("EnvVar",))
    cypher = _ENV_VARS.format(where=where.cypher, symbol=SYMBOL_ITEMS)
    answer = answer_from_query(reader, cypher, where.parameters, prose, only.caveats)
    return only.gap_check().all_of(("EnvVar", "READS_ENV"), only.covers).qualify(answer)


def dependency_users(reader: SnapshotReader, arguments: AboutDependency) -> Answer:
    symbol, only = arguments.symbol, Filter(reader, arguments.only)
    used = _column(reader, "MATCH (e:External) WHERE e.package IS NOT NULL RETURN DISTINCT e.package AS value")
    declared = _column(reader, "MATCH (p:Package) RETURN DISTINCT p.name AS value")
    packages = _matching(symbol, used)
    if not packages and not _matching(symbol, declared):
        near = near_words(symbol, sorted({*used, *declared}))
        advice = f" Near names: {listed(f'`{name}`' for name in near)}." if near else ""
        candidates = [{"name": name, "symbol": name} for name in near]
        raise Unlinked("not_found", symbol, f"No dependency named `{symbol}` is declared or used.{advice}", candidates)

    def prose(rows: list[Row]) -> str:
        if not packages:
            return f"`{symbol}` is declared, but nothing imports it under that name."
        if not rows:
            return f"Nothing uses `{symbol}`."
        first = {row["path"]: row["line"] or row["start_line"] for row in reversed(rows)}
        places = listed(f"{path}:{line}" for path, line in sorted(first.items()))
        return f"`{symbol}` is used in {counted(len(first), 'file')}: {places}."

    where = only.where("n", CODE)
    cypher = _USERS.format(where=where.cypher, symbol=SYMBOL_ITEMS)
    answer = answer_from_query(reader, cypher, {"packages": packages, **where.parameters}, prose, only.caveats)
    answer.evidence += [reader.evidence(row["project"], row["path"], row["line"]) for row in answer.rows if row["line"]]
    words = {word for name in (symbol, *packages) for word in NAME.findall(name)[-1:]}
    return only.gap_check().into_named(("IMPORTS",), words, only.covers).qualify(answer)


def _column(reader: SnapshotReader, cypher: str) -> list[Any]:
    return [row["value"] for row in reader.query(cypher)]


def _matching(written: str, names: list[str]) -> list[str]:
    """Registries take `-`, `_` and case alike, and a long name such as a Go module's goes by its last part too."""

    def plain(name: str) -> str:
        return re.sub(r"[-_]+", "-", name.lower())

    whole = [name for name in names if plain(name) == plain(written)]
    return sorted(whole or (name for name in names if plain(re.split("[/:]", name)[-1]) == plain(written)))


ROUTES = Analysis(
    "routes", "The HTTP routes, with their handlers and middleware.", Arguments, routes, lambda _: "List the routes."
)
ENV_VARS = Analysis(
    "env_vars",
    "The environment variables, and the code that reads each.",
    Arguments,
    env_vars,
    lambda _: "Which environment variables are read?",
)
DEPENDENCY_USERS = Analysis(
    "dependency_users",
    "The code that imports, calls or inherits from a dependency.",
    AboutDependency,
    dependency_users,
    lambda asked: f"Who uses the dependency `{asked.symbol}`?",
)
