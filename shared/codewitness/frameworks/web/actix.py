"""Actix Web."""

from __future__ import annotations

from codewitness.frameworks.terms import Term, decorators_of, imports
from codewitness.frameworks.web.findings import ANY, VERBS, Framework
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Group, Serve, Use, verbs

_ACTIX = Framework("Actix Web", is_ordered=True)


class _Route(Rule):
    """`route("/a", web::get().to(handler))`. A resource has its URL already."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        methods, handler, step = [ANY], None, call.part(-1).origin()
        while step.is_call:
            if step.method in VERBS:
                methods = [step.method.upper()]
            elif step.method == "method":
                methods = methods_in(step.argument(0))
            elif step.method == "to":
                handler = handler_of(step.part(1))
            step = step.receiver
        reader.endpoint(call, on, methods, url_of(call.argument(0)) if len(call.arguments) > 1 else "", handler)


class _Service(Rule):
    """Takes a scope, a resource, a function with a routing attribute, or a tuple of these."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        for given in call.part(1).items():
            if (function := given.function()) is not None:
                reader.mount(call, on, function.id)
            elif (child := reader.router(given)) is not None:
                reader.mount(call, on, child.key)


class _Actix(Routing):
    def made(self, reader: RouterReader, call: Term, key: str, *, is_application: bool) -> RouterPart:
        return super().made(reader, call, key, is_application=is_application)._replace(path="")

    def read_file(self, reader: RouterReader) -> None:
        file = reader.file
        if not imports(file, "actix_web"):
            return
        for function in file.symbols:
            for attribute in decorators_of(function):
                name = attribute.method
                if (name in VERBS or name == "route") and attribute.arguments:
                    url, *rest = (each.text() for each in attribute.arguments)
                    methods = [name.upper()] if name in VERBS else [each for each in rest if each.lower() in VERBS]
                    on = reader.declare(function.id, _ACTIX, needs_parent=True)
                    reader.endpoint(function, on, methods or [ANY], url, function)


ACTIX = _Actix(
    _ACTIX,
    packages=("actix_web",),
    applications=("App",),
    routers=("scope", "Scope", "resource", "Resource", "ServiceConfig"),
    prefix_option=0,
    methods={
        **verbs(str.lower),
        "to": Serve(ANY),
        "route": _Route(),
        "service": _Service(),
        "configure": Group(prefix_at=None, callback_at=0),
        **dict.fromkeys(("wrap", "wrap_fn"), Use(is_ordered=False)),
        **dict.fromkeys(("app_data", "data", "guard", "name", "default_service"), SAME),
    },
)
