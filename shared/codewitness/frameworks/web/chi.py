"""chi."""

from __future__ import annotations

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.reader import RouterPart, handler_of, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import Group, Serve, Use, router_within, verbs


class _ChiMount(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        prefix, child = url_of(call.argument(0)), router_within(reader, call.part(2))
        if child is not None:
            reader.mount(call, on, child.key, prefix)
        elif (handler := handler_of(call.part(2))) is not None:
            reader.endpoint(call, on, [ANY], prefix, handler, is_subtree=True)


CHI = Routing(
    Framework("chi"),
    packages=("github.com/go-chi/chi",),
    applications=("NewRouter", "NewMux", "Mux"),
    routers=("Router",),
    methods={
        **verbs(str.title),
        **dict.fromkeys(("Handle", "HandleFunc"), Serve(ANY)),
        **dict.fromkeys(("Method", "MethodFunc"), Serve()),
        "Route": Group(callback_at=1),
        "Group": Group(prefix_at=None, callback_at=0),
        "Mount": _ChiMount(),
        "With": Group(prefix_at=None),
        "Use": Use(),
    },
)
