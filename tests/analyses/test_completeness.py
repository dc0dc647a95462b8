"""An answer admits the gaps that could change it, and no others."""

import pytest

from codewitness import Codewitness
from codewitness.analyses import catalog
from tests.support import write_tree

YARD = """
    --- yard/crane.py
    class Crane:
        height = 1

        def lift(self): ...
        def swing(self): ...
        def park(self): ...
        def oil(self): ...
        def paint(self): ...
        def __len__(self): ...


    class Gate:
        def open(self):
            self.swing()

        def lock(self): ...
        def by_name(self, name):
            getattr(self, "lo" + name)()


    def weigh(): ...
    def stack(): ...
    def sweep(): ...


    def work(crane: Crane, thing):
        crane.lift()
        crane.swing()
        crane.park()
        crane.oil()
        thing.lift()
        weigh()
        stack()
        return sorted([thing.height], key=weigh)
    --- yard/ramp.py
    class Ramp:
        def tilt(self): ...
    class Tray:
        def tilt(self): ...
    def unload(thing):
        thing.tilt()
    unload(Ramp())
    --- yard/faults.py
    class Jam(Exception): ...

    def report(fail):
        fail(Jam())
    --- yard/half.py
    from yard.crane import stack, sweep

    def begun():
        stack(1, ]
    --- yard/models.py
    from flask_sqlalchemy import SQLAlchemy
    db = SQLAlchemy()
    class Pallet(db.Model):
        crates = db.relationship("Crate")
    class Crate(db.Model): ...
    --- tests/test_crane.py
    def test_any(thing):
        thing.oil()
    --- web/page.html
    <p>Please park here.</p>
    {{ crane.paint }}
    --- web/app.js
    function go(thing) { thing.park() }
    --- web/helpers.php
    <?php function tally() {}
    --- web/card.blade.php
    <p>Total</p>
    @if(tally() > 1) many @endif
    --- native/pump.c
    void prime(void) {}
    void drain(void) {}
    void cycle(void) { drain(); }
    --- native/main.zig
    pub fn main() void {
        prime();
    }
    --- web/lib.min.js
    var a=1
"""


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    root = tmp_path_factory.mktemp("yard")
    with Codewitness(home=root / "home") as witness:
        witness.summary = witness.index(write_tree(root / "yard", YARD), vectors=False)
        yield witness


def caveats(record):
    return {caveat.code: caveat.message for caveat in record.caveats}


@pytest.mark.parametrize(
    ("question", "code", "place"),
    [
        ("who calls Crane.lift?", "unresolved_calls", "yard/crane.py:31"),
        ("who calls Crane.oil?", "unresolved_calls", "tests/test_crane.py:2"),
        ("who calls Tray.tilt?", "unresolved_calls", "yard/ramp.py:6"),
        ("what does unload call?", "unresolved_calls", "yard/ramp.py:6"),
        ("who uses Crane.height?", "unresolved_uses", "yard/crane.py:34"),
        ("who calls weigh?", "callback", "yard/crane.py:34"),
        ("who calls Crane.__len__?", "implicit_calls", "yard/crane.py:9"),
        ("who calls Gate.lock?", "reflection", "yard/crane.py:18"),
        ("who calls Crane.paint?", "unread_file", "web/page.html:2"),
        ("who calls tally?", "unread_file", "web/card.blade.php:2"),
        ("who calls prime?", "unread_file", "native/main.zig:2"),
        ("who calls stack?", "syntax_error", "yard/half.py:4"),
        ("which functions raise Jam?", "runtime_value", "yard/faults.py:4"),
        ("who reads the crate table?", "lazy_load", "yard/models.py:4 (any use of `crates`"),
        ("who calls go?", "skipped_files", "web/lib.min.js"),
        ("what does work call?", "unresolved_calls", "yard/crane.py:31"),
        ("what is the blast radius of Crane.lift?", "unresolved_calls", "yard/crane.py:31"),
        ("how many functions are there in native/?", "unread_file", "native/main.zig"),
    ],
)
def test_a_gap_that_could_change_the_answer_is_named(yard, question, code, place):
    record = yard.ask(question)
    assert record.complete is False
    assert list(caveats(record)) == [code] and place in caveats(record)[code]
    assert "This may not be all" in record.answer.splitlines()[0]


@pytest.mark.parametrize(
    "question",
    [
        pytest.param("who calls Crane.swing?", id="the receiver is another class"),
        pytest.param("who calls Ramp.tilt?", id="the open call is among the rows"),
        pytest.param("who calls Crane.park?", id="another language, and a template's prose"),
        pytest.param("who calls Crane.oil, excluding tests?", id="outside the code asked about"),
        pytest.param("who reads the pallet table?", id="no relation leads there"),
        pytest.param("who writes to the crate table?", id="loading a relation writes nothing"),
        pytest.param("who calls drain?", id="the unread file does not name it"),
        pytest.param("who calls sweep?", id="the broken file only imports it"),
        pytest.param("what is the blast radius of Crane.park?", id="a walk"),
        pytest.param("which functions are in tests/?", id="a folder that is read whole"),
    ],
)
def test_a_gap_that_could_not_is_left_out(yard, question):
    record = yard.ask(question)
    assert (record.outcome, record.complete, caveats(record)) == ("answered", True, {})


HATCH = """
    --- hatch.js
    import { Store } from 'vuex'
    export const store = new Store({ actions: { seal() {} } })
    export function hatch() {
      function creak() {}
      creak()
      return { bolt() {} }
    }
    --- use.js
    export function shut(editor, store) {
      editor.commands.bolt()
      editor.creak()
      store.dispatch('seal')
    }
"""


def test_the_members_of_an_object_that_escapes_may_have_callers_elsewhere(tmp_path):
    with Codewitness(home=tmp_path / "home") as witness:
        witness.index(write_tree(tmp_path / "hatch", HATCH))
        assert "use.js:2" in caveats(witness.ask("who calls bolt?"))["unresolved_calls"]
        assert list(caveats(witness.ask("who calls seal?"))) == ["implicit_calls"]
        assert witness.ask("who calls creak?").complete is True


ARGUMENTS = {"symbol": "Crane.park", "target": "weigh", "path": "yard/crane.py", "form": {"kind": "class"}}
NEEDS = {each.name: {one.name for one in each.parameters if one.required} for each in catalog()}
del NEEDS["review"], NEEDS["check"]  # they need a history and rules, which their own tests have


def test_a_rust_method_whose_type_is_not_followed_may_have_callers(witness, tmp_path):
    tree = """
        --- src/lib.rs
        pub struct Wheel;
        pub trait Part { type Made; }
        impl Part for u8 { type Made = Wheel; }
        pub trait Turn { fn turn(&self); }
        impl Turn for <u8 as Part>::Made { fn turn(&self) {} }
        type Same<T> = T;
        impl Same<Wheel> { pub fn spin(&self) {} }
        pub fn run(wheel: Wheel) { wheel.turn(); wheel.spin(); }
    """
    witness.index(write_tree(tmp_path / "cart", tree))
    for method in ("spin", "src/lib.rs:5"):
        assert "src/lib.rs:8" in caveats(witness.analyse("callers", symbol=method))["unresolved_calls"]


@pytest.mark.parametrize("name", [name for name, needed in NEEDS.items() if needed <= ARGUMENTS.keys()])
def test_every_analysis_says_whether_it_is_complete(yard, name):
    record = yard.analyse(name, **{each: ARGUMENTS[each] for each in NEEDS[name]})
    assert record.outcome != "answered" or record.complete is not None


def test_the_prose_gives_a_lower_bound_and_never_a_bare_nothing(yard):
    assert yard.ask("who calls Crane.lift?").answer.startswith("Found at least 1 ")
    assert yard.ask("who calls prime?").answer.startswith("The index shows no ")


def test_cypher_rests_on_what_it_matches(yard):
    callers = "MATCH (c:Function)-[:CALLS]->(:Function {name: $name}) RETURN c.name"
    assert "crane.py:31" in caveats(yard.cypher(callers, parameters={"name": "lift"}))["unresolved_calls"]
    assert yard.cypher("RETURN 1 AS one").complete is True


def test_the_summary_and_the_overview_count_unread_files(yard):
    assert yard.summary.unread == {".zig": 1, ".html": 1, ".blade.php": 1}
    assert "Not parsed: 1 .zig, 1 .blade.php, 1 .html." in yard.analyse("overview").answer
