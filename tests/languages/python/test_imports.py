import pytest

from tests.resolve.helpers import build, check_calls, edges


def test_re_exports_aliases_and_wildcards_lead_to_the_definition():
    check_calls("""
        --- kiln/__init__.py
        from . import shelf
        from .firing import *
        --- kiln/shelf.py
        def stack(): ...
        --- kiln/firing/__init__.py
        from .ramp import heat as preheat, cool
        __all__ = ["preheat"]
        --- kiln/firing/ramp.py
        def heat(): ...
        def cool(): ...
        --- app.py
        import json as codec
        import kiln.firing.ramp
        from kiln import preheat, shelf
        preheat()                # calls: kiln.firing.ramp.heat
        shelf.stack()            # calls: kiln.shelf.stack
        kiln.firing.ramp.cool()  # calls: kiln.firing.ramp.cool
        kiln.cool()              # calls: unknown
        codec.dumps(1)           # calls: external:json.dumps
    """)


def test_an_import_edge_goes_to_the_module_named_and_not_to_its_parents():
    graph = build("""
        --- a/__init__.py
        VERSION = 1
        --- a/b/__init__.py
        --- a/b/c.py
        --- one.py
        import a.b.c
        --- two.py
        from a import b
        --- three.py
        def f():
            from a import VERSION
            from os.path import join
    """)
    assert edges(graph, "IMPORTS") == {("one", "a.b.c"), ("two", "a.b"), ("three", "a"), ("three", "external:os.path")}


@pytest.mark.parametrize(
    ("paths", "name"),
    [
        (["src/farm/cow.py", "src/farm/__init__.py"], "farm.cow"),
        (["src/farm/cow.py"], "farm.cow"),
        (["src/farm/__init__.py"], "farm"),
        (["libs/one/src/farm/cow.py", "libs/one/pyproject.toml"], "farm.cow"),
        (["backend/farm/cow.py", "backend/farm/__init__.py"], "farm.cow"),
        (["farm/barn/cow.py", "farm/__init__.py"], "farm.barn.cow"),
        (["tests/test_cow.py"], "tests.test_cow"),
    ],
)
def test_a_modules_qualified_name_is_its_import_name(paths, name):
    graph = build(dict.fromkeys(paths, ""))
    [module] = [node for node in graph.nodes if node.id == f"Module:{paths[0]}"]
    assert module.properties["qualified_name"] == name


def test_the_nearest_source_root_wins_and_the_standard_library_is_not_hidden():
    graph = check_calls("""
        --- one/pyproject.toml
        --- one/src/core/__init__.py
        def start(): ...
        --- one/src/core/json.py
        def dumps(): ...
        --- one/src/core/use.py
        import json, shared
        json.dumps()   # calls: external:json.dumps
        shared.help()  # calls: shared.help
        --- one/tests/test_it.py
        import core
        core.start()  # calls: core.start
        --- two/pyproject.toml
        --- two/core/__init__.py
        def start(): ...
        --- two/shared.py
        def help(): ...
    """)
    assert "Function:two/core/__init__.py:start" not in {edge.target for edge in graph.edges if edge.label == "CALLS"}


def test_a_package_indexed_from_within_still_finds_its_own_modules():
    check_calls("""
        --- __init__.py
        --- cart.py
        def total(): ...
        --- pay.py
        from shop.cart import total
        total()  # calls: shop.cart.total
    """)


def test_a_module_may_import_from_itself_and_a_stub_adds_to_its_source():
    check_calls("""
        --- table.py
        def draw(): ...
        if __name__ == "__main__":
            from table import draw as draw
            draw()  # calls: table.draw
        --- table.pyi
        def made_at_run_time() -> None: ...
        --- use.py
        import table
        table.made_at_run_time()  # calls: table.made_at_run_time
    """)


def test_either_side_of_an_optional_import_may_be_called():
    check_calls("""
        --- m.py
        try:
            from fast import parse
        except ImportError:
            def parse(): ...
        parse()  # calls: external:fast.parse m.parse
    """)


def test_a_backport_for_an_old_python_is_not_called():
    check_calls("""
        --- m.py
        import sys
        if sys.version_info >= (3, 9):
            from functools import cache
        else:
            def cache(): ...
        if sys.version_info >= (3, 99):
            from future import soon
        else:
            def soon(): ...
        cache()  # calls: external:functools.cache
        soon()   # calls: external:future.soon m.soon
    """)
