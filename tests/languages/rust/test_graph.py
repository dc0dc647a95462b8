"""Rust: the properties of nodes, the edges that are no calls, and source that is broken or extreme."""

import pytest

from codewitness import languages
from tests.resolve.helpers import build, check_calls, edges, names, node


@pytest.fixture(scope="module")
def graph():
    return build("""
        --- src/lib.rs
        //! A shop.
        #[cfg(test)]
        mod checks;
        pub const LIMIT: u8 = 3;
        static COUNT: u8 = 0;
        /// A cart.
        /// It holds things.
        #[derive(Clone, serde::Serialize)]
        pub struct Cart { pub size: u8, kind: Kind }
        pub(crate) enum Kind { Small, Large }
        pub type Carts = Vec<Cart>;
        pub trait Priced { fn price(&self) -> u8; }
        impl Cart {
            // Not documentation.
            /** Adds it all up. */
            #[tracing::instrument(name = "total")]
            pub async fn total(&self,
                               mut tax: u8) -> Option<u8> {
                if self.size > LIMIT && tax > 0 { return None; }
                match self.kind { Kind::Small => Some(1).map(double), _ => None }
            }
        }
        fn double(value: u8) -> u8 { value }
        fn helper() {}
        macro_rules! help { ($m:ident) => { use std::$m; helper(); String::$m() }; }
        custom! { fn generated() {} }
        #[tokio::test]
        async fn alone() {}
        #[cfg(test)]
        mod tests { fn support() {} }
        #[cfg(not(test))]
        fn real() {}
        --- src/checks.rs
        fn fixture() {}
    """)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("crate", {"docstring": "A shop.", "language": "rust", "is_test": False}),
        ("crate::LIMIT", {"kind": "constant", "is_public": True}),
        ("crate::COUNT", {"kind": "variable", "is_public": False}),
        ("crate::Cart", {"kind": "struct", "docstring": "A cart.\nIt holds things.", "decorators": ["derive"]}),
        ("crate::Cart::size", {"kind": "field", "is_public": True}),
        ("crate::Kind", {"kind": "enum", "is_public": False}),
        ("crate::Carts", {"kind": "alias"}),
        ("crate::Priced::price", {"kind": "method", "is_public": True, "signature": "fn price(&self) -> u8"}),
        (
            "crate::Cart::total",
            {
                "docstring": "Adds it all up.",
                "decorators": ["tracing.instrument", "instrument"],
                "signature": "pub async fn total(&self, mut tax: u8) -> Option<u8>",
                "parameters": ["self", "tax"],
                "return_type": "Option<u8>",
                "is_async": True,
                "complexity": 4,
                "start_line": 16,
                "end_line": 21,
            },
        ),
        ("crate::alone", {"is_test": True}),
        ("crate::tests::support", {"is_test": True}),
        ("crate::checks::fixture", {"is_test": True}),
        ("crate::real", {"is_test": False}),
    ],
)
def test_properties(graph, name, expected):
    found = node(graph, name)
    assert {key: found.get(key) for key in expected} == expected


def test_uses_that_are_no_calls_are_references(graph):
    used = {target for source, target in edges(graph, "REFERENCES") if source == "crate::Cart::total"}
    assert used == {f"crate::{name}" for name in ("LIMIT", "double", "Cart::size", "Cart::kind", "Kind", "Kind::Small")}


def test_the_calls_of_a_macro_belong_to_where_it_is_defined(graph):
    assert {target for source, target in edges(graph, "CALLS", "IMPORTS") if source == "crate"} == {"crate::helper"}


def test_derive_implements(graph):
    traits = {target for _, target in edges(graph, "IMPLEMENTS")}
    assert traits == {"external:std::clone::Clone", "external:serde::Serialize"}


def test_what_an_unknown_macro_is_given_gets_no_node(graph):
    assert "crate::generated" not in names(graph).values()


def test_a_syntax_error_costs_only_its_statement():
    check_calls("""
        --- src/lib.rs
        fn broken() {
            let x = (1, '(';
        }
        #[]
        fn after() {
            before();  // calls: crate::before
        }
        fn before() {}
    """)


def test_cycles_end():
    check_calls("""
        --- src/lib.rs
        #[path = "lib.rs"] mod again;
        use a as b; use b as a;
        type X = Y; type Y = Vec<X>;
        trait P: Q<Self> {} trait Q<T>: P + Q<Vec<T>> {}
        impl<T: P> Q<T> for T {} impl<T: Q<T>> P for T {}
        struct Loop<T>(T);
        impl<T> std::ops::Deref for Loop<T> { type Target = Loop<Loop<T>>; }
        impl<T> Iterator for Loop<T> { type Item = <Self as Iterator>::Item; }
        fn go<T: P>(x: Loop<X>, y: T) {
            a::f();
            x.f();    // calls: unknown
            y.f();    // calls: unknown
            for z in x { z.f(); }  // calls: unknown
        }
    """)


def test_nesting_within_a_macro_is_limited_too():
    with pytest.raises(languages.Unparsable, match="nested"):
        languages.extract("rust", f"fn f() {{ m!({'1 + ' * 3000}1); }}", timeout=30)


def test_identifiers_are_compared_in_composed_form():
    check_calls("""
        --- src/lib.rs
        fn caf\u00e9() {}
        fn go() { cafe\u0301(); }  // calls: crate::caf\u00e9
    """)


def test_the_try_macro_is_no_syntax_error():
    found = languages.extract("rust", "/// Uses try!.\nfn go() { try!(go()); }", timeout=30)
    assert not found.has_errors
    assert found.definitions[0].docstring == "Uses try!."
