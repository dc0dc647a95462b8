"""The `search` route: rank by the vectors, then read the rows from the graph."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from codewitness.answer import Answer, Notice, Row
from codewitness.errors import InvalidInput
from codewitness.search.ranking import DEPTH, Candidate, is_clear_match, rank, score_of
from codewitness.search.retrieval import Retrieval
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_NAMED_IN_PROSE = 3
_NO_SHARED_WORDS = Notice("no_shared_words", "No symbol has a word of the text, so the rows may be unrelated to it.")
_NO_CLEAR_MATCH = Notice("no_clear_match", "No symbol stands out as a match, so the code may be elsewhere or absent.")

# A look-up for each label can use its index, where one pattern for all of them scans the graph for every hit.
_LOOK_UP = "  UNWIND $hits AS hit MATCH (n:{label} {{id: hit.id}}) WHERE n.project = hit.project RETURN n, hit"
_ROWS = """\
CALL {{
{look_ups}
}}
RETURN n.name AS name, n.qualified_name AS qualified_name, coalesce(n.kind, 'module') AS kind, n.path AS path,
  n.start_line AS start_line, n.end_line AS end_line, n.project AS project, hit.score AS score
ORDER BY score DESC, project, path, start_line, name"""


def search(reader: SnapshotReader, text: str, limit: int) -> Answer:
    """The symbols most like `text`, best first. Raises `SnapshotGone` if a project's vectors are lost."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if not text:
        raise InvalidInput("There is nothing to search for. Describe the code, as in: sign the session cookie.")
    if limit < 1:
        raise InvalidInput(f"A search cannot be limited to {limit} rows. Ask for 1 or more.")
    allowed = min(limit, reader.row_limit)
    with reader.steps.step("search", text=text) as step:
        retrieval = Retrieval(reader.backends.vectors, reader.settings, text, max(DEPTH, 2 * allowed))
        for snapshot in reader.snapshots:
            retrieval.add(snapshot)
        ranked = rank(_with_neighbours(reader, retrieval.candidates), text)
        step.update(mode="hybrid" if retrieval.used_meaning else "keywords", candidates=len(ranked))
    hits = [
        {"id": hit.symbol.node, "project": hit.project, "score": round(score_of(points), 4)}
        for hit, points in ranked[:allowed]
    ]
    cypher = _rows_query({hit.symbol.label for hit, _ in ranked[:allowed]} or {"Function"})
    rows = reader.query(cypher, {"hits": hits})
    return Answer(
        outcome="answered",
        route="search",
        interpretation=f"The symbols most like “{text}”",
        answer=_prose(rows),
        cypher=cypher,
        parameters={"hits": hits},
        rows=rows,
        total=min(limit, len(ranked)),
        truncated=allowed < min(limit, len(ranked)),
        evidence=[reader.evidence(row["project"], row["path"], row["start_line"], row["end_line"]) for row in rows],
        caveats=retrieval.caveats + (_doubts(ranked) if rows else []),
    )


def is_answer(found: Answer) -> bool:
    """Whether a search's rows may pass for the answer to a question."""
    return bool(found.rows) and _NO_SHARED_WORDS not in found.caveats and _NO_CLEAR_MATCH not in found.caveats


def _doubts(ranked: Sequence[tuple[Candidate, float]]) -> list[Notice]:
    if not any(candidate.keywords for candidate, _ in ranked):
        return [_NO_SHARED_WORDS]
    return [] if is_clear_match(ranked) else [_NO_CLEAR_MATCH]


def _with_neighbours(reader: SnapshotReader, candidates: Sequence[Candidate]) -> list[Candidate]:
    network = network_of(reader)

    def with_neighbours(candidate: Candidate) -> Candidate:
        vertex = network.number(candidate.project, candidate.symbol.node)
        if vertex is None:
            return candidate
        callers = [arc.source for arc in network.incoming(vertex, "CALLS", "INSTANTIATES") if not arc.joined]
        parts = [arc.target for arc in network.outgoing(vertex, "DEFINES", "REFERENCES", "OVERRIDES") if not arc.joined]
        return candidate._replace(callers=ids(callers), parts=ids(parts))

    def ids(vertices: Sequence[int]) -> list[str]:
        return [network.vertices[vertex].id for vertex in vertices]

    return list(map(with_neighbours, candidates))


def _rows_query(labels: Collection[str]) -> str:
    return _ROWS.format(look_ups="\n  UNION ALL\n".join(_LOOK_UP.format(label=label) for label in sorted(labels)))


def _prose(rows: Sequence[Row]) -> str:
    if not rows:
        return "No symbol resembles the text."
    best = ", ".join(f"{row['qualified_name']} ({row['path']}:{row['start_line']})" for row in rows[:_NAMED_IN_PROSE])
    return f"Closest to the text: {best}. This ranks by likeness, and does not show that the code does what was asked."
