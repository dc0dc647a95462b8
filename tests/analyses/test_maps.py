"""The analyses from which the viewer makes its maps, its links in source and its examples."""

import pytest

from codewitness import Codewitness
from codewitness.errors import NotFound
from tests.support import ROOT, server_url, write_tree

LAYERS = """
    --- setup.py
    --- src/app/web/views.py
    from app.core.cart import Cart
    class Gift(Cart): ...
    def show():
        return Cart().total()
    --- src/app/web/admin.py
    from app.core import cart
    --- src/app/core/cart.py
    from app.core import tax
    class Cart:
        def total(self): ...
    --- src/app/core/tax.py
    --- src/app/shapes.ts
    type Name = string;
    class Shape {
      grow(by: number): void;
      grow(by: string): void;
      grow(by: unknown) {}
    }
    --- tests/test_cart.py
    from app.core import cart
"""


@pytest.fixture(scope="module", params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def indexed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    graph = {"graph_url": server_url("GRAPH")} if request.param == "neo4j" else {}
    with Codewitness(home=folder / "home", embeddings=False, **graph) as witness:
        witness.index(ROOT / "examples" / "bakery", project="bakery")
        witness.index(write_tree(folder / "layers", LAYERS), project="layers")
        yield witness
        for project in ("bakery", "layers"):
            witness.delete(project)


def cells(record, *columns):
    return [tuple(row[column] for column in columns) for row in record.rows]


def test_the_system_map_has_each_link_with_its_lines(indexed):
    record = indexed.analyse("system_map", projects=["bakery"])
    assert {
        ("kitchen", "serves", "POST /orders", 16, None),
        ("kitchen", "publishes", "orders.created", 19, None),
        ("kitchen", "writes", "orders", 30, None),
        ("storefront", "consumes", "orders.created", 20, None),
        ("storefront", "requests", "POST /orders", 10, "kitchen"),
    } <= set(cells(record, "service", "role", "key", "line", "to_service"))
    assert "2 services, 4 routes, 2 direct links, 1 topic, 1 table" in record.answer


def test_the_package_map_starts_where_the_code_is_and_counts_importing_files(indexed):
    def packages(**arguments):
        record = indexed.analyse("package_map", projects=["layers"], **arguments)
        return cells(record, "package", "files", "imports", "count")

    assert packages() == [
        ("src/app/web/", 2, "src/app/core/", 2),
        ("src/app/core/", 2, None, 0),
        ("src/app/shapes.ts", 1, None, 0),
    ]
    assert packages(folder=".") == [("setup.py", 1, None, 0), ("src/", 5, None, 0)]
    assert packages(folder="src/app/core")[0] == ("src/app/core/cart.py", 1, "src/app/core/tax.py", 1)
    with pytest.raises(NotFound, match="holds no indexed source"):
        packages(folder="tests")


def test_an_outline_has_what_a_file_defines_and_uses(indexed):
    record = indexed.analyse("outline", projects=["layers"], path="src/app/web/views.py")
    assert cells(record, "role", "name", "at_lines") == [
        ("defined", "Gift", [2]),
        ("defined", "show", [3]),
        ("used", "cart", [1]),
        ("used", "Cart", [2, 4]),
        ("used", "total", [4]),
    ]
    assert indexed.analyse("outline", projects=["layers"], path="absent.py").outcome == "not_found"


def test_landmarks_have_short_names(indexed):
    found = dict(cells(indexed.analyse("landmarks", projects=["layers"]), "role", "symbol"))
    assert found == {"function": "Cart.total", "class": "Cart", "base": "Cart", "module": "cart.py"}


@pytest.mark.parametrize("things", ["classes", "functions"])
def test_the_overview_counts_as_a_question_does(indexed, things):
    [row] = indexed.ask(f"how many {things} are there?", projects=["layers"]).rows
    assert f" {row['count']} {things}," in indexed.analyse("overview", projects=["layers"]).answer


def test_the_overview_says_one_line_in_the_singular(witness, tmp_path):
    witness.index(write_tree(tmp_path / "tree", "--- a.py\nlimit = 1\n"))
    assert "1 file of python (1 line)" in witness.analyse("overview").answer
