"""Go's routers: net/http, Gin, Echo, chi, Fiber, gorilla/mux and httprouter."""

from __future__ import annotations

import re
from dataclasses import dataclass

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Group, Mounts, Serve, router_within, verbs

_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?(?:[^/\0]*(?=/))?(.*)", re.DOTALL)


def _mount_handler(reader: RouterReader, call: Term, on: RouterPart, handler: Term) -> bool:
    """A router that is given as a handler sees the whole path, less what StripPrefix takes off."""
    inner, stripped = handler.origin(), ""
    if "net/http.StripPrefix" in inner.callee_names():
        handler, stripped = inner.part(2), url_of(inner.part(1))
    child = router_within(reader, handler)
    if child is not None and child.framework:
        reader.mount(call, RouterPart(on.key), child.key, stripped)
    return child is not None and bool(child.framework)


class _Handle(Rule):
    """A pattern of net/http's: `[METHOD ][HOST]/PATH`."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        match = _PATTERN.fullmatch(url_of(call.argument(0)))
        if match and match[2] and not _mount_handler(reader, call, on, call.part(2)):
            url, handler = match[2].removesuffix("{$}"), handler_of(call.part(2))
            reader.endpoint(call, on, [match[1] or ANY], url, handler, is_subtree=match[2].endswith("/"))


class _ChiMount(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        prefix, child = url_of(call.argument(0)), router_within(reader, call.part(2))
        if child is not None:
            reader.mount(call, on, child.key, prefix)
        elif (handler := handler_of(call.part(2))) is not None:
            reader.endpoint(call, on, [ANY], prefix, handler, is_subtree=True)


class _Methods(Rule):
    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on._replace(methods=tuple(method for each in call.arguments for method in methods_in(each)))


@dataclass(frozen=True)
class _GorillaHandler(Rule):
    """The other conditions of a route may come before or after its handler."""

    takes_url: bool

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        handler = call.part(-1)
        if _mount_handler(reader, call, on, handler):
            return
        after = list(reader.chain_after(call))
        for later in after:
            if later.method in ("Methods", "Path", "PathPrefix"):
                on = GORILLA.methods[later.method].result(later, on) or on
        names = {*reader.file.dotted(call.at).split("."), *(each.method for each in after)}
        reader.endpoint(
            call,
            on,
            on.methods or [ANY],
            url_of(call.argument(0)) if self.takes_url else "",
            handler_of(handler),
            is_subtree="PathPrefix" in names and "Subrouter" not in names,
            is_constrained=not names.isdisjoint(("Queries", "Headers", "Host", "MatcherFunc")),
        )


NET_HTTP = Routing(
    Framework("net/http", serves_head=True),
    packages=("net/http",),
    applications=("NewServeMux", "ServeMux"),
    routers=(),
    methods={"Handle": _Handle(), "HandleFunc": _Handle()},
    functions={"Handle": _Handle(), "HandleFunc": _Handle()},
)
GIN = Routing(
    Framework("Gin"),
    packages=("github.com/gin-gonic/gin",),
    applications=("Default", "New", "Engine"),
    routers=("RouterGroup", "IRouter", "IRoutes"),
    methods={**verbs(str.upper), "Any": Serve(ANY), "Handle": Serve(), "Match": Serve(), "Group": Group(), "Use": SAME},
)
ECHO = Routing(
    Framework("Echo"),
    packages=("github.com/labstack/echo",),
    applications=("New", "Echo"),
    routers=("Group",),
    methods={
        **verbs(str.upper, handler_at=0),
        "Any": Serve(ANY, handler_at=0),
        "Add": Serve(handler_at=0),
        "Match": Serve(handler_at=0),
        "Group": Group(),
        "Host": SAME,
    },
)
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
        "With": SAME,
    },
)
FIBER = Routing(
    Framework("Fiber", is_ordered=True, serves_head=True),
    packages=("github.com/gofiber/fiber",),
    applications=("New", "App"),
    routers=("Router", "Group"),
    methods={
        **verbs(str.title),
        "All": Serve(ANY),
        "Add": Serve(),
        "Group": Group(),
        "Route": Group(callback_at=1),
        "Mount": Mounts(),
        "Use": Mounts(),
        "Name": SAME,
    },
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
        **dict.fromkeys(("Subrouter", "NewRoute", "StrictSlash", "SkipClean", "UseEncodedPath", "Name"), SAME),
        **dict.fromkeys(("Host", "Schemes", "Headers", "Queries", "MatcherFunc"), SAME),
    },
)
HTTPROUTER = Routing(
    Framework("httprouter"),
    packages=("github.com/julienschmidt/httprouter",),
    applications=("New", "Router"),
    routers=(),
    methods={**verbs(str.upper), **dict.fromkeys(("Handle", "Handler", "HandlerFunc"), Serve())},
)
ALL = (NET_HTTP, GIN, ECHO, CHI, FIBER, GORILLA, HTTPROUTER)
