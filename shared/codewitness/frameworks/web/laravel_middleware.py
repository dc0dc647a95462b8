"""Laravel's middleware: by alias or class, on routes and groups, in controllers and for the whole application."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.frameworks.classes import attributes, classes_in
from codewitness.frameworks.terms import HOLE, Term, calls_in, lineage, once_per_symbol
from codewitness.frameworks.web.findings import Filter, Middleware
from codewitness.frameworks.web.middleware import items_of, middleware_at
from codewitness.frameworks.web.reader import RouteReader
from codewitness.resolve.model import File, Symbol


def named(file: File, call: Term, given: Iterable[Term | None], prefix: str = "") -> tuple[Middleware, ...]:
    """An alias keeps its parameters, as in `throttle:60,1`."""
    texts = ((each, each.text()) for each in items_of(given))
    return tuple(middleware_at(file, *((each, "") if HOLE in text else (call, prefix + text))) for each, text in texts)


def after(file: File, stack: tuple[Middleware, ...], step: Term) -> tuple[Middleware, ...]:
    """A stack, as one call of a chain leaves it."""
    if step.method == "middleware":
        return stack + named(file, step, step.arguments)
    if step.method == "can":
        return stack + named(file, step, step.arguments[:1], "can:")
    if step.method == "withoutMiddleware":
        removed = [each.text for each in named(file, step, step.arguments)]
        kept = tuple(each for each in stack if each.text not in removed)
        return kept + tuple(middleware_at(file, step, f"withoutMiddleware({each})") for each in removed)
    return stack


def of_action(file: File, handler: Symbol | None) -> tuple[Middleware, ...]:
    found: tuple[Middleware, ...] = ()
    for ancestor in reversed(lineage(handler.owner)) if handler and handler.owner else ():
        for call, given, only, left_out in _declared(ancestor):
            if handler and handler.name in (only or [handler.name]) and handler.name not in left_out:
                found += named(file, call, [given])
    return found


@once_per_symbol
def _declared(controller: Symbol) -> list[tuple[Term, Term, list[str], list[str]]]:
    """From `$this->middleware(...)` and from what `middleware()` returns, each with its `only` and `except`."""
    file, found = controller.file, []
    followers = {each.receiver.at: each for each in calls_in(file, ("only", "except"))}

    def actions(call: Term, name: str) -> list[str]:
        later = followers.get(call.at)
        given = (
            later.arguments if later and later.method == name else [call.argument(None, name), call.part(2).entry(name)]
        )
        return [each.text() for each in items_of(given)]

    for call in calls_in(file, ("middleware", "Middleware")):
        if (holder := file.scope_of(call.at).holder) and holder.owner is controller and call.arguments:
            found.append((call, call.part(1), actions(call, "only"), actions(call, "except")))
    for method in (each for each in file.symbols if each.owner is controller and each.name == "middleware"):
        for listed in (Term(file, each) for each in method.definition.returns):
            found += [(listed, each, [], []) for each in listed.items() if not each.is_call]
    return found


def read_global(reader: RouteReader) -> None:
    """From the HTTP kernel, or since Laravel 11 from `withMiddleware`."""
    file = reader.file
    if file.path.endswith("Http/Kernel.php"):
        lists = [listed for kernel in classes_in(file) if (listed := attributes(kernel).get("middleware"))]
    elif file.path.endswith("bootstrap/app.php"):
        lists = [each.part(1) for each in calls_in(file, ("append", "prepend", "use"))]
    else:
        return
    for listed in lists:
        reader.add(Filter("Laravel", named(file, listed, [listed]), reader.place(listed)))
