import pytest

from tests.resolve.helpers import build, edges, node


def test_a_method_overrides_the_nearest_with_its_parameters_along_each_base():
    graph = build("""
        --- a/Base.java
        package a;
        public abstract class Base<T> implements Sink<T> {
            public void put(T item) {}
            public void put(int item) {}
            void local() {}
            private void own() {}
            public static void make() {}
        }
        --- a/Sink.java
        package a;
        public interface Sink<T> extends AutoCloseable { void put(T item); <R> R map(R[] all); }
        --- b/Text.java
        package b;
        class Text extends a.Base<String> implements Comparable<Text> {
            public void put(String item) {}
            public void put(long item) {}
            public <X> X map(X... all) { return null; }
            void local() {}
            void own() {}
            public static void make() {}
            a.Sink<Text> sink() { return new a.Sink<>() { public void put(Text item) {} }; }
        }
        enum Mode { FAST { void run() {} }; abstract void run(); }
    """)
    assert edges(graph, "OVERRIDES") == {
        ("a.Base.put", "a.Sink.put"),
        ("b.Text.put", "a.Base.put"),
        ("b.Text.map", "a.Sink.map"),
        ("b.Text.sink.put", "a.Sink.put"),
        ("b.Mode.FAST.run", "b.Mode.run"),
    }
    assert edges(graph, "INHERITS_FROM") == {("b.Text", "a.Base"), ("a.Sink", "external:java.lang.AutoCloseable")}
    assert edges(graph, "IMPLEMENTS") == {("a.Base", "a.Sink"), ("b.Text", "external:java.lang.Comparable")}


def test_a_class_header_does_not_see_the_members():
    graph = build("""
        --- Tree.java
        class Node {}
        class Tree extends Node implements Comparable<Tree.Node> { static class Node extends Tree {} }
    """)
    assert edges(graph, "INHERITS_FROM") == {("Tree", "Node"), ("Tree.Node", "Tree")}


@pytest.fixture(scope="module")
def shop():
    return build("""
        --- src/main/java/shop/test/Cart.java
        package shop.test;

        import java.util.List;
        import java.util.function.*;
        import org.acme.Route;
        import shop.parts.*;

        /** A basket. */
        @Route(Cart.PATH)
        public class Cart {
            public static final String PATH = "/cart";
            private int count;

            /**
             * Adds up.
             */
            @org.acme.Get(value = "/total", cached = true)
            @Override
            public <T> List<T> total(Size size,
                    String... extra) throws Exception {
                for (String each : extra) count += each == null || count > 1 ? 1 : 0;
                switch (size) { case BIG: break; default: }
                Consumer<String> sink = this::add;
                IntFunction<Cart> maker = Cart::new;
                return null;
            }
            Cart(int count) {}
            void add(int item) {}
            void add(String item) {}
        }
        --- src/main/java/shop/parts/Size.java
        package shop.parts;
        public enum Size { BIG, SMALL }
        --- src/main/java/shop/parts/Priced.java
        package shop.parts;
        public interface Priced { int FREE = 0; int price(); }
        --- src/test/java/shop/CartTest.java
        package shop;
        class CartTest { void helper() {} }
        --- Checks.java
        class Checks { @Test void adds() {} }
    """)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shop.test.Cart.PATH", {"kind": "constant", "is_public": True}),
        ("shop.test.Cart.count", {"kind": "field", "is_public": False, "is_test": False}),
        ("shop.test.Cart.Cart", {"kind": "constructor", "signature": "Cart(int count)"}),
        ("shop.parts.Size.BIG", {"kind": "constant", "is_public": True}),
        ("shop.parts.Priced.FREE", {"kind": "constant", "is_public": True}),
        ("shop.parts.Priced.price", {"is_public": True, "signature": "int price()"}),
        ("shop.CartTest.helper", {"is_test": True}),
        ("Checks.adds", {"is_test": True}),
        ("external:java.util.List", {"name": "List", "package": "java.util"}),
        (
            "shop.test.Cart.total",
            {
                "kind": "method",
                "language": "java",
                "docstring": "Adds up.",
                "decorators": ["org.acme.Get", "Get", "Override"],
                "signature": "public <T> List<T> total(Size size, String... extra) throws Exception",
                "parameters": ["size", "extra"],
                "return_type": "List<T>",
                "complexity": 5,
            },
        ),
    ],
)
def test_nodes_carry_their_properties(shop, name, expected):
    found = node(shop, name)
    assert {key: found[key] for key in expected} == expected


def test_a_class_has_its_comment_and_annotations_which_are_no_calls(shop):
    [cart] = [each.properties for each in shop.nodes if each.label == "Class" and each.properties["name"] == "Cart"]
    assert (cart["docstring"], cart["decorators"], cart["kind"]) == ("A basket.", ["Route"], "class")
    assert not edges(shop, "CALLS")


def test_a_wildcard_imports_the_files_whose_classes_are_used(shop):
    assert {target for _, target in edges(shop, "IMPORTS")} == {
        "shop.parts.Size",
        "external:java.util.List",
        "external:java.util.function",
        "external:org.acme.Route",
    }


def test_fields_case_labels_and_method_references_are_references(shop):
    assert {target for source, target in edges(shop, "REFERENCES") if source == "shop.test.Cart.total"} == {
        "shop.parts.Size",
        "shop.parts.Size.BIG",
        "shop.test.Cart",
        "shop.test.Cart.Cart",
        "shop.test.Cart.count",
        "shop.test.Cart.add#2",
    }


def test_circular_types_and_broken_code_cost_only_themselves():
    graph = build("""
        --- A.java
        class B extends C {}
        class C extends B {}
        class A<T extends U, U extends T> extends A.Missing {
            void good(B b, T t) { b.f(); t.f(); var x = x.f(); last(); }
            void last() {}
            void broken() { foo(. ; }
        }
    """)
    assert ("A.good", "A.last") in edges(graph, "CALLS")
