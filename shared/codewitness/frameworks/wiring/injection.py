"""What a class is given by a container or by whoever assembles it: constructor parameters and marked members."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.classes import attributes, classes_in, declared_type, decorator, members
from codewitness.frameworks.terms import Term, written
from codewitness.graph.facts import Op
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance

_MANAGED = """
    Component Service Repository Controller RestController Configuration ControllerAdvice RestControllerAdvice Named
    Singleton ApplicationScoped RequestScoped Injectable injectable Resolver Directive WebSocketGateway Processor
""".split()  # noqa: SIM905
_MARKS = ("Autowired", "Inject", "Resource", "PersistenceContext", "EJB", "InjectRepository")
_SERVICE = re.compile(
    r"I(?!Enumerable|(ReadOnly)?(List|Collection|Dictionary|Set))[A-Z][a-z]\w*"
    r"|\w*(Service|Repository|Client|Manager|DbContext|Gateway|Dao)"
)
"""Where no annotation tells, a class that takes such a type is taken to be assembled."""


def link(graph: GraphBuilder, file: File) -> None:
    if file.language in ("go", "rust"):
        return
    for receiver in classes_in(file):
        for name, declared, line in _given_to(receiver):
            if declared.at and declared.op != Op.BUILTIN:
                value = file.policy.type_at(file, declared.at)
                add_edge(graph, receiver, value.of if isinstance(value, Instance) else None, (name, declared), line)


def add_edge(
    graph: GraphBuilder, receiver: Symbol, given: Symbol | str | None, slot: tuple[str, Term], line: int
) -> None:
    """`slot` is the name of the parameter or field, with its type or its provider."""
    file, (name, declared) = receiver.file, slot
    target = given and (given.id if isinstance(given, Symbol) else graph.external(file, given))
    if target:
        graph.edge("INJECTS", receiver.id, target, line)
        slots = graph.edges["INJECTS", receiver.id, target].properties.setdefault("slots", [])
        slots.append(f"{name}: {written(declared)}")
    else:
        reason, names = f"it is not known what `{written(declared)}` is", (_type_name(declared),)
        graph.gap(Gap("runtime_value", file.path, line, reason, ("INJECTS",), names, holder=receiver.id))


def _given_to(receiver: Symbol) -> Iterator[tuple[str, Term, int]]:
    """The name, type and line of each."""
    own = members(receiver)
    constructors = [receiver, *(each for each in own if each.definition.kind == "constructor")]
    slots = [slot for each in constructors for slot in _parameters(each)]
    if receiver.definition.decorators:
        slots += map(_field, _set_by_lombok(receiver, own))
    is_managed = decorator(receiver, *_MANAGED) or any(decorator(each, *_MARKS) for each in constructors)
    if is_managed or any(_SERVICE.fullmatch(_type_name(declared)) for _, declared, _ in slots):
        yield from slots
    for member in own:
        if member.definition.decorators and member not in constructors and decorator(member, *_MARKS):
            yield from _parameters(member) or [_field(member)]
    for name, value in attributes(receiver).items() if is_managed else ():
        if value.method == "inject":
            yield name, value.part(1), value.expr.line


def _parameters(function: Symbol) -> list[tuple[str, Term, int]]:
    file, definition = function.file, function.definition
    return [(each.name, Term(file, each.type), definition.start_line) for each in definition.parameters if each.type]


def _field(field: Symbol) -> tuple[str, Term, int]:
    return field.name, declared_type(field), field.definition.start_line


def _set_by_lombok(receiver: Symbol, own: list[Symbol]) -> list[Symbol]:
    """The fields that a generated constructor takes."""
    fields = [each for each in own if each.label == "Variable" and not each.has("static")]
    if decorator(receiver, "AllArgsConstructor"):
        return fields
    if decorator(receiver, "RequiredArgsConstructor"):
        return [each for each in fields if each.has("final") and each.name not in attributes(receiver)]
    return []


def _type_name(declared: Term) -> str:
    return (declared.part(0) if declared.op == Op.APPLY else declared).expr.text
