"""JAX-RS, as Jersey, RESTEasy, Quarkus and Dropwizard serve it."""

from __future__ import annotations

import re

from codewitness.frameworks.classes import decorator
from codewitness.frameworks.terms import lineage
from codewitness.frameworks.web.controllers import Controllers, methods_of
from codewitness.frameworks.web.findings import VERBS, Framework, Root
from codewitness.frameworks.web.reader import RouteReader, RouterPart
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import class_of

_MAX_LOCATORS = 5


class _JaxRs(Controllers):
    def read(self, reader: RouteReader) -> None:
        super().read(reader)
        for symbol in reader.file.symbols:
            for marker in self.annotations(symbol, ("ApplicationPath",)) if symbol.label == "Class" else ():
                module = re.sub(r"(^|/)src/.*", "", reader.file.path) if "src/" in reader.file.path else ""
                reader.add(Root(self.framework.name, module, self.paths_of(marker)[0].removesuffix("*")))

    def read_controller(self, reader: RouteReader, controller: Symbol) -> None:
        if decorator(controller, "RegisterRestClient"):
            return
        on = reader.declare(controller.id, self.framework)
        [prefix, *_] = self.paths_of(self.inherited(lineage(controller), self.prefixes))
        self._read_resource(reader, [controller], on.under(prefix))

    def _read_resource(self, reader: RouteReader, way: list[Symbol], on: RouterPart) -> None:
        """A method with a path and no verb locates a sub-resource: the class that it returns."""
        self.read_methods(reader, way[-1], on, way[0])
        for versions in methods_of(way[-1]):
            path, locator = self.inherited(versions, self.paths), versions[0]
            if path is not None and self.inherited(versions, self.verbs) is None:
                located = class_of(locator.file.policy.result_of(locator).value)
                if located is None or located in way or len(way) > _MAX_LOCATORS:
                    reader.unread(way[0], on)
                else:
                    self._read_resource(reader, [*way, located], on.under(self.paths_of(path)[0]))


JAX_RS = _JaxRs(
    Framework("JAX-RS", serves_head=True),
    packages=("jakarta.ws.rs", "javax.ws.rs"),
    marks=("Path",),
    prefixes=("Path",),
    verbs={verb.upper(): verb.upper() for verb in VERBS},
    paths=("Path",),
)
