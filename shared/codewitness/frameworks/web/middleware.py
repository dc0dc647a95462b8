"""Makes `Middleware` of the expressions that name it: arguments, decorators, annotations and wrappers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from codewitness.frameworks.terms import Term, decorators_of, written
from codewitness.frameworks.web.findings import Middleware
from codewitness.graph.facts import NAMING_OPS, Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import class_of

_ACTS_ON_REQUESTS = re.compile(
    r"(?!Api[A-Z]|Security(Requirement|Scheme)).*(Auth|Secur|Role|Permi|Allow|Deny|Requir(e|es)[A-Z]|Guard|Intercept|Pipe"
    r"|Filter|Valid|[fF]orgery|Cors|Origin|Throttl|Limit|Cache|Public|Transaction)"
)
"""Most annotations from libraries only describe a route, or generate code."""
_HOLDS_DECORATORS = frozenset({"method_decorator", "permission_classes", "authentication_classes", "throttle_classes"})
_ADAPTER = re.compile(r"(?i)async\w*|catch\w*|wrap(Async|[HF])?|HandlerFunc")
"""These only pass errors on, or change a function's type."""
_MAX_WRAPPERS = 12


def middleware_at(file: File, where: Term, text: str = "", runs: Iterable[Symbol | None] = ()) -> Middleware:
    """For a finding of `file`."""
    line = where.expr.line if where.file is file else 0
    return Middleware(text or written(where), where.file.path, line, tuple(each.id for each in runs if each))


def items_of(given: Iterable[Term | None]) -> Iterator[Term]:
    """With the contents of each list in its place. A list of validators' chains is better known by its own name."""
    for each in filter(None, given):
        items = (each.part(0) if each.op == Op.SPREAD else each).items()
        for item in [each] if each.op in NAMING_OPS and any(one.receiver.is_call for one in items) else items:
            yield from item.part(0).items() if item.op == Op.SPREAD else [item]


def passed(file: File, given: Iterable[Term | None]) -> tuple[Middleware, ...]:
    """From the functions among some arguments. A factory stands for the middleware that it makes."""
    found = []
    for item in items_of(given):
        if item.at and item.origin().op not in (Op.STRING, Op.TEMPLATE, Op.LITERAL) and not item.entry_names():
            inner = item.part(1) if _ADAPTER.fullmatch(item.method) and len(item.arguments) == 1 else item
            runs = (
                each.function() or (each.part(0).function() if each.op == Op.CALL else None) for each in (item, inner)
            )
            found.append(middleware_at(file, inner, runs=dict.fromkeys(runs)))
    return tuple(found)


def decorating(file: File, decorators: Iterable[Term]) -> tuple[Middleware, ...]:
    """From Python's decorators, or a list of classes."""
    terms = (items_of(each.arguments[:1]) if each.method in _HOLDS_DECORATORS else [each] for each in decorators)
    return tuple(middleware_at(file, each) for some in terms for each in some)


def below(mark: Term, function: Symbol) -> list[Term]:
    """The decorators that have wrapped a function by the time that `mark` registers it. Those above come too late."""
    marks = function.definition.decorators
    is_among = mark.file is function.file and mark.at in marks
    return decorators_of(function)[marks.index(mark.at) + 1 if is_among else 0 :]


def annotating(file: File, symbols: Iterable[Symbol]) -> tuple[Middleware, ...]:
    """From the annotations of these that are the project's own, or are named like those that act on a request."""
    return tuple(middleware_at(file, each) for symbol in symbols for each in decorators_of(symbol) if acts(each))


def acts(annotation: Term) -> bool:
    name, named = annotation.last_name, annotation.head
    is_own = class_of(named.value) or named.symbol
    return bool(_ACTS_ON_REQUESTS.match(name) or (is_own and not re.match("Api[A-Z]", name)))


def wrapping(file: File, view: Term | None, inner: Symbol | Term | None) -> tuple[Middleware, ...]:
    """From the calls around a handler, as in `login_required(view)`. `inner` is the handler, or what makes it."""
    found: list[Middleware] = []
    while view is not None and view != inner and len(found) < _MAX_WRAPPERS:
        call = view.origin()
        view = next((each for each in call.arguments if _holds(each, inner)), None) if call.op == Op.CALL else None
        if view is not None and call.method in ("Then", "ThenFunc"):
            found += passed(file, _chained(call.receiver))
        elif view is not None and not _ADAPTER.fullmatch(call.method):
            found.append(middleware_at(file, call, written(call, without=view)))
    return tuple(found)


def _chained(chain: Term) -> list[Term]:
    """The middleware in `alice.New(a, b).Append(c)`."""
    found: list[Term] = []
    while (chain := chain.origin()).method in ("New", "Append") and len(found) < _MAX_WRAPPERS:
        found, chain = (chain.arguments or [chain.beside(0)]) + found, chain.receiver
    return found


def _holds(term: Term, inner: Symbol | Term | None, depth: int = 0) -> bool:
    origin = term.origin()
    is_literal = origin.op == Op.DEFINITION and origin.defined is inner
    if inner is not None and (is_literal or inner in (origin, term.function())):
        return True
    return origin.is_call and depth < _MAX_WRAPPERS and any(_holds(each, inner, depth + 1) for each in origin.arguments)
