"""Comparisons that are valid Cypher, but that find nothing and say nothing."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings, Type
from codewitness.cypher.passes.properties import known_properties
from codewitness.cypher.passes.spelling import folded
from codewitness.cypher.verdict import Review

_TEXT_TESTS = ("=", "CONTAINS", "STARTS WITH", "ENDS WITH", "=~")
# The faults on which Python's regular expressions agree with Java's, which the engines use.
_BROKEN_PATTERNS = (
    "nothing to repeat",
    "missing ), unterminated subpattern",
    "unbalanced parenthesis",
    "unterminated character set",
)


def _comparisons(query: t.Query, bindings: Bindings) -> Iterator[tuple[Type, str, str, t.Constant]]:
    """Each comparison of a property with a string, as (owner, property, operator, string)."""
    for node in t.walk(query):
        found: list[tuple[t.Tree, str, str, t.Expression | None]] = []
        match node:
            case t.Operation(["IN"], [t.Property(subject, key), t.ListOf(items)]):
                found = [(subject, key, "=", item) for item in items]
            case t.Operation([operator], [t.Property(subject, key), value]):
                found = [(subject, key, operator, value)]
            case t.NodePattern(properties=entries):
                found = [(node, entry.key, "=", entry.value) for entry in entries]
        for owner, key, operator, text in found:
            if isinstance(text, t.Constant) and isinstance(text.value, str):
                yield bindings.type_of(owner), key, operator, text


def refuse_lists_as_text(query: t.Query, review: Review) -> None:
    for owner, key, operator, text in _comparisons(query, Bindings(query, review.schema)):
        if operator in _TEXT_TESTS and (known_properties(owner, review) or {}).get(key, "").endswith("[]"):
            message = f"`{key}` is a list. Write `'text' IN n.{key}`, or `any(x IN n.{key} WHERE x CONTAINS 'text')`."
            review.reject(text, "list_as_text", message)


def mend_kinds(query: t.Query, review: Review) -> None:
    for owner, key, operator, text in _comparisons(query, Bindings(query, review.schema)):
        if owner.kind != "node" or key != "kind" or operator not in ("=", "<>"):
            continue
        kinds = [
            kind for label, own in review.schema.kinds.items() if label in (owner.names or [label]) for kind in own
        ]
        if not kinds or text.value in kinds:
            continue
        if (mended := folded(str(text.value))) in kinds:
            review.repaired(f"Read the kind '{text.value}' as '{mended}'.")
            text.value = mended
        else:
            review.warn("unknown_kind", f"No such node has the kind '{text.value}'. The kinds are: {', '.join(kinds)}.")


def check_patterns(query: t.Query, review: Review) -> None:
    """The embedded engine takes a broken regular expression for one that matches nothing."""
    for test in t.find(query, t.Operation):
        match test:
            case t.Operation(["=~"], [_, t.Constant(pattern) as place]):
                _check_pattern(pattern, place, review)
            case t.Operation(["=~"], [_, t.Parameter(name) as parameter]):
                _check_pattern((review.parameters or {}).get(name), parameter, review)


def _check_pattern(pattern: object, place: t.Tree, review: Review) -> None:
    if not isinstance(pattern, str) or "\\Q" in pattern:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, ValueError) as error:
        if str(error).startswith(_BROKEN_PATTERNS):
            message = f"The regular expression is broken: {error}. For any text write `.*`, or use CONTAINS."
            review.reject(place, "invalid_pattern", message)
