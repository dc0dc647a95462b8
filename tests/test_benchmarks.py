"""The scorers behind the published figures tell right edges from wrong and missing ones."""

import json
import subprocess
import sys

import pytest

from benchmarks import calls, traces
from benchmarks.corpora import CORPORA, DATA, read_rows
from tests.support import ROOT, write_tree

SOURCE = """
    --- shop.py
    class Cart:
        def total(self): ...
    class Invoice:
        def total(self): ...
    def pay(cart: Cart):
        cart.total()
    def refund(invoice: Invoice):
        invoice.total()
    def audit(cart):
        cart.total()
    pay(Cart())
    refund(Cart())
    audit(eval("Cart()"))
"""
"""The annotation of `refund` misleads the graph, and nothing tells it what `audit` is given."""


@pytest.fixture
def graph(witness, tmp_path):
    witness.index(write_tree(tmp_path / "shop", SOURCE))
    rows = [json.loads(line) for line in witness.export()]
    return {row["id"]: row for row in rows if row["type"] == "node"}, [row for row in rows if row["type"] == "edge"]


def test_the_graph_is_scored_against_a_traced_run(graph, tmp_path):
    tracer = [sys.executable, ROOT / "benchmarks" / "tracer.py", "ran.jsonl.gz", "shop"]
    subprocess.run(tracer, cwd=tmp_path / "shop", check=True)
    assert traces.score(read_rows(tmp_path / "shop" / "ran.jsonl.gz"), *graph) == {
        "found": ["Function:shop.py:pay -> total"],
        "wrong": ["Function:shop.py:refund -> total"],
        "missing": ["Function:shop.py:audit -> total"],
    }


def test_the_graph_is_scored_against_a_compilers_bindings(graph):
    def function(name, line):
        place = {"path": "shop.py", "line": line, "start": line, "end": line + 1}
        return {"t": "def", "id": line, "kind": "function", "name": name, "owner": None, "scope": line, **place}

    def call(caller, name, targets):
        return {"t": "call", "path": "shop.py", "name": name, "caller": caller, "targets": targets}

    cart_total, invoice_total, pay, refund, audit = 2, 4, 5, 7, 9
    rows = [{"t": "file", "path": "shop.py"}, function("total", cart_total), function("total", invoice_total)]
    rows += [function("pay", pay), function("refund", refund), function("audit", audit)]
    rows += [call(caller, "total", [cart_total]) for caller in (pay, refund, audit)]
    truth = calls.Truth([*rows, call(None, "pay", None)])
    found, wrong, unjudged = calls.score(truth, *graph)
    assert (found, wrong) == ({(pay, cart_total)}, {(refund, invoice_total)})
    assert truth.pairs - found == {(refund, cart_total), (audit, cart_total)}
    assert ("shop.py", pay) in unjudged


def test_every_data_file_names_a_listed_corpus():
    expected = {f"{name}.truth.jsonl.gz" for name, entry in CORPORA.items() if "compiler" in entry}
    expected |= {f"{name}.ran.jsonl.gz" for name, entry in CORPORA.items() if "suite" in entry}
    assert {file.name for file in DATA.glob("*.gz")} == expected
    assert {case["corpus"] for file in DATA.glob("*.jsonl") for case in read_rows(file)} <= CORPORA.keys()
