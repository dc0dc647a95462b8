"""Rust: methods, traits and the types that flow to them."""

import pytest

from tests.resolve.helpers import build, check_calls, edges

PRELUDE = """
use std::{cell::RefCell, collections::HashMap, ops::{Deref, Index}, rc::Rc, sync::{Arc, Mutex}};
use std::collections::hash_map::Entry;
#[derive(Clone)]
struct Item;
struct Decoy;
impl Item { fn hit(&self) {} fn new() -> Self { Item } }
impl Decoy { fn hit(&self) {} }
struct Pair<A, B>(A, B);
enum Slot<T> { One(T), Two(Decoy, Decoy, Item), Named { held: T } }
type Outcome<T, E = Item> = Result<T, E>;
struct Wrapper(Item);
impl Deref for Wrapper { type Target = Item; fn deref(&self) -> &Item { &self.0 } }
struct Items;
impl Iterator for Items { type Item = Item; fn next(&mut self) -> Option<Self::Item> { None } }
impl Index<usize> for Items { type Output = Item; fn index(&self, at: usize) -> &Self::Output {} }
impl std::ops::Add for Decoy { type Output = Item; fn add(self, other: Self) -> Item {} }
trait Source { type Out; fn get(&self) -> Self::Out; }
impl Source for Decoy { type Out = Item; fn get(&self) -> Item {} }
fn pull<S: Source>(source: S) -> S::Out {}
fn apply<T, R, F>(value: T, function: F) -> R where F: FnOnce(T) -> R {}
fn first<I: IntoIterator<Item = T>, T>(all: I) -> T {}
fn numbered<I: IntoIterator>(all: I) -> std::iter::Enumerate<I::IntoIter> {}
type Twin<T> = Pair<T, T>;
impl<A> Pair<A, A> { fn of(both: A) -> Self {} }
async fn fetch() -> Outcome<Item> {}
fn take(all: Vec<Item>) {}
static SHARED: Item = Item;
"""


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("x: &mut Box<Rc<Item>>", "x.hit()"),
        ("x: Rc<RefCell<Item>>", "x.clone().borrow_mut().hit()"),
        ("x: Arc<Mutex<Item>>", "Arc::clone(&x).lock().unwrap().hit()"),
        ("x: tokio::sync::Mutex<Item>", "x.lock().await.hit()"),
        ("x: Wrapper", "x.hit()"),
        ("x: *const Item", "(*x).hit()"),
        ("x: Option<Item>", "x.as_ref()?.clone().hit()"),
        ("x: Outcome<Decoy>", "x.map_err(|error| error.hit())"),
        ("x: std::io::Result<Item>", "let Ok(y) = x else { return }; y.hit()"),
        ("x: Option<Option<Item>>", "if let Some(Some(ref y)) = x { y.hit() }"),
        ("x: Slot<Item>", "match x { Slot::One(y) | Slot::Named { held: y } => y.hit() }"),
        ("x: Slot<Decoy>", "while let Slot::Two(.., y) = x { y.hit() }"),
        ("x: &[Item]", "if let [y, ..] = x { y.hit() }"),
        ("(_, Pair(y, _)): (Decoy, Pair<Item, Decoy>)", "y.hit()"),
        ("x: Vec<Item>", "for (_, y) in x[1..].iter().rev().enumerate() { y.hit() }"),
        ("x: Vec<Vec<Item>>", "x.into_iter().flatten().for_each(|y| y.hit())"),
        ("x: Vec<Wrapper>", "x.iter().map(|y| &y.0).collect::<Vec<_>>()[0].hit()"),
        ("x: Items", "let all: Vec<_> = x.filter(|_| true).collect(); all.first().unwrap().hit()"),
        ("x: Items", "x[0].hit()"),
        ("x: impl IntoIterator<Item = Item>", "x.into_iter().map(|y| y.hit())"),
        ("x: Vec<Item>", "for (_, y) in numbered(&x) { y.hit() }"),
        ("", "Twin::of(Item).0.hit()"),
        ("x: HashMap<u8, Item>", "for (_, y) in &x { y.hit() }"),
        ("x: HashMap<u8, Item>", "x.entry(1).or_default().hit()"),
        ("x: impl Iterator<Item = Item>", "x.peekable().peek().unwrap().hit()"),
        ("x: Box<dyn Fn() -> Item + Send>", "x().hit()"),
        ("x: HashMap<u8, Item>", "if let Entry::Occupied(y) = x.entry(1) { y.get().hit() }"),
        ("x: tokio::sync::mpsc::Receiver<Item>", "while let Some(y) = x.recv().await { y.hit() }"),
        ("x: Arc<Item>", "Arc::downgrade(&x).upgrade().unwrap().hit()"),
        ("x: &str", "x.parse::<Item>().unwrap().hit()"),
        ("", "fetch().await?.hit()"),
        ("", "Pair(Decoy, Item::new()).1.hit()"),
        ("", "(Decoy + Decoy).hit()"),
        ("", "pull(Decoy).hit()"),
        ("", "first(Items).hit()"),
        ("", "apply(Item, |y| y.hit())"),
        ("", "apply(Decoy, |_| Item).hit()"),
        ("", "Some(Item).map(Box::new).unwrap(); SHARED.hit()"),
        ("", "let visit = |y| y.hit(); visit(Item)"),
        ("", "let mut all = Vec::new(); all[0].hit(); all.push(Item)"),
        ("", "let all = vec![]; all[0].hit(); take(all)"),
        ("", "let mut last = None; last = Some(Item); last.unwrap().hit()"),
        ("c: bool", "let (_, y) = if c { (1, None) } else { (2, Some(Item)) }; y.unwrap().hit()"),
        ("c: u8", "let y = match c { 0 => return, 1 => panic!(), _ => { Item } }; y.hit()"),
    ],
)
def test_a_type_flows_to_the_receiver(parameters, body):
    graph = build({"src/lib.rs": f"{PRELUDE}async fn go({parameters}) {{ {body}; }}"})
    assert {target for _, target in edges(graph, "CALLS") if target.endswith("::hit")} == {"crate::Item::hit"}


def test_inherent_methods_come_before_those_of_traits_and_defaults():
    graph = check_calls("""
        --- src/lib.rs
        mod impls;
        pub trait Named { fn name(&self) {} }
        pub trait Shape: Named {
            fn area(&self);
            fn unit() -> Self;
            fn describe(&self) {
                self.area();         // calls: crate::Shape::area
                Self::unit().name(); // calls: crate::Shape::unit crate::Named::name
            }
        }
        pub struct Disc;
        pub struct Square;
        impl Square { fn area(&self) {} }
        fn go<T>(disc: Disc, square: Square, any: &dyn Shape, some: impl Shape, own: T) where T: Shape + Clone {
            disc.area();                 // calls: crate::Disc::area
            disc.describe();             // calls: crate::Shape::describe
            square.area();               // calls: crate::Square::area
            <Square as Shape>::area(&square);  // calls: crate::Square::area#2
            Shape::area(&disc);          // calls: crate::Disc::area
            let made: Disc = Shape::unit();  // calls: crate::Disc::unit
            any.name();                  // calls: crate::Named::name
            some.area();                 // calls: crate::Shape::area
            own.clone().area();          // calls: crate::Shape::area external:std::clone::Clone::clone
            T::unit();                   // calls: crate::Shape::unit
            outside().area();            // calls: unknown
        }
        impl Shape for Square { fn area(&self) {} }
        --- src/impls.rs
        use crate::{Disc, Shape};
        impl Shape for Disc { fn area(&self) {} fn unit() -> Self { Disc } }
    """)
    assert edges(graph, "IMPLEMENTS") == {("crate::Disc", "crate::Shape"), ("crate::Square", "crate::Shape")}
    assert edges(graph, "INHERITS_FROM") == {("crate::Shape", "crate::Named")}
    assert edges(graph, "OVERRIDES") == {
        ("crate::Disc::area", "crate::Shape::area"),
        ("crate::Disc::unit", "crate::Shape::unit"),
        ("crate::Square::area#2", "crate::Shape::area"),
    }
    assert ("crate::Disc", "crate::Disc::area") in edges(graph, "DEFINES")


def test_blanket_impls_and_extension_traits_need_their_bounds_and_an_import():
    check_calls("""
        --- src/lib.rs
        mod ext {
            pub trait Marked {}
            pub trait Shout { fn shout(&self); }
            impl<T: Marked> Shout for T { fn shout(&self) {} }
            pub trait Words { fn words(&self); fn count(&self); }
            impl Words for str {
                fn words(&self) {}
                fn count(&self) { self.count() }  // calls: external:std::str::count
            }
            pub trait Pairs: Iterator { fn pairs(self) {} }
            impl<I: Iterator> Pairs for I {}
        }
        use ext::{Marked, Pairs, Shout, Words};
        struct Loud; struct Quiet;
        impl Marked for Loud {}
        fn go(text: String, all: std::slice::Iter<u8>) {
            Loud.shout();   // calls: crate::ext::T::shout
            Quiet.shout();  // calls: unknown
            text.words();   // calls: crate::ext::str::words
            all.pairs();    // calls: crate::ext::Pairs::pairs
        }
        mod elsewhere {
            fn go(text: &str) { text.words(); }  // calls: external:std::str::words
        }
    """)


def test_type_arguments_and_arguments_pick_the_impl():
    check_calls("""
        --- src/lib.rs
        struct Open; struct Shut; struct Door<S>(S);
        impl Door<Open> { fn toggle(self) -> Door<Shut> {} }
        impl Door<Shut> { fn toggle(self) -> Door<Open> {} }
        struct Error;
        impl From<Open> for Error { fn from(_: Open) -> Self {} }
        impl From<Shut> for Error { fn from(_: Shut) -> Self {} }
        impl From<Error> for String { fn from(_: Error) -> Self {} }
        fn go(door: Door<Open>) {
            door.toggle()           // calls: crate::Door::toggle
                .toggle();          // calls: crate::Door::toggle#2
            Error::from(Shut);      // calls: crate::Error::from#2
            Error::from(outside);   // calls: unknown
            String::from(Error);    // calls: crate::String::from
            String::from("text");   // calls: nothing
            <String as From<char>>::from(outside);  // calls: external:std::convert::From::from
        }
    """)


def test_the_expected_type_picks_the_default():
    check_calls("""
        --- src/lib.rs
        struct Limits { depth: u8 }
        impl Default for Limits { fn default() -> Self {} }
        struct Config { limits: Option<Limits>, name: String }
        fn take(limits: Limits) {}
        trait Load { fn load() -> Result<Self, ()>; }
        impl Load for Limits { fn load() -> Result<Self, ()> {} }
        fn go() -> Limits {
            Config {
                limits: Some(Default::default()),  // calls: crate::Limits::default
                name: Default::default(),          // calls: external:std::default::Default::default
            };
            take(Default::default());              // calls: crate::take crate::Limits::default
            let read: Limits = Load::load()        // calls: crate::Limits::load
                .unwrap();
            Limits { ..Default::default() };       // calls: crate::Limits crate::Limits::default
            Default::default()                     // calls: crate::Limits::default
        }
    """)


def test_the_trait_in_scope_picks_between_namesakes_and_derive():
    check_calls("""
        --- src/lib.rs
        use std::fmt;
        #[derive(Debug)]
        struct Name;
        impl fmt::Display for Name { fn fmt(&self, f: &mut fmt::Formatter) {} }
        struct User(Name);
        impl fmt::Display for User {
            fn fmt(&self, f: &mut fmt::Formatter) { self.0.fmt(f) }  // calls: crate::Name::fmt
        }
        impl fmt::Debug for User {
            fn fmt(&self, f: &mut fmt::Formatter) {
                self.0.fmt(f);                 // calls: external:std::fmt::Debug::fmt
                fmt::Display::fmt(&self.0, f)  // calls: crate::Name::fmt
            }
        }
    """)


def test_bounds_reach_fields_and_associated_types():
    check_calls("""
        --- src/lib.rs
        trait Store { type Key: Named; fn key(&self) -> Self::Key; }
        trait Named { fn name(&self); }
        trait Sorted { fn rank(&self); }
        struct Cache<S> { store: S }
        impl<T: Store> Cache<T> {
            fn go(&self) where T::Key: Sorted {
                let key = self.store.key();  // calls: crate::Store::key
                key.name();                  // calls: crate::Named::name
                key.rank();                  // calls: crate::Sorted::rank
            }
        }
        impl<T: Named> Named for Box<T> {
            fn name(&self) { (**self).name() }  // calls: crate::Named::name
        }
    """)


def test_references_pick_the_impl():
    check_calls("""
        --- src/lib.rs
        struct Bag;
        impl IntoIterator for Bag { fn into_iter(self) {} }
        impl<'a> IntoIterator for &'a Bag { fn into_iter(self) {} }
        impl<'a> IntoIterator for &'a mut Bag { fn into_iter(self) {} }
        trait Step { fn step(self); }
        impl<T> Step for *const T { fn step(self) {} }
        impl<T> Step for *mut T { fn step(self) {} }
        trait Size { fn size(&self); }
        impl Size for [u8] { fn size(&self) {} }
        impl Size for [u8; 2] { fn size(&self) { self[..].size() } }  // calls: crate::slice::size
        impl Size for Bag { fn size(&self) {} }
        impl Size for &Bag { fn size(&self) { (*self).size() } }  // calls: crate::Bag::size
        fn make() -> Bag {}
        fn go(shared: &Bag, bytes: &[u8]) {
            let mut own = make();
            own.into_iter();         // calls: crate::Bag::into_iter
            shared.into_iter();      // calls: crate::Bag::into_iter#2
            (&mut own).into_iter();  // calls: crate::Bag::into_iter#3
            let start = bytes.as_ptr();
            start.step();            // calls: crate::ptr::step
        }
    """)


def test_the_body_reveals_the_impl_behind_impl_trait():
    check_calls("""
        --- src/lib.rs
        trait Parser { fn parse(&self); }
        struct Digit;
        impl Digit { fn parse(&self) {} }
        impl Parser for Digit { fn parse(&self) {} }
        impl<F: Fn()> Parser for F { fn parse(&self) {} }
        fn digit() -> impl Parser { Digit }
        fn traced(parser: impl Parser) -> impl Parser { parser }
        fn opaque() -> impl Parser { outside() }
        fn go() {
            digit()
                .parse();  // calls: crate::Digit::parse#2
            traced(|| ())
                .parse();  // calls: crate::F::parse
            opaque()
                .parse();  // calls: crate::Parser::parse
            go.parse();    // calls: crate::F::parse
        }
    """)


def test_the_macros_of_the_project_lend_their_types():
    check_calls("""
        --- src/lib.rs
        macro_rules! ok { ($e:expr) => { match $e { Ok(value) => value, Err(error) => return Err(error) } }; }
        macro_rules! indexed {
            ($($key:ty),*) => { $(impl std::ops::Index<$key> for Row { fn index(&self, _: $key) -> &Cell {} })* };
        }
        indexed!(usize, u8);
        declare! {
            pub struct Sheet { first: Row }
            @own syntax
        }
        struct Row; struct Cell;
        impl Cell { fn show(&self) {} }
        fn go(row: Result<Row, ()>, sheet: Sheet) {
            ok!(row)[0].show();     // calls: crate::Cell::show
            sheet.first[0].show();  // calls: crate::Cell::show
        }
    """)
