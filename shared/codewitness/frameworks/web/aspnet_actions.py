"""ASP.NET Core's controllers: which methods are actions, and what their attributes say of their addresses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from codewitness.frameworks.terms import HOLE, Term, decorators_of, lineage, text_of
from codewitness.frameworks.web.aspnet_transformers import Spelling
from codewitness.frameworks.web.findings import ANY, VERBS
from codewitness.frameworks.web.reader import methods_in
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, class_of, instance_of

_MVC = "Microsoft.AspNetCore.Mvc."
_VERB_ATTRIBUTES = {f"Http{verb.title()}": verb.upper() for verb in sorted(VERBS)}
_TOKEN = re.compile(r"\[\[|\]\]|\[(controller|action|area)\]", re.IGNORECASE)
_PARAMETER = re.compile(r"\{(controller|action|area)(?![\w-])[^{}]*\}", re.IGNORECASE)
_OWN_POLICY = re.compile(r":(?!exists\b)\w+[=}]")
_NO_ACTIONS = frozenset({"Dispose", "OnActionExecuting", "OnActionExecuted", "OnActionExecutionAsync"})


class Action(NamedTuple):
    """One way to reach a method of a controller."""

    controller: Symbol
    handler: Symbol
    methods: list[str]
    template: str | None
    """None where the application's conventional routes give the address."""
    values: dict[str, str]
    """The names of its controller, action and area."""

    def url(self, spelling: Spelling | None) -> str:
        """Of an action with a template."""

        def fill(token: re.Match[str]) -> str:
            if not token[1]:
                return token[0][0]
            return (spelling or str)(self.values[token[1].lower()])

        return self._with_values(_TOKEN.sub(fill, self.template or ""), None)

    def conventional_url(self, pattern: str, defaults: dict[str, str], spelling: Spelling | None) -> str | None:
        """None if the pattern cannot lead here. What it does not ask for has to be its default."""
        asked = {name.lower() for name in _PARAMETER.findall(pattern)}
        for name, value in self.values.items():
            fits = bool(value) if name in asked else value.lower() == defaults.get(name, "").lower()
            if not fits:
                return None
        return self._with_values(pattern, spelling)

    def _with_values(self, pattern: str, spelling: Spelling | None) -> str:
        def fill(parameter: re.Match[str]) -> str:
            value = self.values[parameter[1].lower()]
            return spelling(value) if spelling and _OWN_POLICY.search(parameter[0]) else value

        return _PARAMETER.sub(fill, pattern)


def actions_of(controller: Symbol) -> Iterator[Action]:
    if not _can_be_constructed(controller) or not _is_controller(controller):
        return
    classes = [_attributes(each) for each in lineage(controller)]
    prefixes = next(filter(None, ([_template(each) for each in found.get("Route", ())] for found in classes)), [])
    area = next((text_of(found["Area"][0].argument(0)) for found in classes if "Area" in found), "")
    for method, attributes in _action_methods(controller):
        renamed = text_of(attributes["ActionName"][0].argument(0)) if "ActionName" in attributes else ""
        values = {
            "controller": controller.name.removesuffix("Controller"),
            "action": renamed or method.name.removesuffix("Async"),
            "area": area,
        }
        for template, methods in _selectors(attributes):
            for whole in _combined(prefixes, template):
                yield Action(controller, method, methods, whole, values)


def _attributes(symbol: Symbol) -> dict[str, list[Term]]:
    """MVC's attributes on a definition, by their short names. A class that extends one counts as that one."""
    parts = [symbol, *(scope.symbol for scope in symbol.attached if scope.symbol)]
    found: dict[str, list[Term]] = {}
    for attribute in (each for part in parts for each in decorators_of(part)):
        named = instance_of(attribute.head.value)
        line = attribute.file.policy.ancestors(named) if isinstance(named, Instance) else []
        name = next((each.of for each in line if isinstance(each.of, str) and each.of.startswith(_MVC)), None)
        if name is not None:
            found.setdefault(name.removeprefix(_MVC).removesuffix("Attribute"), []).append(attribute)
    return found


def _can_be_constructed(symbol: Symbol) -> bool:
    """Whether it is a public class, in no other, that needs no type arguments."""
    definition = symbol.definition
    if definition.kind != "class" or not symbol.is_node or symbol.owner or definition.type_parameters:
        return False
    return definition.is_public and not symbol.has("abstract") and not symbol.has("static")


def _is_controller(symbol: Symbol) -> bool:
    marks = {name for each in lineage(symbol) for name in _attributes(each)}
    if "NonController" in marks:
        return False
    outside = [each.of for each in symbol.file.policy.order(symbol) if isinstance(each.of, str)]
    if f"{_MVC}ControllerBase" in outside or marks & {"Controller", "ApiController"}:
        return True
    # Any class may be called a controller, and a package's base class may be one. Only a route shows that it is.
    may_be = outside or symbol.name.endswith("Controller")
    return bool(may_be) and ("Route" in marks or any(_has_route(found) for _, found in _action_methods(symbol)))


def _has_route(attributes: dict[str, list[Term]]) -> bool:
    return "Route" in attributes or not attributes.keys().isdisjoint(_VERB_ATTRIBUTES)


def _action_methods(controller: Symbol) -> Iterator[tuple[Symbol, dict[str, list[Term]]]]:
    """An override keeps the attributes of what it overrides, unless it has routes of its own."""
    policy = controller.file.policy
    replaced: set[Symbol] = set()
    classes = [each for each in lineage(controller) if each.definition.kind == "class"]
    methods = [each for of in classes for scope in policy.member_scopes(of) for each in policy.declared_in(scope)]
    for method in filter(_may_be_action, methods):
        if method in replaced:
            continue
        line = _overridden(method)
        attributes: dict[str, list[Term]] = {}
        replaced.update(line)
        for each in line:
            if not _has_route(attributes):
                attributes = _attributes(each) | attributes
        is_outside_override = line[-1].has("override") and not _has_route(attributes)
        if "NonAction" not in attributes and not is_outside_override:
            yield method, attributes


def _overridden(method: Symbol) -> list[Symbol]:
    """The method, and those that it replaces in its base classes."""
    line = [method]
    for each in line:
        above = next(each.file.policy.overridden(each), None) if each.has("override") else None
        if above is not None and above not in line:
            line.append(above)
    return line


def _may_be_action(method: Symbol) -> bool:
    definition = method.definition
    is_plain = {"static", "abstract", "property", "indexer"}.isdisjoint(definition.modifiers)
    is_public_method = definition.kind == "method" and definition.is_public and not definition.type_parameters
    return is_plain and is_public_method and method.name not in _NO_ACTIONS


def _template(attribute: Term) -> str | None:
    if class_of(attribute.head.value) is not None:
        # The project's own attribute hands its base whatever it likes.
        return HOLE
    given = attribute.argument(0, "template") if attribute.is_call else None
    return given.text() if given else None


def _verbs(attributes: dict[str, list[Term]]) -> list[tuple[str | None, list[str]]]:
    verbs = [(_template(each), [verb]) for name, verb in _VERB_ATTRIBUTES.items() for each in attributes.get(name, ())]
    for each in attributes.get("AcceptVerbs", ()):
        route = each.argument(None, "Route")
        verbs.append(
            (route.text() if route else None, [verb for given in each.arguments for verb in methods_in(given)])
        )
    return verbs


def _selectors(attributes: dict[str, list[Term]]) -> list[tuple[str | None, list[str]]]:
    """Each template with its methods. A verb without a template limits the `Route` beside it, or stands alone."""
    verbs = _verbs(attributes)
    silent = sorted(verb for template, methods in verbs if template is None for verb in methods)
    found = [(template, methods) for template, methods in verbs if template is not None]
    routes = [(_template(each), silent or [ANY]) for each in attributes.get("Route", ())]
    if routes or (found and not silent):
        return [*routes, *found]
    return [(None, silent or [ANY]), *found]


def _combined(prefixes: list[str | None], template: str | None) -> list[str | None]:
    if not prefixes or (template is not None and template.startswith(("/", "~/"))):
        return [template and template.removeprefix("~")]
    return [joined((prefix or "").removeprefix("~"), template or "") for prefix in prefixes]
