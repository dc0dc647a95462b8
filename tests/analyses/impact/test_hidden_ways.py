"""Ways to a symbol that no plain call shows. Missing one would make an answer confidently wrong."""

import pytest

from codewitness import Codewitness
from tests.support import commit

PROJECT = """
    --- app.py
    import sys
    from old import price

    class Shelf:
        def fetch(self): ...
        @property
        def size(self): ...

    class Archive(Shelf):
        def fetch(self): ...
        @property
        def size(self): ...

    class Annex(Shelf):
        def fetch(self):
            return super().fetch() or Shelf.fetch(self)

    class Logged(Shelf):
        def __init__(self, inner: Shelf):
            self.inner = inner
        def fetch(self):
            return super().fetch() or self.inner.fetch()

    def later(shelf: Shelf):
        return map(shelf.fetch, [])

    def measure(shelf: Shelf):
        return shelf.size

    def total():
        return price()

    class Tee:
        def write(self, text): ...
        def forgotten(self): ...

    sys.stdout = Tee()
    --- views.py
    def allow(*roles):
        return lambda view: view

    @allow("staff")
    def report(): ...

    def greet(): ...
    --- hooks.py
    import flask
    site = flask.Flask("")

    @site.before_request
    def log_in(): ...

    class Locale:
        def __call__(self, request): ...
    --- settings.py
    MIDDLEWARE = ["hooks.Locale"]
    --- old.py
    def price(): ...
    --- new.py
    def price(): ...
    --- test_app.py
    from app import total

    def test_total():
        total()
    --- main.go
    package main
    import "fmt"
    type row struct{}
    func (r row) MarshalYAML() (any, error) { return nil, nil }
    func (r row) abandoned() {}
    func main() { fmt.Println(row{}) }
    --- money.js
    class Money {
      toJSON() {}
      [Symbol.iterator]() {}
      neglected() {}
    }
    function $tick() {}
    window["$tick"](new Money());
    --- ghost.rb
    class Ghost
      private
      def method_missing(name); end
    end
    Ghost.new
"""


@pytest.fixture(scope="module")
def hidden(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hidden")
    for text in (PROJECT, PROJECT.replace("from old", "from new")):
        commit(folder / "hidden", text)
    with Codewitness(home=folder / "home") as witness:
        witness.index(folder / "hidden")
        yield witness


def names(record):
    return {row["qualified_name"] for row in record.rows}


def caveats(record):
    return {caveat.code: caveat.message for caveat in record.caveats}


def test_an_override_is_reached_through_a_wrapper_or_a_reference_to_its_base(hidden):
    assert names(hidden.analyse("blast_radius", symbol="Archive.fetch")) == {"app.Logged.fetch", "app.later"}
    assert names(hidden.analyse("blast_radius", symbol="Archive.size")) == {"app.measure"}


def test_a_decorator_with_arguments_affects_what_it_decorates(hidden):
    rows = hidden.analyse("blast_radius", symbol="allow").rows
    assert [(row["name"], row["chain"][0]["line"]) for row in rows if row["kind"] == "function"] == [("report", 4)]


@pytest.mark.parametrize(("symbol", "hook"), [("log_in", "log_in"), ("Locale.__call__", "Locale")])
def test_the_radius_of_what_a_framework_runs_is_not_called_complete(hidden, symbol, hook):
    record = hidden.analyse("blast_radius", symbol=symbol)
    assert record.complete is False and f"may run `{hook}`" in caveats(record)["implicit_calls"]


def test_no_call_path_comes_with_the_way_through_a_callback(hidden):
    record = hidden.analyse("call_path", symbol="later", target="Shelf.fetch")
    assert not record.rows
    assert "later refers to Shelf.fetch" in caveats(record)["indirect_way"]
    assert not hidden.analyse("call_path", symbol="total", target="Shelf.fetch").caveats


def test_a_language_that_is_read_in_part_is_named(hidden):
    assert "ruby" in caveats(hidden.analyse("blast_radius", symbol="method_missing"))["partial_language"]
    for symbol in ("neglected", "abandoned", "forgotten"):
        assert "partial_language" not in caveats(hidden.analyse("blast_radius", symbol=symbol))


def test_what_a_library_or_the_language_calls_is_not_dead(hidden):
    dead = {row["name"] for row in hidden.analyse("dead_code").rows}
    assert {"forgotten", "abandoned", "neglected"} <= dead
    assert dead.isdisjoint({"write", "MarshalYAML", "toJSON", "[Symbol.iterator]", "$tick", "method_missing"})


def test_a_changed_import_affects_what_uses_the_name(hidden):
    rows = hidden.analyse("changes", base="HEAD~1").rows
    found = {(row["change"], row["name"]) for row in rows}
    assert {("affected", "total"), ("test", "test_total")} <= found
    assert ("affected", "measure") not in found
