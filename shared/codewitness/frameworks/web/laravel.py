"""Laravel: the calls of the Route facade, and the providers that load route files."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from posixpath import dirname, join, normpath

from inflection import singularize

from codewitness.frameworks.terms import HOLE, Term, calls_in, terms_in, text_of
from codewitness.frameworks.web import laravel_middleware
from codewitness.frameworks.web.findings import ANY, VERBS, Framework, Middleware
from codewitness.frameworks.web.middleware import middleware_at
from codewitness.frameworks.web.reader import RouteReader, function_of, method_of, methods_in
from codewitness.graph.facts import Expr, Op
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.values import Instance, class_of

_LARAVEL = Framework("Laravel", is_ordered=True, serves_head=True)
_METHODS = {verb: verb.upper() for verb in VERBS} | {"any": ANY, "view": "GET", "inertia": "GET"}
_METHODS |= {"redirect": ANY, "permanentRedirect": ANY}
_ACTIONS = {
    "index": (["GET"], False, ""),
    "create": (["GET"], False, "create"),
    "store": (["POST"], False, ""),
    "show": (["GET"], True, ""),
    "edit": (["GET"], True, "edit"),
    "update": (["PUT", "PATCH"], True, ""),
    "destroy": (["DELETE"], True, ""),
}
"""Each with its methods, whether it is about one item, and its part of the URL."""
_RESOURCES = {
    "resource": tuple(_ACTIONS),
    "apiResource": ("index", "store", "show", "update", "destroy"),
    "singleton": ("show", "edit", "update"),
    "apiSingleton": ("show", "update"),
}
_CALLEES = frozenset({*_METHODS, *_RESOURCES, "resources", "apiResources", "match", "fallback", "group"})
_ADDS_NO_ROUTES = re.compile(
    r"(current|get|has|is|where|without|alias|push|prepend|resource|singular|substitute)\w*|middleware(Group)?|as|name"
    r"|prefix|namespace|domain|controller|can|missing|scopeBindings|model|bind|patterns?|macro|mixin|input|uses|matched"
)
"""Any other method of the facade is taken for a package's macro, which adds routes."""
_CONTROLLERS = "App.Http.Controllers"


@dataclass(frozen=True)
class _Group:
    prefix: str = ""
    namespace: str = ""
    controller: Term | None = None
    name: str = ""
    middleware: tuple[Middleware, ...] = ()

    def with_attribute(self, name: str, value: Term | None) -> _Group:
        if value is not None and name == "prefix":
            return replace(self, prefix=joined(self.prefix, value.text()))
        if value is not None and name in ("name", "as"):
            return replace(self, name=self.name + value.text())
        if value is not None and name == "namespace" and HOLE not in value.text():
            return replace(self, namespace=f"{self.namespace}.{_dotted(value.text())}".strip("."))
        return replace(self, controller=value) if name == "controller" else self


@dataclass(frozen=True)
class _ResourceOptions:
    """They come in an array, or by the calls that follow."""

    given: Term
    after: dict[str, Term]

    def _listed(self, option: str) -> list[str]:
        found = self.after[option].arguments if option in self.after else filter(None, [self.given.entry(option)])
        return [item.text() for each in found for item in each.items()]

    def parameter(self, resource: str) -> str:
        names = self.after["parameters"].part(1) if "parameters" in self.after else self.given.entry("parameters")
        return "{" + (text_of(names and names.entry(resource)) or singularize(resource)).replace("-", "_") + "}"

    def actions(self, kind: str) -> list[str]:
        found = list(_RESOURCES[kind])
        if "creatable" in self.after:
            found += ["create", "store", "destroy"]
        elif "destroyable" in self.after:
            found.append("destroy")
        wanted = set(self._listed("only") or found) - set(self._listed("except"))
        return [each for each in found if each in wanted]


def _dotted(name: str) -> str:
    return re.sub(r"\\+", ".", name).strip(".")


def _chain_before(call: Term) -> list[Term]:
    chain = [call]
    while chain[0].receiver.is_call:
        chain.insert(0, chain[0].receiver)
    return chain


def _is_from_container(term: Term) -> bool:
    """As in `app('router')`, `$app->make('router')` and `$app['router']`."""
    is_lookup = term.op == Op.SUBSCRIPT or term.method in ("app", "resolve", "make")
    return is_lookup and term.part(1).expr.text in ("router", "Router")


def _is_routing(call: Term) -> bool:
    chain = _chain_before(call)
    start = chain[0].receiver
    if any(map(_is_from_container, (start.origin(), *chain[:-1]))) or "Illuminate.Router" in start.types():
        return True
    if start.expr.text == "$router":
        return "routes/" in call.file.path
    return start.expr.text in ("Route", "Volt") and start.symbol is None


class _Routes:
    def __init__(self, reader: RouteReader) -> None:
        self._reader, self._file = reader, reader.file
        is_routes_file = "routes/" in reader.file.path.lower()
        self._on = reader.declare(reader.file.id, _LARAVEL, needs_parent=is_routes_file and reader.file.stem != "web")

    def _group_at(self, call: Term) -> _Group:
        """What the groups around a call, and the calls that it is chained to, have set."""
        group = self._group_of(call.scope)
        for step in _chain_before(call)[:-1]:
            group = group.with_attribute(step.method, step.argument(0))
            group = replace(group, middleware=laravel_middleware.after(self._file, group.middleware, step))
        for name in ("prefix", "namespace", "controller", "as") if call.method == "group" else ():
            if (value := call.part(1).entry(name)) is not None:
                group = group.with_attribute(name, value)
        listed = call.part(1).entry("middleware") if call.method == "group" else None
        return replace(group, middleware=group.middleware + laravel_middleware.named(self._file, call, [listed]))

    def _middleware(self, call: Term, group: _Group, handler: Symbol | None) -> tuple[Middleware, ...]:
        stack = group.middleware + laravel_middleware.named(self._file, call, [call.part(-1).entry("middleware")])
        stack += laravel_middleware.of_action(self._file, handler)
        for later in self._reader.chain_after(call):
            stack = laravel_middleware.after(self._file, stack, later)
        return stack

    def _group_of(self, scope: Scope) -> _Group:
        for each in scopes_around(scope):
            around = Term(self._file, each.symbol.definition.context if each.symbol else 0)
            if around.method == "group":
                return self._group_at(around)
        return _Group()

    def _after(self, call: Term) -> dict[str, Term]:
        return {later.method: later for later in self._reader.chain_after(call)}

    def read(self, call: Term) -> None:
        name, group = call.method, self._group_at(call)
        if name == "group":
            self._load(call, group, call.part(-1))
        elif name in _RESOURCES:
            self._read_resource(call, group, name, call.part(1).text(), call.part(2))
        elif name in ("resources", "apiResources"):
            for key, controller in call.part(1).pairs():
                self._read_resource(call, group, name[:-1], key.text(), controller)
        elif name not in _CALLEES:
            self._reader.unread(call, self._on)
        elif name == "fallback":
            handler = self._handler(call.part(1), group)
            on = self._on.under(group.prefix)
            self._reader.endpoint(call, on, ["GET"], "{fallbackPlaceholder}", handler, is_constrained=True)
        else:
            self._read_route(call, group)

    def _read_route(self, call: Term, group: _Group) -> None:
        given, after = call.arguments, self._after(call)
        methods = methods_in(given.pop(0)) if call.method == "match" and given else [_METHODS.get(call.method, ANY)]
        if not given:
            return
        takes_action = call.method in VERBS or call.method in ("any", "match")
        handler = self._handler(given[1], group) if takes_action and len(given) > 1 else None
        on = self._on.under(after["prefix"].part(1).text() if "prefix" in after else "").under(group.prefix)
        is_constrained = any(name.startswith("where") for name in after)
        name = group.name + after["name"].part(1).text() if "name" in after else ""
        url = given[0].text().strip("/")
        middleware = self._middleware(call, group, handler)
        self._reader.endpoint(
            call, on, methods, url, handler, is_constrained=is_constrained, name=name, middleware=middleware
        )

    def _handler(self, action: Term, group: _Group) -> Symbol | None:
        action = action.entry("uses") or action
        if action.op == Op.DEFINITION:
            return function_of(action)
        if (pair := action.listed()) is not None:
            return self._method(pair[0], pair[-1].text(), group) if pair else None
        written = action.text()
        if group.controller is not None and "@" not in written and HOLE not in written:
            return self._method(group.controller, written, group)
        return self._method(action, written.partition("@")[2] or "__invoke", group)

    def _method(self, controller: Term, name: str, group: _Group) -> Symbol | None:
        of, written = class_of(controller.value), _dotted(controller.text().partition("@")[0])
        for namespace in (group.namespace, f"{_CONTROLLERS}.{group.namespace}", "") if HOLE not in written else ():
            of = of or class_of(self._file.policy.locate(self._file, Expr(Op.IMPORT, f"{namespace}.{written}")))
        return method_of(Instance(of), name, self._file) if of else None

    def _read_resource(self, call: Term, group: _Group, kind: str, name: str, controller: Term) -> None:
        after = self._after(call)
        options = _ResourceOptions(call.part(3), after)
        folder, _, nested = name.strip("/").rpartition("/")
        *parents, own = nested.split(".")
        collection = "/".join([*(f"{each}/{options.parameter(each)}" for each in parents), own])
        member = f"{own if 'shallow' in after else collection}/{options.parameter(own)}"
        on = self._on.under(group.prefix).under(folder)
        for action in options.actions(kind):
            methods, is_member, suffix = _ACTIONS[action]
            url = joined(member if is_member and "singleton" not in kind.lower() else collection, suffix)
            handler = self._method(controller, action, group)
            name, middleware = f"{group.name}{nested}.{action}", self._middleware(call, group, handler)
            self._reader.endpoint(call, on, methods, url, handler, name=name, middleware=middleware)

    def _load(self, call: Term, group: _Group, given: Term) -> None:
        if given.op == Op.DEFINITION:
            return
        for each in given.items():
            if (loaded := _file_named(each)) is None:
                self._reader.unread(call, self._on)
            else:
                self._mount(call, group, loaded)

    def _mount(self, where: Term, group: _Group, loaded: str) -> None:
        self._reader.mount(where, self._on, loaded, group.prefix, middleware=group.middleware)

    def read_loaded_files(self) -> None:
        file = self._file
        for imported in file.facts.imports:
            target = Term(file, imported.target)
            if target.expr.text.endswith(".php"):
                group = self._group_of(target.scope)
                self._mount(target, group, f"Module:{normpath(join(file.folder, target.expr.text))}")
        for call in calls_in(file, ("withRouting", "loadRoutesFrom", "base_path")):
            if call.method == "withRouting":
                self._read_bootstrap(call)
            elif call.method == "loadRoutesFrom":
                self._load(call, self._group_at(call), call.part(1))
            elif not _is_argument(call) and (loaded := _file_named(call)) is not None:
                self._mount(call, self._group_at(call), loaded)

    def _read_bootstrap(self, call: Term) -> None:
        prefix = call.argument(None, "apiPrefix")
        for name, under in (("web", ""), ("api", prefix.text() if prefix else "api")):
            if (given := call.argument(None, name)) is not None:
                self._load(call, _Group(under, middleware=(middleware_at(self._file, call, name),)), given)
        if (health := call.argument(None, "health")) is not None:
            self._reader.endpoint(call, self._on, ["GET"], health.text(), None)


def _is_argument(call: Term) -> bool:
    """A path that is not passed to any call is taken for the operand of `require`."""
    return any(call.at in each.parts for each in call.file.exprs if each.op != Op.DEFINITION)


def _file_named(path: Term) -> str | None:
    """The key of the file in `base_path("routes/a.php")` or `__DIR__ . "/a.php"`."""
    file, found = path.file, path.origin()
    if found.method != "base_path":
        candidates = [normpath(join(file.folder, found.text().removeprefix(HOLE).lstrip("/")))]
    else:
        candidates, folder = [], file.path
        while folder:
            folder = dirname(folder)
            candidates.append(join(folder, found.part(1).text().lstrip("/")))
    return next((f"Module:{each}" for each in candidates if each in file.policy.files), None)


def _loads_routes(file: File) -> bool:
    return file.folder.endswith("routes") or bool(calls_in(file, ("withRouting", "loadRoutesFrom")))


def _names_router(file: File) -> bool:
    is_asked_for = any(each.expr.text == "router" for each in terms_in(file, Op.STRING))
    return is_asked_for or not file.facts.words.isdisjoint(("Route", "Router", "Volt", "$router", "Auth"))


def read(reader: RouteReader) -> None:
    laravel_middleware.read_global(reader)
    calls = [call for call in calls_in(reader.file) if _declares_routes(call)] if _names_router(reader.file) else []
    if calls or _loads_routes(reader.file):
        routes = _Routes(reader)
        for call in calls:
            routes.read(call)
        routes.read_loaded_files()


def _declares_routes(call: Term) -> bool:
    name, receiver = call.method, call.receiver
    if name in _CALLEES:
        return _is_routing(call)
    is_macro = call.op == Op.CALL and receiver.expr.text == "Route" and not _ADDS_NO_ROUTES.fullmatch(name)
    return (is_macro and receiver.symbol is None) or (receiver.expr.text, name) == ("Auth", "routes")
