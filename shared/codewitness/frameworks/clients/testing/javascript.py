"""supertest."""

from __future__ import annotations

from codewitness.frameworks import web
from codewitness.frameworks.clients.testing.reader import ClientReader
from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import VERBS

_SUPERTEST = frozenset({"supertest", "supertest.agent"})


class JavaScriptClients(ClientReader):
    callees = VERBS

    def read_call(self, call: Term) -> None:
        made = call.receiver.origin()
        if call.arguments and not _SUPERTEST.isdisjoint(made.callee_names()):
            self.request(call, call.method, call.arguments[0].text(), to=web.router_key(made.part(1)))
