"""Spring MVC and WebFlux controllers, in Java and Kotlin."""

from __future__ import annotations

from codewitness.frameworks.classes import decorator
from codewitness.frameworks.web.controllers import Controllers, methods_of
from codewitness.frameworks.web.findings import ANY, VERBS, Framework
from codewitness.frameworks.web.reader import RouteReader
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance


class _Spring(Controllers):
    def is_controller(self, symbol: Symbol) -> bool:
        """Before Spring 6, any bean with a mapping on its class is one."""
        is_bean = self.annotations(symbol, ("Component", "Service")) and self.annotations(symbol, self.prefixes)
        return bool(is_bean) or super().is_controller(symbol)

    def read_controller(self, reader: RouteReader, controller: Symbol) -> None:
        super().read_controller(reader, controller)
        # The build often generates the interface that has the mappings, from an OpenAPI document.
        outside = [
            each.of for each in controller.file.policy.ancestors(Instance(controller)) if isinstance(each.of, str)
        ]
        names = [*outside, *map(controller.file.dotted, controller.definition.interfaces)]
        overrides = [
            versions[0]
            for versions in methods_of(controller)
            if len(versions) == 1 and not self.annotations(versions[0], self.verbs) and _is_override(versions[0])
        ]
        if overrides and any(name.endswith(("Api", "Resource", "Operations", "Service")) for name in names):
            reader.unread(controller, reader.declare(controller.id, self.framework))


def _is_override(method: Symbol) -> bool:
    return method.has("override") or decorator(method, "Override") is not None


SPRING = _Spring(
    Framework("Spring", serves_head=True),
    packages=("org.springframework.",),
    marks=("Controller", "RestController", "RepositoryRestController", "BasePathAwareController"),
    prefixes=("RequestMapping", "HttpExchange"),
    verbs={
        **{f"{verb.title()}{suffix}": verb.upper() for verb in VERBS for suffix in ("Mapping", "Exchange")},
        "RequestMapping": ANY,
        "HttpExchange": ANY,
    },
    unread=("addPathPrefix", "addViewController", "addRedirectViewController", "registerMapping"),
)
MICRONAUT = Controllers(
    Framework("Micronaut", serves_head=True),
    packages=("io.micronaut.http.annotation",),
    marks=("Controller",),
    prefixes=("Controller",),
    verbs={verb.title(): verb.upper() for verb in VERBS},
    path_options=("value", "uri", "uris"),
)
