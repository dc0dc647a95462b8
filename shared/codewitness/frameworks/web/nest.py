"""NestJS, with its global prefix, versions in the URL, and RouterModule."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from codewitness.frameworks.terms import HOLE, Term, calls_in, decorators_of, imports, lineage, text_of
from codewitness.frameworks.web.controllers import Controllers
from codewitness.frameworks.web.findings import ANY, VERBS, Configured, Filter, Framework, Middleware, Root, Selector
from codewitness.frameworks.web.middleware import acts, items_of, middleware_at
from codewitness.frameworks.web.reader import MAX_DEPTH, RouteReader, RouterPart, function_of, method_of, methods_in
from codewitness.graph.facts import Op
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, class_of

_HOOKS = {"UseGuards": "canActivate", "UseInterceptors": "intercept", "UsePipes": "transform", "UseFilters": "catch"}
_GLOBAL_HOOKS = ("use", "useGlobalGuards", "useGlobalInterceptors", "useGlobalPipes", "useGlobalFilters")


def _versions(given: Term) -> tuple[str, ...]:
    return tuple("" if each.expr.text == "VERSION_NEUTRAL" else each.text() for each in given.items())


def _is_object(term: Term) -> bool:
    return term.origin().op == Op.CAST


class _Nest(Controllers):
    def read(self, reader: RouteReader) -> None:
        if not imports(reader.file, *self.packages):
            return
        super().read(reader)
        for module in reader.file.symbols:
            for annotation in self.annotations(module, ("Module",)):
                listed = annotation.part(1).entry("controllers")
                for controller in filter(None, (class_of(each.value) for each in (listed.items() if listed else ()))):
                    reader.mount(annotation, RouterPart(module.id), controller.id)
        for call in calls_in(reader.file, ("register", "forRoutes")):
            if call.receiver.expr.text == "RouterModule":
                self._read_modules(reader, call.part(1), "", 0)
        if not reader.file.policy.is_test_file(reader.file):
            self._read_application(reader)
            self._read_filters(reader)
            _read_configuration(reader)

    def _read_modules(self, reader: RouteReader, routes: Term, prefix: str, depth: int) -> None:
        for route in routes.items() if depth < MAX_DEPTH else ():
            own = joined(prefix, text_of(route.entry("path")))
            if (module := class_of((route.entry("module") or route).value)) is not None and module.id:
                reader.declare(module.id, self.framework, own)
            if (children := route.entry("children")) is not None:
                self._read_modules(reader, children, own, depth + 1)

    def _read_application(self, reader: RouteReader) -> None:
        calls = {each.method: each for each in calls_in(reader.file, ("create", "setGlobalPrefix", "enableVersioning"))}
        is_made_here = any(each.receiver.expr.text == "NestFactory" for each in calls_in(reader.file, ("create",)))
        if not is_made_here and calls.keys() <= {"create"}:
            return
        details: dict[str, Any] = {}
        if (call := calls.get("setGlobalPrefix")) is not None:
            listed = call.part(2).entry("exclude")
            details["prefix"] = _configured_text(call.part(1))
            details["excluded"] = tuple(
                ((methods_in(each.entry("method")) or [ANY])[0], (each.entry("path") or each).text())
                for each in (listed.items() if listed else ())
            )
        if (call := calls.get("enableVersioning")) is not None:
            details |= _versioning(call.part(1))
        # A helper that sets the application up lies anywhere among its sources.
        folder = reader.file.folder if is_made_here else "".join(reader.file.folder.partition("src")[:2])
        reader.add(Root(self.framework.name, folder, **details))

    def is_controller(self, symbol: Symbol) -> bool:
        return bool(self.annotations(symbol, self.marks))

    def paths_of(self, annotation: Term | None) -> list[str]:
        if annotation is None or not _is_object(annotation.part(1)):
            return super().paths_of(annotation)
        path = annotation.part(1).entry("path")
        return [each.text() for each in path.items()] if path else [""]

    def details(self, controller: Symbol, handler: Symbol) -> list[dict[str, Any]]:
        own, outer = self.inherited([handler], ("Version",)), self.inherited(lineage(controller), self.prefixes)
        given = own.part(1) if own else outer.part(1).entry("version") if outer else None
        return [{"version": version} for version in (_versions(given) if given else (None,))]

    def middleware(self, file: File, controller: Symbol, versions: list[Symbol]) -> tuple[Middleware, ...]:
        """Each guard, interceptor, pipe and filter stands for itself."""
        found = []
        for annotation in (each for symbol in (*lineage(controller), versions[0]) for each in decorators_of(symbol)):
            if (hook := _HOOKS.get(annotation.method)) is None:
                found += [middleware_at(file, annotation)] if acts(annotation) else []
                continue
            for given in items_of(annotation.arguments):
                of = class_of(given.value)
                found.append(middleware_at(file, given, runs=[of and method_of(Instance(of), hook, of.file)]))
        return tuple(found)

    def _read_filters(self, reader: RouteReader) -> None:
        """What is set up for the whole application, and the middleware that modules apply to some routes."""

        def add(where: Term, given: Iterable[Term | None], *selectors: Any) -> None:
            middleware = tuple(middleware_at(reader.file, each) for each in items_of(given))
            reader.add(Filter(self.framework.name, middleware, reader.place(where), *selectors))

        for call in calls_in(reader.file, (*_GLOBAL_HOOKS, "Module", "forRoutes")):
            if call.method == "Module":
                for provider in items_of([call.part(1).entry("providers")]):
                    if (provider.entry("provide") or call).expr.text.startswith("APP_"):
                        add(call, map(provider.entry, ("useClass", "useExisting", "useValue")))
            elif call.method == "forRoutes":
                applied, excluded = call.receiver, list[Term]()
                while applied.method == "exclude":
                    applied, excluded = applied.receiver, excluded + applied.arguments
                if applied.method == "apply":
                    only = tuple(_selector(each, "/**") for each in items_of(call.arguments))
                    add(call, applied.arguments, only, tuple(_selector(each, "") for each in items_of(excluded)))
            elif call.method != "use" or (call.receiver.expr.text == "app" and len(call.arguments) == 1):
                add(call, call.arguments)


def _selector(given: Term, below: str) -> Selector:
    """From a controller, `{path, method}`, or a path with what lies `below` it."""
    if (controller := class_of(given.value)) is not None and controller.id and given.entry("path") is None:
        return Selector(target=controller.id)
    [method] = methods_in(given.entry("method")) or [ANY]
    return Selector(method, text_of(given.entry("path")) or given.text().rstrip("*") + below)


def _configured_text(term: Term) -> str:
    """With `${app.prefix}` for `config.get("app.prefix")` or `config.get("app").prefix`."""
    found = term.origin()
    names: list[str] = []
    while found.op == Op.ATTRIBUTE and len(names) < MAX_DEPTH:
        names.insert(0, found.expr.text)
        found = found.part(0).origin()
    if HOLE not in term.text() or found.method not in ("get", "getOrThrow"):
        return term.text()
    return "${" + ".".join([found.part(1).text(), *names]) + "}"


def _read_configuration(reader: RouteReader) -> None:
    """`registerAs("app", () => ({prefix: process.env.PREFIX || "api"}))`."""
    for call in calls_in(reader.file, ("registerAs",)):
        factory = function_of(call.part(2))
        if factory is None:
            continue
        for values in (Term(factory.file, each) for each in factory.file.policy.result_expressions(factory)):
            for name in values.entry_names():
                if HOLE not in (text := text_of(values.entry(name))) and re.search(
                    "prefix|path|base", name, re.IGNORECASE
                ):
                    reader.add(Configured(f"{call.part(1).text()}.{name}", text))


def _versioning(options: Term) -> dict[str, Any]:
    kind, prefix, default = (options.entry(name) for name in ("type", "prefix", "defaultVersion"))
    if kind is not None and kind.expr.text != "URI":
        return {}
    spelled = "v" if prefix is None else "" if prefix.flag() is False else prefix.text() or HOLE
    return {"version_prefix": spelled, "default_versions": _versions(default) if default else ("",)}


NEST = _Nest(
    Framework("NestJS", is_ordered=True, serves_head=True),
    packages=("@nestjs/",),
    marks=("Controller",),
    prefixes=("Controller",),
    verbs={**{verb.title(): verb.upper() for verb in VERBS}, "All": ANY, "Sse": "GET"},
    unread=("Controller", "All", *map(str.title, VERBS)),
)
