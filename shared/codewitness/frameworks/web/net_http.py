"""Go's net/http."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.reader import RouterPart, handler_of, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import router_within

_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?(?:[^/\0]*(?=/))?(.*)", re.DOTALL)


def mount_handler(reader: RouterReader, call: Term, on: RouterPart, handler: Term) -> bool:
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
        if match and match[2] and not mount_handler(reader, call, on, call.part(2)):
            url, handler = match[2].removesuffix("{$}"), handler_of(call.part(2))
            reader.endpoint(call, on, [match[1] or ANY], url, handler, is_subtree=match[2].endswith("/"))


NET_HTTP = Routing(
    Framework("net/http", serves_head=True),
    packages=("net/http",),
    applications=("NewServeMux", "ServeMux"),
    routers=(),
    methods={"Handle": _Handle(), "HandleFunc": _Handle()},
    functions={"Handle": _Handle(), "HandleFunc": _Handle()},
)
