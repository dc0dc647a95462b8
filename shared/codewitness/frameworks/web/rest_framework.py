"""The routers of Django REST framework and of drf-nested-routers. Format suffixes such as `.json` are left out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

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


class _Action(NamedTuple):
    is_detail: bool
    method: str
    name: str
    path: str = ""
    url_name: str = ""


def _actions(view: ClassView) -> Iterator[_Action]:
    """The standard actions and those that `@action` adds."""
    for is_detail, method, name in _ACTIONS:
        yield _Action(is_detail, method, name, "", "detail" if is_detail else "list")
    methods = {name: each for name, each in view.members.items() if isinstance(each, Symbol)}
    marks = [(name, mark) for name, method in methods.items() for mark in decorators_of(method)]
    for name, mark in marks:
        if mark.method == "action":
            action = _described(name, mark)
            for method in methods_in(mark.argument(0, "methods")) or ["GET"]:
                yield action._replace(method=method)
            for other, mapping in marks:
                if mapping.dotted.startswith(f"{name}.mapping."):
                    yield action._replace(method=mapping.expr.text.upper(), name=other)


def _described(name: str, mark: Term) -> _Action:
    detail, path = mark.argument(1, "detail"), text_of(mark.argument(2, "url_path")) or name
    url_name = text_of(mark.argument(3, "url_name")) or name.replace("_", "-")
    return _Action(bool(detail and detail.flag()), "", name, path, url_name)


def _basename(register: Term, view: ClassView) -> str:
    """By default, the name of the queryset's model."""
    queryset = view.attribute("queryset")
    model = queryset.dotted.partition(".objects")[0].rpartition(".")[2] if queryset else ""
    return text_of(register.argument(2, "basename", "base_name")) or model.lower()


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
        marks = (mark for each in view.members.values() if isinstance(each, Symbol) for mark in decorators_of(each))
        if view.has_unknown_base or any(mark.method == "action" and mark.part(-1).op == Op.SPREAD for mark in marks):
            reader.unread(call, on)
        slash = router.argument(None, "trailing_slash") if router.is_call else None
        ending = "" if slash and slash.flag() is False else "/"
        lookup = text_of(view.attribute("lookup_url_kwarg") or view.attribute("lookup_field")) or "pk"
        base = joined(_parents(router), url_of(call.argument(0, "prefix")))
        for action in _actions(view):
            if (served := view.serving(action.method, action.name)) is not None:
                url = joined(joined(base, f"<{lookup}>" if action.is_detail else ""), action.path)
                details = served.details(reader.file) | {"name": f"{_basename(call, view)}-{action.url_name}"}
                reader.endpoint(call, on, [action.method], url and url + ending, served.handler, **details)


REST_FRAMEWORK = Routing(
    Framework("Django REST framework", is_ordered=True, serves_head=True),
    packages=("rest_framework", "rest_framework_nested"),
    applications=(),
    routers=("SimpleRouter", "DefaultRouter", "NestedSimpleRouter", "NestedDefaultRouter"),
    methods={"register": _Register()},
)
