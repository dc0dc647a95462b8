"""An ASP.NET Core application may respell the names of controllers and actions in its addresses."""

from __future__ import annotations

import re
from collections.abc import Callable

from codewitness.frameworks.terms import HOLE
from codewitness.graph.facts import Op
from codewitness.resolve.model import File

Spelling = Callable[[str], str]

_TRANSFORMER = "IOutboundParameterTransformer"
_CONVENTION = "RouteTokenTransformerConvention"
_SLUG_STRINGS = frozenset({"([a-z])([A-Z])", "$1-$2"})
"""Those of the transformer in ASP.NET's manual, which most applications copy."""


def parameter_spelling(file: File) -> Spelling | None:
    """That of the application's transformer, if it has one. Only a run would tell what any but the usual one gives."""
    homes = [each for each in file.policy.files_that_may_spell(file, _TRANSFORMER) if _declares_transformer(each)]
    if not homes:
        return None
    strings = {expr.text for expr in homes[0].exprs if expr.op == Op.STRING}
    return _slug if len(homes) == 1 and strings >= _SLUG_STRINGS else lambda name: HOLE


def token_spelling(file: File) -> Spelling | None:
    """Tokens such as `[action]` are respelled only if a convention says so."""
    spelling = parameter_spelling(file)
    files = file.policy.files_that_may_spell(file, _CONVENTION) if spelling else ()
    return spelling if any(expr.text == _CONVENTION for each in files for expr in each.exprs) else None


def _declares_transformer(file: File) -> bool:
    return any(file.exprs[base].text == _TRANSFORMER for each in file.facts.definitions for base in each.bases)


def _slug(name: str) -> str:
    return re.sub(r"([a-z])([A-Z])", r"\1-\2", name).lower()
