"""Reads the frameworks whose routes are declared by calls on a router. Each gives a `Routing` table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from codewitness.frameworks.terms import SCRIPTS, Term, calls_in, export_bindings, in_each_turn, qualified, terms_in
from codewitness.frameworks.web.findings import Framework
from codewitness.frameworks.web.keys import Keys
from codewitness.frameworks.web.reader import (
    MAX_DEPTH,
    RouteReader,
    RouterPart,
    function_of,
    handler_of,
    method_of,
    url_of,
)
from codewitness.graph.facts import CALLING_OPS, NAMING_OPS, Op, Role
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions, Instance, options

_MAJOR_VERSION = re.compile(r"/v\d+(?=\.)")
_MAY_BE_ROUTERS = NAMING_OPS | CALLING_OPS
_ROUTER_NAME = re.compile(r"app|rout|server|api|fastify|instance|express|hono|^[a-z]$|^v\d$", re.IGNORECASE)
_PLAINLY_A_ROUTER = re.compile(r"app|fastify|\w*[rR]outer")
_LIKE_A_VERB = re.compile(
    r"(?i:get|post|put|patch|del|head|options|trace|connect|all|any|ws|websocket|sse|route|handle|match|method|resource"
    r"|add|api_route|register|include|mount|use)"
)
_LONGEST_CHAIN = 400


class Rule:
    """What a method of a router does. This one does nothing, and gives the router back."""

    makes_group = False
    """Whether its result can have middleware of its own."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        """Records the routes and mounts that the call declares."""

    def result(self, call: Term, on: RouterPart) -> RouterPart | None:
        return on

    def fits(self, call: Term) -> bool:
        """Tells apart the namesakes of several frameworks, where the router's own is not known."""
        return True


@dataclass(frozen=True)
class Routing:
    """Names are given within the package, without their modules: "" is the package itself."""

    framework: Framework
    packages: tuple[str, ...]
    applications: tuple[str, ...]
    """The functions and classes that make a router which can be served, and the types of such."""
    routers: tuple[str, ...]
    """Those of a router that has to be mounted."""
    methods: Mapping[str, Rule]
    prefix_option: str | int | None = None
    """The option, or the place of the argument, by which a new router takes a prefix."""
    functions: Mapping[str, Rule] = field(default_factory=dict)
    """The package's functions that work on its default router."""

    def made(self, reader: RouterReader, call: Term, key: str, *, is_application: bool) -> RouterPart:
        given = self.prefix_option
        prefix = call.argument(given) if isinstance(given, int) else prefix_given(call, given) if given else None
        return reader.declare(
            key, self.framework, url_of(prefix), is_application=is_application, needs_parent=not is_application
        )

    def read_file(self, reader: RouterReader) -> None:
        """Records what a file declares by other means than calls on a router."""

    def own_name(self, qualified: str) -> str | None:
        """None for a name from another package."""
        plain = _MAJOR_VERSION.sub("", qualified).removesuffix("::new").removesuffix(".default")
        for package in self.packages:
            if plain == package:
                return ""
            if plain.startswith((f"{package}.", f"{package}::")):
                return re.split(r"[.:]", plain)[-1]
        return None


def option(call: Term, name: str) -> Term | None:
    """A named argument, or a property of an object of options."""
    named = call.argument(None, name)
    return named or next(filter(None, (each.entry(name) for each in call.arguments)), None)


def looks_like_route(call: Term) -> bool:
    """A path is given to a decorator, or to what is made or named like a router and is no library's client."""
    url, receiver = call.part(1).expr, call.receiver
    if url.op != Op.STRING or not url.text.startswith("/"):
        return False
    if call.file.language == "python":
        return any(call.at in each.definition.decorators for each in call.file.symbols)
    made = receiver.origin()
    if made.is_call and "Router" in (made.method, made.part(1).method):
        return True
    return bool(_PLAINLY_A_ROUTER.fullmatch(receiver.expr.text)) and made.op not in (Op.IMPORT, Op.IMPORTED)


def prefix_given(call: Term, name: str) -> Term | None:
    """The option of a new router, unless the constructor of its Python subclass passes on a value of its own."""
    constructor = method_of(call.value, "__init__", call.file)
    if constructor is None or constructor.owner is None:
        return option(call, name)
    call.file.policy.watch(constructor.owner.name)
    for inner in calls_in(constructor.file, ("__init__",)):
        passed = inner.argument(None, name) if inner.scope.holder is constructor else None
        if passed is not None and passed.origin().op != Op.PARAMETER:
            return passed
    return option(call, name)


class Routings:
    """The frameworks of one language."""

    def __init__(self, *routings: Routing) -> None:
        self.by_name = {each.framework.name: each for each in routings}
        self.callees = frozenset(name for each in routings for name in (*each.methods, *each.functions))
        self.adders = frozenset(name for name in self.callees if _LIKE_A_VERB.match(name))
        self._packages = tuple(package for each in routings for package in each.packages)

    def kind_of(self, names: set[str]) -> tuple[Routing, bool] | None:
        """The framework of a router's maker or type, and whether it is an application."""
        for name in sorted(each for each in names if each.startswith(self._packages)):
            for routing in self.by_name.values():
                own = routing.own_name(name)
                if own in routing.applications or own in routing.routers:
                    return routing, own in routing.applications
        return None

    def rule(self, call: Term, on: RouterPart) -> Rule | None:
        """For what may be a router of any framework, the first that has such a method decides."""
        routings = [self.by_name[on.framework]] if on.framework else list(self.by_name.values())
        rules = (each.methods[call.method] for each in routings if call.method in each.methods)
        return next((each for each in rules if on.framework or each.fits(call)), None)


class RouterReader(RouteReader):
    def __init__(self, file: File, routings: Routings) -> None:
        super().__init__(file)
        self.keys = Keys()
        self._routings = routings
        self._routers: dict[Term, RouterPart | None] = {}
        self._kinds: dict[Symbol | str, tuple[Routing, bool] | None] = {}

    def read(self) -> None:
        for call in calls_in(self.file, self._routings.callees):
            self.read_call(call)
        self._admit_computed_methods()
        self._admit_aliases()
        exprs = self.file.exprs
        for index, site in self.file.sites.items():
            given = exprs[index].parts[1:]
            if len(site.functions) == 1 and any(map(self._may_be_router, given)):
                self._pass_routers(Term(self.file, index), site.functions[0])
            elif given and not site.functions and exprs[given[0]].text.startswith("/"):
                self._admit_unknown_method(Term(self.file, index))
        if self.file.language == "go":
            self._read_assignments()
        for routing in self._routings.by_name.values():
            routing.read_file(self)

    def read_call(self, call: Term) -> None:
        for turn in in_each_turn(call) if self._rule_for(call) else ():
            if (found := self._rule_for(turn)) is not None:
                rule, on = found
                rule.read(self, turn, on)
                self.admit_spread(turn, on)

    def admit_spread(self, call: Term, on: RouterPart) -> None:
        """Python's `**options` may hold the methods or the prefix."""
        has_spread = self.file.language == "python" and any(each.op == Op.SPREAD for each in call.parts)
        if has_spread and call.file is self.file:
            self.unread(call, on)

    def _admit_aliases(self) -> None:
        """As in `get = app.get`, `app.get.bind(app)` and `partial(app.route, ...)`."""
        exprs, adders = self.file.exprs, self._routings.adders
        for at in self.file.facts.by_op[Op.ATTRIBUTE]:
            expr = exprs[at]
            may_be_alias = expr.text in adders and expr.role != Role.CALLEE and self._may_be_router(expr.parts[0])
            if may_be_alias and (on := self.router(Term(self.file, expr.parts[0]))) is not None:
                self.unread(Term(self.file, at), on)

    def _admit_unknown_method(self, call: Term) -> None:
        """One that a plugin adds, such as `getAsync` or `ws`, or that the framework's table lacks."""
        if _LIKE_A_VERB.match(call.method) and (on := self.router(call.receiver)) and not self._routings.rule(call, on):
            self.unread(call, on)

    def _admit_computed_methods(self) -> None:
        """As in `app[route.method](...)` and `getattr(app, method)(...)`."""
        for call in calls_in(self.file, ("",)):
            callee = call.part(0)
            if callee.op == Op.SUBSCRIPT or callee.method == "getattr":
                holder = callee.part(1 if callee.is_call else 0)
                if self._may_be_router(holder.at) and (on := self.router(holder)) is not None:
                    self.unread(call, on)

    def _rule_for(self, call: Term) -> tuple[Rule, RouterPart] | None:
        name = call.method
        for routing in self._routings.by_name.values():
            if name in routing.functions and any(f"{each}.{name}" in call.callee_names() for each in routing.packages):
                default = self.declare(routing.framework.name, routing.framework, is_application=True)
                return routing.functions[name], default
        on = self.router(call.receiver) or self._untraced(call)
        rule = on and self._routings.rule(call, on)
        if on is None or rule is None or (not on.framework and call.part(0).function()):
            return None
        return rule, on

    def _untraced(self, call: Term) -> RouterPart | None:
        """What a call that looks like a route is made on. It will prove to be no router, which makes a gap."""
        if call.receiver.at and looks_like_route(call) and self.file.language in ("python", *SCRIPTS):
            return RouterPart(self.keys.of_unseen(call.receiver.origin()))
        return None

    @cached_property
    def decorated(self) -> dict[int, Symbol]:
        return {index: each for each in self.file.symbols for index in each.definition.decorators}

    def applied_to(self, decorator: Term) -> Symbol | None:
        """The function in `decorator(...)(function)`."""
        outer = self._applications.get(decorator.at)
        return handler_of(outer.part(1).in_turn(decorator.turn)) if outer else None

    @cached_property
    def _applications(self) -> dict[int, Term]:
        return {call.part(0).at: call for call in terms_in(self.file, Op.CALL)}

    def router(self, term: Term, depth: int = 0) -> RouterPart | None:
        if depth > MAX_DEPTH or not term.at:
            return None
        if term not in self._routers:
            self._routers[term] = None
            self._routers[term] = self._chained(term, depth)
        return self._routers[term]

    def _chained(self, term: Term, depth: int) -> RouterPart | None:
        """A chain of calls may be as long as the list of routes, so it is not followed by recursion."""
        chain: list[Term] = []
        origin = term.origin()
        while origin.method in self._routings.callees and origin.receiver.at and len(chain) < _LONGEST_CHAIN:
            if self._gives_router(origin):
                break
            chain.append(origin)
            origin = (inner := origin.receiver).origin()
        found = self._unchained(inner if chain else term, origin, depth)
        for call in reversed(chain):
            rule = found and self._routings.rule(call, found)
            found = rule.result(call, found) if rule and found else None
            if found and rule and rule.makes_group and call.file is self.file:
                found = found._replace(groups=(*found.groups, call.at))
        return found or (self._typed(term, term.origin()) if chain else None)

    def _gives_router(self, call: Term) -> bool:
        """Whether a method that is named like a router's is the project's own, such as `users.routes()`."""
        return call.part(0).function() is not None and self._kind_of_value(call.receiver) is None

    def _unchained(self, term: Term, origin: Term, depth: int) -> RouterPart | None:
        if origin.is_call and (function := origin.part(0).function()) is not None and origin.op == Op.CALL:
            results = function.file.policy.result_expressions(function)
            found = (self.router(Term(function.file, each), depth + 1) for each in reversed(results))
            return next(filter(None, found), None) or self._typed(term, origin)
        if origin.is_call and (kind := self._routings.kind_of(origin.callee_names()) or self._kind_of_value(origin)):
            made = kind[0].made(self, origin, self.keys.of_new(origin), is_application=kind[1])
            if not kind[1]:
                self.admit_spread(origin, made)
            return made
        if origin.op == Op.EITHER or (origin.op == Op.SPECIAL and origin.expr.text in ("&", "?", "*")):
            return next(filter(None, (self.router(each, depth + 1) for each in origin.parts)), None)
        if (typed := self._typed(term, origin)) is None and origin.op == Op.PARAMETER:
            return RouterPart(self.keys.of_unseen(origin))
        return typed

    def _typed(self, term: Term, origin: Term) -> RouterPart | None:
        if (kind := self._kind_of_value(term)) is None:
            return None
        return self.declare(self.keys.of_unseen(origin), kind[0].framework, needs_parent=not kind[1])

    def _kind_of_value(self, term: Term) -> tuple[Routing, bool] | None:
        for value in options(term.value):
            if isinstance(value, Instance) and (kind := self._kind_of_instance(value)):
                return kind
        return None

    def _kind_of_instance(self, instance: Instance) -> tuple[Routing, bool] | None:
        if instance.of not in self._kinds:
            ancestors = {qualified(each.of) for each in self.file.policy.ancestors(instance)}
            self._kinds[instance.of] = self._routings.kind_of(ancestors)
        return self._kinds[instance.of]

    def hand_over(self, call: Term, on: RouterPart, callback: Term | None, prefix: str = "") -> bool:
        """Lets a function's first parameter stand for a part of a router. False if it is none of the project's."""
        function = _callback(callback) if callback else None
        if function is not None and function.definition.parameters:
            self.mount(call, on, self.keys.of_parameter(function, 0), prefix)
        return function is not None

    def _may_be_router(self, at: int) -> bool:
        """A quick first look, since it is taken at every argument of every call."""
        file = self.file
        expr = file.exprs[at]
        if expr.op not in _MAY_BE_ROUTERS:
            return expr.op == Op.KEYWORD and self._may_be_router(expr.parts[0])
        value = file.policy.meaning(file, at).value
        if isinstance(value, Instance) and value.of:
            return self._kind_of_instance(value) is not None
        if file.language == "python":
            return False
        return Term(file, at).origin().is_call or (file.language in SCRIPTS and bool(_ROUTER_NAME.search(expr.text)))

    def _pass_routers(self, call: Term, function: Symbol) -> None:
        """A router that is handed to one of the project's functions is what that function's parameter stands for."""
        callee = call.part(0).value
        callee = callee if isinstance(callee, Functions) else Functions((function,), callee)
        for parameter, index in self.file.policy.pair_arguments(function, callee, self.file, call.expr):
            if self._may_be_router(index) and (given := self.router(call.beside(index))) is not None:
                place = function.definition.parameters.index(parameter)
                is_abstract = function.owner is not None and function.owner.definition.kind == "interface"
                key = _method_key(function, place) if is_abstract else self.keys.of_parameter(function, place)
                self.mount(call, given, key, is_alias=True)

    def _read_assignments(self) -> None:
        """In Go a field or variable stands for the routers that are put in it, and a method for its interface's."""
        file = self.file
        for target, value in file.facts.assignments:
            if self._kind_of_value(Term(file, target)) and (given := self.router(Term(file, value))):
                self.mount(Term(file, target), given, self.keys.of_unseen(Term(file, target).origin()), is_alias=True)
        for literal in terms_in(file, Op.NEW):
            self._read_struct(literal)
        for parameter in terms_in(file, Op.PARAMETER):
            definition, place = parameter.expr.parts
            method = file.symbols[definition]
            if method.owner is not None and self._kind_of_value(parameter):
                self.mount(
                    method, RouterPart(_method_key(method, place)), self.keys.of_unseen(parameter), is_guess=True
                )

    def _read_struct(self, literal: Term) -> None:
        for keyword in map(literal.beside, filter(self._may_be_router, literal.expr.parts[1:])):
            if keyword.op == Op.KEYWORD and (given := self.router(keyword.part(0))):
                found = literal.value and self.file.policy.member(literal.value, keyword.expr.text, Role.VALUE)
                if found and found.symbol and found.symbol.id:
                    self.mount(literal, given, found.symbol.id, is_alias=True)


def _callback(term: Term, depth: int = 0) -> Symbol | None:
    """The function itself, the one that a factory returns, or the one within a wrapper such as fastify-plugin's."""
    origin = term.origin()
    if origin.op == Op.COLLECTION and origin.part(0).op == Op.IMPORT:
        return default_export(origin.part(0))
    if (function := function_of(term)) is not None or origin.op != Op.CALL or depth > MAX_DEPTH:
        return function
    if (factory := origin.part(0).function()) is None:
        return _callback(origin.part(1), depth + 1)
    results = factory.file.policy.result_expressions(factory)
    return _callback(Term(factory.file, results[-1]), depth + 1) if results else None


def default_export(module: Term) -> Symbol | None:
    found = module.value and module.file.policy.member(module.value, "default", Role.VALUE)
    return found.value.symbols[0] if found and isinstance(found.value, Functions) else None


def exported_callback(file: File) -> Symbol | None:
    """The function that a JavaScript module exports as its default, or as a whole."""
    for binding in export_bindings(file, "default") or ():
        if binding.value:
            return _callback(Term(file, binding.value))
        if binding.definition >= 0:
            return file.symbols[binding.definition]
    return None


def _method_key(method: Symbol, place: int) -> str:
    return f"any {method.name}/{place}"
