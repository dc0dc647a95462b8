"""Confine a query to the caller's graphs, and hide the property that does it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.execution.names import Names
from codewitness.cypher.execution.normalise import owners, paths_of
from codewitness.cypher.verdict import RESERVED_PREFIX
from codewitness.graph.model import SCOPE_PROPERTY

_PARAMETER = RESERVED_PREFIX + "_scope"


def confine(query: t.Query, bindings: Bindings, names: Names, scopes: Sequence[str]) -> dict[str, Any]:
    """Test the scope of every node that a pattern finds. Returns the parameter that the tests read.

    No edge leaves its graph, so the nodes inside a variable-length path need no test of their own.
    """
    for owner in owners(query):
        for path in paths_of(owner):
            tested = {name for name, known in bindings.scope_at(path).items() if known.kind == "node"}
            for node in path.parts:
                if isinstance(node, t.NodePattern) and node.variable not in tested:
                    subject = t.Property(names.of(node), SCOPE_PROPERTY)
                    test = t.Operation(["=" if len(scopes) == 1 else "IN"], [subject, t.Parameter(_PARAMETER)])
                    owner.where = t.all_of(owner.where, test)
    return {_PARAMETER: scopes[0] if len(scopes) == 1 else list(scopes)}


def hide_scope(query: t.Query, bindings: Bindings, names: Names) -> None:
    """Close the ways to reach a property without naming it."""
    hidden = t.Constant(SCOPE_PROPERTY)

    def change(node: t.Tree) -> t.Tree | None:
        match node:
            case t.Call(name) if name.lower() == "keys":
                return _visible_keys(node, names)
            case t.Subscript(subject, index) if bindings.type_of(subject).kind != "list":
                if index == hidden or not isinstance(index, t.Constant):
                    node.index = t.Call("nullIf", [index, hidden])
        return None

    t.rewrite(query, change)


def _visible_keys(keys: t.Expression, names: Names) -> t.Expression:
    """Sorted as well, since each engine lists them in an order of its own. Those of null stay null."""
    every, key = t.Variable(names.new()), t.Variable(names.new())
    shown = t.Comprehension(key.name, every, t.Operation(["<>"], [key, t.Constant(SCOPE_PROPERTY)]), None)
    result = t.Projection("RETURN", [t.Item(key)], order=[t.SortKey(key)])
    ordered = t.Subquery("COLLECT", t.Query([t.Branch([t.Unwind(shown, key.name), result])]))
    unless_null = t.Case(None, [t.When(t.Postfix("IS NOT NULL", every), ordered)], None)
    return t.Call("head", [t.Comprehension(every.name, t.ListOf([keys]), None, unless_null)])
