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
    callees = _SENDERS | {"assertRedirects"}

    def read_call(self, call: Term) -> None:
        if call.method == "assertRedirects":
            self._read_redirect(call)
        else:
            self._read_request(call)

    def _read_redirect(self, call: Term) -> None:
        """Django's test case fetches the address that it expects, unless it is told not to."""
        expected, fetches = call.argument(1, "expected_url"), call.argument(None, "fetch_redirect_response")
        if expected and _is_django_test_case(call.receiver) and (fetches is None or fetches.flag() is not False):
            self._send(call, "GET", expected)

    def _read_request(self, call: Term) -> None:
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
        if application or types & _TEST_CLIENTS or _is_django_client(call.receiver):
            self._send(call, method, given, application)

    def _send(self, call: Term, method: str, url: Term, application: str = "") -> None:
        if named := route_name(url, ("reverse", "reverse_lazy")):
            self.request_by_name(call, method, named)
        else:
            self.request(call, method, url.text(), to=application)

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
    return (
        term.op == Op.ATTRIBUTE and term.expr.text in ("client", "async_client") and _is_django_test_case(term.part(0))
    )


def _is_django_test_case(term: Term) -> bool:
    return any(each.startswith(("django.", "rest_framework.")) and "TestCase" in each for each in term.types())
