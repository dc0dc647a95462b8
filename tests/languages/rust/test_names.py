"""Rust: crates, modules, imports and scopes."""

from tests.resolve.helpers import check_calls, edges, node


def test_modules_are_found_by_declaration_and_by_path_attribute():
    check_calls("""
        --- src/lib.rs
        mod a;
        mod b;
        #[path = "other/place.rs"]
        mod c;
        mod inline { pub mod nested; }
        fn run() {}
        fn main() {
            a::run();               // calls: crate::a::run
            a::deep::run();         // calls: crate::a::deep::run
            self::b::run();         // calls: crate::b::run
            crate::c::run();        // calls: crate::c::run
            c::beside::run();       // calls: crate::c::beside::run
            inline::nested::run();  // calls: crate::inline::nested::run
            a::missing();           // calls: unknown
        }
        --- src/a.rs
        pub mod deep;
        pub fn run() {}
        --- src/a/deep.rs
        use super::super::run as outermost;
        pub fn run() {
            outermost();            // calls: crate::run
            super::run();           // calls: crate::a::run
            super::super::run();    // calls: crate::run
        }
        --- src/b/mod.rs
        pub fn run() {}
        --- src/other/place.rs
        pub mod beside;
        pub fn run() {}
        --- src/other/beside.rs
        pub fn run() {}
        --- src/inline/nested.rs
        pub fn run() {}
    """)


def test_use_trees_globs_aliases_and_reexports():
    check_calls("""
        --- src/lib.rs
        mod a {
            pub fn one() {}
            pub fn two() {}
            fn hidden() {}
            pub mod inner { pub fn three() {} }
            pub use super::b::*;
        }
        mod b {
            pub use super::a::*;
            pub use super::a::inner::three as third;
            pub fn hidden() {}
            pub enum Kind { Word(u8) }
        }
        mod user {
            use crate::a::{self, inner::{three}, one as first, *};
            use crate::b::Kind::*;
            fn two() {}
            fn go() {
                first();    // calls: crate::a::one
                a::two();   // calls: crate::a::two
                two();      // calls: crate::user::two
                three();    // calls: crate::a::inner::three
                third();    // calls: crate::a::inner::three
                hidden();   // calls: crate::b::hidden
                Word(1);    // calls: crate::b::Kind
                nowhere();  // calls: unknown
            }
            mod sealed {
                fn go() { two(); }  // calls: unknown
            }
            mod tests {
                use super::*;
                fn go() { first(); }  // calls: crate::a::one
            }
        }
    """)


def test_types_and_values_have_separate_namespaces():
    check_calls("""
        --- src/lib.rs
        mod parse { pub fn parse() {} pub fn other() {} }
        use parse::parse;
        use anyhow::anyhow;
        struct Size { len: Inner }
        struct Inner;
        impl Inner { fn len(&self) {} }
        impl Size { fn len(&self) {} }
        fn go(size: Size) {
            parse();          // calls: crate::parse::parse
            parse::other();   // calls: crate::parse::other
            anyhow::Ok(1);    // calls: external:anyhow::Ok
            size.len();       // calls: crate::Size::len
            size.len.len();   // calls: crate::Inner::len
        }
    """)


def test_shadowing_follows_position_and_blocks():
    check_calls("""
        --- src/lib.rs
        struct A; struct B;
        impl A { fn next(&self) -> B { B } }
        impl B { fn next(&self) {} }
        fn step() {}
        fn go(x: A, callback: fn()) {
            let x = x.next();   // calls: crate::A::next
            { let x = A; }
            x.next();           // calls: crate::B::next
            step();             // calls: crate::step
            let step = || ();
            step();             // calls: crate::go::step
            later();            // calls: crate::go::later
            fn later() { step(); }  // calls: crate::step
            let later = callback;
            later();            // calls: unknown
        }
    """)


def test_a_workspace_joins_its_crates_by_their_manifests():
    graph = check_calls("""
        --- Cargo.toml
        [workspace]
        members = ["crates/*"]
        [workspace.dependencies]
        shop-core = { path = "crates/core" }
        --- crates/core/Cargo.toml
        [package]
        name = "shop-core"
        edition = "2021"
        [lib]
        path = "root.rs"
        --- crates/core/root.rs
        pub fn price() {}
        --- crates/core/tests/prices.rs
        mod common;
        fn check() {
            shop_core::price();  // calls: shop_core::price
            common::setup();     // calls: shop_core::tests::prices::common::setup
        }
        --- crates/core/tests/common/mod.rs
        pub fn setup() {}
        --- crates/log/Cargo.toml
        [package]
        name = "log"
        --- crates/log/src/lib.rs
        pub fn write() {}
        --- crates/app/Cargo.toml
        [package]
        name = "app"
        edition.workspace = true
        [dependencies]
        shop-core.workspace = true
        journal = { package = "log", path = "../log" }
        log = "0.4"
        --- crates/app/src/main.rs
        use shop_core::price;
        fn main() {
            price();           // calls: shop_core::price
            journal::write();  // calls: log::write
            log::write();      // calls: external:log::write
        }
    """)
    assert ("app", "shop_core") in edges(graph, "IMPORTS")
    assert node(graph, "external:log::write")["package"] == "log"


def test_the_2015_edition_imports_from_the_root():
    check_calls("""
        --- Cargo.toml
        [package]
        name = "old"
        --- src/lib.rs
        extern crate serde_json as json;
        mod util { pub struct Tool; impl Tool { pub fn use_it(&self) {} } pub fn make() -> Result<Tool, ()> {} }
        mod user {
            use util::make;
            use json;
            mod util { pub fn make() {} }
            fn go() {
                try!(make()).use_it();  // calls: old::util::make old::util::Tool::use_it
                ::util::make();         // calls: old::util::make
                util::make();           // calls: old::user::util::make
                json::to_string(1);     // calls: external:serde_json::to_string
            }
        }
    """)


def test_a_broken_manifest_and_an_undeclared_file_still_resolve():
    check_calls("""
        --- Cargo.toml
        [package
        --- src/lib.rs
        pub fn base() {}
        --- src/loose.rs
        fn go() { super::base(); }  // calls: crate::base
    """)


def test_the_usual_configuration_wins_and_twin_functions_are_all_called():
    check_calls("""
        --- Cargo.toml
        [package]
        name = "os"
        edition = "2021"
        [features]
        default = ["full"]
        full = ["color"]
        --- src/lib.rs
        #[cfg(not(feature = "color"))]
        use plain::paint;
        #[cfg(feature = "color")]
        use color::paint;
        mod windows { pub fn open() {} }
        mod unix { pub fn open() {} }
        #[cfg(windows)]
        use windows::*;
        #[cfg(unix)]
        use unix::*;
        #[cfg(windows)]
        use windows as sys;
        #[cfg(not(any(windows, target_os = "wasi")))]
        use unix as sys;
        #[cfg(feature = "fast")]
        fn sum() {}
        #[cfg(not(feature = "fast"))]
        fn sum() {}
        fn go() {
            sys::open();  // calls: os::unix::open
            open();       // calls: os::unix::open
            sum();        // calls: os::sum os::sum#2
            paint();      // calls: external:color::paint
        }
    """)


def test_outside_calls_have_their_full_names():
    graph = check_calls("""
        --- src/lib.rs
        use std::{env, process::Command, collections::hash_map::HashMap};
        fn go(text: &str) {
            env::var("HOME");              // calls: external:std::env::var
            let command = Command::new(text);  // calls: external:std::process::Command::new
            command.spawn();               // calls: external:std::process::Command::spawn
            HashMap::<u8, u8>::new();      // calls: external:std::collections::HashMap::new
            core::mem::swap(1, 2);         // calls: external:std::mem::swap
            text.trim();                   // calls: external:std::str::trim
            Some(1);                       // calls: nothing
        }
    """)
    assert {"external:std::env", "external:std::process"} <= {target for _, target in edges(graph, "IMPORTS")}


def test_calls_within_macro_arguments():
    check_calls("""
        --- src/lib.rs
        enum Kind { Word(u8) }
        struct Cart;
        impl Cart { fn total(&self) -> Kind {} fn new() -> Self {} }
        cfg_if! { if #[cfg(unix)] { fn native() {} } }
        lazy_static! { static ref SHARED: Cart = Cart::new(); }  // calls: crate::Cart::new
        thread_local!(static LOCAL: Cart = Cart);
        fn go(cart: Cart) {
            assert_eq!(
                cart.total(),                             // calls: crate::Cart::total
                vec![
                    format!("{x}", x = native()),         // calls: crate::native
                ],
            );
            vec![Cart; 3][0].total();                     // calls: crate::Cart::total
            matches!(cart.total(), Kind::Word(_));        // calls: crate::Cart::total
            json!({ "sum": cart.total(), "more": [] });   // calls: crate::Cart::total
            info!(sum = %cart.total(), "done");           // calls: crate::Cart::total
            quote!(cart.total());                         // calls: nothing
            SHARED.total();                               // calls: crate::Cart::total
            LOCAL.with(|own| own.total());  // calls: crate::Cart::total external:std::thread::LocalKey::with
        }
    """)
