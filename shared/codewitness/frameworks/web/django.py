"""Django's URL configurations. Each list of patterns is a router, named by the variable or function that holds it."""

from __future__ import annotations

from codewitness.frameworks.terms import (
    HOLE,
    Term,
    binding_scope,
    calls_in,
    decorators_of,
    in_each_turn,
    scope_key,
    short,
    text_of,
)
from codewitness.frameworks.web.class_views import DEFAULT_PERMISSIONS, ClassView, Served, as_view_call
from codewitness.frameworks.web.findings import ANY, Filter, Framework, Selector
from codewitness.frameworks.web.middleware import middleware_at, wrapping
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing
from codewitness.graph.facts import NAMING_OPS, Binding, Op, Role
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import External, Namespace, class_of

FRAMEWORK = Framework("Django", is_ordered=True, serves_head=True)
_CALLEES = frozenset({"path", "re_path", "url"})
_PATTERNS = frozenset(f"django.{name}" for name in _CALLEES)
_KEEP_PATTERNS = frozenset({"i18n_patterns", "format_suffix_patterns", "list", "tuple"})
_ADDERS = frozenset({"append", "extend", "insert"})
_LISTS_METHODS = frozenset({"django.require_http_methods", "rest_framework.api_view"})
_ONLY = {"django.require_GET": ["GET"], "django.require_POST": ["POST"], "django.require_safe": ["GET", "HEAD"]}


def _is(call: Term, names: frozenset[str] | set[str]) -> bool:
    return not names.isdisjoint(map(short, call.callee_names()))


def variable_named(file: File, dotted: str) -> Term | None:
    """The value of a module's variable, by its dotted name."""
    name, _, variable = dotted.rpartition(".")
    module = file.policy.locate_named(file, name)
    file.policy.watch(variable)
    found = file.policy.member(module, variable, Role.VALUE) if isinstance(module, Namespace) else None
    symbol = found.symbol if found else None
    return Term(symbol.file, symbol.scope.names[symbol.name][-1].value) if symbol else None


class _Configuration:
    def __init__(self, reader: RouterReader, patterns: list[Term]) -> None:
        self._reader, self._file = reader, reader.file
        self._waiting = {call.at: call for call in patterns}
        self._replaced: set[str] = set()
        """The lists that a later value of their own variable has taken in."""

    def read(self) -> None:
        file = self._file
        lists = [each for each in file.facts.bindings if self._may_hold_patterns(each)]
        for binding in lists:
            self._collect(Term(file, binding.value), RouterPart(self._key(binding)))
        additions = [(Term(file, target), Term(file, value)) for target, value in file.facts.assignments]
        for target, value in additions + [(call.receiver, call.part(-1)) for call in calls_in(file, _ADDERS)]:
            if (current := self._current(target)) is not None:
                self._collect(value, RouterPart(self._key(current)))
        for binding in lists:
            self._offer(binding)
        for function in file.symbols:
            for result in function.definition.returns if function.id else ():
                self._collect(Term(file, result), self._declare_unplaced(function.id))
        for call in list(self._waiting.values()):
            self._collect(call, self._declare_unplaced(call.caller_id))

    def _may_hold_patterns(self, binding: Binding) -> bool:
        op = self._file.exprs[binding.value].op
        return binding.name == "urlpatterns" or op in (Op.COLLECTION, Op.BINARY, Op.CALL, Op.EITHER, Op.ATTRIBUTE)

    def _declare_unplaced(self, key: str) -> RouterPart:
        """Such a list goes under some prefix that is unknown, unless an `include` shows it."""
        return self._reader.declare(key, FRAMEWORK, HOLE)

    def _offer(self, binding: Binding) -> None:
        """Other files know a list by its variable."""
        variable = f"{scope_key(self._file.scopes[binding.scope])}/{binding.name}"
        if self._key(binding) not in self._replaced:
            is_root = binding.name == "urlpatterns" and binding.scope == 0
            on = self._reader.declare(variable, FRAMEWORK) if is_root else self._declare_unplaced(variable)
            self._reader.mount(None, on, self._key(binding))

    def _key(self, binding: Binding) -> str:
        return f"{self._file.id}@{binding.name}.{binding.position}"

    def _current(self, name: Term) -> Binding | None:
        """The binding that a name of this file has at its place."""
        bindings = scope.names[name.expr.text] if (scope := binding_scope(name)) else []
        earlier = [each for each in bindings if each.position <= name.at and not each.narrows] or bindings
        return earlier[-1] if earlier and self._may_hold_patterns(earlier[-1]) else None

    def _collect(self, term: Term, on: RouterPart) -> None:
        """Puts on a router the patterns that an expression holds."""
        if term.op in (Op.COLLECTION, Op.BINARY, Op.SPREAD, Op.EITHER):
            for part in term.parts:
                self._collect(part, on)
        elif term.method in _KEEP_PATTERNS:
            for part in term.arguments:
                self._collect(part, on)
        elif self._waiting.pop(term.at, None) is not None:
            for turn in in_each_turn(term):
                self._read_pattern(turn, on)
        elif term.op == Op.CALL and term.method != "get_urls" and (builder := term.part(0).function()) is not None:
            self._reader.mount(term, on, builder.id, replaces=True)
        elif term.expr.text == "urls" or term.method == "get_urls":
            self._collect_router(term, term.receiver if term.is_call else term.part(0), on)
        elif term.op in (*NAMING_OPS, Op.IMPORTED):
            self._collect_named(term, on)

    def _collect_router(self, term: Term, router: Term, on: RouterPart) -> None:
        if (child := self._reader.router(router)) is None:
            self._collect_named(term, on)
            return
        self._reader.mount(term, on, child.key)
        if "rest_framework.DefaultRouter" in router.types():
            self._reader.endpoint(term, on, ["GET"], "", None)

    def _collect_named(self, term: Term, on: RouterPart) -> None:
        value, symbol = term.value, term.symbol
        current = self._current(term)
        if isinstance(value, Namespace) and value.scopes:
            self._reader.mount(term, on, f"{value.files[0].id}/urlpatterns")
        elif current is not None and not self._file.policy.is_import(self._file, current):
            self._collect_own(term, current, on)
        elif symbol is not None and symbol.label == "Variable":
            self._reader.mount(term, on, f"{scope_key(symbol.scope)}/{symbol.name}", replaces=True)

    def _collect_own(self, name: Term, current: Binding, on: RouterPart) -> None:
        scope = self._file.scopes[current.scope]
        if scope.names[current.name][-1] is current:
            self._reader.mount(name, on, f"{scope_key(scope)}/{current.name}", replaces=True)
        else:
            self._replaced.add(self._key(current))
            self._reader.mount(name, on, self._key(current))

    def _read_pattern(self, call: Term, on: RouterPart) -> None:
        url, view = url_of(call.argument(0, "route", "regex")), call.argument(1, "view")
        if view is None or view.op == Op.SPREAD:
            self._reader.unread(call, on)
            return
        is_open = call.method != "path" and not url.endswith(("$", r"\Z"))
        if call.method != "path":
            url = url.removeprefix("^").removesuffix("$").removesuffix(r"\Z")
        included = view.origin()
        if included.file is self._file and _is(included, {"django.include"}):
            self._include(call, included.argument(0, "arg") or included.beside(0), on.under(url))
        elif view.op == Op.COLLECTION or view.expr.text == "urls":
            self._include(call, view, on.under(url))
        else:
            name = text_of(call.argument(None, "name"))
            # Only a class view answers HEAD with its `get`.
            made = as_view_call(view)
            rules = {"is_subtree": is_open and url.endswith("/"), "refuses_head": made is None, "name": name}
            for served in _served(view):
                details = served.details(self._file, wrapping(self._file, view, made or served.handler))
                self._reader.endpoint(call, on, [served.method], url, served.handler, **rules, **details)

    def _include(self, call: Term, given: Term, on: RouterPart) -> None:
        if given.op == Op.COLLECTION and given.expr.text == "tuple" and given.part(1).op == Op.STRING:
            given = given.part(0)
        name = given.text()
        if HOLE not in name:
            module = self._file.policy.locate_named(self._file, name)
            if isinstance(module, Namespace) and module.scopes:
                self._reader.mount(call, on, f"{module.files[0].id}/urlpatterns")
        elif name != HOLE or (given.origin().op == Op.ELEMENT and not isinstance(given.value, External)):
            self._reader.unread(call, on)
        else:
            self._collect(given, on)


def _served(view: Term) -> list[Served]:
    if (made := as_view_call(view)) is None:
        function = handler_of(view) if class_of(view.value) is None else class_of(view.value)
        return [Served(method, function) for method in _allowed(function)]
    actions = made.argument(0, "actions")
    found = ClassView.of(made.receiver)
    if actions is None:
        return found.served()
    listed = (found.serving(method.text().upper(), action.text()) for method, action in actions.pairs())
    return list(filter(None, listed)) or found.served()


def _allowed(view: Symbol | None) -> list[str]:
    for decorator in decorators_of(view) if view else ():
        if _is(decorator, _LISTS_METHODS):
            return methods_in(decorator.argument(0, "request_method_list", "http_method_names")) or ["GET"]
        for name in sorted(map(short, decorator.names())):
            if name in _ONLY:
                return _ONLY[name]
    return [ANY]


def _read_settings(reader: RouterReader) -> None:
    file = reader.file

    def values(name: str) -> list[Term]:
        added = [value for target, value in file.facts.assignments if file.exprs[target].text == name]
        return [Term(file, at) for at in (*(each.value for each in file.scope.names.get(name, ())), *added)]

    permissions = [each.entry(DEFAULT_PERMISSIONS) for each in values("REST_FRAMEWORK")]
    for lists, target in ((values("MIDDLEWARE"), ""), (permissions, DEFAULT_PERMISSIONS)):
        for listed in filter(None, lists):
            names = (each.text() for each in listed.listed() or ())
            middleware = tuple(middleware_at(file, listed, name) for name in names if HOLE not in name)
            reader.add(Filter(FRAMEWORK.name, middleware, reader.place(listed), (Selector(target=target),)))


class _Django(Routing):
    def read_file(self, reader: RouterReader) -> None:
        patterns = [call for call in calls_in(reader.file, _CALLEES) if _is(call, _PATTERNS)]
        if patterns or "urlpatterns" in reader.file.scope.names:
            _Configuration(reader, patterns).read()
        if "MIDDLEWARE" in reader.file.scope.names or "REST_FRAMEWORK" in reader.file.scope.names:
            _read_settings(reader)


DJANGO = _Django(FRAMEWORK, packages=(), applications=(), routers=(), methods={})
