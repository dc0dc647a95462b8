"""What FastAPI runs for a function: its dependencies, and the models that check its request and shape its response."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.terms import Term, decorators_of, lineage, short
from codewitness.frameworks.wiring import injection
from codewitness.graph.facts import NAMING_OPS, Op, Role
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, Type, class_of

_DEPENDS = frozenset({"fastapi.Depends", "fastapi.Security"})
_ROUTES = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "api_route", "websocket"})
_MODELS = ("pydantic.", "sqlmodel.", "ninja.")
_HOLDS_TYPES = (Op.SUBSCRIPT, Op.APPLY, Op.EITHER, Op.BINARY, Op.COLLECTION)
_MAX_PARTS = 100


def _is_depends(term: Term) -> bool:
    return term.is_call and not _DEPENDS.isdisjoint(map(short, term.callee_names()))


def run_by(given: Term) -> list[Symbol]:
    """The functions that calling a dependency runs. For `require("admin")`, the one that the factory returns."""
    if (function := given.function()) is not None:
        return [function]
    value = given.value
    name = "__init__" if isinstance(value, Type) else "__call__"
    found = given.file.policy.member(value, name, Role.CALLEE) if value and class_of(value) else None
    return [found.symbol] if found and found.symbol and found.symbol.label == "Function" else []


def listed_dependencies(call: Term) -> list[Term]:
    """What is given to `Depends` in `dependencies=[Depends(f)]`."""
    listed = call.argument(None, "dependencies") if call.is_call else None
    marks = [each.origin() for each in listed.items()] if listed else []
    return [given for mark in marks if _is_depends(mark) and (given := mark.argument(0, "dependency"))]


def _parts_of(annotation: Term) -> list[Term]:
    """The types and marks within an annotation, through aliases."""
    pending, found = [annotation], []
    for term in pending:
        origin = term.origin() if term.op in NAMING_OPS else term
        if origin.op in _HOLDS_TYPES and len(pending) < _MAX_PARTS:
            pending += origin.parts
        elif origin.at:
            found.append(origin)
    return found


def dependencies_of(function: Symbol) -> Iterator[tuple[str, Term]]:
    """What is given to `Depends` for each parameter, with that one's name."""
    file = function.file
    for parameter in function.definition.parameters:
        parts = _parts_of(Term(file, parameter.type)) + _parts_of(Term(file, parameter.default))
        for mark in filter(_is_depends, parts):
            # With no argument, it makes an object of the parameter's class.
            given = mark.argument(0, "dependency")
            yield from ((parameter.name, each) for each in ([given] if given else filter(run_by, parts)))


def _provider(given: Term) -> Symbol | str | None:
    """The function or class that is named, or for `require("admin")` the factory."""
    named = given.head
    return named.symbol or min(named.names(), default=None)


def _is_model(of: Symbol) -> bool:
    ancestors = of.file.policy.ancestors(Instance(of))
    return any(isinstance(each.of, str) and each.of.startswith(_MODELS) for each in ancestors)


def _model_members(handler: Symbol, route: Term) -> Iterator[Symbol]:
    """The fields and validators of a handler's models, with those that they inherit and those of nested models."""
    file, definition = handler.file, handler.definition
    given = [each for each in definition.parameters if not _is_depends(Term(file, each.default).origin())]
    annotations = [Term(file, each.type) for each in given]
    annotations.append(route.argument(None, "response_model") or Term(file, definition.type))
    seen: set[Symbol] = set()
    for annotation in annotations:
        parts = _parts_of(annotation)
        for of in () if any(map(_is_depends, parts)) else (class_of(each.value) for each in parts):
            if of is not None and of not in seen and _is_model(of):
                seen.add(of)
                for member, declared in _members(of):
                    annotations.append(declared)
                    yield member


def _members(model: Symbol) -> Iterator[tuple[Symbol, Term]]:
    """Each with its declared type. A relationship of SQLModel's is neither checked nor sent."""
    seen: set[str] = set()
    for ancestor in lineage(model):
        file = ancestor.file
        for name, (binding, *_) in ancestor.body.names.items() if ancestor.body else ():
            if name not in seen and binding.definition >= 0 and Term(file, binding.value).method != "Relationship":
                seen.add(name)
                member = file.symbols[binding.definition]
                marks = " ".join(map(file.dotted, member.definition.decorators))
                if member.label == "Variable" or any(each in marks for each in ("validator", "serializer", "computed")):
                    yield member, Term(file, binding.type)


def link(graph: GraphBuilder, file: File) -> None:
    if not _may_use_fastapi(file):
        return
    for function in file.symbols:
        if function.label != "Function" or not function.is_node:
            continue
        line = function.definition.start_line
        slots = list(dependencies_of(function))
        for slot in slots:
            injection.add_edge(graph, function, _provider(slot[1]), slot, line)
        listed = [each for decorator in decorators_of(function) for each in listed_dependencies(decorator)]
        for given in [*(each for _, each in slots), *listed]:
            for dependency in run_by(given):
                graph.edge("CALLS", function.id, dependency.id, line, "inferred")
        for route in decorators_of(function):
            for member in _model_members(function, route) if route.method in _ROUTES else ():
                if member.label == "Function":
                    graph.edge("CALLS", function.id, member.id, line, "inferred")
                else:
                    graph.edge("REFERENCES", function.id, member.id, line)


def _may_use_fastapi(file: File) -> bool:
    """A file may take its router, and aliases of its dependencies, from the project's other files."""
    if any(
        file.exprs[at].op == Op.CALL and file.facts.callee_name(at) in _ROUTES
        for each in file.symbols
        for at in each.definition.decorators
    ):
        return True
    imported = (file.exprs[each.target] for each in file.facts.imports)
    modules = (file.exprs[each.parts[0]].text if each.op == Op.IMPORTED else each.text for each in imported)
    return any("fastapi" in module or "dep" in module for module in modules)
