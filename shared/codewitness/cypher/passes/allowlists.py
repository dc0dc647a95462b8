"""The functions, procedures, clauses and names that a query may use."""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.functions import AGGREGATES, ARITY, UNREPEATABLE
from codewitness.cypher.verdict import RESERVED_PREFIX, Review
from codewitness.graph.model import SCOPE_PROPERTY

_STRICT = "MATCH, OPTIONAL MATCH, WHERE, WITH, RETURN, ORDER BY and LIMIT"


def allow_functions(query: t.Query, review: Review) -> None:
    for call in t.find(query, t.Call):
        name = call.name.lower()
        if name not in ARITY:
            message = f"The function `{call.name}` is not allowed. Use Cypher's own functions, without APOC."
            review.reject(call, "unknown_function", message)
            continue
        least, most = ARITY[name]
        if not least <= len(call.arguments) <= most:
            count = str(least) if least == most else f"{least} to {most}"
            wanted = "1 argument" if count == "1" else f"{count} arguments"
            review.reject(call, "wrong_arguments", f"{call.name}() takes {wanted}, not {len(call.arguments)}.")
        elif call.distinct and name not in AGGREGATES:
            review.reject(call, "wrong_arguments", f"DISTINCT belongs in an aggregate, and {call.name}() is none.")
        elif name in UNREPEATABLE:
            review.warn("not_repeatable", f"{call.name}() may give other values when the query is run again.")


def allow_procedures(query: t.Query, review: Review) -> None:
    prefixes = tuple(filter(None, review.limits.allowed_procedures))
    for call in t.find(query, t.CallProcedure):
        if not call.name.startswith(prefixes):
            message = f"The procedure `{call.name}` is not allowed. Use MATCH, or see CODEWITNESS_ALLOWED_PROCEDURES."
            review.reject(call, "forbidden_procedure", message)


def allow_strict_clauses(query: t.Query, review: Review) -> None:
    if not review.limits.strict:
        return
    for node in t.walk(query):
        match node:
            case t.Unwind():
                clause = "UNWIND"
            case t.CallSubquery() | t.CallProcedure():
                clause = "CALL"
            case t.Query([_, _, *_]):
                clause = "UNION"
            case t.Projection(skip=t.Expression()):
                clause = "SKIP"
            case _:
                continue
        review.reject(node, "strict", f"{clause} is not allowed in strict mode, which has only {_STRICT}.")


def refuse_reserved_names(query: t.Query, review: Review) -> None:
    for node in t.walk(query):
        for field in ("name", "variable", "alias", "accumulator", "key"):
            name = getattr(node, field, None)
            if name and (name == SCOPE_PROPERTY or name.startswith(RESERVED_PREFIX)):
                review.reject(node, "reserved_name", f"The name `{name}` is reserved. Choose another.")
    for name in review.parameters or ():
        if str(name).startswith(RESERVED_PREFIX):
            review.reject(0, "reserved_name", f"The parameter name `{name}` is reserved. Choose another.")


def require_parameters(query: t.Query, review: Review) -> None:
    """With no parameters given at all, the query is only being judged, and they may come later."""
    if review.parameters is None:
        return
    for parameter in t.find(query, t.Parameter):
        if parameter.name not in review.parameters:
            message = f"The parameter `${parameter.name}` has no value. Give it one, or write the value in the query."
            review.reject(parameter, "missing_parameter", message)
