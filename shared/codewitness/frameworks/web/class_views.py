"""Python's class-based views: which HTTP methods a class serves, by its own methods and by the framework's."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from codewitness.frameworks.classes import written_bases
from codewitness.frameworks.terms import Term, decorators_of, lineage, written
from codewitness.frameworks.web.findings import ANY, VERBS, Middleware
from codewitness.frameworks.web.middleware import decorating, items_of, middleware_at
from codewitness.frameworks.web.reader import methods_in
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, class_of

_INHERITED = {
    "get": """TemplateView ListView BaseListView DetailView BaseDetailView ArchiveIndexView YearArchiveView
        MonthArchiveView WeekArchiveView DayArchiveView TodayArchiveView DateDetailView PasswordChangeDoneView
        PasswordResetDoneView PasswordResetCompleteView JavaScriptCatalog JSONCatalog""",
    "get post put": """FormView BaseFormView ProcessFormView CreateView BaseCreateView UpdateView BaseUpdateView
        LoginView PasswordChangeView PasswordResetView PasswordResetConfirmView""",
    "get post delete": "DeleteView BaseDeleteView",
    "get post put patch delete": "RedirectView",
    "post": "LogoutView ObtainAuthToken",
    "list": "ListModelMixin",
    "create": "CreateModelMixin",
    "retrieve": "RetrieveModelMixin",
    "update partial_update": "UpdateModelMixin",
    "destroy": "DestroyModelMixin",
    "list retrieve": "ReadOnlyModelViewSet",
    "list create retrieve update partial_update destroy": "ModelViewSet",
    "get list": "ListAPIView",
    "post create": "CreateAPIView",
    "get retrieve": "RetrieveAPIView",
    "put patch update partial_update": "UpdateAPIView",
    "delete destroy": "DestroyAPIView",
    "get post list create": "ListCreateAPIView",
    "get put patch retrieve update partial_update": "RetrieveUpdateAPIView",
    "get delete retrieve destroy": "RetrieveDestroyAPIView",
    "get put patch delete retrieve update partial_update destroy": "RetrieveUpdateDestroyAPIView",
    "": "View MethodView Resource APIView GenericAPIView ViewSet GenericViewSet",
}
"""The methods that the classes of Django and its REST framework give a view."""
_GIVEN = {name: methods.split() for methods, names in _INHERITED.items() for name in names.split()}
_PASSED_TO = {
    "get": ("list", "retrieve"),
    "post": ("create",),
    "put": ("update",),
    "patch": ("partial_update",),
    "delete": ("destroy",),
}
"""The actions to which the REST framework's generic views pass a request on."""
_HOOK = re.compile(r"(get|perform|form|filter|paginate|render|handle|check)_\w+|dispatch|setup|initial|test_func")
_WRITING_HOOK = re.compile(r"(perform|form)_\w+|get_success_url")
_LISTS = ("decorators", "method_decorators", "authentication_classes", "permission_classes", "throttle_classes")
_GUARDING_BASE = re.compile(r".*(Required|Passes|Permission|Login|Access|Auth|Csrf|CSRF|Staff|Admin|Only).*Mixin")
_ONLY_DESCRIBES = re.compile(r"action|api_view|extend_schema\w*|swagger\w*|(static|class)method|override")
DEFAULT_PERMISSIONS = "DEFAULT_PERMISSION_CLASSES"
"""The setting for the REST framework's views that list none."""


class Served(NamedTuple):
    method: str
    handler: Symbol | None
    """The class itself stands for a method that it inherits from the framework."""
    uses: tuple[str, ...] = ()
    view: ClassView | None = None

    def details(self, file: File, around: tuple[Middleware, ...] = ()) -> dict[str, Any]:
        """Further fields of its `Endpoint`. `around` wraps the view where its route is declared."""
        own = decorators_of(self.handler) if self.handler and self.handler.label == "Function" else []
        action = next((each for each in own if each.method == "action"), None)
        shared = self.view.middleware(file, action) if self.view else ()
        is_api = self.view.is_api if self.view else any(each.method == "api_view" for each in own)
        lists_permissions = (
            (self.view and self.view.attribute("permission_classes"))
            or (action and action.argument(None, "permission_classes"))
            or any(each.method == "permission_classes" for each in own)
        )
        acting = (each for each in own if not _ONLY_DESCRIBES.fullmatch(each.last_name))
        return {
            "uses": self.uses,
            "middleware": (*around, *shared, *decorating(file, acting)),
            "target": DEFAULT_PERMISSIONS if is_api and not lists_permissions else "",
        }


class ClassView:
    def __init__(self, own: Symbol | None, library_names: Iterable[str] = ()) -> None:
        self._class = own
        ancestors = [each.of for each in own.file.policy.ancestors(Instance(own))] if own else list(library_names)
        outside = [each.rpartition(".")[2] for each in ancestors if isinstance(each, str)]
        self._given = {method for name in outside for method in _GIVEN.get(name, ())}
        unknown = [
            each for each in outside if each not in _GIVEN and not re.search(r"Mixin$|^(object|Generic|ABC)$", each)
        ]
        self.has_unknown_base = bool(unknown) or not ancestors
        self.is_api = any(isinstance(each, str) and each.startswith("rest_framework.") for each in ancestors)
        self.members: dict[str, Term | Symbol] = {}
        for ancestor in reversed(lineage(self._class) if self._class else []):
            self._add_members(ancestor)

    @classmethod
    def of(cls, view: Term) -> ClassView:
        return cls(class_of(view.value), view.names())

    def _add_members(self, ancestor: Symbol) -> None:
        file = ancestor.file
        # What every view inherits is in sight only where the framework itself is indexed.
        if ancestor.body is None or (
            ancestor.name in ("View", "MethodView") and re.search(r"(django|flask)/views", file.path)
        ):
            return
        for name, bindings in ancestor.body.names.items():
            last = bindings[-1]
            symbol = file.symbols[last.definition] if last.definition >= 0 else None
            self.members[name] = symbol if symbol and symbol.label == "Function" else Term(file, last.value)

    def attribute(self, name: str) -> Term | None:
        found = self.members.get(name)
        return found if isinstance(found, Term) else None

    def middleware(self, file: File, action: Term | None) -> tuple[Middleware, ...]:
        """From the class's decorators, mixins and lists. An action's own lists take the place of these."""
        if self._class is None:
            return ()
        dispatch = self._method("dispatch")
        decorated = [*lineage(self._class), *filter(None, [dispatch])]
        found = decorating(file, (each for symbol in decorated for each in decorators_of(symbol) if _wraps(each)))
        needed = self.attribute("permission_required")
        for base in written_bases(self._class):
            if _GUARDING_BASE.fullmatch(name := base.expr.text):
                text = f"{name}({written(needed)})" if needed and "Permission" in name else name
                found += (middleware_at(file, base, text),)
        if (own := self._method("get_permissions")) is not None:
            found += (Middleware(own.name, own.file.path, 0),)
        lists = ((action and action.argument(None, name)) or self.attribute(name) for name in _LISTS)
        return found + decorating(file, items_of(lists))

    def _method(self, name: str) -> Symbol | None:
        found = self.members.get(name)
        return found.function() if isinstance(found, Term) else found

    def serving(self, method: str, name: str) -> Served | None:
        """How the class answers an HTTP method by its method or action of that name, if it does."""
        allowed = methods_in(self.attribute("http_method_names"))
        own = self._method(name)
        if (allowed and ANY not in allowed and method not in allowed) or (own is None and name not in self._given):
            return None
        passed_to = (self._method(each) for each in _PASSED_TO.get(name, ()) if each in self._given)
        handler = own or next(filter(None, passed_to), None) or self._class
        return Served(method, handler, self._hooks(method) if self._given else self._ids("dispatch"), self)

    def _hooks(self, method: str) -> tuple[str, ...]:
        names = [name for name in self.members if _HOOK.fullmatch(name)]
        return self._ids(*(name for name in names if method != "GET" or not _WRITING_HOOK.fullmatch(name)))

    def _ids(self, *names: str) -> tuple[str, ...]:
        return tuple(each.id for each in map(self._method, names) if each)

    def served(self) -> list[Served]:
        found = [each for verb in sorted(VERBS) if (each := self.serving(verb.upper(), verb))]
        if found and not self.has_unknown_base:
            return found
        dispatch = self._method("dispatch") or self._method("dispatch_request")
        return [*found, Served(ANY, dispatch or self._class, self._hooks(ANY), self)]


def _wraps(decorator: Term) -> bool:
    """Whether a decorator of a class or its `dispatch` holds for all methods."""
    name = decorator.argument(1, "name") if decorator.is_call else None
    return decorator.method == "method_decorator" and (name is None or name.text() == "dispatch")


def as_view_call(view: Term) -> Term | None:
    """`View.as_view()`, within whatever decorators are called around it."""
    call = view.origin()
    while call.op == Op.CALL and call.method != "as_view" and call.arguments:
        call = call.arguments[0]
    return call if call.method == "as_view" else None
