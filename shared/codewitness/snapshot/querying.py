"""Running Cypher on a graph store, confined to the chosen projects."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from codewitness.answer import Evidence, Notice, Row, Steps
from codewitness.cypher import Verdict, check
from codewitness.cypher import tree as t
from codewitness.cypher.engines import arcadedb_regexes
from codewitness.cypher.execution import provenance
from codewitness.cypher.execution.anchors import names_something
from codewitness.cypher.execution.evidence import evidence_of
from codewitness.cypher.execution.plan import Plan, plan
from codewitness.cypher.functions import is_aggregate, merges_rows
from codewitness.cypher.parser import parse
from codewitness.cypher.passes.bounds import row_count
from codewitness.errors import InvalidInput, QueryFailed, QueryTimeout
from codewitness.graph.model import GraphRef

if TYPE_CHECKING:
    from codewitness.stores.graph.interface import GraphStore


class Result(NamedTuple):
    rows: list[Row]
    truncated: bool
    """Whether the limit on rows left some out. A smaller LIMIT of the query's own gives a caveat instead."""
    evidence: list[Evidence]
    caveats: list[Notice]
    """Those of the verdict too."""


def run_trusted(
    store: GraphStore,
    refs: Sequence[GraphRef],
    cypher: str,
    parameters: Mapping[str, Any] | None,
    *,
    timeout: float,
    steps: Steps,
) -> list[Row]:
    """Run our own Cypher: scoped and fitted to the engine, but with no bounds, repairs or provenance."""
    planned = _trusted_plan(cypher, store.dialect, tuple(store.scopes(refs)))
    planned = planned._replace(parameters={**(parameters or {}), **planned.parameters})
    return _visible(_read(store, refs, planned, timeout, steps), planned)


@lru_cache(maxsize=1024)
def _trusted_plan(cypher: str, dialect: str, scopes: tuple[str, ...]) -> Plan:
    """Our own queries recur, and planning one costs more than running it."""
    return plan(parse(cypher), {}, dialect, scopes)


def run_checked(
    store: GraphStore,
    refs: Sequence[GraphRef],
    commits: Mapping[str, str],
    verdict: Verdict,
    parameters: Mapping[str, Any] | None,
    *,
    timeout: float,
    steps: Steps,
) -> Result:
    """Run a query that the gate let through. Raises `InvalidInput` if it did not, or if the parameters do not fit."""
    parameters = parameters or {}
    # The verdict may have been given before the parameters were known.
    final = check(verdict.cypher, limits=verdict.limits, parameters=parameters) if verdict.cypher else verdict
    if final.cypher is None:
        raise InvalidInput(" ".join(error.message for error in final.errors))
    query = parse(final.cypher)
    limit = _ask_for_one_more(query, parameters)
    rows, planned = _read_traced(store, refs, query, parameters, timeout, steps)
    is_cut, rows = limit is not None and len(rows) > limit, rows[:limit]
    evidence, caveats = evidence_of((row.get(provenance.COLUMN, [provenance.LEFT_OUT]) for row in rows), commits)
    truncated = is_cut and limit == verdict.limits.max_rows
    if is_cut and not truncated:
        caveats.append(Notice("limit_reached", f"More rows match than the query's LIMIT {limit} lets through."))
    if is_cut and not planned.ordered:
        caveats.append(Notice("not_repeatable", "Too many rows match to sort them, so another run may return others."))
    caveats = list(dict.fromkeys([*verdict.caveats, *final.caveats, *caveats]))
    return Result(_visible(rows, planned), truncated, evidence, caveats)


def _ask_for_one_more(query: t.Query, parameters: Mapping[str, Any]) -> int | None:
    """Raise the closing LIMIT by a row, which shows whether it cuts. Returns what it was."""
    result = query.branches[0].result
    if len(query.branches) > 1 or result is None or result.limit is None:
        return None
    limit = row_count(result.limit, parameters) or 0
    result.limit = t.Constant(limit + 1)
    return limit


def _read_traced(
    store: GraphStore,
    refs: Sequence[GraphRef],
    query: t.Query,
    parameters: Mapping[str, Any],
    timeout: float,
    steps: Steps,
) -> tuple[list[Row], Plan]:
    """Sorting and gathering sources take time and memory that the bare query does not, so each has a fallback."""
    deadline, scopes, streams = time.monotonic() + timeout, store.scopes(refs), _streams(query)
    may_be_slow = streams or _groups_everything(query)
    planned = plan(query, parameters, store.dialect, scopes, ordered=True, traced=True)
    try:
        return _read(store, refs, planned, timeout / 2 if may_be_slow else timeout, steps), planned
    except QueryFailed as error:
        is_slow = isinstance(error, QueryTimeout)
        if is_slow and not may_be_slow:
            raise
    planned = plan(query, parameters, store.dialect, scopes, ordered=not is_slow, traced=is_slow and streams)
    try:
        return _read(store, refs, planned, max(deadline - time.monotonic(), timeout / 10), steps), planned
    except QueryTimeout:
        raise QueryTimeout(
            f"The query was stopped after {timeout:g} s. Narrow it, or raise CODEWITNESS_QUERY_TIMEOUT."
        ) from None


def _streams(query: t.Query) -> bool:
    """Whether an engine can stop at the limit, unless it has to sort."""
    projections = [clause for clause in query.branches[0].clauses if isinstance(clause, t.Projection)]
    return not any(projection.order or merges_rows(projection) for projection in projections)


def _groups_everything(query: t.Query) -> bool:
    """Whether it makes groups of the whole graph, which takes several times as long with their members gathered."""
    merging = [projection for projection in t.find(query, t.Projection) if merges_rows(projection)]
    values = [item.value for projection in merging for item in projection.items]
    return not names_something(query) and any(
        not is_aggregate(value) or t.is_call(value, "collect") for value in values
    )


def _read(store: GraphStore, refs: Sequence[GraphRef], planned: Plan, timeout: float, steps: Steps) -> list[Row]:
    with steps.step("query", cypher=planned.cypher, parameters=planned.parameters) as step:
        try:
            rows = store.read(refs, planned.cypher, planned.parameters, timeout=timeout)
        except QueryFailed as error:
            raise arcadedb_regexes.explained(error) from error.__cause__
        step["rows"] = len(rows)
    return rows


def _visible(rows: list[Row], planned: Plan) -> list[Row]:
    return [{column: row.get(alias) for column, alias in planned.columns.items()} for row in rows]
