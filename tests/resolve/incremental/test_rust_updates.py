"""Rust files reach each other through impl blocks and traits in scope, and an update still reads few of them."""

import pytest

from tests.resolve.helpers import edges
from tests.resolve.incremental.helpers import update
from tests.resolve.incremental.projects import PROJECTS

IMPLS = PROJECTS["rust impls"].files
PART = """use crate::Turn;
pub struct Part;
impl Part { pub fn new() -> Part { Part } }
impl Turn for Part {}
fn work() { Part::new().turn(); }
"""
PARTS = {f"src/part{number}.rs": PART for number in range(30)}
MANY = PARTS | {
    "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"',
    "src/lib.rs": "".join(f"mod part{number};\n" for number in range(30)) + "pub trait Turn { fn turn(&self) {} }\n",
}


def appended(files, additions):
    return files | {path: files.get(path, "") + text for path, text in additions.items()}


@pytest.mark.parametrize(
    "additions",
    [
        {"src/part7.rs": "// A note."},
        {"src/part7.rs": "pub fn added() { work(); }"},
        {"src/part7.rs": "impl Part { pub fn added(&self) { self.turn(); } }"},
        {"src/part7.rs": "impl Clone for Part { fn clone(&self) -> Part { Part } }"},
        {"src/part7.rs": "mod added;", "src/part7/added.rs": "fn added() { super::Part::new(); }"},
        {"src/lib.rs": "mod added;", "src/added.rs": "fn added() { crate::part7::Part::new(); }"},
    ],
)
def test_an_edit_leaves_the_other_modules_unread(additions):
    edited = appended(MANY, additions)
    # Those that spell a changed name are read to see whose it is.
    idle = {path: text.replace("Part", f"Part{number}") for number, (path, text) in enumerate(PARTS.items())}
    del idle["src/part7.rs"]
    linked = update(edited | idle, update(MANY | idle).state, unreadable=idle)
    assert linked.graph == update(edited | idle).graph


def test_an_impl_block_does_not_concern_the_users_of_another_type_of_that_name():
    edited = appended(MANY, {"src/part7.rs": "impl Eq for Part {}"})
    linked = update(edited, update(MANY).state)
    assert linked.relinked == ["src/part7.rs"]
    assert linked.graph == update(edited).graph


@pytest.mark.parametrize(
    ("method", "relinked"),
    [("oil", ["src/lib.rs", "src/part7.rs"]), ("turn", ["src/lib.rs", "src/part7.rs", "src/part8.rs"])],
)
def test_a_new_method_concerns_those_that_spell_it_or_else_the_users_of_its_type(method, relinked):
    users = {
        "src/lib.rs": "fn user() { part7::Part.oil(); }",
        "src/part8.rs": "fn user() { crate::part7::Part.turn(); }",
    }
    files = appended(MANY, users)
    edited = appended(files, {"src/part7.rs": f"impl Part {{ pub fn {method}(&self) {{}} }}"})
    linked = update(edited, update(files).state)
    assert linked.relinked == relinked
    assert f"shop::part7::Part::{method}" in {callee for _, callee in edges(linked.graph, "CALLS")}
    assert linked.graph == update(edited).graph


def test_a_changed_result_reaches_a_file_that_does_not_spell_the_method():
    additions = {
        "src/part7.rs": "struct Oil; impl Turn for Oil { fn turn(&self) {} } impl Part { fn oil(&self) -> Part {} }",
        "src/part8.rs": "pub fn hidden() -> impl Turn { crate::part7::Part.oil() }",
        "src/part9.rs": "fn user() { crate::part8::hidden().turn(); }",
    }
    files = appended(MANY, additions)
    edited = files | {"src/part7.rs": files["src/part7.rs"].replace("oil(&self) -> Part", "oil(&self) -> Oil")}
    linked = update(edited, update(files).state)
    assert linked.relinked == sorted(additions)
    assert ("shop::part9::user", "shop::part7::Oil::turn") in edges(linked.graph, "CALLS")
    assert linked.graph == update(edited).graph


@pytest.mark.parametrize(
    ("caller", "callee", "path", "cause"),
    [
        ("tests::paths::work", "parts::Bolt::build", "src/names.rs", "pub type Part = Spare;"),
        ("tests::paths::work", "parts::Bolt::default", "src/names.rs", "pub use crate::parts::Bolt as Spare;"),
        ("tests::paths::work", "parts::Bolt::build", "src/lib.rs", '#[path = "sys/unix.rs"] pub mod bench;'),
        ("tests::globs::work", "names::Bench::spare", "src/names.rs", "pub type Bench = Vec<crate::parts::Nut>;"),
        ("maker::inner::spare", "tools::Turn::turn", "src/lib.rs", "pub use crate::tools::*;"),
        ("maker::inner::spare", "tools::Turn::turn", "src/lib.rs", "cfg_tools! { pub mod tools; }"),
        ("maker::inner::spare", "tools::Turn::turn", "src/sys/unix.rs", "impl Build for Spare {}"),
        ("maker::inner::turn", "parts::Nut::build", "src/adopted.rs", "Ok(v) => v,"),
        ("tests::paths::other", "names::Bench::spare", "tests/unnamed.rs", "use shop::tools::Tools as _;"),
    ],
)
def test_a_call_comes_and_goes_with_its_cause_in_another_file(caller, callee, path, cause):
    call, without = (f"shop::{caller}", f"shop::{callee}"), IMPLS | {path: IMPLS[path].replace(cause, "")}
    removed = update(without, update(IMPLS).state)
    assert call not in edges(removed.graph, "CALLS")
    assert removed.graph == update(without).graph
    restored = update(IMPLS, removed.state)
    assert call in edges(restored.graph, "CALLS")
    assert restored.graph == update(IMPLS).graph
