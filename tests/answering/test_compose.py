import pytest

from codewitness.answering.row_text import plain
from tests.answering.helpers import steps
from tests.llm.server import claims, fails, writes

QUESTION = "Which functions have a name that rhymes with note?"
CALLS = (
    "MATCH (a:Function)-[:CALLS]->(b:Function) "
    "RETURN a.name AS caller, b.name AS callee, b.lines AS size ORDER BY caller"
)
PLAIN = "Found 2 rows: caller = book, callee = quote, size = 2; caller = quote, callee = base_rate, size = 5."
ROWS = [{"qualified_name": "shop.cart.Cart.total", "path": "shop/cart.py", "start_line": 12, "lines": 1200}]


def relation(subject, verb, object, rows="all"):
    return {"say": "relation", "rows": rows, "subject": subject, "relation": verb, "object": object}


@pytest.mark.parametrize(
    ("claim", "prose"),
    [
        (
            relation("caller", "calls", "callee"),
            "`book` calls `quote` (depot/desk.py:5); `quote` calls `base_rate` (depot/rates.py:9).",
        ),
        (relation("caller", "calls", "quote", [1]), "Among them: `book` calls `quote` (depot/desk.py:5)."),
        ({"say": "largest", "column": "size"}, "The largest `size` in these rows: caller = quote,"),
        ({"say": "rows", "rows": [1]}, "Among them: caller = book,"),
    ],
)
def test_a_claim_that_holds_is_worded_from_the_rows(ask, model_server, claim, prose):
    model_server.script(writes(CALLS), claims(claim))
    assert ask(QUESTION).answer.startswith(f"Found 2 rows. {prose}")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (claims(relation("callee", "calls", "caller")), "no edge `calls` from 'quote' to 'book'"),
        (claims(relation("caller", "calls", "quote")), "no edge `calls` from 'quote' to 'quote'"),
        (claims(relation("caller", "overrides", "callee")), "no edge"),
        (claims(relation("caller", "never calls", "callee")), "no relation"),
        (claims(relation("book", "calls", "quote")), "Neither end"),
        (claims({"say": "rows", "rows": [3]}), "no row 3"),
        (claims({"say": "rows", "text": "No function does."}), "unknown field"),
        (claims({"say": "smallest", "column": "caller"}), "no number"),
        ("No function calls `quote`.", "no claims"),
        (fails(404), "HTTP 404"),
    ],
)
def test_anything_else_gives_way_to_the_plain_rendering(ask, model_server, reply, reason):
    model_server.script(writes(CALLS), reply)
    record = ask(QUESTION)
    assert record.outcome == "answered" and record.answer.startswith(PLAIN)
    assert reason in steps(record, "compose")[0]["reason"]


def test_a_claim_is_checked_in_the_rows_that_the_model_was_not_shown(ask, model_server):
    query = (
        "MATCH (f:Function {name: 'book'}) UNWIND range(1, 60) AS n "
        f"RETURN CASE WHEN n < 60 THEN f.name ELSE 'base_rate' END AS caller, '{'x' * 200}' AS filler ORDER BY n"
    )
    model_server.script(writes(query), claims(relation("caller", "calls", "quote")))
    record = ask(QUESTION)
    assert "\n60: " not in model_server.requests[1].text
    assert "from 'base_rate' to 'quote'" in steps(record, "compose")[0]["reason"]


@pytest.mark.parametrize(
    ("rows", "truncated", "expected"),
    [
        ([], False, "The query found no rows."),
        ([{"count": 4}], False, "Found 1 row: count = 4."),
        (ROWS, False, "Found 1 row: shop.cart.Cart.total (shop/cart.py:12, lines = 1200)."),
        ([{"f.name": "a"}, {"f.name": "b\x1b"}], True, "Found more than 2 rows. The first: a; b\\x1b."),
        ([{"a.name": "x", "b.name": None}], False, "Found 1 row: a.name = x, b.name = null."),
        ([{"a.name": "x", "b.path": "b.py"}], False, "Found 1 row: a.name = x, b.path = b.py."),
        (
            [{"f": {"id": "1", "label": "Class", "name": "A", "path": "a.py", "start_line": 2}}],
            False,
            "Found 1 row: A (a.py:2).",
        ),
        ([{"name": "a"}] * 12, False, "Found 12 rows: " + "a; " * 10 + "and 2 more."),
    ],
)
def test_the_plain_rendering(rows, truncated, expected):
    assert plain(rows, truncated) == expected
