"""Cypher that one of the engines does not take, mended to what both do."""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.verdict import Review

_SELECTORS = {"SHORTEST 1": "shortestPath", "ANY 1": "shortestPath", "ALL SHORTEST": "allShortestPaths"}


def mend_old_syntax(query: t.Query, review: Review) -> None:
    bindings = Bindings(query, review.schema)

    def mend(node: t.Tree) -> t.Tree | None:
        match node:
            case t.Call(name, [t.PatternTest(path)]) if name.lower() in ("size", "length"):
                review.repaired(f"Replaced {name}(pattern) with COUNT {{ pattern }}.")
                return t.subquery_of("COUNT", path)
            case t.Call(name, [t.PatternTest(path)]) if name.lower() == "exists":
                return t.subquery_of("EXISTS", path)
            case t.Call(name, [t.Property() | t.Subscript() as value]) if name.lower() == "exists":
                review.repaired("Replaced exists(property) with IS NOT NULL.")
                return t.Postfix("IS NOT NULL", value, at=node.at)
            case t.Call(name, [value]) if name.lower() in ("size", "length"):
                _mend_measure(node, bindings.type_of(value).kind, review)
            case t.Call(name, arguments) if t.PatternTest in map(type, arguments):
                message = f"{name}() cannot take a pattern. Write COUNT {{ pattern }} or [pattern | value]."
                review.reject(node, "syntax", message)
        return None

    def declare(node: t.Tree) -> t.Tree | None:
        if isinstance(node, t.PatternTest) and _needs_subquery(node.path, bindings):
            review.repaired("Put a pattern that declares variables or has conditions in EXISTS { }.")
            return t.subquery_of("EXISTS", node.path)
        return None

    t.rewrite(query, mend)
    t.rewrite(query, declare)


def _mend_measure(call: t.Call, kind: str, review: Review) -> None:
    fitting = {"path": "length", "list": "size", "scalar": "size"}.get(kind)
    if fitting and fitting != call.name.lower():
        review.repaired(f"Replaced {call.name}() with {fitting}(): length() measures paths, and size() all else.")
        call.name = fitting


def _needs_subquery(path: t.Path, bindings: Bindings) -> bool:
    bound = bindings.scope_at(path)
    return any(
        isinstance(part, t.Group)
        or (isinstance(part, t.EdgePattern) and part.quantified)
        or part.where is not None
        or (part.variable is not None and part.variable not in bound)
        for part in path.parts
    )


def mend_shortest_paths(query: t.Query, review: Review) -> None:
    for match in t.find(query, t.Match):
        filtered = t.variable_names(match.where) if match.where else set()
        for path in match.paths:
            match path:
                # A selector applies before the WHERE and the function after it, so the WHERE must not test the path.
                case t.Path([_, t.EdgePattern(where=None) as edge, _], variable, None, str(selector)) if (
                    selector in _SELECTORS and not {variable, edge.variable} & filtered
                ):
                    path.function, path.selector, edge.quantified = _SELECTORS[selector], None, False
                    review.repaired(f"Replaced {selector} with {path.function}().")
    for path in t.find(query, t.Path):
        if path.selector:
            message = f"{path.selector} is not supported here. Use shortestPath() or allShortestPaths()."
            review.reject(path, "unsupported", message)
        elif path.function and any(repeat.low > 1 for repeat in t.find(path, t.Repeat)):
            review.reject(path, "syntax", f"The lower bound of {path.function}() must be 0 or 1.")
