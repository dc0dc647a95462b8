"""Seeded properties. A failure names the query, which reproduces it."""

import pytest

from codewitness.cypher import check
from codewitness.cypher.execution.plan import plan
from codewitness.cypher.lexer import Refusal
from codewitness.cypher.parser import parse
from codewitness.cypher.printer import show
from codewitness.errors import InvalidInput, QueryFailed
from tests.cypher.generate import damaged_query, valid_query
from tests.cypher.helpers import READS, UNLIMITED
from tests.stores.graph.parity import unordered

SAMPLES = [*READS, *map(valid_query, range(40))]


def damaged(count):
    return (damaged_query(seed, SAMPLES[seed % len(SAMPLES)]) for seed in range(count))


def test_printing_then_parsing_gives_the_same_tree():
    parsed = 0
    for text in (*SAMPLES, *damaged(2000)):
        try:
            tree = parse(text)
        except Refusal:
            continue
        parsed += 1
        assert parse(show(tree)) == tree, text
    assert parsed > 300


def test_any_text_gets_a_verdict_and_what_passes_needs_no_second_repair():
    verdicts = [(text, check(text)) for text in damaged(1000)]
    for text, verdict in verdicts:
        assert bool(verdict.errors) == (verdict.cypher is None), text
        if verdict.cypher:
            again = check(verdict.cypher)
            assert (again.verdict, again.cypher) == ("accept", verdict.cypher), text
    assert {verdict.verdict for _, verdict in verdicts} >= {"repair", "reject"}


def test_no_damaged_query_changes_the_graph(embedded):
    before, ran = list(embedded.store.load(embedded.refs["shop"]).export()), 0
    for text in damaged(500):
        try:
            embedded.run(text)
        except (InvalidInput, QueryFailed):
            continue
        ran += 1
    assert ran > 40
    assert list(embedded.store.load(embedded.refs["shop"]).export()) == before


def test_a_valid_query_keeps_its_rows_through_every_pass(embedded):
    filled = 0
    for text in map(valid_query, range(60)):
        rows = embedded.run(text).rows
        assert unordered(rows) == unordered(embedded.run_as_written(text)), text
        filled += bool(rows)
    assert filled > 30


def test_skip_and_limit_cut_a_slice_of_the_whole_rows(embedded):
    for text in (text for text in map(valid_query, range(80, 110)) if " UNION " not in text):
        assert embedded.run(f"{text} SKIP 1 LIMIT 3").rows == embedded.run(text).rows[1:4], text


@pytest.mark.servers
@pytest.mark.parametrize("cypher", [*READS, *map(valid_query, range(10))], ids=lambda cypher: cypher[:70])
def test_both_engines_give_the_same_rows_in_the_same_order(embedded, neo4j, cypher):
    ours, theirs = embedded.run(cypher), neo4j.run(cypher)
    assert ours.rows == theirs.rows
    assert (set(ours.evidence), ours.caveats) == (set(theirs.evidence), theirs.caveats)


@pytest.mark.parametrize("cypher", READS, ids=lambda cypher: cypher[:70])
def test_provenance_changes_no_row(embedded, cypher):
    planned = plan(parse(check(cypher, limits=UNLIMITED).cypher), {}, "arcadedb", ["shop"], ordered=True)
    rows = embedded.store.read([embedded.refs["shop"]], planned.cypher, planned.parameters, timeout=120)
    assert rows
    assert embedded.run(cypher).rows == [{name: row[alias] for name, alias in planned.columns.items()} for row in rows]
