"""The shape of the graph: its schema, ids and properties."""

import pytest

from codewitness.graph.vocabulary import SCHEMA
from tests.resolve.helpers import build, edges, node, split_files

PROJECT = '''
    --- src/shop/cart.py
    """Carts."""
    import os.path
    LIMIT = 3

    class Cart:
        """Holds items."""
        def __init__(self):
            self._items = []

        @app.task(bind=True)
        async def total(self, tax: "Tax" = None, *rest) -> int:
            """Adds up.

            With tax.
            """
            if tax and len(self._items) > LIMIT:
                return [each for each in rest if each]
            return sorted(os.path.join(), key=weigh), unknown.save()

    class Tax: ...
    def weigh(): ...
    def pay(cart: Cart):
        made = Cart()
        made.total()
    --- web/cart.ts
    /** Shows a cart. */
    @Component({})
    export class View {
      private count = 0;
      /** Draws it. */
      @Watch("count")
      async draw(size: number, ...rest: string[]): Promise<void> {
        if (size || this.count) for (const each of rest) {}
      }
    }
    export const LIMIT = 3;
    const hidden = (a) => a;
    --- web/cart.test.ts
    function fake() {}
'''


@pytest.fixture(scope="module")
def graph():
    return build(PROJECT)


def test_every_node_and_edge_fits_the_schema(graph):
    labels = {each.id: each.label for each in graph.nodes}
    assert len(labels) == len(graph.nodes)
    for each in graph.nodes:
        declared = set(SCHEMA.nodes[each.label].properties) - {"id"}
        assert declared - {"docstring", "return_type"} <= set(each.properties) <= declared
    for edge in graph.edges:
        assert (labels[edge.source], labels[edge.target]) in SCHEMA.relationships[edge.label].endpoints
        declared = set(SCHEMA.relationships[edge.label].properties)
        assert declared - {"skips_overrides"} <= set(edge.properties) <= declared


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shop.cart", {"name": "cart", "docstring": "Carts.", "lines": 24, "language": "python", "is_test": False}),
        ("shop.cart.LIMIT", {"kind": "constant", "is_public": True}),
        ("shop.cart.Cart._items", {"kind": "field", "is_public": False}),
        ("shop.cart.Cart.__init__", {"kind": "constructor", "is_public": True}),
        (
            "shop.cart.Cart.total",
            {
                "kind": "method",
                "start_line": 11,
                "lines": 8,
                "decorators": ["app.task", "task"],
                "docstring": "Adds up.\n\nWith tax.",
                "signature": 'async def total(self, tax: "Tax" = None, *rest) -> int',
                "parameters": ["self", "tax", "rest"],
                "return_type": "int",
                "is_async": True,
                "complexity": 5,
            },
        ),
        ("external:os.path.join", {"name": "join", "package": "os"}),
        ("external:len", {"package": "builtins"}),
        ("web.cart.View", {"decorators": ["Component"], "docstring": "Shows a cart.", "is_public": True}),
        ("web.cart.View.count", {"kind": "field", "is_public": False}),
        (
            "web.cart.View.draw",
            {
                "decorators": ["Watch"],
                "docstring": "Draws it.",
                "signature": "async draw(size: number, ...rest: string[]): Promise<void>",
                "parameters": ["size", "rest"],
                "return_type": "Promise<void>",
                "complexity": 4,
            },
        ),
        ("web.cart.LIMIT", {"kind": "constant", "is_public": True}),
        ("web.cart.hidden", {"kind": "function", "is_public": False, "signature": "hidden = (a)"}),
        ("web.cart.test.fake", {"is_test": True}),
    ],
)
def test_properties(graph, name, expected):
    found = node(graph, name)
    assert {key: found.get(key) for key in expected} == expected


def test_references_are_the_uses_that_are_no_calls(graph):
    assert {pair for pair in edges(graph, "REFERENCES") if pair[0].endswith((".total", ".pay"))} == {
        ("shop.cart.Cart.total", "shop.cart.Tax"),
        ("shop.cart.Cart.total", "shop.cart.LIMIT"),
        ("shop.cart.Cart.total", "shop.cart.weigh"),
        ("shop.cart.Cart.total", "shop.cart.Cart._items"),
        ("shop.cart.pay", "shop.cart.Cart"),
    }


def test_folders_contain_modules(graph):
    assert {("demo", "src"), ("src", "shop"), ("shop", "shop.cart")} <= edges(graph, "CONTAINS")


def test_a_call_says_how_it_was_bound_and_an_unbound_one_is_kept(graph):
    calls = [edge for edge in graph.edges if edge.label == "CALLS" and edge.source.endswith(":pay")]
    assert {edge.target.rpartition(".")[2]: edge.properties["resolution"] for edge in calls} == {
        "__init__": "exact",
        "total": "inferred",
    }
    [save] = [call for call in graph.unresolved if call.name == "save"]
    assert (save.path, save.line, save.caller) == ("src/shop/cart.py", 18, "Function:src/shop/cart.py:Cart.total")


def test_the_order_of_the_files_does_not_matter(graph):
    assert build(dict(reversed(split_files(PROJECT).items()))) == graph


def test_ids_do_not_depend_on_lines(graph):
    moved = build({path: "\n\n" + text for path, text in split_files(PROJECT).items()})
    assert {each.id for each in moved.nodes} == {each.id for each in graph.nodes}


def test_a_library_of_test_tools_is_no_test():
    tests = {"test/helpers.py", "app/tests.py", "app/tests/data.py", "lib/test/test_it.py", "lib/test/data.py"}
    graph = build(dict.fromkeys([*tests, "web/test/client.py", "spec/openapi.py", "contest.py"], ""))
    assert {each.properties["path"] for each in graph.nodes if each.properties.get("is_test")} == tests
