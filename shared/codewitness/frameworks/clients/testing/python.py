"""The test clients of Python's web frameworks."""

from __future__ import annotations

from codewitness.frameworks import web
from codewitness.frameworks.clients.testing.reader import ClientReader, route_name
from codewitness.frameworks.terms import Term, imports, returned, short, text_of
from codewitness.frameworks.web.findings import VERBS, WEBSOCKET
from codewitness.graph.facts import Op

_METHODS = {verb: verb for verb in VERBS} | dict.fromkeys(("websocket", "websocket_connect"), WEBSOCKET)
_SENDERS = frozenset({*_METHODS, "request", "stream", "open"})
_SESSIONS = frozenset({"requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient"})
_TEST_CLIENTS = frozenset(
    {"flask.FlaskClient", "werkzeug.Client", "fastapi.TestClient", "starlette.TestClient", "rest_framework.APIClient"}
    | {"django.Client", "django.AsyncClient"}
)


class PythonClients(ClientReader):
    callees = _SENDERS

    def read_call(self, call: Term) -> None:
        name = call.method
        takes_method = name in ("request", "stream")
        given = call.argument(int(takes_method), "url", "path")
        if given is None or ("/" not in given.text() and not self.file.policy.is_test_file(self.file)):
            return
        client = call.receiver.origin()
        if (result := returned(client)) is not None and client.method != "test_client":
            client = result.origin()
        types = call.receiver.types() | set(map(short, client.callee_names()))
        method = _METHODS.get(name) or text_of(call.argument(0 if takes_method else None, "method")) or "GET"
        application = self._application_of(client, types)
        if not (application or types & _TEST_CLIENTS or _is_django_client(call.receiver)):
            return
        if named := route_name(given, ("reverse", "reverse_lazy")):
            self.request_by_name(call, method, named)
        else:
            self.request(call, method, given.text(), to=application)

    def _application_of(self, client: Term, types: set[str]) -> str:
        if client.method == "test_client":
            return web.router_key(client.receiver)
        if not client.is_call or not types & (_TEST_CLIENTS | _SESSIONS):
            return ""
        transport = client.argument(None, "transport")
        holder = transport.origin() if transport else client
        given = holder.argument(0, "app") if holder.is_call else None
        return web.router_key(given) if given else ""


def _is_django_client(term: Term) -> bool:
    """The client that Django gives each test case, or pytest-django each test that asks for it."""
    if term.op == Op.NAME and term.expr.text in ("client", "admin_client"):
        is_fixture = term.origin().op == Op.PARAMETER
        return is_fixture and imports(term.file, "django")
    if term.op != Op.ATTRIBUTE or term.expr.text not in ("client", "async_client"):
        return False
    return any(each.startswith(("django.", "rest_framework.")) and "TestCase" in each for each in term.part(0).types())
