"""httptest."""

from __future__ import annotations

from codewitness.frameworks.clients.testing.reader import ClientReader, functions_around
from codewitness.frameworks.terms import HOLE, Term, calls_in, imports, short
from codewitness.graph.facts import Op

_SENDERS = {"Get": "GET", "Head": "HEAD", "Post": "POST", "PostForm": "POST"}
_DISPATCHERS = ("ServeHTTP", "HandleContext", "Router", "Do")


class GoClients(ClientReader):
    callees = frozenset({*_SENDERS, "NewRequest", "NewRequestWithContext"})

    def read_call(self, call: Term) -> None:
        name, given = call.method, call.arguments
        if name in _SENDERS and given and ({f"http.{name}"} & _callees(call) or _is_client(call.receiver)):
            self._send(call, _SENDERS[name], given[0])
        elif name in ("NewRequest", "NewRequestWithContext") and len(given) > 2 and not self._skips_the_router(call):
            if f"httptest.{name}" in _callees(call):
                self.request(call, _method(given[-3]), given[-2].text())
            elif f"http.{name}" in _callees(call):
                self._send(call, _method(given[-3]), given[-2])

    def _skips_the_router(self, request: Term) -> bool:
        """A test that makes its own context of Echo or Gin calls the handler itself, so the URL leads nowhere."""
        if not imports(self.file, "github.com/labstack/echo", "github.com/gin-gonic/gin"):
            return False
        makers = map(functions_around, calls_in(self.file, ("NewContext", "CreateTestContext")))
        return functions_around(request) in makers and not calls_in(self.file, _DISPATCHERS)

    def _send(self, call: Term, method: str, url: Term) -> None:
        text, first = url.text(), url.origin()
        while first.op == Op.BINARY:
            first = first.part(0)
        if "fmt.Sprintf" in first.callee_names():
            first = first.part(2)
        # In a test, a request with no host is handed straight to a handler.
        if _is_test_server(first) or (text.startswith("/") and self.file.policy.is_test_file(self.file)):
            self.request(call, method, text.removeprefix(HOLE))


def _callees(call: Term) -> set[str]:
    return set(map(short, call.callee_names()))


def _method(term: Term) -> str:
    named = [name.removeprefix("net/http.Method") for name in term.names() if name.startswith("net/http.Method")]
    return (named[0] if named else term.text() or "GET").upper()


def _is_client(term: Term) -> bool:
    return "http.Client" in term.types() or "net/http.DefaultClient" in term.names()


def _is_test_server(term: Term) -> bool:
    if term.op != Op.ATTRIBUTE or term.expr.text != "URL":
        return False
    server = term.part(0)
    return any(name.startswith("httptest.") for name in server.types() | _callees(server.origin()))
