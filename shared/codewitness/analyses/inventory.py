"""Analyses that are one query: routes, environment variables, a dependency's users and a project's overview."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from codewitness.analyses.lookup.linking import Unlinked, near_words
from codewitness.analyses.symbols import counted, definition_evidence, listed
from codewitness.answer import Answer, Notice, Row

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_SYMBOL = (
    "n.name AS name, n.qualified_name AS qualified_name, coalesce(n.kind, 'module') AS kind, n.path AS path, "
    "n.start_line AS start_line, n.end_line AS end_line, n.project AS project"
)
_ROUTES = """MATCH (r:Route) OPTIONAL MATCH (r)<-[:HANDLES]-(n:Function)
RETURN r.method AS method, r.url AS url, coalesce(n.name, r.name) AS name,
  coalesce(n.qualified_name, r.name) AS qualified_name, coalesce(n.kind, 'route') AS kind,
  coalesce(n.path, r.path) AS path, coalesce(n.start_line, r.start_line) AS start_line,
  coalesce(n.end_line, r.start_line) AS end_line, r.project AS project, coalesce(n.is_test, false) AS is_test
ORDER BY is_test, url, method, project, path, start_line"""
_ENV_VARS = f"""MATCH (e:EnvVar)<-[:READS_ENV]-(n)
RETURN e.name AS variable, {_SYMBOL}
ORDER BY variable, project, path, start_line, qualified_name"""
_USERS = f"""MATCH (e:External)<-[r]-(n) WHERE e.package IN $packages
WITH n, e, r ORDER BY e.qualified_name
WITH n, collect(DISTINCT e.qualified_name) AS uses, min(r.lines[0]) AS line
RETURN {_SYMBOL}, uses, line
ORDER BY project, path, start_line, qualified_name"""
_CENTRAL = """MATCH (n:Module)<-[:IMPORTS]-(importer:Module) WHERE NOT n.is_test
WITH n, count(importer) AS importers
RETURN n.name AS name, n.qualified_name AS qualified_name, 'module' AS kind, n.path AS path,
  n.start_line AS start_line, n.end_line AS end_line, n.project AS project, importers
ORDER BY importers DESC, project, path LIMIT 10"""
_RECOGNISED = Notice(
    "recognised_forms", "Only known frameworks and names that are written out in the source are found."
)


def routes(reader: SnapshotReader) -> Answer:
    def prose(rows: list[Row]) -> str:
        each = (f"{row['method']} {row['url']} (`{row['name']}`, {row['path']}:{row['start_line']})" for row in rows)
        return f"{counted(len(rows), 'route')}: {listed(each)}." if rows else "No HTTP route was found."

    return _answer(reader, _ROUTES, {}, prose, _RECOGNISED)


def env_vars(reader: SnapshotReader) -> Answer:
    def prose(rows: list[Row]) -> str:
        first = {row["variable"]: row for row in reversed(rows)}
        each = (f"`{name}` ({row['path']}:{row['start_line']})" for name, row in sorted(first.items()))
        found = f"The code reads {counted(len(first), 'environment variable')}: {listed(each, 50)}."
        return found if rows else "No read of an environment variable was found."

    return _answer(reader, _ENV_VARS, {}, prose, _RECOGNISED)


def dependency_users(reader: SnapshotReader, symbol: str) -> Answer:
    used = _column(reader, "MATCH (e:External) WHERE e.package IS NOT NULL RETURN DISTINCT e.package AS value")
    declared = _column(reader, "MATCH (p:Package) RETURN DISTINCT p.name AS value")
    packages = _matching(symbol, used)
    if not packages and not _matching(symbol, declared):
        near = near_words(symbol, sorted({*used, *declared}))
        advice = f" Near names: {listed(f'`{name}`' for name in near)}." if near else ""
        candidates = [{"name": name, "symbol": name} for name in near]
        raise Unlinked("not_found", symbol, f"No dependency named `{symbol}` is declared or used.{advice}", candidates)

    def prose(rows: list[Row]) -> str:
        first = {row["path"]: row["line"] or row["start_line"] for row in reversed(rows)}
        places = listed(f"{path}:{line}" for path, line in sorted(first.items()))
        unused = f"`{symbol}` is declared, but nothing imports it under that name."
        return f"`{symbol}` is used in {counted(len(first), 'file')}: {places}." if rows else unused

    answer = _answer(reader, _USERS, {"packages": packages}, prose)
    answer.evidence += [reader.evidence(row["project"], row["path"], row["line"]) for row in answer.rows if row["line"]]
    return answer


def overview(reader: SnapshotReader) -> Answer:
    languages = reader.query(
        "MATCH (m:Module) RETURN m.language AS language, count(m) AS files, sum(m.lines) AS lines "
        "ORDER BY lines DESC, language"
    )
    folders = reader.query(
        "MATCH (m:Module) WHERE m.path CONTAINS '/' "
        "RETURN split(m.path, '/')[0] AS folder, count(m) AS files ORDER BY files DESC, folder"
    )
    counts = {
        noun: _column(reader, f"MATCH (n:{pattern}) RETURN count(n) AS value")[0]
        for noun, pattern in (("class", "Class"), ("function", "Function"), ("route", "Route"))
    }
    tests = _column(reader, "MATCH (n:Module) WHERE n.is_test RETURN count(n) AS value")[0]
    packages = _column(reader, "MATCH (p:Package) RETURN DISTINCT p.name AS value ORDER BY value")

    def prose(rows: list[Row]) -> str:
        sizes = (f"{counted(row['files'], 'file')} of {row['language']} ({row['lines']:,} lines)" for row in languages)
        parts = {
            "Source": listed(sizes),
            "It holds": listed(
                [*(counted(number, noun) for noun, number in counts.items()), counted(tests, "test file")]
            ),
            "Top folders": listed(f"{row['folder']}/ ({row['files']})" for row in folders),
            "Declared dependencies": listed(packages, 20),
            "Most imported": listed(f"{row['path']} ({row['importers']})" for row in rows),
        }
        return "\n".join(f"{heading}: {text}." for heading, text in parts.items() if text)

    return _answer(reader, _CENTRAL, {}, prose)


def _answer(
    reader: SnapshotReader, cypher: str, parameters: Row, prose: Callable[[list[Row]], str], *caveats: Notice
) -> Answer:
    rows = reader.query(cypher, parameters)
    shown = rows[: reader.settings.max_result_rows]
    return Answer(
        outcome="answered",
        answer=prose(rows),
        cypher=cypher,
        parameters=parameters,
        rows=shown,
        truncated=len(shown) < len(rows),
        evidence=list(dict.fromkeys(definition_evidence(reader, shown))),
        caveats=list(caveats),
    )


def _column(reader: SnapshotReader, cypher: str) -> list[Any]:
    return [row["value"] for row in reader.query(cypher)]


def _matching(written: str, names: list[str]) -> list[str]:
    """Registries take `-`, `_` and case alike, and a long name such as a Go module's goes by its last part too."""

    def plain(name: str) -> str:
        return re.sub(r"[-_]+", "-", name.lower())

    whole = [name for name in names if plain(name) == plain(written)]
    return sorted(whole or (name for name in names if plain(re.split("[/:]", name)[-1]) == plain(written)))
