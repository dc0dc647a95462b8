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
        if gap.line and {"READS", "WRITES"} & set(gap.hides) and not gap.reason.startswith("any use of"):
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
