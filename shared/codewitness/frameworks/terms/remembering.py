"""Spares the frameworks from working out the same thing about a class or function at each of its uses."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import TypeVar

from codewitness.resolve.model import Symbol

_Result = TypeVar("_Result")


def once_per_symbol(conclude: Callable[[Symbol], _Result]) -> Callable[[Symbol], _Result]:
    """For a function that never comes to call itself with the same symbol. Its result must not be changed."""

    @wraps(conclude)
    def remembered(symbol: Symbol) -> _Result:
        policy, key = symbol.file.policy, (conclude, symbol)
        found: _Result | None = policy.conclusions.get(key)
        return policy.keep_if_settled(policy.conclusions, key, partial(conclude, symbol)) if found is None else found

    return remembered
