"""Environment variables that code reads, itself or through a helper that takes the name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import attrgetter

import msgspec

from codewitness.frameworks.terms import Term
from codewitness.graph.facts import Op, Role
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File
from codewitness.resolve.values import Functions

_TABLES = frozenset({"os.environ", "process.env", "Bun.env"})
_READERS = frozenset(
    """
    os.getenv os.environ.get os.environ.pop os.environ.setdefault Deno.env.get Deno.env.has
    os.Getenv os.LookupEnv syscall.Getenv java.lang.System.getenv
    std::env::var std::env::var_os
    """.split()  # noqa: SIM905
)
_MAP_READERS = frozenset({"get", "getOrDefault", "containsKey"})
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_CONVENTIONAL_NAME = re.compile(r"[A-Z][A-Z0-9_]+")
_SCRIPTS = ("typescript", "javascript")
_WITH_TABLES = ("python", *_SCRIPTS)
_TABLE_NAMES = frozenset({"env", "environ"})
_TABLE_READS = frozenset({Op.SUBSCRIPT, Op.BINARY, Op.ATTRIBUTE})
_MACROS = ("env!", "option_env!")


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
        is_reader = not _READERS.isdisjoint(site.externals) or (
            file.language == "java" and _is_lookup(Term(file, index))
        )
        if is_reader and (key := Term(file, index).argument(0, "key")) is not None:
            yield index, key
    if file.language == "rust":
        macros = (at for at, expr in enumerate(file.exprs) if expr.op == Op.SPECIAL and expr.text in _MACROS)
        yield from ((at, Term(file, at).part(0)) for at in macros)
    elif file.language in _WITH_TABLES and not _TABLE_NAMES.isdisjoint(map(attrgetter("text"), file.exprs)):
        yield from _table_reads(file)


def _is_lookup(call: Term) -> bool:
    return call.method in _MAP_READERS and "java.lang.System.getenv" in call.receiver.origin().callee_names()


def _table_reads(file: File) -> Iterator[tuple[int, Term | str]]:
    written, has_properties = set(file.facts.written), file.language in _SCRIPTS
    for index, expr in enumerate(file.exprs):
        if expr.op not in _TABLE_READS or index in written:
            continue
        term = Term(file, index)
        if expr.op == Op.SUBSCRIPT and _is_table(term.part(0)):
            yield index, term.part(1)
        elif expr.op == Op.BINARY and expr.text == "in" and _is_table(term.part(1)):
            yield index, term.part(0)
        elif has_properties and expr.op == Op.ATTRIBUTE and expr.role != Role.CALLEE and _is_table(term.part(0)):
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
