"""Fastify, with the folders that @fastify/autoload registers."""

from __future__ import annotations

import re
from itertools import accumulate, pairwise
from posixpath import basename, join, normpath

from codewitness.frameworks.terms import HOLE, Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.middleware import passed
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule, exported_callback
from codewitness.frameworks.web.rules import HOOK_OPTIONS, SAME, Serve, verbs
from codewitness.graph.facts import Op

_FASTIFY = Framework("Fastify", serves_head=True)
_AUTOLOAD = re.compile(r"(@fastify/|fastify-)autoload(\.\w+)?")


class _Route(Rule):
    """`route({method, url, handler})`."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.part(1)
        handler = given.method_entry("handler") or handler_of(given.entry("handler") or given.beside(0))
        url = given.entry("url") or given.entry("path")
        if url or on.framework:
            methods, middleware = methods_in(given.entry("method")), passed(reader.file, map(given.entry, HOOK_OPTIONS))
            reader.endpoint(call, on, methods, url_of(url) if url else HOLE, handler, middleware=middleware)

    def fits(self, call: Term) -> bool:
        return len(call.arguments) == 1


class _AddHook(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        if call.part(1).text() in HOOK_OPTIONS:
            reader.attach(call, on, passed(reader.file, call.arguments[1:]), is_ordered=False)


class _Register(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        plugin, options = call.part(1), call.part(2)
        if any(map(_AUTOLOAD.fullmatch, plugin.names())):
            self._autoload(reader, call, on, options)
        else:
            # fastify-plugin lets a plugin share its parent's context, in which a prefix has no effect.
            is_shared = any(each.startswith("fastify-plugin") for each in plugin.origin().callee_names())
            reader.hand_over(call, on, plugin, "" if is_shared else url_of(options.entry("prefix")))

    @staticmethod
    def _autoload(reader: RouterReader, call: Term, on: RouterPart, options: Term) -> None:
        written = (options.entry("dir") or options.beside(0)).text().removeprefix(HOLE)
        if not written or HOLE in written:
            reader.unread(call, on)
            return
        passed = options.entry("options")
        # An application that its command line starts is a plugin which nothing registers.
        root = on if on.framework else reader.declare(on.key, _FASTIFY)
        folder = normpath(join(reader.file.folder, written.lstrip("/")))
        reader.mount(call, root, f"Folder:{folder}", url_of(passed and passed.entry("prefix")))


class _Fastify(Routing):
    def read_file(self, reader: RouterReader) -> None:
        """A plugin's folders count only if autoload is given one of them. Each adds its name to the URL."""
        file = reader.file
        plugin = exported_callback(file) if reader.has_endpoints else None
        if plugin is None or not plugin.definition.parameters or not file.folder:
            return
        folders = [f"Folder:{each}" for each in accumulate(file.folder.split("/"), "{}/{}".format)]
        for outer, inner in pairwise(folders):
            reader.mount(None, RouterPart(outer), inner, re.sub("^_", ":", basename(inner)))
        own = file.scope.names.get("autoPrefix") or file.scope.names.get("export autoPrefix")
        prefix = Term(file, own[-1].value).text() if own and file.exprs[own[-1].value].op != Op.UNKNOWN else ""
        reader.mount(None, RouterPart(folders[-1]), reader.keys.of_parameter(plugin, 0), prefix)


FASTIFY = _Fastify(
    _FASTIFY,
    packages=("fastify",),
    applications=("", "fastify", "FastifyInstance"),
    routers=(),
    methods={
        **verbs(str.lower),
        "all": Serve(ANY),
        "route": _Route(),
        "register": _Register(),
        "addHook": _AddHook(),
        **dict.fromkeys(("withTypeProvider", "decorate", "setErrorHandler", "setNotFoundHandler"), SAME),
    },
)
