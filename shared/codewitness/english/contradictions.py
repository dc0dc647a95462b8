"""Finds readings that nothing could satisfy. No one means those, and their empty answer would pass for a fact."""

from __future__ import annotations

from itertools import combinations

from codewitness.analyses.query.form import Condition, Form, Has, Not, Related, parts_of
from codewitness.english.naming import Misfit, Naming
from codewitness.english.senses import FILES

_ONE_VALUE = ("name", "language", "project", "method", "url", "return_type")


def require_satisfiable(naming: Naming, whole: Form) -> None:
    for form in parts_of(whole):
        if isinstance(form, Form) and any(_clash(naming, *pair) for pair in combinations(form.where, 2)):
            raise Misfit("As it was read, nothing could meet all of its conditions at once.")


def _clash(naming: Naming, one: Condition, other: Condition) -> bool:
    match one, other:
        case (Not(inner), _) if inner == other:
            return True
        case (_, Not(inner)):
            return inner == one
        case (Has(), Has()) if one.property == other.property:
            if one.property in _ONE_VALUE:
                return one.test == other.test == "=" and one.value != other.value
            return isinstance(one.value, int) and isinstance(other.value, int) and not _share_a_number(one, other)
        case (Related("within" | "defined_by", first), Related("within" | "defined_by", second)):
            return bool(first.symbol and second.symbol) and _are_apart(naming, first, second)
    return False


def _share_a_number(*tests: Has) -> bool:
    least = [int(each.value or 0) + int(each.test == ">") for each in tests if each.test in (">", ">=", "=")]
    most = [int(each.value or 0) - int(each.test == "<") for each in tests if each.test in ("<", "<=", "=")]
    return not least or not most or max(least) <= min(most)


def _are_apart(naming: Naming, first: Form, second: Form) -> bool:
    """Whether neither place lies in the other. A Go or Rust type may have methods in other files than its own."""
    ones, others = ([group[0] for group in naming.meanings(each, "within")] for each in (first, second))
    if len(ones) != 1 or len(others) != 1 or (ones[0].label in FILES) != (others[0].label in FILES):
        return False
    one, other = ((each.path or "") if each.label in FILES else each.qualified_name for each in (*ones, *others))
    return not (one.startswith(other) or other.startswith(one))
