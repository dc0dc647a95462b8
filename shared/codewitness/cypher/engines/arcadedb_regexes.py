"""ArcadeDB takes a regular expression that does not compile for one that matches nothing. Make it fail instead."""

from __future__ import annotations

import re

from codewitness.cypher import tree as t
from codewitness.cypher.execution.names import Names
from codewitness.cypher.verdict import RESERVED_PREFIX
from codewitness.errors import QueryFailed

_MARK = RESERVED_PREFIX + "_regex "
_SURELY_VALID = re.compile(r"(?:\(\?i\))?(?:[\w /|^$-]|\.[*+]?+)*+")


def guard_regexes(query: t.Query, names: Names) -> None:
    for test in t.find(query, t.Operation):
        match test:
            case t.Operation(["=~"], [_, t.Constant(str(text))]) if _SURELY_VALID.fullmatch(text):
                pass
            case t.Operation(["=~"], [_, pattern]):
                test.operands[1] = _guarded(pattern, names.new())


def _guarded(pattern: t.Expression, name: str) -> t.Expression:
    """After `|`, any pattern that compiles matches the empty text. Cypher has no `raise`, so a bad date stands in."""

    def prefixed(text: str) -> t.Expression:
        return t.Operation(["+"], [t.Constant(text), t.Variable(name)])

    is_broken = t.Prefix("NOT", t.Operation(["=~"], [t.Constant(""), prefixed("|")]))
    failure = t.Call("toString", [t.Call("date", [prefixed(_MARK)])])
    checked = t.Case(None, [t.When(is_broken, failure)], t.Variable(name))
    return t.Call("head", [t.Comprehension(name, t.ListOf([pattern]), None, checked)])


def explained(error: QueryFailed) -> QueryFailed:
    """The failure that a guard stands for, or else the error itself."""
    found = re.search(rf"cannot parse '{_MARK}(.*?)(?:' as a date|\Z)", str(error), re.DOTALL)
    if found is None:
        return error
    return QueryFailed(f"The regular expression {found[1]!r} is broken. Write it in Java's syntax, or use CONTAINS.")
