"""ASP.NET Core: minimal APIs with their groups, and controllers by attribute or by convention."""

from __future__ import annotations

import re
from functools import cached_property

from codewitness.frameworks.terms import HOLE, Term, lineage, scope_key, text_of, written
from codewitness.frameworks.web.aspnet_actions import Action, actions_of
from codewitness.frameworks.web.aspnet_transformers import Spelling, parameter_spelling, token_spelling
from codewitness.frameworks.web.findings import ANY, Filter, Framework, Middleware, Selector
from codewitness.frameworks.web.middleware import annotating, middleware_at
from codewitness.frameworks.web.reader import MAX_DEPTH, RouteReader, RouterPart, function_of, methods_in
from codewitness.graph.facts import CALLING_OPS, Op
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import UNBOUND, Functions, Site

ASPNET = Framework("ASP.NET Core")
_APPLICATION = "Microsoft.AspNetCore.Builder.WebApplication"
_ROUTERS = frozenset(f"Microsoft.AspNetCore.Routing.{name}" for name in ("IEndpointRouteBuilder", "IRouteBuilder"))
_VERBS = {f"Map{verb}": verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete")} | {"Map": ANY}
_WITHOUT_HANDLER = frozenset({"MapHealthChecks", "MapHub", "MapForwarder"})
_UNREAD = frozenset(
    {"MapRazorPages", "MapRazorComponents", "MapIdentityApi", "MapDynamicControllerRoute", "MapFallback"}
)
_CONVENTIONS = {"MapControllerRoute": 1, "MapRoute": 1, "MapAreaControllerRoute": 2, "MapAreaRoute": 2}
"""The place of the pattern among the arguments."""
_DEFAULT_CONVENTIONS = frozenset({"MapDefaultControllerRoute", "UseMvcWithDefaultRoute"})
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"
_HANDS_OVER_APPLICATION = frozenset({"UseEndpoints", "UseMvc"})
_REWRITES_TEMPLATES = frozenset({"AttributeRouteModel", "RouteTokenTransformerConvention"})
_PIPELINES = frozenset({_APPLICATION, "Microsoft.AspNetCore.Builder.IApplicationBuilder"})
_ADDS_MIDDLEWARE = re.compile(
    r"Use[A-Z]\w*|Require(Authorization|RateLimiting|Cors)|AllowAnonymous|AddEndpointFilter|DisableAntiforgery"
)
_ACTIONS = "actions"


class AspNetReader(RouteReader):
    def read(self) -> None:
        for symbol in self.file.symbols:
            if symbol.label == "Class":
                self._read_controller(symbol)
            elif symbol.label == "Function" and symbol.owner is not None:
                self._read_implementation(symbol)
        for call in self._calls():
            if functions := _site(call).functions:
                self._pass_routers(call, functions[0])
            elif call.op == Op.NEW and call.method in _REWRITES_TEMPLATES:
                self.unread(call, self._application(call))
            elif call.method in _DEFAULT_CONVENTIONS:
                on = self.router(call.receiver) or self._application(call)
                self._serve_by_convention(call, on, _DEFAULT_PATTERN, {})
            elif _ADDS_MIDDLEWARE.fullmatch(call.method):
                self._read_middleware(call)
            elif call.op == Op.NEW and call.method == "AuthorizeFilter":
                self._add_for_actions(call, (middleware_at(self.file, call),))
        if not self.file.facts.words.isdisjoint(("FallbackPolicy", "SetFallbackPolicy")):
            self.unread_filter(None)
        self.read_mappings()

    def read_mappings(self) -> None:
        for call in self._calls():
            is_mapping = call.method.startswith("Map") and not _site(call).functions
            if is_mapping and (on := self.router(call.receiver)) is not None:
                self._read_mapping(call, on)

    def _calls(self) -> list[Term]:
        return [Term(self.file, at) for at, expr in enumerate(self.file.exprs) if expr.op in CALLING_OPS]

    def _application(self, where: Term) -> RouterPart:
        return self.declare(scope_key(where.scope), ASPNET, "/", is_application=True)

    @cached_property
    def _token_spelling(self) -> Spelling | None:
        return token_spelling(self.file)

    def _read_controller(self, controller: Symbol) -> None:
        for action in actions_of(controller):
            if action.template is not None:
                on = self.declare(controller.id, ASPNET, "/")
                where = action.handler if action.handler.file is self.file else controller
                url = action.url(self._token_spelling if "[" in action.template else None)
                self._serve_action(where, on, url, action)

    def _serve_action(self, where: Term | Symbol, on: RouterPart, url: str, action: Action) -> None:
        middleware = annotating(self.file, [*lineage(action.controller), action.handler])
        self.endpoint(where, on, action.methods, _plain(url), action.handler, middleware=middleware, target=_ACTIONS)

    def _read_middleware(self, call: Term) -> None:
        """From `app.UseCors()`, or `RequireAuthorization()` after what maps a route, a group or the controllers."""
        arguments = ", ".join(written(each) for each in call.arguments if each.op != Op.DEFINITION)
        named = call.part(0).parts[1:] if call.part(0).op == Op.APPLY else []
        middleware = (middleware_at(self.file, call, written(named[0]) if named else f"{call.method}({arguments})"),)
        mapping = call.receiver.origin()
        for _ in range(MAX_DEPTH):
            if mapping.op == Op.CALL and not mapping.method.startswith("Map") and not _site(mapping).functions:
                mapping = mapping.receiver.origin()
        if call.method.startswith("Use"):
            if _PIPELINES & call.receiver.type_names():
                self.add(Filter(ASPNET.name, middleware, self.place(call)))
        elif "Controller" in mapping.method:
            self._add_for_actions(call, middleware)
        elif mapping.method in _VERBS or mapping.method == "MapMethods":
            if (on := self.router(mapping.receiver)) is not None:
                self.attach(call, self._group(on, mapping), middleware, is_ordered=False)
        elif (on := self.router(mapping)) is not None:
            self.attach(call, on, middleware, is_ordered=False)

    def _add_for_actions(self, call: Term, middleware: tuple[Middleware, ...]) -> None:
        self.add(Filter(ASPNET.name, middleware, self.place(call), (Selector(target=_ACTIONS),)))

    def _group(self, on: RouterPart, mapping: Term) -> RouterPart:
        return on._replace(groups=(*on.groups, mapping.at)) if mapping.file is self.file else on

    def _read_mapping(self, call: Term, on: RouterPart) -> None:
        name, url = call.method, _plain(text_of(call.argument(0, "pattern")))
        if name in _VERBS or name == "MapMethods":
            methods = [_VERBS[name]] if name in _VERBS else methods_in(call.argument(1, "httpMethods"))
            given = call.argument(len(call.arguments) - 1, "handler", "requestDelegate")
            is_branch = any(each.endswith(".MapExtensions.Map") for each in _site(call).externals)
            handler = None if is_branch or not given else function_of(given)
            middleware = annotating(self.file, filter(None, [handler]))
            self.endpoint(call, self._group(on, call), methods, url, handler, middleware=middleware)
        elif name in _WITHOUT_HANDLER:
            self.endpoint(call, on, [ANY], url, None)
        elif name in _CONVENTIONS:
            self._read_convention(call, on, _CONVENTIONS[name])
        elif name in _UNREAD:
            self.unread(call, on)

    def _read_convention(self, call: Term, on: RouterPart, place: int) -> None:
        given = call.argument(place + 1, "defaults")
        defaults = {name: text_of(given and given.entry(name)) for name in ("controller", "action", "area")}
        if "Area" in call.method:
            defaults["area"] = text_of(call.argument(1, "areaName"))
        pattern = text_of(call.argument(place, "pattern", "template"))
        if HOLE in pattern + "".join(defaults.values()):
            self.unread(call, on)
        self._serve_by_convention(call, on, pattern, defaults)

    def _serve_by_convention(self, call: Term, on: RouterPart, pattern: str, defaults: dict[str, str]) -> None:
        self.file.policy.watch("")
        spelling = parameter_spelling(self.file)
        for file in self.file.policy.files_built_with(self.file):
            for action in (each for symbol in file.symbols for each in actions_of(symbol)):
                url = action.conventional_url(pattern, defaults, spelling) if action.template is None else None
                if url is not None:
                    self._serve_action(call, on, url, action)

    def router(self, term: Term, depth: int = 0) -> RouterPart | None:
        """The application or group that an expression is."""
        origin = term.origin()
        if depth > MAX_DEPTH or not origin.at:
            return None
        if origin.op == Op.PARAMETER:
            return self._parameter(origin)
        if origin.op == Op.CALL and (found := self._result(origin, depth + 1)) is not None:
            return found
        if _APPLICATION in term.type_names():
            return self._application(origin)
        if not _is_router(term):
            return None
        return self.declare(origin.variable or f"{origin.file.id}@{origin.at}", ASPNET, needs_parent=True)

    def _parameter(self, parameter: Term) -> RouterPart | None:
        function, place = parameter.defined, parameter.expr.parts[1]
        if not _is_router(parameter):
            return None
        is_handed_over = parameter.beside(function.definition.context).method in _HANDS_OVER_APPLICATION
        if is_handed_over or _APPLICATION in parameter.type_names():
            return self.declare(_parameter_key(function, place), ASPNET, "/", is_application=True)
        return self.declare(_parameter_key(function, place), ASPNET, needs_parent=True)

    def _result(self, call: Term, depth: int) -> RouterPart | None:
        """A package's method, such as `RequireAuthorization`, gives back the group that it is called on."""
        if functions := _site(call).functions:
            return self._own_result(call, functions[0], depth)
        on = self.router(call.receiver, depth)
        if on is not None and not _site(call).externals and call.file is self.file:
            # It may be one of the project's extension methods, which may add a prefix.
            self.unread(call, on)
        if on is not None and call.method == "MapGroup":
            return self._group(on, call).under(_plain(text_of(call.argument(0, "prefix"))))
        return on

    def _own_result(self, call: Term, function: Symbol, depth: int) -> RouterPart | None:
        """A function that gives back a part of its parameter gives each caller a part of what that passed."""
        results = function.file.policy.result_expressions(function)
        found = self.router(Term(function.file, results[-1]), depth) if results else None
        if found is None:
            return None
        for place, argument in _arguments(call, function):
            if found.key == _parameter_key(function, place):
                return (passed := self.router(argument, depth)) and passed.under(found.prefix)
        return found

    def _pass_routers(self, call: Term, function: Symbol) -> None:
        for place in _router_parameters(function):
            argument = dict(_arguments(call, function)).get(place)
            if argument is not None and (given := self.router(argument)) is not None:
                self.mount(call, given, _parameter_key(function, place), is_alias=True)

    def _read_implementation(self, method: Symbol) -> None:
        """What is passed to an interface's method reaches this one. Carter passes its modules the application."""
        for place in _router_parameters(method):
            key = _parameter_key(method, place)
            for declared in self.file.policy.overridden(method):
                self.mount(method, RouterPart(_parameter_key(declared, place)), key)
            if method.name == "AddRoutes" and method.owner and _is_carter_module(method.owner):
                self.mount(method, self.declare("Carter", ASPNET, "/", is_application=True), key)


def _site(call: Term) -> Site:
    """The call may be another file's, or this file may not have been linked yet."""
    return call.file.sites.get(call.at) or call.file.policy.site(call.file, call.at) or UNBOUND


def _plain(url: str) -> str:
    """A slash at either end of a pattern means nothing."""
    inner = url.removeprefix("~").strip("/")
    return f"/{inner}" if inner and inner != HOLE else inner


def _is_router(term: Term) -> bool:
    return not _ROUTERS.isdisjoint(term.type_names())


def _is_carter_module(symbol: Symbol) -> bool:
    return any(each.of in ("ICarterModule", "Carter.ICarterModule") for each in symbol.file.policy.order(symbol))


def _router_parameters(function: Symbol) -> list[int]:
    policy, places = function.file.policy, []
    for place, parameter in enumerate(function.definition.parameters):
        declared = policy.type_at(function.file, parameter.type)
        if any(policy.view(declared, name) for name in _ROUTERS):
            places.append(place)
    return places


def _parameter_key(function: Symbol, place: int) -> str:
    holder = function.id if function.definition.name else f"{function.file.id}@{function.definition.body}"
    return f"{holder}/{place}"


def _arguments(call: Term, function: Symbol) -> list[tuple[int, Term]]:
    """By the place of the parameter. The receiver of an extension method is its first."""
    callee = call.part(0).value
    is_called_on_receiver = function.has("extension") and not (
        isinstance(callee, Functions) and function in callee.symbols
    )
    first = 1 if is_called_on_receiver else 0
    found = [(0, call.receiver)] if is_called_on_receiver else []
    for place, parameter in enumerate(function.definition.parameters[first:], first):
        if (given := call.argument(place - first, parameter.name)) is not None:
            found.append((place, given))
    return found
