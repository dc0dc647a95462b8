"""A line that touches tables says so in a comment, as in `# tables: reads orders, writes lines` or `# tables: gap`."""

import re
from collections import defaultdict

from tests.resolve.helpers import build, split_files

_EXPECTATION = re.compile(r"(?:#|//) tables: (.*)$")


def check_tables(text, declared):
    """Asserts the names of the tables, and that exactly the marked lines touch them."""
    graph = build(text)
    nodes = {node.id: node.properties for node in graph.nodes}
    tables = sorted(node.properties["name"] for node in graph.nodes if node.label == "Table")
    assert tables == sorted(declared.split()), tables
    found = defaultdict(set)
    for edge in graph.edges:
        for line in edge.properties["lines"] if edge.label in ("READS", "WRITES") else ():
            found[nodes[edge.source]["path"], line].add(f"{edge.label.lower()} {nodes[edge.target]['name']}")
    for gap in graph.gaps:
        if gap.line and {"READS", "WRITES"} & set(gap.hides) and gap.cause != "lazy_load":
            found[gap.path, gap.line].add("gap")
    expected = {
        (path, number): set(match[1].split(", "))
        for path, content in split_files(text).items()
        for number, line in enumerate(content.split("\n"), 1)
        if (match := _EXPECTATION.search(line))
    }
    wrong = {place: found[place] for place in sorted({*found, *expected}) if found[place] != expected.get(place, set())}
    assert not wrong, wrong
    return graph


def check_relations(text, **expected):
    """Asserts the relations of `classes` or `tables`: `A>B` if A holds the key, or else `A~B`, and the marked gaps."""
    graph = build(text)
    nodes = {node.id: node for node in graph.nodes}
    found = {"classes": set(), "tables": set()}
    for edge in (each for each in graph.edges if each.label == "RELATES_TO"):
        source, target = (nodes[each].properties["name"] for each in (edge.source, edge.target))
        sign = ">" if edge.properties.get("holds_key") else "~"
        found["tables" if nodes[edge.source].label == "Table" else "classes"].add(source + sign + target)
    assert {level: found[level] for level in expected} == {level: set(each.split()) for level, each in expected.items()}
    marked = {
        (path, number)
        for path, content in split_files(text).items()
        for number, line in enumerate(content.split("\n"), 1)
        if line.endswith("relations: gap")
    }
    gaps = [gap for gap in graph.gaps if "RELATES_TO" in gap.hides]
    assert {(gap.path, gap.line) for gap in gaps} == marked, gaps
    return graph
