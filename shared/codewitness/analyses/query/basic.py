"""The analyses that are one logical form each."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from codewitness.analyses.analysis import SYMBOL, Analysis, Parameter
from codewitness.analyses.query.finding import find
from codewitness.analyses.query.form import Depth, Form, Order, Related, from_json, to_json
from codewitness.analyses.query.wording import Wording
from codewitness.answer import AnalysisCall, Answer

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

DEFAULT_LIMIT = 10

_DEPTH = Parameter("depth", "integer", "How many steps to follow. The default is 1.")
_ANY_DEPTH = Parameter("depth", "integer", "How many levels to follow. The default is all.")
_LIMIT = Parameter("limit", "integer", f"How many to return. The default is {DEFAULT_LIMIT}.")
_FORM = Parameter("form", "object", "A logical form: a `kind`, and conditions under `where`.", True, from_json)


def _callers(symbol: str, depth: int = 1) -> Form:
    return Form(where=(Related("calls", Form(symbol=symbol), depth),))


def _callees(symbol: str, depth: int = 1) -> Form:
    return Form("function", where=(Related("called_by", Form(symbol=symbol), depth),))


def _definition(symbol: str) -> Form:
    return Form(symbol=symbol)


def _members(symbol: str) -> Form:
    return Form("symbol", where=(Related("defined_by", Form(symbol=symbol)),))


def _subclasses(symbol: str, depth: Depth = "any") -> Form:
    return Form("type", where=(Related("inherits", Form(symbol=symbol), depth),))


def _importers(symbol: str, depth: int = 1) -> Form:
    return Form("module", where=(Related("imports", Form(symbol=symbol), depth),))


def _ranking(order: Order) -> Callable[..., Form]:
    return lambda limit=DEFAULT_LIMIT: Form("function", order=order, limit=limit)


_FORMS: dict[str, tuple[str, tuple[Parameter, ...], Callable[..., Form]]] = {
    "callers": ("The code that calls a function, also through its base class.", (SYMBOL, _DEPTH), _callers),
    "callees": ("The project's functions that a function calls.", (SYMBOL, _DEPTH), _callees),
    "definition": ("Where a symbol is defined.", (SYMBOL,), _definition),
    "members": ("What a class or module defines directly.", (SYMBOL,), _members),
    "subclasses": ("The types that inherit from a class or implement an interface.", (SYMBOL, _ANY_DEPTH), _subclasses),
    "importers": ("The modules that import a module or package.", (SYMBOL, _DEPTH), _importers),
    "most_called": ("The functions with the most callers.", (_LIMIT,), _ranking(Order("called_by"))),
    "longest": ("The functions with the most lines.", (_LIMIT,), _ranking(Order("lines"))),
    "most_complex": ("The functions with the most branches.", (_LIMIT,), _ranking(Order("complexity"))),
    "find": ("Whatever meets a combination of conditions.", (_FORM,), lambda form: from_json(form)),
}


def _analysis(name: str, description: str, parameters: tuple[Parameter, ...], form: Callable[..., Form]) -> Analysis:
    def answer(reader: SnapshotReader, **arguments: Any) -> Answer:
        return find(reader, form(**arguments))

    return Analysis(name, description, parameters, answer, lambda **arguments: Wording().question(form(**arguments)))


ANALYSES = tuple(_analysis(name, *entry) for name, entry in _FORMS.items())


def call_for(form: Form) -> AnalysisCall:
    """The named analysis that is this very form, or else `find`."""
    related = form.where[0] if len(form.where) == 1 and isinstance(form.where[0], Related) else None
    known = {
        "symbol": related.to.symbol if related else form.symbol,
        "depth": related.depth if related and related.depth != "any" else None,
        "limit": form.limit,
    }
    for name, (_, parameters, make) in _FORMS.items():
        arguments = {each.name: known[each.name] for each in parameters if known.get(each.name)}
        required = {each.name: known.get(each.name) for each in parameters if each.required}
        for given in (required, arguments) if all(required.values()) else ():
            if make(**given) == form:
                return AnalysisCall(name, given)
    return AnalysisCall("find", {"form": to_json(form)})
