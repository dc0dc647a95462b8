"""Which functions a query asks for the callers of."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from codewitness.cypher import tree as t
from codewitness.cypher.parser import parse

_NAMING = ("name", "qualified_name")


def named_callees(cypher: str, parameters: Mapping[str, Any]) -> set[str]:
    """The bare names that an accepted query gives, by a literal or a parameter, to the nodes that CALLS leads into."""
    query = parse(cypher)
    targets = [node for path in t.find(query, t.Path) for node in _call_targets(path)]
    variables = {node.variable for node in targets if node.variable}
    for item in reversed(t.find(query, t.Item)):
        if item.alias in variables and isinstance(item.value, t.Variable):
            variables.add(item.value.name)
    targets += [node for node in t.find(query, t.NodePattern) if node.variable in variables]
    values = [entry.value for node in targets for entry in node.properties if entry.key in _NAMING]
    values += _compared_names(query, variables)
    return {re.split(r"\.|::", text)[-1] for value in values for text in _texts(value, parameters)}


def _call_targets(path: t.Path) -> Iterator[t.NodePattern]:
    for place, part in enumerate(path.parts):
        for edge in [] if isinstance(part, t.NodePattern) else t.find(part, t.EdgePattern):
            if edge.labels and t.Label("CALLS") in t.find(edge.labels, t.Label):
                before, after = path.parts[:place][-1:], path.parts[place + 1 :][:1]
                ends = {"left": before, "right": after, "either": before + after}[edge.direction]
                yield from (end for end in ends if isinstance(end, t.NodePattern))


def _compared_names(query: t.Query, variables: set[str]) -> Iterator[t.Expression]:
    for test in t.find(query, t.Operation):
        if test.operators in (["="], ["IN"], ["ENDS WITH"]):
            for side, other in (test.operands, test.operands[::-1]):
                match side:
                    case t.Property(t.Variable(name), key) if name in variables and key in _NAMING:
                        yield other


def _texts(value: t.Expression | None, parameters: Mapping[str, Any]) -> list[str]:
    match value:
        case t.ListOf(items):
            return [text for item in items for text in _texts(item, parameters)]
        case t.Constant(str(text)):
            return [text]
        case t.Parameter(name):
            given = parameters.get(name)
            return [text for text in (given if isinstance(given, list) else [given]) if isinstance(text, str)]
    return []
