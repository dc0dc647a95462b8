import pytest

from tests.resolve.helpers import build, check_calls, edges


def test_a_call_follows_the_receiver_not_the_method_name():
    check_calls("""
        --- shop/cart.py
        class Cart:
            def total(self): ...
        class Invoice:
            def total(self): ...
        --- shop/checkout.py
        from shop.cart import Cart as Basket
        def pay(basket: Basket, anything, words: list):
            basket.total()    # calls: shop.cart.Cart.total
            anything.total()  # calls: unknown
            words.total()     # calls: external:list.total
    """)


def test_members_follow_the_method_resolution_order():
    graph = check_calls("""
        --- m.py
        class Base:
            def __init__(self): ...
            def run(self): ...
            def __hide(self): ...
        class Left(Base): ...
        class Right(Base):
            def run(self): ...
            def __hide(self): ...
        class Both(Left, Right):
            def __init__(self):
                super().__init__()  # calls: m.Base.__init__
            def go(self):
                self.run()                 # calls: m.Right.run
                super(Right, self).run()   # calls: external:super m.Base.run
                run()                      # calls: unknown
        Left()  # calls: m.Left m.Base.__init__
    """)
    assert edges(graph, "OVERRIDES") == {("m.Right.run", "m.Base.run")}


def test_an_outside_base_answers_for_what_the_project_does_not_declare():
    graph = check_calls("""
        --- m.py
        import unittest
        class Mixin:
            def __init__(self): ...
            def helper(self):
                self.assertTrue(1)  # calls: unknown
        class Case(unittest.TestCase, Mixin):
            def test(self):
                self.assertTrue(1)  # calls: external:unittest.TestCase.assertTrue
                self.helper()       # calls: m.Mixin.helper
                self.client.get()   # calls: unknown
        Case()  # calls: m.Case
    """)
    assert edges(graph, "INHERITS_FROM") == {("m.Case", "external:unittest.TestCase"), ("m.Case", "m.Mixin")}


PARTS = """
    --- parts.py
    class Bolt:
        def turn(self): ...
    class Nut:
        def turn(self): ...
"""


@pytest.mark.parametrize(
    ("annotation", "use"),
    [
        ("Bolt", "x"),
        ("'Bolt'", "x"),
        ("Bolt | None", "x"),
        ("'t.Optional[Bolt]'", "x"),
        ("t.Union['Bolt', None]", "x"),
        ("t.Annotated[Bolt, 'Nut']", "x"),
        ("list[Bolt]", "x[0]"),
        ("t.List[Bolt]", "x[1:].pop()"),
        ("t.Sequence[Bolt]", "next(iter(sorted(x)))"),
        ("dict[Nut, Bolt]", "x.get(1)"),
        ("t.Mapping[str, list[Bolt]]", "x['a'][0]"),
        ("tuple[Nut, Bolt]", "x[-1]"),
        ("tuple[Bolt, ...]", "x[3]"),
        ("t.Callable[[Nut], Bolt]", "x(1)"),
        ("t.Awaitable[Bolt]", "(await x)"),
        ("type[Bolt]", "x()"),
        ("Nut", "t.cast('Bolt', x)"),
    ],
)
def test_an_annotation_gives_the_receiver(annotation, use):
    check_calls(f"""{PARTS}
    --- m.py
    import typing as t
    from parts import *
    async def f(x: {annotation}):
        y = {use}
        y.turn()  # calls: parts.Bolt.turn
    """)


def test_loops_and_unpacking_take_the_elements():
    check_calls(f"""{PARTS}
    --- m.py
    from typing import NamedTuple
    from parts import Bolt, Nut
    class Pair(NamedTuple):
        bolt: Bolt
        nut: Nut
    class Box:
        def __iter__(self):
            yield Nut()
        def __getitem__(self, key) -> Bolt: ...
    def f(stock: dict[Bolt, Nut], box: Box, pair: Pair, *rest: Nut):
        for place, (bolt, nut) in enumerate(stock.items()):
            bolt.turn()  # calls: parts.Bolt.turn
            nut.turn()   # calls: parts.Nut.turn
        [each.turn() for each in box]   # calls: parts.Nut.turn
        [each.turn() for each in rest]  # calls: parts.Nut.turn
        box[0].turn()  # calls: parts.Bolt.turn
        first, second = pair
        second.turn()  # calls: parts.Nut.turn
        sorted(stock,
               key=lambda each: each.turn())  # calls: parts.Bolt.turn
    """)


def test_a_name_means_the_assignments_that_reach_it():
    check_calls(f"""{PARTS}
    --- m.py
    from parts import Bolt, Nut
    def f(a, b):
        x = Bolt()
        x.turn()  # calls: parts.Bolt.turn
        x = Nut()
        x.turn()  # calls: parts.Nut.turn
        if a:
            x = Bolt()
            return
        x.turn()  # calls: parts.Nut.turn
        if b:
            x = Bolt()
        else:
            x.turn()  # calls: parts.Nut.turn
        x.turn()  # calls: parts.Bolt.turn parts.Nut.turn
        if a:
            x = Bolt()
        else:
            x = Bolt()
        x.turn()  # calls: parts.Bolt.turn
    def g(items):
        last = None
        for item in items:
            if last:
                last.turn()  # calls: parts.Nut.turn
            last = Nut()
    """)


def test_a_type_test_holds_within_its_branch():
    check_calls(f"""{PARTS}
    --- m.py
    from parts import Bolt, Nut
    def f(x, y):
        if isinstance(x, Bolt) and x.ready:
            x.turn()  # calls: parts.Bolt.turn
        x.turn()  # calls: unknown
        if isinstance(y.part, Nut):
            y.part.turn()  # calls: parts.Nut.turn
        match y:
            case Bolt():
                y.turn()  # calls: parts.Bolt.turn
            case [Nut() as nut]:
                nut.turn()  # calls: parts.Nut.turn
        if not isinstance(x, Nut):
            raise TypeError
        x.turn()  # calls: parts.Nut.turn
    """)


def test_a_failed_type_test_rules_out_its_types():
    check_calls(f"""{PARTS}
    --- m.py
    from parts import Bolt, Nut
    def branches(x: Bolt | Nut | str):
        if isinstance(x, str):
            pass
        elif isinstance(x, Bolt):
            x.turn()  # calls: parts.Bolt.turn
        else:
            x.turn()  # calls: parts.Nut.turn
    def early(x: Bolt | Nut, y: Nut):
        if isinstance(y, Bolt) or isinstance(x, Nut):
            return
        x.turn()  # calls: parts.Bolt.turn
        y.turn()  # calls: parts.Nut.turn
    def undecided(x: Nut, ready):
        if not (isinstance(x, Nut) and ready):
            x.turn()  # calls: parts.Nut.turn
        if not (isinstance(x, Bolt) and isinstance(x, str)):
            x.turn()  # calls: parts.Nut.turn
    """)


def test_a_yield_gives_what_its_generator_is_sent():
    check_calls(f"""{PARTS}
    --- m.py
    from collections.abc import Generator, Iterator
    from parts import Bolt, Nut
    def trade() -> Generator[Bolt, Nut, None]:
        got = yield Bolt()
        got.turn()  # calls: parts.Nut.turn
    def give() -> Iterator[Bolt]:
        got = yield Bolt()
        got.turn()  # calls: unknown
    """)


def test_an_override_takes_the_parameter_types_of_its_base():
    check_calls(f"""{PARTS}
    --- m.py
    from parts import Bolt
    class Tool:
        def use(self, part: Bolt): ...
    class Wrench(Tool):
        def use(self, part):
            part.turn()  # calls: parts.Bolt.turn
    class Odd(Tool):
        def use(self, other, part):
            part.turn()  # calls: unknown
    """)


def test_fields_properties_and_context_managers():
    check_calls(f"""{PARTS}
    --- m.py
    from contextlib import contextmanager
    from parts import Bolt, Nut
    class Tool:
        def __init__(self, nut: Nut):
            self.nut = nut
            self.spare = None
        def load(self):
            self.spare = Bolt()
        @property
        def bolt(self) -> Bolt: ...
        @bolt.setter
        def bolt(self, value): ...
        def __enter__(self):
            return self
        def __call__(self): ...
    @contextmanager
    def lend():
        yield Nut()
    def f(given: Tool):
        with given as tool, lend() as lent:
            tool.nut.turn()    # calls: parts.Nut.turn
            tool.spare.turn()  # calls: parts.Bolt.turn
            tool.bolt.turn()   # calls: parts.Bolt.turn
            lent.turn()        # calls: parts.Nut.turn
            tool()             # calls: m.Tool.__call__
    """)


def test_generics_self_and_overloads_keep_the_callers_types():
    check_calls(f"""{PARTS}
    --- m.py
    from typing import Generic, Self, TypeVar, overload
    from parts import Bolt, Nut
    T = TypeVar("T")
    class Box(Generic[T]):
        def __init__(self, item: T):
            self.item = item
        def copy(self) -> Self: ...
        @classmethod
        def empty(cls):
            return cls(None)
    class Nuts(Box[Nut]):
        def count(self): ...
    def make[U](kind: type[U]) -> U: ...
    @overload
    def mate(part: Bolt) -> Nut: ...
    @overload
    def mate(part: Nut) -> Bolt: ...
    def mate(part): ...
    def f(nuts: Nuts, bolt: Bolt, nut: Nut):
        box = Box(bolt)
        box.item.turn()       # calls: parts.Bolt.turn
        nuts.item.turn()      # calls: parts.Nut.turn
        nuts.copy().count()   # calls: m.Box.copy m.Nuts.count
        Nuts.empty().count()  # calls: m.Box.empty m.Nuts.count
        make(Nut).turn()      # calls: m.make parts.Nut.turn
        mate(nut).turn()      # calls: m.mate parts.Bolt.turn
    """)


def test_a_field_that_is_assigned_from_itself_keeps_its_type():
    check_calls("""
        --- m.py
        class Link:
            def next(self) -> "Link": ...
        class Walker:
            def step(self):
                self.at = self.at.next()  # calls: m.Link.next
            def __init__(self):
                self.at = Link()
    """)


def test_pytest_fixtures_are_found_by_parameter_name():
    graph = check_calls(f"""{PARTS}
    --- conftest.py
    import pytest
    from parts import Bolt
    @pytest.fixture
    def part():
        return Bolt()
    --- tests/nuts/conftest.py
    import pytest
    from parts import Nut
    @pytest.fixture()
    def part(part):
        part.turn()  # calls: parts.Bolt.turn
        yield Nut()
    --- tests/nuts/test_nuts.py
    import pytest
    def test_nearest(part, monkeypatch):
        part.turn()  # calls: parts.Nut.turn
        monkeypatch.setenv()  # calls: external:pytest.MonkeyPatch.setenv
    @pytest.mark.parametrize("size, part", [])
    def test_given(size, part):
        part.turn()  # calls: unknown
    def helper(part):
        part.turn()  # calls: unknown
    """)
    assert ("tests.nuts.test_nuts.test_nearest", "tests.nuts.conftest.part") in edges(graph, "REFERENCES")


def test_a_local_name_hides_an_import():
    check_calls("""
        --- labels.py
        def upper(): ...
        def tidy(): ...
        --- m.py
        import labels
        from labels import tidy
        def by_parameter(labels):
            labels.upper()  # calls: unknown
        def by_loop():
            for labels in ["jam"]:
                labels.upper()  # calls: external:str.upper
        def by_definition():
            def tidy(): ...
            tidy()  # calls: m.by_definition.tidy
        def by_comprehension():
            [0 for tidy in ()]
            tidy()  # calls: labels.tidy
    """)


def test_a_base_that_is_a_parameter_gives_members_but_no_edge():
    graph = check_calls("""
        --- m.py
        class Base:
            def run(self): ...
        def extend(base: type[Base]):
            class Logged(base):
                def run(self):
                    super().run()  # calls: m.Base.run
    """)
    assert edges(graph, "INHERITS_FROM", "OVERRIDES") == set()


def test_an_assignment_narrows_a_declared_variable():
    check_calls("""
        --- m.py
        from typing import Callable
        class Base:
            def run(self): ...
        class Fast(Base):
            def run(self): ...
        def f(given: Base, other):
            given = Fast()
            given.run()  # calls: m.Fast.run
            given = other
            given.run()  # calls: m.Base.run
            step: Callable[[], None]
            def step(): ...
            step()  # calls: m.f.step
    """)


def test_a_test_refers_to_every_fixture_that_runs_for_it():
    graph = build("""
        --- conftest.py
        from pytest import fixture
        @fixture(autouse=True)
        def clean(): ...
        @fixture(autouse=False)
        def idle(): ...
        @fixture(name="app")
        def make_app(): ...
        @fixture
        def database(app): ...
        @fixture
        def clock(): ...
        --- test_it.py
        import pytest
        @pytest.mark.usefixtures("clock")
        class TestIt:
            @pytest.fixture
            def user(self): ...
            def test_one(self, database: object, user): ...
    """)
    used = {"conftest.clean", "conftest.database", "conftest.clock", "test_it.TestIt.user"}
    assert {("conftest.database", "conftest.make_app")} | {
        ("test_it.TestIt.test_one", fixture) for fixture in used
    } == edges(graph, "REFERENCES")


def test_a_wrapper_of_isinstance_narrows_what_callers_pass():
    check_calls("""
        --- shapes.py
        class Node:
            def render(self): ...
        class Page:
            def render(self): ...
        def lenient_isinstance(value, kind): ...
        def show(value):
            if lenient_isinstance(value, Node):
                node = value
            else:
                node = Node()
            node.render()  # calls: shapes.Node.render
        show(Page())
    """)
