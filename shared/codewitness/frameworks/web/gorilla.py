"""gorilla/mux."""

from __future__ import annotations

from dataclasses import dataclass

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.middleware import wrapping
from codewitness.frameworks.web.net_http import mount_handler
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Group, Use


class _Methods(Rule):
    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on._replace(methods=tuple(method for each in call.arguments for method in methods_in(each)))


@dataclass(frozen=True)
class _GorillaHandler(Rule):
    """The other conditions of a route may come before or after its handler."""

    takes_url: bool

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        handler = call.part(-1)
        if mount_handler(reader, call, on, handler):
            return
        after = list(reader.chain_after(call))
        for later in after:
            if later.method in ("Methods", "Path", "PathPrefix"):
                on = GORILLA.methods[later.method].result(later, on) or on
        function = handler_of(handler)
        names = {*reader.file.dotted(call.at).split("."), *(each.method for each in after)}
        reader.endpoint(
            call,
            on,
            on.methods or [ANY],
            url_of(call.argument(0)) if self.takes_url else "",
            function,
            middleware=wrapping(reader.file, handler, function),
            is_subtree="PathPrefix" in names and "Subrouter" not in names,
            is_constrained=not names.isdisjoint(("Queries", "Headers", "Host", "MatcherFunc")),
        )


GORILLA = Routing(
    Framework("gorilla/mux", is_ordered=True),
    packages=("github.com/gorilla/mux",),
    applications=("NewRouter", "Router"),
    routers=("Route",),
    methods={
        **dict.fromkeys(("Handle", "HandleFunc"), _GorillaHandler(takes_url=True)),
        **dict.fromkeys(("Handler", "HandlerFunc"), _GorillaHandler(takes_url=False)),
        **dict.fromkeys(("Path", "PathPrefix"), Group()),
        "Methods": _Methods(),
        "Use": Use(is_ordered=False),
        **dict.fromkeys(("Subrouter", "NewRoute", "StrictSlash", "SkipClean", "UseEncodedPath", "Name"), SAME),
        **dict.fromkeys(("Host", "Schemes", "Headers", "Queries", "MatcherFunc"), SAME),
    },
)
