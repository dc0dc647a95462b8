"""Environment variables that code reads: itself, through helpers that take the name, or by a class of settings."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from codewitness.frameworks.classes import decorator
from codewitness.frameworks.environment import readers, settings_classes
from codewitness.frameworks.terms import HOLE, Term, once_per_symbol
from codewitness.graph.facts import NAMING_OPS, Op
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions

_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_SUGGESTS_A_HELPER = re.compile(r"env|conf|setting|secret|flag", re.IGNORECASE)
_SUGGESTS_A_NAME = re.compile(r"key|name|var|env|^k$", re.IGNORECASE)
_SPRING_SETTINGS = re.compile(r"(^|/)(application|bootstrap)(-[^/]+)?\.(properties|ya?ml)$")
_MAX_DEPTH = 16


class Helper(msgspec.Struct, array_like=True, tag=True, frozen=True):
    """A function that reads the variable which one of its parameters names."""

    parameter: str
    """The function's id, a space and the parameter's name."""
    template: str
    """The variable's name, with a HOLE for the parameter."""
    through: str = ""
    """The parameter of another function, if it only hands the name on to that."""


class Passed(msgspec.Struct, array_like=True, tag=True):
    """What may be the name of a variable, handed to one of the project's functions."""

    parameter: str
    name: str
    caller: str
    path: str
    line: int


class Application(msgspec.Struct, array_like=True, tag=True):
    """A Spring Boot application, which reads the variables that its settings files name."""

    holder: str
    path: str
    line: int


Finding = Helper | Passed | Application


def find(graph: GraphBuilder, file: File) -> Iterator[Finding]:
    for place, key in readers.reads(file):
        name = key if isinstance(key, str) else key.text()
        parameter = "" if isinstance(key, str) else _parameter_in(key, name)
        if parameter:
            yield Helper(parameter, name)
        else:
            _add(graph, name, file.caller_id(place.at), file.path, place.expr.line)
    for holder, field, name in settings_classes.fields(file):
        _add(graph, name, holder.id, file.path, field.definition.start_line)
    yield from _passed(file)
    for symbol in file.symbols if file.language in ("java", "kotlin") else ():
        if symbol.is_node and decorator(symbol, "SpringBootApplication"):
            yield Application(symbol.id, file.path, symbol.definition.start_line)


def join(graph: GraphBuilder, findings: list[Finding]) -> None:
    templates = _templates([each for each in findings if isinstance(each, Helper)])
    for each in findings:
        if isinstance(each, Passed):
            for template in sorted(templates.get(each.parameter, ())):
                _add(graph, template.replace(HOLE, each.name), each.caller, each.path, each.line)
    applications = [each for each in findings if isinstance(each, Application)]
    for path in filter(_SPRING_SETTINGS.search, graph.manifests):
        names = readers.placeholders(graph.manifests[path])
        owners = [each for each in applications if _module_of(each.path) == _module_of(path)]
        for reader, name in ((reader, name) for reader in owners for name in names):
            _add(graph, name, reader.holder, reader.path, reader.line)
        if names and not owners:
            graph.gap(
                Gap("unread_file", path, 0, "no application is known to read it", ("EnvVar", "READS_ENV"), tuple(names))
            )


def _add(graph: GraphBuilder, name: str, reader: str, path: str, line: int) -> None:
    if _NAME.fullmatch(name):
        graph.edge("READS_ENV", reader, graph.node("EnvVar", name, name), line)
    elif HOLE in name:
        reason = "only a run would tell which environment variable this reads"
        graph.gap(
            Gap("runtime_value", path, line, reason, ("EnvVar", "READS_ENV"), (name.replace(HOLE, "*"),), holder=reader)
        )


def _module_of(path: str) -> str:
    return f"/{path}".partition("/src/")[0]


def _templates(helpers: list[Helper]) -> dict[str, set[str]]:
    """For each parameter, the names of the variables that are read because of it."""
    found: dict[str, set[str]] = defaultdict(set)
    latest = {(each.parameter, each.template) for each in helpers if not each.through}
    callers = defaultdict(list)
    for each in helpers:
        callers[each.through].append(each)
    for _ in range(_MAX_DEPTH):
        for parameter, template in latest:
            found[parameter].add(template)
        onward = (
            (each.parameter, template.replace(HOLE, each.template))
            for parameter, template in latest
            for each in callers[parameter]
        )
        latest = {(parameter, template) for parameter, template in onward if parameter not in found}
    return found


def _parameter_in(key: Term, text: str) -> str:
    """The parameter of a named function that is the one unknown part of a name."""
    if text.count(HOLE) != 1:
        return ""
    source = key.origin()
    for part in source.parts if source.op in (Op.TEMPLATE, Op.BINARY) else [source]:
        if (found := part.origin()).op == Op.PARAMETER and found.file is key.file:
            function = found.defined
            return f"{function.id} {function.definition.parameters[found.expr.parts[1]].name}" if function.id else ""
    return ""


def _passed(file: File) -> Iterator[Helper | Passed]:
    """To follow every argument of every call would cost too much, so a name must suggest a helper."""
    exprs = file.exprs
    likely = {at for at in file.facts.by_op[Op.STRING] if readers.is_conventional(exprs[at].text)}
    for index, site in file.sites.items():
        if len(site.functions) != 1 or len(exprs[index].parts) < 2:
            continue
        function = site.functions[0]
        if not _takes_a_name(function) and likely.isdisjoint(exprs[index].parts):
            continue
        is_helper = bool(_SUGGESTS_A_HELPER.search(function.name))
        callee = file.policy.value(file, exprs[index].parts[0])
        pairs = (
            file.policy.pair_arguments(function, callee, file, exprs[index]) if isinstance(callee, Functions) else ()
        )
        for parameter, argument in pairs:
            yield from _handed(Term(file, index), f"{function.id} {parameter.name}", Term(file, argument), is_helper)


@once_per_symbol
def _takes_a_name(function: Symbol) -> bool:
    first_names = (each.name for each in function.definition.parameters[:2])
    return bool(_SUGGESTS_A_HELPER.search(function.name)) or any(map(_SUGGESTS_A_NAME.search, first_names))


def _handed(call: Term, parameter: str, argument: Term, is_helper: bool) -> Iterator[Helper | Passed]:
    if argument.op not in (Op.STRING, Op.TEMPLATE, Op.BINARY, *NAMING_OPS):
        return
    text = argument.text()
    if own := _parameter_in(argument, text):
        yield Helper(own, text, parameter)
    elif is_helper or readers.is_conventional(text):
        yield Passed(parameter, text[:200], call.caller_id, call.file.path, call.expr.line)


EXTENSION = Extension(Finding, find, join)
