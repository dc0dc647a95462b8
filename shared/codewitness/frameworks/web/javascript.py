"""Express."""

from __future__ import annotations

from codewitness.frameworks.terms import Term, text_of
from codewitness.frameworks.web.findings import ANY, VERBS
from codewitness.frameworks.web.reader import RouteReader, RouterPart, handler_of
from codewitness.graph.facts import Op
from codewitness.graph.url_patterns import joined

_ROUTING = VERBS | {"all"}
_TYPES = frozenset({"express.Express", "express.Application", "express.Router", "express.IRouter"})
_TEXTS = (Op.STRING, Op.TEMPLATE, Op.BINARY)


class JavaScriptReader(RouteReader):
    def read_call(self, call: Term) -> None:
        name, site = call.method, self.file.sites[call.at]
        if site.functions or not call.arguments:
            return
        if name in _ROUTING:
            self._read_route(call, ANY if name == "all" else name.upper())
        elif name == "use":
            self._read_use(call)

    def is_router_type(self, term: Term) -> bool:
        return not _TYPES.isdisjoint(term.types())

    def may_be_router(self, argument: int) -> bool:
        if self.file.exprs[argument].op != Op.NAME:
            return False
        term = Term(self.file, argument)
        return term.value is None or self.is_router_type(term)

    def made(self, origin: Term, depth: int) -> RouterPart | None:
        names = origin.callee_names()
        if "express" in names or "express.Router" in names:
            return self.declare(self.key(origin), is_application="express" in names)
        if origin.method in _ROUTING or origin.method in ("use", "route"):
            on = self.router(origin.receiver._replace(variable=origin.variable), depth + 1)
            if on and origin.method == "route":
                return RouterPart(on.key, joined(on.prefix, text_of(origin.argument(0))))
            return on
        return None

    def _read_route(self, call: Term, method: str) -> None:
        given = call.arguments
        if not (on := self.router(call.receiver)):
            return
        last = given[-1].items()[-1:]
        handler = handler_of(last[0]) if last else None
        if on.prefix:
            self.endpoint(call, on, [method], "", handler)
        elif len(given) > 1:
            for url in (each.text() for each in given[0].items()):
                if url.startswith(("/", "*")) or "/" in url:
                    self.endpoint(call, on, [method], url, handler)

    def _read_use(self, call: Term) -> None:
        if not (parent := self.router(call.receiver)):
            return
        given = call.arguments
        children = [self.router(each) for each in given]
        paths = given[0].items()
        has_path = len(given) > 1 and children[0] is None and not _is_middleware(paths[0] if paths else given[0])
        for prefix in [each.text() for each in paths] if has_path else [""]:
            for child in filter(None, children):
                self.mount(call, parent, child, prefix)


def _is_middleware(term: Term) -> bool:
    found = term.origin()
    return found.op not in _TEXTS and (found.is_call or found.op == Op.DEFINITION or term.function() is not None)
