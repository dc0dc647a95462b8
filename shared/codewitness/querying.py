"""Running Cypher on a graph store, confined to the chosen projects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from codewitness.answer import Evidence, Notice, Row, Steps
from codewitness.cypher import Verdict, check
from codewitness.cypher.execution.plan import Plan, plan
from codewitness.cypher.parser import parse
from codewitness.errors import InvalidInput
from codewitness.graph import GraphRef

if TYPE_CHECKING:
    from codewitness.stores.graph import GraphStore


class Result(NamedTuple):
    rows: list[Row]
    truncated: bool
    evidence: list[Evidence]
    caveats: list[Notice]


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
    return _read(store, refs, plan(parse(cypher), parameters or {}, store.dialect, store.scopes(refs)), timeout, steps)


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
    """Run a query that the gate let through."""
    final = check(verdict.cypher, limits=verdict.limits, parameters=parameters or {}) if verdict.cypher else verdict
    if final.cypher is None:
        raise InvalidInput(" ".join(error.message for error in final.errors))
    rows = run_trusted(store, refs, final.cypher, parameters, timeout=timeout, steps=steps)
    return Result(rows, False, [Evidence(*commit) for commit in commits.items()], verdict.caveats)


def _read(store: GraphStore, refs: Sequence[GraphRef], planned: Plan, timeout: float, steps: Steps) -> list[Row]:
    with steps.step("query", cypher=planned.cypher, parameters=planned.parameters) as step:
        rows = store.read(refs, planned.cypher, planned.parameters, timeout=timeout)
        step["rows"] = len(rows)
    return [{column: row.get(alias) for column, alias in planned.columns.items()} for row in rows]
