"""Spring's TestRestTemplate and MockMvc."""

from __future__ import annotations

import re

from codewitness.frameworks.clients.testing.reader import ClientReader, LocalRequest
from codewitness.frameworks.terms import HOLE, Term, comes_from, imports
from codewitness.frameworks.web.findings import VERBS

_MOCK_REQUESTS = "org.springframework.test.web.servlet.request.MockMvcRequestBuilders"
_SENDER = re.compile(r"(get|post|patch|head|options)For[A-Z]\w+|(put|delete)|exchange|execute")
_VARIABLE = re.compile(r"\{[^{}]*\}")


class JavaClients(ClientReader):
    def read(self) -> list[LocalRequest]:
        if not imports(self.file, "org.springframework."):
            return []
        return super().read()

    def read_call(self, call: Term) -> None:
        name, given = call.method, call.arguments
        if not given:
            return
        if name in VERBS and (comes_from(call.part(0), _MOCK_REQUESTS) or "mvc" in call.receiver.expr.text.lower()):
            self.request(call, name, _VARIABLE.sub(HOLE, given[0].text()))
        elif (match := _SENDER.fullmatch(name)) and (types := call.receiver.types()):
            method = match[1] or match[2] or call.part(2).expr.text
            url = _VARIABLE.sub(HOLE, given[0].text())
            if "org.TestRestTemplate" in types and not url.startswith("http"):
                self.request(call, method, url)
