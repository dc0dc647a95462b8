"""fetch, axios and supertest."""

from __future__ import annotations

from codewitness.frameworks import web
from codewitness.frameworks.clients.reader import ClientReader, under_base
from codewitness.frameworks.terms import Term, text_of
from codewitness.frameworks.web.findings import VERBS
from codewitness.graph.facts import Op

_FETCH = frozenset({"fetch", "node-fetch", "cross-fetch", "undici.fetch"})
_SUPERTEST = frozenset({"supertest", "supertest.agent"})


class JavaScriptClients(ClientReader):
    def read_call(self, call: Term) -> None:
        if self.file.sites[call.at].functions or not call.arguments:
            return
        name = call.method
        first, externals = call.arguments[0], self.file.sites[call.at].externals
        if not _FETCH.isdisjoint(externals):
            self.request(call, _method(call.argument(1)), first.text())
            return
        is_direct = name not in VERBS and name != "request"
        client = call.part(0) if is_direct else call.receiver
        if (base := _axios_base(client)) is not None:
            url = first.entry("url")
            method = name if name in VERBS else _method(first if url else call.argument(1))
            self.request(call, method, under_base(base, (url or first).text()))
            return
        made = client.origin()
        if name in VERBS and not _SUPERTEST.isdisjoint(made.callee_names()):
            self.request(call, name, first.text(), test=True, to=web.router_key(made.part(1)))


def _method(options: Term | None) -> str:
    if options is None:
        return "GET"
    method = options.entry("method")
    return method.text() if method else "GET" if options.origin().op == Op.CAST else options.text()


def _axios_base(client: Term) -> str | None:
    """The base URL of axios or of an instance of it. None for anything else."""
    if "axios" in client.names():
        return ""
    made = client.origin()
    if "axios.create" not in made.callee_names():
        return None
    settings = made.argument(0)
    if settings is None:
        return ""
    return text_of(settings.entry("baseURL")) if settings.origin().op == Op.CAST else settings.text()
