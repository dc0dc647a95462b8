"""Go and Java source that is edited, broken or deeply nested."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded
from tests.resolve.helpers import build, edges, split_files

PROJECT = split_files("""
    --- parts/parts.go
    package parts
    type Bolt struct{ mate *Nut }
    type Nut struct{ Bolt }
    type Part interface{ Turn() *Nut }
    --- parts/turn.go
    package parts
    func (b Bolt) Turn() *Nut { return b.mate }
    func (n Nut) Spin() Bolt { println(n); return Bolt{} }
    --- parts/make.go
    package parts
    var Spare = Make[Nut]()
    func Make[T Part]() T { panic(1) }
    --- main.go
    package main
    import "example.com/shop/parts"
    func main() { parts.Spare.Turn().Spin().Turn() }
    --- parts/Bolt.java
    package parts;
    public class Bolt { public Nut Turn() { assert true; return null; } }
    --- parts/Nut.java
    package parts;
    public class Nut extends Bolt { public java.util.List<Bolt> Spin() { return null; } }
    --- parts/Part.java
    package parts;
    public interface Part { static Nut Make() { return Spare.Turn(); } Bolt Spare = new Nut(); }
    --- Named.java
    import static parts.Part.Make;
    class Named { void run() { Make().Spin().forEach(each -> each.Turn()); } }
    --- Wild.java
    import static parts.Part.*;
    class Wild { void run() { Spare.Turn().Spin(); } }
""")
MANIFESTS = {"go.mod": "module example.com/shop"}
WORDS = ["Bolt", "Nut", "Part", "Turn", "Spin", "Make", "Spare", "parts"]
STORED = {}


def update(files, previous=None):
    keys = {path: f"{path}\n{text}" for path, text in files.items()}
    for path, key in keys.items():
        if key not in STORED:
            STORED[key] = facts.encode(languages.extract(languages.dialect_of(path), files[path], timeout=30))
    encoded = {path: Encoded(key, STORED[key]) for path, key in keys.items()}
    return linking.update_graph("demo", "0" * 40, encoded, MANIFESTS, (), previous=previous, earlier=STORED.get)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("parts/turn.go", "println(n)", "n.Turn()"), ("parts/Bolt.java", "assert true", "Turn()")],
)
def test_an_edit_within_a_function_links_only_its_file_again(path, old, new):
    edited = PROJECT | {path: PROJECT[path].replace(old, new)}
    linked = update(edited, update(PROJECT).state)
    assert linked.relinked == [path]
    assert linked.graph == update(edited).graph


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(sorted(PROJECT)), st.integers(0, 99), st.sampled_from(WORDS)), max_size=3))
def test_any_edits_give_the_graph_of_a_fresh_index(edits):
    files, state = dict(PROJECT), update(PROJECT).state
    for path, place, word in edits:
        found = list(re.finditer("|".join(WORDS), files[path]))
        start, end = found[place % len(found)].span()
        files[path] = files[path][:start] + word + files[path][end:]
        linked = update(files, state)
        state = linked.state
        assert linked.graph == update(files).graph


GO = "package m\nfunc before() {\n\tafter()\n}\nfunc half() {\n\tBROKEN\n}\nfunc after() {\n\tbefore()\n}\n"
JAVA = """class m {
  void before() {
    after();
  }
  void half() {
    BROKEN
  }
  void after() {
    before();
  }
}
"""


@pytest.mark.parametrize(("path", "text"), [("m.go", GO), ("m.java", JAVA)], ids=["go", "java"])
@pytest.mark.parametrize("broken", ["foo(1,", "if (x) {", "x = new T{a[", 'x = "open', "x = 1)", "x =", "x.", "/ # \0"])
def test_an_error_costs_only_the_broken_part(path, text, broken):
    graph = build({path: text.replace("BROKEN", broken)})
    assert {("m.before", "m.after"), ("m.after", "m.before")} <= edges(graph, "CALLS")


@pytest.mark.parametrize(("path", "text"), [("m.go", GO), ("m.java", JAVA)], ids=["go", "java"])
@pytest.mark.parametrize("deep", ["f(" * 600 + "after()" + ")" * 600, "after()" + ".f()" * 600], ids=["nest", "chain"])
def test_deep_expressions_are_followed(path, text, deep):
    assert ("m.half", "m.after") in edges(build({path: text.replace("BROKEN", f"{deep};")}), "CALLS")
