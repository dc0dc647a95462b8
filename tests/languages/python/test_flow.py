"""Calls that only the whole project's flow of values can bind. Each stays a gap too, which shows as `unknown`."""

from tests.resolve.helpers import build, check_calls, edges

SHAPES = """
    --- shapes.py
    class Circle:
        def draw(self): ...
    class Square:
        def draw(self): ...
    class Decoy:
        def draw(self): ...
    --- a.py
    from shapes import Circle, Decoy, Square
"""


def check(text):
    return check_calls(SHAPES + text.lstrip("\n").replace("\n        ", "\n    ").removeprefix("    "))


def test_a_parameter_takes_the_arguments_of_its_callers_in_any_file():
    graph = check("""
        def show(shape, other=None, *, last=Square()):
            shape.draw()  # calls: shapes.Circle.draw shapes.Square.draw unknown
            other.draw()  # calls: shapes.Square.draw unknown
            last.draw()   # calls: shapes.Square.draw unknown
        def never_called(shape):
            shape.draw()  # calls: unknown
        def forward(*args, **kwargs):
            show(*args, **kwargs)
        --- b.py
        import a, shapes
        a.show(shapes.Circle())
        a.forward(shapes.Square(), other=shapes.Square())
    """)
    found = [each for each in graph.edges if each.label == "CALLS" and each.target.endswith("draw")]
    assert {each.properties["resolution"] for each in found} == {"inferred"}


def test_a_field_takes_all_that_is_assigned_to_it_and_no_namesake_of_another_class():
    check("""
        class Frame:
            def __init__(self, shape):
                self.shape = shape
            def show(self):
                self.shape.draw()  # calls: shapes.Circle.draw shapes.Square.draw unknown
        class Other:
            def __init__(self, shape):
                self.shape = shape
        def swap(frame):
            frame.shape = Square()
        swap(Frame(Circle()))
        Other(Decoy())
    """)


def test_a_call_known_from_only_some_assignments_stays_a_gap():
    check("""
        class Frame:
            def __init__(self, shape=None):
                self.given = shape or Circle()
                self.own = Circle()
            def show(self):
                self.given.draw()  # calls: shapes.Circle.draw unknown
                self.own.draw()    # calls: shapes.Circle.draw
    """)


def test_a_function_that_gives_its_argument_back_does_not_mix_its_callers():
    check("""
        def checked(value):
            return value
        checked(Circle()).draw()  # calls: a.checked shapes.Circle shapes.Circle.draw unknown
        checked(Decoy())
    """)


def test_arguments_reach_overrides_and_mixins_reach_their_hosts():
    check("""
        class Painter:
            def paint(self, shape): ...
            def run(self):
                self.paint(Circle())
        class Logged:
            def __init__(self):
                super().__init__()  # calls: external:object.__init__ a.Oil.__init__
            def log(self):
                self.run()  # calls: a.Painter.run unknown
        class Oil(Painter):
            def __init__(self): ...
            def paint(self, shape):
                shape.draw()  # calls: shapes.Circle.draw unknown
        class Both(Logged, Oil): ...
    """)


def test_a_wrapping_decorator_gets_the_function_and_its_receiver():
    check("""
        def with_shape(test):
            def wrapper(self):
                self.shape = Circle()
                test(self)  # calls: a.Case.run unknown
            return wrapper
        class Case:
            @with_shape
            def run(self):
                self.shape.draw()  # calls: shapes.Circle.draw unknown
        class Bare:
            def run(self):
                self.shape.draw()  # calls: unknown
    """)


def test_descriptors_cached_properties_and_forwarding():
    check("""
        from functools import cached_property
        class Holding:
            def __init__(self, value):
                self.value = value
            def __get__(self, instance, owner):
                return self.value
        class Proxy:
            def __init__(self, target):
                self._target = target
            def __getattr__(self, name):
                return getattr(self._target, name)
        class Frame:
            held = Holding(Circle())
            def __init__(self, shape):
                self._shape = shape
            @cached_property
            def shape(self):
                return self._shape
        frame = Frame(Proxy(Square()))
        frame.held.draw()   # calls: shapes.Circle.draw unknown
        frame.shape.draw()  # calls: shapes.Square.draw unknown
    """)


def test_descriptors_that_are_each_others_getters_bind_nothing():
    check_calls("""
        --- a.py
        import b
        class Ping:
            __get__ = b.Pong()
        class Frame:
            held = Ping()
        Frame.held.draw()  # calls: unknown
        --- b.py
        import a
        class Pong:
            __get__ = a.Ping()
    """)


def test_classes_as_values():
    check("""
        def make(kind):
            return kind()  # calls: shapes.Circle unknown
        class Base:
            kind = None
            def show(self):
                self.kind().draw()  # calls: shapes.Square shapes.Square.draw unknown
        class Sub(Base):
            kind = Square
        made = make(Circle)
        made.draw()  # calls: shapes.Circle.draw unknown
        computed = type("Computed", (Square,), {})()
        computed.draw()  # calls: shapes.Square.draw unknown
    """)


def test_new_may_give_another_class_and_a_metaclass_gets_the_classes_that_it_makes():
    check("""
        class Lazy:
            def __new__(cls):
                return Circle()
        class Meta(type):
            def prepare(cls):
                cls.shape = cls.Kind()
        class Frame(metaclass=Meta):
            Kind = Square
        lazy = Lazy()
        lazy.draw()  # calls: shapes.Circle.draw unknown
        Frame.shape.draw()  # calls: shapes.Square.draw unknown
    """)


def test_containers_hold_what_is_added_later():
    check("""
        def on_start(): ...
        def on_stop(): ...
        TABLE = {"start": on_start}
        TABLE["stop"] = on_stop
        def dispatch(name):
            TABLE["stop"]()  # calls: a.on_stop
            TABLE[name]()    # calls: a.on_start a.on_stop
        def show():
            pairs, named = [], {}
            pairs.append((Decoy(), Circle()))
            named.setdefault("all", []).append(Square())
            for _, shape in sorted(pairs):
                shape.draw()  # calls: shapes.Circle.draw unknown
            for _, group in named.items():
                group[0].draw()  # calls: shapes.Square.draw unknown
    """)


def test_every_item_of_a_long_list_and_of_an_assigned_slice_counts():
    check("""
        def skip(shape): ...
        def show(shape):
            shape.draw()  # calls: shapes.Circle.draw unknown
        shapes = []
        shapes[:1] = [Circle()]
        for step in [skip, skip, skip, skip, skip, show]:
            step(shapes[0])  # calls: a.skip a.show
    """)


def test_a_method_picked_by_a_computed_name_gets_the_arguments_but_no_edge():
    check("""
        class Visitor:
            def visit(self, shape, kind):
                name = f"visit_{kind}"
                method = getattr(self, name)
                method(shape)  # calls: unknown
            def visit_round(self, shape):
                shape.draw()  # calls: shapes.Circle.draw unknown
            def leave(self, shape):
                shape.draw()  # calls: unknown
        Visitor().visit(Circle(), "round")
    """)


def test_a_call_on_self_reaches_a_mixin_that_a_subclass_lists_first():
    check("""
        class Base:
            def name(self): ...
            def show(self):
                self.name()  # calls: a.Base.name a.Aliased.name
        class Aliased:
            def name(self): ...
        class Column(Aliased, Base): ...
        class Plain(Base):
            def name(self): ...
    """)


def test_a_call_with_very_many_targets_is_left_unbound():
    callers = "".join(f"def f{number}(): ...\nrun(f{number})\n" for number in range(80))
    graph = build({"a.py": f"def run(step):\n    step()\n{callers}"})
    assert not [target for source, target in edges(graph, "CALLS") if source == "a.run"]


def test_a_chain_too_long_to_follow_leaves_its_last_calls_unbound():
    steps = "".join(f"    part{number + 1} = part{number}.turn()\n" for number in range(3000))
    text = (
        f"class Nut:\n    def turn(self): return self\ndef run(part0):\n{steps}    return part3000\nrun(Nut()).turn()"
    )
    graph = build({"a.py": text})
    assert ("a.run", "a.Nut.turn") in edges(graph, "CALLS")
    assert 3003 in {call.line for call in graph.unresolved}


def test_raising_a_class_makes_an_instance():
    check_calls("""
        --- a.py
        class Oops(Exception):
            def __init__(self): ...
        def fail():
            try:
                raise Oops  # calls: a.Oops a.Oops.__init__
            except Oops as error:  # calls: nothing
                raise error  # calls: nothing
    """)


def test_self_keeps_its_class_when_it_is_rebound_to_something_unknown():
    graph = build("""
        --- a.py
        class Counter:
            hits = 0
            def bump(self, store):
                self = store.reload()
                self.hits += 1
    """)
    assert ("a.Counter.bump", "a.Counter.hits") in edges(graph, "REFERENCES")


def test_managers_have_the_methods_of_querysets_where_django_itself_is_indexed():
    check_calls("""
        --- django/__init__.py
        --- django/db/models/query.py
        class QuerySet:
            def filter(self):
                return self
            def all(self): ...
            def get(self): ...
        --- django/db/models/manager.py
        class BaseManager:
            @classmethod
            def from_queryset(cls, queryset_class):
                return type("Made", (cls,), {})
            def all(self): ...
        class Manager(BaseManager.from_queryset(None)): ...
        --- django/db/models/base.py
        class Model:
            def save(self): ...
        --- shop.py
        from django.db.models.base import Model
        class Order(Model): ...
        class Plain: ...
        Order.objects.all()  # calls: django.db.models.manager.BaseManager.all unknown
        rows = Order.objects.filter()  # calls: django.db.models.query.QuerySet.filter unknown
        rows.all()  # calls: django.db.models.query.QuerySet.all unknown
        row = rows.get()
        row.save()  # calls: django.db.models.base.Model.save
        Plain.objects.filter()  # calls: unknown
    """)
