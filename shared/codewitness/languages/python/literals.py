"""What literals show of the values that are taken or built from them."""

from __future__ import annotations

import re

from codewitness.graph.facts import Expr, Op
from codewitness.resolve.model import File, Scope

_MAX_STEPS = 8


def literal_entry(file: File, subscript: Expr) -> int:
    """The expression that `table["key"]` or `row[0]` picks, or 0 if the file does not show it."""
    literal, key = _assigned_once(file, file.exprs[subscript.parts[0]]), subscript.parts[1]
    parts = literal.parts
    if literal.op == Op.MAPPING and not subscript.text:
        return dict(zip(parts[::2], parts[1::2], strict=False)).get(key, 0)
    if literal.op == Op.COLLECTION and subscript.text.isdecimal():
        place = int(subscript.text)
        is_known = place < len(parts) and all(file.exprs[each].op != Op.SPREAD for each in parts[:place])
        return parts[place] if is_known else 0
    return 0


def is_added_later(file: File, subscript: Expr) -> bool:
    """Whether `table["key"]` names a key that the table's literal lacks, so that the literal says nothing of it."""
    if len(subscript.parts) != 2 or file.exprs[subscript.parts[1]].op != Op.STRING:
        return False
    literal = _assigned_once(file, file.exprs[subscript.parts[0]])
    keys = literal.parts[::2]
    is_spelled_out = literal.op == Op.MAPPING and all(file.exprs[key].op == Op.STRING for key in keys)
    return is_spelled_out and subscript.parts[1] not in keys


def written_start(file: File, index: int) -> str:
    """The start of a name that is put together, such as `visit_` in `"visit_" + kind`."""
    expr = file.exprs[index]
    for _ in range(_MAX_STEPS):
        expr = _assigned_once(file, expr)
        if expr.op == Op.STRING:
            return re.split(r"\W", expr.text)[0]
        is_built = expr.op in (Op.TEMPLATE, Op.BINARY, Op.CALL)
        if not (is_built or (expr.op == Op.ATTRIBUTE and expr.text in ("format", "lower"))):
            break
        expr = file.exprs[expr.parts[0]]
    return ""


def _assigned_once(file: File, expr: Expr) -> Expr:
    scope: Scope | None = file.scopes[expr.scope] if expr.op == Op.NAME else None
    while scope is not None and expr.text not in scope.names:
        scope = scope.parent
    bindings = scope.names[expr.text] if scope else ()
    return file.exprs[bindings[0].value] if len(bindings) == 1 and not bindings[0].type else expr
