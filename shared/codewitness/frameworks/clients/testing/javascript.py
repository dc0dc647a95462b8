"""supertest, and the clients that Fastify and Hono have built in."""

from __future__ import annotations

from codewitness.frameworks import web
from codewitness.frameworks.clients.testing.reader import ClientReader
from codewitness.frameworks.terms import Term, text_of
from codewitness.frameworks.web.findings import VERBS

_SUPERTEST = frozenset({"supertest", "supertest.agent"})


class JavaScriptClients(ClientReader):
    callees = VERBS | {"inject", "request"}

    def read_call(self, call: Term) -> None:
        given = call.part(1)
        if call.method in VERBS:
            made = call.receiver.origin()
            if call.arguments and not _SUPERTEST.isdisjoint(made.callee_names()):
                self.request(call, call.method, given.text(), to=web.router_key(made.part(1)))
        elif call.receiver.at and self.file.policy.is_test_file(self.file):
            self._read_own_client(call, given)

    def _read_own_client(self, call: Term, given: Term) -> None:
        """Fastify's `app.inject({method, url})` and Hono's `app.request(url, {method})`."""
        url = given.entry("url") or given.entry("path") or given
        method = text_of(given.entry("method") or call.part(2).entry("method")) or "GET"
        application = web.router_key(call.receiver)
        if url.text().startswith("/") and (application or call.method == "inject"):
            self.request(call, method, url.text(), to=application)
