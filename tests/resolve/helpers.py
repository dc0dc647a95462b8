"""Tiny repositories, with each expectation written on the line that it concerns.

    --- shop/cart.py
    basket.total()    # calls: shop.cart.Cart.total
    anything.total()  # calls: unknown

`calls:` lists, in any order, everything that the line calls or constructs: qualified names, `external:NAME`, `unknown`
for a site that is not bound, or `nothing`. An overload after the first is `NAME#2`. The mark follows `#`, `//` or `--`.
"""

import re
import textwrap
from collections import defaultdict

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.by_content import stored_text

_EXPECTATION = re.compile(r"(?:#|//|--) calls: (.*)$")


def split_files(text):
    _, *parts = re.split(r"^--- (\S.*)\n", textwrap.dedent(text), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def build(text, project="demo"):
    """The graph of `--- path` sections, or of a mapping from paths to texts."""
    files = split_files(text) if isinstance(text, str) else text
    extracted = {
        path: facts.decode(facts.encode(languages.extract(dialect, stored_text(path, content), timeout=30)))
        for path, content in files.items()
        if (dialect := languages.dialect_of(path, content))
    }
    manifests = {
        path: stored_text(path, content)
        for path, content in files.items()
        if languages.is_manifest(path) or languages.may_be_base_config(path)
    }
    return linking.build_graph(project, "0" * 40, extracted, manifests, ())


def names(graph):
    """What the expectations call each node, by id."""
    found = {}
    for node in graph.nodes:
        name = node.properties.get("qualified_name", node.properties["name"])
        ordinal = re.search(r"#\d+$", node.id)
        found[node.id] = f"external:{name}" if node.label == "External" else name + (ordinal[0] if ordinal else "")
    return found


def edges(graph, *labels):
    """The edges with these labels, as pairs of names."""
    name = names(graph)
    return {(name[edge.source], name[edge.target]) for edge in graph.edges if edge.label in labels}


def node(graph, name):
    """The properties of the one node of that name."""
    known = names(graph)
    [found] = [each.properties for each in graph.nodes if known[each.id] == name and each.label != "Folder"]
    return found


def check_calls(text):
    """Asserts every `calls:` expectation, and gives the graph for further checks."""
    graph = build(text)
    name, paths = names(graph), {each.id: each.properties.get("path") for each in graph.nodes}
    found = defaultdict(set)
    for edge in graph.edges:
        if edge.label in ("CALLS", "INSTANTIATES"):
            for line in edge.properties["lines"]:
                found[paths[edge.source], line].add(name[edge.target])
    for call in graph.unresolved:
        found[call.path, call.line].add("unknown")
    expected = {
        (path, number): set(match[1].replace(",", " ").split()) - {"nothing"}
        for path, content in split_files(text).items()
        for number, line in enumerate(content.split("\n"), 1)
        if (match := _EXPECTATION.search(line))
    }
    assert expected, "no line has a `calls:` expectation"
    wrong = [
        f"{path}:{line}: expected {sorted(wanted)}, got {sorted(found[path, line])}"
        for (path, line), wanted in expected.items()
        if found[path, line] != wanted
    ]
    assert not wrong, "\n".join(wrong)
    return graph
