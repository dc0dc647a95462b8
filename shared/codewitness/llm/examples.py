"""Questions with their Cypher, which show a model how to use the schema."""

from __future__ import annotations

import hashlib
from collections import Counter

import msgspec

from codewitness.errors import InvalidInput

ROW_LIMIT = " LIMIT 100"


class Example(msgspec.Struct, frozen=True):
    query_type: str
    question: str
    cypher: str


def _columns(variable: str) -> str:
    return ", ".join(f"{variable}.{column} AS {column}" for column in ("qualified_name", "path", "start_line"))


_QUERIES = {
    "lookup": {
        "Which functions take a parameter called deadline?": (
            f"MATCH (f:Function) WHERE 'deadline' IN f.parameters RETURN {_columns('f')}"
        ),
        "Which async functions have no docstring?": (
            f"MATCH (f:Function) WHERE f.is_async AND coalesce(f.docstring, '') = '' RETURN {_columns('f')}"
        ),
        "Which public functions under billing/ have a @retry decorator?": (
            "MATCH (f:Function) WHERE f.is_public AND f.path STARTS WITH 'billing/' AND 'retry' IN f.decorators "
            f"RETURN {_columns('f')}"
        ),
        "Which classes mention caching in their docstring?": (
            f"MATCH (c:Class) WHERE toLower(c.docstring) CONTAINS 'cach' RETURN {_columns('c')}"
        ),
    },
    "calls": {
        "What calls Ledger.post?": (
            "MATCH (:Class {name: 'Ledger'})-[:DEFINES]->(:Function {name: 'post'})<-[:CALLS]-(caller) "
            f"RETURN DISTINCT {_columns('caller')}"
        ),
        "What reaches send_receipt within three calls, outside tests?": (
            "MATCH (:Function {name: 'send_receipt'})<-[:CALLS*1..3]-(f:Function) WHERE NOT f.is_test "
            f"RETURN DISTINCT {_columns('f')}"
        ),
        "Which functions call acquire but never release?": (
            "MATCH (:Function {name: 'acquire'})<-[:CALLS]-(f:Function) "
            f"WHERE NOT EXISTS {{ (f)-[:CALLS]->(:Function {{name: 'release'}}) }} RETURN DISTINCT {_columns('f')}"
        ),
        "Where is a Parcel created?": (
            f"MATCH (:Class {{name: 'Parcel'}})<-[:INSTANTIATES]-(maker) RETURN DISTINCT {_columns('maker')}"
        ),
    },
    "inheritance": {
        "Which subclasses of Exporter define flush?": (
            "MATCH (:Class {name: 'Exporter'})<-[:INHERITS_FROM*1..5]-(c:Class)"
            f"-[:DEFINES]->(:Function {{name: 'flush'}}) RETURN DISTINCT {_columns('c')}"
        ),
        "Which methods override Codec.decode?": (
            "MATCH (:Class {name: 'Codec'})-[:DEFINES]->(:Function {name: 'decode'})<-[:OVERRIDES*1..5]-(m:Function) "
            f"RETURN DISTINCT {_columns('m')}"
        ),
        "Which interfaces does nothing implement?": (
            "MATCH (c:Class {kind: 'interface'}) WHERE NOT EXISTS { (c)<-[:IMPLEMENTS]-(:Class) } "
            f"RETURN {_columns('c')}"
        ),
    },
    "dependencies": {
        "Which files import the tariffs module?": (
            f"MATCH (:Module {{name: 'tariffs'}})<-[:IMPORTS]-(m:Module) RETURN DISTINCT {_columns('m')}"
        ),
        "What calls pickle.loads?": (
            f"MATCH (:External {{qualified_name: 'pickle.loads'}})<-[:CALLS]-(f) RETURN DISTINCT {_columns('f')}"
        ),
        "Which packages does the project declare?": (
            "MATCH (:Project)-[:DEPENDS_ON]->(p:Package) RETURN p.name AS name, p.version AS version ORDER BY name"
        ),
    },
    "aggregation": {
        "How many functions are there in each language?": (
            "MATCH (f:Function) RETURN f.language AS language, count(f) AS count ORDER BY count DESC"
        ),
        "Which three classes have the most methods?": (
            "MATCH (c:Class)-[:DEFINES]->(m:Function) WITH c, count(m) AS methods "
            f"RETURN {_columns('c')}, methods ORDER BY methods DESC LIMIT 3"
        ),
        "Which files have an average complexity above 8?": (
            "MATCH (f:Function) WITH f.path AS path, avg(f.complexity) AS average WHERE average > 8 "
            "RETURN path, average ORDER BY average DESC"
        ),
    },
    "runtime": {
        "Which functions handle POST routes?": (
            f"MATCH (r:Route {{method: 'POST'}})<-[:HANDLES]-(f:Function) RETURN {_columns('f')}, r.url AS url"
        ),
        "What reads SMTP_HOST?": (
            f"MATCH (:EnvVar {{name: 'SMTP_HOST'}})<-[:READS_ENV]-(reader) RETURN {_columns('reader')}"
        ),
    },
}


def few_shot_examples(count: int | None = None, *, seed: int = 0, query_type: str | None = None) -> list[Example]:
    """Up to `count` examples, of one query type or spread evenly over all. A seed always gives the same ones."""
    if query_type is not None and query_type not in _QUERIES:
        raise InvalidInput(f"There is no query type {query_type!r}. Choose one of: {', '.join(_QUERIES)}.")
    if count is not None and count < 0:
        raise InvalidInput(f"The count of examples cannot be negative, and {count} is.")
    examples = [
        Example(kind, question, cypher if " LIMIT " in cypher else cypher + ROW_LIMIT)
        for kind, queries in _QUERIES.items()
        if query_type in (None, kind)
        for question, cypher in queries.items()
    ]
    # A hash gives the same order in every release of Python, which `random.shuffle` does not promise.
    examples.sort(key=lambda example: hashlib.sha256(f"{seed} {example.question}".encode()).digest())
    dealt: Counter[str] = Counter()

    def round_of(example: Example) -> int:
        dealt[example.query_type] += 1
        return dealt[example.query_type]

    return sorted(examples, key=round_of)[:count]
