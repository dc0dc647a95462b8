"""Django's URL configurations, and the class-based views that Flask has too."""

from __future__ import annotations

from codewitness.frameworks.terms import HOLE, Term, short, text_of
from codewitness.frameworks.web.findings import ANY, VERBS
from codewitness.frameworks.web.reader import RouteReader, RouterPart, handler_of
from codewitness.graph.facts import Expr, Op, Role
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Functions, Namespace, class_of

CALLEES = frozenset({"path", "re_path", "url"})
_PATTERNS = frozenset(f"django.{name}" for name in CALLEES)
_LISTS_METHODS = frozenset({"django.require_http_methods", "rest_framework.api_view"})
_ONLY = {"django.require_GET": ["GET"], "django.require_POST": ["POST"], "django.require_safe": ["GET", "HEAD"]}


def _is(call: Term, names: frozenset[str] | set[str]) -> bool:
    return not names.isdisjoint(map(short, call.callee_names()))


def is_pattern(call: Term) -> bool:
    return call.method in CALLEES and _is(call, _PATTERNS)


def methods_in(listed: Term) -> list[str]:
    names = [each.text().upper() for each in listed.items()]
    return [ANY] if any(HOLE in name for name in names) else names


def class_handlers(view: Term) -> dict[str, Symbol] | None:
    """The methods of the class in `View.as_view()`, by the HTTP method that they serve. None for any other view."""
    call = view.origin()
    while call.op == Op.CALL and call.method != "as_view" and call.arguments:
        call = call.arguments[0]
    if call.method != "as_view":
        return None
    of, found = class_of(call.receiver.value), {}
    for name, method in [("dispatch_request", ANY), ("dispatch", ANY), *((each, each) for each in sorted(VERBS))]:
        member = of.file.policy.class_member(of, name, Role.CALLEE) if of else None
        if member and member.symbol and isinstance(member.value, Functions) and not _is_framework(member.symbol, name):
            found[method.upper()] = member.symbol
    return found


def _is_framework(method: Symbol, name: str) -> bool:
    """What every view inherits is in sight only where the framework itself is indexed."""
    is_common = name in ("options", "dispatch", "dispatch_request")
    return is_common and method.file.policy.module_name(method.file).startswith(("django.views", "flask.views"))


def read_patterns(reader: RouteReader, patterns: list[Term]) -> None:
    """A pattern belongs to the list that an `include` takes, or else to its module or function."""
    homes: dict[int, RouterPart] = {}
    included = {call.at: _included(reader, call, homes) for call in patterns}
    for call in patterns:
        on = homes.get(call.at) or _configuration(reader, call)
        url, view = text_of(call.argument(0, "route")), call.argument(1, "view")
        if call.method != "path":
            url = url.removeprefix("^").removesuffix("$")
        if (child := included[call.at]) is not None:
            reader.mount(call, on, child, url, replaces=True)
        elif view is not None and not _holds_patterns(view):
            _read_view(reader, call, on, url, view)


def _configuration(reader: RouteReader, call: Term) -> RouterPart:
    """What a function builds goes under some prefix that is unknown, unless an `include` shows it."""
    holder = reader.file.scope_of(call.at).holder
    is_built = holder is not None and holder.label == "Function"
    return reader.declare(holder.id if holder else reader.file.id, HOLE if is_built else "")


def _holds_patterns(view: Term) -> bool:
    found = view.origin()
    return _is(found, {"django.include"}) or found.op == Op.COLLECTION or view.expr.text == "urls"


def _included(reader: RouteReader, call: Term, homes: dict[int, RouterPart]) -> RouterPart | None:
    view = call.argument(1, "view")
    include = view.origin() if view else call
    given = include.argument(0, "arg") if _is(include, {"django.include"}) else None
    if given is None:
        return None
    if (pair := given.origin()).op == Op.COLLECTION and pair.expr.text == "tuple":
        given = pair.part(0)
    source, file = given.origin(), reader.file
    if source.op == Op.CALL and (builder := source.part(0).function()) is not None:
        return RouterPart(builder.id)
    if source.op in (Op.COLLECTION, Op.BINARY):
        if source.file is not file:
            return RouterPart(source.file.id)
        place = RouterPart(f"{file.id}@{source.at}")
        lists = [source.part(0), source.part(1)] if source.op == Op.BINARY else [source]
        homes.update({item.at: place for each in lists for item in each.items() if item.file is file})
        return place
    module = file.policy.locate(file, Expr(Op.IMPORT, source.expr.text)) if source.op == Op.STRING else given.value
    return RouterPart(module.files[0].id) if isinstance(module, Namespace) and module.scopes else None


def _read_view(reader: RouteReader, call: Term, on: RouterPart, url: str, view: Term) -> None:
    if (handlers := class_handlers(view)) is None:
        function = handler_of(view)
        reader.endpoint(call, on, _allowed(function) if function else [ANY], url, function)
        return
    for method, handler in handlers.items():
        reader.endpoint(call, on, [method], url, handler)
    if not handlers:
        reader.endpoint(call, on, [ANY], url, None)


def _allowed(view: Symbol) -> list[str]:
    for decorator in (Term(view.file, each) for each in view.definition.decorators):
        if _is(decorator, _LISTS_METHODS):
            listed = decorator.argument(0, "request_method_list", "http_method_names")
            return methods_in(listed) if listed else ["GET"]
        for name in sorted(map(short, decorator.names())):
            if name in _ONLY:
                return _ONLY[name]
    return [ANY]
