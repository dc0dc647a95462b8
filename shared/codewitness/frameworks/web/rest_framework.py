"""The routers of Django REST framework and of drf-nested-routers. Format suffixes such as `.json` are left out."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.terms import Term, decorators_of, text_of
from codewitness.frameworks.web.class_views import ClassView
from codewitness.frameworks.web.findings import Framework
from codewitness.frameworks.web.reader import MAX_DEPTH, RouterPart, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.graph.facts import Op
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import Symbol

_ACTIONS = (
    (False, "GET", "list"),
    (False, "POST", "create"),
    (True, "GET", "retrieve"),
    (True, "PUT", "update"),
    (True, "PATCH", "partial_update"),
    (True, "DELETE", "destroy"),
)
"""Whether each is about one object, and its HTTP method."""


def _actions(view: ClassView) -> Iterator[tuple[bool, str, str, str]]:
    """The standard actions and those that `@action` adds, each with its part of the URL last."""
    yield from ((*each, "") for each in _ACTIONS)
    methods = {name: each for name, each in view.members.items() if isinstance(each, Symbol)}
    marks = [(name, mark) for name, method in methods.items() for mark in decorators_of(method)]
    for name, action in marks:
        if action.method == "action":
            detail = action.argument(1, "detail")
            is_detail, path = bool(detail and detail.flag()), text_of(action.argument(2, "url_path")) or name
            for method in methods_in(action.argument(0, "methods")) or ["GET"]:
                yield is_detail, method, name, path
            for other, mark in marks:
                if mark.file.dotted(mark.at).startswith(f"{name}.mapping."):
                    yield is_detail, mark.expr.text.upper(), other, path


def _parents(router: Term) -> str:
    """The prefix that a nested router has from those around it."""
    prefix = ""
    for _ in range(MAX_DEPTH):
        if not router.method.startswith("Nested"):
            break
        lookup = text_of(router.argument(None, "lookup")) or "nested"
        prefix = joined(f"{text_of(router.argument(1, 'parent_prefix'))}/<{lookup}_pk>", prefix)
        router = (router.argument(0, "parent_router") or router.beside(0)).origin()
    return prefix


class _Register(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.argument(1, "viewset")
        if given is None or not (on.framework or call.part(1).op == Op.STRING):
            return
        view, router = ClassView.of(given), call.receiver.origin()
        if view.has_unknown_base:
            reader.unread(call, on)
        slash = router.argument(None, "trailing_slash") if router.is_call else None
        ending = "" if slash and slash.flag() is False else "/"
        lookup = text_of(view.attribute("lookup_url_kwarg") or view.attribute("lookup_field")) or "pk"
        base = joined(_parents(router), url_of(call.argument(0, "prefix")))
        for is_detail, method, name, path in _actions(view):
            if (served := view.serving(method, name)) is not None:
                url = joined(joined(base, f"<{lookup}>" if is_detail else ""), path)
                reader.endpoint(call, on, [method], url and url + ending, served.handler, uses=served.uses)


REST_FRAMEWORK = Routing(
    Framework("Django REST framework", is_ordered=True, serves_head=True),
    packages=("rest_framework", "rest_framework_nested"),
    applications=(),
    routers=("SimpleRouter", "DefaultRouter", "NestedSimpleRouter", "NestedDefaultRouter"),
    methods={"register": _Register()},
)
