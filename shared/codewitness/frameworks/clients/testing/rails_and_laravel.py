"""The requests that the test cases of Rails and Laravel make through their own methods."""

from __future__ import annotations

from codewitness.frameworks.clients.testing.reader import ClientReader, LocalRequest, route_name
from codewitness.frameworks.terms import HOLE, Term
from codewitness.frameworks.web.findings import VERBS
from codewitness.graph.facts import Op


class _InTests(ClientReader):
    def read(self) -> list[LocalRequest]:
        return super().read() if self.file.policy.is_test_file(self.file) else []


class RailsClient(_InTests):
    """A path helper such as `posts_path`, or the name of an action, is an address that is not known."""

    callees = VERBS | {"visit"}

    def read_call(self, call: Term) -> None:
        if call.part(0).op == Op.NAME and call.arguments and not call.part(0).function():
            url = call.part(1).text()
            self.request(call, "GET" if call.method == "visit" else call.method, url if "/" in url else HOLE)


class LaravelClient(_InTests):
    callees = frozenset({*VERBS, *(f"{verb}Json" for verb in VERBS), "json", "call"})

    def read_call(self, call: Term) -> None:
        start, given = call, call.arguments
        while start.receiver.is_call:
            start = start.receiver
        method = call.method.removesuffix("Json")
        if method not in VERBS and given:
            method = given.pop(0).text()
        if start.receiver.op != Op.SELF or not given or method.lower() not in VERBS or call.part(0).function():
            return
        if named := route_name(given[0], ("route",)):
            self.request_by_name(call, method, named)
        else:
            self.request(call, method, given[0].text())
