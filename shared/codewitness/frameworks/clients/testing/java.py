"""Spring's MockMvc, TestRestTemplate and WebTestClient, and RestAssured."""

from __future__ import annotations

import re
from functools import cached_property

from codewitness.frameworks.clients.testing.reader import ClientReader, LocalRequest
from codewitness.frameworks.outside.provenance import calls_behind, described
from codewitness.frameworks.terms import HOLE, Term, comes_from, imports
from codewitness.frameworks.web.findings import VERBS

_MOCK_REQUESTS = "org.springframework.test.web.servlet.request.MockMvcRequestBuilders"
_SENDER = re.compile(r"(get|post|patch|head|options)For[A-Z]\w+|(put|delete)|exchange|execute")
_VARIABLE = re.compile(r"\{[^{}]*\}")


class JavaClients(ClientReader):
    def read(self) -> list[LocalRequest]:
        return super().read() if self._uses_rest_assured or imports(self.file, "org.springframework.") else []

    def read_call(self, call: Term) -> None:
        name, given = call.method, call.arguments
        if name in VERBS and self._uses_rest_assured and _is_sent_by_rest_assured(call):
            self.request(call, name, _url(given[0]) if given and not self._has_base_path else HOLE)
        elif not given:
            return
        elif name in VERBS and (comes_from(call.part(0), _MOCK_REQUESTS) or "mvc" in call.receiver.expr.text.lower()):
            self.request(call, name, _url(given[0]))
        elif name == "uri" and "WebTestClient" in described((verb := call.receiver.origin()).receiver):
            self.request(call, verb.method if verb.method in VERBS else verb.part(1).expr.text, _url(given[0]))
        elif (match := _SENDER.fullmatch(name)) and "org.TestRestTemplate" in call.receiver.types():
            url = _url(given[0])
            if not url.startswith("http"):
                self.request(call, match[1] or match[2] or call.part(2).expr.text, url)

    @cached_property
    def _uses_rest_assured(self) -> bool:
        return imports(self.file, "io.restassured")

    @cached_property
    def _has_base_path(self) -> bool:
        """RestAssured then puts it before every address."""
        return any(each.text in ("basePath", "setBasePath", "TestHTTPEndpoint") for each in self.file.exprs)


def _url(given: Term) -> str:
    return _VARIABLE.sub(HOLE, given.text())


def _is_sent_by_rest_assured(call: Term) -> bool:
    """As in `given().when().get(url)`. A second `get` in such a chain reads the response."""
    earlier = [each.method for each in calls_behind(call.receiver)]
    if not VERBS.isdisjoint(earlier):
        return False
    if {"given", "when", "with"}.intersection(earlier) or "RequestSpecification" in described(call.receiver):
        return True
    return comes_from(call.part(0), "io.restassured.RestAssured")
