import pytest

from codewitness.answer import Evidence
from codewitness.answering.compose import plain
from codewitness.answering.grounding import unsupported_claims

QUESTION = "Which functions longer than 5 lines call charge_card?"
ROWS = [
    {"qualified_name": "shop.cart.Cart.total", "path": "shop/cart.py", "start_line": 12, "lines": 1200},
    {"qualified_name": "shop.pay.checkout", "path": "my app/pay.py", "start_line": 30, "lines": 9},
]
EVIDENCE = [
    Evidence("shop", "abc", "shop/cart.py", 12, 19),
    Evidence("shop", "abc", "my app/pay.py", 30, 38),
    Evidence("shop", "abc", "my app/pay.py", 33, 33),
]


@pytest.mark.parametrize(
    "prose",
    [
        "Two functions call `charge_card`: `Cart.total` (shop/cart.py:12) and `checkout` (my app/pay.py:30).",
        "It is called by total and checkout. The first is at `cart.py:12-19`, and has 1,200 lines.",
        "1. **total**, in `shop/cart.py` at line 12\n2. checkout(), which calls it on line 33, i.e. once",
        "There are 2 functions longer than 5 lines. Both are Python functions.",
    ],
)
def test_prose_that_the_rows_hold_passes(prose):
    assert unsupported_claims(prose, QUESTION, ROWS, EVIDENCE) == []


@pytest.mark.parametrize(
    ("prose", "claim"),
    [
        ("`refund` calls it.", "refund"),
        ("`Total` calls it.", "Total"),
        ("`tot` calls it.", "tot"),
        ("Also refund_order does.", "refund_order"),
        ("Also refundOrder does.", "refundOrder"),
        ("Also refund() does.", "refund"),
        ("The Invoice class calls it.", "Invoice"),
        ("`Cart.checkout` calls it.", "Cart.checkout"),
        ("It is called by checkout and refund.", "refund"),
        ("See shop/refunds.py for it.", "shop/refunds.py"),
        ("See shop/cart.py:13.", "shop/cart.py:13"),
        ("See shop/cart.py:30.", "shop/cart.py:30"),
        ("See shop/cart.py, line 30.", "shop/cart.py, line 30"),
        ("There are 3 callers.", "3"),
        ("There are 33 callers.", "33"),
        ("There are seven callers.", "seven"),
    ],
)
def test_what_the_rows_do_not_hold_is_found(prose, claim):
    assert unsupported_claims(prose, QUESTION, ROWS, EVIDENCE) == [claim]


@pytest.mark.parametrize(
    ("rows", "truncated", "expected"),
    [
        ([], False, "The query found no rows."),
        ([{"count": 4}], False, "Found 1 row: count = 4."),
        (ROWS[:1], False, "Found 1 row: shop.cart.Cart.total (shop/cart.py:12, lines = 1200)."),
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
