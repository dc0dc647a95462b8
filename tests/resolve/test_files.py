"""Broken, huge and circular source."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness import languages
from tests.resolve.helpers import build, check_calls, edges
from tests.resolve.samples import PROJECT

PYTHON = "class A:\n    def before(self):\n        first()\n{}\n    def after(self):\n        self.before()\ndef first():\n    A().after()\n"  # noqa: E501
TYPESCRIPT = "class A {{\n  before() {{\n    first();\n  }}\n{}\n  after() {{\n    this.before();\n  }}\n}}\nfunction first() {{\n  new A().after();\n}}\n"  # noqa: E501


@pytest.mark.parametrize(
    ("path", "broken"),
    [
        ("m.py", "        x = foo(1,"),
        ("m.py", "        x = [1, (2"),
        ("m.py", "        x = 'open"),
        ("m.py", "        x = 1)"),
        ("m.py", "        x = "),
        ("m.py", "        if x"),
        ("m.py", "    def half(self, x:"),
        ("m.py", "    def typed[T = int](self): ..."),
        ("m.py", "        # \0"),
        ("m.py", "<<<<<<< HEAD\n    def one(self):\n=======\n    def one(self, x):\n>>>>>>> other\n        pass"),
        (
            "m.py",
            "<<<<<<< HEAD\n        x = (1,\n||||||| base\n        x = (\n=======\n        x = (2,\n>>>>>>> b\n  3)",
        ),
        ("m.ts", "  half() {\n    foo(1,\n  }"),
        ("m.ts", "  half() {\n    if (x) {\n  }"),
        ("m.ts", "  half( {\n    const = ;"),
        ("m.js", "  half() {\n    x = { a: [\n  }"),
        ("m.ts", "<<<<<<< HEAD\n  one() {\n=======\n  one(x) {\n>>>>>>> other\n  }"),
    ],
)
def test_an_error_costs_only_the_broken_part(path, broken):
    graph = build({path: (PYTHON if path == "m.py" else TYPESCRIPT).format(broken)})
    assert {("m.A.before", "m.first"), ("m.A.after", "m.A.before"), ("m.first", "m.A.after")} <= edges(graph, "CALLS")


def test_mending_keeps_the_lines_and_reports_the_error():
    found = languages.extract("python", "x = (1,\n\ndef f(): ...\n", timeout=5)
    assert found.has_errors
    assert [each.start_line for each in found.definitions if each.name == "f"] == [3]


def test_valid_typescript_that_the_grammar_lacks_loses_nothing():
    check_calls("""
        --- a.ts
        export class Box<in out T> { open() {} }
        export interface Maker {
          // one
          <T extends Function | null>(fn: T): T
          // two
          <T extends Function | null>(name: string, fn: T): T
          make(): Box<string>
        }
        --- b.ts
        export type * from "./a"
        --- m.ts
        import { Maker } from "./b"
        const f = (maker: Maker) => maker.make().open()  // calls: a.Maker.make a.Box.open
    """)


@pytest.mark.parametrize(
    ("dialect", "source"),
    [
        ("tsx", 'const Help = () => <p>Join with <b className="mono">&&</b> or {pipes()}</p>\n'),
        ("javascript", 'const Menu = () => <Collapse height={1} in={isOpen()} timeout="auto" />\n'),
        ("typescript", "interface Counts {\n  failed: number\n  in_progress: number\n}\n"),
        ("typescript", "const rows = await sql<{\n  total: number;\n}>`SELECT 1`.execute(db);\n"),
        ("tsx", "const Wide = styled(Box)<{ size: Array<number> }>`width: 1px`;\n"),
    ],
)
def test_valid_code_that_misleads_the_grammar_leaves_no_gap(dialect, source):
    assert languages.extract(dialect, source, timeout=5).damage is None


@pytest.mark.parametrize("dialect", ["python", "typescript"])
def test_nesting_is_followed_up_to_the_limit_and_refused_beyond(dialect):
    assert languages.extract(dialect, "f(" * 700 + ")" * 700, timeout=30).exprs
    with pytest.raises(languages.Unparsable, match="nested"):
        languages.extract(dialect, "x = " + "[" * 2000 + "]" * 2000, timeout=30)


def test_a_parse_past_its_time_is_refused_and_the_next_is_clean():
    with pytest.raises(languages.Unparsable, match="took more than"):
        languages.extract("python", "def old(): ...\n" * 5000, timeout=0)
    assert [each.name for each in languages.extract("python", "def new(): ...", timeout=5).definitions] == ["new"]


def test_long_texts_are_cut():
    text = f'def f({", ".join(f"p{n}" for n in range(900))}):\n    "{"long " * 90_000}"\n'
    [function] = languages.extract("python", text, timeout=30).definitions
    assert 0 < len(function.docstring) <= 4000
    assert 0 < len(function.signature) <= 1000


def test_cycles_end():
    check_calls("""
        --- a.py
        from b import *
        from b import Two, loop
        class One(Two):
            def run(self): ...
        def again(): return again()
        --- b.py
        from a import *
        from a import One, loop
        class Two(One): ...
        def f(two: Two):
            two.run()     # calls: a.One.run
            loop()        # calls: unknown
            again().go()  # calls: a.again unknown
            missing()     # calls: unknown
        --- c.ts
        export * from "./c";
        type Tree<T> = Tree<T[]> | { grow(): Tree<Tree<T>> };
        class A extends A {}
        import { gone } from "./c";
        gone();  // calls: unknown
    """)


def test_long_chains_end():
    files = {f"m{n}.py": f"from m{n + 1} import C{n + 1}\nclass C{n}(C{n + 1}): ...\n" for n in range(400)}
    files["use.py"] = "class Q:\n    def f(self): return self\nQ()" + ".f()" * 600
    files["v.py"] = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(2000)) + "f0().go()"
    graph = build(files)
    assert [call.name for call in graph.unresolved if call.path == "use.py"] == []
    assert len(edges(graph, "INHERITS_FROM")) == 400


@pytest.mark.parametrize("step", ["({0}, {0})", "twice({0})", "Pair({0}, {0})", "tuple[{0}, {0}]"])
def test_a_type_that_doubles_at_each_step_is_cut(step):
    chains = [f"{name}{n + 1} = " + step.format(f"{name}{n}") for name in "ab" for n in range(80)]
    header = "def twice[T](x: T) -> tuple[T, T]: ...\nclass Pair[A, B]:\n    def __init__(self, a: A, b: B): ...\n"
    graph = build({"m.py": header + "\n".join(["a0 = b0 = int", *chains, "(a80 or b80).count()", "twice(1)"])})
    assert ("m", "m.twice") in edges(graph, "CALLS")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(sorted(PROJECT)),
    st.integers(0, 999),
    st.integers(0, 30),
    st.text("(){}[]'\"`:=.,@*\n a", max_size=3),
)
def test_damage_to_one_file_leaves_the_others_indexed(path, at, length, inserted):
    text = PROJECT[path]
    at %= len(text)
    graph = build(PROJECT | {path: text[:at] + inserted + text[at + length :]})
    ids = {each.id for each in graph.nodes}
    assert {f"Module:{each}" for each in PROJECT} <= ids
    assert all(edge.source in ids and edge.target in ids for edge in graph.edges)


@pytest.mark.parametrize("extension", "py ts tsx js java go rs c cpp cs php rb kt scala swift dart lua".split())  # noqa: SIM905
def test_an_empty_file_of_each_dialect_is_a_module(extension):
    assert f"Module:a.{extension}" in {each.id for each in build({f"a.{extension}": ""}).nodes}


@pytest.mark.parametrize("path", ["notes.txt", ".py", "py", "build.gradle.kts", "a.py/README"])
def test_other_files_have_no_dialect(path):
    assert languages.dialect_of(path) is None
