"""Environment variables that code reads, itself or through a helper that takes the name."""

from __future__ import annotations

import re
from collections.abc import Iterator

import msgspec

from codewitness.facts import Op, Role
from codewitness.frameworks.terms import Term
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File
from codewitness.resolve.values import Functions

_TABLES = frozenset({"os.environ", "process.env", "Bun.env"})
_READERS = frozenset(
    """
    os.getenv os.environ.get os.environ.pop os.environ.setdefault Deno.env.get Deno.env.has
    os.Getenv os.LookupEnv syscall.Getenv java.lang.System.getenv
    std::env::var std::env::var_os env! option_env! std::env! std::option_env!
    """.split()  # noqa: SIM905
)
_MAP_READERS = frozenset({"get", "getOrDefault", "containsKey"})
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_CONVENTIONAL_NAME = re.compile(r"[A-Z][A-Z0-9_]+")
_SCRIPTS = ("typescript", "javascript")


class Helper(msgspec.Struct, array_like=True, tag=True):
    """A function that reads the variable which one of its parameters names."""

    function: str
    parameter: str


class Passed(msgspec.Struct, array_like=True, tag=True):
    """A string that looks like the name of a variable, handed to one of the project's functions."""

    caller: str
    function: str
    parameter: str
    name: str


def find(graph: GraphBuilder, file: File) -> Iterator[Helper | Passed]:
    for reader, key in _reads(file):
        name = key if isinstance(key, str) else key.text()
        if _NAME.fullmatch(name):
            _add(graph, file.caller_id(reader), name)
        elif isinstance(key, Term) and (source := key.origin()).op == Op.PARAMETER and source.file is file:
            function = file.symbols[source.expr.parts[0]]
            yield Helper(function.id, function.definition.parameters[source.expr.parts[1]].name)
    yield from _passed(file)


def join(graph: GraphBuilder, findings: list[Helper | Passed]) -> None:
    helpers = {(each.function, each.parameter) for each in findings if isinstance(each, Helper)}
    for each in findings:
        if isinstance(each, Passed) and (each.function, each.parameter) in helpers:
            _add(graph, each.caller, each.name)


def _add(graph: GraphBuilder, reader: str, name: str) -> None:
    graph.edge("READS_ENV", reader, graph.node("EnvVar", name, name))


def _reads(file: File) -> Iterator[tuple[int, Term | str]]:
    """Each expression that reads a variable, with the name or the expression for it."""
    for index, site in file.sites.items():
        if site.externals and _is_reader(call := Term(file, index), site.externals):
            yield from ((index, key) for key in [call.argument(0, "key")] if key)
    if any(expr.text in ("env", "environ") for expr in file.exprs):
        yield from _table_reads(file)


def _is_reader(call: Term, names: tuple[str, ...]) -> bool:
    if not _READERS.isdisjoint(names):
        return True
    is_lookup = call.file.language == "java" and call.method in _MAP_READERS
    return is_lookup and "java.lang.System.getenv" in call.receiver.origin().callee_names()


def _table_reads(file: File) -> Iterator[tuple[int, Term | str]]:
    written = set(file.facts.written)
    for index, expr in enumerate(file.exprs):
        if index in written:
            continue
        term = Term(file, index)
        if expr.op == Op.SUBSCRIPT and _is_table(term.part(0)):
            yield index, term.part(1)
        elif expr.op == Op.BINARY and expr.text == "in" and _is_table(term.part(1)):
            yield index, term.part(0)
        elif expr.op == Op.ATTRIBUTE and file.language in _SCRIPTS and expr.role != Role.CALLEE:  # noqa: SIM102
            if _is_table(term.part(0)):
                yield index, expr.text


def _is_table(term: Term) -> bool:
    return not _TABLES.isdisjoint(term.names())


def _passed(file: File) -> Iterator[Passed]:
    exprs = file.exprs
    likely = {at for at, expr in enumerate(exprs) if expr.op == Op.STRING and _CONVENTIONAL_NAME.fullmatch(expr.text)}
    for index, site in file.sites.items() if likely else ():
        call = exprs[index]
        if len(site.functions) == 1 and not likely.isdisjoint(call.parts):
            callee, function = file.policy.value(file, call.parts[0]), site.functions[0]
            pairs = file.policy.pair_arguments(function, callee, file, call) if isinstance(callee, Functions) else ()
            for parameter, argument in pairs:
                if argument in likely:
                    yield Passed(file.caller_id(index), function.id, parameter.name, exprs[argument].text)


EXTENSION = Extension(Helper | Passed, find, join)
