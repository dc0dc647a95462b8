"""Bounds on paths, rows and ranges."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.columns import wrap_union
from codewitness.cypher.lexer import Refusal
from codewitness.cypher.printer import show
from codewitness.cypher.verdict import Review

MAX_RANGE = 100_000
_MAX_PARTS: dict[type[t.Tree], tuple[int, str]] = {
    t.Clause: (100, "clauses"),
    t.NodePattern: (100, "node patterns"),
    t.Label: (300, "labels"),
    t.Item: (300, "columns"),
    t.SortKey: (100, "sort keys"),
}


def bound_size(query: t.Query) -> None:
    """The passes, and an engine's planner, take more than linear time in these."""
    nodes = t.walk(query)
    for kind, (most, name) in _MAX_PARTS.items():
        if len(found := [node for node in nodes if isinstance(node, kind)]) > most:
            raise Refusal("too_large", f"The query has more than {most} {name}.", found[most].at)


def bound_paths(query: t.Query, review: Review) -> None:
    depth = review.limits.max_depth
    for part in t.walk(query):
        if isinstance(part, t.EdgePattern) and part.repeat:
            _bound(part.repeat, depth, review)
        elif isinstance(part, t.Group):
            edges = [edge for edge in part.path.parts if isinstance(edge, t.EdgePattern)]
            if not edges or any(edge.repeat for edge in edges) or t.Group in map(type, part.path.parts):
                review.reject(
                    part, "syntax", "A quantified pattern needs a relationship, and cannot hold a repetition."
                )
            else:
                _bound(part.repeat, depth // len(edges), review)


def _bound(repeat: t.Repeat, most: int, review: Review) -> None:
    depth = review.limits.max_depth
    if repeat.high is None:
        review.reject(repeat, "unbounded_path", f"The path has no upper bound. Give it one, as in [:CALLS*1..{depth}].")
    elif repeat.low > repeat.high:
        review.reject(repeat, "syntax", f"The path's lower bound, {repeat.low}, is above its upper bound.")
    elif max(repeat.low, 1) > most:
        message = f"The path needs more than {depth} hops. Shorten it, or raise CODEWITNESS_MAX_DEPTH."
        review.reject(repeat, "path_too_long", message)
    elif repeat.high > most:
        review.repaired(f"Lowered a path's upper bound from {repeat.high} to {most}.")
        review.warn("depth_lowered", f"Paths were followed for at most {depth} hops, fewer than the query asked for.")
        repeat.high = most


def bound_rows(query: t.Query, review: Review) -> None:
    for projection in t.find(query, t.Projection):
        for count in (projection.skip, projection.limit):
            if count and not _is_pending(count, review) and row_count(count, review.parameters) is None:
                message = f"SKIP and LIMIT take a whole number of 0 or more, which `{show(count)}` is not."
                review.reject(count, "invalid_limit", message)
    if not review.errors:
        _limit_result(query, review)


def _limit_result(query: t.Query, review: Review) -> None:
    most = review.limits.max_rows
    if len(query.branches) > 1:
        limits = [branch.result and branch.result.limit for branch in query.branches]
        if all(limits) and sum(row_count(limit, review.parameters) or 0 for limit in limits if limit) <= most:
            return
        wrap_union(query, Bindings(query, review.schema))
    result = query.branches[0].result
    assert result is not None
    if result.limit is None:
        review.repaired(f"Added LIMIT {most}.")
    elif (asked := row_count(result.limit, review.parameters) or 0) > most:
        review.repaired(f"Lowered LIMIT {asked} to {most}.")
        review.warn("limit_lowered", f"The query asked for up to {asked} rows; at most {most} are returned.")
    else:
        return
    result.limit = t.Constant(most)


def _is_pending(count: t.Expression, review: Review) -> bool:
    """Whether it depends on parameters that are not given yet. It is judged again when it runs."""
    return review.parameters is None and bool(t.find(count, t.Parameter))


def row_count(count: t.Expression, parameters: Mapping[str, Any] | None) -> int | None:
    """The value of a SKIP or LIMIT, if it is a valid one."""
    value = _number(count, parameters or {})
    return value if isinstance(value, int) and 0 <= value < 2**63 else None


def _number(expression: t.Expression, parameters: Mapping[str, Any]) -> int | float | None:
    """The value of arithmetic over constants and parameters."""
    value: Any = None
    match expression:
        case t.Constant(constant):
            value = constant
        case t.Parameter(name):
            value = parameters.get(name)
        case t.Prefix("-" | "+" as sign, operand):
            value = _apply(0, sign, _number(operand, parameters))
        case t.Call(name, [argument]) if name.lower() == "tointeger":
            inner = _number(argument, parameters)
            value = None if inner is None else int(inner)
        case t.Operation(operators, [first, *rest]):
            value = _number(first, parameters)
            for operator, operand in zip(operators, rest, strict=True):
                value = _apply(value, operator, _number(operand, parameters))
    return value if type(value) in (int, float) and abs(value) < 1e30 else None


def _apply(left: float | None, operator: str, right: float | None) -> float | None:
    if left is None or right is None or abs(left) >= 1e30:
        return None
    if operator == "/" and right:
        return int(left / right) if isinstance(left + right, int) else left / right
    return {"+": left + right, "-": left - right, "*": left * right}.get(operator)


def bound_ranges(query: t.Query, review: Review) -> None:
    """Refuse ranges that are plainly huge. Those that only the data can size are left to the deadline."""
    calls = [call for call in t.find(query, t.Call) if t.is_call(call, "range")]
    if not calls:
        return
    sizes = _Magnitudes(review.parameters or {})
    sizes.learn(query)
    total = 1.0
    for call in calls:
        start, end, step = (*(_number(argument, sizes.parameters) for argument in call.arguments), 1)[:3]
        size = sizes.of(call) if start is None or end is None else abs(end - start) / max(abs(step or 1), 1)
        total *= max(size, 1)
        if size > MAX_RANGE or total > 10 * MAX_RANGE:
            review.reject(call, "range_too_large", f"range() may make at most {MAX_RANGE:,} numbers.")
            return


class _Magnitudes:
    """Rough upper bounds on numbers, in which a value from the graph counts as 1."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = parameters
        self.variables: dict[str, float] = {}

    def learn(self, query: t.Query) -> None:
        for node in t.walk(query):
            match node:
                case t.Item(value, str(name)) | t.Unwind(value, name) | t.Comprehension(name, value):
                    self.variables[name] = max(self.of(value), self.variables.get(name, 1))

    def of(self, tree: t.Tree) -> float:
        match tree:
            case t.Constant(value):
                return _magnitude(value)
            case t.Parameter(name):
                return _magnitude(self.parameters.get(name))
            case t.Variable(name):
                return self.variables.get(name, 1)
            case t.Call(name) if name.lower() in ("size", "length", "count"):
                return 1
            case t.Operation(operators, operands) if "*" in operators:
                return math.prod(map(self.of, operands))
            case t.Operation(["^", *_], [base, *powers]):
                exponent = math.log(self.of(base)) * math.prod(map(self.of, powers))
                return math.exp(min(exponent, 100))
        return max(map(self.of, t.children(tree)), default=1)


def _magnitude(value: object) -> float:
    if isinstance(value, list | dict):
        return max(map(_magnitude, value.values() if isinstance(value, dict) else value), default=1)
    try:
        return max(abs(float(str(value))), 1)
    except ValueError:
        return 1
