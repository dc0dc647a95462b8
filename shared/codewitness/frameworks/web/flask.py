"""Flask and Quart, with Flask-RESTful and Flask-RESTX."""

from __future__ import annotations

from dataclasses import dataclass

from codewitness.frameworks.terms import Term, calls_in
from codewitness.frameworks.web.class_views import ClassView, Served, as_view_call
from codewitness.frameworks.web.findings import ANY, VERBS, WEBSOCKET, Filter, Framework, Middleware
from codewitness.frameworks.web.middleware import below, decorating, wrapping
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import Decorates
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import class_of


def _serve_class(
    reader: RouterReader, call: Term, on: RouterPart, url: str, view: ClassView, around: tuple[Middleware, ...] = ()
) -> None:
    served = {each.method: each for each in view.served()}
    for method in methods_in(call.argument(None, "methods") or view.attribute("methods")) or served:
        if (found := served.get(method) or served.get(ANY)) is not None:
            is_plain = method == ANY and not view.has_unknown_base
            reader.endpoint(
                call, on, ["GET" if is_plain else method], url, found.handler, **found.details(reader.file, around)
            )


class _AddRule(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        url, view = url_of(call.argument(0, "rule")), call.argument(2, "view_func")
        if view is not None and (made := as_view_call(view)) is not None:
            _serve_class(reader, call, on, url, ClassView.of(made.receiver), wrapping(reader.file, view, made))
        else:
            methods = methods_in(call.argument(None, "methods")) or ["GET"]
            served = Served(ANY, handler_of(view) if view else None)
            around = wrapping(reader.file, view, served.handler)
            reader.endpoint(call, on, methods, url, served.handler, **served.details(reader.file, around))


@dataclass(frozen=True)
class _Register(Rule):
    """A prefix that is given here takes the place of the blueprint's or namespace's own."""

    option: str

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given, prefix = call.argument(0, "blueprint", "ns"), call.argument(1, self.option)
        if given is not None and (child := reader.router(given)) is not None:
            reader.mount(call, on, child.key, url_of(prefix), replaces=bool(prefix and prefix.at))
        else:
            reader.unread(call, on)


class _Resource(Rule):
    """`add_resource(Class, *urls)`, or `route(*urls)` on the class."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        urls = call.arguments
        resource: Symbol | None = reader.decorated.get(call.at)
        if call.method == "add_resource" and urls:
            resource = class_of(urls.pop(0).value)
        if resource is None:
            reader.unread(call, on)
            return
        for url in urls:
            _serve_class(reader, call, on, url_of(url), ClassView(resource))


class _InitApp(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        if on.framework and (parent := reader.router(call.part(1))) is not None:
            reader.mount(call, parent, on.key)


class _Restful(Routing):
    def made(self, reader: RouterReader, call: Term, key: str, *, is_application: bool) -> RouterPart:
        if call.method == "Namespace":
            prefix = url_of(call.argument(2, "path") or call.argument(0, "name"))
            return reader.declare(key, self.framework, prefix, needs_parent=True)
        return super().made(reader, call, key, is_application=is_application)

    def read_file(self, reader: RouterReader) -> None:
        for call in calls_in(reader.file, ("Api",)):
            api, parent = reader.router(call), call.argument(0, "app")
            if api and parent and (on := reader.router(parent)):
                reader.mount(call, on, api.key)


class _Namespace(Rule):
    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on.under(url_of(call.argument(None, "path") or call.argument(0, "name")))


class _Flask(Routing):
    def read_file(self, reader: RouterReader) -> None:
        """A function that runs before each request may be empty, and only there for its other decorators."""
        file = reader.file
        for at, function in reader.decorated.items():
            mark = Term(file, at)
            if mark.expr.text in ("before_request", "before_app_request") and (on := reader.router(mark.part(0))):
                own = Middleware(function.name, file.path, function.definition.start_line)
                middleware = (*decorating(file, below(mark, function)), own)
                if mark.expr.text == "before_request":
                    reader.attach(mark, on, middleware, is_ordered=False)
                else:
                    reader.add(Filter(self.framework.name, middleware, reader.place(mark)))


FLASK = _Flask(
    Framework("Flask", serves_head=True),
    packages=("flask", "quart", "apiflask"),
    applications=("Flask", "Quart", "APIFlask"),
    routers=("Blueprint", "APIBlueprint"),
    prefix_option="url_prefix",
    methods={
        **{verb: Decorates(verb.upper()) for verb in VERBS},
        "route": Decorates(),
        "websocket": Decorates(WEBSOCKET),
        "add_url_rule": _AddRule(),
        "register_blueprint": _Register("url_prefix"),
    },
)
RESTFUL = _Restful(
    Framework("Flask-RESTful", serves_head=True),
    packages=("flask_restful", "flask_restx", "flask_restplus"),
    applications=(),
    routers=("Api", "Namespace"),
    prefix_option="prefix",
    methods={
        **dict.fromkeys(("add_resource", "resource", "route"), _Resource()),
        "add_namespace": _Register("path"),
        "namespace": _Namespace(),
        "init_app": _InitApp(),
    },
)
