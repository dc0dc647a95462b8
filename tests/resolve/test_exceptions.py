import pytest

from tests.resolve.helpers import build, edges

PYTHON = """
    --- a.py
    class Jam(Exception): ...
    class Leak(Exception): ...
    FAULTS = (Jam, Leak)
    def throws():
        raise Jam("x") from Leak()
    def handles():
        try: throws()
        except (Jam, KeyError) as error: print(error)
    def handles_all():
        try: pass
        except FAULTS: raise ValueError
    def makes():
        return Jam()
"""
TYPESCRIPT = """
    --- a.ts
    class Jam extends Error {}
    class Leak extends Error {}
    function throws() { throw new Jam() }
    function handles(other) {
      try { throws() } catch (error) { if (error instanceof Jam) {} if (other instanceof Leak) {} }
    }
"""
JAVA = """
    --- A.java
    class Jam extends Exception {}
    class A {
      void thrower() throws Jam { throw new Jam(); }
      void handles() throws Jam { try { thrower(); } catch (Jam | RuntimeException error) {} }
      void supplies(java.util.Optional<A> a) throws Jam { a.orElseThrow(() -> new Jam()); }
      void refers(java.util.Optional<A> a) throws Jam { a.orElseThrow(Jam::new); }
    }
"""
GO = """
    --- a.go
    package a
    import "errors"
    type Jam struct{}
    func (*Jam) Error() string { return "" }
    func throws() (int, error) { return 0, &Jam{} }
    func plain() error { return errors.New("x") }
    func makes() *Jam { return &Jam{} }
    func handles(err error) bool { var jam *Jam; return errors.As(err, &jam) }
"""
RUST = """
    --- src/lib.rs
    enum Jam { Paper, Ink(u8) }
    fn throws() -> Result<(), Jam> { Err(Jam::Ink(1)) }
    fn passes() -> Result<(), Jam> { match throws() { Err(error) => Err(error), other => other } }
    fn handles() { if let Err(Jam::Paper) = throws() {} }
"""


def last_names(graph, label):
    return {" ".join(name.replace(":", ".").rpartition(".")[2] for name in pair) for pair in edges(graph, label)}


@pytest.mark.parametrize(
    ("text", "raises", "catches"),
    [
        (
            PYTHON,
            {"throws Jam", "handles_all ValueError"},
            {"handles Jam", "handles KeyError", "handles_all Jam", "handles_all Leak"},
        ),
        (TYPESCRIPT, {"throws Jam"}, {"handles Jam"}),
        (JAVA, {"thrower Jam", "supplies Jam", "refers Jam"}, {"handles Jam", "handles RuntimeException"}),
        (GO, {"throws Jam"}, {"handles Jam"}),
        (RUST, {"throws Jam"}, {"handles Jam"}),
    ],
    ids=["python", "typescript", "java", "go", "rust"],
)
def test_raising_is_told_from_catching(text, raises, catches):
    graph = build(text)
    assert last_names(graph, "RAISES") == raises
    assert last_names(graph, "CATCHES") == catches
