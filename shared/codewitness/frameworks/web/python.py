"""Flask and FastAPI, and Python's HTTP clients."""

from __future__ import annotations

from functools import cached_property

from codewitness.frameworks.terms import HOLE, Term, returned, short
from codewitness.frameworks.web import django
from codewitness.frameworks.web.findings import VERBS, Finding
from codewitness.frameworks.web.reader import RouteReader, RouterPart, handler_of, text_of, under_base
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance

_NAMED = (Op.NAME, Op.ATTRIBUTE, Op.KEYWORD)
_APPLICATIONS = frozenset({"flask.Flask", "quart.Quart", "fastapi.FastAPI"})
_ROUTERS = _APPLICATIONS | {"flask.Blueprint", "quart.Blueprint", "fastapi.APIRouter"}
_DECORATORS = VERBS | {"route", "api_route"}
_ADDERS = frozenset({"add_url_rule", "add_api_route"})
_MOUNTS = frozenset({"register_blueprint", "include_router", "mount"})
_SENDERS = VERBS | {"request", "stream", "open"}
_FUNCTIONS = frozenset(f"{package}.{name}" for package in ("requests", "httpx") for name in _SENDERS)
_SESSIONS = frozenset({"requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient"})
_TEST_CLIENTS = frozenset(
    {"flask.FlaskClient", "werkzeug.Client", "fastapi.TestClient", "starlette.TestClient", "rest_framework.APIClient"}
    | {"django.Client", "django.AsyncClient"}
)


class PythonReader(RouteReader):
    callees = _DECORATORS | _SENDERS | _ADDERS | _MOUNTS | django.CALLEES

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
        elif name in _SENDERS:
            self._read_request(call, name)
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

    def _read_request(self, call: Term, name: str) -> None:
        takes_method = name in ("request", "stream")
        given = call.argument(int(takes_method), "url", "path")
        if given is None or "/" not in given.text():
            return
        client = call.receiver.origin()
        if (result := returned(client)) is not None and client.method != "test_client":
            client = result.origin()
        types = call.receiver.types() | set(map(short, client.callee_names()))
        method = name if name in VERBS else text_of(call.argument(0 if takes_method else None, "method")) or "GET"
        application = self._application_of(client, types)
        if application or types & _TEST_CLIENTS or django.is_test_client(call.receiver):
            self.request(call, method, given.text(), test=True, to=application)
        elif types & _SESSIONS:
            base = text_of(client.argument(None, "base_url")) if client.is_call else ""
            self.request(call, method, under_base(base or HOLE, given.text()))
        elif not _FUNCTIONS.isdisjoint(map(short, call.callee_names())) and not call.receiver.types():
            self.request(call, method, under_base(HOLE, given.text()))

    def _application_of(self, client: Term, types: set[str]) -> RouterPart | None:
        if client.method == "test_client":
            return self.router(client.receiver)
        if not client.is_call or not types & (_TEST_CLIENTS | _SESSIONS):
            return None
        transport = client.argument(None, "transport")
        holder = transport.origin() if transport else client
        given = holder.argument(0, "app") if holder.is_call else None
        return self.router(given) if given else None
