"""Flask and FastAPI."""

from __future__ import annotations

from functools import cached_property

from codewitness.frameworks.terms import Term, text_of
from codewitness.frameworks.web import django
from codewitness.frameworks.web.findings import VERBS, Finding
from codewitness.frameworks.web.reader import RouteReader, RouterPart, handler_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance

_NAMED = (Op.NAME, Op.ATTRIBUTE, Op.KEYWORD)
_APPLICATIONS = frozenset({"flask.Flask", "quart.Quart", "fastapi.FastAPI"})
_ROUTERS = _APPLICATIONS | {"flask.Blueprint", "quart.Blueprint", "fastapi.APIRouter"}
_DECORATORS = VERBS | {"route", "api_route"}
_ADDERS = frozenset({"add_url_rule", "add_api_route"})
_MOUNTS = frozenset({"register_blueprint", "include_router", "mount"})


class PythonReader(RouteReader):
    callees = _DECORATORS | _ADDERS | _MOUNTS | django.CALLEES

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._patterns: list[Term] = []
        self._router_types: dict[Symbol | str, bool] = {}

    def read(self) -> list[Finding]:
        super().read()
        django.read_patterns(self, self._patterns)
        return list(self._found)

    @cached_property
    def _decorated(self) -> dict[int, Symbol]:
        return {index: each for each in self.file.symbols for index in each.definition.decorators}

    def read_call(self, call: Term) -> None:
        name = call.method
        if name in _DECORATORS and (function := self._decorated.get(call.at)) is not None:
            if function.label == "Function" and (on := self.router(call.receiver)):
                methods = [name.upper()] if name in VERBS else self._methods(call) or ["GET"]
                self.endpoint(call, on, methods, text_of(call.argument(0, "rule", "path")), function)
        elif name in _ADDERS:
            self._read_added(call, name)
        elif name in _MOUNTS:
            self._read_mount(call, name)
        elif django.is_pattern(call):
            self._patterns.append(call)

    def may_be_router(self, argument: int) -> bool:
        if self.file.exprs[argument].op not in _NAMED:
            return False
        value = self.file.policy.value(self.file, argument)
        if not isinstance(value, Instance) or self._router_types.get(value.of) is False:
            return False
        return self.is_router_type(Term(self.file, argument))

    def is_router_type(self, term: Term) -> bool:
        value = term.value
        if not isinstance(value, Instance):
            return False
        if value.of not in self._router_types:
            self._router_types[value.of] = not _ROUTERS.isdisjoint(term.types())
        return self._router_types[value.of]

    def made(self, origin: Term, depth: int) -> RouterPart | None:
        if origin.op != Op.CALL or origin.part(0).function() or not self.is_router_type(origin):
            return None
        prefix = text_of(origin.argument(None, "url_prefix", "prefix"))
        return self.declare(self.key(origin), prefix, is_application=not _APPLICATIONS.isdisjoint(origin.types()))

    @staticmethod
    def _methods(call: Term) -> list[str]:
        listed = call.argument(None, "methods")
        return django.methods_in(listed) if listed and listed.at else []

    def _read_added(self, call: Term, name: str) -> None:
        view = call.argument(2, "view_func") if name == "add_url_rule" else call.argument(1, "endpoint")
        if view is None or (on := self.router(call.receiver)) is None:
            return
        url, methods = text_of(call.argument(0, "rule", "path")), self._methods(call)
        if (handlers := django.class_handlers(view)) is None:
            self.endpoint(call, on, methods or ["GET"], url, handler_of(view))
            return
        for method in methods or [each for each in handlers if each != "ANY"] or ["GET"]:
            self.endpoint(call, on, [method], url, handlers.get(method) or handlers.get("ANY"))

    def _read_mount(self, call: Term, name: str) -> None:
        if name == "mount":
            child, prefix = call.argument(1, "app"), call.argument(0, "path")
        else:
            child, prefix = call.argument(0, "blueprint", "router"), call.argument(None, "url_prefix", "prefix")
        if child and (parent := self.router(call.receiver)):
            replaces = name == "register_blueprint" and bool(prefix and prefix.at)
            for mounted in filter(None, map(self.router, child.turns())):
                self.mount(call, parent, mounted, text_of(prefix), replaces=replaces)
