"""Reads the frameworks whose routes are annotations on a class and its methods. Each gives a `Controllers` table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from codewitness.frameworks.terms import Term, calls_in, decorators_of, imports, lineage
from codewitness.frameworks.web.findings import ANY, Framework, Middleware
from codewitness.frameworks.web.middleware import annotating
from codewitness.frameworks.web.reader import RouteReader, RouterPart, methods_in
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import class_of

_ACCESS_RULE = re.compile("PreAuthorize|Secured|RolesAllowed|PermitAll|DenyAll")


@dataclass(frozen=True)
class Controllers:
    """Annotations are given by their last names. A framework overrides the methods where it differs."""

    framework: Framework
    packages: tuple[str, ...]
    """An annotation counts only in a file that imports from one of these."""
    marks: tuple[str, ...]
    """Those that make a class a controller."""
    prefixes: tuple[str, ...]
    """Those that give a class its path."""
    verbs: Mapping[str, str]
    """Those that make a method a route, each with its HTTP method. ANY leaves that to the option `method`."""
    paths: tuple[str, ...] = ()
    """Those that give a method its path, where the verb does not."""
    path_options: tuple[str, ...] = ("value", "path")
    unread: tuple[str, ...] = ()
    """The functions that add or move routes when code calls them, and does not use them as annotations."""

    def read(self, reader: RouteReader) -> None:
        for symbol in reader.file.symbols:
            if symbol.label == "Class" and symbol.is_node and self.is_controller(symbol):
                self.read_controller(reader, symbol)
        calls = calls_in(reader.file, self.unread) if self.unread else []
        if calls and imports(reader.file, *self.packages):
            annotations = {at for symbol in reader.file.symbols for at in symbol.definition.decorators}
            for call in (each for each in calls if each.at not in annotations and each.part(0).function() is None):
                reader.unread(call, reader.declare(reader.file.id, self.framework))

    def is_controller(self, symbol: Symbol) -> bool:
        definition = symbol.definition
        if definition.kind == "interface" or symbol.has("abstract"):
            return False
        may_be = definition.decorators or definition.bases or definition.interfaces
        return bool(may_be) and self.inherited(lineage(symbol), self.marks) is not None

    def read_controller(self, reader: RouteReader, controller: Symbol) -> None:
        on = reader.declare(controller.id, self.framework)
        outer = self.inherited(lineage(controller), self.prefixes)
        for prefix in self.paths_of(outer):
            self.read_methods(reader, controller, on.under(prefix), controller)

    def read_methods(self, reader: RouteReader, controller: Symbol, on: RouterPart, declared: Symbol) -> None:
        """`declared` is the class of this file that stands for the routes which other files' methods give."""
        outer = self.inherited(lineage(controller), self.prefixes)
        for versions in methods_of(controller):
            handler = versions[0]
            nearest = handler if handler.file is reader.file else declared
            annotated = next((each for each in versions if self.annotations(each, self.verbs)), None)
            for verb in self.annotations(annotated, self.verbs) if annotated else ():
                where = verb if verb.file is reader.file and verb.expr.line else nearest
                paths = self.paths_of(self.inherited(versions, self.paths) if self.paths else verb)
                if annotated and paths == [""] and not self.paths:
                    paths = self.paths_of(_standing_for(verb, annotated))
                middleware = self.middleware(reader.file, controller, versions)
                for path, details in product(paths, self.details(controller, handler)):
                    methods = self.methods(verb, outer)
                    reader.endpoint(where, on, methods, path, handler, middleware=middleware, **details)

    def middleware(self, file: File, controller: Symbol, versions: list[Symbol]) -> tuple[Middleware, ...]:
        """`versions` are a handler and what it overrides. Its rule of access takes the place of its class's."""
        own, shared = annotating(file, versions), annotating(file, lineage(controller))
        has_rule = any(map(_ACCESS_RULE.match, (each.text for each in own)))
        return (*(each for each in shared if not (has_rule and _ACCESS_RULE.match(each.text))), *own)

    def details(self, controller: Symbol, handler: Symbol) -> list[dict[str, Any]]:
        """Further fields of `Endpoint`. A method gives a route for each set of them."""
        return [{}]

    def methods(self, verb: Term, outer: Term | None) -> list[str]:
        if (own := self.verbs[verb.last_name]) != ANY:
            return [own]
        listed = (methods_in(each.argument(None, "method")) for each in (verb, outer) if each and each.is_call)
        return next(filter(None, listed), [ANY])

    def paths_of(self, annotation: Term | None) -> list[str]:
        if annotation is None or not annotation.is_call:
            return [""]
        named = annotation.argument(None, *self.path_options)
        given = [named] if named else annotation.arguments
        return [item.text() for each in given for item in each.items()] or [""]

    def annotations(self, symbol: Symbol, names: Collection[str]) -> list[Term]:
        """With those on the project's own annotations, which stand for them."""
        found = []
        for annotation in decorators_of(symbol):
            own = _own_class(annotation)
            candidates = decorators_of(own) if own else [annotation]
            found += [each for each in candidates if each.last_name in names and imports(each.file, *self.packages)]
        return found

    def inherited(self, symbols: list[Symbol], names: Collection[str]) -> Term | None:
        """The first such annotation on any of these."""
        return next((found for symbol in symbols for found in self.annotations(symbol, names)), None)


def _own_class(annotation: Term) -> Symbol | None:
    return class_of(annotation.head.value)


def _standing_for(verb: Term, method: Symbol) -> Term | None:
    """The method's annotation of the project's own that carries a verb. It takes the path in the verb's place."""
    return next(
        (each for each in decorators_of(method) if (own := _own_class(each)) and verb in decorators_of(own)), None
    )


def methods_of(controller: Symbol) -> Iterator[list[Symbol]]:
    """Each method that a class has or inherits, followed by those that it overrides."""
    found: dict[tuple[str, int, int], list[Symbol]] = {}
    for ancestor in lineage(controller):
        seen: list[tuple[str, int]] = []
        for method in ancestor.file.symbols:
            if method.owner is ancestor and method.label == "Function" and method.is_node:
                shape = method.name, len(method.definition.parameters)
                found.setdefault((*shape, seen.count(shape)), []).append(method)
                seen.append(shape)
    yield from found.values()
