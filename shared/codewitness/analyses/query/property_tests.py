"""Writes a test of a property as a Cypher expression that is never null."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from codewitness.analyses.query.form import Has
from codewitness.analyses.query.terms import PROPERTIES
from codewitness.graph.vocabulary import SCHEMA

_OPTIONAL = ("docstring", "signature", "return_type", "package", "version")
_OPERATORS = {"starts_with": "STARTS WITH", "ends_with": "ENDS WITH", "contains": "CONTAINS"}
_DERIVED = {
    "is_dunder": "{n}.name STARTS WITH '__' AND {n}.name ENDS WITH '__'",
    "is_component": "CASE WHEN {n}:Module THEN {n}.path ENDS WITH '.vue' OR {n}.path ENDS WITH '.svelte' "
    "ELSE ({n}.path ENDS WITH '.tsx' OR {n}.path ENDS WITH '.jsx') AND {n}.kind IN ['function', 'class'] "
    "AND left({n}.name, 1) <> toLower(left({n}.name, 1)) AND {n}.name <> toUpper({n}.name) END",
    "is_react_hook": "{n}:Function AND {n}.language IN ['typescript', 'javascript'] AND {n}.name =~ 'use[A-Z].*'",
    "is_private": "NOT {n}.is_public AND CASE {n}.language WHEN 'python' THEN {n}.name STARTS WITH '_' "
    "WHEN 'java' THEN coalesce({n}.signature STARTS WITH 'private ', true) "
    "ELSE NOT coalesce({n}.signature STARTS WITH 'protected ', false) END",
}
_MODIFIED = {
    "Class": "'{word}' IN {n}.modifiers",
    "Function": "'{word}method' IN {n}.decorators OR {n}.signature CONTAINS '{word} '",
}
# What follows the name in a signature, without a return type at its end.
_PARAMETER_LIST = (
    "last(split(CASE WHEN {n}.signature ENDS WITH {n}.return_type "
    "THEN left({n}.signature, size({n}.signature) - size({n}.return_type)) ELSE {n}.signature END, {n}.name + '('))"
)


def property_test(test: Has, node: str, labels: Sequence[str], parameter: Callable[[str, object], str]) -> str:
    """`parameter` makes a parameter of the query out of a name and a value."""
    if test.property in _DERIVED:
        return f"coalesce({_DERIVED[test.property].format(n=node)}, false)"
    if test.property in ("is_static", "is_abstract", "is_record"):
        word = test.property.removeprefix("is_")
        holders = ("Class",) if word == "record" else _MODIFIED
        tests = [_MODIFIED[label].format(n=node, word=word) for label in labels if label in holders]
        return f"coalesce({' OR '.join(tests)}, false)" if tests else "false"
    if test.property == "parameter_types" and "Function" in labels:
        pattern = parameter("pattern", rf".*\b{re.escape(str(test.value))}\b.*\).*")
        return f"coalesce({_PARAMETER_LIST.format(n=node)} =~ {pattern}, false)"
    name = "parameters" if test.property == "parameter_count" else test.property
    value = f"{node}.{name}"
    if not _holders(name, labels):
        return "false"
    if test.test == "present":
        text = value if PROPERTIES[name] == "boolean" else f"size({value}) > 0"
    elif PROPERTIES[test.property] == "string[]":
        text = f"{parameter(name.removesuffix('s'), test.value)} IN {value}"
    else:
        value = parameter_count(node) if test.property == "parameter_count" else value
        text = f"{value} {_OPERATORS.get(test.test, test.test)} {parameter(test.property, test.value)}"
    return never_null(text, name, labels)


def _holders(name: str, labels: Sequence[str]) -> list[str]:
    return [label for label in labels if name in (SCHEMA.nodes[label].properties or {})]


def never_null(test: str, name: str, labels: Sequence[str]) -> str:
    """A test of a property, on a node that may lack it."""
    holders = _holders(name, labels)
    if not holders:
        return "false"
    is_always_there = len(holders) == len(labels) and name not in _OPTIONAL and "Route" not in labels
    return test if is_always_there else f"coalesce({test}, false)"


def parameter_count(node: str) -> str:
    return f"size([each IN {node}.parameters WHERE NOT each IN ['self', 'cls']])"
