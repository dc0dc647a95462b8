"""The analyses that are one logical form each."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta

from codewitness.analyses.analysis import AboutSymbol, Analysis, Arguments
from codewitness.analyses.query.finding import find
from codewitness.analyses.query.form import Depth, Form, Is, Order, Positive, Related, to_json
from codewitness.analyses.query.wording import Wording
from codewitness.answer import AnalysisCall, Answer

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

DEFAULT_LIMIT = 10


class Neighbours(AboutSymbol, frozen=True):
    depth: Annotated[Positive | None, Meta(description="How many steps to follow. The default is 1.")] = None


class Descendants(AboutSymbol, frozen=True):
    depth: Annotated[Positive | None, Meta(description="How many levels to follow. The default is all.")] = None


class Ranking(Arguments, frozen=True):
    limit: Annotated[Positive, Meta(description="How many to return. The default is 10.")] = DEFAULT_LIMIT


class Anything(Arguments, frozen=True):
    form: Annotated[Form, Meta(description="A logical form: a `kind`, and conditions under `where`.")]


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


_FORMS: dict[str, tuple[str, type[Arguments], Callable[..., Form]]] = {
    "callers": ("The code that calls a function, also through its base class.", Neighbours, _callers),
    "callees": ("The project's functions that a function calls.", Neighbours, _callees),
    "definition": ("Where a symbol is defined.", AboutSymbol, _definition),
    "members": ("What a class or module defines directly.", AboutSymbol, _members),
    "subclasses": ("The types that inherit from a class or implement an interface.", Descendants, _subclasses),
    "importers": ("The modules that import a module or package.", Neighbours, _importers),
    "most_called": ("The functions with the most callers.", Ranking, _ranking(Order("called_by"))),
    "longest": ("The functions with the most lines.", Ranking, _ranking(Order("lines"))),
    "most_complex": ("The functions with the most branches.", Ranking, _ranking(Order("complexity"))),
    "find": ("Whatever meets a combination of conditions.", Anything, lambda form: form),
}


def _analysis(name: str, description: str, shape: type[Arguments], make: Callable[..., Form]) -> Analysis:
    def form_of(arguments: Arguments) -> Form:
        given = msgspec.structs.asdict(arguments)
        return make(**{name: value for name, value in given.items() if value is not None and name != "only"})

    def answer(reader: SnapshotReader, arguments: Arguments) -> Answer:
        form = form_of(arguments)
        return find(reader, form.having(Is(arguments.only)) if arguments.only else form)

    return Analysis(name, description, shape, answer, lambda arguments: Wording().question(form_of(arguments)))


ANALYSES = tuple(_analysis(name, *entry) for name, entry in _FORMS.items())


def call_for(form: Form) -> AnalysisCall:
    """The named analysis that is this very form, or else `find`."""
    related = form.where[0] if len(form.where) == 1 and isinstance(form.where[0], Related) else None
    known = {
        "symbol": related.to.symbol if related else form.symbol,
        "depth": related.depth if related and related.depth != "any" else None,
        "limit": form.limit,
    }
    for analysis in ANALYSES:
        name, parameters, make = analysis.name, analysis.parameters, _FORMS[analysis.name][2]
        arguments = {each.name: known[each.name] for each in parameters if known.get(each.name)}
        required = {each.name: known.get(each.name) for each in parameters if each.required}
        for given in (required, arguments) if all(required.values()) else ():
            if make(**given) == form:
                return AnalysisCall(name, given)
    return AnalysisCall("find", {"form": to_json(form)})
