"""An edge says whether its sites may run an override."""

import pytest

from tests.resolve.helpers import build

SOURCES = {
    "a.py": """
        class Base:
            def go(self): ...
        class Child(Base):
            def fixed(self):
                super().go()
                super(Child, self).go()
                Base.go(self)
            def mixed(self, other: Base):
                super().go()
                other.go()
    """,
    "a.ts": """
        class Base { go() {} }
        class Child extends Base {
          fixed() { super.go(); }
          mixed() { this.go(); super.go(); }
        }
    """,
    "A.java": """
        class Base { void go() {} }
        class Child extends Base {
          void fixed() { super.go(); }
          void mixed(Base other) { super.go(); other.go(); }
        }
    """,
}


@pytest.mark.parametrize("path", SOURCES)
def test_an_edge_skips_overrides_only_if_every_site_does(path):
    graph = build(f"        --- {path}{SOURCES[path]}")
    calls = [edge for edge in graph.edges if edge.label == "CALLS" and "go" in edge.target]
    names = {node.id: node.properties["name"] for node in graph.nodes}
    assert {names[edge.source]: edge.properties.get("skips_overrides") for edge in calls} == {
        "fixed": True,
        "mixed": None,
    }
